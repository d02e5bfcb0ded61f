#include "base/paths.h"

#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

char *absolute_path(const char *path)
{
    char *real = realpath(path, NULL);
    if (real || errno == ENOMEM || strcmp(path, ".") == 0)
        return real;
    SCOPED_FREE char *folder = folder_of(path);
    SCOPED_FREE char *above = folder ? absolute_path(folder) : NULL;
    return above ? path_join(above, base_name(path)) : NULL;
}

char *path_join(const char *folder, const char *path)
{
    if (path[0] == '/')
        return span_copy(span_of(path));
    return text_printf("%s%s%s", folder, span_ends_with(span_of(folder), "/") ? "" : "/", path);
}

char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return span_copy(slash ? (struct span){path, MAX((size_t)(slash - path), 1)} : span_of("."));
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_ending(const char *path)
{
    const char *dot = strrchr(base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

char *path_with_ending(const char *path, const char *ending)
{
    return text_printf("%.*s%s", (int)(path_ending(path) - path), path, ending);
}

const char *path_below(const char *path, const char *folder)
{
    const size_t size = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    if (strncmp(path, folder, size) != 0 || (path[size] && path[size] != '/'))
        return NULL;
    return path + size + (path[size] == '/');
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

culprit_status read_whole_file(struct buffer *out, const char *path, size_t limit,
                               culprit_error *error)
{
    SCOPED(close_descriptor) int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return fail_system(error, "open", path);
    if (!S_ISREG(status.st_mode))
        return fail_input(error, "%s: not a plain file", path);
    if ((uint64_t)status.st_size > limit)
        return fail_limit(error, "%s: larger than the limit of %zu bytes", path, limit);
    out->size = 0;
    char *bytes = buffer_reserve(out, (size_t)status.st_size);
    TRY_MEMORY(bytes, error);
    const ssize_t size = read_at(descriptor, bytes, (size_t)status.st_size, 0);
    if (size < 0)
        return fail_system(error, "read", path);
    out->size = (size_t)size;
    bytes[size] = '\0';
    return CULPRIT_OK;
}

culprit_status write_whole_file(const char *path, struct buffer *text, culprit_error *error)
{
    TRY_MEMORY(!text->failed, error);
    SCOPED(close_descriptor)
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0 || !write_all(descriptor, text->data, text->size))
        return fail_system(error, "write", path);
    return CULPRIT_OK;
}

static void remove_in(int folder, const char *name)
{
    if (unlinkat(folder, name, 0) == 0 || (errno != EISDIR && errno != EPERM))
        return;
    fchmodat(folder, name, S_IRWXU, 0); /* a test may have locked it */
    const int inside = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = inside < 0 ? NULL : fdopendir(inside);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_in(inside, entry->d_name);
    closedir(listing);
    unlinkat(folder, name, AT_REMOVEDIR);
}

void remove_tree(const char *path)
{
    remove_in(AT_FDCWD, path);
}

culprit_status scratch_folder_new(char **path, culprit_error *error)
{
    SCOPED_FREE char *above = absolute_path(temporary_folder());
    SCOPED_FREE char *name = above ? path_join(above, "culprit-XXXXXX") : NULL;
    TRY_MEMORY(name, error);
    if (!mkdtemp(name))
        return fail_system(error, "create a temporary folder (set TMPDIR) in", temporary_folder());
    *path = TAKE(name);
    return CULPRIT_OK;
}

void scratch_folder_remove(char **path)
{
    if (*path)
        remove_tree(*path);
    free(TAKE(*path));
}

culprit_status make_folders(char *path, culprit_error *error)
{
    for (char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const char separator = *end;
        *end = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return fail_system(error, "create the folder", path);
        *end = separator;
    }
    return CULPRIT_OK;
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return compare_naturally((*a)->d_name, (*b)->d_name);
}

bool list_folder(struct names *paths, const char *folder, const char *glob)
{
    SCOPED_FREE struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, compare_entries);
    bool added = true;
    for (int i = 0; i < count; free(entries[i++]))
        if (fnmatch(glob, entries[i]->d_name, FNM_PERIOD) == 0)
            added = added && names_add_printf(paths, "%s/%s", folder, entries[i]->d_name);
    return added;
}

bool has_file(const char *folder, const char *name)
{
    SCOPED_FREE char *path = path_join(folder, name);
    return path && access(path, F_OK) == 0;
}

bool file_mentions(const char *folder, const char *name, const char *text)
{
    SCOPED_FREE char *path = path_join(folder, name);
    SCOPED_BUFFER(contents);
    return path && read_whole_file(&contents, path, 64 * MIB, NULL) == CULPRIT_OK &&
           strcasestr(contents.data, text);
}
