#include "cli/command.h"
#include "cli/console.h"
#include "cli/flags_file.h"
#include "collect/compiler.h"

#include <H5PLpublic.h>
#include <H5public.h>
#include <malloc.h>
#include <stdio.h>

const struct command *command_at(size_t index)
{
    static const struct command *const commands[] = {
        &command_find,    &command_run,    &command_rank,     &command_report,   &command_eval,
        &command_compare, &command_learn,  &command_import,   &command_info,     &command_export,
        &command_verify,  &command_merge,  &command_formulas, &command_topology, &command_sir,
        &command_mutate,  &command_suites, &command_cc,
    };
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

static const struct command *find_command(const char *name)
{
    struct suggestion suggestion = {.typed = span_of(name)};
    for (size_t i = 0; command_at(i); i++) {
        if (strcmp(command_at(i)->name, name) == 0)
            return command_at(i);
        suggestion_consider(&suggestion, command_at(i)->name);
    }
    suggestion_consider(&suggestion, name[0] == '-' ? "--help" : "help");
    suggestion_consider(&suggestion, "--version");
    if (suggestion.best)
        say_error("unknown command '%s'; did you mean '%s'?", name, suggestion.best);
    else
        say_error("unknown command '%s'; 'culprit --help' lists them", name);
    return NULL;
}

/* A store must not make HDF5 load plugins, and unlike a call, its variable costs no start-up.
 * hwloc's plugins look for graphics cards, and take 10 ms to load. */
static struct {
    const char *name, *value;
    bool overrules;
    const char *users; /* NULL if it was not set */
} own_variables[] = {{.name = "HDF5_PLUGIN_PRELOAD", .value = "::", .overrules = true},
                     {.name = "HWLOC_PLUGINS_PATH", .value = ""}};

/* For the builds and tests that a command starts. HDF5 is told by a call instead, and hwloc
 * reads its variable when it is asked about the machine. */
static void restore_variables(culprit_context *context)
{
    H5PLset_loading_state(0);
    culprit_table *machine = NULL;
    if (culprit_context_table(&machine, context, "machine", NULL, NULL) == CULPRIT_OK)
        culprit_table_free(machine);
    for (size_t i = 0; i < COUNT_OF(own_variables); i++) {
        if (own_variables[i].users)
            setenv(own_variables[i].name, own_variables[i].users, 1);
        else
            unsetenv(own_variables[i].name);
    }
}

static void prepare_process(void)
{
    /* HDF5's exit handler crashes after a failed close. */
    H5dont_atexit();
    for (size_t i = 0; i < COUNT_OF(own_variables); i++) {
        own_variables[i].users = getenv(own_variables[i].name);
        setenv(own_variables[i].name, own_variables[i].value, own_variables[i].overrules);
    }
#ifdef __GLIBC__
    /* Each version needs much the same memory as the last, so keep it instead of faulting it in. */
    mallopt(M_MMAP_THRESHOLD, 16 * MIB);
    mallopt(M_TRIM_THRESHOLD, 32 * MIB);
    mallopt(M_TOP_PAD, 8 * MIB);
    mallopt(M_MXFAST, 0); /* or each large allocation first tidies up after the small ones */
#endif
}

static culprit_status invoke(const struct command *command, struct invocation *invocation,
                             int count, char **words)
{
    struct arguments *arguments = &invocation->arguments;
    TRY(arguments_parse(arguments, command->options, count, words, invocation->error));
    if (option_given(arguments, OPTION_HELP)) {
        print_command_help(command);
        return CULPRIT_OK;
    }
    if (command == &command_find)
        TRY(take_flags_file(arguments, command->options, invocation->error));
    culprit_options options = CULPRIT_OPTIONS_INIT;
    options.memory = option_number(arguments, OPTION_MEMORY, 0);
    options.kernel = option_text(arguments, OPTION_KERNEL);
    options.store_format = option_is(arguments, OPTION_STORE_FORMAT, "1");
    const uint64_t threads =
        option_number(arguments, OPTION_JOBS, option_number(arguments, OPTION_THREADS, 0));
    options.threads = (uint32_t)MIN(threads, UINT32_MAX);
    const bool starts_programs = command == &command_find || command == &command_run ||
                                 command == &command_sir || command == &command_mutate;
    /* A pinned thread would pin the builds and tests that it starts. */
    options.pin_threads = !starts_programs;
    console_begin(&options, option_given(arguments, OPTION_QUIET));
    TRY(cluster_begin(&invocation->cluster, arguments, &options, invocation->error));
    TRY(culprit_context_new(&invocation->context, &options, invocation->error));
    if (starts_programs)
        restore_variables(invocation->context);
    invocation_take_flags(invocation);
    TRY(check_flags_apply(arguments, command, invocation->error));
    return command->run(invocation);
}

static int run_command(const struct command *command, int count, char **words)
{
    culprit_error error = {0};
    struct invocation invocation = {.error = &error};
    const culprit_status status =
        cluster_end(&invocation.cluster, invoke(command, &invocation, count, words), &error);
    console_clear();
    if (status != CULPRIT_OK && *error.message && !was_interrupted())
        say_error("%s", error.message);
    if (status == CULPRIT_BAD_ARGUMENT && *error.message)
        fprintf(stderr, "usage: culprit %s %s; see 'culprit %s --help'\n", command->name,
                command->operands, command->name);
    cluster_leave(&invocation.cluster);
    culprit_context_free(invocation.context);
    arguments_release(&invocation.arguments);
    end_if_interrupted();
    return status == CULPRIT_OK             ? invocation.exit_status
           : status == CULPRIT_BAD_ARGUMENT ? EXIT_USAGE
                                            : EXIT_FAILURE;
}

static int run_help(const char *topic)
{
    if (!topic) {
        print_overview();
    } else if (strcmp(topic, "inputs") == 0) {
        culprit_error error;
        if (print_input_help(&error) != CULPRIT_OK) {
            say_error("%s", error.message);
            return EXIT_FAILURE;
        }
    } else if (strcmp(topic, "man") == 0) {
        print_man_page();
    } else if (strcmp(topic, "completion") == 0) {
        print_completion();
    } else {
        const struct command *command = find_command(topic);
        if (!command)
            return EXIT_USAGE;
        print_command_help(command);
    }
    return EXIT_SUCCESS;
}

static int dispatch(int count, char **words)
{
    if (count < 2) {
        print_overview();
        return EXIT_USAGE;
    }
    const struct span first = span_of(words[1]);
    if (span_is(first, "help") || span_is(first, "--help") || span_is(first, "-h"))
        return run_help(words[2]);
    if (span_is(first, "--version")) {
        printf("culprit %s\n", culprit_version());
        return EXIT_SUCCESS;
    }
    const struct command *command = find_command(words[1]);
    if (!command)
        return EXIT_USAGE;
    return command->run ? run_command(command, count - 2, words + 2)
                        : command->run_on_words(count - 2, words + 2);
}

int main(int count, char **words)
{
    if (count && is_stand_in(words[0]))
        return run_as_stand_in(count, words);
    prepare_process();
    const int status = dispatch(count, words);
    if (fflush(stdout) != 0) {
        perror("culprit: error: cannot write the standard output");
        return EXIT_FAILURE;
    }
    return status;
}
