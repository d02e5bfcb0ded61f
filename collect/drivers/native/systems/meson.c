#include "base/paths.h"
#include "collect/drivers/native/systems/system.h"
#include "collect/suite/words.h"
#include "engine/runtime/job.h"

#include <math.h>

#define CONFIGURED "meson-configured"
#define TESTS_FILE "meson-info/intro-tests.json"

enum { SKIP_STATUS = 77 };

static bool describes(const char *source)
{
    return has_file(source, "meson.build");
}

static bool mentions_tests(const char *source)
{
    return file_mentions(source, "meson.build", "test");
}

/* The file has a line "name = value" for each option that the user gave. */
static culprit_status read_options(struct layout *layout, const char *folder, culprit_error *error)
{
    SCOPED_FREE char *path = path_join(folder, "meson-private/cmd_line.txt");
    SCOPED_BUFFER(text);
    TRY_MEMORY(path, error);
    if (read_whole_file(&text, path, 16 * MIB, NULL) != CULPRIT_OK)
        return CULPRIT_OK;
    bool is_in_options = false;
    for (struct span rest = buffer_span(&text); rest.size;) {
        struct span line = span_trim(span_next_field(&rest, '\n')), name, value;
        if (span_starts_with(line, "["))
            is_in_options = span_is(line, "[options]");
        else if (is_in_options && span_split(line, '=', &name, &value))
            TRY_MEMORY(names_add_printf(&layout->options, "-D%.*s=%.*s", SPAN_ARGS(span_trim(name)),
                                        (int)span_trim(value).size, span_trim(value).data),
                       error);
    }
    return CULPRIT_OK;
}

struct option_search {
    struct buffer name, value, section;
    struct names flags;
};

static void option_search_release(struct option_search *search)
{
    buffer_release(&search->name);
    buffer_release(&search->value);
    buffer_release(&search->section);
    names_release(&search->flags);
}

static culprit_status take_option_field(void *data, const struct json_value *value,
                                        culprit_error *error)
{
    struct option_search *search = data;
    const struct span key = json_key(value, 1);
    struct buffer *field = span_is(key, "name") ? &search->name : &search->value;
    if (span_is(key, "section"))
        field = &search->section;
    field->size = 0;
    /* Or the number 0 would pass for false. */
    if (value->kind != JSON_NUMBER)
        buffer_append(field, value->text.data, value->text.size);
    TRY_MEMORY(!field->failed, error);
    return CULPRIT_OK;
}

static culprit_status end_option(void *data, const struct json_value *end, culprit_error *error)
{
    (void)end;
    struct option_search *search = data;
    const char *name = buffer_text(&search->name), *value = buffer_text(&search->value);
    if (span_is(buffer_span(&search->section), "user") && !strchr(name, ':') &&
        switches_tests_on(span_of(name)) && is_among(value, "0 disabled"))
        TRY_MEMORY(
            names_add_printf(&search->flags, "-D%s=%s", name, *value == '0' ? "true" : "enabled"),
            error);
    return CULPRIT_OK;
}

static culprit_status switch_tests_on(struct system_job *job, culprit_error *error)
{
    static const struct json_rule rules[] = {{"* name", take_option_field},
                                             {"* value", take_option_field},
                                             {"* section", take_option_field},
                                             {"*", end_option},
                                             {0}};
    SCOPED(option_search_release) struct option_search search = {0};
    SCOPED_FREE char *path = path_join(job->folder, "meson-info/intro-buildoptions.json");
    TRY_MEMORY(path, error);
    TRY(read_json_file(path, job->session->context, rules, &search, error));
    if (!names_count(&search.flags))
        return CULPRIT_OK;
    job_note("Meson lists no test, so it gets %s%s", names_at(&search.flags, 0),
             names_count(&search.flags) > 1 ? " and its like" : "");
    SCOPED_NAMES(words);
    TRY_MEMORY(add_words(&words, "meson", "setup", "--reconfigure", job->folder, job->source),
               error);
    TRY_MEMORY(names_add_all(&words, &search.flags), error);
    return step_run(job->build, &words, job->source, "meson setup", error);
}

static culprit_status configure(struct system_job *job, culprit_error *error)
{
    SCOPED_NAMES(words);
    remove_tree(job->folder);
    TRY_MEMORY(add_words(&words, "meson", "setup", job->folder, job->source), error);
    TRY_MEMORY(add_options(&words, job), error);
    TRY(step_run(job->build, &words, job->source, "meson setup", error));
    if (!file_mentions(job->folder, TESTS_FILE, "\"cmd\""))
        TRY(switch_tests_on(job, error));
    return note_step_done(job, CONFIGURED, error);
}

static culprit_status build_tests(struct system_job *job, culprit_error *error)
{
    SCOPED_NAMES(words);
    TRY_MEMORY(add_words(&words, "ninja", job->jobs, "all"), error);
    if (file_mentions(job->folder, "build.ninja", "build meson-test-prereq:"))
        TRY_MEMORY(add_words(&words, "meson-test-prereq"), error);
    return step_run(job->build, &words, job->folder, "ninja", error);
}

static culprit_status build(struct system_job *job, culprit_error *error)
{
    TRY(require_tool("meson", "meson", error));
    TRY(require_tool("ninja", "ninja-build", error));
    if (strcmp(job->folder, job->source) == 0)
        return fail_input(error, "Meson cannot build in the folder of the sources");
    if (!is_step_done(job, CONFIGURED))
        TRY(configure(job, error));
    return build_tests(job, error);
}

static bool is_own_test_command(culprit_list words)
{
    const char *tool = base_name(words[0]);
    bool has_verb = false;
    for (words++; *words; words++) {
        if (is_among(*words, "-C -j --num-processes") && words[1])
            words++;
        else if (strcmp(*words, "test") == 0 && !has_verb)
            has_verb = true;
        else if (!is_among(*words, "-v --verbose -q --quiet --print-errorlogs --no-rebuild") &&
                 !span_starts_with(span_of(*words), "-C"))
            return false;
    }
    return has_verb && is_among(tool, "meson ninja");
}

struct listing {
    struct suite *suite;
    struct test *test; /* being read; NULL between tests */
    const char *folder;
    bool has_unlisted_settings;
};

static culprit_status current_test(struct listing *listing, culprit_error *error)
{
    if (listing->test)
        return CULPRIT_OK;
    TRY(suite_add(listing->suite, &listing->test, error));
    listing->test->has_skip_status = true;
    listing->test->skip_status = SKIP_STATUS;
    /* Meson fills freed memory with a random byte, and so some bugs show only under it. */
    if (!getenv("MALLOC_PERTURB_"))
        TRY_MEMORY(add_words(&listing->test->variables, "MALLOC_PERTURB_=165"), error);
    return CULPRIT_OK;
}

static culprit_status take_word(void *data, const struct json_value *value, culprit_error *error)
{
    struct listing *listing = data;
    TRY(current_test(listing, error));
    if (listing->test->program)
        TRY_MEMORY(names_add(&listing->test->arguments, value->text), error);
    else
        TRY_MEMORY(listing->test->program = span_copy(value->text), error);
    return CULPRIT_OK;
}

static culprit_status take_variable(void *data, const struct json_value *value,
                                    culprit_error *error)
{
    struct listing *listing = data;
    TRY(current_test(listing, error));
    TRY_MEMORY(names_add_printf(&listing->test->variables, "%.*s=%.*s",
                                SPAN_ARGS(json_key(value, 2)), (int)value->text.size,
                                value->text.data),
               error);
    return CULPRIT_OK;
}

static culprit_status take_field(void *data, const struct json_value *value, culprit_error *error)
{
    struct listing *listing = data;
    TRY(current_test(listing, error));
    struct test *test = listing->test;
    const struct span key = json_key(value, 1);
    uint64_t seconds;
    if (span_is(key, "name") && !test->name)
        TRY_MEMORY(test->name = span_copy(value->text), error);
    else if (span_is(key, "workdir") && value->kind == JSON_STRING && !test->folder)
        TRY_MEMORY(test->folder = span_copy(value->text), error);
    else if (span_is(key, "timeout"))
        test->timeout =
            span_to_number(value->text, &seconds) && seconds ? (double)seconds : INFINITY;
    else if (span_is(key, "is_parallel"))
        test->runs_alone = span_is(value->text, "0");
    else if (span_is(key, "protocol") && span_is(value->text, "tap"))
        TRY_MEMORY(
            add_words(&test->fail_patterns, "(^|\n)(not ok[^#\n]*(\n|$|# *[^TtSs ])|Bail out!)"),
            error);
    return CULPRIT_OK;
}

static culprit_status end_test(void *data, const struct json_value *end, culprit_error *error)
{
    (void)end;
    struct listing *listing = data;
    struct test *test = TAKE(listing->test);
    if (!test || !test->name || !test->program)
        return fail_input(error, "a test has no name or no command");
    if (!test->folder)
        TRY_MEMORY(test->folder = span_copy(span_of(listing->folder)), error);
    return CULPRIT_OK;
}

static culprit_status take_build_file(void *data, const struct json_value *value,
                                      culprit_error *error)
{
    struct listing *listing = data;
    SCOPED_FREE char *path = span_copy(value->text);
    TRY_MEMORY(path, error);
    listing->has_unlisted_settings |= file_mentions("/", path, "is_default") ||
                                      file_mentions("/", path, "should_fail") ||
                                      file_mentions("/", path, "expected_fail");
    return CULPRIT_OK;
}

/* Meson's listing leaves out expected failures and the default setup, so its own Python prints a
 * line for each test: whether it should fail, whether it is excluded, the factor for its time
 * limit, and its further variables. */
static const char settings_script[] =
    "import pickle\n"
    "from mesonbuild import build\n"
    "project = build.load('.')\n"
    "name = project.test_setup_default_name\n"
    "setup = project.test_setups.get(name)\n"
    "for test in pickle.load(open('meson-private/meson_test_setup.dat', 'rb')):\n"
    "    fails = getattr(test, 'expected_fail', 0) or getattr(test, 'should_fail', 0)\n"
    "    suites = {part for suite in test.suite for part in [suite, *suite.split(':')]}\n"
    "    excluded = suites & set(getattr(setup, 'exclude_suites', []))\n"
    "    variables = setup.env.get_env({}) if setup and setup.env else {}\n"
    "    print(int(bool(fails)), int(bool(excluded)), getattr(setup, 'timeout_multiplier', 1),\n"
    "          *('='.join(item) for item in variables.items()), sep='\\t')\n";

static culprit_status take_unlisted_settings(struct suite *suite, struct system_job *job,
                                             culprit_error *error)
{
    SCOPED_NAMES(words);
    SCOPED_STEP(step);
    TRY_MEMORY(add_words(&words, "meson", "runpython", "-c", settings_script), error);
    TRY(step_try(&step, job->build, &words, job->folder, error));
    if (!step.succeeded) {
        session_warn(job->session,
                     "cannot read Meson's expected failures and test setup, so some tests may "
                     "fail wrongly; leave them out with --ignore-failures");
        return CULPRIT_OK;
    }
    SCOPED_FREE bool *kept = allocate(suite->tests.count, sizeof *kept);
    TRY_MEMORY(kept, error);
    struct span rest = buffer_span(&step.output);
    for (size_t i = 0; i < suite->tests.count; i++) {
        struct test *test = &suite->tests.items[i];
        struct span fields = span_next_field(&rest, '\n');
        uint64_t factor;
        test->should_fail = span_is(span_next_field(&fields, '\t'), "1");
        kept[i] = !span_is(span_next_field(&fields, '\t'), "1");
        const bool is_limited = span_to_number(span_next_field(&fields, '\t'), &factor) && factor;
        test->timeout = is_limited ? test->timeout * (double)factor : INFINITY;
        while (fields.size)
            TRY_MEMORY(names_add(&test->variables, span_next_field(&fields, '\t')), error);
    }
    suite_keep(suite, kept);
    return CULPRIT_OK;
}

static culprit_status list_tests(struct suite *suite, struct system_job *job, culprit_error *error)
{
    static const struct json_rule test_rules[] = {{"* cmd *", take_word},
                                                  {"* env *", take_variable},
                                                  {"* name", take_field},
                                                  {"* workdir", take_field},
                                                  {"* timeout", take_field},
                                                  {"* is_parallel", take_field},
                                                  {"* protocol", take_field},
                                                  {"*", end_test},
                                                  {0}};
    static const struct json_rule file_rules[] = {{"*", take_build_file}, {0}};
    if (job->project->build_command)
        TRY(build_tests(job, error));
    struct listing listing = {.suite = suite, .folder = job->folder};
    SCOPED_FREE char *tests = path_join(job->folder, TESTS_FILE);
    SCOPED_FREE char *files = path_join(job->folder, "meson-info/intro-buildsystem_files.json");
    TRY_MEMORY(tests && files, error);
    TRY(read_json_file(tests, job->session->context, test_rules, &listing, error));
    TRY(read_json_file(files, job->session->context, file_rules, &listing, error));
    return listing.has_unlisted_settings ? take_unlisted_settings(suite, job, error) : CULPRIT_OK;
}

const struct build_system meson_system = {
    .name = "Meson",
    .tools = "meson",
    .configured_file = "meson-private/coredata.dat",
    .describes = describes,
    .mentions_tests = mentions_tests,
    .read_options = read_options,
    .build = build,
    .is_own_test_command = is_own_test_command,
    .list_tests = list_tests,
};
