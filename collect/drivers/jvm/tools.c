#include "collect/drivers/jvm/tools.h"

#include "base/paths.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"

#include <unistd.h>

static bool is_gradle_file(const char *name)
{
    return is_among(name, "build.gradle build.gradle.kts settings.gradle settings.gradle.kts");
}

static bool is_gradle_project(const char *folder)
{
    SCOPED_NAMES(paths);
    bool is_found = false;
    const bool is_listed = list_folder(&paths, folder, "*.gradle*");
    for (size_t i = 0; is_listed && i < names_count(&paths); i++)
        is_found |= is_gradle_file(base_name(names_at(&paths, i)));
    return is_found;
}

/* The project's wrapper names the version that it is meant for. */
static bool add_tool(struct names *words, const char *root, const char *wrapper, const char *tool)
{
    SCOPED_FREE char *path = path_join(root, wrapper);
    return path && add_words(words, access(path, X_OK) == 0 ? wrapper : tool);
}

static const char *choose_ant_target(const char *root)
{
    static const char *const targets[] = {"test",  "tests",     "junit",
                                          "check", "run-tests", "unit-test"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        SCOPED_FREE char *declaration = text_printf("<target name=\"%s\"", targets[i]);
        if (declaration && file_mentions(root, "build.xml", declaration))
            return targets[i];
    }
    return targets[0];
}

culprit_status choose_tool_command(struct names *words, const char *root, culprit_error *error)
{
    if (has_file(root, "pom.xml")) {
        TRY_MEMORY(add_tool(words, root, "./mvnw", "mvn"), error);
        TRY_MEMORY(add_words(words, "--batch-mode", "--fail-at-end", "test"), error);
    } else if (is_gradle_project(root)) {
        TRY_MEMORY(add_tool(words, root, "./gradlew", "gradle"), error);
        TRY_MEMORY(add_words(words, "--no-daemon", "--continue", "test"), error);
    } else if (has_file(root, "build.xml")) {
        TRY_MEMORY(add_words(words, "ant", choose_ant_target(root)), error);
    } else {
        return fail_input(
            error,
            "%s has Java but no pom.xml, build.gradle or build.xml; name the project's "
            "folder, or give --build COMMAND and the java command after --",
            root);
    }
    return CULPRIT_OK;
}

static enum treatment treat_as_prebuilt(const char *path, const struct stat *status)
{
    (void)path, (void)status;
    return TREAT_AS_SOURCE;
}

static enum treatment treat_as_unbuilt(const char *path, const struct stat *status)
{
    if (!S_ISDIR(status->st_mode))
        return strcmp(path_ending(path), ".class") == 0 ? TREAT_AS_PRODUCT : TREAT_AS_SOURCE;
    SCOPED_FREE char *folder = folder_of(path);
    const char *name = base_name(path);
    const bool is_output =
        folder && ((is_among(name, "target") && has_file(folder, "pom.xml")) ||
                   (is_among(name, "build .gradle") && is_gradle_project(folder)));
    return is_output ? TREAT_AS_ABSENT : TREAT_AS_SOURCE;
}

static bool names_tool(const char *command)
{
    static const char *const tools[] = {"mvn", "mvnw", "gradle", "gradlew", "ant"};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (has_word(span_of(command), tools[i]))
            return true;
    return false;
}

treatment_function *choose_treatment(const struct project *project)
{
    const bool is_built = !list_count(project->test_command) ||
                          names_tool(project->test_command[0]) ||
                          names_tool(project->build_command);
    return is_built ? treat_as_unbuilt : treat_as_prebuilt;
}

/* A module need have no build file of its own, but it has a folder of sources. */
culprit_status forget_test_results(const struct project *project, culprit_error *error)
{
    if (!is_gradle_project(project->copy))
        return CULPRIT_OK;
    for (size_t i = 0; i < names_count(&project->paths); i++) {
        const char *path = names_at(&project->paths, i), *name = base_name(path);
        if (!is_gradle_file(name) && strcmp(name, "src") != 0)
            continue;
        SCOPED_FREE char *results =
            text_printf("%s/%.*sbuild/test-results", project->copy, (int)(name - path), path);
        TRY_MEMORY(results, error);
        remove_tree(results);
    }
    return CULPRIT_OK;
}
