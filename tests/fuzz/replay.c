/* usage: fuzz_replay FILE...
 * Runs the harness on files, and on seeded mutations of each, without libFuzzer. */
#include "base/random.h"
#include "base/system.h"
#include "fuzz.h"

#include <fcntl.h>

enum { FILE_BYTES_MAX = 1 << 17, MUTATIONS = 60 };

int main(int count, char **arguments)
{
    static uint8_t bytes[FILE_BYTES_MAX];
    struct random random = {1};
    for (int i = 1; i < count; i++) {
        SCOPED(close_descriptor) int descriptor = open(arguments[i], O_RDONLY);
        const ssize_t size = read_at(descriptor, bytes, sizeof bytes, 0);
        if (size < 0)
            return EXIT_FAILURE;
        LLVMFuzzerTestOneInput(bytes, (size_t)size);
        for (size_t round = 0; size && round < MUTATIONS; round++) {
            const size_t at = random_below(&random, (size_t)size);
            const uint8_t original = bytes[at];
            bytes[at] = round % 2 ? bytes[random_below(&random, (size_t)size)]
                                  : (uint8_t)random_next(&random);
            LLVMFuzzerTestOneInput(bytes, round % 5 ? (size_t)size : at);
            bytes[at] = original;
        }
    }
    return EXIT_SUCCESS;
}
