/* Dynamic code coverage runs the tests in rounds. The first probes only
 * folders. Each later one probes a finer level, but only inside the parts that the last one found
 * suspicious, and runs only the tests that touch those.
 *
 * A replay works out from a full spectrum of lines what those rounds would have reported, and what
 * they would have cost. A part's coverage is the union of its lines', whether or not it is probed.
 * So one pass over the tests gives ef and ep for the parts of every level, the rounds are then
 * decided from those counts alone, and a second pass adds up the probes that each test would hit.
 */
#include "engine/spectrum/zoom.h"

#include "base/options.h"
#include "engine/spectrum/rows.h"
#include "engine/statistics/statistics.h"

/* F times the square of Ochiai. One division, so equal scores get equal doubles. */
static double closeness(const struct zoom_part *part)
{
    return part->ef ? (double)part->ef * part->ef / ((double)part->ef + part->ep) : 0;
}

culprit_status zoom_filter(struct zoom_part *parts, size_t count, uint32_t failing,
                           const struct zooming *zooming, culprit_error *error)
{
    SCOPED_FREE VECTOR(double) sorted = {0};
    for (size_t i = 0; i < count; i++)
        TRY_MEMORY(!parts[i].is_probed || vector_push(&sorted, closeness(&parts[i])), error);
    sort_doubles(sorted.items, sorted.count);
    const size_t position = (size_t)(zooming->percentile * (double)sorted.count / 100);
    const double at_percentile = sorted.count ? sorted.items[MIN(position, sorted.count - 1)] : 0;
    const double at_min_score = zooming->min_score * zooming->min_score * failing;
    for (size_t i = 0; i < count; i++) {
        const double own = closeness(&parts[i]);
        parts[i].survives = parts[i].is_probed && own >= at_percentile && own > at_min_score;
    }
    return CULPRIT_OK;
}

struct round {
    struct name_set names;
    uint32_t *part_of; /* each line's */
    struct zoom_part *parts;
    uint32_t *last_test; /* that touched each part in this pass, plus 1 */
    uint32_t *target;    /* each part's position in the report, or NO_INDEX */
};

struct replay {
    culprit_spectrum *spectrum;
    struct round rounds[LEVELS];
    size_t count;
};

static void round_release(struct round *round)
{
    name_set_release(&round->names);
    free(round->part_of);
    free(round->parts);
    free(round->last_test);
    free(round->target);
}

static void replay_release(struct replay *replay)
{
    for (size_t i = 0; i < LEVELS; i++)
        round_release(&replay->rounds[i]);
}

/* False if the line's name lacks that level. Its part is then the next larger one that it has. */
static bool name_part(struct buffer *name, struct source_location where, enum criterion level)
{
    struct span folder = span_of(".");
    const bool has_folder = span_split_last(where.file, '/', &folder, NULL);
    name->size = 0;
    if (level == CRITERION_FOLDER)
        buffer_printf(name, "%.*s/", (int)folder.size, folder.data);
    else
        buffer_append(name, where.file.data, where.file.size);
    if (level == CRITERION_FUNCTION)
        buffer_printf(name, ":%.*s", (int)where.function.size, where.function.data);
    if (level == CRITERION_FOLDER)
        return has_folder;
    return level == CRITERION_FILE ? where.file.size : where.function.size;
}

/* A level that no line's name has gets no round, unless it is the last. */
static culprit_status add_round(struct replay *replay, enum criterion level, bool is_last,
                                culprit_error *error)
{
    const culprit_spectrum *spectrum = replay->spectrum;
    const uint32_t lines = spectrum->components;
    SCOPED(round_release) struct round round = {0};
    round.part_of = allocate(lines, sizeof *round.part_of);
    round.parts = allocate_zeroed(lines, sizeof *round.parts);
    round.last_test = allocate(lines, sizeof *round.last_test);
    round.target = allocate(lines, sizeof *round.target);
    TRY_MEMORY(round.part_of && round.parts && round.last_test && round.target, error);

    SCOPED_BUFFER(name);
    SCOPED_BUFFER(spare);
    bool is_known = is_last;
    for (uint32_t c = 0; c < lines; c++) {
        round.target[c] = NO_INDEX;
        round.part_of[c] = c;
        if (level == CRITERION_LINE)
            continue;
        is_known |= name_part(&name, spectrum_locate(spectrum, c, &spare), level);
        round.part_of[c] = name_set_add(&round.names, span_of(buffer_text(&name)));
        TRY_MEMORY(round.part_of[c] != NAME_NOT_FOUND && !name.failed && !spare.failed, error);
    }
    if (is_known) {
        replay->rounds[replay->count++] = round;
        round = (struct round){0};
    }
    return CULPRIT_OK;
}

/* The part that a line is in, or NULL if this test has touched that part already. */
static struct zoom_part *touch(const struct round *round, size_t line, uint32_t test)
{
    const uint32_t part = round->part_of[line];
    if (round->last_test[part] == test + 1)
        return NULL;
    round->last_test[part] = test + 1;
    return &round->parts[part];
}

static culprit_status count_test(void *data, uint32_t test, const uint64_t *row,
                                 culprit_error *error)
{
    (void)error;
    const struct replay *replay = data;
    culprit_spectrum *spectrum = replay->spectrum;
    const bool failed = spectrum->test_failed.items[test];
    for (size_t w = 0; w < words_for(spectrum->components); w++) {
        for (uint64_t word = row[w]; word; word &= word - 1) {
            const size_t line = 64 * w + (size_t)__builtin_ctzll(word);
            spectrum->zoom.plain_hits++;
            for (size_t i = 0; i < replay->count; i++) {
                struct zoom_part *part = touch(&replay->rounds[i], line, test);
                if (!part)
                    continue;
                part->ef += failed;
                part->ep += !failed;
            }
        }
    }
    return CULPRIT_OK;
}

/* Every test runs in the first round, and in a later one only if it would hit a probe. */
static culprit_status cost_test(void *data, uint32_t test, const uint64_t *row,
                                culprit_error *error)
{
    (void)error;
    const struct replay *replay = data;
    culprit_spectrum *spectrum = replay->spectrum;
    for (size_t i = 0; i < replay->count; i++) {
        uint64_t hits = 0;
        for (size_t w = 0; w < words_for(spectrum->components); w++) {
            for (uint64_t word = row[w]; word; word &= word - 1) {
                const size_t line = 64 * w + (size_t)__builtin_ctzll(word);
                const struct zoom_part *part = touch(&replay->rounds[i], line, test);
                hits += part && part->is_probed;
            }
        }
        spectrum->zoom.hits += hits;
        spectrum->zoom.runs += hits || i == 0;
    }
    return CULPRIT_OK;
}

static culprit_status pass_over_tests(struct replay *replay, row_function *visit,
                                      culprit_error *error)
{
    for (size_t i = 0; i < replay->count; i++)
        for (size_t part = 0; part < replay->spectrum->components; part++)
            replay->rounds[i].last_test[part] = 0;
    return spectrum_each_test(replay->spectrum, visit, replay, error);
}

static bool survives(const struct round *round, size_t line)
{
    return round->parts[round->part_of[line]].survives;
}

static culprit_status decide_rounds(const struct replay *replay, const struct zooming *zooming,
                                    culprit_error *error)
{
    const culprit_spectrum *spectrum = replay->spectrum;
    for (size_t i = 0; i < replay->count; i++) {
        const struct round *round = &replay->rounds[i];
        for (size_t c = 0; c < spectrum->components; c++)
            if (i == 0 || survives(&replay->rounds[i - 1], c))
                round->parts[round->part_of[c]].is_probed = true;
        TRY(zoom_filter(round->parts, spectrum->components, spectrum->failing, zooming, error));
    }
    return CULPRIT_OK;
}

static culprit_status name_report(uint32_t *targets, bool *is_pruned, struct names *names,
                                  const struct replay *replay, culprit_error *error)
{
    const culprit_spectrum *spectrum = replay->spectrum;
    const struct round *last = &replay->rounds[replay->count - 1];
    for (size_t c = 0; c < spectrum->components; c++) {
        const struct round *round = replay->rounds;
        while (round < last && survives(round, c))
            round++;
        const uint32_t part = round->part_of[c];
        if (round->target[part] == NO_INDEX) {
            char spare[SPARE_NAME_BYTES];
            const bool is_of_lines = !names_count(&round->names.names);
            const struct span name = is_of_lines ? spectrum_component_label(spectrum, c, spare)
                                                 : names_span(&round->names.names, part);
            round->target[part] = (uint32_t)names_count(names);
            TRY_MEMORY(names_add(names, name), error);
        }
        targets[c] = round->target[part];
        is_pruned[c] = round < last;
    }
    return CULPRIT_OK;
}

culprit_status zoom_replay(uint32_t *targets, bool *is_pruned, struct names *names,
                           culprit_spectrum *spectrum, const struct zooming *zooming,
                           culprit_error *error)
{
    SCOPED(replay_release) struct replay replay = {.spectrum = spectrum};
    spectrum->zoom = (struct zoom_figures){.plain_components = spectrum->components,
                                           .plain_runs = spectrum->tests};
    const unsigned last_depth = level_depth(zooming->last);
    for (unsigned depth = level_depth(zooming->first); depth <= last_depth; depth++)
        TRY(add_round(&replay, criterion_levels[depth], depth == last_depth, error));
    TRY(pass_over_tests(&replay, count_test, error));
    TRY(decide_rounds(&replay, zooming, error));
    TRY(pass_over_tests(&replay, cost_test, error));
    TRY(name_report(targets, is_pruned, names, &replay, error));
    spectrum->zoom.components = names_count(names);
    return CULPRIT_OK;
}

void zoom_figures_add(struct zoom_figures *sum, const struct zoom_figures *more)
{
    sum->components += more->components;
    sum->hits += more->hits;
    sum->runs += more->runs;
    sum->pruned_faults += more->pruned_faults;
    sum->plain_components += more->plain_components;
    sum->plain_hits += more->plain_hits;
    sum->plain_runs += more->plain_runs;
}

static const char *first_option_given(const struct zoom_options *options)
{
    if (options->first_level)
        return "first_level";
    if (options->last_level)
        return "last_level";
    if (options->min_score != 0)
        return "min_score";
    return options->percentile != 0 ? "percentile" : NULL;
}

culprit_status zooming_choose(struct zooming *out, const struct zoom_options *options,
                              bool may_zoom, culprit_error *error)
{
    if (!may_zoom && first_option_given(options))
        return fail_argument(error, "`%s` needs `strategy` dcc", first_option_given(options));
    const char *last_level = options->last_level ? options->last_level : "line";
    unsigned first, last;
    TRY(option_choose(&first, "first_level", options->first_level, LEVEL_CHOICES, error));
    TRY(option_choose(&last, "last_level", last_level, LEVEL_CHOICES, error));
    if (first > last)
        return fail_argument(error, "`first_level` must be no finer than `last_level`");
    if (!(options->min_score >= 0 && options->min_score < 1) ||
        !(options->percentile >= 0 && options->percentile <= 100))
        return fail_argument(error, "`min_score` must be below 1, and `percentile` at most 100; "
                                    "neither may be negative");
    *out = (struct zooming){.first = criterion_levels[first],
                            .last = criterion_levels[last],
                            .min_score = options->min_score,
                            .percentile = options->percentile};
    return CULPRIT_OK;
}
