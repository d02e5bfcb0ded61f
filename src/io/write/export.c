#include "io/write/export.h"

#include "base/paths.h"
#include "io/write/text_form.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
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
                          "version %s: its name is not a path below %s; leave it out with --select",
                          spectrum->name, export->folder);
    SCOPED_FREE char *folder = text_printf("%s/%zu", export->staging, number);
    TRY_MEMORY(folder, error);
    if (mkdir(folder, 0777) != 0)
        return fail_system(error, "create the folder", folder);
    return text_form_write(spectrum, format, folder, error);
}

culprit_status export_place(struct export *export, size_t number, const char *name,
                            culprit_error *error)
{
    SCOPED_FREE char *folder = text_printf("%s/%s", export->folder, name);
    TRY_MEMORY(folder, error);
    TRY(make_folders(folder, error));
    export->made_folder = false;
    for (size_t i = 0; text_form_file(i); i++) {
        SCOPED_FREE char *from =
            text_printf("%s/%zu/%s", export->staging, number, text_form_file(i));
        SCOPED_FREE char *to = text_printf("%s/%s", folder, text_form_file(i));
        TRY_MEMORY(from && to, error);
        /* A file that this version lacks would otherwise be read as part of it. */
        if (rename(from, to) != 0 &&
            (errno != ENOENT || (unlink(to) != 0 && errno != ENOENT && errno != EISDIR)))
            return fail_system(error, "write", to);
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
    *export = (struct export){0};
}
