/* AVX2 has no popcount, so it looks up each nibble's count with a byte shuffle. */
#include "kernels/lanes.h"
#include "kernels/scalar.h"
#include "kernels/transpose.h"

#include <immintrin.h>

enum { VECTOR_WORDS = 4 };

static inline __m256i load(const void *address)
{
    return _mm256_loadu_si256(address);
}

/* A plane's low and high nibbles. One AND then both masks a column and isolates a nibble. */
struct nibbles {
    __m256i low, high;
};

static inline __m256i count_bytes(__m256i bits, struct nibbles plane)
{
    const __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i low = _mm256_and_si256(bits, plane.low);
    const __m256i high = _mm256_and_si256(_mm256_srli_epi16(bits, 4), plane.high);
    return _mm256_add_epi8(_mm256_shuffle_epi8(table, low), _mm256_shuffle_epi8(table, high));
}

/* The sum of all bytes of each of four vectors. Each sum fits 16 bits, so they reduce together. */
static inline __m256i sum_four(const __m256i bytes[4])
{
    __m256i packed = _mm256_setzero_si256();
    for (int k = 0; k < 4; k++) {
        const __m256i sums = _mm256_sad_epu8(bytes[k], _mm256_setzero_si256());
        packed = _mm256_or_si256(packed, _mm256_slli_epi64(sums, 16 * k));
    }
    const __m128i halves =
        _mm_add_epi16(_mm256_castsi256_si128(packed), _mm256_extracti128_si256(packed, 1));
    return _mm256_cvtepu16_epi64(_mm_add_epi16(halves, _mm_unpackhi_epi64(halves, halves)));
}

static void avx2_count(const uint64_t *columns, size_t count, size_t words,
                       const struct plane *plane, uint64_t *totals)
{
    const size_t vectors = (words + VECTOR_WORDS - 1) / VECTOR_WORDS;
    const __m256i low_nibbles = _mm256_set1_epi8(0x0f);
    struct nibbles split[COLUMN_WORDS_MAX / VECTOR_WORDS];
    for (size_t v = 0; v < vectors; v++) {
        const __m256i bits = load(plane->words + v * VECTOR_WORDS);
        split[v].low = _mm256_and_si256(bits, low_nibbles);
        split[v].high = _mm256_and_si256(_mm256_srli_epi16(bits, 4), low_nibbles);
    }
    const __m128i shift = _mm_cvtsi32_si128(plane->shift);
    size_t c = 0;
    for (; c + 4 <= count; c += 4) {
        const uint64_t *column = columns + c * words;
        __m256i bytes[4] = {0};
        for (size_t v = 0; v < vectors; v++) {
            prefetch_ahead(column + 4 * v * VECTOR_WORDS, 4 * VECTOR_WORDS);
            for (size_t k = 0; k < 4; k++)
                bytes[k] = _mm256_add_epi8(
                    bytes[k], count_bytes(load(column + k * words + v * VECTOR_WORDS), split[v]));
        }
        const __m256i sums = _mm256_sll_epi64(sum_four(bytes), shift);
        _mm256_storeu_si256((void *)(totals + c), _mm256_add_epi64(load(totals + c), sums));
    }
    scalar_count(columns + c * words, count - c, words, plane, totals + c);
}

static bool avx2_parse_cells(const char *text, size_t cells, uint64_t *bits)
{
    const __m256i zero_cells = _mm256_set1_epi16(CELL_ZERO);
    __m256i stray = _mm256_setzero_si256();
    const size_t words = cells / 64;
    for (size_t half = 0; half < 2 * words; half++) {
        const __m256i first = _mm256_xor_si256(load(text + 64 * half), zero_cells);
        const __m256i second = _mm256_xor_si256(load(text + 64 * half + 32), zero_cells);
        stray = _mm256_or_si256(stray, _mm256_or_si256(first, second));
        /* Packing interleaves the 128-bit halves of its operands; the permutation undoes that. */
        const __m256i bytes = _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), 0xd8);
        const int mask = _mm256_movemask_epi8(_mm256_slli_epi16(bytes, 7));
        memcpy((char *)bits + half * sizeof mask, &mask, sizeof mask);
    }
    return _mm256_testz_si256(stray, _mm256_set1_epi16(~1)) &&
           scalar_parse_cells(text + 128 * words, cells % 64, bits + words);
}

static void avx2_pack_cells(const uint8_t *bytes, size_t cells, uint64_t *bits)
{
    const size_t words = cells / 64;
    for (size_t half = 0; half < 2 * words; half++) {
        const __m256i zeros = _mm256_cmpeq_epi8(load(bytes + 32 * half), _mm256_setzero_si256());
        const int mask = ~_mm256_movemask_epi8(zeros);
        memcpy((char *)bits + half * sizeof mask, &mask, sizeof mask);
    }
    scalar_pack_cells(bytes + 64 * words, cells % 64, bits + words);
}

const struct kernel kernel_avx2 = {
    .name = "avx2",
    .count = avx2_count,
    .count_sparse = scalar_count_sparse,
    .words_per_sparse = 2,
    .count_row = scalar_count_row,
    .parse_cells = avx2_parse_cells,
    .pack_cells = avx2_pack_cells,
    .transpose = generic_transpose,
    .lanes = generic_lanes,
    .census = generic_census,
};
