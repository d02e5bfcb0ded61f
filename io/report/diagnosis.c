#include "io/report/diagnosis.h"

#include "engine/evidence/frames.h"
#include "engine/methods/mutation.h"
#include "engine/rank/counting.h"

#include <math.h>

static void find_range(struct shaded_ranking *shaded)
{
    const culprit_counts *counts = shaded->counts;
    shaded->coolest = INFINITY;
    shaded->hottest = -INFINITY;
    for (uint32_t class = 0; class < counts->classes.count; class ++) {
        if (!(counts->ef[class] > 0))
            continue;
        shaded->suspects += counts->classes.sizes[class];
        const double score =
            shaded->tie_of_component ? NAN : ranking_tie_of(shaded->ranking, class)->score;
        if (isfinite(score)) {
            shaded->coolest = MIN(shaded->coolest, score);
            shaded->hottest = MAX(shaded->hottest, score);
        }
    }
}

static culprit_status make_ranking(struct shaded_ranking *shaded, struct scoring *scoring,
                                   const struct technique *technique, struct view view,
                                   culprit_error *error)
{
    const culprit_spectrum *spectrum = view.counts->spectrum;
    shaded->counts = view.counts;
    if (!spectrum->failing) {
        TRY_MEMORY(shaded->ranking = allocate_zeroed(1, sizeof *shaded->ranking), error);
        return CULPRIT_OK;
    }
    TRY(technique_score(scoring, technique, view, error));
    TRY(ranking_from_scores(&shaded->ranking, scoring->order, error));
    if (scoring->order != scoring->shown)
        TRY(ranking_from_scores(&shaded->by_score, scoring->shown, error));
    if (scoring->order->classes != &view.counts->classes) {
        TRY_MEMORY(shaded->tie_of_component = allocate(spectrum->components, sizeof(uint32_t)),
                   error);
        ranking_find_places(shaded->tie_of_component, shaded->ranking);
    }
    if (scoring->notes) {
        shaded->notes = scoring->own_notes;
        scoring->own_notes = (struct notes){0};
    }
    find_range(shaded);
    if (outcome_of(spectrum) == CULPRIT_RANKED)
        TRY(scoring_place_faults(&shaded->placement, scoring, RANKS_COMPETITION, error));
    return CULPRIT_OK;
}

double heat_of_tie(const struct shaded_ranking *shaded, const struct tie *tie)
{
    if (shaded->tie_of_component)
        return MAX(1 - log(tie->start + 1.0) / log((double)shaded->suspects + 2), 0);
    if (tie->score >= shaded->hottest)
        return 1;
    return tie->score <= shaded->coolest
               ? 0
               : (tie->score - shaded->coolest) / (shaded->hottest - shaded->coolest);
}

struct standing standing_of(const struct shaded_ranking *shaded, uint32_t component)
{
    const uint32_t class = class_of(&shaded->counts->classes, component);
    const struct tie *tie = shaded->tie_of_component
                                ? &shaded->ranking->ties.items[shaded->tie_of_component[component]]
                                : ranking_tie_of(shaded->ranking, class);
    const culprit_tally tally = counts_class_tally(shaded->counts, class);
    return (struct standing){
        .tie = tie,
        .score = (shaded->by_score ? ranking_tie_of(shaded->by_score, class) : tie)->score,
        .heat = tally.ef ? heat_of_tie(shaded, tie) : -1,
        .tally = tally,
    };
}

static uint32_t find_stack_source(const struct sources *sources, struct span path)
{
    const uint32_t file = find_frame_file(&sources->names.names, path);
    return file != NAME_NOT_FOUND && sources->files.items[file].text.data ? file : NO_INDEX;
}

struct spot find_frame(const struct diagnosis *diagnosis, struct span text)
{
    SCOPED_BUFFER(spare);
    const struct stack_line read = read_stack_line(text, &spare);
    struct spot spot = {.file = NO_INDEX, .function = NO_INDEX, .line = read.line};
    if (read.line)
        spot.file = find_frame_file(&diagnosis->sources.names.names, read.file);
    const uint32_t other = read.line && spot.file == NO_INDEX
                               ? find_stack_source(&diagnosis->stack_sources, read.file)
                               : NO_INDEX;
    if (other != NO_INDEX)
        spot.file = (uint32_t)diagnosis->sources.files.count + other;
    return spot;
}

/* A Java frame has only the path from its package on. */
static culprit_status add_stack_source(struct sources *sources, struct span path,
                                       culprit_error *error)
{
    static const char *const folders[] = {"", "src/test/java/", "src/test/", "test/"};
    const size_t tries = span_ends_with(path, ".java") ? COUNT_OF(folders) : 1;
    for (size_t i = 0; i < tries; i++) {
        SCOPED_FREE char *name = text_printf("%s%.*s", folders[i], (int)path.size, path.data);
        SCOPED_SOURCES(trial);
        TRY_MEMORY(name && (trial.root = span_copy(span_of(sources->root))), error);
        TRY_MEMORY(sources_add(&trial, span_of(name)) != NAME_NOT_FOUND, error);
        if (trial.bytes) {
            TRY_MEMORY(sources_add(sources, span_of(name)) != NAME_NOT_FOUND, error);
            break;
        }
    }
    return CULPRIT_OK;
}

static culprit_status find_stack_sources(struct diagnosis *diagnosis, culprit_error *error)
{
    const struct names *failures = &diagnosis->spectrum->failures;
    SCOPED_BUFFER(spare);
    SCOPED_NAME_SET(seen);
    TRY_MEMORY(diagnosis->stack_sources.root = span_copy(span_of(diagnosis->sources.root)), error);
    for (size_t i = 1; i < MIN(names_count(failures), 2 * FAILURES_SHOWN_MAX); i += 2) {
        for (struct span rest = names_span(failures, i); rest.size;) {
            const struct span text = span_next_field(&rest, '\n');
            const struct stack_line read = read_stack_line(text, &spare);
            if (!read.line || name_set_find(&seen, read.file) != NAME_NOT_FOUND)
                continue;
            TRY_MEMORY(name_set_add(&seen, read.file) != NAME_NOT_FOUND, error);
            if (find_frame(diagnosis, text).file == NO_INDEX)
                TRY(add_stack_source(&diagnosis->stack_sources, read.file, error));
        }
    }
    return CULPRIT_OK;
}

static culprit_status locate_all(struct diagnosis *diagnosis, culprit_error *error)
{
    const culprit_spectrum *spectrum = diagnosis->spectrum;
    SCOPED_BUFFER(spare);
    diagnosis->spots = allocate(spectrum->components, sizeof *diagnosis->spots);
    TRY_MEMORY(diagnosis->spots, error);
    for (size_t c = 0; c < spectrum->components; c++) {
        const struct source_location where = spectrum_locate(spectrum, c, &spare);
        TRY_MEMORY(!spare.failed, error);
        struct spot *spot = &diagnosis->spots[c];
        *spot = (struct spot){.file = NO_INDEX, .function = NO_INDEX, .line = where.line};
        if (where.file.size) {
            spot->file = sources_add(&diagnosis->sources, where.file);
            TRY_MEMORY(spot->file != NAME_NOT_FOUND, error);
        }
        if (where.function.size) {
            spot->function = name_set_add(&diagnosis->functions, where.function);
            TRY_MEMORY(spot->function != NAME_NOT_FOUND, error);
        }
    }
    return CULPRIT_OK;
}

static culprit_status make_rankings(struct diagnosis *diagnosis, culprit_dedup dedup,
                                    culprit_error *error)
{
    SCOPED(weights_release) struct weights weights = {0};
    SCOPED_SCORING(scoring);
    TRY(weights_init(&weights, diagnosis->spectrum, NULL, 0, dedup, error));
    TRY(count_weighted(&diagnosis->counts[dedup], diagnosis->spectrum, &weights, 1, error));
    const struct view view = {.weights = &weights, .counts = diagnosis->counts[dedup]};
    for (size_t i = 0; i < diagnosis->technique_count; i++)
        TRY(make_ranking(&diagnosis->rankings[2 * i + dedup], &scoring, &diagnosis->techniques[i],
                         view, error));
    return CULPRIT_OK;
}

culprit_status diagnosis_make(struct diagnosis *diagnosis, culprit_error *error)
{
    const culprit_spectrum *spectrum = diagnosis->spectrum;
    diagnosis->rankings =
        allocate_zeroed(2 * diagnosis->technique_count, sizeof *diagnosis->rankings);
    TRY_MEMORY(diagnosis->rankings, error);
    const bool has_distinct =
        !spectrum_is_zoomed(spectrum) && !spectrum->supplement.line_of_component;
    diagnosis->dedups = has_distinct || diagnosis->dedup ? 2 : 1;
    for (culprit_dedup dedup = 0; dedup < diagnosis->dedups; dedup++)
        TRY(make_rankings(diagnosis, dedup, error));
    TRY(notes_of_mutants(&diagnosis->mutants, spectrum, error));
    TRY(locate_all(diagnosis, error));
    return find_stack_sources(diagnosis, error);
}

void diagnosis_release(struct diagnosis *diagnosis)
{
    for (size_t i = 0; diagnosis->rankings && i < 2 * diagnosis->technique_count; i++) {
        struct shaded_ranking *shaded = &diagnosis->rankings[i];
        culprit_ranking_free(shaded->ranking);
        culprit_ranking_free(shaded->by_score);
        free(shaded->tie_of_component);
        notes_release(&shaded->notes);
    }
    notes_release(&diagnosis->mutants);
    sources_release(&diagnosis->stack_sources);
    free(diagnosis->rankings);
    culprit_counts_free(diagnosis->counts[0]);
    culprit_counts_free(diagnosis->counts[1]);
    free(diagnosis->spots);
    sources_release(&diagnosis->sources);
    name_set_release(&diagnosis->functions);
}
