/* Word-at-a-time loops. Each kernel compiles its own copy, with its own instruction set. */
#pragma once

#include "kernels/kernels.h"

#include <string.h>

static inline uint64_t count_bits(uint64_t word)
{
#if defined(__POPCNT__) || defined(__aarch64__)
    return (uint64_t)__builtin_popcountll(word);
#else
    /* Without the instruction, the builtin is a call into libgcc. */
    word -= (word >> 1) & 0x5555555555555555;
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
    word = (word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f;
    return (word * 0x0101010101010101) >> 56;
#endif
}

/* Reading four columns in step looks like no stream to the hardware's prefetcher. */
static inline void prefetch_ahead(const uint64_t *words, size_t count)
{
    enum { DISTANCE = 1536, CACHE_LINE = 64 };
    for (size_t at = 0; at < count * sizeof *words; at += CACHE_LINE)
        __builtin_prefetch((const char *)words + DISTANCE + at);
}

/* Four columns at a time share each load of the plane. */
static inline void scalar_count(const uint64_t *columns, size_t count, size_t words,
                                const struct plane *plane, uint64_t *totals)
{
    const unsigned shift = plane->shift;
    size_t c = 0;
    for (; c + 4 <= count; c += 4) {
        const uint64_t *column = columns + c * words;
        uint64_t sums[4] = {0};
        for (size_t w = 0; w < words; w++)
            for (size_t k = 0; k < 4; k++)
                sums[k] += count_bits(column[k * words + w] & plane->words[w]);
        for (size_t k = 0; k < 4; k++)
            totals[c + k] += sums[k] << shift;
    }
    for (; c < count; c++)
        for (size_t w = 0; w < words; w++)
            totals[c] += count_bits(columns[c * words + w] & plane->words[w]) << shift;
}

static inline void scalar_count_sparse(const uint64_t *columns, size_t count, size_t words,
                                       const struct plane *plane, uint64_t *totals)
{
    const unsigned shift = plane->shift;
    const size_t used_count = plane->used_count;
    size_t c = 0;
    for (; c + 4 <= count; c += 4) {
        const uint64_t *column = columns + c * words;
        uint64_t sums[4] = {0};
        for (size_t i = 0; i < used_count; i++) {
            const size_t w = plane->used[i];
            for (size_t k = 0; k < 4; k++)
                sums[k] += count_bits(column[k * words + w] & plane->words[w]);
        }
        for (size_t k = 0; k < 4; k++)
            totals[c + k] += sums[k] << shift;
    }
    scalar_count(columns + c * words, count - c, words, plane, totals + c);
}

/* As a 16-bit number, a cell is this or this + 1. */
enum { CELL_ZERO = '0' | ' ' << 8 };

static inline uint64_t scalar_count_row(const uint64_t *row, const uint64_t *next,
                                        const uint32_t *at, const uint64_t *masks, size_t count)
{
    uint64_t sum = 0;
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        __builtin_prefetch(next + at[i]);
        for (size_t k = i; k < i + 4; k++)
            sum += count_bits(row[at[k]] & masks[k]);
    }
    for (; i < count; i++)
        sum += count_bits(row[at[i]] & masks[i]);
    return sum;
}

static inline bool scalar_parse_cells(const char *text, size_t cells, uint64_t *bits)
{
    const uint64_t each_cell = 0x0001000100010001;
    /* Multiplying by this gathers bits 0, 16, 32 and 48 at the top of the word. */
    const uint64_t gather = 0x1000200040008000;
    uint64_t stray = 0;
    for (size_t first = 0; first < cells; first += 64) {
        const size_t count = cells - first < 64 ? cells - first : 64;
        uint64_t word = 0;
        size_t i = 0;
        for (; i + 4 <= count; i += 4) {
            uint64_t four;
            memcpy(&four, text + 2 * (first + i), sizeof four);
            four ^= CELL_ZERO * each_cell;
            stray |= four;
            word |= ((four * gather) >> 60) << i;
        }
        for (; i < count; i++) {
            uint16_t one;
            memcpy(&one, text + 2 * (first + i), sizeof one);
            stray |= one ^ (unsigned)CELL_ZERO;
            word |= (uint64_t)(one & 1) << i;
        }
        bits[first / 64] = word;
    }
    return (stray & ~each_cell) == 0;
}

static inline void scalar_pack_cells(const uint8_t *bytes, size_t cells, uint64_t *bits)
{
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    /* Multiplying by this gathers the top bit of each byte at the top of the word. */
    const uint64_t gather = 0x0002040810204081;
    for (size_t first = 0; first < cells; first += 64) {
        const size_t count = cells - first < 64 ? cells - first : 64;
        uint64_t word = 0;
        size_t i = 0;
        for (; i + 8 <= count; i += 8) {
            uint64_t eight;
            memcpy(&eight, bytes + first + i, sizeof eight);
            const uint64_t nonzero = (((eight & low_bits) + low_bits) | eight) & ~low_bits;
            word |= ((nonzero * gather) >> 56) << i;
        }
        for (; i < count; i++)
            word |= (uint64_t)(bytes[first + i] != 0) << i;
        bits[first / 64] = word;
    }
}
