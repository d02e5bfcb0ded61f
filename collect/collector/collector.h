/* A collector builds, probes, runs and mutates the programs of one language or runtime.
 *
 * Strategies are written once, against this header. They see source files, probes and outcomes,
 * and never learn how a program is compiled or how many processes its tests take. A driver is the
 * code that implements a collector: it fills a `struct driver`, and begins its own structs for the
 * collector and for a build with the ones here.
 *
 * Several threads may call one collector at once, to make different builds or to run batches. */
#pragma once

#include "collect/collector/components.h"
#include "collect/collector/mutant.h"
#include "collect/collector/plan.h"
#include "collect/project/project.h"

/* How to get a program: from sources, by a command, from a project's private copy, or in none of
 * these ways if it has been built already. */
struct recipe {
    struct names sources;
    struct names flags;       /* a command's compilers get them only if it has a private folder */
    const char *command;      /* for the shell */
    const char *program;      /* what the command makes; NULL if each test names its own */
    const char *build_folder; /* of a build system that can list the tests; or NULL */
    char *private_folder;     /* where the command runs, if not in the user's; removed with this */
    bool hides_failure;       /* the compiler's messages are not shown */
    const struct project *project; /* opened by the driver; or NULL */

    /* For every build, whatever its plan. */
    struct scope scope;
    enum case_search cases;
    bool records_stacks;
};

void recipe_release(struct recipe *recipe);

struct collector {
    const struct driver *driver;
    struct session *session;
};

/* A program with probes. */
struct build {
    struct collector *collector;
    const struct recipe *recipe; /* it must outlive the build */
    char *name;                  /* the program's, as its tests see it; NULL if it has none */
    const char *probing_advice;  /* what to tell the user if the tests ran no probes */
    struct buffer messages;      /* what it printed, if it failed */
    /* The files with code that are outside the scope, by role. They are absolute. */
    struct name_set left_out[CODE_ROLES];
};

/* What a driver finds out about a mutant while it builds its group. */
struct group_member {
    bool is_invalid;      /* it does not compile, and was left out */
    bool needs_own_build; /* it would not behave as it should beside others, and was left out */
    bool is_scouted;      /* the scout marks it in each test that could tell it from the original */
};

/* Mutants that are built together. Mutant i is variant i + 1 of the build. If there are
 * several, variant count + 1 is the scout, which behaves as the original. */
struct mutant_group {
    const struct mutant *mutants;
    size_t count;
    bool probes_lines;
    struct group_member *members; /* of each; they start as zeros */
};

struct wanted_mutations {
    const struct components *lines;
    const bool *is_line_wanted; /* NULL for all. A driver may find those of whole files even so */
    unsigned operators;         /* a bit for each */
};

/* Whether this is the first line of a file that has a wanted one. */
bool begins_wanted_file(const struct wanted_mutations *wanted, size_t line);

/* Where a faulty version differs from the correct program. */
struct fault_lines {
    VECTOR(uint32_t) components; /* in order, and each once */
    struct names elsewhere;      /* as path:line, the changes that no component stands for */
};

void fault_lines_release(struct fault_lines *found);

/* A function that makes a build may set *out even when it fails, and the caller then frees it. A
 * program that does not compile is CULPRIT_BAD_INPUT. */
struct driver {
    bool lacks_branches; /* it probes only lines and functions */
    bool lacks_topology; /* strategies/shape.h cannot count the classes of its language */

    /* Finds how a project is built, and brings its private copy up to date. */
    culprit_status (*open_project)(struct project *project, struct collector *collector,
                                   culprit_error *error);

    /* Builds a program with the probes of a plan. */
    culprit_status (*build)(struct build **out, struct collector *collector,
                            const struct recipe *recipe, const struct plan *plan,
                            culprit_error *error);

    /* Lists the project's own tests. It is not called if the user gives a file of tests. It is
     * NULL in a driver that learns of tests only from find_cases(). */
    culprit_status (*list_tests)(struct suite *suite, struct build *build, culprit_error *error);

    /* Fills the outcome of each test of the batch. There is a zeroed one for every test of the
     * suite. A test that fails, crashes or hangs is an outcome, and not an error. */
    culprit_status (*run)(struct outcomes *outcomes, const struct build *build,
                          const struct test_batch *batch, culprit_error *error);

    /* For a recipe that wants cases, in place of the first run of all tests. The cases that they
     * turn out to have take their place in the suite, and `outcomes` gets one for each. */
    culprit_status (*find_cases)(struct outcomes *outcomes, struct suite *suite,
                                 struct build *build, const struct test_batch *batch,
                                 culprit_error *error);

    /* Says what the bits of the outcomes stand for. It is called after the tests have run, since a
     * driver may learn of code only when a test loads it. */
    culprit_status (*list_probes)(struct probe_list *list, const struct build *build,
                                  enum criterion criterion, culprit_error *error);

    /* Finds the mutations on a build's lines. */
    culprit_status (*find_mutations)(struct mutations *mutations, struct build *build,
                                     const struct wanted_mutations *wanted, culprit_error *error);

    /* How many of these mutants, from the first on, are best built together: at least one. */
    size_t (*group_size)(const struct mutant *mutants, size_t count, bool probes_lines);

    /* Builds a group of mutants of `original`, counting loops. It marks those that it can tell will
     * not compile. If the build fails even so, the caller tries smaller groups. */
    culprit_status (*build_mutants)(struct build **out, const struct build *original,
                                    struct mutant_group *group, culprit_error *error);

    /* Compares the sources of a faulty build, whose lines these are, with the correct ones. Only
     * the native driver has it. */
    culprit_status (*find_fault_lines)(struct fault_lines *found, const struct build *faulty,
                                       const struct components *lines, const struct recipe *correct,
                                       culprit_error *error);

    /* Neither frees what is in a `struct build`. The collector is freed last, and ends its
     * processes. */
    void (*free_build)(struct build *build);
    void (*free_collector)(struct collector *collector);
};

/* Both take NULL. */
void collector_free(struct collector *collector);
void build_free(struct build *build);

DEFINE_DROP(build, struct build)
#define SCOPED_BUILD(name) SCOPED(build_drop) struct build *name = NULL /* NOLINT */

static inline const struct driver *driver_of(const struct build *build)
{
    return build->collector->driver;
}

static inline culprit_status build_new(struct build **out, struct collector *collector,
                                       const struct recipe *recipe, const struct plan *plan,
                                       culprit_error *error)
{
    return collector->driver->build(out, collector, recipe, plan, error);
}

/* A program may print its own name, so builds whose outputs are compared must have the same one.
 * NULL keeps the name that it has. */
MUST_CHECK culprit_status build_rename(struct build *build, const char *name, culprit_error *error);

/* `outcomes` starts as {0}, and gets one for every test of the suite. */
MUST_CHECK culprit_status build_run(struct outcomes *outcomes, const struct build *build,
                                    const struct test_batch *batch, culprit_error *error);

/* components_make() and components_project(), on the probes of a build whose tests have run. */
MUST_CHECK culprit_status build_components(struct components *components, const struct build *build,
                                           enum criterion criterion, const char *folder,
                                           culprit_error *error);
MUST_CHECK culprit_status build_projection(struct projection *out, const struct build *build,
                                           const struct components *components,
                                           culprit_error *error);
