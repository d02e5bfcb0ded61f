#include "collect/strategies/spectra.h"

#include "collect/suite/words.h"

char *name_version(const char *name, unsigned criteria, enum criterion criterion)
{
    if (criteria == ONLY(criterion))
        return span_copy(span_of(name));
    return text_printf("%s/%s", name, criterion_names[criterion]);
}

culprit_status begin_spectrum(culprit_builder **out, const struct components *components,
                              culprit_context *context, const char *name, const char *program,
                              culprit_error *error)
{
    TRY(culprit_builder_new(out, context, name, components->all.count, error));
    TRY(culprit_builder_describe(*out, program, criterion_names[components->criterion],
                                 components->source_lines, error));
    for (size_t i = 0; i < components->all.count; i++)
        TRY(add_component(*out, components, i, error));
    return CULPRIT_OK;
}

culprit_status add_component(culprit_builder *builder, const struct components *components,
                             size_t index, culprit_error *error)
{
    const struct component *component = &components->all.items[index];
    const char *name = names_at(&components->names.names, index);
    const char *file = components_shorten(components, components_text(components, component->file));
    if (components->criterion == CRITERION_FOLDER)
        return culprit_builder_add_component(builder, name, NULL, NULL, 0, error);
    if (components->criterion == CRITERION_FILE)
        return culprit_builder_add_component(builder, name, file, NULL, 0, error);
    const char *function = components_text(components, component->function);
    return culprit_builder_add_component(builder, name, file, function, component->line, error);
}

culprit_status add_test_name(culprit_builder *builder, const char *name,
                             const struct outcome *outcome, culprit_error *error)
{
    culprit_spectrum *spectrum = builder_spectrum(builder);
    if (outcome->verdict == VERDICT_FAIL && outcome->message)
        TRY_MEMORY(add_words(&spectrum->failures, name, outcome->message), error);
    return add_checked_name(&spectrum->test_names, span_of(name), error);
}

culprit_status add_outcome(culprit_builder *builder, const char *name,
                           const struct projection *projection, const struct outcome *outcome,
                           bool failed, culprit_error *error)
{
    struct draft *draft;
    TRY(add_test_name(builder, name, outcome, error));
    TRY(builder_lend_blank(builder, &draft, error));
    projection_apply(draft->bits, projection, outcome);
    draft_seal(builder, draft, failed);
    return builder_commit(builder, 1, error);
}

/* A line's age is its least in any failing test. */
static culprit_status add_ages(struct measurements *measurements,
                               const struct components *components, const struct outcomes *outcomes,
                               culprit_error *error)
{
    const struct projection *projection = &components->projection;
    SCOPED_FREE uint32_t *ages = allocate(components->all.count, sizeof *ages);
    TRY_MEMORY(ages, error);
    memset(ages, 0xff, components->all.count * sizeof *ages);
    for (size_t i = 0; i < outcomes->count; i++) {
        const struct outcome *outcome = &outcomes->items[i];
        for (size_t s = 0; outcome->verdict == VERDICT_FAIL && s < outcome->trail.count; s++) {
            const struct trail_step step = outcome->trail.items[s];
            const uint32_t line =
                step.probe < projection->probes ? projection->components[step.probe] : NO_INDEX;
            if (line != NO_INDEX)
                ages[line] = MIN(ages[line], step.age);
        }
    }
    for (uint32_t c = 0; c < components->all.count; c++) {
        const struct measurement age = {.measure = MEASURE_AGE, .component = c, .value = ages[c]};
        if (ages[c] != NO_INDEX)
            TRY_MEMORY(measurements_add(measurements, age, span_of("")), error);
    }
    return CULPRIT_OK;
}

culprit_status add_outcomes(culprit_builder *builder, const struct components *components,
                            const struct suite *suite, const struct outcomes *outcomes,
                            culprit_error *error)
{
    for (size_t i = 0; i < outcomes->count; i++) {
        const struct outcome *outcome = &outcomes->items[i];
        if (outcome->verdict != VERDICT_SKIP)
            TRY(add_outcome(builder, suite->tests.items[i].name, &components->projection, outcome,
                            outcome->verdict == VERDICT_FAIL, error));
    }
    return add_ages(&builder_spectrum(builder)->measurements, components, outcomes, error);
}

/* The builder warns of failing tests that ran nothing, and suspects lost coverage. Ours is never
 * lost, so the warning gets the causes that it can have here. */
culprit_status finish_spectrum(culprit_spectrum **out, culprit_builder *builder,
                               culprit_error *error)
{
    TRY(culprit_builder_finish(out, builder, error));
    struct names *warnings = &(*out)->warnings;
    const char *advice =
        names_count(warnings) == 1 ? strstr(names_at(warnings, 0), "; the coverage was") : NULL;
    if (!advice)
        return CULPRIT_OK;
    SCOPED_FREE char *facts =
        span_copy((struct span){warnings->text.data, (size_t)(advice - warnings->text.data)});
    TRY_MEMORY(facts, error);
    names_clear(warnings);
    TRY_MEMORY(
        names_add_printf(warnings,
                         "%s; they failed before they reached the program, or in code that has no "
                         "probes, so the ranking may miss the fault",
                         facts),
        error);
    return CULPRIT_OK;
}

void warn_of_spectrum(struct session *session, const culprit_spectrum *spectrum)
{
    for (size_t i = 0; i < names_count(&spectrum->warnings); i++)
        session_warn(session, "%s: %s", spectrum->name, names_at(&spectrum->warnings, i));
}
