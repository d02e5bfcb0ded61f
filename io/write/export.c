#include "io/write/export.h"

#include "base/paths.h"
#include "base/system.h"
#include "io/write/text_form.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

culprit_status export_begin(struct export *export, const char *folder, culprit_error *error)
{
    SCOPED_FREE char *path = text_printf("%s", folder);
    SCOPED_FREE char *staging = text_printf("%s/.culprit-export-XXXXXX", folder);
    TRY_MEMORY(path && staging, error);
    *export = (struct export){.folder = folder, .made_folder = access(folder, F_OK) != 0};
    TRY(make_folders(path, error));
    if (!mkdtemp(staging))
        return fail_system(error, "write in", folder);
    export->staging = TAKE(staging);
    return CULPRIT_OK;
}

/* A store from a stranger must not choose where we write. */
static bool stays_inside(const char *name)
{
    for (struct span rest = span_of(name); rest.size;) {
        const struct span part = span_next_field(&rest, '/');
        if (!part.size || span_is(part, ".") || span_is(part, ".."))
            return false;
    }
    return true;
}

culprit_status export_stage(const struct export *export, size_t number,
                            const culprit_spectrum *spectrum, enum export_format format,
                            culprit_error *error)
{
    if (!stays_inside(spectrum->name))
        return fail_input(error,
                          "version %s: its name is not a path below %s; leave it out with `select`",
                          spectrum->name, export->folder);
    SCOPED_FREE char *folder = text_printf("%s/%zu", export->staging, number);
    TRY_MEMORY(folder, error);
    if (mkdir(folder, 0777) != 0)
        return fail_system(error, "create the folder", folder);
    return text_form_write(spectrum, format, folder, error);
}

/* One of the names that a version may use: the new file, and the one that is there now. */
struct destination {
    char *staged, *path;
    bool is_staged, is_taken, is_ours;
};

static void destination_release(struct destination *destination)
{
    free(destination->staged);
    free(destination->path);
}

/* An export's files carry their own size and time as an extended attribute, which any later change
 * makes untrue. A list of them would be one more file in a folder that other tools read. */
#define MARK_ATTRIBUTE "user.culprit.export"
enum { MARK_BYTES = 64 };

static bool make_mark(char mark[MARK_BYTES], const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    snprintf(mark, MARK_BYTES, "%lld %lld.%09ld", (long long)status.st_size,
             (long long)status.st_mtime, status.st_mtim.tv_nsec);
    return true;
}

static bool is_marked(const char *path)
{
    char expected[MARK_BYTES], found[MARK_BYTES] = {0};
    return lgetxattr(path, MARK_ATTRIBUTE, found, sizeof found - 1) > 0 &&
           make_mark(expected, path) && strcmp(expected, found) == 0;
}

/* Where there are no extended attributes, the file counts as a stranger's from now on. */
static void mark_as_ours(const char *path)
{
    char mark[MARK_BYTES];
    if (make_mark(mark, path))
        setxattr(path, MARK_ATTRIBUTE, mark, strlen(mark), 0);
}

static culprit_status find_destination(struct destination *out, const struct export *export,
                                       size_t number, const char *name, const char *file,
                                       culprit_error *error)
{
    out->staged = text_printf("%s/%zu/%s", export->staging, number, file);
    out->path = text_printf("%s/%s/%s", export->folder, name, file);
    TRY_MEMORY(out->staged && out->path, error);
    struct stat status;
    out->is_staged = access(out->staged, F_OK) == 0;
    out->is_taken = lstat(out->path, &status) == 0;
    out->is_ours = out->is_taken && is_marked(out->path);
    return CULPRIT_OK;
}

culprit_status export_survey(struct export *export, size_t number, const char *name,
                             culprit_error *error)
{
    for (size_t i = 0; text_form_file(i); i++) {
        SCOPED(destination_release) struct destination file = {0};
        TRY(find_destination(&file, export, number, name, text_form_file(i), error));
        if (file.is_taken && (file.is_staged || file.is_ours))
            TRY(outputs_add(&export->replaced, file.path, error));
        else if (file.is_taken && !is_folder(file.path))
            TRY_MEMORY(names_add(&export->strangers, span_of(file.path)), error);
    }
    return CULPRIT_OK;
}

culprit_status export_check(const struct export *export, size_t number, const char *name,
                            culprit_error *error)
{
    for (size_t i = 0; text_form_file(i); i++) {
        SCOPED(destination_release) struct destination file = {0};
        TRY(find_destination(&file, export, number, name, text_form_file(i), error));
        if (file.is_staged && file.is_taken && !file.is_ours &&
            !have_same_bytes(file.staged, file.path))
            return fail_input(error,
                              "%s is in the way, and is not known to be an export's own file; "
                              "remove it, or export to another folder",
                              file.path);
    }
    return CULPRIT_OK;
}

culprit_status export_place(struct export *export, size_t number, const char *name,
                            culprit_error *error)
{
    SCOPED_FREE char *folder = text_printf("%s/%s", export->folder, name);
    TRY_MEMORY(folder, error);
    TRY(make_folders(folder, error));
    export->made_folder = false;
    for (size_t i = 0; text_form_file(i); i++) {
        SCOPED(destination_release) struct destination file = {0};
        TRY(find_destination(&file, export, number, name, text_form_file(i), error));
        if (file.is_taken && !file.is_ours)
            continue;
        if (file.is_staged) {
            mark_as_ours(file.staged);
            if (rename(file.staged, file.path) != 0)
                return fail_system(error, "write", file.path);
        } else if (file.is_ours && unlink(file.path) != 0) {
            /* It would be read as part of this version. */
            return fail_system(error, "remove", file.path);
        }
    }
    return CULPRIT_OK;
}

void export_release(struct export *export)
{
    if (export->staging)
        remove_tree(export->staging);
    if (export->made_folder)
        rmdir(export->folder);
    free(export->staging);
    outputs_release(&export->replaced);
    names_release(&export->strangers);
    *export = (struct export){0};
}
