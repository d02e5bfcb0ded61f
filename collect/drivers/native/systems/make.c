#include "base/paths.h"
#include "collect/drivers/native/systems/system.h"
#include "collect/suite/words.h"
#include "engine/runtime/job.h"

static const char *const makefiles[] = {"GNUmakefile", "makefile", "Makefile"};

/* In order of preference. */
static const char *const test_targets[] = {"check",    "test",      "run-tests",  "run_tests",
                                           "runtests", "run-test",  "run_test",   "tests",
                                           "unittest", "unittests", "unit-tests", "unit_tests"};

bool is_make(const char *program)
{
    return is_among(base_name(program), "make gmake");
}

bool has_makefile(const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(makefiles); i++)
        if (has_file(folder, makefiles[i]))
            return true;
    return false;
}

const char *plain_make_target(culprit_list words)
{
    const char *target = NULL;
    if (!is_make(words[0]) && strcmp(base_name(words[0]), "ninja") != 0)
        return NULL;
    for (words++; *words; words++) {
        const struct span word = span_of(*words);
        if (span_is(word, "-C") && words[1])
            words++;
        else if (span_starts_with(word, "-j") || span_starts_with(word, "-C") ||
                 is_digit(**words) || is_among(*words, "-k -s"))
            continue;
        else if (target || **words == '-' || strchr(*words, '='))
            return NULL;
        else
            target = *words;
    }
    return target;
}

/* One that CMake or configure has generated does not count. */
static bool describes(const char *source)
{
    return has_makefile(source) && !has_file(source, "CMakeCache.txt");
}

static bool mentions_tests(const char *source)
{
    for (size_t i = 0; i < COUNT_OF(makefiles); i++)
        if (file_mentions(source, makefiles[i], "test") ||
            file_mentions(source, makefiles[i], "check"))
            return true;
    return false;
}

/* All that make knows, as it prints it. */
static culprit_status read_database(struct step *step, struct system_job *job, culprit_error *error)
{
    SCOPED_NAMES(words);
    TRY_MEMORY(add_words(&words, "env", "LC_ALL=C", "make", "-npq", ".DEFAULT"), error);
    return step_try(step, job->build, &words, job->folder, error);
}

/* The rest of the line that starts so. Its data is NULL if there is none. */
static struct span find_line(const struct step *database, const char *name, const char *separator)
{
    struct span previous = span_of("");
    for (struct span rest = buffer_span(&database->output); rest.size;) {
        const struct span whole = span_next_field(&rest, '\n');
        struct span line = whole;
        if (span_skip_prefix(&line, name) && span_skip_prefix(&line, separator) &&
            !span_is(previous, "# Not a target:"))
            return line;
        previous = whole;
    }
    return (struct span){0};
}

static bool has_prerequisite(struct span prerequisites, const char *target)
{
    while (prerequisites.size)
        if (span_is(span_next_field(&prerequisites, ' '), target))
            return true;
    return false;
}

static const char *find_test_target(const struct step *database)
{
    for (size_t i = 0; i < COUNT_OF(test_targets); i++)
        if (find_line(database, test_targets[i], ":").data)
            return test_targets[i];
    return NULL;
}

/* A compiler that the Makefile names by its path would escape the stand-ins. MAKEFLAGS overrules
 * it, in the user's own test command too. */
static culprit_status catch_compilers(struct system_job *job, const struct step *database,
                                      culprit_error *error)
{
    static const char *const variables[] = {"CC", "CXX"};
    SCOPED_BUFFER(flags);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        struct span value = find_line(database, variables[i], " = ");
        if (!value.data)
            value = find_line(database, variables[i], " := ");
        if (!span_starts_with(value, "/") || span_contains(value, job->project->workspace))
            continue;
        buffer_printf(&flags, " %s=culprit\\ cc", variables[i]);
        while (value.size) {
            const struct span word = span_next_field(&value, ' ');
            buffer_printf(&flags, "\\ %.*s", (int)word.size, word.data);
        }
    }
    if (flags.size)
        TRY_MEMORY(names_add_printf(&job->build->variables, "MAKEFLAGS=%s%s",
                                    span_of(getenv("MAKEFLAGS")).data, buffer_text(&flags)),
                   error);
    return CULPRIT_OK;
}

/* A test target may count on an earlier make, which also compiles on every core. But the default
 * goal may run the tests too, and a test command with flags of its own needs other objects. */
static culprit_status build(struct system_job *job, culprit_error *error)
{
    TRY(require_tool("make", "make", error));
    SCOPED_STEP(database);
    TRY(read_database(&database, job, error));
    TRY(catch_compilers(job, &database, error));
    const culprit_list given = job->project->test_command;
    const bool runs_make = list_count(given) && is_make(given[0]);
    const char *target = runs_make ? plain_make_target(given) : find_test_target(&database);
    SCOPED_FREE char *goal = span_copy(find_line(&database, ".DEFAULT_GOAL", " := "));
    TRY_MEMORY(goal, error);
    const bool goal_tests = target && (strcmp(goal, target) == 0 ||
                                       has_prerequisite(find_line(&database, goal, ":"), target));
    if ((runs_make && !target) || (goal_tests && (runs_make || !list_count(given))))
        return CULPRIT_OK;

    SCOPED_NAMES(words);
    SCOPED_STEP(parallel);
    TRY_MEMORY(add_words(&words, "make", "-k", job->jobs), error);
    TRY(step_try(&parallel, job->build, &words, job->folder, error));
    if (parallel.succeeded)
        return CULPRIT_OK;
    /* Many a Makefile works only one step at a time. */
    names_clear(&words);
    TRY_MEMORY(add_words(&words, "make", "-k"), error);
    return run_build_that_may_test(job, &words, job->folder, "make", error);
}

static bool is_own_test_command(culprit_list words)
{
    (void)words;
    return false;
}

/* A target that is also a file would run the tests only once, so that file is removed first. */
static culprit_status list_tests(struct suite *suite, struct system_job *job, culprit_error *error)
{
    SCOPED_STEP(database);
    TRY(read_database(&database, job, error));
    const char *target = find_test_target(&database);
    if (!target)
        return CULPRIT_OK;
    const bool is_phony = has_prerequisite(find_line(&database, ".PHONY", ":"), target);
    SCOPED_FREE char *name = text_printf("make %s", target);
    SCOPED_FREE char *script =
        text_printf("[ -d %s ] || rm -f %s; make -k %s", target, target, target);
    SCOPED_NAMES(words);
    TRY_MEMORY(name && script, error);
    TRY_MEMORY(is_phony ? add_words(&words, "make", "-k", target)
                        : add_words(&words, "/bin/sh", "-c", script),
               error);
    job_note("testing with '%s'", name);
    return add_test_command(suite, job, name, &words, job->folder, error);
}

const struct build_system make_system = {
    .name = "Make",
    .tools = "make gmake",
    .builds_in_source = true,
    .describes = describes,
    .mentions_tests = mentions_tests,
    .build = build,
    .is_own_test_command = is_own_test_command,
    .list_tests = list_tests,
};
