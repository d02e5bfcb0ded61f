/* Versions are taken in windows whose results fit in memory. In each, a version too large to be one
 * thread's share gets all threads to itself; the rest are dealt out in runs of neighbours, which
 * share a store's pages, costliest first. Then the results are consumed in order. */
#include "io/corpus/visit.h"

#include "engine/runtime/parallel.h"
#include "io/corpus/load.h"
#include "io/corpus/skip.h"

#include <stdio.h>

enum { WINDOW_VERSIONS_MAX = 16384, WARNING_REPEATS_MAX = 5 };
#define WINDOW_BYTES_MAX (256 * MIB)

/* So many versions keep the threads evenly busy. More results than that would need fresh memory,
 * and be out of the cache by the time they are consumed. */
enum { WINDOW_VERSIONS_PER_THREAD = 64 };
#define WINDOW_BYTES_PER_THREAD MIB

/* Less than this is read sooner than threads wake up. */
#define COST_WORTH_THREADS (256 * KIB)

struct slot {
    bool done;
    culprit_status status;
    culprit_error *error; /* NULL if memory ran out */
    struct names warnings;
};

struct run {
    size_t first, end;
    uint64_t cost;
};

struct window {
    const culprit_corpus *corpus;
    const struct visitor *visitor;
    void *job;
    size_t first, count;
    uint64_t cost;
    struct slot *slots;
    char *results;
    struct run *runs;
    atomic_size_t first_failed; /* later versions need not be read */

    uint64_t total_cost;
    atomic_uint_fast64_t finished_cost;
    struct name_set warnings;
    VECTOR(size_t) times_warned;
};

static void window_release(struct window *window)
{
    name_set_release(&window->warnings);
    free(window->times_warned.items);
}

static const struct entry *entry_at(const struct window *window, size_t position)
{
    return &window->corpus->entries.items[window->first + position];
}

static void *result_at(const struct window *window, size_t position)
{
    return window->results + position * window->visitor->result_size;
}

/* A thread that reads text holds an open band, and as much again in tiles. */
static uint64_t reading_bytes(const struct entry *entry)
{
    return entry->origin ? MIN(entry->cells / 4, 64 * MIB) : 24 * entry->components;
}

static void choose_window(struct window *window)
{
    const struct visitor *visitor = window->visitor;
    const uint64_t room = MIN(context_share(window->corpus->context), WINDOW_BYTES_MAX);
    const size_t threads = window->corpus->context->threads;
    const size_t left = window->corpus->entries.count - window->first;
    window->count = window->cost = 0;
    for (uint64_t bytes = 0; window->count < MIN(left, WINDOW_VERSIONS_MAX); window->count++) {
        const struct entry *entry = entry_at(window, window->count);
        bytes += visitor->result_bytes + visitor->result_bytes_per_component * entry->components;
        const bool is_plenty = window->count >= WINDOW_VERSIONS_PER_THREAD * threads &&
                               bytes > WINDOW_BYTES_PER_THREAD * threads;
        if (is_plenty || (bytes > room && window->count))
            break;
        window->cost += entry->cost;
    }
}

static culprit_status keep_new_warnings(struct slot *slot, const culprit_spectrum *spectrum,
                                        culprit_error *error)
{
    for (size_t i = names_count(&slot->warnings); i < names_count(&spectrum->warnings); i++)
        TRY_MEMORY(names_add(&slot->warnings, names_span(&spectrum->warnings, i)), error);
    return CULPRIT_OK;
}

/* The visitor may take the spectrum, or add to its warnings. */
static culprit_status produce_with_warnings(struct window *window, size_t position,
                                            culprit_spectrum **spectrum, culprit_error *error)
{
    struct slot *slot = &window->slots[position];
    TRY(keep_new_warnings(slot, *spectrum, error));
    TRY(window->visitor->produce(window->job, window->first + position, spectrum,
                                 result_at(window, position), error));
    return *spectrum ? keep_new_warnings(slot, *spectrum, error) : CULPRIT_OK;
}

static void produce(struct window *window, size_t position)
{
    struct slot *slot = &window->slots[position];
    slot->done = true;
    if (position > window->first_failed)
        return;
    const size_t index = window->first + position;
    culprit_error error;
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    slot->status =
        corpus_load(&spectrum, window->corpus, index, window->visitor->needs_names, &error);
    if (slot->status == CULPRIT_OK)
        slot->status = produce_with_warnings(window, position, &spectrum, &error);
    window->finished_cost += entry_at(window, position)->cost;
    if (slot->status == CULPRIT_OK)
        return;
    slot->error = allocate_copy(&error, 1, sizeof error);
    /* A race here can only leave a later failure in place, which skips less. */
    if (!window->corpus->options.keep_going && position < window->first_failed)
        window->first_failed = position;
}

static culprit_status produce_run(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    struct window *window = data;
    for (size_t position = window->runs[task].first; position < window->runs[task].end;
         position++) {
        if (!window->slots[position].done)
            produce(window, position);
        job_report_fraction((double)window->finished_cost / (double)(window->total_cost + 1));
        TRY(job_check(error));
    }
    return CULPRIT_OK;
}

static int compare_runs(const void *left, const void *right)
{
    const struct run *a = left, *b = right;
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a->first, b->first);
}

/* Whether it would hold up the end of the window if one thread had it. The small versions can keep
 * the other threads busy meanwhile, and that needs no waiting for each other. */
static bool needs_all_threads(const struct window *window, const struct entry *entry,
                              uint64_t small_cost)
{
    const culprit_context *context = window->corpus->context;
    const uint64_t threads = context->threads;
    const bool is_divisible = !entry->origin || entry->origin->is_divisible;
    const bool is_large =
        entry->cost > window->cost / (2 * threads) && entry->cost * (threads - 1) > small_cost;
    return window->count == 1 ||
           (is_divisible && entry->cost > 4 * COST_WORTH_THREADS &&
            (is_large || reading_bytes(entry) > context_share(context) / threads));
}

static culprit_status produce_window(struct window *window, culprit_error *error)
{
    culprit_context *context = window->corpus->context;
    const uint64_t threads = context->threads, total = window->total_cost;
    uint64_t undealt = window->cost;
    size_t runs = 0;
    /* A large result shows that there is much to do besides reading. */
    const uint64_t least_cost = COST_WORTH_THREADS / (1 + window->visitor->result_bytes / KIB);
    uint64_t largest_bytes = 1, small_cost = 0;
    for (size_t position = 0; position < window->count; position++)
        if (entry_at(window, position)->cost <= window->cost / (2 * threads))
            small_cost += entry_at(window, position)->cost;
    for (size_t position = 0; position < window->count; position++) {
        const struct entry *entry = entry_at(window, position);
        undealt -= entry->cost;
        if (needs_all_threads(window, entry, small_cost)) {
            job_begin_stage((double)window->finished_cost / (double)total,
                            (double)entry->cost / (double)total);
            produce(window, position);
            continue;
        }
        /* Runs shrink as the work runs out: long ones share pages, and short ones even out the end.
         */
        if (!runs || entry->cost > window->cost / (2 * threads) ||
            window->runs[runs - 1].cost >= MAX(undealt / (4 * threads), least_cost))
            window->runs[runs++] = (struct run){.first = position};
        window->runs[runs - 1].end = position + 1;
        window->runs[runs - 1].cost += entry->cost;
        largest_bytes = MAX(largest_bytes, reading_bytes(entry));
    }
    job_begin_stage(0, 0);
    sort_array(window->runs, runs, sizeof *window->runs, compare_runs);
    const size_t affordable = context_share(context) / largest_bytes;
    return parallel_run_on(context, parallel_workers(context, MIN(runs, affordable)), runs,
                           produce_run, window, error);
}

/* Thousands of versions may have one warning, which is then given for the first few and counted. */
static culprit_status warn_of_version(struct window *window, const char *version,
                                      struct span message, culprit_error *error)
{
    const struct corpus_options *options = &window->corpus->options;
    const uint32_t number = name_set_add(&window->warnings, message);
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    if (number == window->times_warned.count)
        TRY_MEMORY(vector_push(&window->times_warned, 0), error);
    if (++window->times_warned.items[number] <= WARNING_REPEATS_MAX && options->on_warning)
        options->on_warning(options->data, version, message.data);
    return CULPRIT_OK;
}

static void count_repeated_warnings(const struct window *window)
{
    const struct corpus_options *options = &window->corpus->options;
    for (size_t i = 0; options->on_warning && i < window->times_warned.count; i++) {
        if (window->times_warned.items[i] <= WARNING_REPEATS_MAX)
            continue;
        char others[64];
        snprintf(others, sizeof others, "%zu more of the versions",
                 window->times_warned.items[i] - WARNING_REPEATS_MAX);
        options->on_warning(options->data, others, names_at(&window->warnings.names, i));
    }
}

static culprit_status consume(struct window *window, size_t position, culprit_error *error)
{
    const struct slot *slot = &window->slots[position];
    const char *name = entry_at(window, position)->name;
    if (slot->status != CULPRIT_OK) {
        TRY_MEMORY(slot->error, error);
        *error = *slot->error;
        return corpus_skip_on_failure(window->corpus, name, slot->status, error);
    }
    for (size_t i = 0; i < names_count(&slot->warnings); i++)
        TRY(warn_of_version(window, name, names_span(&slot->warnings, i), error));
    if (!window->visitor->consume)
        return CULPRIT_OK;
    return window->visitor->consume(window->job, window->first + position,
                                    result_at(window, position), error);
}

static culprit_status visit_window(struct window *window, culprit_error *error)
{
    SCOPED_FREE struct slot *slots = allocate_zeroed(window->count, sizeof *slots);
    SCOPED_FREE char *results = allocate_zeroed(window->count, window->visitor->result_size);
    SCOPED_FREE struct run *runs = allocate(window->count, sizeof *runs);
    TRY_MEMORY(slots && results && runs, error);
    window->slots = slots;
    window->results = results;
    window->runs = runs;
    window->first_failed = SIZE_MAX;
    culprit_status status = produce_window(window, error);
    for (size_t position = 0; position < window->count; position++) {
        if (status == CULPRIT_OK)
            status = consume(window, position, error);
        if (window->visitor->release)
            window->visitor->release(result_at(window, position));
        free(slots[position].error);
        names_release(&slots[position].warnings);
    }
    return status;
}

culprit_status corpus_visit(const culprit_corpus *corpus, const struct visitor *visitor, void *job,
                            culprit_error *error)
{
    SCOPED(window_release)
    struct window window = {.corpus = corpus, .visitor = visitor, .job = job};
    uint64_t cells = 0;
    for (size_t i = 0; i < corpus->entries.count; i++) {
        window.total_cost += corpus->entries.items[i].cost;
        cells += corpus->entries.items[i].cells;
    }
    context_expect_cells(corpus->context, cells);
    for (; window.first < corpus->entries.count; window.first += window.count) {
        choose_window(&window);
        TRY(visit_window(&window, error));
    }
    count_repeated_warnings(&window);
    return CULPRIT_OK;
}
