#include "engine/spectrum/spectrum.h"

#include "engine/spectrum/limits.h"

#include <stdio.h>

culprit_spectrum *spectrum_new(culprit_context *context, const char *name)
{
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = allocate_zeroed(1, sizeof *spectrum);
    if (!spectrum)
        return NULL;
    spectrum->context = context;
    spectrum->name = span_copy(span_of(name));
    return spectrum->name ? TAKE(spectrum) : NULL;
}

/* What a loan shares. */
static void release_coverage(culprit_spectrum *spectrum)
{
    if (spectrum->source)
        spectrum->source->free(spectrum->source);
    free(spectrum->name);
    free(spectrum->program);
    free(spectrum->criterion);
    free(spectrum->test_rows.items);
    free(spectrum->test_failed.items);
    free(spectrum->tiles.items);
    free(spectrum->row_hashes);
    free(spectrum->row_places);
    free(spectrum->edits.items);
    names_release(&spectrum->test_names);
    names_release(&spectrum->component_names);
}

void culprit_spectrum_free(culprit_spectrum *spectrum)
{
    if (!spectrum)
        return;
    if (!spectrum->is_loan)
        release_coverage(spectrum);
    culprit_spectrum_free(spectrum->groups);
    free(spectrum->group_of);
    free(spectrum->locations.items);
    names_release(&spectrum->location_names);
    names_release(&spectrum->failures);
    measurements_release(&spectrum->measurements);
    supplement_release(&spectrum->supplement);
    names_release(&spectrum->warnings);
    faults_release(&spectrum->faults);
    free(spectrum);
}

const char *culprit_spectrum_name(const culprit_spectrum *spectrum)
{
    return spectrum ? spectrum->name : NULL;
}

size_t culprit_spectrum_tests(const culprit_spectrum *spectrum)
{
    return spectrum ? spectrum->tests : 0;
}

size_t culprit_spectrum_failing(const culprit_spectrum *spectrum)
{
    return spectrum ? spectrum->failing : 0;
}

size_t culprit_spectrum_components(const culprit_spectrum *spectrum)
{
    return spectrum ? spectrum->components : 0;
}

static const char *name_if_any(const struct names *names, size_t index)
{
    return index < names_count(names) ? names_at(names, index) : NULL;
}

const char *culprit_spectrum_component_name(const culprit_spectrum *spectrum, size_t component)
{
    return spectrum ? name_if_any(&spectrum->component_names, component) : NULL;
}

const char *culprit_spectrum_test_name(const culprit_spectrum *spectrum, size_t test)
{
    return spectrum ? name_if_any(&spectrum->test_names, test) : NULL;
}

const char *culprit_spectrum_warning(const culprit_spectrum *spectrum, size_t index)
{
    return spectrum ? name_if_any(&spectrum->warnings, index) : NULL;
}

static struct span name_or_number(const struct names *names, size_t index, char *spare)
{
    if (names_count(names))
        return names_span(names, index);
    char *start = spare + SPARE_NAME_BYTES - 1;
    *start = '\0';
    for (uint32_t number = (uint32_t)index + 1; number; number /= 10)
        *--start = (char)('0' + number % 10);
    return span_of(start);
}

struct span spectrum_component_label(const culprit_spectrum *spectrum, size_t component,
                                     char spare[SPARE_NAME_BYTES])
{
    return name_or_number(&spectrum->component_names, component, spare);
}

struct span spectrum_test_label(const culprit_spectrum *spectrum, size_t test,
                                char spare[SPARE_NAME_BYTES])
{
    return name_or_number(&spectrum->test_names, test, spare);
}

culprit_status faults_add(struct faults *faults, uint32_t component, struct span name,
                          struct span id, culprit_error *error)
{
    if (faults->components.count >= FAULT_PLACES_MAX)
        return fail_limit(error, "more than the limit of %u faulty places", FAULT_PLACES_MAX);
    TRY_MEMORY(vector_push(&faults->components, component) && names_add(&faults->names, name) &&
                   names_add(&faults->ids, id),
               error);
    return CULPRIT_OK;
}

static int compare_places(const void *left, const void *right)
{
    const struct fault_place *a = left, *b = right;
    return a->component != b->component ? COMPARE(a->component, b->component)
                                        : COMPARE(a->fault, b->fault);
}

culprit_status faults_index(struct faults *faults, culprit_error *error)
{
    SCOPED_NAME_SET(ids);
    SCOPED_FREE bool *present = allocate_zeroed(faults->components.count, sizeof *present);
    TRY_MEMORY(present, error);
    uint32_t present_count = 0;
    faults->places.count = 0;
    for (size_t i = 0; i < faults->components.count; i++) {
        const struct fault_place place = {faults->components.items[i],
                                          name_set_add(&ids, names_span(&faults->ids, i))};
        TRY_MEMORY(place.fault != NAME_NOT_FOUND, error);
        if (place.component == NO_INDEX)
            continue;
        TRY_MEMORY(vector_push(&faults->places, place), error);
        present_count += !present[place.fault];
        present[place.fault] = true;
    }
    faults->count = (uint32_t)names_count(&ids.names);
    faults->missing = faults->count - present_count;

    struct fault_place *places = faults->places.items;
    sort_array(places, faults->places.count, sizeof *places, compare_places);
    size_t kept = 0;
    for (size_t i = 0; i < faults->places.count; i++)
        if (!kept || compare_places(&places[kept - 1], &places[i]))
            places[kept++] = places[i];
    faults->places.count = kept;
    return CULPRIT_OK;
}

void faults_release(struct faults *faults)
{
    free(faults->components.items);
    free(faults->places.items);
    names_release(&faults->names);
    names_release(&faults->ids);
    *faults = (struct faults){0};
}

culprit_status faults_split_by_line(struct faults *faults, culprit_error *error)
{
    names_clear(&faults->ids);
    for (size_t i = 0; i < faults->components.count; i++) {
        const struct span name = names_span(&faults->names, i);
        TRY_MEMORY(name.size ? names_add(&faults->ids, name)
                             : names_add_printf(&faults->ids, "%u", faults->components.items[i]),
                   error);
    }
    return faults_index(faults, error);
}
