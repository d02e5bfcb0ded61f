/* Whole jobs that build and run programs. Each does what the command of its name does.
 *
 * They follow the rules of culprit/study.h: a field has the name and the meaning of the command's
 * flag, NULL and 0 leave the default, and notes and progress go to the context. Unlike the studies
 * they are part of the program and not of the library, since the program is also the compiler
 * wrapper. So their messages name flags. */
#pragma once

#include "base/names.h"

#include <culprit/study.h>

/* How to build and run, and where to say what happens meanwhile. */
struct running_options {
    culprit_list cflags;
    culprit_list empty_headers; /* only for SIR subjects */
    double timeout;
    uint64_t max_output, max_memory;
    bool spawn, optimize;

    /* A descriptor that becomes readable when the job is to clean up and fail, or -1. */
    int interruption;
    /* Warnings arise on every thread, so they come here and not to the context. */
    void (*on_warning)(const char *message);
    /* Lines that a build or a test has printed. */
    void (*on_text)(struct span text);
    /* Likewise, but as notes are: --quiet drops them. */
    void (*on_details)(struct span text);
};

/* The program, and its tests. */
struct subject_options {
    culprit_list source;
    culprit_list operands; /* further sources, as the shell makes of --source *.c */
    const char *build, *program;
    const char *tests, *ctest, *inputs;
    culprit_list only;
    culprit_list reference;
    const char *probes;

    /* For a project that is built and tested in its own way. Of those above, it takes only `build`
     * and `only`. */
    const char *project; /* its folder; or NULL */
    culprit_list test_command;
    culprit_list include, exclude;
    bool clean;
};

/* The weights of the topology score: the paper's C, T and E. These have no defaults here. */
struct topology_options {
    double class_weight, test_weight, threshold;
};

/* ---- Run and find: collect a program's spectrum, and rank it ---- */

/* Once, and up to three times if that takes hardly any time. */
#define RERUNS_AS_TIME_ALLOWS UINT64_MAX

struct run_options {
    struct subject_options subject;
    struct running_options running;
    culprit_list criterion;
    const char *results;
    const char *store; /* -o */
    const char *report;
    uint64_t reruns;
    culprit_list ignore_failures;

    /* NULL unless a person is to judge the tests. Each test goes to on_text, and this is then
     * called for lines of input until one is a verdict. */
    culprit_status (*ask)(struct buffer *answer, int interruption, culprit_error *error);

    const char *strategy;
    const char *first_level, *last_level;
    double min_score, percentile;
    struct topology_options topology;

    /* How to rank what was collected. The input's paths are not used, and the method may also be
     * "mutation". */
    const culprit_input *input;
    const culprit_rank_options *ranking;
    const char *since, *budget;
};

MUST_CHECK culprit_status collect_run(culprit_table **out, culprit_context *context,
                                      const struct run_options *options,
                                      const culprit_output *output, culprit_error *error);

/* The subject is a project. The output is the standard one, and its format may also be "editor". */
MUST_CHECK culprit_status collect_find(bool *tests_failed, culprit_context *context,
                                       const struct run_options *options,
                                       const culprit_output *output, culprit_error *error);

/* Appends the words of a line, split as a shell would. A word that starts with # ends it. */
MUST_CHECK culprit_status collect_split_words(struct names *words, struct span line,
                                              culprit_error *error);

/* Whether `mutate` is to take this folder for a project, and not for a SIR subject. */
bool collect_is_project(const char *folder);

/* ---- Mutate: make mutants, and find which tests kill them ---- */

struct mutate_options {
    struct subject_options subject; /* its one operand may be a SIR subject */
    const char *release;            /* of that: --select */
    struct running_options running;
    const char *folder; /* -o */
    const char *operators;
    uint64_t max, order;
    bool keeps_failures;
    uint64_t seed;          /* it has no default here */
    uint32_t shard, shards; /* as in a culprit_input */
    const culprit_cluster *cluster;
};

/* The table counts the mutants of each operator. */
MUST_CHECK culprit_status collect_mutate(culprit_table **out, culprit_context *context,
                                         const struct mutate_options *options,
                                         const culprit_output *output, culprit_error *error);

/* Appends one mutant's diff, from a folder that collect_mutate() has written. */
MUST_CHECK culprit_status collect_read_mutant(struct buffer *diff, const char *folder,
                                              const char *id, culprit_error *error);

/* ---- Sir: collect every faulty version of SIR subjects ---- */

struct sir_options {
    const culprit_input *input; /* only its paths, select and shard are used */
    struct running_options running;
    const char *store; /* -o; with a cluster, a folder for each shard's store */
    const char *tests, *inputs;
    culprit_list only, criterion;
    const char *build, *program;
    uint64_t order, max;
    uint64_t seed; /* it has no default here */
    bool keep_going, list, disagreements;
    const culprit_techniques *techniques; /* the method is "plain" or "mutation" */
    uint64_t budget;
    const culprit_cluster *cluster;
};

MUST_CHECK culprit_status collect_sir(culprit_table **out, culprit_context *context,
                                      const struct sir_options *options,
                                      const culprit_output *output, culprit_error *error);

/* ---- Topology: say from a project's shape whether dynamic code coverage should pay ---- */

/* `tests` is a number, a file of tests, or NULL to count the test classes. */
MUST_CHECK culprit_status collect_topology(culprit_table **out, culprit_context *context,
                                           culprit_list paths, const char *tests,
                                           const struct topology_options *options,
                                           const culprit_output *output, culprit_error *error);
