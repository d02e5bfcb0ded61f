#include "io/corpus/replacing.h"

#include "base/paths.h"
#include "base/system.h"
#include "io/corpus/contents.h"

#include <sys/stat.h>

/* Stops the visit by failing. */
typedef culprit_status input_function(const void *job, const char *path, culprit_error *error);

struct input_visit {
    input_function *visit;
    const void *job;
    const struct file *spared; /* is not visited; may be NULL */
    culprit_error *error;
};

static culprit_status visit_file(const struct input_visit *visit, const struct file *file)
{
    if (!file || file == visit->spared || (file->spool && !file->is_named))
        return CULPRIT_OK;
    const bool is_standard_input = file->spool && strcmp(file->path, "stdin") == 0;
    return visit->visit(visit->job, is_standard_input ? "-" : file->path, visit->error);
}

static culprit_status visit_parts(const struct input_visit *visit, const part_list *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        TRY(visit_file(visit, parts->items[i].file));
    return CULPRIT_OK;
}

static culprit_status visit_origin(const struct input_visit *visit, const struct origin *origin)
{
    static const char *const gzoltar_stems[] = {"spectra", "tests"};
    static const char *const stems[] = {"faults",           "failures",     "source_lines",
                                        "source_locations", "program_name", "criterion",
                                        "line_measurements"};
    TRY(visit_file(visit, origin->file));
    TRY(visit_parts(visit, &origin->parts));
    TRY(visit_parts(visit, &origin->verdicts));
    for (size_t i = 0; origin->format->find_in_folder && i < COUNT_OF(gzoltar_stems); i++)
        TRY(visit_file(visit, origin_find_beside(origin, gzoltar_stems[i])));
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        TRY(visit_file(visit, origin_find_beside(origin, stems[i])));
    return CULPRIT_OK;
}

/* Those that belong to no one version. */
static culprit_status visit_shared_inputs(const struct input_visit *visit,
                                          const culprit_corpus *corpus)
{
    const struct tree *tree = &corpus->tree;
    for (size_t i = 0; i < tree->files.count; i++) {
        const struct file *file = tree->files.items[i];
        if (file->is_named || (corpus->truth && truth_reads(corpus->truth, file)))
            TRY(visit_file(visit, file));
    }
    for (size_t i = 0; corpus->failures && i < corpus->entries.count; i++)
        TRY(visit_file(visit,
                       failure_folder_find(corpus->failures, corpus->entries.items[i].name)));
    /* The top folder of an archive has the archive's path. */
    for (size_t i = 0; i < tree->folders.count; i++)
        if (!tree->folders.items[i]->parent)
            TRY(visit->visit(visit->job, tree->folders.items[i]->path, visit->error));
    for (size_t i = 0; i < corpus->stores.count; i++)
        TRY(visit_file(visit, store_file(corpus->stores.items[i])));
    return CULPRIT_OK;
}

/* A folder may hold other files, which were only glanced at: last time's output, for one. */
static culprit_status visit_inputs(const struct input_visit *visit, const culprit_corpus *corpus)
{
    TRY(visit_shared_inputs(visit, corpus));
    for (size_t i = 0; i < corpus->origins.count; i++)
        TRY(visit_origin(visit, &corpus->origins.items[i]));
    return CULPRIT_OK;
}

static culprit_status refuse_output(const void *outputs, const char *path, culprit_error *error)
{
    return outputs_check_input(outputs, path, error);
}

static culprit_status check_all_but(const struct file *spared, const culprit_corpus *corpus,
                                    const struct outputs *outputs, culprit_error *error)
{
    if (outputs_are_new(outputs))
        return CULPRIT_OK;
    const struct input_visit visit = {
        .visit = refuse_output, .job = outputs, .spared = spared, .error = error};
    return visit_inputs(&visit, corpus);
}

culprit_status corpus_check_outputs(const culprit_corpus *corpus, const struct outputs *outputs,
                                    culprit_error *error)
{
    return check_all_but(NULL, corpus, outputs, error);
}

static int compare_name_with_entry(const void *name, const void *entry)
{
    return compare_naturally(name, ((const struct entry *)entry)->name);
}

static bool has_version(const culprit_corpus *corpus, const char *name)
{
    return corpus->entries.count && bsearch(name, corpus->entries.items, corpus->entries.count,
                                            sizeof(struct entry), compare_name_with_entry);
}

/* `is_read` is false for a store that was passed over, whose versions are being made afresh. */
static culprit_status check_all_kept(const culprit_corpus *corpus, const struct store *store,
                                     bool is_read, culprit_error *error)
{
    const char *path = store_name(store);
    if (is_read && reshaping_is_needed(&corpus->options.reshaping))
        return fail_argument(error,
                             "the output would replace %s, which is an input, with only what the "
                             "globs keep of it; write elsewhere",
                             path);
    SCOPED_BUFFER(name);
    for (size_t i = 0; i < store_size(store); i++) {
        struct version_record record;
        TRY(store_describe(store, i, &record, &name, error));
        const char *version = buffer_text(&name);
        if (!has_version(corpus, version))
            return fail_argument(error,
                                 "the output would replace %s, which is %s, and lose its version "
                                 "%s; write elsewhere",
                                 path, is_read ? "an input" : "in an input folder", version);
        const struct slice faults = record.slices[DATASET_FAULT_COMPONENTS];
        if (is_read && faults.end > faults.start && corpus->truth &&
            truth_knows(corpus->truth, version))
            return fail_argument(error,
                                 "the output would replace %s, which is an input, and lose the "
                                 "faults that it has for %s; write elsewhere",
                                 path, version);
    }
    return CULPRIT_OK;
}

/* What cannot be opened has no version to lose. */
static culprit_status check_passed_over(const culprit_corpus *corpus, culprit_error *error)
{
    SCOPED_STORE_CACHE(cache, corpus->context);
    const culprit_status status = store_cache_add(&cache, corpus->passed_over, error);
    if (status == CULPRIT_BAD_INPUT)
        return CULPRIT_OK;
    TRY(status);
    return check_all_kept(corpus, cache.items[0], false, error);
}

culprit_status corpus_check_store_output(const culprit_corpus *corpus, const char *path,
                                         culprit_error *error)
{
    SCOPED_OUTPUTS(outputs);
    TRY(outputs_add(&outputs, path, error));
    if (outputs_are_new(&outputs))
        return CULPRIT_OK;
    if (corpus->passed_over)
        TRY(check_passed_over(corpus, error));
    const struct file *kept_whole = NULL;
    for (size_t i = 0; i < corpus->stores.count; i++) {
        const struct store *store = corpus->stores.items[i];
        if (is_same_file(store_name(store), path)) {
            TRY(check_all_kept(corpus, store, true, error));
            kept_whole = store_file(store);
        }
    }
    return check_all_but(kept_whole, corpus, &outputs, error);
}

static bool is_newer(const char *path, const struct stat *than)
{
    struct stat own;
    if (stat(path, &own) != 0)
        return false;
    if (own.st_mtime != than->st_mtime)
        return own.st_mtime > than->st_mtime;
    return own.st_mtim.tv_nsec > than->st_mtim.tv_nsec;
}

/* A folder grows newer when the store is written into it, so it says nothing. */
static culprit_status refuse_newer(const void *written, const char *path, culprit_error *error)
{
    return !is_folder(path) && is_newer(path, written) ? fail_input(error, "%s is newer", path)
                                                       : CULPRIT_OK;
}

bool corpus_is_stored_in(const culprit_corpus *corpus, const char *path)
{
    SCOPED_TREE(tree, corpus->context);
    SCOPED_STORE_CACHE(cache, corpus->context);
    const struct store *store;
    struct stat written;
    culprit_error ignored;
    if (stat(path, &written) != 0 ||
        store_open(&store, &cache, &tree, path, &ignored) != CULPRIT_OK)
        return false;
    if (store_size(store) != corpus->entries.count)
        return false;
    const struct input_visit visit = {.visit = refuse_newer, .job = &written, .error = &ignored};
    for (size_t i = 0; i < corpus->entries.count; i++) {
        const struct entry *entry = &corpus->entries.items[i];
        size_t found;
        if (store_find(store, entry->name, &found, &ignored) != CULPRIT_OK || found != i)
            return false;
        /* A version's folder grows newer when it loses a file. */
        if (entry->origin && (is_newer(entry->origin->folder->path, &written) ||
                              visit_origin(&visit, entry->origin) != CULPRIT_OK))
            return false;
    }
    return visit_shared_inputs(&visit, corpus) == CULPRIT_OK;
}
