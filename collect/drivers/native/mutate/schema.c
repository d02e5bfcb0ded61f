#include "collect/drivers/native/mutate/schema.h"

#include "base/paths.h"
#include "collect/drivers/native/mutate/scout.h"
#include "collect/drivers/native/mutate/switches.h"
#include "collect/drivers/native/probe/instrument.h"

/* A shorter function costs little to copy for each mutant, and then runs faster. */
enum { SHARED_FUNCTION_BYTES_MIN = 1500 };

/* A copy must get the arguments passed on, and see the same macros as the original. */
bool can_be_copied(const struct mutant *mutant)
{
    for (size_t i = 0; i < mutant->order; i++) {
        if (c_file_of(mutant->mutations[i])->is_switched_in_place)
            return can_be_switched(mutant);
        const struct source *source = &c_file_of(mutant->mutations[i])->source;
        const struct node *function = function_of(mutant->mutations[i]);
        if (function->is_variadic ||
            source_has_directive(source, function->start, function->end, "define undef include") ||
            source_has_directive(source, function->start, node_body(function)->start,
                                 "else elif endif"))
            return false;
    }
    return true;
}

bool shares_a_copy(const struct mutant *mutant, bool probes_lines)
{
    const struct node *function = function_of(mutant->mutations[0]);
    if (c_file_of(mutant->mutations[0])->is_switched_in_place)
        return true;
    return !probes_lines && function->end - function->start >= SHARED_FUNCTION_BYTES_MIN &&
           can_be_switched(mutant);
}

void schema_choose_members(struct mutant_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        group->members[i].needs_own_build = !can_be_copied(&group->mutants[i]);
        group->members[i].is_scouted =
            !c_file_of(group->mutants[i].mutations[0])->is_switched_in_place &&
            can_be_scouted(&group->mutants[i]);
    }
}

/* One function, and the mutants of the schema that change it. */
struct copies {
    struct schema_draft *draft;
    const struct node *function;
    VECTOR(size_t) mutants;
    insertions switches, scouting;
    struct buffer cases; /* of the switch that picks the variant's copy */
};

static void copies_release(struct copies *copies)
{
    free(copies->mutants.items);
    free(copies->switches.items);
    free(copies->scouting.items);
    buffer_release(&copies->cases);
}

static bool gather_mutants(struct copies *copies)
{
    const struct mutant_group *group = copies->draft->group;
    bool added = true;
    for (size_t i = 0; added && i < group->count; i++) {
        const struct mutant *mutant = &group->mutants[i];
        const struct group_member *member = &group->members[i];
        bool changes_function = false;
        for (size_t m = 0; !member->is_invalid && !member->needs_own_build && m < mutant->order;
             m++) {
            if (function_of(mutant->mutations[m]) != copies->function)
                continue;
            changes_function = true;
            if (member->is_scouted)
                added &= add_scouting(&copies->scouting, mutant->mutations[m], i);
        }
        if (changes_function)
            added &= vector_push(&copies->mutants, i);
    }
    return added;
}

/* An old-style definition may declare its parameters in any order, or not at all, so its own list
 * of names is the one to pass on. Empty for any other definition. */
static struct span old_style_parameters(const struct source *source, const struct node *function)
{
    const char *open =
        source->code + source_skip(source, function->name_start + (uint32_t)strlen(function->name));
    const struct span list = {open + 1, *open == '(' ? strcspn(open + 1, ")") : 0};
    for (struct span rest = list; rest.size;) {
        const struct span name = span_trim(span_next_field(&rest, ','));
        for (size_t i = 0; i < name.size; i++)
            if (!is_name_character(name.data[i]))
                return span_of("");
    }
    return function->first->kind == NODE_PARAMETER ? span_trim(list) : span_of("");
}

static void put_dispatch(struct buffer *out, const struct source *source,
                         const struct node *function)
{
    buffer_printf(
        out, OUR_OWN "if (__culprit_pick_%u()) { %s((__typeof__(&%s))__culprit_pick_%u())(",
        function->start, function->is_void ? "" : "return ", function->name, function->start);
    const struct span names = old_style_parameters(source, function);
    buffer_append(out, names.data, names.size);
    EACH_CHILD (parameter, function)
        if (parameter->kind == NODE_PARAMETER && !names.size)
            buffer_printf(out, "%s%s", parameter == function->first ? "" : ", ", parameter->name);
    buffer_printf(out, "); %s}", function->is_void ? "return; " : "");
}

/* Begins the copy with this number, up to the end of its name. Returns where the rest starts. */
static uint32_t begin_copy(struct copies *copies, size_t number)
{
    const struct node *function = copies->function;
    const uint32_t after_name = function->name_start + (uint32_t)strlen(function->name);
    /* Or each copy of a constructor would be one too. */
    buffer_append_text(&copies->draft->text, "\n#define __attribute__(list)");
    draft_put_source(copies->draft, function->start, after_name, NULL);
    buffer_printf(&copies->draft->text, COPY_MARK "%zu\n#undef __attribute__", number);
    return after_name;
}

static void add_case(struct copies *copies, size_t variant, size_t copy)
{
    buffer_printf(&copies->cases, "case %zu: return (void *)%s" COPY_MARK "%zu;\n", variant,
                  copies->function->name, copy);
}

static void put_copies(struct copies *copies)
{
    struct schema_draft *draft = copies->draft;
    const struct mutant_group *group = draft->group;
    const uint32_t end = copies->function->end;
    const size_t scout = group->count + 1, shared = group->count + 2;
    for (size_t i = 0; i < copies->mutants.count; i++) {
        const size_t index = copies->mutants.items[i], start = draft->text.size;
        const struct mutant *mutant = &group->mutants[index];
        if (shares_a_copy(mutant, group->probes_lines)) {
            draft->text.failed |= !add_switch(&copies->switches, mutant, index);
            add_case(copies, index + 1, shared);
        } else {
            draft_put_source(draft, begin_copy(copies, index + 1), end, mutant);
            draft_blame(draft, start, BLAME_MUTANT, index);
            add_case(copies, index + 1, index + 1);
        }
    }
    if (copies->switches.count)
        draft_put_with_insertions(draft, begin_copy(copies, shared), end, &copies->switches);
    if (copies->scouting.count) {
        draft_put_with_insertions(draft, begin_copy(copies, scout), end, &copies->scouting);
        add_case(copies, scout, scout);
    }
}

/* A copy of a function that uses __COUNTER__ would see other values, and shift all later ones. So
 * in the text that libclang checks, a declaration after the function is wrong if it has counted. */
static void put_counter_check(struct copies *copies)
{
    struct schema_draft *draft = copies->draft;
    const size_t start = draft->text.size;
    buffer_printf(&draft->text,
                  OUR_OWN "typedef char __culprit_check_%u"
                          "[__COUNTER__ == __culprit_counter_%u + 1 ? 1 : -1];",
                  copies->function->start, copies->function->start);
    for (size_t i = 0; i < copies->mutants.count; i++)
        draft_blame(draft, start, BLAME_COUNTER, copies->mutants.items[i]);
}

static void put_function(struct copies *copies, bool is_for_checking)
{
    static const char *const own_names[] = {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"};
    struct schema_draft *draft = copies->draft;
    struct buffer *out = &draft->text;
    const struct node *function = copies->function;
    const uint32_t inside = node_body(function)->start + 1;
    buffer_printf(out, OUR_OWN "static void *__culprit_pick_%u(void);", function->start);
    if (is_for_checking)
        buffer_printf(out, "enum { __culprit_counter_%u = __COUNTER__ };", function->start);
    draft_put_source(draft, function->start, inside, NULL);
    put_dispatch(out, &draft->file->source, function);
    draft_put_source(draft, inside, function->end, NULL);
    if (is_for_checking)
        put_counter_check(copies);

    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        buffer_printf(out, "\n#define %s \"%s\"", own_names[i], function->name);
    put_copies(copies);
    for (size_t i = 0; i < COUNT_OF(own_names); i++)
        buffer_printf(out, "\n#undef %s", own_names[i]);
    buffer_printf(out,
                  OUR_OWN "static void *__culprit_pick_%u(void) { switch (__culprit_state[0]) {\n"
                          "%s} return 0; }",
                  function->start, buffer_text(&copies->cases));
    out->failed |= copies->cases.failed;
}

static uint32_t after_byte_order_mark(const struct c_file *file)
{
    return span_starts_with(buffer_span(&file->source.text), "\xef\xbb\xbf") ? 3 : 0;
}

static culprit_status put_switches_in_place(struct schema_draft *draft, bool is_for_checking,
                                            culprit_error *error)
{
    const struct c_file *file = draft->file;
    SCOPED_FREE insertions switches = {0};
    for (size_t i = 0; i < draft->group->count; i++) {
        const struct group_member *member = &draft->group->members[i];
        const struct mutant *mutant = &draft->group->mutants[i];
        if (!member->is_invalid && !member->needs_own_build &&
            c_file_of(mutant->mutations[0]) == file)
            TRY_MEMORY(add_switch(&switches, mutant, i), error);
    }
    /* The compiler gets the real one with the probes. */
    buffer_append_text(&draft->text,
                       is_for_checking ? OUR_OWN "extern long *__culprit_state;" : OUR_OWN);
    draft_put_with_insertions(draft, after_byte_order_mark(file), (uint32_t)file->source.text.size,
                              &switches);
    return CULPRIT_OK;
}

static culprit_status put_with_copies(struct schema_draft *draft, bool is_for_checking,
                                      culprit_error *error)
{
    const struct c_file *file = draft->file;
    uint32_t copied = after_byte_order_mark(file);
    buffer_append_text(&draft->text, OUR_OWN "static long *__culprit_state;");
    EACH_CHILD (function, &file->syntax.root) {
        SCOPED(copies_release) struct copies copies = {.draft = draft, .function = function};
        if (function->kind == NODE_FUNCTION && node_body(function))
            TRY_MEMORY(gather_mutants(&copies), error);
        if (!copies.mutants.count)
            continue;
        draft_put_source(draft, copied, function->start, NULL);
        put_function(&copies, is_for_checking);
        copied = function->end;
    }
    draft_put_source(draft, copied, (uint32_t)file->source.text.size, NULL);
    return CULPRIT_OK;
}

static culprit_status write_draft(const char *path, struct schema_draft *draft,
                                  bool is_for_checking, culprit_error *error)
{
    draft->text.size = draft->parts.count = 0;
    if (draft->file->is_switched_in_place)
        TRY(put_switches_in_place(draft, is_for_checking, error));
    else
        TRY(put_with_copies(draft, is_for_checking, error));
    buffer_append_char(&draft->text, '\n');
    return write_whole_file(path, &draft->text, error);
}

static void blame_error(const struct schema_draft *draft, uint32_t offset)
{
    for (size_t i = 0; i < draft->parts.count; i++) {
        const struct blamed_part *part = &draft->parts.items[i];
        struct group_member *member = &draft->group->members[part->mutant];
        if (offset < part->start || offset >= part->end)
            continue;
        member->is_invalid |= part->blame == BLAME_MUTANT;
        member->is_scouted &= part->blame != BLAME_CHECK;
        member->needs_own_build |= part->blame == BLAME_COUNTER;
    }
}

culprit_status schema_write(const char *path, const struct c_file *file, struct mutant_group *group,
                            culprit_error *error)
{
    SCOPED(schema_draft_release) struct schema_draft draft = {.file = file, .group = group};
    TRY(write_draft(path, &draft, true, error));

    /* Under the original's name, so that its includes are found. */
    SCOPED(source_release) struct source source = {0};
    SCOPED(syntax_release) struct syntax syntax = {0};
    TRY(source_read(&source, path, false, error));
    struct parsing parsing = c_file_parsing(file);
    parsing.wants_only_errors = true;
    TRY(syntax_parse(&syntax, &source, &parsing, error));
    for (size_t i = 0; i < syntax.errors.count; i++)
        blame_error(&draft, syntax.errors.items[i].offset);
    return write_draft(path, &draft, false, error);
}

culprit_status schema_write_in_place(const char *path, const struct c_file *file,
                                     const struct mutant *mutant, culprit_error *error)
{
    SCOPED(schema_draft_release) struct schema_draft draft = {.file = file};
    buffer_append_text(&draft.text, OUR_OWN);
    draft_put_source(&draft, after_byte_order_mark(file), (uint32_t)file->source.text.size, mutant);
    buffer_append_char(&draft.text, '\n');
    return write_whole_file(path, &draft.text, error);
}
