/* Studies: whole jobs over many versions. Each does what the command of its name does.
 *
 *     culprit_input input = CULPRIT_INPUT_INIT;
 *     input.paths = (const char *[]){"siemens.h5", NULL};
 *     culprit_table *table;
 *     culprit_status status = culprit_study_eval(&table, context, &input, NULL, NULL, &error);
 *
 * Options.  A field has the name and the meaning of the command's flag, with _ for -, and takes the
 *           same words. NULL and 0 leave the default, and so does a NULL in place of the options.
 *           Messages name a field as `field`.
 * Progress. It goes to the context's on_progress, which can cancel, and warnings to its on_message.
 *           A file is replaced whole or not at all, and never by a study that was cancelled.
 *
 * The rules at the top of culprit.h hold here too. */
#ifndef CULPRIT_STUDY_H
#define CULPRIT_STUDY_H

#include <culprit/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every initializer here is the struct's size, and zeros. */
#ifdef __cplusplus
#define CULPRIT_INIT(type)         \
    ([] {                          \
        type zeros{};              \
        zeros.size = sizeof zeros; \
        return zeros;              \
    }())
#else
#define CULPRIT_INIT(type)   \
    {                        \
        .size = sizeof(type) \
    }
#endif

/* ---- Input: which versions to read, and how ---- */

typedef struct culprit_input {
    size_t size;
    culprit_list paths;  /* stores, coverage files, folder trees and archives */
    culprit_list select; /* globs for the versions' names */

    const char *input_format; /* by default it is told from the content */
    culprit_list verdicts;    /* files, or folders of them */
    const char *fail_value;   /* "0" or "1" */
    const char *truth;        /* a folder of Defects4J's .buggy.lines files */
    const char *failures;     /* a folder of messages and stacks, as in its trigger_tests */
    const char *source_root;  /* the working folder by default; {version} stands for each name */

    culprit_list include, exclude; /* globs for a component's name or file */
    culprit_list include_tests, exclude_tests;

    /* "line", "function" or "file"; and "best" or "merge". Only rank, eval, compare and report can
     * score a function by its best line, and not by "reduce". All else needs "merge". */
    const char *level, *aggregate;

    uint32_t shard, shards; /* take only this share, from 1, of so many */

    const char *fault_unit; /* "bug", or "line" to make a fault of each faulty line */

    /* Versions in memory, besides the paths, and then a NULL. They must outlive what reads them. */
    const culprit_spectrum *const *spectra;
} culprit_input;

#define CULPRIT_INPUT_INIT CULPRIT_INIT(culprit_input)

/* Like culprit_corpus_open(), with all of those choices. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_corpus_open_input(culprit_corpus **out,
                                                                   culprit_context *context,
                                                                   const culprit_input *input,
                                                                   culprit_error *error);

/* ---- Techniques: what to rank by ---- */

typedef struct culprit_techniques {
    size_t size;
    culprit_list formula;      /* each a list with commas: names, "all" or name=expression */
    culprit_list formula_file; /* with a name=expression on each line */
    /* "plain", "reduce", "evidence", "metallaxis" or "muse". Eval and compare take several, with
     * commas between. */
    const char *method;
    const char *model; /* for "evidence": a file from culprit_study_learn() */

    /* Scores of your own, which follow the formulas and appear under this name as one of them.
     * They take the place of the default formulas. */
    const char *score_name;
    culprit_score_function *score;
    void *score_data;

    /* In these paths, {version} stands for each version's name. */
    culprit_list scores; /* each NAME=FILE: scores like those, but from a file */
    const char *kills;   /* for "metallaxis" and "muse" */
} culprit_techniques;

#define CULPRIT_TECHNIQUES_INIT CULPRIT_INIT(culprit_techniques)

/* Each formula's expression and source. By default, those of the whole catalogue. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_formulas(
    culprit_table **out, culprit_context *context, const culprit_techniques *techniques,
    const culprit_output *output, culprit_error *error);

/* ---- Rank: the components of each version, most suspicious first ---- */

typedef struct culprit_rank_options {
    size_t size;
    const culprit_techniques *techniques; /* Ochiai by default */
    bool distinct;
    uint64_t top; /* by default all, or 20 for a "table" or "sarif" */
    bool wide;    /* a row for each component, and a column for each score and kind of evidence */
} culprit_rank_options;

#define CULPRIT_RANK_OPTIONS_INIT CULPRIT_INIT(culprit_rank_options)

CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_rank(
    culprit_table **out, culprit_context *context, const culprit_input *input,
    const culprit_rank_options *options, const culprit_output *output, culprit_error *error);

/* ---- Eval and compare: how soon techniques find known faults, and whether one is better ---- */

/* Joins the processes that take the shards of one study, so that the first gets the whole table and
 * the others an empty one. All must run the same build with the same options. The others need
 * no output; but given the first one's, they share the work of formatting it. */
typedef culprit_status culprit_record_function(void *taker, const void *record, size_t size,
                                               culprit_error *error);
typedef struct culprit_cluster {
    /* On every shard but the first: keeps a record for the first. */
    culprit_record_function *send;
    /* On all, once their own work has succeeded. On the first shard, it calls `take` with each
     * record, shard by shard, in the order that they were sent. */
    culprit_status (*gather)(void *data, culprit_record_function *take, void *taker,
                             culprit_error *error);
    void *data; /* for both */
} culprit_cluster;

typedef struct culprit_eval_options {
    size_t size;
    const culprit_techniques *techniques; /* the whole catalogue by default */
    const char *dedup;                    /* "none", "distinct" or "both" */
    const char *denominator;              /* "components" or "source" */
    const char *ranks;                    /* "competition" or "dense" */
    uint64_t sample, repeat;
    const uint64_t *seed; /* NULL for 1 */
    bool from_results;    /* the paths are CSV files that `per_version` wrote */
    const culprit_cluster *cluster;
    bool cross_validate; /* "evidence" ranks each program by a model fitted to the others */

    const char *by;      /* "program" */
    const char *ties;    /* "expected", "best", "worst" or "middle" */
    const char *fault;   /* "first", "median" or "last" */
    const char *missing; /* "skip" or "middle" */
    /* Each KIND=FILE, for "exam", "programs", "distinct", "significance" or "ranks". A file ends in
     * .svg or .pdf. */
    culprit_list plot;

    /* Only for eval. */
    bool per_version;
    const char *top_n, *precision_at, *recall_at; /* numbers, with commas between */
    const char *pivot;                            /* a metric */
    const char *strategy; /* "sfl", or "dcc" to replay dynamic code coverage with the next four */
    const char *first_level, *last_level;
    double min_score, percentile;

    /* Only for compare. */
    const char *baseline;
    const char *metric; /* "expected_rank" by default */
    bool friedman;
} culprit_eval_options;

#define CULPRIT_EVAL_OPTIONS_INIT CULPRIT_INIT(culprit_eval_options)

CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_eval(
    culprit_table **out, culprit_context *context, const culprit_input *input,
    const culprit_eval_options *options, const culprit_output *output, culprit_error *error);

CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_compare(
    culprit_table **out, culprit_context *context, const culprit_input *input,
    const culprit_eval_options *options, const culprit_output *output, culprit_error *error);

/* ---- Info and verify: each version's size, and whether it is intact ---- */

CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_info(culprit_table **out,
                                                            culprit_context *context,
                                                            const culprit_input *input,
                                                            const culprit_output *output,
                                                            culprit_error *error);

/* Fails unless every version is intact. `output` gets all the rows even then. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_verify(culprit_table **out,
                                                              culprit_context *context,
                                                              const culprit_input *input,
                                                              const culprit_output *output,
                                                              culprit_error *error);

/* ---- Suites: small test suites, and coverage criteria compared by them ---- */

typedef struct culprit_suites_options {
    size_t size;
    const char *kills;
    uint64_t count;       /* 25 by default */
    const uint64_t *seed; /* NULL for 1 */
    bool per_suite;
    /* "summary", "operators", "coverage", "t-tests" or "keep". The default is the summary, or
     * "keep" if there are no faults. So is "all", after which the next three follow as text. */
    const char *table;
    const char *report; /* a page to write too */
    /* Each KIND=FILE, for "fde", "te", "pi", "coverage", "faults" or "detection". */
    culprit_list plot;
} culprit_suites_options;

#define CULPRIT_SUITES_OPTIONS_INIT CULPRIT_INIT(culprit_suites_options)

CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_suites(
    culprit_table **out, culprit_context *context, const culprit_input *input,
    const culprit_suites_options *options, const culprit_output *output, culprit_error *error);

/* ---- Studies that write files ---- */

typedef struct culprit_report_options {
    size_t size;
    const culprit_techniques *techniques;
    bool distinct;
    const char *denominator;
} culprit_report_options;

#define CULPRIT_REPORT_OPTIONS_INIT CULPRIT_INIT(culprit_report_options)

/* A page or a workbook, as the path ends in .html or .xlsx. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_report(const char *path,
                                                              culprit_context *context,
                                                              const culprit_input *input,
                                                              const culprit_report_options *options,
                                                              culprit_error *error);

/* Fits the weights of the evidence method to the versions' known faults, and writes a model. The
 * techniques may name one formula, and a model whose weights of 0 are to stay so. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_learn(const char *path,
                                                             culprit_context *context,
                                                             const culprit_input *input,
                                                             const culprit_techniques *techniques,
                                                             culprit_error *error);

typedef struct culprit_import_options {
    size_t size;
    bool keep_going; /* write what can be read, and only then fail if anything was left out */
    /* The path is a folder, in which each shard has a store of its own. One that an earlier run
     * finished is kept. */
    bool store_per_shard;
} culprit_import_options;

#define CULPRIT_IMPORT_OPTIONS_INIT CULPRIT_INIT(culprit_import_options)

/* Writes a store. To merge stores, import them; the path may be one of theirs. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_import(const char *path,
                                                              culprit_context *context,
                                                              const culprit_input *input,
                                                              const culprit_import_options *options,
                                                              culprit_error *error);

/* Writes a folder for each version. The format is "text" (or NULL), "gzoltar" or "tcm". */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_study_export(const char *folder,
                                                              culprit_context *context,
                                                              const culprit_input *input,
                                                              const char *format,
                                                              culprit_error *error);

#ifdef __cplusplus
}
#endif

#endif
