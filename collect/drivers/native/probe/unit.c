#include "collect/drivers/native/probe/unit.h"

/* A body's brace follows a parenthesis, with no semicolon between them unless the C is very old. */
static void find_functions(struct unit *unit)
{
    const struct source *source = &unit->source;
    char last = ';', last_mark = ';';
    for (size_t i = 0; i < source->lines.count; i++) {
        const struct source_line *line = &source->lines.items[i];
        if (line->file == NO_FILE)
            continue;
        const size_t end = i + 1 < source->lines.count ? line[1].offset : source->text.size;
        for (const char *at = source->code + line->offset; at < source->code + end; at++) {
            if (*at == '{' && (last_mark == ')' || last == ';'))
                unit->files[line->file].has_functions = true;
            if (is_one_of(*at, ");{}"))
                last_mark = *at;
            if (!is_space(*at))
                last = *at;
        }
    }
}

culprit_status unit_read(struct unit *unit, const char *path, culprit_error *error)
{
    const struct names *paths = &unit->source.files.names;
    TRY(source_read(&unit->source, path, true, error));
    TRY_MEMORY(unit->files = allocate_zeroed(names_count(paths), sizeof *unit->files), error);
    find_functions(unit);
    return CULPRIT_OK;
}

bool unit_needs_parsing(const struct unit *unit)
{
    const struct plan *plan = unit->plan;
    const bool marks_functions = plan->cases && !unit->has_listened_cases;
    for (size_t i = 0; i < names_count(&unit->source.files.names); i++) {
        const struct unit_file *file = &unit->files[i];
        const char *path = names_at(&unit->source.files.names, i);
        const bool is_probed =
            !file->left_out_as && (plan->counts_loops || plan_criteria(plan, path, NULL));
        /* Outside a project, C++ initializers get probes even in a file with no function. */
        if (is_probed && (file->has_functions || !plan->scope.kind))
            return true;
        if (marks_functions && file->has_functions &&
            (file->role == ROLE_TESTS || file->is_framework))
            return true;
    }
    return false;
}

void unit_release(struct unit *unit)
{
    syntax_release(&unit->syntax);
    source_release(&unit->source);
    names_release(&unit->flags);
    free(unit->files);
    edits_release(&unit->marks);
    buffer_release(&unit->listener);
    free(unit->test_functions.items);
}
