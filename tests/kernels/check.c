/* usage: check KERNEL
 * Compares a kernel with bit-by-bit loops. Its inputs end at a page that cannot be read. */
#include "base/random.h"
#include "kernels/kernels.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { EXIT_SKIPPED = 77, ARENA_BYTES = 1 << 20 };

static const struct kernel *kernel;
static struct random generator = {1};
static char *arena_end;

#define EXPECT(holds)                                                                 \
    do {                                                                              \
        if (!(holds)) {                                                               \
            printf("%s:%d: %s fails %s\n", __FILE__, __LINE__, kernel->name, #holds); \
            exit(EXIT_FAILURE);                                                       \
        }                                                                             \
    } while (0)

static bool bit(const uint64_t *words, size_t index)
{
    return words[index / 64] >> (index % 64) & 1;
}

static uint64_t *random_words_at_end(size_t count, bool all_ones)
{
    uint64_t *words = (uint64_t *)arena_end - count;
    for (size_t i = 0; i < count; i++)
        words[i] = all_ones ? UINT64_MAX : random_next(&generator);
    return words;
}

static void check_count(size_t count, size_t words, bool all_ones)
{
    const uint64_t *columns = random_words_at_end(count * words + OVERREAD_BYTES / 8, all_ones);
    struct plane plane = {.shift = (uint8_t)random_below(&generator, 48)};
    for (size_t w = 0; w < words; w++) {
        if (all_ones || random_below(&generator, 3)) {
            plane.words[w] = all_ones ? UINT64_MAX : random_next(&generator) | 1;
            plane.used[plane.used_count++] = (uint8_t)w;
        }
    }
    uint64_t dense[16], sparse[16];
    for (size_t c = 0; c < 16; c++)
        dense[c] = sparse[c] = c;
    kernel->count(columns, count, words, &plane, dense);
    kernel->count_sparse(columns, count, words, &plane, sparse);
    for (size_t c = 0; c < 16; c++) {
        uint64_t expected = c;
        for (size_t row = 0; c < count && row < 64 * words; row++)
            if (bit(columns + c * words, row) && bit(plane.words, row))
                expected += (uint64_t)1 << plane.shift;
        EXPECT(dense[c] == expected);
        EXPECT(sparse[c] == expected);
    }
}

static void check_count_row(size_t words)
{
    const uint64_t *row = random_words_at_end(words, false);
    uint32_t at[100];
    uint64_t masks[100], expected = 0;
    size_t count = 0;
    for (uint32_t w = 0; w < words; w++) {
        at[count] = w;
        masks[count] = random_below(&generator, 3) ? random_next(&generator) : 0;
        for (size_t b = 0; b < 64; b++)
            expected += bit(row + w, b) && bit(masks + count, b);
        count += masks[count] != 0;
    }
    EXPECT(kernel->count_row(row, row, at, masks, count) == expected);
}

static void check_pack(size_t cells)
{
    static const uint8_t values[] = {0, 0, 0, 1, 0x80, 0xff, 0x10};
    uint8_t *bytes = (uint8_t *)arena_end - cells;
    for (size_t c = 0; c < cells; c++)
        bytes[c] = values[random_below(&generator, sizeof values)];
    uint64_t bits[8];
    memset(bits, 0xff, sizeof bits);
    kernel->pack_cells(bytes, cells, bits);
    const size_t written = (cells + 63) / 64 * 64;
    for (size_t c = 0; c < 8 * sizeof bits; c++)
        EXPECT(bit(bits, c) == (c < cells ? bytes[c] != 0 : c >= written));
}

static void check_parse(size_t cells)
{
    static const char strays[] = {'2', '/', '!', '\t', '\n', '+', '\0', (char)0xb0, (char)0xa0};
    char *text = arena_end - 2 * cells;
    for (size_t c = 0; c < cells; c++) {
        text[2 * c] = (char)('0' + random_below(&generator, 2));
        text[2 * c + 1] = ' ';
    }
    uint64_t bits[8];
    memset(bits, 0xff, sizeof bits);
    EXPECT(kernel->parse_cells(text, cells, bits));
    const size_t written = (cells + 63) / 64 * 64;
    for (size_t c = 0; c < 8 * sizeof bits; c++)
        EXPECT(bit(bits, c) == (c < cells ? text[2 * c] == '1' : c >= written));
    for (size_t at = 0; at < 2 * cells; at++) {
        const char good = text[at];
        text[at] = strays[(at / 2 + cells) % sizeof strays];
        EXPECT(!kernel->parse_cells(text, cells, bits));
        text[at] = at % 2 ? '0' : ' ';
        EXPECT(!kernel->parse_cells(text, cells, bits));
        text[at] = good;
    }
}

static void check_transpose(size_t count, size_t words)
{
    enum { FIRST_WORD = 1, MOST = 640 };
    static uint64_t out[MOST * (MOST / 64 + 1)];
    const uint64_t *in[MOST];
    const uint64_t *block = random_words_at_end(count * (FIRST_WORD + words), false);
    for (size_t i = 0; i < count; i++)
        in[i] = block + i * (FIRST_WORD + words);
    const size_t stride = (count + 63) / 64 + 1;
    memset(out, 0xff, sizeof out);
    kernel->transpose(in, count, FIRST_WORD, words, out, stride);
    for (size_t b = 0; b < 64 * words; b++) {
        for (size_t i = 0; i < 64 * (stride - 1); i++)
            EXPECT(bit(out + b * stride, i) == (i < count && bit(in[i] + FIRST_WORD, b)));
        EXPECT(out[b * stride + stride - 1] == UINT64_MAX);
    }
}

static double expected_lane(enum lane_step step, double a, double b)
{
    if (step == LANE_FINISH)
        return isnan(a) || (a == INFINITY && b == 0) ? -INFINITY : a;
    if (isnan(a) || (isnan(b) && step <= LANE_NOT_EQUAL))
        return NAN;
    const double quotient = b != 0 ? a / b : a == 0 ? 0 : copysign(INFINITY, a);
    const double results[] = {
        a + b,  a - b,  a * b, quotient, fmin(a, b),        fmax(a, b), a < b,         a <= b,
        a == b, a != b, -a,    fabs(a),  (a > 0) - (a < 0), sqrt(a),    a != 0 ? b : 9};
    return results[step];
}

static void check_lanes(void)
{
    enum { KINDS = 8, LANES = KINDS * KINDS };
    static const double values[KINDS] = {0.0, -0.0, 3, -3, 0.1, INFINITY, -INFINITY, NAN};
    double a[LANES], b[LANES], c[LANES], out[LANES], slack[LANES];
    uint64_t weights[LANES];
    for (size_t i = 0; i < LANES; i++) {
        a[i] = values[i / KINDS];
        b[i] = values[i % KINDS];
        c[i] = 9;
        slack[i] = 1;
        weights[i] = (uint64_t)1 << i / KINDS;
    }
    for (enum lane_step step = LANE_ADD; step <= LANE_FINISH; step++) {
        kernel->lanes(step, LANES, out, a, b, c, NULL);
        for (size_t i = 0; i < LANES; i++) {
            const double expected = step == LANE_FILL ? a[0] : expected_lane(step, a[i], b[i]);
            EXPECT(isnan(expected) ? isnan(out[i]) : out[i] == expected);
        }
    }
    kernel->lanes(LANE_SUBTRACT, LANES, out, a, b, c, slack);
    EXPECT(slack[0] == 1 && slack[2 * KINDS + 3] == 1 && slack[2 * KINDS + 2] == INFINITY);
    EXPECT(slack[2 * KINDS + 4] == (3 + 0.1) / (3 - 0.1));

    const struct census census = kernel->census(a, weights, LANES - KINDS, 0, 0.1);
    EXPECT(census.above == KINDS * (4 + 32) && census.within == KINDS * (1 + 2 + 16));
    EXPECT(census.positive == KINDS * (4 + 16 + 32));
}

static const struct kernel *find_kernel(const char *name)
{
#ifdef KERNEL_EMULATED
    return strcmp(name, kernel_avx512.name) == 0 ? &kernel_avx512 : NULL;
#else
    for (size_t i = 0; kernel_at(i); i++)
        if (strcmp(kernel_at(i)->name, name) == 0 && kernel_is_supported(kernel_at(i)))
            return kernel_at(i);
    return NULL;
#endif
}

int main(int count, char **arguments)
{
    if (count != 2)
        return EXIT_FAILURE;
    kernel = find_kernel(arguments[1]);
    if (!kernel) {
        printf("skipped: this CPU cannot run %s\n", arguments[1]);
        return EXIT_SKIPPED;
    }
    char *arena = mmap(NULL, 2 * ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(arena != MAP_FAILED && mprotect(arena, ARENA_BYTES, PROT_READ | PROT_WRITE) == 0);
    arena_end = arena + ARENA_BYTES;

    for (size_t words = 1; words <= COLUMN_WORDS_MAX; words++)
        for (size_t columns = 0; columns <= 13; columns++)
            check_count(columns, words, columns % 4 == 1);
    for (size_t words = 1; words <= 100; words++)
        check_count_row(words);
    for (size_t cells = 0; cells <= 260; cells++)
        check_parse(cells);
    for (size_t cells = 0; cells <= 300; cells++)
        check_pack(cells);
    static const size_t heights[] = {1, 63, 64, 65, 129, 192, 193, 255, 256, 257, 513, 640};
    for (size_t i = 0; i < sizeof heights / sizeof heights[0]; i++)
        for (size_t words = 1; words <= 10; words++)
            check_transpose(heights[i], words);
    check_lanes();
    return EXIT_SUCCESS;
}
