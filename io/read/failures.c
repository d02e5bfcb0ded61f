#include "io/read/failures.h"

#include "base/paths.h"
#include "io/version_name.h"

struct failure_folder {
    struct name_set bugs; /* as Lang-37 */
    VECTOR(const struct file *) files;
};

static bool end_message(struct names *failures, struct buffer *message)
{
    const bool added = names_count(failures) % 2 == 0 ||
                       (!message->failed && names_add(failures, buffer_span(message)));
    message->size = 0;
    return added;
}

culprit_status failures_read(culprit_spectrum *spectrum, struct stream *stream,
                             culprit_error *error)
{
    SCOPED_NAMES(failures);
    SCOPED_BUFFER(message);
    for (;;) {
        struct span line;
        TRY(stream_line(stream, 16 * MIB, &line, error));
        if (!line.data)
            break;
        if (span_skip_prefix(&line, "--- ") && !memchr(line.data, '\0', line.size)) {
            TRY_MEMORY(end_message(&failures, &message) && names_add(&failures, span_trim(line)),
                       error);
        } else if (names_count(&failures)) {
            for (size_t i = 0; i < line.size; i++)
                buffer_append_char(&message, (char)(line.data[i] ? line.data[i] : '?'));
            buffer_append_char(&message, '\n');
        } else if (span_trim(line).size) {
            TRY_MEMORY(names_add_printf(
                           &spectrum->warnings,
                           "%s is not used, since it does not start with '--- ' and a test's name",
                           stream->file->path),
                       error);
            return CULPRIT_OK;
        }
    }
    names_clear(&spectrum->failures);
    TRY_MEMORY(end_message(&failures, &message) && names_add_all(&spectrum->failures, &failures),
               error);
    return CULPRIT_OK;
}

void failure_folder_free(struct failure_folder *folder)
{
    if (!folder)
        return;
    name_set_release(&folder->bugs);
    free((void *)folder->files.items);
    free(folder);
}

/* `project` is NULL where the files' names are whole. */
static culprit_status add_files(struct failure_folder *found, const struct folder *folder,
                                const char *project, culprit_error *error)
{
    SCOPED_BUFFER(bug);
    for (size_t i = 0; i < folder->files.count; i++) {
        const struct file *file = folder->files.items[i];
        struct span name = without_compression_suffix(span_of(file->name));
        span_skip_suffix(&name, ".txt");
        bug.size = 0;
        buffer_printf(&bug, "%s%s%.*s", span_of(project).data, project ? "-" : "", SPAN_ARGS(name));
        const uint32_t number = name_set_add(&found->bugs, buffer_span(&bug));
        TRY_MEMORY(number != NAME_NOT_FOUND && !bug.failed, error);
        if (number == found->files.count)
            TRY_MEMORY(vector_push(&found->files, file), error);
    }
    return CULPRIT_OK;
}

/* The folder may be Defects4J's folder of projects, one project's, or that one's trigger_tests. */
static culprit_status add_trigger_tests(struct failure_folder *found, struct tree *tree,
                                        const char *path, culprit_error *error)
{
    SCOPED_FREE char *triggers = strcmp(base_name(path), "trigger_tests") == 0
                                     ? span_copy(span_of(path))
                                     : path_join(path, "trigger_tests");
    SCOPED_FREE char *project = triggers ? folder_of(triggers) : NULL;
    TRY_MEMORY(project, error);
    if (!is_folder(triggers))
        return CULPRIT_OK;
    struct folder *folder;
    TRY(tree_scan(&folder, tree, triggers, 0, error));
    return add_files(found, folder, base_name(project), error);
}

culprit_status failure_folder_open(struct failure_folder **out, struct tree *tree, const char *path,
                                   culprit_error *error)
{
    if (!is_folder(path))
        return fail_input(error,
                          "%s is not a folder; `failures` takes one with files named like Lang-37 "
                          "or Lang/trigger_tests/37",
                          path);
    SCOPED(failure_folder_drop) struct failure_folder *found = allocate_zeroed(1, sizeof *found);
    SCOPED_FREE char *absolute = absolute_path(path);
    SCOPED_NAMES(entries);
    TRY_MEMORY(found && absolute && list_folder(&entries, absolute, "*"), error);
    struct folder *folder;
    TRY(tree_scan(&folder, tree, path, 0, error));
    TRY(add_files(found, folder, NULL, error));
    TRY(add_trigger_tests(found, tree, absolute, error));
    for (size_t i = 0; i < names_count(&entries); i++)
        if (strcmp(base_name(names_at(&entries, i)), "trigger_tests") != 0)
            TRY(add_trigger_tests(found, tree, names_at(&entries, i), error));
    *out = TAKE(found);
    return CULPRIT_OK;
}

const struct file *failure_folder_find(const struct failure_folder *folder, const char *version)
{
    char bug[BUG_NAME_BYTES];
    uint32_t number = name_set_find(&folder->bugs, bug_of_version(bug, version));
    if (number == NAME_NOT_FOUND)
        number = name_set_find(&folder->bugs, last_part(span_of(version)));
    return number == NAME_NOT_FOUND ? NULL : folder->files.items[number];
}
