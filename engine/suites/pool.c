#include "engine/suites/pool.h"

#include "base/random.h"
#include "engine/runtime/parallel.h"
#include "engine/spectrum/rows.h"

/* Only the words that still have a component to cover, so counting gets cheaper with each pick. */
struct uncovered {
    uint32_t *at;
    uint64_t *masks;
    size_t count;
};

static void uncovered_release(struct uncovered *uncovered)
{
    free(uncovered->at);
    free(uncovered->masks);
}

#define SCOPED_UNCOVERED(name) SCOPED(uncovered_release) struct uncovered name = {0}

static bool uncover_all(struct uncovered *uncovered, const struct pool *pool)
{
    if (!(uncovered->at = allocate(pool->words, sizeof *uncovered->at)) ||
        !(uncovered->masks = allocate(pool->words, sizeof *uncovered->masks)))
        return false;
    for (uncovered->count = 0; uncovered->count < pool->words; uncovered->count++) {
        uncovered->at[uncovered->count] = (uint32_t)uncovered->count;
        uncovered->masks[uncovered->count] = UINT64_MAX;
    }
    return true;
}

static uint64_t *row_of(const struct pool *pool, size_t row)
{
    return pool->bits + row * pool->words;
}

static void cover(struct uncovered *uncovered, const uint64_t *row)
{
    size_t left = 0;
    for (size_t i = 0; i < uncovered->count; i++) {
        uncovered->masks[left] = uncovered->masks[i] & ~row[uncovered->at[i]];
        uncovered->at[left] = uncovered->at[i];
        left += uncovered->masks[left] != 0;
    }
    uncovered->count = left;
}

static uint32_t gain_of(const struct pool *pool, const struct uncovered *uncovered, size_t row,
                        size_t next)
{
    return (uint32_t)pool->context->kernel->count_row(
        row_of(pool, row), row_of(pool, next), uncovered->at, uncovered->masks, uncovered->count);
}

static culprit_status keep_row(void *data, uint32_t test, const uint64_t *row, culprit_error *error)
{
    (void)error;
    struct pool *pool = data;
    memcpy(row_of(pool, pool->test_rows[test]), row, pool->words * sizeof *row);
    return CULPRIT_OK;
}

culprit_status pool_init(struct pool *pool, const culprit_spectrum *spectrum, culprit_error *error)
{

    *pool = (struct pool){spectrum->context, spectrum->tests, spectrum->rows, spectrum->components,
                          .words = words_for(spectrum->components)};
    const uint64_t bytes = (uint64_t)pool->rows * pool->words * sizeof *pool->bits;
    if (bytes > pool->context->memory)
        return fail_limit(
            error,
            "version %s: picking suites needs its %llu MiB of rows in memory; raise `memory`",
            spectrum->name, (unsigned long long)(bytes / MIB));
    pool->test_rows =
        allocate_copy(spectrum->test_rows.items, pool->tests, sizeof *pool->test_rows);
    pool->bits = allocate_zeroed(bytes, 1);
    pool->sizes = allocate(pool->rows, sizeof *pool->sizes);
    SCOPED_UNCOVERED(all);
    SCOPED_UNCOVERED(uncovered);
    TRY_MEMORY(pool->test_rows && pool->bits && pool->sizes && uncover_all(&all, pool) &&
                   uncover_all(&uncovered, pool),
               error);
    TRY(spectrum_each_test(spectrum, keep_row, pool, error));
    for (size_t row = 0; row < pool->rows; row++) {
        pool->sizes[row] = gain_of(pool, &all, row, row);
        pool->covered += gain_of(pool, &uncovered, row, row);
        cover(&uncovered, row_of(pool, row));
    }
    return CULPRIT_OK;
}

void pool_release(struct pool *pool)
{
    free(pool->test_rows);
    free(pool->bits);
    free(pool->sizes);
    *pool = (struct pool){0};
}

/* A row, with the test that stands for it. Its key is its gain, and then that test's luck. */
struct candidate {
    uint64_t key;
    uint32_t test;
};

static void sift_down(struct candidate *heap, size_t count, size_t at)
{
    const struct candidate moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].key > heap[child].key;
        if (heap[child].key <= moving.key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

struct picking {
    small_suite *suites;
    const struct pool *pool;
    uint64_t seed;
};

/* Gains only shrink, so one that is still the highest after a fresh count needs no other counted.
 */
static culprit_status pick_suite(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    const struct picking *job = data;
    const struct pool *pool = job->pool;
    small_suite *suite = &job->suites[task];
    struct random random = random_branch(job->seed, task);
    SCOPED_FREE struct candidate *heap = allocate_zeroed(pool->rows, sizeof *heap);
    SCOPED_UNCOVERED(uncovered);
    const uint32_t first = (uint32_t)random_below(&random, pool->tests);
    TRY_MEMORY(heap && uncover_all(&uncovered, pool) &&
                   vector_push(suite, (struct pick){first, pool->sizes[pool->test_rows[first]]}),
               error);
    cover(&uncovered, row_of(pool, pool->test_rows[first]));
    for (uint32_t test = 0; test < pool->tests; test++) {
        const uint32_t row = pool->test_rows[test];
        const uint64_t key = (uint64_t)pool->sizes[row] << 32 | random_next(&random) >> 32;
        heap[row] = key >= heap[row].key ? (struct candidate){key, test} : heap[row];
    }
    for (size_t at = pool->rows / 2; at-- > 0;)
        sift_down(heap, pool->rows, at);
    for (uint64_t covered = suite->items[0].gain; covered < pool->covered;) {
        const size_t second = pool->rows < 3 ? 0 : heap[1].key > heap[2].key ? 1 : 2;
        const uint32_t test = heap->test, gain = gain_of(pool, &uncovered, pool->test_rows[test],
                                                         pool->test_rows[heap[second].test]);
        heap->key = (uint64_t)gain << 32 | (uint32_t)heap->key;
        sift_down(heap, pool->rows, 0);
        if (heap->test != test)
            continue;
        TRY_MEMORY(vector_push(suite, (struct pick){test, gain}), error);
        cover(&uncovered, row_of(pool, pool->test_rows[test]));
        covered += gain;
    }
    return CULPRIT_OK;
}

culprit_status pool_pick_suites(small_suite *suites, size_t count, const struct pool *pool,
                                uint64_t seed, culprit_error *error)
{
    return parallel_run(pool->context, pool->tests ? count : 0, pick_suite,
                        &(struct picking){suites, pool, seed}, error);
}

culprit_status pool_coverage(uint64_t *out, const struct pool *pool, const small_suite *suite,
                             culprit_error *error)
{
    SCOPED_UNCOVERED(uncovered);
    TRY_MEMORY(uncover_all(&uncovered, pool), error);
    *out = 0;
    for (size_t i = 0; i < suite->count; i++) {
        const uint32_t row = pool->test_rows[suite->items[i].test];
        *out += gain_of(pool, &uncovered, row, row);
        cover(&uncovered, row_of(pool, row));
    }
    return CULPRIT_OK;
}
