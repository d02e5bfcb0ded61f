#include "base/paths.h"
#include "base/printable.h"
#include "cli/collecting.h"

#include <stdio.h>
#include <unistd.h>

static culprit_status show_mutant(const char *folder, const char *id, culprit_error *error)
{
    SCOPED_BUFFER(diff);
    SCOPED_BUFFER(escaped);
    TRY(collect_read_mutant(&diff, folder, id, error));
    struct span shown = buffer_span(&diff);
    if (isatty(STDOUT_FILENO)) {
        escape_lines(&escaped, shown);
        shown = buffer_span(&escaped);
    }
    fwrite(shown.data, 1, shown.size, stdout);
    return CULPRIT_OK;
}

static bool names_project(const struct arguments *arguments)
{
    if (option_given(arguments, OPTION_SOURCE))
        return false;
    return operands_before_separator(arguments)
               ? collect_is_project(arguments->inputs.items[0])
               : arguments->inputs.count && !is_folder(arguments->inputs.items[0]);
}

static culprit_status check_project_flags(const struct arguments *arguments, bool is_project,
                                          culprit_error *error)
{
    static const enum option for_project[] = {OPTION_CLEAN, SCOPE_OPTIONS, OPTION_END};
    static const enum option for_others[] = {OPTION_PROGRAM, OPTION_TESTS,     OPTION_CTEST,
                                             OPTION_INPUTS,  OPTION_REFERENCE, OPTION_PROBES,
                                             OPTION_CFLAGS,  OPTION_SPAWN,     OPTION_END};
    for (const enum option *option = is_project ? for_others : for_project; *option; option++)
        if (option_given(arguments, *option))
            return fail_argument(
                error,
                is_project ? "--%s does not go with a project's folder, which has its own tests; "
                             "a SIR subject has versions.alt"
                           : "--%s needs the folder of a project",
                option_specs[*option].name);
    return CULPRIT_OK;
}

static culprit_status run_mutate(struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    const char *folder = option_text(arguments, OPTION_OUTPUT_FOLDER);
    const char *shown = option_text(arguments, OPTION_SHOW);
    if (shown && (folder || arguments->inputs.count))
        return show_mutant(folder ? folder : arguments->inputs.items[0], shown, invocation->error);
    struct mutate_options options = {
        .subject = chosen_subject(arguments),
        .release = option_text(arguments, OPTION_RELEASE),
        .running = chosen_running(arguments),
        .folder = folder,
        .operators = option_text(arguments, OPTION_OPERATORS),
        .max = option_number(arguments, OPTION_MAX, 0),
        .order = option_number(arguments, OPTION_ORDER, 0),
        .keeps_failures = option_given(arguments, OPTION_KEEP_FAILURES),
        .seed = option_number(arguments, OPTION_SEED, 1),
        .shard = invocation->cluster.shard,
        .shards = invocation->cluster.shards,
        .cluster = cluster_for_library(&invocation->cluster),
    };
    if (names_project(arguments))
        TRY(choose_project(&options.subject, arguments, invocation->error));
    TRY(check_project_flags(arguments, options.subject.project, invocation->error));
    return collect_mutate(NULL, invocation->context, &options, &invocation->output,
                          invocation->error);
}

const struct command command_mutate = {
    .name = "mutate",
    .operands =
        "(PROJECT | SUBJECT | --source FILE... | --build COMMAND) [--tests FILE | --ctest DIR] -o "
        "DIR [OPTIONS] [-- TEST COMMAND]",
    .summary = "make mutants of a C, C++, Java or Python program, and find which tests kill them",
    .details = "Takes a project's folder as 'find' does, a program and tests as 'run' does, or the "
               "folder of a SIR subject. Writes "
               "mutants.csv, kills.csv, pool.h5 "
               "(the program's block, branch and predicate "
               "spectra, for 'suites'), and mutants.h5 (each killed mutant as a version with its "
               "fault, for 'eval'). A mutant that crashes or loops is killed too. After an "
               "interruption, the same command goes on where it stopped.",
    .example = "--source calc.c --tests universe -o calc-mutants",
    .options =
        (const enum option[]){SUBJECT_OPTIONS, OPTION_CLEAN, SCOPE_OPTIONS, OPTION_OUTPUT_FOLDER,
                              OPTION_STORE_FORMAT, OPTION_OPERATORS, OPTION_MAX, OPTION_ORDER,
                              OPTION_KEEP_FAILURES, OPTION_SEED, OPTION_SHOW, OPTION_RELEASE,
                              OPTION_EMPTY_HEADER, RUNNING_OPTIONS, CLUSTER_OPTIONS, OPTION_FORMAT,
                              COMMON_OPTIONS},
    .run = run_mutate,
};
