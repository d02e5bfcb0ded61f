#include "engine/pool.h"

#include "base/random.h"

static uint64_t *row_of(const struct pool *pool, size_t row)
{
    return pool->bits + row * pool->pieces * pool->words;
}

/* Marks a row's components as covered, and notes which words have any left. */
static void cover(struct plane *uncovered, const struct pool *pool, const uint64_t *row)
{
    for (struct plane *plane = uncovered; plane < uncovered + pool->pieces;
         plane++, row += pool->words) {
        plane->used_count = 0;
        for (size_t w = 0; w < pool->words; w++)
            if (plane->words[w] &= ~row[w])
                plane->used[plane->used_count++] = (uint8_t)w;
    }
}

static struct plane *nothing_covered(const struct pool *pool)
{
    struct plane *planes = allocate_zeroed(pool->pieces, sizeof *planes);
    for (size_t piece = 0; planes && piece < pool->pieces; piece++) {
        for (size_t w = 0; w < pool->words; w++) {
            planes[piece].words[w] = UINT64_MAX;
            planes[piece].used[planes[piece].used_count++] = (uint8_t)w;
        }
    }
    return planes;
}

static uint32_t gain_of(const struct pool *pool, const struct plane *uncovered, size_t row)
{
    const struct kernel *kernel = pool->context->kernel;
    uint64_t gain = 0;
    for (size_t piece = 0; piece < pool->pieces; piece++) {
        const struct plane *plane = &uncovered[piece];
        if (plane->used_count)
            (plane->used_count * kernel->words_per_sparse < pool->words ? kernel->count_sparse
                                                                        : kernel->count)(
                row_of(pool, row) + piece * pool->words, 1, pool->words, plane, &gain);
    }
    return (uint32_t)gain;
}

static culprit_status keep_row(void *data, uint32_t test, const uint64_t *row, culprit_error *error)
{
    (void)error;
    struct pool *pool = data;
    memcpy(row_of(pool, pool->test_rows[test]), row, words_for(pool->components) * sizeof *row);
    return CULPRIT_OK;
}

culprit_status pool_init(struct pool *pool, const culprit_spectrum *spectrum, culprit_error *error)
{
    const size_t words = MAX(words_for(spectrum->components), 1),
                 pieces = divide_up(words, COLUMN_WORDS_MAX);
    *pool = (struct pool){spectrum->context, spectrum->tests,
                          spectrum->rows,    spectrum->components,
                          .pieces = pieces,  .words = MIN(words, COLUMN_WORDS_MAX)};
    const uint64_t bytes = (uint64_t)pool->rows * pieces * pool->words * sizeof *pool->bits;
    if (bytes > pool->context->memory)
        return fail_limit(
            error,
            "version %s: picking suites needs its %llu MiB of rows in memory; raise --memory",
            spectrum->name, (unsigned long long)(bytes / MIB));
    pool->test_rows =
        allocate_copy(spectrum->test_rows.items, pool->tests, sizeof *pool->test_rows);
    pool->bits = allocate_zeroed(bytes + OVERREAD_BYTES, 1);
    pool->sizes = allocate(pool->rows, sizeof *pool->sizes);
    SCOPED_FREE struct plane *all = nothing_covered(pool), *uncovered = nothing_covered(pool);
    TRY_MEMORY(pool->test_rows && pool->bits && pool->sizes && all && uncovered, error);
    TRY(spectrum_each_test(spectrum, keep_row, pool, error));
    for (size_t row = 0; row < pool->rows; row++) {
        pool->sizes[row] = gain_of(pool, all, row);
        pool->covered += gain_of(pool, uncovered, row);
        cover(uncovered, pool, row_of(pool, row));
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
    SCOPED_FREE struct plane *uncovered = nothing_covered(pool);
    const uint32_t first = (uint32_t)random_below(&random, pool->tests);
    TRY_MEMORY(heap && uncovered &&
                   vector_push(suite, (struct pick){first, pool->sizes[pool->test_rows[first]]}),
               error);
    cover(uncovered, pool, row_of(pool, pool->test_rows[first]));
    for (uint32_t test = 0; test < pool->tests; test++) {
        const uint32_t row = pool->test_rows[test];
        const uint64_t key = (uint64_t)pool->sizes[row] << 32 | random_next(&random) >> 32;
        heap[row] = key >= heap[row].key ? (struct candidate){key, test} : heap[row];
    }
    for (size_t at = pool->rows / 2; at-- > 0;)
        sift_down(heap, pool->rows, at);
    for (uint64_t covered = suite->items[0].gain; covered < pool->covered;) {
        const uint32_t test = heap->test, gain = gain_of(pool, uncovered, pool->test_rows[test]);
        heap->key = (uint64_t)gain << 32 | (uint32_t)heap->key;
        sift_down(heap, pool->rows, 0);
        if (heap->test != test)
            continue;
        TRY_MEMORY(vector_push(suite, (struct pick){test, gain}), error);
        cover(uncovered, pool, row_of(pool, pool->test_rows[test]));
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
    SCOPED_FREE struct plane *uncovered = nothing_covered(pool);
    TRY_MEMORY(uncovered, error);
    *out = 0;
    for (size_t i = 0; i < suite->count; i++) {
        *out += gain_of(pool, uncovered, pool->test_rows[suite->items[i].test]);
        cover(uncovered, pool, row_of(pool, pool->test_rows[suite->items[i].test]));
    }
    return CULPRIT_OK;
}
