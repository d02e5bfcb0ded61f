#include "collect/sir/versions.h"

#include "base/options.h"
#include "base/paths.h"
#include "collect/strategies/parts.h"
#include "collect/strategies/spectra.h"
#include "collect/suite/words.h"

/* A version that crashes alike passes, so a bad build would hide its faults and look sound. */
static void warn_of_crashes(const struct sir_job *job)
{
    const struct subject *subject = &job->subject;
    const char *first = NULL;
    size_t crashes = 0;
    for (size_t i = subject->reference.count; i-- > 0;) {
        if (subject->reference.items[i].ending == ENDING_CRASH) {
            first = subject->suite.tests.items[i].name;
            crashes++;
        }
    }
    if (crashes)
        session_warn(
            session_of(subject),
            "%s: the correct program crashes in %zu of %zu tests, such as %s, so they may "
            "miss faults; code for a 32-bit machine or another C library may need --cflags",
            job->program.release->name, crashes, subject->reference.count, first);
}

culprit_status sir_run_original(struct sir_job *job, culprit_error *error)
{
    struct subject *subject = &job->subject;
    job->plan.counts_loops = true;
    TRY(plan_add(&job->plan, job->criteria | ONLY(CRITERION_LINE), NULL, NULL, error));
    SCOPED_BUILD(build);
    TRY(sir_build_original(&build, &subject->reference_recipe, &job->program, subject->collector,
                           &job->plan, error));
    TRY(subject_run_reference(subject, build, error));
    warn_of_crashes(job);
    return subject_drop_unsound_tests(subject, build, job->program.release->name, error);
}

void sir_job_release(struct sir_job *job)
{
    subject_release(&job->subject);
    sir_program_release(&job->program);
    plan_release(&job->plan);
}

/* What the components are named relative to. */
static const char *source_folder(const struct sir_trial *trial, const struct sir_version *version)
{
    return trial->recipe.private_folder ? trial->recipe.private_folder : version->folder;
}

/* A seeded fault is whatever changes when its macro is left out, and the others stay. */
static culprit_status find_seeded_fault(struct fault_lines *found, const struct sir_trial *trial,
                                        const char *macro, culprit_error *error)
{
    SCOPED(recipe_release) struct recipe without = {0};
    TRY_MEMORY(names_add_all(&without.sources, &trial->recipe.sources), error);
    for (size_t i = 0; i < names_count(&trial->recipe.flags); i++) {
        const struct span flag = names_span(&trial->recipe.flags, i);
        if (!span_starts_with(flag, "-D") || !span_is(span_from(flag, 2), macro))
            TRY_MEMORY(names_add(&without.flags, flag), error);
    }
    return driver_of(trial->build)
        ->find_fault_lines(found, trial->build, &trial->lines, &without, error);
}

static culprit_status find_faults(struct sir_trial *trial, const struct sir_job *job,
                                  const struct sir_version *version, culprit_error *error)
{
    trial->fault_count = MAX(names_count(&version->macros), 1);
    if (!names_count(&version->macros))
        return driver_of(trial->build)
            ->find_fault_lines(&trial->faults[0], trial->build, &trial->lines,
                               &job->subject.reference_recipe, error);
    for (size_t i = 0; i < trial->fault_count; i++) {
        const char *macro = names_at(&version->macros, i);
        struct fault_lines *found = &trial->faults[i];
        TRY(find_seeded_fault(found, trial, macro, error));
        if (!found->components.count && !names_count(&found->elsewhere))
            session_warn(session_of(&job->subject), "%s: %s changes no code that is compiled here",
                         version->name, macro);
    }
    return CULPRIT_OK;
}

culprit_status sir_run_version(struct sir_trial *trial, const struct sir_job *job,
                               const struct sir_version *version, culprit_error *error)
{
    const struct subject *subject = &job->subject;
    TRY(sir_make_recipe(&trial->recipe, &job->program, version, session_of(subject), error));
    TRY(build_new(&trial->build, subject->collector, &trial->recipe, &job->plan, error));
    TRY(build_rename(trial->build, job->program.release->program, error));

    struct test_batch batch = subject_batch(subject);
    batch.typical = &subject->reference;
    TRY(build_run(&trial->outcomes, trial->build, &batch, error));
    TRY(build_components(&trial->lines, trial->build, CRITERION_LINE, source_folder(trial, version),
                         error));
    if (!trial->lines.projection.probes)
        return fail_input(error, "the tests ran no code with probes; %s",
                          trial->build->probing_advice);
    return find_faults(trial, job, version, error);
}

void sir_trial_release(struct sir_trial *trial)
{
    build_free(trial->build);
    recipe_release(&trial->recipe);
    outcomes_release(&trial->outcomes);
    components_release(&trial->lines);
    for (size_t i = 0; i < trial->fault_count; i++)
        fault_lines_release(&trial->faults[i]);
}

/* A line's fault is in its function, in its branches and conditions, and in the block it is in. */
static culprit_status add_faulty_line(culprit_builder *builder, const struct components *components,
                                      const struct components *lines, uint32_t faulty,
                                      const char *id, culprit_error *error)
{
    const struct component *line = &lines->all.items[faulty];
    const char *name = names_at(&lines->names.names, faulty);
    const uint32_t file =
        name_set_find(&components->texts, span_of(components_text(lines, line->file)));
    const uint32_t function =
        name_set_find(&components->texts, span_of(components_text(lines, line->function)));
    const bool may_start_earlier =
        components->criterion == CRITERION_FUNCTION || components->criterion == CRITERION_BLOCK;
    size_t around = CULPRIT_NO_COMPONENT;
    bool is_found = false;
    for (size_t i = 0; i < components->all.count; i++) {
        const struct component *component = &components->all.items[i];
        if (component->file != file)
            continue;
        if (component->line == line->line) {
            TRY(culprit_builder_add_fault(builder, i, name, id, error));
            is_found = true;
        } else if (may_start_earlier && component->function == function &&
                   component->line < line->line) {
            around = i;
        }
    }
    return is_found ? CULPRIT_OK : culprit_builder_add_fault(builder, around, name, id, error);
}

static culprit_status add_fault(culprit_builder *builder, const struct components *components,
                                const struct components *lines, const struct fault_lines *fault,
                                const char *id, culprit_error *error)
{
    for (size_t i = 0; i < fault->components.count; i++)
        TRY(add_faulty_line(builder, components, lines, fault->components.items[i], id, error));
    for (size_t i = 0; !fault->components.count && i < names_count(&fault->elsewhere); i++)
        TRY(culprit_builder_add_fault(builder, CULPRIT_NO_COMPONENT, names_at(&fault->elsewhere, i),
                                      id, error));
    return CULPRIT_OK;
}

culprit_status sir_make_spectrum(culprit_spectrum **out, const struct sir_job *job,
                                 const struct sir_version *version, const struct sir_trial *trial,
                                 enum criterion criterion, culprit_error *error)
{
    SCOPED_COMPONENTS(components);
    SCOPED(culprit_builder_drop) culprit_builder *builder = NULL;
    SCOPED_FREE char *name = name_version(version->name, job->criteria, criterion);
    TRY_MEMORY(name, error);
    TRY(build_components(&components, trial->build, criterion, source_folder(trial, version),
                         error));
    TRY(begin_spectrum(&builder, &components, session_of(&job->subject)->context, name,
                       job->program.release->program, error));
    TRY(add_outcomes(builder, &components, &job->subject.suite, &trial->outcomes, error));
    for (size_t i = 0; i < trial->fault_count; i++) {
        const char *id = trial->fault_count > 1 ? names_at(&version->macros, i) : NULL;
        TRY(add_fault(builder, &components, &trial->lines, &trial->faults[i], id, error));
    }
    TRY(culprit_builder_finish(out, builder, error));
    warn_of_spectrum(session_of(&job->subject), *out);
    return CULPRIT_OK;
}

culprit_status sir_place_fault(struct placement placements[2], const struct sir_job *job,
                               const struct sir_version *version, const struct sir_trial *trial,
                               culprit_error *error)
{
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    SCOPED_SCORING(scoring);
    TRY(sir_make_spectrum(&spectrum, job, version, trial, CRITERION_LINE, error));
    placements[0] = placements[1] = (struct placement){0};
    if (outcome_of(spectrum) != CULPRIT_RANKED)
        return CULPRIT_OK;
    TRY(culprit_count(&counts, spectrum, CULPRIT_DEDUP_NONE, error));
    const struct view view = {.counts = counts};
    struct technique technique = {.method = &method_plain, .formula = job->formula};
    TRY(technique_score(&scoring, &technique, view, error));
    TRY(scoring_place_faults(&placements[0], &scoring, RANKS_COMPETITION, error));
    SCOPED(repair_search_release)
    struct repair_search search = {
        .subject = &job->subject,
        .build = trial->build,
        .lines = &trial->lines,
        .outcomes = &trial->outcomes,
        .spectrum = spectrum,
        .technique = &technique,
        .budget.mutants = job->budget,
    };
    TRY(search_for_repairs(&search, error));
    if (session_is_interrupted(session_of(&job->subject)))
        return fail_interrupted(error);
    technique.method = &method_mutants_alone;
    TRY(technique_score(&scoring, &technique, view, error));
    return scoring_place_faults(&placements[1], &scoring, RANKS_COMPETITION, error);
}

culprit_status sir_begin_fingerprints(struct sir_job *job, const char *inputs, culprit_error *error)
{
    const struct sir_release *release = job->program.release;
    const struct sir_building *building = job->program.building;
    SCOPED_NAMES(paths);
    SCOPED_BUFFER(text);
    TRY_MEMORY(list_folder(&paths, release->original, "*"), error);
    TRY_MEMORY(names_add_printf(&paths, "%s/" SIR_TEST_SCRIPTS, release->subject), error);
    TRY_MEMORY(names_add_printf(&paths, "%s/inputs", release->subject), error);
    TRY_MEMORY(add_words(&paths, release->universe, inputs), error);

    buffer_printf(&text, "%u %s %s", job->criteria, span_of(building->command).data,
                  span_of(building->program).data);
    if (job->formula)
        buffer_printf(&text, " %s %llu", job->formula->expression, (unsigned long long)job->budget);
    for (size_t i = 0; i < list_count(building->empty_headers); i++)
        buffer_printf(&text, " %s", building->empty_headers[i]);
    buffer_append(&text, building->cflags.text.data, building->cflags.text.size);
    TRY_MEMORY(!text.failed, error);
    return mix_fingerprint(&job->fingerprint, &job->subject, buffer_span(&text), &paths, error);
}

culprit_status sir_fingerprint(uint64_t *out, const struct sir_job *job,
                               const struct sir_version *version, culprit_error *error)
{
    SCOPED_NAMES(paths);
    if (strcmp(version->folder, job->program.release->original) != 0)
        TRY_MEMORY(list_folder(&paths, version->folder, "*"), error);
    *out = job->fingerprint;
    return mix_fingerprint(out, &job->subject, span_of(version->name), &paths, error);
}
