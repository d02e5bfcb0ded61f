/* A row holds its placement exactly, so figures from it are those of one run on the coverage. */
#include "study/eval/results.h"

#include "base/options.h"
#include "io/read/tables/sheet.h"
#include "study/eval/settings.h"
#include "study/techniques.h"

#include <math.h>

#define AS_WRITTEN "as eval wrote it with `per_version` and `format` csv"

enum field {
    VERSION,
    FORMULA,
    DEDUP,
    STATUS,
    PROGRAM,
    MISSING,
    BEST,
    WORST,
    EXPECTED,
    POSITIVE,
    EXAM,
    MEAN,
    LAST,
    PRECISION,
    REQUIRED_FIELDS,
    METHOD = REQUIRED_FIELDS,
    SETTINGS,
    FIELDS
};

static const char *const titles[FIELDS] = {
    "version",   "formula",           "dedup",         "status",   "program",    "missing_faults",
    "best_rank", "worst_rank",        "expected_rank", "positive", "exam_worst", "mean_rank",
    "last_rank", "average_precision", "method",        "settings"};

struct result {
    uint32_t version, technique, dedup, order;
    uint32_t file;
    uint32_t judged; /* its figures under other conventions than the usual, or NO_INDEX */
    struct placement placement;
};

struct saved_version {
    const char *name;
    struct trial trial;
    size_t first, count; /* its results, once they are sorted */
};

struct saved_technique {
    char *name, *method, *label;
    char *hash; /* from its settings, if any row has them */
};

/* The versions that one command, with all its shards, was given. */
struct saved_corpus {
    uint32_t versions, file;
    struct name_set found;
};

struct saved_results {
    const struct conventions *conventions;
    culprit_list paths;

    /* Of the file that is being read. */
    uint32_t file;
    size_t columns[FIELDS], metric_columns[METRICS], width;
    bool has_header;

    struct name_set version_names, technique_keys, corpus_keys;
    bool has_dedup[2];
    char *options;
    uint32_t options_file;
    VECTOR(struct saved_version) versions;
    VECTOR(struct saved_technique) saved_techniques;
    VECTOR(struct saved_corpus) corpora;
    VECTOR(struct result) results;
    VECTOR(struct metrics) judged;
    struct technique *techniques;
};

void results_free(struct saved_results *saved)
{
    if (!saved)
        return;
    for (size_t i = 0; i < saved->versions.count; i++)
        trial_release(&saved->versions.items[i].trial);
    for (size_t i = 0; i < saved->saved_techniques.count; i++) {
        const struct saved_technique *technique = &saved->saved_techniques.items[i];
        free(technique->name);
        free(technique->method);
        free(technique->label);
        free(technique->hash);
    }
    for (size_t i = 0; i < saved->corpora.count; i++)
        name_set_release(&saved->corpora.items[i].found);
    name_set_release(&saved->version_names);
    name_set_release(&saved->technique_keys);
    name_set_release(&saved->corpus_keys);
    free(saved->options);
    free(saved->versions.items);
    free(saved->saved_techniques.items);
    free(saved->corpora.items);
    free(saved->results.items);
    free(saved->judged.items);
    free(saved->techniques);
    free(saved);
}

static struct span text_at(const struct saved_results *saved, const struct names *cells,
                           enum field field)
{
    return without_guard(cell_at(cells, saved->columns[field]));
}

static culprit_status parse_figure(double *out, struct span text, const char *title,
                                   culprit_error *error)
{
    if (!span_to_real(text, out) || !(fabs(*out) < UINT32_MAX))
        return fail_input(error, "%s is '%.*s'; give the file " AS_WRITTEN, title, SPAN_ARGS(text));
    return CULPRIT_OK;
}

static culprit_status take_number(double *out, const struct saved_results *saved,
                                  const struct names *cells, enum field field, culprit_error *error)
{
    const struct span text = text_at(saved, cells, field);
    TRY(parse_figure(out, text, titles[field], error));
    if (*out < 0)
        return fail_input(error, "%s is '%.*s'; give the file " AS_WRITTEN, titles[field],
                          SPAN_ARGS(text));
    return CULPRIT_OK;
}

/* The table has no column for two of the counts, but each follows from a figure that is written to
 * its last digit:
 *
 *     exam_worst    = 100 * worst_rank / lines
 *     expected_rank = above + (tied + 1) / (faulty + 1)
 */
static culprit_status take_placement(struct placement *out, uint64_t *lines,
                                     const struct saved_results *saved, const struct names *cells,
                                     culprit_error *error)
{
    double values[FIELDS] = {0};
    for (enum field field = BEST; field < REQUIRED_FIELDS; field++)
        TRY(take_number(&values[field], saved, cells, field, error));
    const double above = values[BEST] - 1, tied = values[WORST] - above;
    if (above < 0 || values[EXPECTED] < values[BEST] || values[EXPECTED] > values[WORST] ||
        values[EXAM] < 1e-9)
        return fail_input(error, "the ranks contradict each other; give the file " AS_WRITTEN);
    *lines = (uint64_t)llround(100 * values[WORST] / values[EXAM]);
    *out = (struct placement){
        .above = (uint32_t)above,
        .tied = (uint32_t)tied,
        .faulty = (uint32_t)lround((tied + 1) / (values[EXPECTED] - above) - 1),
        .positive = (uint32_t)values[POSITIVE],
        .last = values[LAST],
        .mean = values[MEAN],
        .average_precision = values[PRECISION],
    };
    return CULPRIT_OK;
}

static bool has_judged_columns(const struct saved_results *saved)
{
    return saved->metric_columns[METRIC_FIRST_RANK] != SIZE_MAX;
}

static culprit_status take_judged(struct result *result, struct saved_results *saved,
                                  const struct names *cells, culprit_error *error)
{
    struct metrics metrics = {0};
    for (enum metric metric = 0; metric < METRIC_CUTOFFS + saved->conventions->cutoff_count;
         metric++) {
        char spare[METRIC_NAME_BYTES];
        TRY(parse_figure(&metrics.values[metric], cell_at(cells, saved->metric_columns[metric]),
                         metric_name(spare, saved->conventions, metric), error));
    }
    result->judged = (uint32_t)saved->judged.count;
    TRY_MEMORY(vector_push(&saved->judged, metrics), error);
    return CULPRIT_OK;
}

static culprit_status take_header(struct saved_results *saved, const struct sheet_row *row,
                                  culprit_error *error)
{
    for (size_t i = 0; i < FIELDS; i++) {
        saved->columns[i] = find_title(row->cells, titles[i]);
        if (saved->columns[i] == SIZE_MAX && i < REQUIRED_FIELDS)
            return fail_input(error,
                              "the header has no '%s'; `from_results` takes a file " AS_WRITTEN,
                              titles[i]);
    }
    for (enum metric metric = 0; metric < METRIC_CUTOFFS + saved->conventions->cutoff_count;
         metric++) {
        char spare[METRIC_NAME_BYTES];
        const char *name = metric_name(spare, saved->conventions, metric);
        saved->metric_columns[metric] = find_title(row->cells, name);
        if (metric < METRIC_CUTOFFS || saved->metric_columns[metric] != SIZE_MAX)
            continue;
        /* Under the usual conventions, Top-N follows from the placement. */
        if (has_judged_columns(saved) || !metric_counts_versions(saved->conventions, metric))
            return fail_input(error, "the header has no '%s'; ask each shard for it", name);
    }
    saved->has_header = true;
    saved->width = row->width;
    return CULPRIT_OK;
}

/* What a row says of its version as a whole. */
static culprit_status take_trial(struct trial *trial, const struct saved_results *saved,
                                 const struct names *cells, culprit_error *error)
{
    const struct span status = text_at(saved, cells, STATUS);
    size_t outcome = 0;
    while (outcome < OUTCOMES && !span_is(status, outcome_names[outcome]))
        outcome++;
    if (outcome == OUTCOMES)
        return fail_input(error, "'%.*s' is not a status", SPAN_ARGS(status));
    if (trial->program && outcome != trial->outcome)
        return fail_input(
            error,
            "the version is %s here, and %s in an earlier row; give every shard the same faults",
            outcome_names[outcome], outcome_names[trial->outcome]);
    trial->outcome = (culprit_outcome)outcome;

    double missing;
    TRY(take_number(&missing, saved, cells, MISSING, error));
    trial->missing_faults = (uint32_t)missing;
    if (!trial->program)
        trial->program = span_copy(text_at(saved, cells, PROGRAM));
    TRY_MEMORY(trial->program, error);
    return CULPRIT_OK;
}

static culprit_status take_technique(uint32_t *number, struct saved_results *saved,
                                     const struct names *cells, culprit_error *error)
{
    const struct span name = text_at(saved, cells, FORMULA);
    const struct span method = saved->columns[METHOD] == SIZE_MAX ? span_of(method_plain.name)
                                                                  : text_at(saved, cells, METHOD);
    SCOPED_FREE char *key = text_printf("%.*s\n%.*s", (int)name.size, name.data, SPAN_ARGS(method));
    TRY_MEMORY(key, error);
    *number = name_set_add(&saved->technique_keys, span_of(key));
    TRY_MEMORY(*number != NAME_NOT_FOUND, error);
    if (*number < saved->saved_techniques.count)
        return CULPRIT_OK;
    TRY_MEMORY(vector_push(&saved->saved_techniques, (struct saved_technique){0}), error);
    struct saved_technique *technique = &saved->saved_techniques.items[*number];
    TRY_MEMORY(technique->name = span_copy(name), error);
    TRY_MEMORY(technique->method = span_copy(method), error);
    return CULPRIT_OK;
}

static struct span or_defaults(struct span options)
{
    return options.size ? options : span_of("the defaults");
}

static culprit_status take_settings(struct saved_results *saved, const struct result *result,
                                    struct span text, culprit_error *error)
{
    struct settings settings;
    if (!parse_settings(&settings, text))
        return fail_input(error, "settings is '%.*s'; give the file " AS_WRITTEN, SPAN_ARGS(text));
    if (!saved->options) {
        TRY_MEMORY(saved->options = span_copy(settings.options), error);
        saved->options_file = saved->file;
    }
    if (!span_is(settings.options, saved->options))
        return fail_input(
            error, "it was made with %.*s, and %s with %.*s; run every shard with the same flags",
            SPAN_ARGS(or_defaults(settings.options)), saved->paths[saved->options_file],
            SPAN_ARGS(or_defaults(span_of(saved->options))));

    struct saved_technique *technique = &saved->saved_techniques.items[result->technique];
    if (!technique->hash)
        TRY_MEMORY(technique->hash = span_copy(settings.technique), error);
    if (!span_is(settings.technique, technique->hash))
        return fail_input(
            error, "'%s' has another expression or model than in an earlier file; rename one",
            technique->name);

    const uint32_t number = name_set_add(&saved->corpus_keys, settings.corpus);
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    if (number == saved->corpora.count)
        TRY_MEMORY(
            vector_push(&saved->corpora, (struct saved_corpus){settings.versions, saved->file}),
            error);
    const struct span version = names_span(&saved->version_names.names, result->version);
    TRY_MEMORY(name_set_add(&saved->corpora.items[number].found, version) != NAME_NOT_FOUND, error);
    return CULPRIT_OK;
}

static culprit_status take_row(void *data, const struct sheet_row *row, culprit_error *error)
{
    struct saved_results *saved = data;
    if (!saved->has_header)
        return take_header(saved, row, error);
    if (row->width != saved->width)
        return fail_input(error, "the row has %zu cells, and the header %zu; run that shard again",
                          row->width, saved->width);
    struct result result = {
        .version = name_set_add(&saved->version_names, text_at(saved, row->cells, VERSION)),
        .dedup = span_is(text_at(saved, row->cells, DEDUP), dedup_names[CULPRIT_DEDUP_DISTINCT]),
        .order = (uint32_t)saved->results.count,
        .file = saved->file,
        .judged = NO_INDEX,
    };
    TRY_MEMORY(result.version != NAME_NOT_FOUND, error);
    if (result.version == saved->versions.count)
        TRY_MEMORY(vector_push(&saved->versions, (struct saved_version){0}), error);
    TRY(take_technique(&result.technique, saved, row->cells, error));
    if (saved->columns[SETTINGS] != SIZE_MAX)
        TRY(take_settings(saved, &result, text_at(saved, row->cells, SETTINGS), error));

    struct trial *trial = &saved->versions.items[result.version].trial;
    TRY(take_trial(trial, saved, row->cells, error));
    if (trial->outcome == CULPRIT_RANKED)
        TRY(take_placement(&result.placement, &trial->lines, saved, row->cells, error));
    if (trial->outcome == CULPRIT_RANKED && has_judged_columns(saved))
        TRY(take_judged(&result, saved, row->cells, error));
    saved->has_dedup[result.dedup] = true;
    TRY_MEMORY(vector_push(&saved->results, result), error);
    return CULPRIT_OK;
}

static int compare_results(const void *left, const void *right)
{
    const struct result *a = left, *b = right;
    const uint32_t x[] = {a->version, a->technique, a->dedup, a->order},
                   y[] = {b->version, b->technique, b->dedup, b->order};
    size_t key = 0;
    while (key + 1 < COUNT_OF(x) && x[key] == y[key])
        key++;
    return COMPARE(x[key], y[key]);
}

static int compare_versions(const void *a, const void *b)
{
    return compare_naturally(((const struct saved_version *)a)->name,
                             ((const struct saved_version *)b)->name);
}

static culprit_status describe_experiment(struct experiment *experiment,
                                          struct saved_results *saved, culprit_error *error)
{
    const size_t count = saved->saved_techniques.count;
    struct saved_technique *all = saved->saved_techniques.items;
    saved->techniques = allocate_zeroed(count, sizeof *saved->techniques);
    TRY_MEMORY(saved->techniques, error);
    bool has_methods = false;
    for (size_t i = 1; i < count; i++)
        has_methods |= strcmp(all[i].method, all[0].method) != 0;
    for (size_t i = 0; i < count; i++) {
        TRY_MEMORY(all[i].label = technique_label(all[i].name, all[i].method, has_methods), error);
        saved->techniques[i] = (struct technique){
            .name = all[i].name, .label = all[i].label, .method_name = all[i].method};
    }
    experiment->techniques = saved->techniques;
    experiment->technique_count = count;

    experiment->dedup_count = 0;
    for (culprit_dedup dedup = 0; dedup < COUNT_OF(saved->has_dedup); dedup++)
        if (saved->has_dedup[dedup])
            experiment->dedups[experiment->dedup_count++] = dedup;
    const size_t repeats =
        saved->versions.items[0].count / MAX(experiment_treatments(experiment), 1);
    experiment->repeats = MAX(repeats, 1);
    return CULPRIT_OK;
}

static bool has_every_treatment(const struct saved_version *version, const struct result *results,
                                const struct experiment *experiment)
{
    if (version->count != experiment_treatments(experiment) * experiment->repeats)
        return false;
    for (size_t i = 0; i < version->count; i++) {
        const size_t treatment = i / experiment->repeats;
        if (results[i].technique != treatment / experiment->dedup_count ||
            results[i].dedup != treatment_dedup(experiment, treatment))
            return false;
    }
    return true;
}

static void find_figures(struct metrics *out, const struct saved_results *saved,
                         const struct result *result, uint64_t lines)
{
    if (result->judged != NO_INDEX) {
        *out = saved->judged.items[result->judged];
        return;
    }
    metrics_of(out, &result->placement, lines);
    for (size_t i = 0; i < saved->conventions->cutoff_count; i++)
        out->values[METRIC_CUTOFFS + i] =
            chance_in_top(&result->placement, saved->conventions->cutoffs[i].size);
}

static culprit_status measure_version(struct saved_version *version,
                                      const struct saved_results *saved,
                                      const struct experiment *experiment, culprit_error *error)
{
    const struct result *results = saved->results.items + version->first;
    struct trial *trial = &version->trial;
    if (!has_every_treatment(version, results, experiment))
        return fail_input(error,
                          "version %s has other formulas or samples than the rest; run every "
                          "shard with the same flags, and to its end",
                          version->name);
    if (trial->outcome != CULPRIT_RANKED)
        return CULPRIT_OK;
    trial->judged = allocate(version->count, sizeof *trial->judged);
    TRY_MEMORY(trial->judged, error);
    for (size_t i = 0; i < version->count; i++)
        find_figures(&trial->judged[i], saved, &results[i], trial->lines);
    return trial_measure(trial, experiment, error);
}

static culprit_status read_file(struct saved_results *saved, struct tree *tree, const char *path,
                                culprit_error *error)
{
    struct file *file;
    SCOPED_STREAM(stream);
    saved->has_header = false;
    TRY(tree_take_file(&file, tree, path, error));
    TRY(stream_open(&stream, tree->context, file, error));
    TRY(sheet_read_verbatim(stream, take_row, saved, error));
    if (!saved->has_header)
        return fail_input(error, "%s is empty; run that shard again", path);
    return job_check(error);
}

static void sort_by_version(struct saved_results *saved)
{
    struct result *results = saved->results.items;
    sort_array(results, saved->results.count, sizeof *results, compare_results);
    for (size_t i = saved->results.count; i-- > 0;) {
        struct saved_version *version = &saved->versions.items[results[i].version];
        version->name = names_at(&saved->version_names.names, results[i].version);
        version->first = i;
        version->count++;
    }
    sort_array(saved->versions.items, saved->versions.count, sizeof *saved->versions.items,
               compare_versions);
}

static culprit_status check_given_once(const struct saved_results *saved, culprit_error *error)
{
    for (size_t i = 1; i < saved->results.count; i++) {
        const struct result *a = &saved->results.items[i - 1], *b = a + 1;
        if (a->version == b->version && a->technique == b->technique && a->dedup == b->dedup &&
            a->file != b->file)
            return fail_input(
                error,
                "%s: version %s is in an earlier file too, %s, with the same formula and "
                "method; give each shard once",
                saved->paths[b->file], names_at(&saved->version_names.names, b->version),
                saved->paths[a->file]);
    }
    return CULPRIT_OK;
}

static void warn_of_missing_shards(const struct saved_results *saved)
{
    for (size_t i = 0; i < saved->corpora.count; i++) {
        const struct saved_corpus *corpus = &saved->corpora.items[i];
        if (names_count(&corpus->found.names) < corpus->versions)
            job_warn("the results have only %zu of the %u versions of the run that wrote %s; a "
                     "shard is missing",
                     names_count(&corpus->found.names), corpus->versions,
                     saved->paths[corpus->file]);
    }
}

culprit_status results_read(struct saved_results **out, struct experiment *experiment,
                            culprit_context *context, culprit_list paths, culprit_error *error)
{
    SCOPED(results_drop) struct saved_results *saved = allocate_zeroed(1, sizeof *saved);
    TRY_MEMORY(saved, error);
    SCOPED_TREE(tree, context);
    saved->conventions = &experiment->conventions;
    saved->paths = paths;
    for (; saved->file < list_count(paths); saved->file++)
        TRY(read_file(saved, &tree, paths[saved->file], error));
    if (!saved->versions.count)
        return fail_argument(error, "name files of results that hold at least one version");
    sort_by_version(saved);
    TRY(check_given_once(saved, error));
    TRY(describe_experiment(experiment, saved, error));
    for (size_t i = 0; i < saved->versions.count; i++)
        TRY(measure_version(&saved->versions.items[i], saved, experiment, error));
    warn_of_missing_shards(saved);
    *out = TAKE(saved);
    return CULPRIT_OK;
}

const struct trial *results_trial(const struct saved_results *saved, size_t index)
{
    return index < saved->versions.count ? &saved->versions.items[index].trial : NULL;
}

const char *results_options(const struct saved_results *saved)
{
    return span_of(saved->options).data;
}
