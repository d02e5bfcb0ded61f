#include "study/version_sources.h"

#include "base/paths.h"
#include "io/version_name.h"

culprit_status study_find_source_root(struct study *study)
{
    const char *given = study->input.source_root;
    if (study->source_root)
        return CULPRIT_OK;
    if (given && !strstr(given, VERSION_MARK) && !is_folder(given))
        return fail_input(
            study->error,
            "%s is not a folder; `source_root` takes the one that the sources are below", given);
    study->source_root = absolute_path(given ? given : ".");
    TRY_MEMORY(study->source_root, study->error);
    return CULPRIT_OK;
}

culprit_status study_open_sources(struct sources *sources, const struct study *study,
                                  const char *version, culprit_error *error)
{
    return sources_open(sources, study->source_root, version, error);
}

bool has_source_lines(const culprit_spectrum *spectrum)
{
    const struct span criterion = span_of(spectrum->criterion);
    return !spectrum->has_groups_for_components && !span_is(criterion, "function") &&
           !span_is(criterion, "file");
}

static culprit_status read_texts(void *data, struct names *texts, const culprit_spectrum *spectrum,
                                 const uint32_t *components, size_t count, culprit_error *error)
{
    struct study *study = data;
    if (!has_source_lines(spectrum))
        return CULPRIT_OK;
    SCOPED_SOURCES(sources);
    SCOPED_BUFFER(spare);
    TRY(study_open_sources(&sources, study, spectrum->name, error));
    for (size_t i = 0; i < count; i++) {
        const struct source_location where = spectrum_locate(spectrum, components[i], &spare);
        const uint32_t file = sources_add(&sources, where.file);
        TRY_MEMORY(file != NAME_NOT_FOUND && !spare.failed, error);
        const struct span line =
            span_trim(source_file_line(&sources.files.items[file], where.line));
        TRY_MEMORY(names_add(texts, span_before(line, MIN(line.size, KIB))), error);
    }
    if (!sources.bytes)
        names_clear(texts);
    if (!sources.bytes && count)
        study->lacks_sources = true;
    return sources_check_outputs(&sources, &study->outputs, error);
}

culprit_status study_source_reader(struct source_reader *out, struct study *study)
{
    *out = (struct source_reader){.read = read_texts, .data = study};
    return study_find_source_root(study);
}
