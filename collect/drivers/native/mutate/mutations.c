#include "collect/drivers/native/mutate/mutations.h"

#include "base/paths.h"
#include "collect/drivers/native/build/build.h"
#include "collect/drivers/native/mutate/operators.h"
#include "collect/drivers/native/mutate/switches.h"

#include <unistd.h>

static bool can_be_mutated(const struct c_file *file, const struct node *function)
{
    const struct node *body = node_body(function);
    const struct source *source = &file->source;
    if (function->kind != NODE_FUNCTION || !body || source->code[body->start] != '{' ||
        function->name_start >= body->start)
        return false;
    /* A copy needs a name of its own, which a macro's cannot be given. */
    if (!file->is_switched_in_place &&
        strncmp(source->code + function->name_start, function->name, strlen(function->name)) != 0)
        return false;
    for (size_t i = 0; i < file->syntax.errors.count; i++)
        if (file->syntax.errors.items[i].offset >= function->start &&
            file->syntax.errors.items[i].offset < function->end)
            return false;
    return true;
}

/* Each of the others would cost a build of every unit that has the file. */
static void keep_switchable(struct mutations *mutations, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < mutations->all.count; i++) {
        struct mutation *mutation = &mutations->all.items[i];
        if (can_be_switched(&(struct mutant){.mutations = {mutation}, .order = 1}))
            mutations->all.items[kept++] = *mutation;
        else
            free(mutation->replacement);
    }
    mutations->all.count = kept;
}

static culprit_status mutate_file(struct mutations *mutations, const struct c_file *file,
                                  const struct components *lines, unsigned operators,
                                  struct session *session, culprit_error *error)
{
    if (source_has_directive(&file->source, 0, (uint32_t)file->source.text.size, "line")) {
        session_warn(session, "%s is not mutated, since #line renumbers it", file->spelling);
        return CULPRIT_OK;
    }
    if (file->syntax.errors.count) {
        const struct syntax_error *first = &file->syntax.errors.items[0];
        session_warn(session, "%s:%u: code here is not mutated, since libclang cannot read it: %s",
                     file->spelling, source_line_at(&file->source, first->offset)->number,
                     first->message);
    }
    const size_t first = mutations->all.count;
    uint32_t done = 0; /* a file that includes itself has its functions twice */
    EACH_CHILD (function, &file->syntax.root) {
        if (function->start < done || !can_be_mutated(file, function))
            continue;
        TRY_MEMORY(mutate_function(mutations, file, function, lines, operators), error);
        done = function->end;
    }
    if (file->is_switched_in_place)
        keep_switchable(mutations, first);
    return CULPRIT_OK;
}

static int compare_spans(struct span a, struct span b)
{
    const int order = memcmp(a.data, b.data, MIN(a.size, b.size));
    return order ? order : COMPARE(a.size, b.size);
}

/* The file's own compilation if it has one, and else the first that read it. Parallel builds
 * compile in any order, so that is by their text. Empty if there is none. */
static struct span find_compilation(bool *is_shared, const struct journal *journal,
                                    const char *path)
{
    struct span best = span_of("");
    *is_shared = false;
    for (struct event event = {0}; journal_next(&event, journal);) {
        if (!span_is(event.name, EVENT_READ) || !span_is(event.fields, path))
            continue;
        const bool is_own = span_is(first_field(event.compiled), path);
        const bool best_is_own = span_is(first_field(best), path);
        *is_shared |= !is_own;
        if (!best.size ||
            (is_own != best_is_own ? is_own : compare_spans(event.compiled, best) < 0))
            best = event.compiled;
    }
    return best;
}

culprit_status native_find_mutations(struct mutations *mutations, struct build *build,
                                     const struct wanted_mutations *wanted, culprit_error *error)
{
    struct native_build *native = (struct native_build *)build;
    const struct components *lines = wanted->lines;
    for (size_t i = 0; i < lines->all.count; i++) {
        if (!begins_wanted_file(wanted, i))
            continue;
        const char *path = components_text(lines, lines->all.items[i].file);
        bool is_shared;
        const struct span compilation = find_compilation(&is_shared, &native->journal, path);
        /* A grammar's lines reach the compiler only through #line. */
        if (!compilation.size || is_among(path_ending(path), ".y .yy .l .ll .re .rl .in") ||
            access(path, R_OK) != 0)
            continue;
        SCOPED(c_file_drop) struct c_file *file = NULL;
        TRY(c_file_new(&file, path, compilation, is_shared, error));
        TRY_MEMORY(vector_push(&native->files, file), error);
        TRY(mutate_file(mutations, TAKE(file), lines, wanted->operators, build->collector->session,
                        error));
    }
    return CULPRIT_OK;
}
