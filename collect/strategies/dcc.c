#include "collect/strategies/dcc.h"

#include "base/paths.h"
#include "collect/strategies/spectra.h"

#include <omp.h>

static struct span folder_part(const char *file)
{
    return (struct span){file, (size_t)(base_name(file) - file)};
}

/* A folder's component names only its first file, but the texts have them all. */
static culprit_status plan_folder(struct plan *plan, enum criterion level,
                                  const struct components *folders, const char *first_file,
                                  culprit_error *error)
{
    for (uint32_t text = 0; text < names_count(&folders->texts.names); text++) {
        const char *file = components_text(folders, text);
        if (span_equal(folder_part(file), folder_part(first_file)))
            TRY(plan_add(plan, ONLY(level), file, NULL, error));
    }
    return CULPRIT_OK;
}

static culprit_status plan_survivors(struct plan *plan, enum criterion level,
                                     const struct dcc_round *before, culprit_error *error)
{
    const struct components *parts = &before->components;
    for (size_t c = 0; c < parts->all.count; c++) {
        if (!before->parts[c].survives)
            continue;
        const char *file = components_text(parts, parts->all.items[c].file);
        const char *function = components_text(parts, parts->all.items[c].function);
        if (parts->criterion == CRITERION_FOLDER)
            TRY(plan_folder(plan, level, parts, file, error));
        else if (parts->criterion == CRITERION_FILE)
            TRY(plan_add(plan, ONLY(level), file, NULL, error));
        else
            TRY(plan_add(plan, ONLY(level), file, function, error));
    }
    return CULPRIT_OK;
}

static void fill_row(uint64_t *row, const struct dcc_round *round, size_t test)
{
    memset(row, 0, words_for(round->components.all.count) * sizeof *row);
    projection_apply(row, &round->components.projection, &round->outcomes.items[test]);
}

static culprit_status choose_tests(bool *chosen, const struct dcc_round *before,
                                   const struct suite *suite, culprit_error *error)
{
    SCOPED_FREE uint64_t *row = allocate(words_for(before->components.all.count), sizeof *row);
    TRY_MEMORY(row, error);
    for (size_t test = 0; test < suite->tests.count; test++) {
        fill_row(row, before, test);
        chosen[test] = suite->tests.items[test].runs_alone;
        for (size_t c = 0; c < before->components.all.count && !chosen[test]; c++)
            chosen[test] = before->parts[c].survives && bit_at(row, c);
    }
    return CULPRIT_OK;
}

/* The folder or the file that a component is in. */
static struct span container_of(const struct components *components, size_t index, bool is_folder)
{
    const char *file = components_text(components, components->all.items[index].file);
    return is_folder ? folder_part(file) : span_of(file);
}

/* A part that the build did not probe again stays in the report at its own level. */
static culprit_status keep_unprobed(struct dcc_round *before, const struct components *finer,
                                    struct session *session, culprit_error *error)
{
    const bool has_folders = before->components.criterion == CRITERION_FOLDER;
    SCOPED_NAME_SET(probed);
    for (size_t c = 0; c < finer->all.count; c++)
        TRY_MEMORY(name_set_add(&probed, container_of(finer, c, has_folders)) != NAME_NOT_FOUND,
                   error);
    for (size_t c = 0; c < before->components.all.count; c++) {
        const struct span container = container_of(&before->components, c, has_folders);
        if (!before->parts[c].survives || name_set_find(&probed, container) != NAME_NOT_FOUND)
            continue;
        before->parts[c].survives = false;
        before->survivors--;
        session_warn(
            session,
            "%s was not compiled again, so it is not zoomed into; make --build clean first",
            names_at(&before->components.names.names, c));
    }
    return CULPRIT_OK;
}

static culprit_status run_first_round(struct dcc_round *round, struct subject *subject,
                                      enum criterion level, culprit_error *error)
{
    SCOPED_PLAN(plan);
    SCOPED_BUILD(build);
    TRY(plan_add(&plan, ONLY(level), NULL, NULL, error));
    TRY(subject_build(&build, subject, &plan, error));
    TRY(subject_run_all(&round->outcomes, subject, build, error));
    return subject_components(&round->components, subject, build, level, error);
}

static culprit_status run_later_round(struct dcc_round *round, struct dcc_round *before,
                                      struct subject *subject, enum criterion level,
                                      culprit_error *error)
{
    SCOPED_PLAN(plan);
    SCOPED_BUILD(build);
    TRY(plan_survivors(&plan, level, before, error));
    TRY(subject_build(&build, subject, &plan, error));

    SCOPED_FREE bool *chosen = allocate(subject->suite.tests.count, sizeof *chosen);
    TRY_MEMORY(chosen, error);
    TRY(choose_tests(chosen, before, &subject->suite, error));
    struct test_batch batch = subject_batch(subject);
    batch.chosen = chosen;
    TRY(build_run(&round->outcomes, build, &batch, error));
    TRY(build_components(&round->components, build, level, before->components.root, error));
    return keep_unprobed(before, &round->components, session_of(subject), error);
}

/* Nothing survives the last level. */
static culprit_status filter_round(struct dcc_round *round, const struct dcc *dcc,
                                   culprit_error *error)
{
    const size_t count = round->components.all.count;
    SCOPED_FREE uint64_t *row = allocate(words_for(count), sizeof *row);
    round->parts = allocate_zeroed(count, sizeof *round->parts);
    TRY_MEMORY(row && round->parts, error);
    uint32_t failing = 0;
    for (size_t test = 0; test < round->outcomes.count; test++) {
        const enum verdict verdict = dcc->rounds[0].outcomes.items[test].verdict;
        failing += verdict == VERDICT_FAIL;
        round->tests_run += round->outcomes.items[test].ran;
        fill_row(row, round, test);
        for (size_t c = 0; c < count; c++) {
            round->parts[c].is_probed = true;
            round->parts[c].ef += verdict == VERDICT_FAIL && bit_at(row, c);
            round->parts[c].ep += verdict == VERDICT_PASS && bit_at(row, c);
        }
    }
    if (level_depth(round->components.criterion) < level_depth(dcc->zooming.last))
        TRY(zoom_filter(round->parts, count, failing, &dcc->zooming, error));
    for (size_t c = 0; c < count; c++)
        round->survivors += round->parts[c].survives;
    return CULPRIT_OK;
}

static void note_round(const struct dcc_round *round, size_t number)
{
    const size_t count = round->components.all.count;
    SCOPED_BUFFER(survivors);
    if (round->survivors)
        buffer_printf(&survivors, "; %zu kept", round->survivors);
    job_note("round %zu: %zu %s%s, %zu test%s run, %.2f s%s", number, count,
             criterion_names[round->components.criterion], count == 1 ? "" : "s", round->tests_run,
             round->tests_run == 1 ? "" : "s", round->seconds, buffer_text(&survivors));
}

culprit_status dcc_collect(struct dcc *dcc, culprit_error *error)
{
    struct dcc_round *before = NULL;
    for (unsigned depth = level_depth(dcc->zooming.first); !before || before->survivors; depth++) {
        const double started = omp_get_wtime();
        struct dcc_round *round = &dcc->rounds[dcc->count++];
        if (before)
            TRY(run_later_round(round, before, dcc->subject, criterion_levels[depth], error));
        else
            TRY(run_first_round(round, dcc->subject, criterion_levels[depth], error));
        round->seconds = omp_get_wtime() - started;
        if (!before)
            TRY(subject_review(dcc->subject, &round->outcomes, error));
        TRY(filter_round(round, dcc, error));
        note_round(round, dcc->count);
        before = round;
    }
    return CULPRIT_OK;
}

/* Adds the parts that did not survive, and makes the round's projection lead to those. */
static culprit_status add_parts(culprit_builder *builder, struct dcc_round *round,
                                culprit_error *error)
{
    const struct components *components = &round->components;
    SCOPED_FREE uint32_t *targets = allocate(components->all.count, sizeof *targets);
    TRY_MEMORY(targets, error);
    for (size_t c = 0; c < components->all.count; c++) {
        targets[c] = NO_INDEX;
        if (round->parts[c].survives)
            continue;
        targets[c] = (uint32_t)names_count(&builder_spectrum(builder)->component_names);
        TRY(add_component(builder, components, c, error));
    }
    uint32_t *of_probe = components->projection.components;
    for (size_t probe = 0; probe < components->projection.probes; probe++)
        if (of_probe[probe] != NO_INDEX)
            of_probe[probe] = targets[of_probe[probe]];
    return CULPRIT_OK;
}

/* A test that was not run again ran none of that round's components. */
culprit_status dcc_make_spectrum(culprit_spectrum **out, struct dcc *dcc, const char *name,
                                 culprit_error *error)
{
    const struct suite *suite = &dcc->subject->suite;
    size_t components = 0;
    for (size_t i = 0; i < dcc->count; i++)
        components += dcc->rounds[i].components.all.count - dcc->rounds[i].survivors;
    SCOPED(culprit_builder_drop) culprit_builder *builder = NULL;
    TRY(culprit_builder_new(&builder, session_of(dcc->subject)->context, name, components, error));
    TRY(culprit_builder_describe(builder, name, ZOOMED_CRITERION,
                                 dcc->rounds[0].components.source_lines, error));
    for (size_t i = dcc->count; i-- > 0;)
        TRY(add_parts(builder, &dcc->rounds[i], error));
    for (size_t test = 0; test < suite->tests.count; test++) {
        const enum verdict verdict = dcc->rounds[0].outcomes.items[test].verdict;
        if (verdict == VERDICT_SKIP)
            continue;
        struct draft *draft;
        TRY(add_test_name(builder, suite->tests.items[test].name,
                          &dcc->rounds[0].outcomes.items[test], error));
        TRY(builder_lend_blank(builder, &draft, error));
        for (size_t i = 0; i < dcc->count; i++)
            projection_apply(draft->bits, &dcc->rounds[i].components.projection,
                             &dcc->rounds[i].outcomes.items[test]);
        draft_seal(builder, draft, verdict == VERDICT_FAIL);
        TRY(builder_commit(builder, 1, error));
    }
    return finish_spectrum(out, builder, error);
}

void dcc_release(struct dcc *dcc)
{
    for (size_t i = 0; i < dcc->count; i++) {
        components_release(&dcc->rounds[i].components);
        outcomes_release(&dcc->rounds[i].outcomes);
        free(dcc->rounds[i].parts);
    }
}
