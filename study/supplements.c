#include "study/supplements.h"

#include "base/paths.h"
#include "io/read/supplement/mutant_effects.h"
#include "io/version_name.h"

static bool is_for_each_version(const char *pattern)
{
    return strstr(pattern, VERSION_MARK);
}

culprit_status supplements_add_scores(struct supplements *supplements, const char *text,
                                      culprit_error *error)
{
    struct span name = span_of(base_name(text)), path = span_of(text);
    if (!span_split(path, '=', &name, &path))
        name = span_next_field(&name, '.');
    if (!name.size || !path.size || span_contains(name, VERSION_MARK))
        return fail_argument(error, "`scores` takes NAME=FILE, not '%s'", text);
    SCOPED_FREE char *copy = span_copy(name);
    const struct score_source source = {.name = copy, .pattern = path.data};
    TRY_MEMORY(copy && vector_push(&supplements->scores, source), error);
    copy = NULL;
    return CULPRIT_OK;
}

static culprit_status find_own_path(char **out, const struct supplements *supplements,
                                    const char *pattern, const char *version, culprit_error *error)
{
    TRY(path_for_version(out, pattern, version, error));
    return outputs_check_input(supplements->outputs, *out, error);
}

static culprit_status supplement_version(const void *data, culprit_spectrum *spectrum,
                                         culprit_error *error)
{
    const struct supplements *supplements = data;
    if (!spectrum->failing)
        return CULPRIT_OK;
    for (size_t i = 0; i < supplements->scores.count; i++) {
        const struct score_source *source = &supplements->scores.items[i];
        SCOPED(score_file_release) struct score_file own = {0};
        SCOPED_FREE char *path = NULL;
        if (is_for_each_version(source->pattern)) {
            TRY(find_own_path(&path, supplements, source->pattern, spectrum->name, error));
            TRY(score_file_read(&own, spectrum->context, path, error));
        }
        TRY(score_file_apply(path ? &own : &source->file, spectrum, error));
    }
    if (!supplements->kills)
        return CULPRIT_OK;
    SCOPED_FREE char *path = NULL;
    TRY(find_own_path(&path, supplements, supplements->kills, spectrum->name, error));
    return mutant_effects_read(spectrum, path, error);
}

culprit_status supplements_join_study(struct supplements *supplements, struct study *study)
{
    if (!supplements->scores.count && !supplements->kills)
        return CULPRIT_OK;
    supplements->outputs = &study->outputs;
    study->reading.supplement = supplement_version;
    study->reading.supplement_files = supplements;
    for (size_t i = 0; i < supplements->scores.count; i++) {
        struct score_source *source = &supplements->scores.items[i];
        TRY(outputs_check_input(&study->outputs, source->pattern, study->error));
        if (!is_for_each_version(source->pattern) && !source->file.path)
            TRY(score_file_read(&source->file, study->context, source->pattern, study->error));
    }
    return CULPRIT_OK;
}

static culprit_status check_score_file(const struct score_file *file, const struct study *study)
{
    const size_t versions = culprit_corpus_size(study->corpus);
    if (!score_file_names_versions(file) && corpus_identity(study->corpus).versions > 1)
        return fail_input(study->error,
                          "%s names no version, and there are several; add a column "
                          "'version', or put " VERSION_MARK " in the path of `scores`",
                          file->path);
    size_t found = 0;
    for (size_t i = 0; i < versions; i++)
        found += score_file_find(file, culprit_corpus_name(study->corpus, i)) != NULL;
    if (study->input.shards > 1 || !versions)
        return CULPRIT_OK;
    if (!found)
        return fail_input(
            study->error,
            "%s has none of the versions; it has names like '%s', and the input like '%s'",
            file->path, names_at(&file->version_names.names, 0),
            culprit_corpus_name(study->corpus, 0));
    if (found < file->versions.count && !list_count(study->input.select))
        job_warn("%zu of the %zu versions in %s are not in the input", file->versions.count - found,
                 file->versions.count, file->path);
    return CULPRIT_OK;
}

culprit_status supplements_check_versions(const struct supplements *supplements,
                                          const struct study *study)
{
    for (size_t i = 0; i < supplements->scores.count; i++)
        if (supplements->scores.items[i].file.path)
            TRY(check_score_file(&supplements->scores.items[i].file, study));
    if (supplements->kills && !is_for_each_version(supplements->kills) &&
        corpus_identity(study->corpus).versions > 1)
        return fail_argument(study->error, "each version has mutants of its own; put " VERSION_MARK
                                           " in the path of `kills`");
    return CULPRIT_OK;
}

void supplements_release(struct supplements *supplements)
{
    for (size_t i = 0; i < supplements->scores.count; i++) {
        free(supplements->scores.items[i].name);
        score_file_release(&supplements->scores.items[i].file);
    }
    free(supplements->scores.items);
}
