#include "collect/project/project.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/suite/words.h"
#include "engine/runtime/job.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static culprit_status find_cache(char **out, culprit_error *error)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!(cache && *cache) && !(home && *home))
        return fail(error, CULPRIT_IO_FAILED,
                    "there is no place for the project's private copy; set XDG_CACHE_HOME or HOME");
    SCOPED_FREE char *path =
        cache && *cache ? text_printf("%s/culprit", cache) : text_printf("%s/.cache/culprit", home);
    TRY_MEMORY(path, error);
    if (make_folders(path, error) != CULPRIT_OK) {
        error_prefix(error, "set XDG_CACHE_HOME to a place for the project's private copy");
        return CULPRIT_IO_FAILED;
    }
    TRY_MEMORY(*out = absolute_path(path), error);
    return CULPRIT_OK;
}

/* Makefiles and scripts seldom quote their paths, so the copy's has only harmless characters. */
static char *plain_name(const char *root)
{
    char *name = span_copy(span_of(*base_name(root) ? base_name(root) : "root"));
    for (char *at = name; at && *at; at++)
        if (!is_letter(*at) && !is_digit(*at) && !is_one_of(*at, "-_."))
            *at = '_';
    return name;
}

static culprit_status lock_workspace(struct project *project, struct session *session,
                                     culprit_error *error)
{
    SCOPED_FREE char *path = text_printf("%s.lock", project->workspace);
    TRY_MEMORY(path, error);
    project->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (project->lock < 0)
        return fail_system(error, "create", path);
    for (bool has_said = false; flock(project->lock, LOCK_EX | LOCK_NB) != 0; has_said = true) {
        if (errno != EWOULDBLOCK)
            return fail_system(error, "lock", path);
        if (!has_said)
            job_note("waiting for another culprit that is working on %s", project->root);
        if (session_is_interrupted(session))
            return fail_interrupted(error);
        poll(NULL, 0, 100);
    }
    return CULPRIT_OK;
}

/* Objects from another culprit may have other probes, so the program counts as a setting. */
static culprit_status renew_if_unlike(struct project *project, struct span settings,
                                      culprit_error *error)
{
    SCOPED_FREE char *path = path_join(project->workspace, "settings");
    SCOPED_FREE char *self = absolute_path("/proc/self/exe");
    TRY_MEMORY(path && self, error);
    struct stat status = {0};
    stat(self, &status);
    SCOPED_BUFFER(wanted);
    SCOPED_BUFFER(found);
    buffer_printf(&wanted, "%s\n%s %lld %lld\n%.*s", project->root, self, (long long)status.st_size,
                  (long long)status.st_mtime, (int)settings.size, settings.data);
    project->is_new = project->starts_afresh || access(project->busy_path, F_OK) == 0 ||
                      read_whole_file(&found, path, GIB, NULL) != CULPRIT_OK ||
                      !span_equal(buffer_span(&found), buffer_span(&wanted));
    if (!project->is_new)
        return CULPRIT_OK;
    unlink(path);
    remove_tree(project->workspace);
    if (mkdir(project->workspace, S_IRWXU) != 0)
        return fail_system(error, "create", project->workspace);
    return write_whole_file(path, &wanted, error);
}

culprit_status project_open(struct project *project, struct session *session, struct span settings,
                            treatment_function *treatment_of, culprit_error *error)
{
    SCOPED_FREE char *cache = NULL;
    TRY(find_cache(&cache, error));
    if (path_below(project->root, cache))
        return fail_input(error, "%s is in culprit's own cache; name the project itself",
                          project->root);
    SCOPED_FREE char *name = plain_name(project->root);
    TRY_MEMORY(name, error);
    const uint32_t hash = (uint32_t)XXH3_64bits(project->root, strlen(project->root));
    TRY_MEMORY(project->workspace = text_printf("%s/%.100s-%08x", cache, name, hash), error);
    TRY_MEMORY(project->copy = text_printf("%s/copy/%s", project->workspace, name), error);
    TRY(lock_workspace(project, session, error));
    TRY_MEMORY(project->busy_path = path_join(project->workspace, "busy"), error);
    project->session = session;
    TRY(renew_if_unlike(project, settings, error));
    SCOPED_BUFFER(empty);
    TRY(write_whole_file(project->busy_path, &empty, error));
    TRY(make_folders(project->copy, error));

    SCOPED_FREE char *manifest = path_join(project->workspace, "manifest");
    TRY_MEMORY(manifest, error);
    const struct mirroring mirroring = {
        .from = project->root,
        .to = project->copy,
        .manifest = manifest,
        .avoided = cache,
        .treatment_of = treatment_of,
        .session = session,
    };
    return mirror_folder(&project->changes, &project->paths, &mirroring, error);
}

char *project_redirect(const struct project *project, const char *text)
{
    SCOPED_BUFFER(out);
    put_redirected(&out, span_of(text), project->root, project->copy);
    return out.failed ? NULL : span_copy(buffer_span(&out));
}

/* One word may be a whole line for the shell, as in -- 'make && ./test'. */
bool project_test_command(struct names *words, struct buffer *name, const struct project *project)
{
    const culprit_list given = project->test_command;
    if (list_count(given) == 1 && strpbrk(given[0], " ;&|<>*$") &&
        !add_words(words, "/bin/sh", "-c"))
        return false;
    for (size_t i = 0; i < list_count(given); i++) {
        SCOPED_FREE char *word = project_redirect(project, given[i]);
        if (!word || !add_words(words, word))
            return false;
        buffer_printf(name, "%s%s", i ? " " : "", given[i]);
    }
    return !name->failed;
}

void project_release(struct project *project)
{
    if (project->session && !session_is_interrupted(project->session))
        unlink(project->busy_path);
    free(project->busy_path);
    if (project->workspace)
        close_descriptor(&project->lock);
    names_release(&project->paths);
    free(project->root);
    free(project->workspace);
    free(project->copy);
}
