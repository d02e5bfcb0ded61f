#include "collect/project/changes.h"

#include "base/paths.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"

/* A statement's probe is on its first line, which may be this far above the part that changed. */
enum { STATEMENT_LINES = 4 };

void changes_release(struct changes *changes)
{
    name_set_release(&changes->files);
    free(changes->ranges.items);
}

static culprit_status ask_git(struct buffer *answer, struct session *session, const char *folder,
                              const struct names *arguments, const char *commit,
                              culprit_error *error)
{
    SCOPED_NAMES(words);
    SCOPED_FREE char *path = path_join(session->folder, "changes");
    TRY_MEMORY(add_words(&words, "git", "-C", folder, "-c", "diff.autoRefreshIndex=false", "-c",
                         "core.quotePath=false"),
               error);
    TRY_MEMORY(path && names_add_all(&words, arguments), error);
    int status;
    TRY(run_program(&status, &words, path, true, error));
    if (status)
        return fail_input(error,
                          "Git cannot compare %s with '%.200s'; --since takes a commit of the "
                          "repository that the code is in, such as HEAD or origin/main",
                          folder, commit);
    return read_whole_file(answer, path, GIB, error);
}

static culprit_status add_file(uint32_t *out, struct changes *changes, const char *folder,
                               struct span name, culprit_error *error)
{
    SCOPED_FREE char *path = text_printf("%s/%.*s", folder, (int)name.size, name.data);
    TRY_MEMORY(path, error);
    *out = name_set_add(&changes->files, span_of(path));
    TRY_MEMORY(*out != NAME_NOT_FOUND, error);
    return CULPRIT_OK;
}

/* A hunk begins "@@ -OLD +FIRST,COUNT @@", where a count of 1 is left out. */
static culprit_status read_diff(struct changes *changes, struct span diff, const char *folder,
                                culprit_error *error)
{
    struct changed_range range = {0};
    while (diff.size) {
        struct span line = span_next_field(&diff, '\n');
        uint32_t count = 1;
        if (span_skip_prefix(&line, "+++ "))
            TRY(add_file(&range.file, changes, folder, span_next_field(&line, '\t'), error));
        if (!span_skip_prefix(&line, "@@ ") || !span_split(line, '+', NULL, &line) ||
            !span_take_digits(&line, &range.first))
            continue;
        if (span_skip_prefix(&line, ","))
            span_take_digits(&line, &count);
        range.last = range.first + (count ? count - 1 : 1);
        TRY_MEMORY(vector_push(&changes->ranges, range), error);
    }
    return CULPRIT_OK;
}

culprit_status changes_find(struct changes *changes, struct session *session, const char *folder,
                            const char *commit, culprit_error *error)
{
    SCOPED_NAMES(diff);
    SCOPED_NAMES(untracked);
    SCOPED_BUFFER(answer);
    SCOPED_FREE char *revision = text_printf("%s^{commit}", commit);
    /* With other marks for its lines, no text of a file can pass for a header. */
    TRY_MEMORY(revision &&
                   add_words(&diff, "diff", "--unified=0", "--inter-hunk-context=0", "--relative",
                             "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv",
                             "--ignore-space-change", "--output-indicator-new=>",
                             "--output-indicator-old=<", "--end-of-options", revision, "--"),
               error);
    TRY_MEMORY(add_words(&untracked, "ls-files", "-z", "--others", "--exclude-standard"), error);
    TRY(ask_git(&answer, session, folder, &untracked, commit, error));
    for (struct span rest = buffer_span(&answer); rest.size;) {
        struct changed_range whole = {.first = 1, .last = UINT32_MAX};
        TRY(add_file(&whole.file, changes, folder, span_next_field(&rest, '\0'), error));
        TRY_MEMORY(vector_push(&changes->ranges, whole), error);
    }
    TRY(ask_git(&answer, session, folder, &diff, commit, error));
    return read_diff(changes, buffer_span(&answer), folder, error);
}

/* `next` is the line of the file's next component. */
static bool is_changed(const struct changes *changes, uint32_t file, uint32_t line, uint32_t next)
{
    const uint32_t last = MIN(MAX(next - 1, line), line + STATEMENT_LINES);
    for (size_t i = 0; i < changes->ranges.count; i++) {
        const struct changed_range *range = &changes->ranges.items[i];
        const bool has_line = range->first <= line && line <= range->last;
        const bool is_inside_statement = range->first > line && range->last <= last;
        if (range->file == file && (has_line || is_inside_statement))
            return true;
    }
    return false;
}

culprit_status changes_measure(size_t *count, culprit_spectrum *spectrum,
                               const struct changes *changes, const char *root,
                               culprit_error *error)
{
    const struct location *places = spectrum->locations.items;
    uint32_t file = NAME_NOT_FOUND;
    *count = 0;
    for (uint32_t c = 0; c < spectrum->locations.count; c++) {
        if (!c || places[c].file != places[c - 1].file) {
            SCOPED_FREE char *path = path_join(root, spectrum_locate(spectrum, c, NULL).file.data);
            TRY_MEMORY(path, error);
            file = name_set_find(&changes->files, span_of(path));
        }
        const bool has_next =
            c + 1 < spectrum->locations.count && places[c + 1].file == places[c].file;
        if (file == NAME_NOT_FOUND ||
            !is_changed(changes, file, places[c].line, has_next ? places[c + 1].line : UINT32_MAX))
            continue;
        const struct measurement change = {.measure = MEASURE_CHANGED, .component = c, .value = 1};
        TRY_MEMORY(measurements_add(&spectrum->measurements, change, span_of("")), error);
        ++*count;
    }
    return CULPRIT_OK;
}
