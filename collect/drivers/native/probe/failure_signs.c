#include "collect/drivers/native/probe/failure_signs.h"

#include "collect/drivers/native/probe/test_names.h"
#include "collect/process/server/mark_log.h"

/* Of a variable, or of the last member in a chain. */
static struct span name_of_target(const struct source *source, const struct node *node)
{
    while (node->first && (node->kind == NODE_PARENTHESES || node_is_operator(node, "*")))
        node = node->first;
    if (node->kind != NODE_VARIABLE_USE && node->kind != NODE_MEMBER)
        return span_of("");
    uint32_t start = node->end;
    while (start > node->start && is_name_character(source->code[start - 1]))
        start--;
    return source_span(source, start, node->end);
}

static bool is_one(const struct source *source, const struct node *node)
{
    const struct span text = source_span(source, node->start, node->end);
    return node->is_constant && (has_word(text, "1") || has_word(text, "true"));
}

static void mark_before(struct unit *unit, const struct node *node, enum mark_kind kind)
{
    edits_add(&unit->marks, node->start, "(__culprit_mark(%d,0,0,0),", kind);
    edits_add(&unit->marks, node->end, ")");
}

static void mark_counter(struct unit *unit, const struct node *node)
{
    const struct span name = name_of_target(&unit->source, node->first);
    const bool is_failure = counts_failures(name);
    if (!node->is_number || !(is_failure || counts_skips(name)))
        return;
    const bool adds = node_is_operator(node, "+=") || node_is_operator(node, "|=");
    if (node_is_operator(node, "++") ||
        ((adds || node_is_operator(node, "=")) && is_one(&unit->source, node->last))) {
        mark_before(unit, node, is_failure ? MARK_FAILURE : MARK_SKIP);
    } else if (adds && is_failure) {
        edits_add(&unit->marks, node->last->start, " __culprit_add_failures(");
        edits_add(&unit->marks, node->last->end, ")");
    }
}

/* CUnit counts inside its library, and by default prints nothing until the end. */
static void mark_assertion(struct unit *unit, const struct node *condition)
{
    const struct source_line *line = source_line_at(&unit->source, condition->start);
    const struct node *text = condition->next ? condition->next->next : NULL;
    if (!text || line->file == NO_FILE)
        return;
    SCOPED_FREE char *place =
        text_printf("%s:%u: ", names_at(&unit->source.files.names, line->file), line->number);
    SCOPED_BUFFER(message);
    put_c_string(&message, span_of(place));
    /* The argument is a literal, perhaps in parentheses, so the compiler can join it to ours. */
    const char *code = unit->source.code;
    const char *open = memchr(code + text->start, '"', text->end - text->start);
    const char *close = memrchr(code + text->start, '"', text->end - text->start);
    for (const char *at = open; at && at <= close; at++)
        buffer_append_char(&message, (char)(*at == '\n' ? ' ' : *at));
    edits_add(&unit->marks, condition->start, "__culprit_check(%s,", buffer_text(&message));
    edits_add(&unit->marks, condition->end, ")");
    unit->marks.failed |= !place || message.failed;
}

void mark_failure_signs(struct unit *unit, const struct node *node)
{
    const struct node *first = node->first;
    if (first && (node->kind == NODE_UNARY || node->kind == NODE_BINARY)) {
        mark_counter(unit, node);
    } else if (first && node->kind == NODE_CALL && first->kind == NODE_FUNCTION_USE) {
        if (is_among(first->name, "_skip UnityIgnore g_test_skip"))
            mark_before(unit, node, MARK_SKIP);
        else if (first->next && strcmp(first->name, "CU_assertImplementation") == 0)
            mark_assertion(unit, first->next);
    }
    EACH_CHILD (child, node)
        mark_failure_signs(unit, child);
}
