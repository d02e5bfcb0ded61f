#include "engine/spectrum/reshape.h"

#include "engine/spectrum/builder.h"
#include "engine/spectrum/rows.h"

#include <fnmatch.h>

/* Where each old component goes: to one of `count` new ones, or to NO_INDEX. */
struct mapping {
    uint32_t *targets;
    uint32_t count;
    struct names names;
    bool keeps_locations;
};

static void mapping_release(struct mapping *mapping)
{
    free(mapping->targets);
    names_release(&mapping->names);
}

struct group_locations {
    struct location *items;
    struct name_set files;
};

static void group_locations_release(struct group_locations *locations)
{
    free(locations->items);
    name_set_release(&locations->files);
}

static bool filter_is_set(const struct filter *filter)
{
    return filter->include.count || filter->exclude.count;
}

bool reshaping_is_needed(const struct reshaping *reshaping)
{
    return filter_is_set(&reshaping->components) || filter_is_set(&reshaping->tests) ||
           reshaping->level != CRITERION_LINE || reshaping->zooming;
}

/* Names hold brackets, so a glob also matches its own text. */
bool patterns_match(const struct patterns *patterns, const char *name)
{
    for (size_t i = 0; *name && i < patterns->count; i++)
        if (strcmp(patterns->globs[i], name) == 0 || fnmatch(patterns->globs[i], name, 0) == 0)
            return true;
    return false;
}

static bool matches_either(const struct patterns *patterns, const char *name, const char *file)
{
    const char *slash = strrchr(file, '/');
    return patterns_match(patterns, name) || patterns_match(patterns, file) ||
           (slash && patterns_match(patterns, slash + 1));
}

static bool is_kept(const struct filter *filter, const char *name, const char *file)
{
    return (!filter->include.count || matches_either(&filter->include, name, file)) &&
           !matches_either(&filter->exclude, name, file);
}

static culprit_status map_by_filter(struct mapping *mapping, const culprit_spectrum *spectrum,
                                    const struct filter *filter, culprit_error *error)
{
    SCOPED_BUFFER(spare_file);
    SCOPED_BUFFER(file);
    TRY_MEMORY(mapping->targets = allocate(spectrum->components, sizeof *mapping->targets), error);
    mapping->keeps_locations = spectrum->locations.count > 0;
    for (size_t c = 0; c < spectrum->components; c++) {
        char spare[SPARE_NAME_BYTES];
        const struct span name = spectrum_component_label(spectrum, c, spare);
        const struct span path = spectrum_locate(spectrum, c, &spare_file).file;
        file.size = 0;
        buffer_append(&file, path.data, path.size);
        const bool kept = is_kept(filter, name.data, buffer_text(&file));
        mapping->targets[c] = kept ? mapping->count++ : NO_INDEX;
        TRY_MEMORY(!file.failed && !spare_file.failed &&
                       (!kept || names_add(&mapping->names, name)),
                   error);
    }
    return CULPRIT_OK;
}

/* False if the component has no place at that level, and so keeps its own name. */
static bool name_group(struct buffer *name, const culprit_spectrum *spectrum, size_t component,
                       enum criterion level, struct buffer *spare_file)
{
    char spare[SPARE_NAME_BYTES];
    const struct source_location where = spectrum_locate(spectrum, component, spare_file);
    const struct span label = spectrum_component_label(spectrum, component, spare);
    const struct span file = where.file.size ? where.file : label;
    const bool in_function = level == CRITERION_FUNCTION && where.function.size;
    name->size = 0;
    /* A function that was read from a name has its class in it already. */
    if (!in_function || (spectrum->locations.count && where.file.size)) {
        buffer_append(name, file.data, file.size);
        buffer_append_text(name, in_function ? ":" : "");
    }
    if (in_function)
        buffer_append(name, where.function.data, where.function.size);
    return level == CRITERION_FUNCTION ? in_function : where.file.size > 0;
}

static culprit_status map_by_level(struct mapping *mapping, const culprit_spectrum *spectrum,
                                   enum criterion level, culprit_error *error)
{
    SCOPED_BUFFER(name);
    SCOPED_BUFFER(spare_file);
    SCOPED_NAME_SET(groups);
    TRY_MEMORY(mapping->targets = allocate(spectrum->components, sizeof *mapping->targets), error);
    bool any_placed = !spectrum->components;
    for (size_t c = 0; c < spectrum->components; c++) {
        any_placed |= name_group(&name, spectrum, c, level, &spare_file);
        mapping->targets[c] = name_set_add(&groups, span_of(buffer_text(&name)));
        TRY_MEMORY(mapping->targets[c] != NAME_NOT_FOUND && !name.failed && !spare_file.failed,
                   error);
    }
    if (!any_placed)
        return fail_input(
            error,
            "version %s: the coverage does not say which %s a component is in; give "
            "`source_root`, choose another `level`, or put a file 'source_locations' beside it "
            "(coverage.py says it only in its JSON)",
            spectrum->name, level == CRITERION_FUNCTION ? "function" : "file");
    mapping->count = (uint32_t)names_count(&groups.names);
    mapping->names = groups.names;
    groups.names = (struct names){0};
    return CULPRIT_OK;
}

/* A function or file is where its earliest line is. */
static culprit_status locate_groups(struct group_locations *out, const culprit_spectrum *spectrum,
                                    const struct mapping *mapping, culprit_error *error)
{
    SCOPED_BUFFER(spare);
    out->items = allocate(mapping->count, sizeof *out->items);
    TRY_MEMORY(out->items, error);
    for (size_t group = 0; group < mapping->count; group++)
        out->items[group] = (struct location){.file = NO_INDEX, .function = NO_INDEX};
    for (size_t c = 0; c < spectrum->components; c++) {
        const struct source_location where = spectrum_locate(spectrum, c, &spare);
        struct location *location = &out->items[mapping->targets[c]];
        if (location->file == NO_INDEX && where.file.size) {
            location->file = name_set_add(&out->files, where.file);
            TRY_MEMORY(location->file != NAME_NOT_FOUND, error);
        }
        if (where.line && (!location->line || where.line < location->line))
            location->line = where.line;
    }
    TRY_MEMORY(!spare.failed, error);
    return CULPRIT_OK;
}

static void give_locations(culprit_spectrum *groups, struct group_locations *locations)
{
    groups->has_groups_for_components = true;
    groups->locations.items = TAKE(locations->items);
    groups->locations.count = groups->locations.capacity = groups->components;
    groups->location_names = locations->files.names;
    locations->files.names = (struct names){0};
}

/* Everything but the tests and the locations. */
static culprit_status copy_description(culprit_spectrum *to, const culprit_spectrum *from,
                                       struct mapping *mapping, culprit_error *error)
{
    to->components = mapping->count;
    to->component_names = mapping->names;
    mapping->names = (struct names){0};
    to->source_lines = from->source_lines;
    to->program = span_copy(span_of(from->program));
    to->criterion = span_copy(span_of(from->criterion));
    TRY_MEMORY(to->program && to->criterion && names_add_all(&to->warnings, &from->warnings),
               error);
    for (size_t i = 0; i < from->faults.components.count; i++) {
        char spare[SPARE_NAME_BYTES];
        const uint32_t component = from->faults.components.items[i];
        const bool inside = component != NO_INDEX;
        const uint32_t target = inside ? mapping->targets[component] : NO_INDEX;
        const struct span name = names_span(&from->faults.names, i);
        const bool keeps_name = !inside || (target != NO_INDEX && name.size);
        TRY(faults_add(&to->faults, target,
                       keeps_name ? name : spectrum_component_label(from, component, spare),
                       names_span(&from->faults.ids, i), error));
    }
    return faults_index(&to->faults, error);
}

/* What is known of tests and components that are left out goes with them. */
static culprit_status copy_evidence(culprit_spectrum *to, const culprit_spectrum *from,
                                    const struct mapping *mapping, const struct filter *tests,
                                    culprit_error *error)
{
    for (size_t i = 0; i < names_count(&from->failures); i++)
        if (is_kept(tests, names_at(&from->failures, i - i % 2), ""))
            TRY_MEMORY(names_add(&to->failures, names_span(&from->failures, i)), error);
    for (size_t i = 0; i < from->measurements.all.count; i++) {
        struct measurement moved = from->measurements.all.items[i];
        moved.component = mapping->targets[moved.component];
        if (moved.component != NO_INDEX)
            TRY_MEMORY(measurements_add(&to->measurements, moved,
                                        names_span(&from->measurements.notes, i)),
                       error);
    }
    return CULPRIT_OK;
}

struct rebuilding {
    const culprit_spectrum *old;
    const struct mapping *mapping;
    const struct filter *tests;
    culprit_builder *builder;
};

static culprit_status rebuild_test(void *data, uint32_t test, const uint64_t *row,
                                   culprit_error *error)
{
    const struct rebuilding *job = data;
    char spare[SPARE_NAME_BYTES];
    const struct span name = spectrum_test_label(job->old, test, spare);
    if (!is_kept(job->tests, name.data, ""))
        return CULPRIT_OK;
    if (names_count(&job->old->test_names))
        TRY_MEMORY(names_add(&builder_spectrum(job->builder)->test_names, name), error);
    struct draft *draft;
    TRY(builder_lend_blank(job->builder, &draft, error));
    for (size_t w = 0; w < words_for(job->old->components); w++) {
        for (uint64_t word = row[w]; word; word &= word - 1) {
            const size_t component = 64 * w + (size_t)__builtin_ctzll(word);
            if (job->mapping->targets[component] != NO_INDEX)
                bit_set(draft->bits, job->mapping->targets[component]);
        }
    }
    draft_seal(job->builder, draft, job->old->test_failed.items[test]);
    return builder_commit(job->builder, 1, error);
}

/* Rows that differed may now be equal, so they go through a builder again. */
static culprit_status rebuild(culprit_spectrum **spectrum, struct mapping *mapping,
                              const struct filter *tests, culprit_error *error)
{
    SCOPED(culprit_builder_drop) culprit_builder *builder = NULL;
    const culprit_spectrum *old = *spectrum;
    TRY(culprit_builder_new(&builder, old->context, old->name, mapping->count, error));
    builder_allow_empty_tests(builder);
    TRY(copy_description(builder_spectrum(builder), old, mapping, error));
    TRY(copy_evidence(builder_spectrum(builder), old, mapping, tests, error));
    for (size_t c = 0; mapping->keeps_locations && c < old->components; c++)
        if (mapping->targets[c] != NO_INDEX)
            TRY(builder_add_location(builder, spectrum_locate(old, c, NULL), error));
    struct rebuilding job = {old, mapping, tests, builder};
    TRY(spectrum_each_test(old, rebuild_test, &job, error));
    culprit_spectrum *rebuilt;
    TRY(culprit_builder_finish(&rebuilt, builder, error));
    culprit_spectrum_free(*spectrum);
    *spectrum = rebuilt;
    return CULPRIT_OK;
}

static culprit_status apply_filters(culprit_spectrum **spectrum, const struct reshaping *reshaping,
                                    culprit_error *error)
{
    SCOPED(mapping_release) struct mapping mapping = {0};
    const uint32_t components = (*spectrum)->components, tests = (*spectrum)->tests;
    TRY(map_by_filter(&mapping, *spectrum, &reshaping->components, error));
    TRY(rebuild(spectrum, &mapping, &reshaping->tests, error));
    if (reshaping->has_dropped &&
        ((*spectrum)->components < components || (*spectrum)->tests < tests))
        *reshaping->has_dropped = true;
    const char *emptied = components && !(*spectrum)->components ? "component"
                          : tests && !(*spectrum)->tests         ? "test"
                                                                 : NULL;
    TRY_MEMORY(!emptied ||
                   names_add_printf(&(*spectrum)->warnings,
                                    "the globs leave no %s; `include` and `exclude` match "
                                    "components, and `include_tests` and `exclude_tests` tests",
                                    emptied),
               error);
    return CULPRIT_OK;
}

/* A faulty line in a part that was pruned is not in the report. */
static culprit_status replay_zooming(culprit_spectrum **spectrum, const struct zooming *zooming,
                                     culprit_error *error)
{
    culprit_spectrum *lines = *spectrum;
    SCOPED(mapping_release)
    struct mapping mapping = {allocate(lines->components, sizeof *mapping.targets)};
    SCOPED_FREE bool *is_pruned = allocate(lines->components, sizeof *is_pruned);
    TRY_MEMORY(mapping.targets && is_pruned, error);
    TRY(zoom_replay(mapping.targets, is_pruned, &mapping.names, lines, zooming, error));
    mapping.count = (uint32_t)names_count(&mapping.names);
    for (size_t i = 0; i < lines->faults.components.count; i++) {
        uint32_t *component = &lines->faults.components.items[i];
        *component = *component == NO_INDEX || is_pruned[*component] ? NO_INDEX : *component;
    }
    struct zoom_figures figures = lines->zoom;
    const uint32_t missing = lines->faults.missing;
    TRY(rebuild(spectrum, &mapping, &(struct filter){0}, error));
    figures.pruned_faults = (*spectrum)->faults.missing - missing;
    (*spectrum)->zoom = figures;
    return CULPRIT_OK;
}

culprit_status spectrum_reshape(culprit_spectrum **spectrum, const struct reshaping *reshaping,
                                culprit_error *error)
{
    if (filter_is_set(&reshaping->components) || filter_is_set(&reshaping->tests))
        TRY(apply_filters(spectrum, reshaping, error));
    if (reshaping->zooming)
        return replay_zooming(spectrum, reshaping->zooming, error);
    if (reshaping->level == CRITERION_LINE)
        return CULPRIT_OK;
    SCOPED(mapping_release) struct mapping mapping = {0};
    TRY(map_by_level(&mapping, *spectrum, reshaping->level, error));
    SCOPED(group_locations_release) struct group_locations locations = {0};
    TRY(locate_groups(&locations, *spectrum, &mapping, error));
    if (reshaping->merge_coverage) {
        TRY(rebuild(spectrum, &mapping, &(struct filter){0}, error));
        give_locations(*spectrum, &locations);
        return CULPRIT_OK;
    }

    culprit_spectrum *lines = *spectrum;
    TRY_MEMORY(lines->groups = spectrum_new(lines->context, lines->name), error);
    lines->groups->tests = lines->tests;
    lines->groups->failing = lines->failing;
    TRY(copy_description(lines->groups, lines, &mapping, error));
    give_locations(lines->groups, &locations);
    lines->group_of = TAKE(mapping.targets);
    return CULPRIT_OK;
}
