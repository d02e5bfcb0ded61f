/* The pass over the matrix. Weights are split into bit planes, so that one kernel serves them all:
 * popcount(column & plane). Each tile is counted under every plane while it is in cache.
 *
 * A folded column stands for a run of components. Its count is added at the run's start and taken
 * off at its end, so the work is per column, and a running sum recovers the counts afterwards. */
#include "engine/rank/counting.h"

#include "engine/rank/family_counts.h"
#include "engine/runtime/parallel.h"

/* Less than this is counted sooner than threads wake up. */
#define BYTES_WORTH_THREADS (512 * KIB)

enum { BLOCK_COLUMNS_MAX = 512 };

/* The planes of removed weights come first. */
struct plane_ends {
    size_t removed, all;
};

/* One worker's state. It allocates its own steps, which puts them on its NUMA node. */
struct counter {
    uint64_t *steps; /* components + 1 for each weighting */
    VECTOR(struct plane) planes;
    struct plane_ends *plane_ends; /* of each weighting */
    uint64_t planes_row;           /* the first row of the band that they are for */
    uint32_t run_starts[];
};

struct count_job {
    const culprit_spectrum *spectrum;
    const struct weights *weights;
    const struct tiled_weights *tiled_weights;
    const struct family_pass *family; /* NULL unless the tiles are a family's */
    size_t weightings;
    const size_t *task_starts; /* each task is the tiles from its start to the next */
    size_t tasks;
    struct counter **counters;
    unsigned workers;
    culprit_counts **results;
};

static struct counter *counter_new(const struct count_job *job)
{
    const size_t widest = MIN(job->spectrum->components, TILE_COMPONENTS_MAX);
    struct counter *counter = allocate(1, sizeof *counter + (widest + 1) * sizeof(uint32_t));
    if (!counter)
        return NULL;
    *counter = (struct counter){.planes_row = UINT64_MAX};
    /* Not calloc: a fresh page that is read before it is written faults twice, and the second
     * fault interrupts every other core. */
    const size_t bytes = job->weightings * (job->spectrum->components + 1) * sizeof(uint64_t);
    counter->steps = allocate_aligned(bytes);
    if (counter->steps)
        memset(counter->steps, 0, bytes);
    counter->plane_ends = allocate(job->weightings, sizeof *counter->plane_ends);
    return counter;
}

static void counter_free(struct counter *counter)
{
    if (!counter)
        return;
    free(counter->steps);
    free(counter->planes.items);
    free(counter->plane_ends);
    free(counter);
}

/* One bit of each of up to 64 weights. The first loop vectorizes, and each product packs 8 bytes.
 */
static uint64_t gather_bit(const uint32_t *weights, size_t count, unsigned bit)
{
    uint64_t bytes[8] = {0}, word = 0;
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)bytes)[i] = weights[i] >> bit & 1;
    for (size_t i = 0; i < 8; i++)
        word |= (bytes[i] * 0x0102040810204080) >> 56 << 8 * i;
    return word;
}

/* Adds a plane for each bit that any of the weights has. */
static bool add_planes(struct counter *counter, const uint32_t *weights, size_t rows,
                       unsigned shift)
{
    uint32_t bits = 0, bits_of_word[COLUMN_WORDS_MAX];
    for (size_t w = 0; w < words_for(rows); w++) {
        uint32_t any = 0;
        for (size_t row = 64 * w; row < MIN(64 * w + 64, rows); row++)
            any |= weights[row];
        bits |= bits_of_word[w] = any;
    }
    for (; bits; bits &= bits - 1) {
        const unsigned bit = (unsigned)__builtin_ctz(bits);
        struct plane plane = {.shift = (uint8_t)(shift + bit)};
        for (size_t w = 0; w < words_for(rows); w++) {
            if (!(bits_of_word[w] >> bit & 1))
                continue;
            plane.words[w] = gather_bit(weights + 64 * w, MIN(64, rows - 64 * w), bit);
            plane.used[plane.used_count++] = (uint8_t)w;
        }
        if (!vector_push(&counter->planes, plane))
            return false;
    }
    return true;
}

static bool prepare_planes(const struct count_job *job, struct counter *counter,
                           const struct tile *tile)
{
    if (counter->planes_row == tile->first_row)
        return true;
    counter->planes.count = 0;
    for (size_t i = 0; i < job->weightings; i++) {
        const struct tiled_weights *weights = &job->tiled_weights[i];
        if (weights->removed &&
            !add_planes(counter, weights->removed + tile->first_row, tile->rows, 0))
            return false;
        counter->plane_ends[i].removed = counter->planes.count;
        if (!add_planes(counter, weights->failing + tile->first_row, tile->rows, FAILING_SHIFT) ||
            !add_planes(counter, weights->passing + tile->first_row, tile->rows, 0))
            return false;
        counter->plane_ends[i].all = counter->planes.count;
    }
    counter->planes_row = tile->first_row;
    return true;
}

static void find_run_starts(const struct tile *tile, const uint64_t *bitmap, uint32_t *starts)
{
    for (size_t w = 0; w < words_for(tile->components); w++)
        for (uint64_t word = bitmap[w]; word; word &= word - 1)
            *starts++ =
                (uint32_t)(tile->first_component + 64 * w) + (uint32_t)__builtin_ctzll(word);
    *starts = (uint32_t)(tile->first_component + tile->components);
}

static void count_planes(uint64_t *totals, const struct kernel *kernel, const struct plane *plane,
                         const struct plane *end, const uint64_t *columns, size_t count,
                         size_t words)
{
    for (; plane < end; plane++) {
        if ((size_t)plane->used_count * kernel->words_per_sparse < words)
            kernel->count_sparse(columns, count, words, plane, totals);
        else
            kernel->count(columns, count, words, plane, totals);
    }
}

static void count_block(const struct count_job *job, const struct counter *counter,
                        const uint64_t *columns, size_t count, size_t words, const uint32_t *starts)
{
    const struct kernel *kernel = job->spectrum->context->kernel;
    const struct plane *planes = counter->planes.items;
    for (size_t i = 0; i < job->weightings; i++) {
        const size_t first = i ? counter->plane_ends[i - 1].all : 0;
        const struct plane_ends ends = counter->plane_ends[i];
        uint64_t totals[BLOCK_COLUMNS_MAX];
        memset(totals, 0, count * sizeof *totals);
        count_planes(totals, kernel, planes + first, planes + ends.removed, columns, count, words);
        for (size_t c = 0; first < ends.removed && c < count; c++)
            totals[c] = -totals[c];
        count_planes(totals, kernel, planes + ends.removed, planes + ends.all, columns, count,
                     words);
        uint64_t *steps = counter->steps + i * (job->spectrum->components + 1), previous = 0;
        for (size_t c = 0; c < count; c++) {
            steps[starts[c]] += totals[c] - previous;
            previous = totals[c];
        }
        steps[starts[count]] -= previous;
    }
}

static culprit_status count_tiles(void *data, size_t task, unsigned worker, culprit_error *error)
{
    const struct count_job *job = data;
    const culprit_spectrum *spectrum = job->spectrum;
    if (!job->counters[worker])
        job->counters[worker] = counter_new(job);
    struct counter *counter = job->counters[worker];
    SCOPED_WORKSPACE(workspace, spectrum->context);
    TRY_MEMORY(workspace && counter && counter->steps && counter->plane_ends, error);

    for (size_t t = job->task_starts[task]; t < job->task_starts[task + 1]; t++) {
        const struct tile *tile = &spectrum->tiles.items[t];
        const uint64_t *payload;
        TRY_MEMORY(prepare_planes(job, counter, tile), error);
        if (!counter->planes.count)
            continue;
        TRY(spectrum->source->fetch(spectrum->source, tile, workspace, &payload, error));
        find_run_starts(tile, payload, counter->run_starts);

        /* A block is a multiple of the four columns that kernels take. */
        const size_t words = words_for(tile->rows);
        const size_t fitting = context_count_block(spectrum->context) / (words * sizeof *payload);
        const size_t block = MIN(fitting / 4 * 4, BLOCK_COLUMNS_MAX);
        for (size_t c = 0; c < tile->columns; c += block)
            count_block(job, counter, tile_columns(tile, payload) + c * words,
                        MIN(block, tile->columns - c), words, counter->run_starts + c);
    }
    job_report(task + 1, job->tasks);
    return CULPRIT_OK;
}

static culprit_status classify(void *data, size_t weighting, unsigned worker, culprit_error *error)
{
    (void)worker;
    const struct count_job *job = data;
    const size_t length = job->spectrum->components + 1;
    uint64_t *sum = NULL;
    for (unsigned i = 0; i < job->workers; i++) {
        if (!job->counters[i])
            continue;
        uint64_t *steps = job->counters[i]->steps + weighting * length;
        if (!sum)
            sum = steps;
        else
            for (size_t c = 0; c < length; c++)
                sum[c] += steps[c];
    }
    const struct weights *weights = &job->weights[weighting];
    if (job->family)
        family_pass_finish(job->family, weighting, &job->tiled_weights[weighting], weights, sum);
    const struct counted counted = {
        .failing = weights->total_failing, .passing = weights->total_passing, .steps = sum};
    return counts_of_components(&job->results[weighting], job->spectrum, counted, error);
}

/* Makes a task of each page of tiles, and at least one. Returns how many. */
static size_t divide_tiles(const culprit_spectrum *spectrum, size_t *starts, uint64_t *bytes)
{
    const struct tile *tiles = spectrum->tiles.items;
    const uint64_t page = spectrum->source->offsets_per_page;
    size_t tasks = 1;
    starts[0] = 0;
    for (size_t t = 0; t < spectrum->tiles.count; t++) {
        if (t && tiles[t].offset / page != tiles[t - 1].offset / page)
            starts[tasks++] = t;
        *bytes += tile_bytes(&tiles[t]);
    }
    starts[tasks] = spectrum->tiles.count;
    return tasks;
}

culprit_status count_weighted(culprit_counts **out, const culprit_spectrum *spectrum,
                              const struct weights *weights, size_t count, culprit_error *error)
{
    culprit_context *context = spectrum->context;
    context_expect_cells(context, spectrum_cells(spectrum));
    SCOPED_FREE size_t *starts = allocate(spectrum->tiles.count + 2, sizeof *starts);
    TRY_MEMORY(starts, error);
    uint64_t bytes = 0;
    const size_t tasks = divide_tiles(spectrum, starts, &bytes);
    const uint64_t affordable =
        context_share(context) / (MAX(count, 1) * (spectrum->components + 1) * sizeof(uint64_t));
    const bool is_worth_threads = bytes * count >= BYTES_WORTH_THREADS;
    const unsigned workers =
        is_worth_threads ? parallel_workers(context, MIN(tasks, affordable)) : 1;

    SCOPED_FREE struct counter **counters = allocate_zeroed(workers, sizeof(struct counter *));
    SCOPED_FREE culprit_counts **results = allocate_zeroed(count, sizeof(culprit_counts *));
    TRY_MEMORY(counters && results, error);
    SCOPED_FREE struct tiled_weights *tiled = allocate(count, sizeof *tiled);
    TRY_MEMORY(tiled, error);
    for (size_t i = 0; i < count; i++)
        tiled[i] =
            (struct tiled_weights){.failing = weights[i].failing, .passing = weights[i].passing};
    SCOPED(family_pass_release) struct family_pass family = {0};
    if (spectrum->row_places)
        TRY(family_pass_begin(&family, tiled, spectrum, weights, count, error));
    struct count_job job = {.spectrum = spectrum,
                            .tiled_weights = tiled,
                            .family = spectrum->row_places ? &family : NULL,
                            .weights = weights,
                            .weightings = count,
                            .task_starts = starts,
                            .tasks = tasks,
                            .counters = counters,
                            .workers = workers,
                            .results = results};
    culprit_status status = parallel_run_on(context, workers, tasks, count_tiles, &job, error);
    if (status == CULPRIT_OK)
        status = parallel_run_on(context, workers, count, classify, &job, error);
    for (unsigned i = 0; i < workers; i++)
        counter_free(counters[i]);
    for (size_t i = 0; i < count; i++) {
        if (status == CULPRIT_OK)
            out[i] = results[i];
        else
            culprit_counts_free(results[i]);
    }
    return status;
}

culprit_status culprit_count(culprit_counts **out, const culprit_spectrum *spectrum,
                             culprit_dedup dedup, culprit_error *error)
{
    TRY_GIVEN(out, error);
    TRY_GIVEN(spectrum, error);
    if (dedup != CULPRIT_DEDUP_NONE && dedup != CULPRIT_DEDUP_DISTINCT)
        return fail_argument(error, "%d is not a culprit_dedup", (int)dedup);
    SCOPED(weights_release) struct weights weights = {0};
    TRY(weights_init(&weights, spectrum, NULL, 0, dedup, error));
    return count_weighted(out, spectrum, &weights, 1, error);
}
