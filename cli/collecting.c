#include "cli/collecting.h"

#include "cli/console.h"

static void on_warning(const char *message)
{
    say_warning("%s", message);
}

struct running_options chosen_running(const struct arguments *arguments)
{
    return (struct running_options){
        .cflags = option_list(arguments, OPTION_CFLAGS),
        .empty_headers = option_list(arguments, OPTION_EMPTY_HEADER),
        .timeout = option_real(arguments, OPTION_TIMEOUT, 0),
        .max_output = option_number(arguments, OPTION_MAX_OUTPUT, 0),
        .max_memory = option_number(arguments, OPTION_MAX_MEMORY, 0),
        .spawn = option_given(arguments, OPTION_SPAWN),
        .optimize = option_given(arguments, OPTION_OPTIMIZE),
        .interruption = defer_interrupts(),
        .on_warning = on_warning,
        .on_text = say_text,
        .on_details = say_details,
    };
}

struct subject_options chosen_subject(const struct arguments *arguments)
{
    return (struct subject_options){
        .source = option_list(arguments, OPTION_SOURCE),
        .operands = arguments->inputs.items,
        .build = option_text(arguments, OPTION_BUILD),
        .program = option_text(arguments, OPTION_PROGRAM),
        .tests = option_text(arguments, OPTION_TESTS),
        .ctest = option_text(arguments, OPTION_CTEST),
        .inputs = option_text(arguments, OPTION_INPUTS),
        .only = option_list(arguments, OPTION_ONLY),
        .reference = option_list(arguments, OPTION_REFERENCE),
        .probes = option_text(arguments, OPTION_PROBES),
    };
}

culprit_status choose_project(struct subject_options *subject, const struct arguments *arguments,
                              culprit_error *error)
{
    const size_t operands = operands_before_separator(arguments);
    if (operands > 1)
        return fail_argument(error,
                             "unexpected '%s'; name one folder, and put the test command after --",
                             arguments->inputs.items[1]);
    if (arguments->has_separator && operands == arguments->inputs.count)
        return fail_argument(error, "-- needs the test command after it");
    subject->project = operands ? arguments->inputs.items[0] : ".";
    subject->operands = NULL;
    subject->test_command = arguments->has_separator ? arguments->inputs.items + operands : NULL;
    subject->include = option_list(arguments, OPTION_INCLUDE_CODE);
    subject->exclude = option_list(arguments, OPTION_EXCLUDE_CODE);
    subject->clean = option_given(arguments, OPTION_CLEAN);
    return CULPRIT_OK;
}

struct run_options chosen_run(struct invocation *invocation, culprit_rank_options *ranking)
{
    const struct arguments *arguments = &invocation->arguments;
    invocation->techniques.method = option_text(arguments, OPTION_RUN_METHOD);
    *ranking = chosen_ranking(invocation);
    return (struct run_options){
        .subject = chosen_subject(arguments),
        .running = chosen_running(arguments),
        .criterion = option_list(arguments, OPTION_CRITERION),
        .results = option_text(arguments, OPTION_RESULTS),
        .store = option_text(arguments, OPTION_OUTPUT_STORE),
        .report = option_text(arguments, OPTION_REPORT),
        .reruns = option_number(arguments, OPTION_RERUNS, 0),
        .ignore_failures = option_list(arguments, OPTION_IGNORE_FAILURES),
        .strategy = option_text(arguments, OPTION_STRATEGY),
        .first_level = option_text(arguments, OPTION_FIRST_LEVEL),
        .last_level = option_text(arguments, OPTION_LAST_LEVEL),
        .min_score = option_real(arguments, OPTION_MIN_SCORE, 0),
        .percentile = option_real(arguments, OPTION_PERCENTILE, 0),
        .topology = chosen_topology(arguments),
        .input = &invocation->input,
        .ranking = ranking,
        .since = option_text(arguments, OPTION_SINCE),
        .budget = option_text(arguments, OPTION_BUDGET),
    };
}

struct topology_options chosen_topology(const struct arguments *arguments)
{
    return (struct topology_options){
        .class_weight = option_real(arguments, OPTION_CLASS_WEIGHT, 100),
        .test_weight = option_real(arguments, OPTION_TEST_WEIGHT, 50),
        .threshold = option_real(arguments, OPTION_THRESHOLD, 1),
    };
}
