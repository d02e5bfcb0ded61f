#include "collect/project/mirror.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/project/redirect.h"
#include "collect/suite/words.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>
#include <xxhash.h>

struct entry {
    struct stat status; /* of what a link leads to, if it is followed */
    enum treatment treatment;
};

struct mirror {
    const struct mirroring *options;
    struct names paths; /* relative, each folder before what is in it */
    VECTOR(struct entry) entries;
    uint64_t bytes;

    struct name_set known; /* the paths of the last manifest */
    VECTOR(uint64_t) stamps;
    struct buffer
        manifest; /* the next: for each path, a stamp in hex, a space, the path and a NUL */
    struct mirror_changes *changes;
    culprit_error *error;
};

static void mirror_release(struct mirror *mirror)
{
    names_release(&mirror->paths);
    free(mirror->entries.items);
    name_set_release(&mirror->known);
    free(mirror->stamps.items);
    buffer_release(&mirror->manifest);
}

static void close_walk(FTS **walk)
{
    if (*walk)
        fts_close(*walk);
}

/* What a link leads to outside the project is copied in its place, or a build could write there. */
static bool is_link_to_follow(const struct mirroring *options, const char *path)
{
    SCOPED_FREE char *real = realpath(path, NULL);
    return real && !path_below(real, options->from) && !path_below(options->from, real) &&
           !path_below(real, "/usr") && !path_below(real, "/dev") && !path_below(real, "/nix");
}

/* The copy shares the repository's objects instead (share_git_objects). */
static bool is_left_behind(const struct mirroring *options, const FTSENT *found)
{
    const bool is_other_worktree =
        found->fts_level == 1 && found->fts_info == FTS_F && strcmp(found->fts_name, ".git") == 0;
    const char *in_git = strstr(found->fts_path + strlen(options->from), "/.git/");
    return is_other_worktree || strcmp(found->fts_path, options->avoided) == 0 ||
           (in_git && found->fts_info == FTS_D &&
            (strcmp(found->fts_name, "objects") == 0 || strcmp(found->fts_name, "lfs") == 0 ||
             strcmp(found->fts_name, "worktrees") == 0));
}

static culprit_status take_entry(struct mirror *mirror, FTS *walk, FTSENT *found)
{
    const struct mirroring *options = mirror->options;
    const int kind = found->fts_info;
    if (kind == FTS_DNR || kind == FTS_NS || kind == FTS_ERR)
        session_warn(options->session, "cannot read %s, so it is not in the private copy: %s",
                     found->fts_path, strerror(found->fts_errno));
    if (kind == FTS_SL && is_link_to_follow(options, found->fts_path)) {
        fts_set(walk, found, FTS_FOLLOW);
        return CULPRIT_OK;
    }
    if (!found->fts_level || (kind != FTS_D && kind != FTS_F && kind != FTS_SL))
        return CULPRIT_OK;
    const struct entry entry = {
        .status = *found->fts_statp,
        .treatment = is_left_behind(options, found)
                         ? TREAT_AS_ABSENT
                         : options->treatment_of(found->fts_path, found->fts_statp),
    };
    if (entry.treatment == TREAT_AS_ABSENT) {
        fts_set(walk, found, FTS_SKIP);
        return CULPRIT_OK;
    }
    mirror->bytes += (uint64_t)entry.status.st_size;
    if (mirror->entries.count == MIRROR_FILES_MAX || mirror->bytes > MIRROR_BYTES_MAX)
        return fail_limit(mirror->error,
                          "%s has more than the limit of %d files or %" PRIu64
                          " GiB to copy; name the folder of the project alone",
                          options->from, MIRROR_FILES_MAX, MIRROR_BYTES_MAX / GIB);
    TRY_MEMORY(vector_push(&mirror->entries, entry), mirror->error);
    TRY_MEMORY(names_add(&mirror->paths, span_of(path_below(found->fts_path, options->from))),
               mirror->error);
    return CULPRIT_OK;
}

static culprit_status list_entries(struct mirror *mirror)
{
    char *roots[] = {(char *)mirror->options->from, NULL};
    SCOPED(close_walk) FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return fail_system(mirror->error, "read", mirror->options->from);
    for (FTSENT *found; (found = fts_read(walk));)
        TRY(take_entry(mirror, walk, found));
    return CULPRIT_OK;
}

static culprit_status read_manifest(struct mirror *mirror)
{
    SCOPED_BUFFER(text);
    if (access(mirror->options->manifest, F_OK) == 0)
        TRY(read_whole_file(&text, mirror->options->manifest, SIZE_MAX, mirror->error));
    for (struct span rest = buffer_span(&text); rest.size;) {
        struct span path = span_next_field(&rest, '\0');
        const uint64_t stamp = strtoull(span_next_field(&path, ' ').data, NULL, 16);
        if (name_set_add(&mirror->known, path) == mirror->stamps.count)
            TRY_MEMORY(vector_push(&mirror->stamps, stamp), mirror->error);
    }
    return CULPRIT_OK;
}

static uint64_t stamp_of(const struct stat *original, const struct stat *copy)
{
    const int64_t facts[] = {
        original->st_size,        original->st_mtim.tv_sec,  original->st_mtim.tv_nsec,
        original->st_ctim.tv_sec, original->st_ctim.tv_nsec, copy->st_size,
        copy->st_mtim.tv_sec,     copy->st_mtim.tv_nsec,     copy->st_mode};
    return XXH3_64bits(facts, sizeof facts);
}

static culprit_status copy_file(const char *from, const char *to, const struct stat *status,
                                struct timespec date, const struct mirror *mirror)
{
    SCOPED(close_descriptor) int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0) {
        session_warn(mirror->options->session,
                     "cannot read %s, so it is not in the private copy: %s", from, strerror(errno));
        return CULPRIT_OK;
    }
    remove_tree(to);
    SCOPED(close_descriptor)
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                   (status->st_mode & ACCESSPERMS) | S_IWUSR);
    if (out < 0 || !copy_contents(out, in, status->st_size) ||
        futimens(out, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, date}) != 0)
        return fail_system(mirror->error, "write", to);
    return CULPRIT_OK;
}

static bool is_makefile(const char *path)
{
    return is_among(base_name(path), "Makefile makefile GNUmakefile") ||
           is_among(path_ending(path), ".mk .mak");
}

/* A script that names the project's own folder would build or write there. */
static culprit_status redirect_script(const char *path, struct timespec date,
                                      const struct mirror *mirror)
{
    SCOPED_BUFFER(text);
    SCOPED_BUFFER(redirected);
    if (!(is_makefile(path) || is_among(path_ending(path), ".sh .cmake")) ||
        read_whole_file(&text, path, 16 * MIB, NULL) != CULPRIT_OK)
        return CULPRIT_OK;
    put_redirected(&redirected, buffer_span(&text), mirror->options->from, mirror->options->to);
    TRY_MEMORY(!redirected.failed, mirror->error);
    if (span_equal(buffer_span(&text), buffer_span(&redirected)))
        return CULPRIT_OK;
    SCOPED(close_descriptor) int out = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (out < 0 || !write_all(out, redirected.data, redirected.size) ||
        futimens(out, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, date}) != 0)
        return fail_system(mirror->error, "write", path);
    return CULPRIT_OK;
}

static culprit_status update_file(const char *from, const char *to, const struct entry *entry,
                                  bool is_first, const struct mirror *mirror)
{
    struct stat copy;
    const bool exists = lstat(to, &copy) == 0 && S_ISREG(copy.st_mode);
    const bool is_product = entry->treatment == TREAT_AS_PRODUCT;
    if (exists && is_product && copy.st_mtime != LONG_AGO)
        return CULPRIT_OK;
    if (exists && !((copy.st_mode ^ entry->status.st_mode) & S_IXUSR) && have_same_bytes(from, to))
        return CULPRIT_OK;
    struct timespec date = {.tv_nsec = UTIME_NOW};
    if (is_product)
        date = (struct timespec){.tv_sec = LONG_AGO};
    else if (is_first && entry->status.st_mtime <= mirror->options->session->began)
        date = entry->status.st_mtim;
    mirror->changes->has_other_rules |= exists && is_makefile(to);
    mirror->changes->has_other_files |= exists && is_product;
    TRY(copy_file(from, to, &entry->status, date, mirror));
    return redirect_script(to, date, mirror);
}

/* A link into the project must lead into the copy, and any other to where it did. */
static culprit_status update_link(const char *from, const char *to, const struct mirror *mirror)
{
    char given[PATH_MAX] = {0};
    if (readlink(from, given, sizeof given - 1) < 0)
        return fail_system(mirror->error, "read", from);
    const struct mirroring *options = mirror->options;
    SCOPED_FREE char *real = realpath(from, NULL);
    const bool is_inside = real && path_below(real, options->from);
    const bool is_above = real && !is_inside && path_below(options->from, real);
    const bool stays_relative =
        given[0] != '/' && (is_above || (is_inside && !strstr(given, "..")));
    SCOPED_BUFFER(target);
    put_redirected(&target, span_of(real && !stays_relative ? real : given), options->from,
                   options->to);
    TRY_MEMORY(!target.failed, mirror->error);
    remove_tree(to);
    return symlink(buffer_text(&target), to) == 0 ? CULPRIT_OK
                                                  : fail_system(mirror->error, "create", to);
}

/* Builds ask git for their version, so the copy is a repository too, as `git clone --shared` makes.
 */
static culprit_status share_git_objects(const char *from, const char *to, culprit_error *error)
{
    SCOPED_FREE char *objects = path_join(from, "objects"), *head = path_join(from, "HEAD");
    SCOPED_FREE char *folder = path_join(to, "objects/info");
    SCOPED_FREE char *alternates = path_join(to, "objects/info/alternates");
    TRY_MEMORY(objects && head && folder && alternates, error);
    if (!is_folder(objects) || access(head, F_OK) != 0 || is_folder(folder))
        return CULPRIT_OK;
    SCOPED_BUFFER(text);
    buffer_printf(&text, "%s\n", objects);
    TRY(make_folders(folder, error));
    return write_whole_file(alternates, &text, error);
}

static culprit_status update_folder(const char *from, const char *to, const char *path,
                                    culprit_error *error)
{
    struct stat copy;
    if (lstat(to, &copy) == 0 && !S_ISDIR(copy.st_mode))
        unlink(to);
    if (mkdir(to, ACCESSPERMS) != 0 && errno != EEXIST)
        return fail_system(error, "create", to);
    return strstr(path, ".git") ? share_git_objects(from, to, error) : CULPRIT_OK;
}

static culprit_status update_entry(struct mirror *mirror, size_t index, bool *is_new)
{
    const char *path = names_at(&mirror->paths, index);
    const struct entry *entry = &mirror->entries.items[index];
    SCOPED_FREE char *from = path_join(mirror->options->from, path);
    SCOPED_FREE char *to = path_join(mirror->options->to, path);
    TRY_MEMORY(from && to, mirror->error);
    const uint32_t known = name_set_find(&mirror->known, span_of(path));
    *is_new = known == NAME_NOT_FOUND;
    struct stat copy = {0};
    const bool is_current = lstat(to, &copy) == 0 && !*is_new &&
                            mirror->stamps.items[known] == stamp_of(&entry->status, &copy);
    if (S_ISDIR(entry->status.st_mode))
        TRY(update_folder(from, to, path, mirror->error));
    else if (!is_current && S_ISLNK(entry->status.st_mode))
        TRY(update_link(from, to, mirror));
    else if (!is_current)
        TRY(update_file(from, to, entry, !mirror->stamps.count, mirror));
    if (!is_current)
        lstat(to, &copy);
    buffer_printf(&mirror->manifest, "%" PRIx64 " %s%c", stamp_of(&entry->status, &copy), path,
                  '\0');
    return CULPRIT_OK;
}

static bool is_in_git(const char *path)
{
    return span_starts_with(span_of(path), ".git/");
}

/* First, so that nothing is removed through a link that has taken a folder's place. */
static culprit_status remove_departed(const struct mirror *mirror)
{
    SCOPED_NAME_SET(present);
    for (size_t i = 0; i < names_count(&mirror->paths); i++)
        TRY_MEMORY(name_set_add(&present, names_span(&mirror->paths, i)) != NAME_NOT_FOUND,
                   mirror->error);
    for (size_t i = 0; i < names_count(&mirror->known.names); i++) {
        const char *path = names_at(&mirror->known.names, i);
        if (name_set_find(&present, span_of(path)) != NAME_NOT_FOUND)
            continue;
        SCOPED_FREE char *to = path_join(mirror->options->to, path);
        SCOPED_FREE char *folder = to ? folder_of(to) : NULL;
        SCOPED_FREE char *real = folder ? absolute_path(folder) : NULL;
        TRY_MEMORY(real, mirror->error);
        if (path_below(real, mirror->options->to))
            remove_tree(to);
        mirror->changes->has_other_files |= !is_in_git(path);
    }
    return CULPRIT_OK;
}

culprit_status mirror_folder(struct mirror_changes *changes, struct names *paths,
                             const struct mirroring *mirroring, culprit_error *error)
{
    SCOPED(mirror_release)
    struct mirror mirror = {.options = mirroring, .changes = changes, .error = error};
    *changes = (struct mirror_changes){0};
    TRY(list_entries(&mirror));
    TRY(read_manifest(&mirror));
    TRY(remove_departed(&mirror));
    for (size_t i = 0; i < mirror.entries.count; i++) {
        if (i % 256 == 0 && session_is_interrupted(mirroring->session))
            return fail_interrupted(error);
        bool is_new;
        TRY(update_entry(&mirror, i, &is_new));
        changes->has_other_files |= is_new && !is_in_git(names_at(&mirror.paths, i)) &&
                                    mirror.entries.items[i].treatment == TREAT_AS_SOURCE;
    }
    TRY_MEMORY(names_add_all(paths, &mirror.paths), error);
    return write_whole_file(mirroring->manifest, &mirror.manifest, error);
}
