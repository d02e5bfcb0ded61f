/* Commands, and what they share. */
#pragma once

#include "cli/invocation.h"

enum { EXIT_USAGE = 2, EXIT_TESTS_FAILED = 3 };

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary, *details, *example;
    const enum option *options;
    /* CULPRIT_BAD_ARGUMENT means bad usage. */
    culprit_status (*run)(struct invocation *invocation);
    int (*run_on_words)(int count, char **words); /* instead, if the words are not our options */
};

#define FORMULA_OPTIONS OPTION_FORMULA, OPTION_FORMULA_FILE
#define LEVEL_OPTIONS OPTION_LEVEL, OPTION_AGGREGATE
#define RANKING_OPTIONS                                                              \
    FORMULA_OPTIONS, OPTION_DISTINCT, OPTION_TOP, LEVEL_OPTIONS, OPTION_SOURCE_ROOT, \
        OPTION_RANKING_FORMAT
#define METHOD_FILE_OPTIONS OPTION_MODEL, OPTION_SCORES, OPTION_MUTANT_KILLS
#define ZOOM_OPTIONS OPTION_FIRST_LEVEL, OPTION_LAST_LEVEL, OPTION_MIN_SCORE, OPTION_PERCENTILE
#define EXPERIMENT_OPTIONS                                                                         \
    FORMULA_OPTIONS, OPTION_METHODS, METHOD_FILE_OPTIONS, OPTION_CROSS_VALIDATE,                   \
        OPTION_SOURCE_ROOT, OPTION_FAULT_UNIT, OPTION_TIES, OPTION_FAULT, OPTION_MISSING,          \
        OPTION_PLOT, OPTION_DEDUP, OPTION_DENOMINATOR, OPTION_RANKS, LEVEL_OPTIONS, OPTION_SAMPLE, \
        OPTION_REPEAT, OPTION_SEED
#define FILTER_OPTIONS OPTION_INCLUDE, OPTION_EXCLUDE, OPTION_INCLUDE_TESTS, OPTION_EXCLUDE_TESTS
#define READING_OPTIONS                                                                   \
    OPTION_SELECT, OPTION_VERDICTS, OPTION_FAIL_VALUE, OPTION_INPUT_FORMAT, OPTION_TRUTH, \
        OPTION_FAILURES, FILTER_OPTIONS
#define TABLE_OPTIONS OPTION_FORMAT, OPTION_COLUMNS, OPTION_OUTPUT
#define COMMON_OPTIONS \
    OPTION_THREADS, OPTION_MEMORY, OPTION_KERNEL, OPTION_QUIET, OPTION_HELP, OPTION_END

extern const struct command command_rank, command_eval, command_compare, command_import,
    command_info, command_export, command_verify, command_merge, command_formulas, command_report,
    command_topology, command_mutate, command_suites, command_run, command_find, command_cc,
    command_sir, command_learn;

/* When the program is called by a compiler's name. */
int run_as_stand_in(int count, char **words);

/* NULL after the last. */
const struct command *command_at(size_t index);

void print_overview(void);
void print_command_help(const struct command *command);
MUST_CHECK culprit_status print_input_help(culprit_error *error);
void print_man_page(void);
void print_completion(void);

struct outputs;

/* Refuses flags that would have no effect beside the others. */
MUST_CHECK culprit_status check_flags_apply(const struct arguments *arguments,
                                            const struct command *command, culprit_error *error);
