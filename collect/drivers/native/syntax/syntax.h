/* The functions of a source as a small tree of our own. Only syntax.c knows libclang, and loads it
 * when first asked, so the rest of culprit builds and starts without it. */
#pragma once

#include "collect/drivers/native/syntax/source.h"

enum node_kind {
    NODE_FUNCTION,
    NODE_PARAMETER,
    NODE_VARIABLE,
    NODE_OTHER_DECLARATION,

    NODE_COMPOUND,
    NODE_DECLARATIONS,
    NODE_IF,
    NODE_SWITCH,
    NODE_WHILE,
    NODE_DO,
    NODE_FOR,
    NODE_TRY,  /* or catch */
    NODE_CASE, /* or default */
    NODE_LABEL,
    NODE_RETURN,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_GOTO,
    NODE_EMPTY,
    NODE_OTHER_STATEMENT,

    NODE_BINARY, /* assignments too */
    NODE_UNARY,
    NODE_CONDITIONAL,
    NODE_PARENTHESES,
    NODE_CALL,
    NODE_MEMBER,
    NODE_VARIABLE_USE,
    NODE_FUNCTION_USE,
    NODE_LITERAL, /* a number, a character or an enumerator */
    NODE_MACRO,   /* in raw source: all that a macro expands to */
    NODE_OTHER_EXPRESSION,
};

/* What a child is to an if, a switch or a loop. */
enum node_role { ROLE_NONE, ROLE_START, ROLE_CONDITION, ROLE_STEP, ROLE_BODY };

struct node {
    enum node_kind kind;
    enum node_role role;
    uint32_t start, end;
    uint32_t name_start; /* of a declaration */
    char *name;          /* of what is declared or used, or the operator; else NULL */
    uint32_t type;       /* equal for equal types, in raw source */
    bool is_number, is_pointer, is_void; /* of its value, or a function's result */
    bool is_vector;                      /* GNU C's, whose ?: chooses for each element */
    bool is_constant; /* an expression that reads no variable and calls nothing */
    bool is_variadic;
    struct node *parent, *first, *last, *next;
};

struct syntax_error {
    uint32_t offset;
    char *message;
    bool is_in_body; /* of a function that the tree has, with all of its statements */
};

struct syntax {
    const struct source *source;
    struct node root; /* its children are the functions and variables outside system headers */
    VECTOR(struct syntax_error) errors; /* outside system headers */
    struct name_set types;
    VECTOR(struct node *) nodes;
};

struct parsing {
    const char *path;
    const char *includer; /* of a header: a source that includes it. Else NULL */
    bool is_cxx, is_preprocessed;
    const struct names *flags; /* -std, and for raw source -I and -D */
    bool wants_only_errors;
};

/* The source must outlive the syntax. */
MUST_CHECK culprit_status syntax_parse(struct syntax *syntax, const struct source *source,
                                       const struct parsing *parsing, culprit_error *error);
void syntax_release(struct syntax *syntax);

/* Fails, and says what to install, unless libclang can be loaded. */
MUST_CHECK culprit_status syntax_check_available(culprit_error *error);

#define EACH_CHILD(child, parent) \
    for (const struct node *child = (parent)->first; child; (child) = (child)->next) /* NOLINT */

static inline bool node_is_expression(const struct node *node)
{
    return node->kind >= NODE_BINARY;
}

static inline bool node_is_operator(const struct node *node, const char *name)
{
    return (node->kind == NODE_BINARY || node->kind == NODE_UNARY) &&
           span_is(span_of(node->name), name);
}

/* The built-in && or ||. */
static inline bool node_is_logical(const struct node *node)
{
    return (node_is_operator(node, "&&") || node_is_operator(node, "||")) && node->is_number &&
           node->first != node->last;
}

/* A function's, or NULL if it is only declared. */
static inline const struct node *node_body(const struct node *function)
{
    const struct node *body = function->last;
    while (body &&
           (body->kind == NODE_TRY || body->kind == NODE_OTHER_STATEMENT)) /* or a coroutine */
        body = body->first;
    return body && body->kind == NODE_COMPOUND ? body : NULL;
}

/* Whether it is one of the statements of a block, a label, a branch or a loop. */
static inline bool node_is_statement(const struct node *node)
{
    const enum node_kind above = node->parent ? node->parent->kind : NODE_FUNCTION;
    return node->role == ROLE_BODY || above == NODE_COMPOUND || above == NODE_CASE ||
           above == NODE_LABEL;
}
