#include "base/paths.h"
#include "collect/drivers/native/systems/cmake_cache.h"
#include "collect/drivers/native/systems/ctest.h"
#include "collect/drivers/native/systems/system.h"
#include "collect/suite/words.h"
#include "engine/runtime/job.h"

#define CONFIGURED "cmake-configured"

static bool describes(const char *source)
{
    return has_file(source, "CMakeLists.txt");
}

static bool mentions_tests(const char *source)
{
    return file_mentions(source, "CMakeLists.txt", "test");
}

/* The rest of CMake's own entries, and all paths that it has found, are found again. */
static bool is_users_choice(const struct cache_entry *entry)
{
    static const char own[] =
        "CMAKE_BUILD_TYPE CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS "
        "CMAKE_SHARED_LINKER_FLAGS "
        "CMAKE_C_STANDARD CMAKE_CXX_STANDARD CMAKE_PREFIX_PATH CMAKE_MODULE_PATH "
        "CMAKE_TOOLCHAIN_FILE "
        "CMAKE_UNITY_BUILD CMAKE_CONFIGURATION_TYPES CMAKE_POLICY_VERSION_MINIMUM "
        "CMAKE_POSITION_INDEPENDENT_CODE";
    if (span_starts_with(entry->name, "CMAKE_"))
        return is_among_caseless(entry->name, own) && !span_is(entry->type, "INTERNAL");
    const bool is_package =
        span_ends_with(entry->name, "_DIR") || span_ends_with(entry->name, "_ROOT");
    if (is_package && span_is(entry->type, "PATH"))
        return entry->value.size && !span_ends_with(entry->value, "NOTFOUND");
    return is_among_caseless(entry->type, "BOOL STRING UNINITIALIZED");
}

static bool add_downloads(struct names *options, const char *folder)
{
    SCOPED_FREE char *downloads = path_join(folder, "_deps");
    SCOPED_NAMES(sources);
    bool added = downloads && list_folder(&sources, downloads, "*-src");
    for (size_t i = 0; added && i < names_count(&sources); i++) {
        const char *path = names_at(&sources, i);
        SCOPED_BUFFER(option);
        buffer_append_text(&option, "-DFETCHCONTENT_SOURCE_DIR_");
        for (const char *at = base_name(path); strcmp(at, "-src") != 0; at++)
            buffer_append_char(&option, (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at));
        buffer_printf(&option, "=%s", path);
        added = !option.failed && names_add(options, buffer_span(&option));
    }
    return added;
}

static culprit_status read_options(struct layout *layout, const char *folder, culprit_error *error)
{
    SCOPED_BUFFER(cache);
    TRY(cache_read(&cache, folder, error));
    for (struct cache_entry entry = {0}; cache_next(&entry, &cache);) {
        const bool is_cxx = span_is(entry.name, "CMAKE_CXX_COMPILER");
        const bool is_ours = span_contains(entry.value, "/compilers/");
        if (span_is(entry.name, "CMAKE_GENERATOR"))
            TRY_MEMORY(names_add_printf(&layout->options, "-G%.*s", SPAN_ARGS(entry.value)), error);
        else if ((is_cxx || span_is(entry.name, "CMAKE_C_COMPILER")) && !is_ours &&
                 !layout->compilers[is_cxx])
            TRY_MEMORY(layout->compilers[is_cxx] = span_copy(entry.value), error);
        else if (is_users_choice(&entry))
            TRY_MEMORY(
                names_add_printf(&layout->options, "-D%.*s", (int)entry.line.size, entry.line.data),
                error);
    }
    TRY_MEMORY(add_downloads(&layout->options, folder), error);
    return CULPRIT_OK;
}

static bool switches_documents_on(struct span option)
{
    return name_has_word(option, "doc docs documentation doxygen man manpages") &&
           !name_has_word(option, "no without disable skip");
}

/* A variable that the top file only tests, as in if(ENABLE_TESTS), is off and not in the cache. */
static culprit_status add_undeclared_options(struct buffer *cache, const struct system_job *job,
                                             culprit_error *error)
{
    SCOPED_FREE char *path = path_join(job->source, "CMakeLists.txt");
    SCOPED_BUFFER(text);
    TRY_MEMORY(path, error);
    TRY(read_whole_file(&text, path, 64 * MIB, error));
    for (struct span rest = buffer_span(&text); rest.size;) {
        struct span line = span_next_field(&rest, '\n');
        const struct span command = span_trim(span_next_field(&line, '('));
        SCOPED_FREE char *name = span_copy(span_trim(span_next_field(&line, ')')));
        TRY_MEMORY(name, error);
        if (is_among_caseless(command, "if") && !strpbrk(name, " $\"") &&
            !cache_value(cache, name).size)
            buffer_printf(cache, "\n%s:BOOL=OFF", name);
    }
    TRY_MEMORY(!cache->failed, error);
    return CULPRIT_OK;
}

/* Adds a flag for each such option that does not have this value, and says so. */
static culprit_status switch_options(struct names *words, const struct system_job *job,
                                     bool (*is_wanted)(struct span option), bool value,
                                     const char *reason, culprit_error *error)
{
    SCOPED_BUFFER(cache);
    SCOPED_BUFFER(flags);
    TRY(cache_read(&cache, job->folder, error));
    TRY(add_undeclared_options(&cache, job, error));
    for (struct cache_entry entry = {0}; cache_next(&entry, &cache);) {
        if (!span_is(entry.type, "BOOL") || !is_wanted(entry.name) ||
            cache_is_true(entry.value) == value)
            continue;
        TRY_MEMORY(
            names_add_printf(words, "-D%.*s=%s", SPAN_ARGS(entry.name), value ? "ON" : "OFF"),
            error);
        buffer_printf(&flags, " %s", names_at(words, names_count(words) - 1));
    }
    if (flags.size)
        job_note("%s, so it gets%s", reason, buffer_text(&flags));
    return CULPRIT_OK;
}

/* Documentation often needs tools that are missing, and tests are often off unless asked for. */
static culprit_status configure(struct system_job *job, culprit_error *error)
{
    SCOPED_NAMES(words);
    SCOPED_STEP(step);
    TRY_MEMORY(add_words(&words, "cmake", "-S", job->source, "-B", job->folder), error);
    if (is_step_done(job, CONFIGURED))
        return step_run(job->build, &words, job->source, "cmake", error);
    TRY_MEMORY(add_options(&words, job), error);
    TRY(step_try(&step, job->build, &words, job->source, error));
    size_t count = names_count(&words);
    if (!step.succeeded && span_contains(buffer_span(&step.output), "CMAKE_POLICY_VERSION_MINIMUM"))
        TRY_MEMORY(add_words(&words, "-DCMAKE_POLICY_VERSION_MINIMUM=3.5"), error);
    else if (!step.succeeded)
        TRY(switch_options(&words, job, switches_documents_on, false, "CMake has failed", error));
    if (names_count(&words) > count)
        TRY(step_try(&step, job->build, &words, job->source, error));

    count = names_count(&words);
    if (step.succeeded && !ctest_has_tests(job->folder))
        TRY(switch_options(&words, job, switches_tests_on, true, "CMake lists no test", error));
    if (names_count(&words) > count)
        TRY(step_try(&step, job->build, &words, job->source, error));
    return step.succeeded ? note_step_done(job, CONFIGURED, error)
                          : step_fail(&step, job->build, "cmake", error);
}

static culprit_status ask_ctest(struct suite *suite, struct names *missing, struct system_job *job,
                                culprit_error *error)
{
    const culprit_list given = job->project->test_command;
    const bool is_ctest = list_count(given) && strcmp(base_name(given[0]), "ctest") == 0;
    SCOPED_FREE char *folder = ctest_find_folder(job->folder);
    TRY_MEMORY(folder, error);
    const struct ctest_query query = {
        .folder = folder,
        .scratch = job->build->target.folder,
        .context = job->session->context,
        .arguments = is_ctest ? given + 1 : NULL,
        .missing = missing,
    };
    return ctest_list(suite, &query, error);
}

static culprit_status list_tests(struct suite *suite, struct system_job *job, culprit_error *error)
{
    SCOPED_NAMES(missing);
    TRY(ask_ctest(suite, &missing, job, error));
    if (names_count(&missing))
        session_warn(
            job->session,
            "test '%.200s'%s left out for lack of a program; install it, or make --build build it",
            names_at(&missing, 0), names_count(&missing) > 1 ? " and others are" : " is");
    return CULPRIT_OK;
}

static bool lacks_test_programs(struct system_job *job)
{
    SCOPED(suite_release) struct suite suite = {0};
    culprit_error problem;
    return ask_ctest(&suite, NULL, job, &problem) != CULPRIT_OK || !suite.tests.count ||
           span_ends_with(span_of(suite.tests.items[0].name), "_NOT_BUILT");
}

/* Tests that are not part of "all" are built by a target with one of a few usual names. */
static culprit_status find_tests_target(const char **out, struct system_job *job,
                                        culprit_error *error)
{
    static const char *const targets[] = {"tests",     "build-tests", "build_tests", "buildtests",
                                          "all-tests", "all_tests",   "unit_tests",  "check"};
    *out = NULL;
    for (size_t i = 0; !*out && i < COUNT_OF(targets); i++)
        if (is_step_done(job, targets[i]))
            *out = targets[i];
    if (*out || job->is_repeat)
        return CULPRIT_OK;
    for (size_t i = 0; !*out && i < COUNT_OF(targets); i++) {
        SCOPED_FREE char *folder = text_printf("/CMakeFiles/%s.dir\n", targets[i]);
        TRY_MEMORY(folder, error);
        if (file_mentions(job->folder, "CMakeFiles/TargetDirectories.txt", folder))
            *out = targets[i];
    }
    if (*out && !lacks_test_programs(job))
        *out = NULL;
    return *out ? note_step_done(job, *out, error) : CULPRIT_OK;
}

static culprit_status build(struct system_job *job, culprit_error *error)
{
    TRY(require_tool("cmake", "cmake", error));
    /* CMake does not notice by itself that a glob has other files. */
    if (!is_step_done(job, CONFIGURED) ||
        (job->project->changes.has_other_files && !job->is_repeat))
        TRY(configure(job, error));
    SCOPED_NAMES(words);
    TRY_MEMORY(add_words(&words, "cmake", "--build", job->folder, job->jobs), error);
    const char *configuration = ctest_named_configuration(job->project->test_command);
    if (configuration)
        TRY_MEMORY(add_words(&words, "--config", configuration), error);
    TRY(step_run(job->build, &words, job->source, "cmake --build", error));

    const char *target;
    TRY(find_tests_target(&target, job, error));
    if (!target)
        return CULPRIT_OK;
    TRY_MEMORY(add_words(&words, "--target", target), error);
    return run_build_that_may_test(job, &words, job->source, target, error);
}

static bool is_own_test_command(culprit_list words)
{
    if (strcmp(base_name(words[0]), "ctest") != 0)
        return span_is(span_of(plain_make_target(words)), "test");
    for (; *words; words++)
        if (is_among(*words, "-T -S -D --preset --build-and-test --rerun-failed"))
            return false;
    return true;
}

const struct build_system cmake_system = {
    .name = "CMake",
    .tools = "ctest cmake",
    .configured_file = "CMakeCache.txt",
    .describes = describes,
    .mentions_tests = mentions_tests,
    .read_options = read_options,
    .build = build,
    .is_own_test_command = is_own_test_command,
    .list_tests = list_tests,
};
