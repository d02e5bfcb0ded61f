#include "collect/drivers/choice.h"

#include "base/paths.h"
#include "collect/drivers/jvm/jvm.h"
#include "collect/drivers/native/native.h"
#include "collect/drivers/pytest/pytest.h"
#include "collect/suite/words.h"

#include <fts.h>

/* The first wins a tie. */
static const struct {
    const char *endings, *top_files;
    culprit_status (*make)(struct collector **out, struct session *session, culprit_error *error);
} drivers[] = {
    {".c .h .cc .cpp .cxx .C .hh .hpp .hxx",
     "CMakeLists.txt meson.build configure configure.ac Makefile makefile GNUmakefile",
     native_collector_new},
    {".java", "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts build.xml",
     jvm_collector_new},
    {".py", "pyproject.toml setup.py setup.cfg pytest.ini tox.ini", pytest_collector_new},
};

enum { DRIVERS = COUNT_OF(drivers), NATIVE = 0 };

static bool has_any_file(const char *folder, const char *names)
{
    for (struct span rest = span_of(names); rest.size;) {
        SCOPED_FREE char *name = span_copy(span_next_field(&rest, ' '));
        if (name && has_file(folder, name))
            return true;
    }
    return false;
}

/* Java's folders are its packages, whose names say nothing of a role. */
static bool is_of_program(const struct scope *scope, const char *path)
{
    const bool is_java = strcmp(path_ending(path), ".java") == 0;
    const enum code_role role = is_java ? ROLE_PROGRAM : scope_role(scope, path);
    return scope_decide(scope, path, role) == ROLE_PROGRAM;
}

static void measure_sources(uint64_t bytes[DRIVERS], const struct scope *scope)
{
    char *roots[] = {scope->root, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    size_t seen = 0;
    for (FTSENT *found; walk && seen++ < MIRROR_FILES_MAX && (found = fts_read(walk));) {
        if (found->fts_info == FTS_D && found->fts_level &&
            (found->fts_name[0] == '.' || is_python_environment(found->fts_path)))
            fts_set(walk, found, FTS_SKIP);
        for (size_t i = 0; found->fts_info == FTS_F && i < DRIVERS; i++)
            if (is_among(path_ending(found->fts_name), drivers[i].endings) &&
                is_of_program(scope, found->fts_path))
                bytes[i] += (uint64_t)found->fts_statp->st_size;
    }
    if (walk)
        fts_close(walk);
}

/* The test command says little, since pytest may drive a C program and make may run pytest. So the
 * top files name the candidates, and of those the language with the most code wins. A Makefile or a
 * build command may be any language's, and so may a project that has no top file. */
culprit_status collector_for_project(struct collector **out, struct session *session,
                                     const struct project *project, const struct scope *scope,
                                     culprit_error *error)
{
    bool is_described[DRIVERS], any_is_described = false;
    uint64_t bytes[DRIVERS] = {0};
    for (size_t i = 0; i < DRIVERS; i++) {
        is_described[i] = has_any_file(project->root, drivers[i].top_files);
        any_is_described |= is_described[i];
    }
    const bool is_open = !any_is_described || project->build_command;
    measure_sources(bytes, scope);
    const bool lacks_native_code = is_described[NATIVE] && !bytes[NATIVE];
    size_t best = NATIVE;
    uint64_t most = 0;
    for (size_t i = 0; i < DRIVERS; i++) {
        if ((is_described[i] || is_open || lacks_native_code) && bytes[i] > most) {
            best = i;
            most = bytes[i];
        }
    }
    return drivers[best].make(out, session, error);
}
