/* Flags that would do nothing beside the others. Someone who gives one expects something of it. */
#include "cli/command.h"
#include "cli/console.h"

/* A later value would silently take the place of these, where users may expect both to count. */
static culprit_status check_given_once(const struct arguments *arguments, culprit_error *error)
{
    static const enum option single[] = {
        OPTION_TESTS,        OPTION_CTEST,       OPTION_INPUTS,       OPTION_BUILD,
        OPTION_PROGRAM,      OPTION_PROBES,      OPTION_TRUTH,        OPTION_KILLS,
        OPTION_SHOW,         OPTION_OPERATORS,   OPTION_BASELINE,     OPTION_SOURCE_ROOT,
        OPTION_SIR_BUILD,    OPTION_SIR_PROGRAM, OPTION_RELEASE,      OPTION_FAILURES,
        OPTION_MODEL,        OPTION_SINCE,       OPTION_MUTANT_KILLS, OPTION_TOP_N,
        OPTION_PRECISION_AT, OPTION_RECALL_AT,   OPTION_PIVOT,        OPTION_COLUMNS};
    for (size_t i = 0; i < COUNT_OF(single); i++) {
        const text_list *given = &arguments->texts[single[i]];
        for (size_t later = 1; later < given->count; later++)
            if (strcmp(given->items[0], given->items[later]) != 0)
                return fail_argument(error, "--%s is given as both '%s' and '%s'; it takes one",
                                     option_specs[single[i]].name, given->items[0],
                                     given->items[later]);
    }
    return CULPRIT_OK;
}

/* `mode` turns a command into another, which takes only the `allowed` flags. */
static culprit_status check_mode(const struct arguments *arguments, enum option mode,
                                 const enum option *allowed, culprit_error *error)
{
    if (!option_given(arguments, mode))
        return CULPRIT_OK;
    for (enum option option = OPTION_END + 1; option < OPTIONS; option++) {
        const enum option *match = allowed;
        while (*match && *match != option)
            match++;
        if (!*match && option != mode && option_given(arguments, option))
            return fail_argument(error, "--%s does nothing with --%s; drop it",
                                 option_specs[option].name, option_specs[mode].name);
    }
    return CULPRIT_OK;
}

static culprit_status check_needs(const struct arguments *arguments, const struct command *command,
                                  culprit_error *error)
{
    const bool builds = command == &command_sir || command == &command_find ||
                        command == &command_mutate || option_given(arguments, OPTION_SOURCE) ||
                        option_given(arguments, OPTION_BUILD) ||
                        option_given(arguments, OPTION_REFERENCE);
    const bool weighs_topology =
        command == &command_topology || option_is(arguments, OPTION_STRATEGY, "auto");
    const bool may_zoom =
        option_number(arguments, OPTION_STRATEGY, 0) || option_number(arguments, OPTION_REPLAY, 0);
    const bool picks_mutants =
        option_given(arguments, OPTION_MAX) || option_number(arguments, OPTION_ORDER, 1) > 1;
    const bool combines_faults = option_number(arguments, OPTION_SIR_ORDER, 1) > 1;
    const struct {
        enum option option;
        bool applies;
        const char *needs;
    } rules[] = {
        {OPTION_STORE_FORMAT,
         option_given(arguments, OPTION_OUTPUT_STORE) || command == &command_mutate, "-o STORE.h5"},
        /* The library would take a 0 for no value. */
        {OPTION_MIN_SCORE, may_zoom, "--strategy dcc"},
        {OPTION_PERCENTILE, may_zoom, "--strategy dcc"},
        {OPTION_SEED, command != &command_mutate || picks_mutants,
         "--max or --order, since every mutant is made without them"},
        {OPTION_SEED, command != &command_sir || combines_faults, "--order 2 or more"},
        {OPTION_SIR_MAX, combines_faults,
         "--order 2 or more; --select chooses among single faults"},
        {OPTION_SHARD, !option_given(arguments, OPTION_LIST),
         "versions to build; drop it or --list"},
        {OPTION_MPI, !option_given(arguments, OPTION_LIST), "versions to build; drop it or --list"},
        {OPTION_CLASS_WEIGHT, weighs_topology, "--strategy auto"},
        {OPTION_TEST_WEIGHT, weighs_topology, "--strategy auto"},
        {OPTION_THRESHOLD, weighs_topology, "--strategy auto"},
        {OPTION_OPTIMIZE, builds, "--source or --build, since the program is built already"},
        {OPTION_PROBES, builds, "--source or --build; or give it to 'culprit cc'"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (option_given(arguments, rules[i].option) && !rules[i].applies)
            return fail_argument(error, "--%s needs %s", option_specs[rules[i].option].name,
                                 rules[i].needs);
    return CULPRIT_OK;
}

/* This changes no figure, and scripts give one set of flags to several formats. */
static void warn_of_idle_source_root(const struct arguments *arguments)
{
    const bool shows_sources = !option_given(arguments, OPTION_RANKING_FORMAT) ||
                               option_is(arguments, OPTION_RANKING_FORMAT, "table") ||
                               option_is(arguments, OPTION_RANKING_FORMAT, "sarif") ||
                               option_given(arguments, OPTION_REPORT) ||
                               option_given(arguments, OPTION_WIDE) ||
                               option_is(arguments, OPTION_LEVEL, "function") ||
                               option_is(arguments, OPTION_METHOD, "evidence") ||
                               option_is(arguments, OPTION_RUN_METHOD, "evidence") ||
                               option_is(arguments, OPTION_RUN_METHOD, "mutation");
    if (option_given(arguments, OPTION_SOURCE_ROOT) && !shows_sources)
        say_warning("--source-root does nothing here: only a plain table, SARIF, reports, --level "
                    "function and "
                    "--method evidence use the sources");
}

culprit_status check_flags_apply(const struct arguments *arguments, const struct command *command,
                                 culprit_error *error)
{
    TRY(check_given_once(arguments, error));
    TRY(check_mode(arguments, OPTION_MACHINE, (const enum option[]){TABLE_OPTIONS, COMMON_OPTIONS},
                   error));
    TRY(check_mode(arguments, OPTION_SHOW,
                   (const enum option[]){OPTION_OUTPUT_FOLDER, COMMON_OPTIONS}, error));
    TRY(check_needs(arguments, command, error));
    const uint64_t jobs = option_number(arguments, OPTION_JOBS, 0);
    if (jobs && option_number(arguments, OPTION_THREADS, jobs) != jobs)
        return fail_argument(error, "--jobs and --threads set the same thing; choose one");
    warn_of_idle_source_root(arguments);
    return CULPRIT_OK;
}
