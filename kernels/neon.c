/* NEON, which every 64-bit Arm has. */
#include "kernels/lanes.h"
#include "kernels/scalar.h"
#include "kernels/transpose.h"

#include <arm_neon.h>

enum { VECTOR_WORDS = 2 };

static inline uint8x16_t load(const uint64_t *words)
{
    return vreinterpretq_u8_u64(vld1q_u64(words));
}

static void neon_count(const uint64_t *columns, size_t count, size_t words,
                       const struct plane *plane, uint64_t *totals)
{
    const unsigned shift = plane->shift;
    size_t c = 0;
    for (; c + 4 <= count; c += 4) {
        const uint64_t *column = columns + c * words;
        uint8x16_t bytes[4];
        for (size_t k = 0; k < 4; k++)
            bytes[k] = vdupq_n_u8(0);
        for (size_t w = 0; w < words; w += VECTOR_WORDS) {
            prefetch_ahead(column + 4 * w, 4 * VECTOR_WORDS);
            const uint8x16_t mask = load(plane->words + w);
            for (size_t k = 0; k < 4; k++)
                bytes[k] =
                    vaddq_u8(bytes[k], vcntq_u8(vandq_u8(load(column + k * words + w), mask)));
        }
        for (size_t k = 0; k < 4; k++)
            totals[c + k] += (uint64_t)vaddlvq_u8(bytes[k]) << shift;
    }
    scalar_count(columns + c * words, count - c, words, plane, totals + c);
}

static bool neon_parse_cells(const char *text, size_t cells, uint64_t *bits)
{
    static const int8_t bit_of_cell[16] = {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7};
    const int8x16_t shifts = vld1q_s8(bit_of_cell);
    uint8x16_t digits_seen = vdupq_n_u8(0), spaces_seen = vdupq_n_u8(0);
    const size_t words = cells / 64;
    for (size_t w = 0; w < words; w++) {
        uint8x16_t placed[4];
        for (size_t k = 0; k < 4; k++) {
            /* This load parts the digits from the spaces. */
            const uint8x16x2_t parts = vld2q_u8((const uint8_t *)text + 128 * w + 32 * k);
            const uint8x16_t values = veorq_u8(parts.val[0], vdupq_n_u8('0'));
            digits_seen = vorrq_u8(digits_seen, values);
            spaces_seen = vorrq_u8(spaces_seen, veorq_u8(parts.val[1], vdupq_n_u8(' ')));
            placed[k] = vshlq_u8(values, shifts);
        }
        /* Three rounds of pairwise sums leave eight cells in each byte. */
        const uint8x16_t fours =
            vpaddq_u8(vpaddq_u8(placed[0], placed[1]), vpaddq_u8(placed[2], placed[3]));
        bits[w] = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
    }
    return vmaxvq_u8(digits_seen) <= 1 && vmaxvq_u8(spaces_seen) == 0 &&
           scalar_parse_cells(text + 128 * words, cells % 64, bits + words);
}

const struct kernel kernel_neon = {
    .name = "neon",
    .count = neon_count,
    .count_sparse = scalar_count_sparse,
    .words_per_sparse = 4,
    .count_row = scalar_count_row,
    .parse_cells = neon_parse_cells,
    .pack_cells = scalar_pack_cells,
    .transpose = generic_transpose,
    .lanes = generic_lanes,
    .census = generic_census,
};
