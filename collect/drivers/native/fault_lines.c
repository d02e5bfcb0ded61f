#include "collect/drivers/native/fault_lines.h"

#include "base/paths.h"
#include "collect/drivers/native/build/build.h"
#include "collect/drivers/native/syntax/recovery.h"
#include "collect/drivers/native/syntax/syntax.h"
#include "collect/process/programs.h"

#include <unistd.h>

/* A difference ends where this many lines agree again. If they do not within the limit, it takes
 * in the rest of the file. */
enum { LINES_THAT_AGREE = 3, DIFFERENCE_MAX = 4000 };

struct text_line {
    uint64_t hash; /* of all but its white space */
    uint32_t offset;
};

struct text {
    struct source source;
    VECTOR(struct text_line) lines;
};

struct comparison {
    struct fault_lines *found;
    const struct components *components;
    struct text correct, faulty;
    struct syntax syntax;
    bool out_of_memory;
};

static void comparison_release(struct comparison *comparison)
{
    syntax_release(&comparison->syntax);
    source_release(&comparison->correct.source);
    source_release(&comparison->faulty.source);
    free(comparison->correct.lines.items);
    free(comparison->faulty.lines.items);
}

/* gcc breaks a line around each system macro, so the pieces are joined again. */
static bool hash_lines(struct text *text)
{
    const struct source *source = &text->source;
    const struct source_line *last = NULL;
    for (size_t i = 0; i < source->lines.count; i++) {
        const struct source_line *line = &source->lines.items[i];
        const uint32_t end =
            i + 1 < source->lines.count ? line[1].offset : (uint32_t)source->text.size;
        bool is_quoted = false;
        for (uint32_t at = line->offset; line->file != NO_FILE && at < end; at++) {
            if (is_space(source->code[at]) && !(is_quoted && source->code[at] == ' '))
                continue;
            is_quoted ^= source->code[at] == '"' && (!at || source->code[at - 1] != '\\');
            if ((!last || last->file != line->file || last->number != line->number) &&
                !vector_push(&text->lines, (struct text_line){.offset = at}))
                return false;
            last = line;
            uint64_t *hash = &text->lines.items[text->lines.count - 1].hash;
            *hash = (*hash ^ (unsigned char)source->code[at]) * 0x100000001b3;
        }
    }
    return true;
}

static culprit_status preprocess(struct text *text, const char *source, const struct recipe *recipe,
                                 const char *path, culprit_error *error)
{
    SCOPED_NAMES(words);
    TRY(add_compiler(&words, false, error));
    TRY_MEMORY(add_words(&words, "-E", source), error);
    TRY_MEMORY(names_add_all(&words, &recipe->flags), error);
    int status;
    TRY(run_program(&status, &words, path, true, error));
    if (status)
        return fail_input(error, "%s could not be preprocessed", source);
    TRY(source_read(&text->source, path, true, error));
    TRY_MEMORY(hash_lines(text), error);
    return CULPRIT_OK;
}

static bool blame_if_probed(struct comparison *comparison, uint32_t offset)
{
    const struct source *source = &comparison->faulty.source;
    const struct source_line *line = source_line_at(source, offset);
    if (line->file == NO_FILE)
        return false;
    const char *path = names_at(&source->files.names, line->file);
    const uint32_t component = components_find_line(comparison->components, path, line->number);
    if (component == NO_INDEX)
        return false;
    comparison->out_of_memory |= !vector_push(&comparison->found->components, component);
    return true;
}

static const struct node *child_at(const struct node *node, uint32_t offset)
{
    EACH_CHILD (child, node)
        if (child->start <= offset && offset < child->end)
            return child;
    return NULL;
}

static bool blame_uses(struct comparison *comparison, const struct node *node, const char *name)
{
    bool any = false;
    if (node->kind == NODE_VARIABLE_USE && span_is(span_of(node->name), name))
        for (const struct node *around = node; around->parent && !any; around = around->parent)
            any = blame_if_probed(comparison, around->start);
    EACH_CHILD (child, node)
        any |= blame_uses(comparison, child, name);
    return any;
}

/* The nearest probed lines before a line and from it on, within one function. */
static bool blame_neighbours(struct comparison *comparison, size_t line)
{
    const struct text_line *lines = comparison->faulty.lines.items;
    const size_t count = comparison->faulty.lines.count;
    const struct node *function =
        line < count ? child_at(&comparison->syntax.root, lines[line].offset) : NULL;
    bool before = false, after = false;
    for (size_t i = line; function && !before && i-- > 0 && lines[i].offset >= function->start;)
        before = blame_if_probed(comparison, lines[i].offset);
    for (size_t i = line; function && !after && i < count && lines[i].offset < function->end; i++)
        after = blame_if_probed(comparison, lines[i].offset);
    return before || after;
}

static bool blame_change(struct comparison *comparison, size_t line)
{
    const uint32_t offset = comparison->faulty.lines.items[line].offset;
    if (blame_if_probed(comparison, offset))
        return true;
    const struct node *top = child_at(&comparison->syntax.root, offset);
    if (!top)
        return false;
    const struct node *inner = top;
    while (child_at(inner, offset))
        inner = child_at(inner, offset);
    if (inner->kind == NODE_VARIABLE || inner->kind == NODE_PARAMETER)
        return blame_uses(comparison, inner == top ? &comparison->syntax.root : top, inner->name);
    for (; node_is_expression(inner) || inner->kind == NODE_VARIABLE; inner = inner->parent)
        if (blame_if_probed(comparison, inner->start) ||
            (inner->parent->kind != NODE_COMPOUND && !node_is_expression(inner->parent) &&
             blame_if_probed(comparison, inner->parent->start)))
            return true;
    return blame_neighbours(comparison, line);
}

static void note_elsewhere(struct comparison *comparison, size_t line)
{
    const struct text *faulty = &comparison->faulty;
    if (!faulty->lines.count)
        return;
    const struct source_line *where = source_line_at(
        &faulty->source, faulty->lines.items[MIN(line, faulty->lines.count - 1)].offset);
    comparison->out_of_memory |=
        !names_add_printf(&comparison->found->elsewhere, "%s:%u",
                          components_shorten(comparison->components,
                                             names_at(&faulty->source.files.names, where->file)),
                          where->number);
}

/* Lines `old` of the correct text have become lines `fresh` of the faulty one. */
static void blame_difference(struct comparison *comparison, size_t old, size_t old_end,
                             size_t fresh, size_t fresh_end)
{
    bool any_is_changed = false;
    for (size_t line = fresh; line < fresh_end; line++) {
        size_t same = old;
        while (same < old_end && comparison->correct.lines.items[same].hash !=
                                     comparison->faulty.lines.items[line].hash)
            same++;
        any_is_changed |= same == old_end;
        if (same == old_end && !blame_change(comparison, line))
            note_elsewhere(comparison, line);
    }
    if (!any_is_changed && !blame_neighbours(comparison, fresh))
        note_elsewhere(comparison, fresh);
}

static bool agree_from(const struct comparison *comparison, size_t old, size_t fresh, size_t lines)
{
    const struct text *correct = &comparison->correct, *faulty = &comparison->faulty;
    for (; lines && old < correct->lines.count && fresh < faulty->lines.count; lines--)
        if (correct->lines.items[old++].hash != faulty->lines.items[fresh++].hash)
            return false;
    return !lines || (old == correct->lines.count && fresh == faulty->lines.count);
}

/* Moves both positions to the nearest place where the texts agree again, or else to their ends. */
static void skip_difference(const struct comparison *comparison, size_t *old, size_t *fresh)
{
    for (size_t size = 1; size < DIFFERENCE_MAX; size++) {
        for (size_t dropped = 0; dropped <= size; dropped++) {
            const size_t added = size - dropped;
            if (agree_from(comparison, *old + dropped, *fresh + added, LINES_THAT_AGREE)) {
                *old += dropped;
                *fresh += added;
                return;
            }
        }
    }
    *old = comparison->correct.lines.count;
    *fresh = comparison->faulty.lines.count;
}

static void compare_texts(struct comparison *comparison)
{
    size_t old = 0, fresh = 0;
    while (old < comparison->correct.lines.count || fresh < comparison->faulty.lines.count) {
        if (agree_from(comparison, old, fresh, 1)) {
            old++;
            fresh++;
            continue;
        }
        const size_t old_start = old, fresh_start = fresh;
        skip_difference(comparison, &old, &fresh);
        blame_difference(comparison, old_start, old, fresh_start, fresh);
    }
}

static culprit_status compare_sources(struct comparison *comparison, const struct recipe *correct,
                                      const struct recipe *faulty, size_t source,
                                      const char *folder, culprit_error *error)
{
    const char *changed = names_at(&faulty->sources, source);
    SCOPED_FREE char *path = path_join(folder, "compared.i");
    SCOPED_NAMES(flags);
    TRY_MEMORY(path, error);
    for (size_t i = 0; i < names_count(&correct->sources); i++)
        if (names_count(&correct->sources) == 1 ||
            strcmp(base_name(names_at(&correct->sources, i)), base_name(changed)) == 0)
            TRY(preprocess(&comparison->correct, names_at(&correct->sources, i), correct, path,
                           error));
    TRY(preprocess(&comparison->faulty, changed, faulty, path, error));
    for (size_t i = 0; i < names_count(&faulty->flags); i++)
        if (span_starts_with(names_span(&faulty->flags, i), "-std="))
            TRY_MEMORY(names_add(&flags, names_span(&faulty->flags, i)), error);
    const struct parsing parsing = {.path = path, .is_preprocessed = true, .flags = &flags};
    TRY(syntax_parse(&comparison->syntax, &comparison->faulty.source, &parsing, error));
    TRY_MEMORY(recover_statements(&comparison->syntax), error);
    compare_texts(comparison);
    TRY_MEMORY(!comparison->out_of_memory, error);
    return CULPRIT_OK;
}

static bool has_flag(const struct recipe *recipe, struct span flag)
{
    for (size_t i = 0; i < names_count(&recipe->flags); i++)
        if (span_equal(names_span(&recipe->flags, i), flag))
            return true;
    return false;
}

/* Adds a path of the faulty build, as it would be in the folder of `wanted`. */
static bool add_moved_path(struct names *out, const char *prefix, const char *path,
                           const struct recipe *faulty, const struct recipe *wanted)
{
    const char *below = path_below(path, faulty->private_folder);
    if (below && wanted->private_folder)
        return names_add_printf(out, "%s%s/%s", prefix, wanted->private_folder, below);
    return names_add_printf(out, "%s%s", prefix, path);
}

/* How a source that the faulty build's command compiled would be compiled under `wanted`. */
static bool recall_compilation(struct recipe *out, struct span fields, const struct recipe *faulty,
                               const struct recipe *wanted)
{
    SCOPED_FREE char *source = span_copy(span_next_field(&fields, '\t'));
    span_next_field(&fields, '\t'); /* its spelling */
    span_next_field(&fields, '\t'); /* its language */
    SCOPED_FREE char *folder = span_copy(span_next_field(&fields, '\t'));
    bool added = source && folder && add_moved_path(&out->sources, "", source, faulty, wanted) &&
                 names_add_all(&out->flags, &wanted->flags);
    for (bool awaits_path = false; added && fields.size;) {
        struct span flag = span_next_field(&fields, '\t');
        if (!awaits_path && has_flag(faulty, flag))
            continue;
        const bool is_joined = !awaits_path && flag.size > 2 && span_skip_prefix(&flag, "-I");
        SCOPED_FREE char *word = span_copy(flag);
        SCOPED_FREE char *path = word ? path_join(folder, word) : NULL;
        if (!path)
            return false;
        if (is_joined || awaits_path)
            added = add_moved_path(&out->flags, is_joined ? "-I" : "", path, faulty, wanted);
        else
            added = add_words(&out->flags, word);
        awaits_path = is_among(word, "-I -include -iquote -isystem");
    }
    return added;
}

static culprit_status compare_compiled(struct comparison *comparison, const struct recipe *correct,
                                       const struct native_build *faulty, struct span fields,
                                       culprit_error *error)
{
    const struct recipe *recipe = faulty->base.recipe;
    SCOPED(recipe_release) struct recipe before = {0};
    SCOPED(recipe_release) struct recipe after = {0};
    TRY_MEMORY(recall_compilation(&before, fields, recipe, correct), error);
    TRY_MEMORY(recall_compilation(&after, fields, recipe, recipe), error);
    /* A build may also compile tools that it then removes. */
    if (access(names_at(&after.sources, 0), R_OK) != 0)
        return CULPRIT_OK;
    if (access(names_at(&before.sources, 0), R_OK) != 0)
        names_clear(&before.sources);
    return compare_sources(comparison, &before, &after, 0, faulty->target.folder, error);
}

static int compare_components(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

culprit_status native_find_fault_lines(struct fault_lines *found, const struct build *faulty,
                                       const struct components *lines, const struct recipe *correct,
                                       culprit_error *error)
{
    const struct native_build *native = (const struct native_build *)faulty;
    for (size_t i = 0; i < names_count(&faulty->recipe->sources); i++) {
        SCOPED(comparison_release)
        struct comparison comparison = {.found = found, .components = lines};
        TRY(compare_sources(&comparison, correct, faulty->recipe, i, native->target.folder, error));
    }
    for (struct event event = {0};
         faulty->recipe->command && journal_next(&event, &native->journal);) {
        if (!span_is(event.name, EVENT_COMPILED) || is_cxx_compilation(event.fields))
            continue;
        SCOPED(comparison_release)
        struct comparison comparison = {.found = found, .components = lines};
        TRY(compare_compiled(&comparison, correct, native, event.fields, error));
    }
    uint32_t *components = found->components.items;
    sort_array(components, found->components.count, sizeof *components, compare_components);
    size_t kept = 0;
    for (size_t i = 0; i < found->components.count; i++)
        if (!kept || components[i] != components[kept - 1])
            components[kept++] = components[i];
    found->components.count = kept;
    return CULPRIT_OK;
}
