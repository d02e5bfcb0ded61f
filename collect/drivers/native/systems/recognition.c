#include "collect/drivers/native/systems/recognition.h"

#include "base/paths.h"
#include "collect/drivers/native/systems/system.h"
#include "collect/suite/words.h"

#include <unistd.h>

/* In order of preference. */
static const struct build_system *const systems[] = {&cmake_system, &meson_system,
                                                     &autotools_system, &make_system};

enum { BUILD_DEPTH_MAX = 3 }; /* as in out/build/debug */

/* NULL unless it is a build folder. */
static const struct build_system *configured_by(const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (systems[i]->configured_file && has_file(folder, systems[i]->configured_file))
            return systems[i];
    return NULL;
}

struct found_build {
    char *folder;
    const struct build_system *system;
    time_t date;
};

/* The newest of `wanted`, or of any system if that is NULL. */
static bool find_build(struct found_build *found, const char *folder,
                       const struct build_system *wanted, unsigned depth)
{
    const struct build_system *system = configured_by(folder);
    SCOPED_FREE char *path = system ? path_join(folder, system->configured_file) : NULL;
    struct stat status;
    if (path && (!wanted || system == wanted) && stat(path, &status) == 0 &&
        (!found->folder || status.st_mtime > found->date)) {
        free(found->folder);
        *found = (struct found_build){span_copy(span_of(folder)), system, status.st_mtime};
        return found->folder;
    }
    SCOPED_NAMES(inner);
    bool is_whole = system || depth == BUILD_DEPTH_MAX || list_folder(&inner, folder, "*");
    for (size_t i = 0; is_whole && i < names_count(&inner); i++)
        if (lstat(names_at(&inner, i), &status) == 0 && S_ISDIR(status.st_mode))
            is_whole = find_build(found, names_at(&inner, i), wanted, depth + 1);
    return is_whole;
}

/* As in make -C build test, where the project has no such Makefile of its own. */
static bool is_for_generated_makefile(culprit_list test_command, const char *source)
{
    const char *named = is_make(test_command[0]) ? named_build_folder(test_command) : NULL;
    SCOPED_FREE char *folder = named ? path_join(source, named) : NULL;
    return folder && (has_file(folder, "CMakeCache.txt") || !is_folder(folder));
}

/* The one that the test command belongs to, or the first that describes tests, or else the first at
 * all. */
static const struct build_system *choose_system(const char *folder, culprit_list test_command)
{
    const char *tool = list_count(test_command) ? base_name(test_command[0]) : "";
    const struct build_system *first = NULL, *first_with_tests = NULL;
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        const struct build_system *system = systems[i];
        if (!system->describes(folder))
            continue;
        if (*tool && is_among(tool, system->tools) &&
            !is_for_generated_makefile(test_command, folder))
            return system;
        if (!first)
            first = system;
        if (!first_with_tests && system->mentions_tests(folder))
            first_with_tests = system;
    }
    return first_with_tests ? first_with_tests : first;
}

/* A repository may keep the project in one of its folders. */
static culprit_status find_source(char **out, const struct project *project, culprit_error *error)
{
    SCOPED_NAMES(inner);
    const char *source = project->root;
    if (!choose_system(source, NULL))
        TRY_MEMORY(list_folder(&inner, project->root, "*"), error);
    size_t candidates = 0;
    for (size_t i = 0; i < names_count(&inner); i++) {
        const char *folder = names_at(&inner, i);
        if (is_folder(folder) && !configured_by(folder) && choose_system(folder, NULL) &&
            !is_among(base_name(folder), "doc docs examples") && !candidates++)
            source = folder;
    }
    TRY_MEMORY(*out = span_copy(span_of(candidates > 1 ? project->root : source)), error);
    return CULPRIT_OK;
}

static char *below(const char *path, const char *root)
{
    return span_copy(span_of(path_below(path, root)));
}

/* Where the test command will look, or else where no file of the project is in the way. */
static char *choose_build_folder(const struct layout *layout, const struct project *project,
                                 const char *source)
{
    if (!layout->system || layout->system->builds_in_source)
        return below(source, project->root);
    const char *named = named_build_folder(project->test_command);
    if (named) {
        SCOPED_FREE char *path = path_join(project->root, named);
        SCOPED_FREE char *real = path ? absolute_path(path) : NULL;
        if (real && path_below(real, project->root))
            return below(real, project->root);
    }
    SCOPED_FREE char *usual = path_join(source, "build");
    SCOPED_NAMES(entries);
    const bool is_free = usual && list_folder(&entries, usual, "*") &&
                         (access(usual, F_OK) != 0 || (is_folder(usual) && !names_count(&entries)));
    SCOPED_FREE char *path = path_join(source, is_free ? "build" : "culprit-build");
    return path ? below(path, project->root) : NULL;
}

culprit_status layout_recognize(struct layout *layout, const struct project *project,
                                culprit_error *error)
{
    SCOPED_FREE char *source = NULL;
    if (project->build_command)
        TRY_MEMORY(source = span_copy(span_of(project->root)), error);
    else
        TRY(find_source(&source, project, error));
    TRY_MEMORY(layout->source = below(source, project->root), error);
    if (!project->build_command)
        layout->system = choose_system(source, project->test_command);
    if (!layout->system && !project->build_command && !list_count(project->test_command))
        return fail_input(error,
                          "%s has no CMakeLists.txt, meson.build, configure or Makefile, and no "
                          "Java or Python; name the "
                          "project's folder, or give --build COMMAND and the test command after --",
                          project->root);

    const char *named = named_build_folder(project->test_command);
    SCOPED_FREE char *start = path_join(project->root, named ? named : "");
    SCOPED_FREE struct found_build found = {0};
    const bool is_free_to_choose = !list_count(project->test_command) || named;
    TRY_MEMORY(start, error);
    if (layout->system && (layout->system->configured_file || !list_count(project->test_command)))
        TRY_MEMORY(find_build(&found, start, is_free_to_choose ? NULL : layout->system, 0), error);
    SCOPED_FREE char *real = found.folder ? absolute_path(found.folder) : NULL;
    /* A folder with a build file of its own is another project, such as a vendored library. */
    layout->is_configured = real && path_below(real, project->root) &&
                            found.system->describes(source) &&
                            (strcmp(real, source) == 0 || !found.system->describes(real));
    if (!layout->is_configured) {
        TRY_MEMORY(layout->build = choose_build_folder(layout, project, source), error);
        return CULPRIT_OK;
    }
    layout->system = found.system;
    TRY_MEMORY(layout->build = below(real, project->root), error);
    return layout->system->read_options(layout, real, error);
}

culprit_status layout_recognize_built(struct layout *layout, const struct project *project,
                                      culprit_error *error)
{
    const char *named = named_build_folder(project->test_command);
    SCOPED_FREE char *redirected = project_redirect(project, named ? named : ".");
    SCOPED_FREE char *joined = redirected ? path_join(project->copy, redirected) : NULL;
    SCOPED_FREE char *start = joined ? absolute_path(joined) : NULL;
    SCOPED_FREE struct found_build found = {0};
    TRY_MEMORY(start && find_build(&found, start, NULL, 0), error);
    if (found.folder && path_below(found.folder, project->copy)) {
        layout->system = found.system;
        free(layout->build);
        TRY_MEMORY(layout->build = below(found.folder, project->copy), error);
    } else if (has_makefile(project->copy)) {
        layout->system = &make_system;
    }
    return CULPRIT_OK;
}

static bool is_made_by_configuring(const char *path, const char *folder)
{
    const char *name = base_name(path);
    if (is_among(name,
                 "CMakeCache.txt CMakeFiles cmake_install.cmake CTestTestfile.cmake "
                 "DartConfiguration.tcl config.status config.cache autom4te.cache .deps .libs "
                 "stamp-h1 .ninja_deps .ninja_log"))
        return true;
    if (is_among(name, "Makefile build.ninja Testing _deps") && has_file(folder, "CMakeFiles"))
        return true;
    SCOPED_FREE char *model = text_printf("%s.in", path);
    if (!model || (access(model, F_OK) != 0 && !is_among(name, "libtool config.log")))
        return false;
    SCOPED_FREE char *above = span_copy(span_of(folder));
    for (char *slash; above && (slash = strrchr(above, '/')); *slash = '\0')
        if (has_file(above, "config.status"))
            return strcmp(name, "configure") != 0;
    return false;
}

enum treatment layout_treatment(const char *path, const struct stat *status)
{
    SCOPED_FREE char *folder = folder_of(path);
    if (folder && is_made_by_configuring(path, folder))
        return TREAT_AS_ABSENT;
    if (S_ISDIR(status->st_mode)) {
        const struct build_system *system = configured_by(path);
        return system && !system->describes(path) ? TREAT_AS_ABSENT : TREAT_AS_SOURCE;
    }
    return S_ISREG(status->st_mode) && is_product(path) ? TREAT_AS_PRODUCT : TREAT_AS_SOURCE;
}
