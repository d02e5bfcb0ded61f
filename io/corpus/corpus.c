#include "io/corpus/corpus.h"

#include "base/paths.h"
#include "io/corpus/discover.h"
#include "io/corpus/load.h"
#include "io/corpus/select.h"
#include "io/read/formats/table.h"
#include "io/read/formats/verdict_table.h"

#include <xxhash.h>

/* A folder with a file for each bug must have one for some version, and should for all. */
static culprit_status
check_bugs_are_known(const culprit_corpus *corpus, const char *path, const char *wanted,
                     bool (*knows)(const culprit_corpus *, const char *version),
                     culprit_error *error)
{
    size_t unknown = 0;
    const char *example = NULL;
    for (size_t i = 0; i < corpus->entries.count; i++) {
        const char *name = corpus->entries.items[i].name;
        if (knows(corpus, name))
            continue;
        if (!unknown)
            example = name;
        unknown++;
    }
    if (!unknown)
        return CULPRIT_OK;
    error_set(error, CULPRIT_BAD_INPUT,
              "%s has no %s for %zu of %zu versions, such as %s; a version's name must end like "
              "Lang-37 or Lang/37",
              path, wanted, unknown, corpus->entries.count, example);
    if (unknown == corpus->entries.count)
        return CULPRIT_BAD_INPUT;
    corpus->options.on_warning(corpus->options.data, NULL, error->message);
    return CULPRIT_OK;
}

static bool has_truth(const culprit_corpus *corpus, const char *version)
{
    return truth_knows(corpus->truth, version);
}

static bool has_failures(const culprit_corpus *corpus, const char *version)
{
    return failure_folder_find(corpus->failures, version);
}

static culprit_status open_bug_folders(culprit_corpus *corpus, culprit_error *error)
{
    const char *truth = corpus->options.truth_path, *failures = corpus->options.failures_path;
    if (truth) {
        TRY(truth_open(&corpus->truth, &corpus->tree, truth, error));
        TRY(check_bugs_are_known(corpus, truth, ".buggy.lines file", has_truth, error));
    }
    if (failures) {
        TRY(failure_folder_open(&corpus->failures, &corpus->tree, failures, error));
        TRY(check_bugs_are_known(corpus, failures, "file of failures", has_failures, error));
    }
    return CULPRIT_OK;
}

static bool has_table(const struct origin *origin)
{
    for (size_t i = 0; i < origin->verdicts.count; i++)
        if (origin->verdicts.items[i].format == &format_verdict_table)
            return true;
    return origin->format == &format_table;
}

static culprit_status check_options_apply(const culprit_corpus *corpus, culprit_error *error)
{
    const struct corpus_options *options = &corpus->options;
    if (!corpus->origins.count && !corpus->stores.count)
        return CULPRIT_OK;
    if (options->input_format && !corpus->origins.count)
        return fail_argument(error, "%s is a store, and not %s coverage; drop `input_format`",
                             store_name(corpus->stores.items[0]), options->input_format);
    bool any_table = false;
    for (size_t i = 0; i < corpus->origins.count; i++)
        any_table |= has_table(&corpus->origins.items[i]);
    if (options->fail_value != FAIL_VALUE_UNKNOWN && !any_table)
        return fail_argument(error, "`fail_value` is for verdicts in a table, and the inputs have "
                                    "none; drop it");
    return CULPRIT_OK;
}

culprit_status corpus_open(culprit_corpus **out, culprit_context *context, const char *const *paths,
                           size_t count, const struct corpus_options *options, culprit_error *error)
{
    SCOPED(culprit_corpus_drop) culprit_corpus *corpus = allocate_zeroed(1, sizeof *corpus);
    TRY_MEMORY(corpus, error);
    corpus->context = context;
    corpus->options = *options;
    tree_init(&corpus->tree, context);
    store_cache_init(&corpus->stores, context);
    TRY(corpus_discover(corpus, paths, count, error));
    TRY(check_options_apply(corpus, error));
    TRY(corpus_select(corpus, error));
    TRY(open_bug_folders(corpus, error));
    corpus->identity.versions = corpus->entries.count;
    for (size_t i = 0; i < corpus->entries.count; i++) {
        const char *name = corpus->entries.items[i].name;
        corpus->identity.hash = XXH32(name, strlen(name), corpus->identity.hash);
    }
    corpus_keep_shard(corpus);
    *out = TAKE(corpus);
    return CULPRIT_OK;
}

struct corpus_identity corpus_identity(const culprit_corpus *corpus)
{
    return corpus->identity;
}

culprit_status culprit_corpus_open(culprit_corpus **out, culprit_context *context,
                                   const char *const *paths, size_t count, culprit_error *error)
{
    TRY_GIVEN(out, error);
    TRY_GIVEN(context, error);
    for (size_t i = 0; i < count; i++) {
        TRY_GIVEN(paths, error);
        TRY_GIVEN(paths[i], error);
    }
    culprit_error unwanted; /* readers build on their callees' messages */
    return corpus_open(out, context, paths, count, &(struct corpus_options){0},
                       error ? error : &unwanted);
}

void corpus_adopt(culprit_corpus *corpus, void *owned, void (*release)(void *owned))
{
    corpus->owned = owned;
    corpus->release_owned = release;
}

size_t culprit_corpus_size(const culprit_corpus *corpus)
{
    return corpus ? corpus->entries.count : 0;
}

const char *culprit_corpus_name(const culprit_corpus *corpus, size_t index)
{
    return index < culprit_corpus_size(corpus) ? corpus->entries.items[index].name : NULL;
}

const struct store *corpus_store_of(const culprit_corpus *corpus, size_t index)
{
    return corpus->entries.items[index].store;
}

/* The folder that holds a version's store, or its own folder. NULL if memory ran out. */
static char *folder_above(const struct entry *entry)
{
    if (entry->store)
        return folder_of(store_name(entry->store));
    const char *own = entry->origin->folder->path;
    return path_join(*own ? own : ".", "..");
}

culprit_status corpus_find_near(const struct file **out, culprit_corpus *corpus, size_t index,
                                const char *stem, culprit_error *error)
{
    const struct entry *entry = &corpus->entries.items[index];
    *out = NULL;
    if (entry->lent)
        return CULPRIT_OK;
    if (!entry->store) {
        const struct folder *own = entry->origin->folder;
        *out = folder_find(own, stem);
        if (!*out && own->parent)
            *out = folder_find(own->parent, stem);
        /* Above a table or a TCM file there is only some other program's folder. */
        if (*out || own->parent || !entry->origin->format->find_in_folder)
            return CULPRIT_OK;
    }
    SCOPED_FREE char *path = folder_above(entry);
    TRY_MEMORY(path, error);
    if (!is_folder(path))
        return CULPRIT_OK;
    struct folder *folder;
    TRY(tree_scan(&folder, &corpus->tree, path, 0, error));
    *out = folder_find(folder, stem);
    return CULPRIT_OK;
}

culprit_status culprit_corpus_load(culprit_spectrum **out, const culprit_corpus *corpus,
                                   size_t index, culprit_error *error)
{
    TRY_GIVEN(out, error);
    TRY_GIVEN(corpus, error);
    if (index >= corpus->entries.count)
        return fail_argument(error, "there is no version %zu among %zu", index,
                             corpus->entries.count);
    culprit_error unwanted;
    return corpus_load(out, corpus, index, true, error ? error : &unwanted);
}

void culprit_corpus_free(culprit_corpus *corpus)
{
    if (!corpus)
        return;
    for (size_t i = 0; i < corpus->origins.count; i++)
        origin_release(&corpus->origins.items[i]);
    store_cache_release(&corpus->stores);
    free(corpus->origins.items);
    free(corpus->entries.items);
    names_release(&corpus->stored_names);
    truth_free(corpus->truth);
    failure_folder_free(corpus->failures);
    tree_release(&corpus->tree);
    if (corpus->release_owned)
        corpus->release_owned(corpus->owned);
    free(corpus);
}
