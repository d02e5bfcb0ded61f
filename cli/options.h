/* One table of options drives parsing, checking and help. */
#pragma once

#include "base/names.h"

enum option {
    OPTION_END, /* ends a command's list */
    OPTION_OUTPUT,
    OPTION_OUTPUT_STORE,
    OPTION_STORE_FORMAT,
    OPTION_OUTPUT_FOLDER,
    OPTION_OUTPUT_REPORT,
    OPTION_OUTPUT_MODEL,
    OPTION_REPORT,
    OPTION_SOURCE_ROOT,
    OPTION_RANKING_FORMAT,
    OPTION_FINDINGS_FORMAT,
    OPTION_FORMAT,
    OPTION_SELECT,
    OPTION_KEEP_GOING,
    OPTION_VERDICTS,
    OPTION_FAIL_VALUE,
    OPTION_INPUT_FORMAT,
    OPTION_EXPORT_FORMAT,
    OPTION_TRUTH,
    OPTION_FAILURES,
    OPTION_INCLUDE,
    OPTION_EXCLUDE,
    OPTION_INCLUDE_TESTS,
    OPTION_EXCLUDE_TESTS,
    OPTION_LEVEL,
    OPTION_AGGREGATE,
    OPTION_FORMULA,
    OPTION_FORMULA_FILE,
    OPTION_DISTINCT,
    OPTION_TOP,
    OPTION_DEDUP,
    OPTION_PER_VERSION,
    OPTION_DENOMINATOR,
    OPTION_RANKS,
    OPTION_BY,
    OPTION_SAMPLE,
    OPTION_REPEAT,
    OPTION_SEED,
    OPTION_BASELINE,
    OPTION_METRIC,
    OPTION_FRIEDMAN,
    OPTION_FAULT_UNIT,
    OPTION_TIES,
    OPTION_FAULT,
    OPTION_MISSING,
    OPTION_TOP_N,
    OPTION_PRECISION_AT,
    OPTION_RECALL_AT,
    OPTION_PIVOT,
    OPTION_PLOT,
    OPTION_SUITES_PLOT,
    OPTION_COLUMNS,
    OPTION_WIDE,
    OPTION_SCORES,
    OPTION_MUTANT_KILLS,
    OPTION_KEEP_FAILURES,
    OPTION_SOURCE,
    OPTION_BUILD,
    OPTION_PROGRAM,
    OPTION_TESTS,
    OPTION_CTEST,
    OPTION_INPUTS,
    OPTION_ONLY,
    OPTION_REFERENCE,
    OPTION_PROBES,
    OPTION_CLEAN,
    OPTION_INCLUDE_CODE,
    OPTION_EXCLUDE_CODE,
    OPTION_IGNORE_FAILURES,
    OPTION_RERUNS,
    OPTION_EXIT_CODE,
    OPTION_CRITERION,
    OPTION_ASK,
    OPTION_RESULTS,
    OPTION_CFLAGS,
    OPTION_EMPTY_HEADER,
    OPTION_SIR_BUILD,
    OPTION_SIR_PROGRAM,
    OPTION_SIR_ORDER,
    OPTION_SIR_MAX,
    OPTION_RELEASE,
    OPTION_LIST,
    OPTION_DISAGREEMENTS,
    OPTION_JOBS,
    OPTION_TIMEOUT,
    OPTION_MAX_OUTPUT,
    OPTION_MAX_MEMORY,
    OPTION_SPAWN,
    OPTION_OPTIMIZE,
    OPTION_OPERATORS,
    OPTION_MAX,
    OPTION_ORDER,
    OPTION_SHOW,
    OPTION_KILLS,
    OPTION_COUNT,
    OPTION_PER_SUITE,
    OPTION_TABLE,
    OPTION_STRATEGY,
    OPTION_REPLAY,
    OPTION_FIRST_LEVEL,
    OPTION_LAST_LEVEL,
    OPTION_MIN_SCORE,
    OPTION_PERCENTILE,
    OPTION_TEST_COUNT,
    OPTION_CLASS_WEIGHT,
    OPTION_TEST_WEIGHT,
    OPTION_THRESHOLD,
    OPTION_METHOD,
    OPTION_METHODS,
    OPTION_RUN_METHOD,
    OPTION_SIR_METHOD,
    OPTION_MODEL,
    OPTION_CROSS_VALIDATE,
    OPTION_SINCE,
    OPTION_BUDGET,
    OPTION_SIR_BUDGET,
    OPTION_MPI,
    OPTION_SHARD,
    OPTION_FROM_RESULTS,
    OPTION_MACHINE,
    OPTION_THREADS,
    OPTION_MEMORY,
    OPTION_KERNEL,
    OPTION_QUIET,
    OPTION_HELP,
    OPTIONS
};

enum value_kind {
    VALUE_NONE,
    VALUE_TEXT,
    VALUE_TEXTS,  /* the option may repeat */
    VALUE_CHOICE, /* one of the words in `value`, which bars separate */
    VALUE_NUMBER,
    VALUE_POSITIVE,
    VALUE_POSITIVE_OR_ALL,
    VALUE_SIZE,
    VALUE_REAL, /* 0 or more */
    VALUE_POSITIVE_REAL,
};

struct option_spec {
    const char *name;
    char letter;
    enum value_kind kind;
    const char *value; /* its name in the help */
    const char *help;
};

extern const struct option_spec option_specs[OPTIONS];

/* The word at a position among an option's choices. */
struct span option_choice(enum option option, size_t position);

/* A NULL follows the last, so its items are a culprit_list. */
typedef VECTOR(const char *) text_list;

struct arguments {
    text_list inputs;
    bool has_separator;      /* -- */
    size_t before_separator; /* how many of the inputs are */
    struct names file_words; /* that texts from a file of flags lie in */
    text_list texts[OPTIONS];
    uint64_t numbers[OPTIONS]; /* a number, a size, a choice's position, or UINT64_MAX for all */
};

MUST_CHECK culprit_status arguments_parse(struct arguments *arguments, const enum option *allowed,
                                          int count, char **words, culprit_error *error);
void arguments_release(struct arguments *arguments);

static inline size_t operands_before_separator(const struct arguments *arguments)
{
    return arguments->has_separator ? arguments->before_separator : arguments->inputs.count;
}

static inline bool option_given(const struct arguments *arguments, enum option option)
{
    return arguments->texts[option].count > 0;
}

/* The last one given, or NULL. */
static inline const char *option_text(const struct arguments *arguments, enum option option)
{
    const text_list *texts = &arguments->texts[option];
    return texts->count ? texts->items[texts->count - 1] : NULL;
}

static inline uint64_t option_number(const struct arguments *arguments, enum option option,
                                     uint64_t otherwise)
{
    return option_given(arguments, option) ? arguments->numbers[option] : otherwise;
}

static inline const uint64_t *option_number_if_given(const struct arguments *arguments,
                                                     enum option option)
{
    return option_given(arguments, option) ? &arguments->numbers[option] : NULL;
}

static inline culprit_list option_list(const struct arguments *arguments, enum option option)
{
    return arguments->texts[option].items;
}

static inline double option_real(const struct arguments *arguments, enum option option,
                                 double otherwise)
{
    return option_given(arguments, option) ? strtod(option_text(arguments, option), NULL)
                                           : otherwise;
}

static inline bool option_is(const struct arguments *arguments, enum option option,
                             const char *choice)
{
    return span_is_caseless(span_of(option_text(arguments, option)), choice);
}
