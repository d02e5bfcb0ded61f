/* Prints a line of GB/s on one core for each vector kernel: its count and a bare read, from memory;
 * then its count and the scalar one, in L2. Each is the median of interleaved runs. */
#include "base/random.h"
#include "kernels/kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum {
    WORDS = COLUMN_WORDS_MAX,
    TILE_COLUMNS = 512,
    RUNS = 15,
    MEMORY_TILES = 8192,
    L2_ROUNDS = 4000
};
#define TILE_WORDS ((size_t)TILE_COLUMNS * WORDS)

static struct plane plane;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static uint64_t
read_words(const uint64_t *words, size_t count)
{
    typedef uint64_t vector __attribute__((vector_size(32)));
    vector sums[4] = {0};
    for (size_t i = 0; i < count / 4; i += 4)
        for (size_t k = 0; k < 4; k++)
            sums[k] += ((const vector *)words)[i + k];
    const vector sum = sums[0] + sums[1] + sums[2] + sums[3];
    return sum[0] + sum[1] + sum[2] + sum[3];
}

/* Takes `tiles` tiles that lie `step` words apart. A NULL kernel only reads them. */
static double measure(const struct kernel *kernel, const uint64_t *words, size_t tiles, size_t step,
                      uint64_t expected)
{
    uint64_t totals[TILE_COLUMNS] = {0}, sum = 0;
    const double start = now();
    for (size_t t = 0; kernel && t < tiles; t++)
        kernel->count(words + t * step, TILE_COLUMNS, WORDS, &plane, totals);
    if (!kernel)
        sum = read_words(words, tiles * TILE_WORDS);
    const double seconds = now() - start;
    for (size_t c = 0; c < TILE_COLUMNS; c++)
        sum += totals[c];
    if (sum != expected) {
        fprintf(stderr, "%s gave a wrong sum\n", kernel ? kernel->name : "the bare read");
        exit(EXIT_FAILURE);
    }
    return (double)(tiles * TILE_WORDS * sizeof *words) / seconds / 1e9;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

struct sample {
    const uint64_t *words;
    uint64_t sum, bits, first_tile_bits;
};

static void compare(const struct kernel *kernel, const struct kernel *scalar,
                    const struct sample *sample)
{
    const uint64_t *words = sample->words, cached_bits = L2_ROUNDS * sample->first_tile_bits;
    double rates[4][RUNS];
    for (size_t run = 0; run < RUNS; run++) {
        rates[0][run] = measure(kernel, words, MEMORY_TILES, TILE_WORDS, sample->bits);
        rates[1][run] = measure(NULL, words, MEMORY_TILES, TILE_WORDS, sample->sum);
        rates[2][run] = measure(kernel, words, L2_ROUNDS, 0, cached_bits);
        rates[3][run] = measure(scalar, words, L2_ROUNDS, 0, cached_bits);
    }
    printf("%s", kernel->name);
    for (size_t i = 0; i < 4; i++) {
        qsort(rates[i], RUNS, sizeof(double), compare_doubles);
        printf(" %.2f", rates[i][RUNS / 2]);
    }
    printf("\n");
}

int main(void)
{
    const size_t count = MEMORY_TILES * TILE_WORDS, alignment = 2 << 20;
    uint64_t *words = aligned_alloc(alignment, count * sizeof *words + alignment);
    if (!words)
        return EXIT_FAILURE;
    madvise(words, count * sizeof *words, MADV_HUGEPAGE);
    struct random random = {1};
    for (size_t w = 0; w < WORDS; w++)
        plane.words[w] = random_next(&random);
    struct sample sample = {words};
    for (size_t i = 0; i < count; i++) {
        sample.sum += words[i] = random_next(&random);
        sample.bits += (uint64_t)__builtin_popcountll(words[i] & plane.words[i % WORDS]);
        if (i + 1 == TILE_WORDS)
            sample.first_tile_bits = sample.bits;
    }

    /* The kernels are listed slowest first. */
    const struct kernel *scalar = kernel_at(0), *kernel;
    for (size_t i = 1; (kernel = kernel_at(i)); i++) {
        if (!kernel_is_supported(kernel))
            continue;
        if (strcmp(kernel->name, "popcnt") == 0)
            scalar = kernel;
        else
            compare(kernel, scalar, &sample);
    }
    free(words);
    return EXIT_SUCCESS;
}
