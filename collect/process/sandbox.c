#include "collect/process/sandbox.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/process/space.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_NAME ".culprit-tmp"
#define INNER_NAME "_" /* short, since a socket's path must be */

static void close_listing(DIR **listing)
{
    if (*listing)
        closedir(*listing);
}

/* The real path that one in the sandbox stands for. */
static char *original_of(const struct sandbox *sandbox, const char *path)
{
    const char *inside = path_below(path, sandbox->folder);
    return inside ? path_join(sandbox->original, inside)
                  : path_join(sandbox->parent, path_below(path, sandbox->root));
}

static culprit_status make_folder(const char *path, culprit_error *error)
{
    if (mkdir(path, S_IRWXU) != 0)
        return fail_system(error, "create", path);
    return CULPRIT_OK;
}

/* Once it is filled, so that our own writes are not reported. */
static culprit_status watch(struct sandbox *sandbox, const char *path, culprit_error *error)
{
    const int number = inotify_add_watch(sandbox->changes, path,
                                         IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF |
                                             IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB);
    if (number != (int)names_count(&sandbox->watched) + 1)
        close_descriptor(&sandbox->changes);
    TRY_MEMORY(names_add(&sandbox->watched, span_of(path)), error);
    return CULPRIT_OK;
}

static culprit_status copy_file(const char *from, const char *to, const struct stat *status,
                                bool *copied, culprit_error *error)
{
    SCOPED(close_descriptor) int in = open(from, O_RDONLY | O_CLOEXEC);
    *copied = in >= 0;
    if (!*copied)
        return CULPRIT_OK;
    SCOPED(close_descriptor)
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status->st_mode & ACCESSPERMS);
    if (out < 0)
        return fail_system(error, "write", to);
    if (!copy_contents(out, in, status->st_size) ||
        futimens(out, (struct timespec[]){status->st_atim, status->st_mtim}) != 0)
        return fail_system(error, "write", to);
    return CULPRIT_OK;
}

static bool is_named(const struct sandbox *sandbox, const char *original)
{
    return sandbox->copies_all ||
           name_set_find(&sandbox->named.relative, span_of(original)) != NAME_NOT_FOUND;
}

static bool is_folder_to_copy(const struct sandbox *sandbox, const char *path, const char *original)
{
    const char *name = base_name(original);
    if (path_below(sandbox->root, original))
        return false;
    if (is_named(sandbox, original))
        return true;
    return path_below(path, sandbox->folder) && sandbox->files_left && name[0] != '.' &&
           strcmp(name, "CMakeFiles") != 0;
}

/* Takes a file's size from a limit that it fits in. False if it is to be linked instead. */
static bool make_room_for(struct sandbox *sandbox, const char *path, const char *original,
                          uint64_t size)
{
    const bool is_usual = path_below(path, sandbox->folder) && sandbox->files_left &&
                          strcmp(path_ending(path), ".o") != 0;
    if (is_usual && size <= sandbox->bytes_left) {
        sandbox->bytes_left -= size;
        return true;
    }
    /* Other jobs' copies, and what the tests write, must fit too. */
    if (is_named(sandbox, original) && size <= sandbox->named_bytes_left &&
        size <= free_bytes(sandbox->root) / 2 / sandbox->jobs) {
        sandbox->named_bytes_left -= size;
        return true;
    }
    return false;
}

static culprit_status link_to_real(struct sandbox *sandbox, const char *path, const char *original,
                                   culprit_error *error)
{
    if (symlink(original, path) != 0)
        return errno == EEXIST ? CULPRIT_OK : fail_system(error, "create", path);
    TRY_MEMORY(write_watch_add_link(&sandbox->real_files, path, original), error);
    const bool is_inside = sandbox->folder && path_below(path, sandbox->folder);
    if (is_inside && !sandbox->sees_followed_links)
        TRY_MEMORY(write_watch_add_path(&sandbox->real_files, original), error);
    return CULPRIT_OK;
}

/* A link to something that has a copy must lead to that. */
static culprit_status mirror_link(struct sandbox *sandbox, const char *path, const char *original,
                                  culprit_error *error)
{
    SCOPED_FREE char *real = realpath(original, NULL);
    const char *inside = real ? path_below(real, sandbox->original) : NULL;
    const char *beside = real && is_named(sandbox, real) ? path_below(real, sandbox->parent) : NULL;
    if (!inside && !beside)
        return link_to_real(sandbox, path, original, error);
    SCOPED_FREE char *copy =
        inside ? path_join(sandbox->folder, inside) : path_join(sandbox->root, beside);
    TRY_MEMORY(copy, error);
    if (symlink(copy, path) != 0 && errno != EEXIST)
        return fail_system(error, "create", path);
    return CULPRIT_OK;
}

static culprit_status queue_folder(struct names *queue, const char *path, culprit_error *error)
{
    TRY(make_folder(path, error));
    TRY_MEMORY(names_add(queue, span_of(path)), error);
    return CULPRIT_OK;
}

/* Makes one entry like its original. A folder is left empty, and joins the queue. */
static culprit_status mirror(struct sandbox *sandbox, const char *path, struct names *queue,
                             culprit_error *error)
{
    if (strcmp(path, sandbox->temporary) == 0 || strcmp(path, sandbox->folder) == 0)
        return queue_folder(queue, path, error);
    SCOPED_FREE char *original = original_of(sandbox, path);
    TRY_MEMORY(original, error);
    struct stat status;
    if (lstat(original, &status) != 0)
        return CULPRIT_OK;
    if (sandbox->files_left)
        sandbox->files_left--;
    if (S_ISLNK(status.st_mode))
        return mirror_link(sandbox, path, original, error);
    if (S_ISDIR(status.st_mode) && is_folder_to_copy(sandbox, path, original))
        return queue_folder(queue, path, error);
    bool copied = false;
    if (S_ISREG(status.st_mode) && make_room_for(sandbox, path, original, (uint64_t)status.st_size))
        TRY(copy_file(original, path, &status, &copied, error));
    return copied ? CULPRIT_OK : link_to_real(sandbox, path, original, error);
}

/* Past the limit of entries, only those that tests name are taken. */
static culprit_status fill(struct sandbox *sandbox, const char *folder, const char *original,
                           size_t limit, struct names *queue, culprit_error *error)
{
    SCOPED(close_listing) DIR *listing = opendir(original);
    size_t seen = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing)); seen++) {
        SCOPED_FREE char *path = path_join(folder, entry->d_name);
        SCOPED_FREE char *real = path_join(original, entry->d_name);
        TRY_MEMORY(path && real, error);
        if (seen >= limit && !is_named(sandbox, real))
            continue;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            strcmp(path, sandbox->folder) != 0 && strcmp(path, sandbox->temporary) != 0)
            TRY(mirror(sandbox, path, queue, error));
    }
    return CULPRIT_OK;
}

/* Breadth first, so that the limits spare what is nearest. */
static culprit_status fill_queued(struct sandbox *sandbox, struct names *queue,
                                  culprit_error *error)
{
    for (size_t i = 0; i < names_count(queue); i++) {
        SCOPED_FREE char *folder = span_copy(names_span(queue, i));
        SCOPED_FREE char *original = folder ? original_of(sandbox, folder) : NULL;
        TRY_MEMORY(original, error);
        TRY(fill(sandbox, folder, original, SIZE_MAX, queue, error));
        TRY(watch(sandbox, folder, error));
    }
    return CULPRIT_OK;
}

static culprit_status mirror_tree(struct sandbox *sandbox, const char *path, culprit_error *error)
{
    SCOPED_NAMES(queue);
    TRY(mirror(sandbox, path, &queue, error));
    return fill_queued(sandbox, &queue, error);
}

static void renew_limits(struct sandbox *sandbox)
{
    sandbox->bytes_left = SANDBOX_BYTES_MAX;
    sandbox->files_left = SANDBOX_FILES_MAX;
    sandbox->named_bytes_left = SANDBOX_NAMED_BYTES_MAX;
}

static culprit_status copy_all(struct sandbox *sandbox, culprit_error *error)
{
    SCOPED_NAMES(neighbours);
    write_watch_note_links(&sandbox->real_files);
    close_descriptor(&sandbox->changes);
    names_clear(&sandbox->watched);
    remove_tree(sandbox->root);
    sandbox->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    renew_limits(sandbox);
    TRY(make_folder(sandbox->root, error));
    TRY(mirror_tree(sandbox, sandbox->folder, error));
    TRY(mirror_tree(sandbox, sandbox->temporary, error));
    TRY(fill(sandbox, sandbox->root, sandbox->parent, SANDBOX_NEIGHBOURS_MAX, &neighbours, error));
    TRY(fill_queued(sandbox, &neighbours, error));
    return watch(sandbox, sandbox->root, error);
}

/* Fills a folder with links to what is that many levels above the original. */
static culprit_status link_level(struct sandbox *sandbox, const char *folder, size_t levels,
                                 culprit_error *error)
{
    SCOPED_BUFFER(above);
    buffer_append_text(&above, sandbox->original);
    while (levels--)
        buffer_append_text(&above, "/..");
    TRY_MEMORY(!above.failed, error);
    TRY(make_folder(folder, error));
    SCOPED(close_listing) DIR *listing = opendir(buffer_text(&above));
    const struct dirent *entry;
    for (size_t i = 0; listing && i < SANDBOX_NEIGHBOURS_MAX && (entry = readdir(listing)); i++) {
        SCOPED_FREE char *path = path_join(folder, entry->d_name);
        SCOPED_FREE char *target = path_join(buffer_text(&above), entry->d_name);
        TRY_MEMORY(path && target, error);
        if (strcmp(entry->d_name, INNER_NAME) != 0)
            TRY(link_to_real(sandbox, path, target, error));
    }
    return CULPRIT_OK;
}

/* No copy can stand in for these. Folders are left out, since others share those such as /tmp. */
static bool watch_absolute_paths(struct sandbox *sandbox)
{
    const struct names *paths = &sandbox->named.absolute.names;
    for (size_t i = 0; i < names_count(paths); i++) {
        const char *path = names_at(paths, i);
        const bool is_special = path_below(path, "/dev/fd") || path_below(path, "/proc");
        if (!is_special && !is_folder(path) && !write_watch_add_path(&sandbox->real_files, path))
            return false;
    }
    return true;
}

culprit_status sandbox_init(struct sandbox *sandbox, struct session *session, const char *place,
                            const struct suite *suite, culprit_error *error)
{
    const char *original = suite->folder;
    *sandbox = (struct sandbox){.outermost = span_copy(span_of(place)),
                                .changes = -1,
                                .jobs = MAX(session->context->threads, 1),
                                .copies_all = suite->is_in_copy,
                                .real_files.session = session,
                                .sees_followed_links = records_followed_links(session->folder)};
    TRY_MEMORY(sandbox->outermost, error);
    sandbox->root = span_copy(span_of(place));
    sandbox->original = span_copy(span_of(original));
    sandbox->parent = folder_of(original);
    TRY_MEMORY(sandbox->root && sandbox->original && sandbox->parent, error);
    TRY_MEMORY(named_paths_find(&sandbox->named, suite), error);
    TRY_MEMORY(watch_absolute_paths(sandbox), error);
    if (!sandbox->sees_followed_links)
        session_warn(session,
                     "%s is mounted with noatime, so a test's writes above its folder cannot be "
                     "noticed; set TMPDIR to another place, such as /dev/shm",
                     temporary_folder());
    for (size_t levels = SANDBOX_OUTER_LEVELS + 1; levels > 1; levels--) {
        SCOPED_FREE char *outer = TAKE(sandbox->root);
        TRY_MEMORY(sandbox->root = path_join(outer, INNER_NAME), error);
        TRY(link_level(sandbox, outer, levels, error));
    }
    sandbox->folder = path_join(sandbox->root, *base_name(original) ? base_name(original) : "root");
    sandbox->temporary = path_join(sandbox->root, TEMPORARY_NAME);
    TRY_MEMORY(sandbox->folder && sandbox->temporary, error);
    return copy_all(sandbox, error);
}

/* False if restoring that path alone will not undo the event. */
static bool add_changed_path(struct name_set *changed, const struct sandbox *sandbox,
                             const struct inotify_event *event)
{
    if (!event->len)
        return false;
    const char *folder = names_at(&sandbox->watched, (size_t)event->wd - 1);
    SCOPED_FREE char *path = path_join(folder, event->name);
    return path && name_set_add(changed, span_of(path)) != NAME_NOT_FOUND;
}

/* Takes the pending events, and adds their paths to `changed` unless it is NULL. False if those may
 * not be all: the queue overflowed, or a watched folder was itself changed. */
static bool find_changes(struct sandbox *sandbox, struct name_set *changed)
{
    _Alignas(struct inotify_event) char events[8192];
    bool found_all = sandbox->changes >= 0;
    for (ssize_t size; (size = read(sandbox->changes, events, sizeof events)) > 0;) {
        for (const char *at = events; changed && at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            at += sizeof *event + event->len;
            if (event->mask & IN_IGNORED)
                continue;
            found_all &= add_changed_path(changed, sandbox, event);
        }
    }
    return found_all;
}

culprit_status sandbox_restore(struct sandbox *sandbox, culprit_error *error)
{
    SCOPED_NAME_SET(changed);
    const bool is_as_it_was = sandbox->is_known_unwritten;
    sandbox->is_known_unwritten = false;
    if (is_as_it_was)
        return CULPRIT_OK;
    if (!find_changes(sandbox, &changed))
        return copy_all(sandbox, error);
    if (!names_count(&changed.names))
        return CULPRIT_OK;
    renew_limits(sandbox);
    for (size_t i = 0; i < names_count(&changed.names); i++) {
        const char *path = names_at(&changed.names, i);
        /* If the test has replaced a folder, this path may now lead out of the sandbox. */
        SCOPED_FREE char *folder = folder_of(path);
        SCOPED_FREE char *real = folder ? realpath(folder, NULL) : NULL;
        if (!real || strcmp(real, folder) != 0)
            return copy_all(sandbox, error);
        write_watch_note_link(&sandbox->real_files, path);
        remove_tree(path);
        TRY(mirror_tree(sandbox, path, error));
    }
    find_changes(sandbox, NULL);
    return CULPRIT_OK;
}

culprit_status sandbox_move(struct sandbox *sandbox, const char *place, culprit_error *error)
{
    /* A sandbox is never empty, so the rename cannot replace another that is there. */
    while (rename(sandbox->outermost, place) != 0) {
        if (errno != ENOTEMPTY && errno != EEXIST)
            return fail_system(error, "create", place);
        if (session_is_interrupted(sandbox->real_files.session))
            return fail_interrupted(error);
        poll(NULL, 0, 2);
    }
    /* Links within the sandbox still lead through its own place. */
    return symlink(place, sandbox->outermost) == 0
               ? CULPRIT_OK
               : fail_system(error, "create", sandbox->outermost);
}

culprit_status sandbox_move_back(struct sandbox *sandbox, const char *place, culprit_error *error)
{
    if (unlink(sandbox->outermost) != 0 || rename(place, sandbox->outermost) != 0)
        return fail_system(error, "move", place);
    return CULPRIT_OK;
}

bool sandbox_was_written(struct sandbox *sandbox)
{
    struct pollfd changes = {.fd = sandbox->changes, .events = POLLIN};
    sandbox->is_known_unwritten = sandbox->changes >= 0 && poll(&changes, 1, 0) == 0;
    return !sandbox->is_known_unwritten;
}

void sandbox_release(struct sandbox *sandbox)
{
    if (!sandbox->outermost)
        return;
    write_watch_report(&sandbox->real_files);
    write_watch_release(&sandbox->real_files);
    named_paths_release(&sandbox->named);
    close_descriptor(&sandbox->changes);
    remove_tree(sandbox->outermost);
    free(sandbox->outermost);
    free(sandbox->root);
    free(sandbox->folder);
    free(sandbox->original);
    free(sandbox->parent);
    free(sandbox->temporary);
    names_release(&sandbox->watched);
    *sandbox = (struct sandbox){0};
}
