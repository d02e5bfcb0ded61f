#include "io/corpus/select.h"

#include "engine/spectrum/limits.h"
#include "io/corpus/skip.h"

#include <fnmatch.h>

/* What it costs to take up any version, in bytes that could be read meanwhile. */
#define VERSION_OVERHEAD (32 * KIB)

/* Also notes which patterns matched. A name may hold [ or *, so it always matches itself. */
static bool is_selected(const struct corpus_options *options, const char *name, bool *matched)
{
    bool selected = !options->pattern_count;
    for (size_t i = 0; i < options->pattern_count; i++) {
        const char *pattern = options->patterns[i];
        if (strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0) {
            matched[i] = true;
            selected = true;
        }
    }
    return selected;
}

static culprit_status add_entry(culprit_corpus *corpus, struct entry entry, culprit_error *error)
{
    if (corpus->entries.count == VERSIONS_MAX)
        return fail_limit(error, "more than the limit of %u versions; use `select`", VERSIONS_MAX);
    entry.cost += VERSION_OVERHEAD;
    TRY_MEMORY(vector_push(&corpus->entries, entry), error);
    return CULPRIT_OK;
}

static culprit_status select_stored(culprit_corpus *corpus, const struct store *store, size_t index,
                                    struct buffer *name, bool *matched, culprit_error *error)
{
    struct version_record record;
    TRY(store_describe(store, index, &record, name, error));
    if (!is_selected(&corpus->options, buffer_text(name), matched))
        return CULPRIT_OK;
    TRY_MEMORY(names_add(&corpus->stored_names, span_of(buffer_text(name))), error);
    const uint64_t cells = record.rows * record.components;
    const struct entry entry = {.store = store,
                                .index = index,
                                .cost = cells / 8 + 16 * record.components + 8 * record.tests,
                                .cells = cells,
                                .components = record.components};
    return add_entry(corpus, entry, error);
}

static culprit_status select_from_store(culprit_corpus *corpus, const struct store *store,
                                        bool *matched, culprit_error *error)
{
    const struct corpus_options *options = &corpus->options;
    SCOPED_BUFFER(name);
    SCOPED_BUFFER(previous);
    if (options->pattern_count == 1 && !strpbrk(options->patterns[0], "*?[\\")) {
        size_t index;
        TRY(store_find(store, options->patterns[0], &index, error));
        return index < store_size(store)
                   ? select_stored(corpus, store, index, &name, matched, error)
                   : CULPRIT_OK;
    }
    for (size_t index = 0; index < store_size(store); index++) {
        TRY(select_stored(corpus, store, index, &name, matched, error));
        if (index && compare_naturally(buffer_text(&previous), buffer_text(&name)) >= 0)
            return fail_input(error,
                              "%s: damaged store: /versions: the names are out of order; "
                              "restore it or import again",
                              store_name(store));
        const struct buffer swapped = previous;
        previous = name;
        name = swapped;
    }
    return CULPRIT_OK;
}

static culprit_status select_versions(culprit_corpus *corpus, culprit_error *error)
{
    const struct corpus_options *options = &corpus->options;
    SCOPED_FREE bool *matched = allocate_zeroed(options->pattern_count, sizeof *matched);
    TRY_MEMORY(matched, error);
    for (size_t i = 0; i < corpus->stores.count; i++)
        TRY(corpus_skip_on_failure(
            corpus, NULL, select_from_store(corpus, corpus->stores.items[i], matched, error),
            error));
    for (size_t i = 0; i < corpus->entries.count; i++)
        corpus->entries.items[i].name = names_at(&corpus->stored_names, i);

    for (size_t i = 0; i < corpus->origins.count; i++) {
        const struct origin *origin = &corpus->origins.items[i];
        /* Matrices tend to be some tens of times wider than tall. */
        const struct entry entry = {.name = origin->name,
                                    .origin = origin,
                                    .cost = origin->bytes,
                                    .cells = origin->bytes / 2,
                                    .components = MIN(origin->bytes / 200, MIB)};
        if (is_selected(options, origin->name, matched))
            TRY(add_entry(corpus, entry, error));
    }
    for (const culprit_spectrum *const *lent = options->spectra; lent && *lent; lent++) {
        const struct entry entry = {.name = (*lent)->name,
                                    .lent = *lent,
                                    .cost = spectrum_cells(*lent) / 8,
                                    .cells = spectrum_cells(*lent),
                                    .components = (*lent)->components};
        if (is_selected(options, entry.name, matched))
            TRY(add_entry(corpus, entry, error));
    }
    for (size_t i = 0; i < options->pattern_count; i++) {
        if (matched[i])
            continue;
        error_set(error, CULPRIT_BAD_INPUT,
                  "no version matches '%s'; 'culprit info' lists their names",
                  options->patterns[i]);
        if (!corpus->entries.count)
            return CULPRIT_BAD_INPUT;
        options->on_warning(options->data, NULL, error->message);
    }
    return CULPRIT_OK;
}

static int compare_entries(const void *a, const void *b)
{
    return compare_naturally(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static const char *way_to_rename(const struct entry *a, const struct entry *b)
{
    if (a->lent || b->lent)
        return "give the spectrum another name";
    return a->store || b->store ? "export the store to rename its versions"
                                : "give their common parent folder as the input";
}

static culprit_status sort_versions(culprit_corpus *corpus, culprit_error *error)
{
    struct entry *entries = corpus->entries.items;
    if (corpus->stores.count == 1 && !corpus->origins.count && !corpus->options.spectra)
        return CULPRIT_OK;
    sort_array(entries, corpus->entries.count, sizeof *entries, compare_entries);
    for (size_t i = 1; i < corpus->entries.count; i++)
        if (strcmp(entries[i - 1].name, entries[i].name) == 0)
            return fail_input(error,
                              "two versions are called %s, in %s and %s; leave one out, or %s",
                              entries[i].name, entry_path(&entries[i - 1]), entry_path(&entries[i]),
                              way_to_rename(&entries[i - 1], &entries[i]));
    return CULPRIT_OK;
}

culprit_status corpus_select(culprit_corpus *corpus, culprit_error *error)
{
    TRY(select_versions(corpus, error));
    return sort_versions(corpus, error);
}

void corpus_keep_shard(culprit_corpus *corpus)
{
    uint64_t total = 0, before = 0;
    size_t kept = 0;
    for (size_t i = 0; i < corpus->entries.count; i++)
        total += corpus->entries.items[i].cost;
    for (size_t i = 0; i < corpus->entries.count; i++) {
        const struct entry entry = corpus->entries.items[i];
        if (shard_has(corpus->options.shard, before, entry.cost, total))
            corpus->entries.items[kept++] = entry;
        before += entry.cost;
    }
    corpus->entries.count = kept;
}
