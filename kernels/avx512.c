/* AVX-512 with VPOPCNTDQ. The tests also compile this file over SIMDe's emulation. */
#include "kernels/lanes.h"
#include "kernels/scalar.h"
#include "kernels/transpose.h"

#ifdef KERNEL_EMULATED
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#else
#include <immintrin.h>
#endif

enum { VECTOR_WORDS = 8 };

static inline uint64_t sum_words(__m512i vector)
{
    const __m256i four =
        _mm256_add_epi64(_mm512_castsi512_si256(vector), _mm512_extracti64x4_epi64(vector, 1));
    const __m128i two =
        _mm_add_epi64(_mm256_castsi256_si128(four), _mm256_extracti128_si256(four, 1));
    return (uint64_t)_mm_cvtsi128_si64(_mm_add_epi64(two, _mm_unpackhi_epi64(two, two)));
}

/* With `vectors` a constant, the plane stays in registers. Taking one column at a time reads memory
 * in order, which the hardware then prefetches without hints. */
static inline __attribute__((always_inline)) void count_fours(const uint64_t *columns, size_t count,
                                                              size_t words,
                                                              const struct plane *plane,
                                                              uint64_t *totals, size_t vectors)
{
    const unsigned shift = plane->shift;
    __m512i masks[COLUMN_WORDS_MAX / VECTOR_WORDS];
    for (size_t v = 0; v < vectors; v++)
        masks[v] = _mm512_loadu_si512(plane->words + v * VECTOR_WORDS);
    for (size_t c = 0; c < count; c += 4) {
        /* A column's count fits 16 bits, so four of them share one horizontal sum. */
        __m512i sums = _mm512_setzero_si512();
#pragma GCC unroll 1
        for (size_t k = 0; k < 4; k++, columns += words) {
            sums = _mm512_slli_epi64(sums, 16);
            for (size_t v = 0; v < vectors; v++) {
                const __m512i bits = _mm512_loadu_si512(columns + v * VECTOR_WORDS);
                sums =
                    _mm512_add_epi64(sums, _mm512_popcnt_epi64(_mm512_and_si512(bits, masks[v])));
            }
        }
        const uint64_t packed = sum_words(sums);
        for (size_t k = 0; k < 4; k++)
            totals[c + k] += (packed >> (48 - 16 * k) & 0xffff) << shift;
    }
}

static void avx512_count(const uint64_t *columns, size_t count, size_t words,
                         const struct plane *plane, uint64_t *totals)
{
    _Static_assert(COLUMN_WORDS_MAX == 4 * VECTOR_WORDS, "a column is one to four vectors");
    const size_t fours = count / 4 * 4;
    if (words <= VECTOR_WORDS)
        count_fours(columns, fours, words, plane, totals, 1);
    else if (words <= 2 * (size_t)VECTOR_WORDS)
        count_fours(columns, fours, words, plane, totals, 2);
    else if (words <= 3 * (size_t)VECTOR_WORDS)
        count_fours(columns, fours, words, plane, totals, 3);
    else
        count_fours(columns, fours, words, plane, totals, 4);
    scalar_count(columns + fours * words, count - fours, words, plane, totals + fours);
}

static bool avx512_parse_cells(const char *text, size_t cells, uint64_t *bits)
{
    const __m512i zero_cells = _mm512_set1_epi16(CELL_ZERO);
    __m512i stray = _mm512_setzero_si512();
    const size_t words = cells / 64;
    for (size_t half = 0; half < 2 * words; half++) {
        const __m512i values = _mm512_xor_si512(_mm512_loadu_si512(text + 64 * half), zero_cells);
        stray = _mm512_or_si512(stray, values);
        const uint32_t mask = _mm512_test_epi16_mask(values, values);
        memcpy((char *)bits + half * sizeof mask, &mask, sizeof mask);
    }
    return !_mm512_test_epi16_mask(stray, _mm512_set1_epi16(~1)) &&
           scalar_parse_cells(text + 128 * words, cells % 64, bits + words);
}

static void avx512_pack_cells(const uint8_t *bytes, size_t cells, uint64_t *bits)
{
    const size_t words = cells / 64;
    for (size_t word = 0; word < words; word++) {
        const __m512i some = _mm512_loadu_si512(bytes + 64 * word);
        bits[word] = _mm512_test_epi8_mask(some, some);
    }
    scalar_pack_cells(bytes + 64 * words, cells % 64, bits + words);
}

const struct kernel kernel_avx512 = {
    .name = "avx512",
    .count = avx512_count,
    .count_sparse = scalar_count_sparse,
    .words_per_sparse = 4,
    .count_row = scalar_count_row,
    .parse_cells = avx512_parse_cells,
    .pack_cells = avx512_pack_cells,
    .transpose = generic_transpose,
    .lanes = generic_lanes,
    .census = generic_census,
};
