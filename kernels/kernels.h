/* The inner loops, once per instruction set. This folder depends on nothing, so it cross-builds.
 *
 * Bit i of a vector is bit i % 64 of word i / 64, and bits past its end are zero. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "culprit needs a little-endian machine"
#endif

enum {
    /* The longest column. Its count per byte lane then fits a byte, so sums widen only once. */
    COLUMN_WORDS_MAX = 32,
    /* Counting reads whole vectors, so this much must be readable after the last column. */
    OVERREAD_BYTES = 64,
    /* Arrays of lanes have a multiple of this many elements. */
    LANE_MULTIPLE = 8,
};

/* The rows whose weight has one bit set. Words past the columns' length are zero. */
struct plane {
    uint64_t words[COLUMN_WORDS_MAX];
    uint8_t used[COLUMN_WORDS_MAX]; /* which words are not zero */
    uint8_t used_count;
    uint8_t shift;
};

/* totals[c] += popcount(column c & plane) << plane->shift, for adjacent columns of `words`. */
typedef void count_function(const uint64_t *columns, size_t count, size_t words,
                            const struct plane *plane, uint64_t *totals);

/* Element-wise steps of a formula. A step given `slack` multiplies it by how much the step may
 * have magnified the relative error of its operands. Undefined values are NaN, and spread. */
enum lane_step {
    LANE_ADD,
    LANE_SUBTRACT,
    LANE_MULTIPLY,
    LANE_DIVIDE, /* 0/0 is 0, and x/0 is infinity with the sign of x */
    LANE_MIN,
    LANE_MAX,
    LANE_LESS,
    LANE_LESS_OR_EQUAL,
    LANE_EQUAL,
    LANE_NOT_EQUAL,
    LANE_NEGATE,
    LANE_ABS,
    LANE_SIGN,
    LANE_SQRT,
    LANE_SELECT, /* b where a is not 0, else c */
    LANE_FILL,   /* a[0] everywhere */
    LANE_FINISH, /* a as a score, given ef in b: -infinity for NaN, and for +infinity if ef is 0 */
};

/* Sums of weights by where the scores lie. */
struct census {
    uint64_t above, within, positive;
};

struct kernel {
    const char *name;

    count_function *count;
    count_function *count_sparse; /* visits only the plane's used words */
    unsigned words_per_sparse;    /* how many words `count` does while count_sparse does one */

    /* The sum of popcount(row[at[i]] & masks[i]), for one row of any length. Rows are
     * read in no order, so it meanwhile fetches the one that is likely to come next. */
    uint64_t (*count_row)(const uint64_t *row, const uint64_t *next, const uint32_t *at,
                          const uint64_t *masks, size_t count);

    /* Packs `cells` times "0 " or "1 " into bits. False if the text is anything else. */
    bool (*parse_cells)(const char *text, size_t cells, uint64_t *bits);

    /* Sets a bit for each byte that is not zero. */
    void (*pack_cells)(const uint8_t *bytes, size_t cells, uint64_t *bits);

    /* Bit b of in[i][first_word...] becomes bit i of the vector at out + b * out_stride, for
     * every b below 64 * words. */
    void (*transpose)(const uint64_t *const *in, size_t count, size_t first_word, size_t words,
                      uint64_t *out, size_t out_stride);

    void (*lanes)(enum lane_step step, size_t count, double *out, const double *a, const double *b,
                  const double *c, double *slack);

    /* `within` means from low to high, both included. */
    struct census (*census)(const double *scores, const uint64_t *weights, size_t count, double low,
                            double high);
};

/* The kernels in this build, slowest first; NULL after the last. */
const struct kernel *kernel_at(size_t index);

/* Whether this CPU and operating system can run it. */
bool kernel_is_supported(const struct kernel *kernel);

const struct kernel *kernel_fastest(void);

extern const struct kernel kernel_portable, kernel_popcnt, kernel_avx2, kernel_avx512, kernel_neon;
