#include "engine/rank/conventions.h"

#include "base/options.h"

#include <stdio.h>

const char *metric_name(char spare[METRIC_NAME_BYTES], const struct conventions *conventions,
                        enum metric metric)
{
    if (metric < METRIC_CUTOFFS)
        return metric_names[metric];
    const struct cutoff *cutoff = &conventions->cutoffs[metric - METRIC_CUTOFFS];
    snprintf(spare, METRIC_NAME_BYTES, "%.*s%u", SPAN_ARGS(choice_at(CUTOFF_KINDS, cutoff->kind)),
             cutoff->size);
    return spare;
}

static bool parse_cutoff(struct cutoff *out, struct span name)
{
    for (out->kind = CUTOFF_TOP; out->kind <= CUTOFF_RECALL; out->kind++) {
        const struct span word = choice_at(CUTOFF_KINDS, out->kind);
        struct span digits = span_from(name, MIN(word.size, name.size));
        if (span_equal(span_before(name, name.size - digits.size), word) &&
            span_take_digits(&digits, &out->size) && out->size && !digits.size)
            return true;
    }
    return false;
}

culprit_status conventions_find_metric(enum metric *out, struct conventions *conventions,
                                       const char *option, struct span name, culprit_error *error)
{
    /* What a summary calls their means. */
    static const struct {
        const char *name;
        enum metric metric;
    } means[] = {{"mfr", METRIC_FIRST_RANK},
                 {"mar", METRIC_MEAN_RANK},
                 {"mlr", METRIC_LAST_RANK},
                 {"map", METRIC_AVERAGE_PRECISION}};
    for (size_t i = 0; i < COUNT_OF(means); i++)
        if (span_is_caseless(name, means[i].name))
            name = span_of(metric_names[means[i].metric]);
    char spare[METRIC_NAME_BYTES];
    for (*out = 0; *out < METRIC_CUTOFFS + conventions->cutoff_count; ++*out)
        if (span_is_caseless(name, metric_name(spare, conventions, *out)))
            return CULPRIT_OK;
    struct cutoff cutoff;
    if (!parse_cutoff(&cutoff, name)) {
        SCOPED_BUFFER(known);
        for (size_t i = 0; i < METRIC_TOP1; i++)
            buffer_printf(&known, "%s|", metric_names[i]);
        return fail_argument(error, "`%s` takes %stopN|precisionN|recallN, not '%.*s'", option,
                             buffer_text(&known), SPAN_ARGS(name));
    }
    if (conventions->cutoff_count == COUNT_OF(conventions->cutoffs))
        return fail_argument(error, "more than the limit of %zu figures at an N; ask for fewer",
                             COUNT_OF(conventions->cutoffs));
    conventions->cutoffs[conventions->cutoff_count++] = cutoff;
    return CULPRIT_OK;
}

bool metric_counts_versions(const struct conventions *conventions, enum metric metric)
{
    return metric < METRIC_CUTOFFS
               ? metric >= METRIC_TOP1
               : conventions->cutoffs[metric - METRIC_CUTOFFS].kind == CUTOFF_TOP;
}

struct placement placement_of_unranked(const culprit_spectrum *spectrum)
{
    const uint64_t others =
        spectrum->source_lines - MIN(spectrum->source_lines, spectrum->components);
    struct placement placement = {.above = spectrum->components,
                                  .tied = (uint32_t)MIN(MAX(others, 1), INT32_MAX),
                                  .faulty = 1};
    placement.mean = placement.last = expected_rank(&placement);
    return placement;
}

static double rank_in_tie(const struct fault_standing *standing, enum tie_rule ties)
{
    switch (ties) {
    case TIES_BEST:
        return standing->above + 1.0;
    case TIES_WORST:
        return (double)standing->above + standing->tied;
    case TIES_MIDDLE:
        return standing->above + (standing->tied + 1.0) / 2;
    case TIES_EXPECTED:
        break;
    }
    return standing->expected;
}

/* The faults that have a rank, the soonest first. */
struct found_faults {
    struct fault_standing *standings; /* of the `present` first, which are in the spectrum */
    double *ranks;
    size_t present, count;
};

static void found_faults_release(struct found_faults *found)
{
    free(found->standings);
    free(found->ranks);
}

static double chosen_rank(const struct found_faults *found, enum fault_choice fault)
{
    if (fault == FAULT_MEDIAN)
        return (found->ranks[(found->count - 1) / 2] + found->ranks[found->count / 2]) / 2;
    return found->ranks[fault == FAULT_LAST ? found->count - 1 : 0];
}

/* By the time that the chosen one is. */
static double faults_found(const struct found_faults *found, enum fault_choice fault)
{
    if (fault == FAULT_MEDIAN)
        return ((double)found->count + 1) / 2;
    return fault == FAULT_LAST ? (double)found->count : 1;
}

/* How many are among the first `size` components, or are expected to be. */
static double count_within(const struct found_faults *found, enum tie_rule ties, uint32_t size)
{
    double count = 0;
    for (size_t j = 0; j < found->count; j++) {
        const struct fault_standing *standing = &found->standings[j];
        const struct placement alone = {
            .above = standing->above, .tied = standing->tied, .faulty = standing->own};
        const bool is_chance = ties == TIES_EXPECTED && j < found->present;
        count += is_chance ? chance_in_top(&alone, size) : found->ranks[j] <= size;
    }
    return count;
}

static double measure_cutoff(struct cutoff cutoff, const struct found_faults *found,
                             const struct conventions *conventions, struct judged_ranking ranking)
{
    const uint32_t faults = ranking.scores->classes->faults->count;
    if (cutoff.kind != CUTOFF_TOP)
        return count_within(found, conventions->ties, cutoff.size) /
               (cutoff.kind == CUTOFF_PRECISION ? cutoff.size : faults);
    const bool is_of_first = conventions->fault == FAULT_FIRST || found->count == 1;
    if (conventions->ties == TIES_EXPECTED && is_of_first && found->present)
        return chance_in_top(ranking.placement, cutoff.size);
    return chosen_rank(found, conventions->fault) <= cutoff.size;
}

static culprit_status find_ranks(struct found_faults *found, const struct conventions *conventions,
                                 struct judged_ranking ranking, culprit_error *error)
{
    const struct faults *faults = ranking.scores->classes->faults;
    found->present = faults->count - faults->missing;
    found->count = conventions->ranks_missing ? faults->count : found->present;
    found->standings = allocate_zeroed(faults->count, sizeof *found->standings);
    found->ranks = allocate_zeroed(faults->count, sizeof *found->ranks);
    TRY_MEMORY(found->standings && found->ranks, error);
    if (found->present)
        TRY(find_fault_standings(found->standings, ranking.placement, ranking.scores, ranking.ranks,
                                 error));
    for (size_t j = 0; j < found->present; j++)
        found->ranks[j] = rank_in_tie(&found->standings[j], conventions->ties);
    const double components = (double)ranking.scores->classes->components;
    for (size_t j = found->present; j < found->count; j++)
        found->ranks[j] = components + MAX((double)ranking.source_lines - components, 0) / 2;
    return CULPRIT_OK;
}

culprit_status conventions_judge(struct metrics *out, const struct conventions *conventions,
                                 struct judged_ranking ranking, culprit_error *error)
{
    static const uint32_t usual_tops[] = {1, 3, 5, 10};
    SCOPED(found_faults_release) struct found_faults found = {0};
    TRY(find_ranks(&found, conventions, ranking, error));
    metrics_of(out, ranking.placement, ranking.lines);
    double *values = out->values, rank_sum = 0, precision_sum = 0;
    for (size_t j = 0; j < found.count; j++) {
        rank_sum += found.ranks[j];
        precision_sum += MIN((double)(j + 1) / found.ranks[j], 1);
    }
    values[METRIC_FIRST_RANK] = found.ranks[0];
    values[METRIC_MEAN_RANK] = rank_sum / (double)found.count;
    values[METRIC_LAST_RANK] = found.ranks[found.count - 1];
    values[METRIC_AVERAGE_PRECISION] = precision_sum / ranking.scores->classes->faults->count;
    values[METRIC_RANK] = chosen_rank(&found, conventions->fault);
    values[METRIC_WASTED_EFFORT] =
        MAX(values[METRIC_RANK] - faults_found(&found, conventions->fault), 0);
    values[METRIC_EXAM] = 100 * values[METRIC_RANK] / (double)ranking.lines;
    values[METRIC_AUC] = 100 - values[METRIC_EXAM];
    for (size_t i = 0; i < COUNT_OF(usual_tops); i++) {
        const struct cutoff top = {.kind = CUTOFF_TOP, .size = usual_tops[i]};
        values[METRIC_TOP1 + i] = measure_cutoff(top, &found, conventions, ranking);
    }
    for (size_t i = 0; i < conventions->cutoff_count; i++)
        values[METRIC_CUTOFFS + i] =
            measure_cutoff(conventions->cutoffs[i], &found, conventions, ranking);
    return CULPRIT_OK;
}
