#include "collect/drivers/native/probe/test_results.h"

#include "collect/suite/words.h"

static const struct node *last_result(const struct node *node)
{
    while (node && node->kind != NODE_RETURN)
        node = node->kind == NODE_COMPOUND || node->kind == NODE_LABEL ? node->last : NULL;
    node = node ? node->first : NULL;
    while (node && node->kind == NODE_PARENTHESES)
        node = node->first;
    return node;
}

static bool is_literal(const struct source *source, const struct node *node, const char *text)
{
    return node->is_constant && has_word(source_span(source, node->start, node->end), text);
}

/* An int may be either kind. A test that reaches its last statement has usually passed. */
static enum result_kind kind_of_number(const struct source *source, const struct node *function)
{
    const struct node *result = last_result(node_body(function));
    if (!result)
        return RESULT_LIKELY_STATUS;
    if (result->kind == NODE_CONDITIONAL && node_is_operator(result->first, "=="))
        return is_literal(source, result->first->next, "1") ? RESULT_TRUTH : RESULT_STATUS;
    if (node_is_operator(result, "==") || node_is_operator(result, "&&"))
        return RESULT_TRUTH;
    if (node_is_operator(result, "!=") || is_literal(source, result, "0"))
        return RESULT_STATUS;
    const bool sounds_true = result->kind == NODE_VARIABLE_USE &&
                             name_has_word(span_of(result->name), "ok pass passed success good");
    return sounds_true || is_literal(source, result, "1") ? RESULT_LIKELY_TRUTH
                                                          : RESULT_LIKELY_STATUS;
}

bool find_result_kind(enum result_kind *kind, const struct unit *unit, const struct node *function)
{
    const struct span head = function_head(&unit->source, function);
    const bool is_truth = has_word(head, "bool") || has_word(head, "_Bool");
    *kind = function->is_void ? RESULT_NONE : RESULT_STATUS;
    if (function->is_void)
        return !unit->is_cxx || has_word(head, "void");
    /* With a framework, only fixtures return anything. */
    if (unit->uses_framework)
        return false;
    if (function->is_pointer)
        return !unit->is_cxx && has_word(head, "char"); /* MinUnit's message */
    *kind = is_truth ? RESULT_TRUTH : kind_of_number(&unit->source, function);
    return function->is_number && !has_word(head, "double") && !has_word(head, "float") &&
           !has_word(head, "size_t") && (!unit->is_cxx || is_truth || has_word(head, "int"));
}
