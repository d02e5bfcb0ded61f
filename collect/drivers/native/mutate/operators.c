#include "collect/drivers/native/mutate/operators.h"

#include <stdarg.h>
#include <stdio.h>

struct mutator {
    struct mutations *mutations;
    const struct c_file *file;
    const struct source *source;
    const struct node *function;
    const struct components *lines;
    unsigned kinds;
    VECTOR(const struct node *) scope; /* the variables in sight, innermost last */
    bool failed;
};

#define TEXT(node) (int)((node)->end - (node)->start), mutator->source->text.data + (node)->start

/* A name is replaced by at most this many others, the nearest. A search for repairs needs more. */
static size_t alternatives(const struct mutator *mutator)
{
    return mutator->kinds >> PAPER_OPERATORS ? 4 : 2;
}

static uint32_t line_at(const struct mutator *mutator, uint32_t offset)
{
    return source_line_at(mutator->source, offset)->number;
}

static uint32_t component_at(const struct mutator *mutator, uint32_t offset)
{
    return components_find_line(mutator->lines, mutator->file->base.path, line_at(mutator, offset));
}

/* Finds the mutation's lines. A test reaches it through the innermost statement around it whose
 * first line has a probe, or else through its function. False if not even that has one. */
static bool place(struct mutation *mutation, const struct mutator *mutator, const struct node *node)
{
    while (node != mutator->function &&
           (!node_is_statement(node) || component_at(mutator, node->start) == NO_INDEX))
        node = node->parent;
    const uint32_t start = node == mutator->function ? node->name_start : node->start;
    const uint32_t around = component_at(mutator, start);
    const uint32_t own = component_at(mutator, mutation->start);
    const uint32_t last = component_at(mutator, mutation->end - 1);
    mutation->line = line_at(mutator, mutation->start);
    mutation->faulty[0] = own == NO_INDEX ? around : own;
    mutation->faulty[1] = mutation->kind == OPERATOR_SSO && last != own ? last : NO_INDEX;
    mutation->first_reaching = around;
    mutation->last_reaching = MAX(last == NO_INDEX ? around : last, mutation->faulty[0]);
    return around != NO_INDEX;
}

static size_t count_breaks(struct span text)
{
    size_t breaks = 0;
    for (size_t i = 0; i < text.size; i++)
        breaks += text.data[i] == '\n';
    return breaks;
}

PRINTF_LIKE(6, 7)
static void propose(struct mutator *mutator, enum mutation_operator kind, const struct node *node,
                    uint32_t start, uint32_t end, const char *format, ...)
{
    struct mutation mutation = {
        .kind = kind,
        .file = &mutator->file->base,
        .function = mutator->function->name,
        .start = start,
        .end = end,
        .site = node,
    };
    const struct span old = source_span(mutator->source, start, end);
    if (!(mutator->kinds & 1u << kind) || !place(&mutation, mutator, node) ||
        (count_breaks(old) && span_contains(old, "#")))
        return;
    SCOPED_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        text = NULL;
        mutator->failed = true;
        return;
    }
    if (span_is(old, text) || count_breaks(span_of(text)) > count_breaks(old))
        return;

    SCOPED_BUFFER(padded);
    /* Or return(p) would become return0. */
    if (is_name_character(mutator->source->code[start - 1]) && is_name_character(*text))
        buffer_append_char(&padded, ' ');
    buffer_append_text(&padded, text);
    buffer_repeat(&padded, '\n', count_breaks(old) - count_breaks(span_of(text)));
    buffer_text(&padded);
    mutation.replacement = padded.data;
    if (!padded.failed && vector_push(&mutator->mutations->all, mutation))
        padded.data = NULL;
    else
        mutator->failed = true;
}

#define REPLACE(kind, node, ...) \
    propose(mutator, kind, node, (node)->start, (node)->end, __VA_ARGS__)

/* Puts each of some words, which spaces separate, in the operator's place. */
static void swap_operator(struct mutator *mutator, enum mutation_operator kind,
                          const struct node *node, const char *others)
{
    const bool is_prefix = node->first->start > node->start;
    const uint32_t start = is_prefix ? node->start : source_skip(mutator->source, node->first->end);
    const uint32_t end = start + (uint32_t)strlen(node->name);
    if (!span_is(source_span(mutator->source, start, MIN(end, node->end)), node->name))
        return;
    for (struct span rest = span_of(others); rest.size;) {
        const struct span other = span_next_field(&rest, ' ');
        /* Or a+-b would become a--b. */
        const bool needs_space = is_one_of(mutator->source->code[end], "+-*");
        propose(mutator, kind, node, start, end, "%.*s%s", (int)other.size, other.data,
                needs_space ? " " : "");
    }
}

static bool is_any(const struct node *node, const char *operators)
{
    return node->name && node->first && is_among(node->name, operators);
}

static void mutate_operator(struct mutator *mutator, const struct node *node)
{
    static const struct {
        enum mutation_operator kind;
        const char *family;
    } families[] = {{OPERATOR_LOR, "< <= > >= == !="},
                    {OPERATOR_LOR, "&& ||"},
                    {OPERATOR_LCO, "++ --"},
                    {OPERATOR_LCO, "+= -="},
                    {OPERATOR_LCO, "+ -"},
                    {OPERATOR_ARITHMETIC, "* / %"},
                    {OPERATOR_ARITHMETIC, "& |"},
                    {OPERATOR_ARITHMETIC, "<< >>"}};
    const bool is_binary = node->kind == NODE_BINARY && node->first != node->last;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!is_any(node, families[i].family) || !(is_binary || is_any(node, "++ --")))
            continue;
        if (node->first->is_pointer && is_any(node, "== !="))
            swap_operator(mutator, families[i].kind, node, "== !=");
        else if (!is_any(node, "+ -") || node->last->is_number)
            swap_operator(mutator, families[i].kind, node, families[i].family);
    }
    if (is_any(node, "!"))
        REPLACE(OPERATOR_LOR, node, "%.*s", TEXT(node->first));
    if (node_is_logical(node)) {
        REPLACE(OPERATOR_MCO, node, "%.*s", TEXT(node->first));
        REPLACE(OPERATOR_MCO, node, "%.*s", TEXT(node->last));
    }
}

static void mutate_literal(struct mutator *mutator, const struct node *node)
{
    const struct span text = source_span(mutator->source, node->start, node->end);
    uint64_t value;
    if (node->kind == NODE_LITERAL && (span_is(text, "true") || span_is(text, "false"))) {
        REPLACE(OPERATOR_LCO, node, text.data[0] == 't' ? "false" : "true");
    } else if (span_to_number(text, &value) && value < INT32_MAX &&
               (text.data[0] != '0' || !value)) {
        REPLACE(OPERATOR_LCO, node, "%d", (int)value + 1);
        REPLACE(OPERATOR_LCO, node, value ? "%d" : "(%d)", (int)value - 1);
    } else if (node->is_number && !span_contains(text, "(")) {
        REPLACE(OPERATOR_LCO, node, "(%.*s + 1)", TEXT(node));
        REPLACE(OPERATOR_LCO, node, "(%.*s - 1)", TEXT(node));
    }
}

static bool is_hidden(const struct mutator *mutator, size_t index)
{
    for (size_t i = index + 1; i < mutator->scope.count; i++)
        if (strcmp(mutator->scope.items[i]->name, mutator->scope.items[index]->name) == 0)
            return true;
    return false;
}

static void mutate_variable(struct mutator *mutator, const struct node *node)
{
    for (size_t i = mutator->scope.count, found = 0; i-- > 0 && found < alternatives(mutator);) {
        const struct node *other = mutator->scope.items[i];
        if (other->type == node->type && *other->name && strcmp(other->name, node->name) != 0 &&
            !is_hidden(mutator, i)) {
            REPLACE(OPERATOR_VRO, node, "%s", other->name);
            found++;
        }
    }
}

/* Old definitions have no prototype, so their types alone say too little. */
static bool have_equal_signatures(const struct node *a, const struct node *b)
{
    const struct node *x = a->first, *y = b->first;
    for (; x->kind == NODE_PARAMETER && x->next && y->next && x->type == y->type; y = y->next)
        x = x->next;
    return a->type == b->type && x->kind != NODE_PARAMETER && y->kind != NODE_PARAMETER;
}

static const struct node *find_function(const struct mutator *mutator, const char *name,
                                        bool needs_body)
{
    EACH_CHILD (other, &mutator->file->syntax.root)
        if (other->kind == NODE_FUNCTION && strcmp(other->name, name) == 0 &&
            (!needs_body || node_body(other)))
            return other;
    return NULL;
}

static void mutate_callee(struct mutator *mutator, const struct node *node)
{
    const struct node *called = find_function(mutator, node->name, true);
    if (!called)
        return;
    size_t found = 0;
    EACH_CHILD (other, &mutator->file->syntax.root) {
        if (found == alternatives(mutator))
            return;
        if (other->kind != NODE_FUNCTION || !node_body(other) || other == called ||
            other == mutator->function || !have_equal_signatures(called, other))
            continue;
        /* It can be called only if it has been declared by now. */
        if (find_function(mutator, other->name, false)->start < mutator->function->start) {
            REPLACE(OPERATOR_MNR, node, "%s", other->name);
            found++;
        }
    }
}

static void exchange(struct mutator *mutator, enum mutation_operator kind, const struct node *a,
                     const struct node *b)
{
    if (line_at(mutator, a->start) == line_at(mutator, a->end) &&
        line_at(mutator, b->start) == line_at(mutator, b->end))
        propose(mutator, kind, a, a->start, b->end, "%.*s%.*s%.*s", TEXT(b),
                (int)(b->start - a->end), mutator->source->text.data + a->end, TEXT(a));
}

static void mutate_arguments(struct mutator *mutator, const struct node *call)
{
    for (const struct node *a = call->first->next; a; a = a->next) {
        const struct node *b = a->next;
        while (b && b->type != a->type)
            b = b->next;
        if (b)
            exchange(mutator, OPERATOR_AOI, a, b);
    }
}

static bool is_handed_on(const struct node *node)
{
    const struct node *parent = node->parent;
    return parent->kind == NODE_RETURN || parent->kind == NODE_VARIABLE ||
           ((parent->kind == NODE_CALL || node_is_operator(parent, "=")) && node != parent->first);
}

static bool is_in_loop(const struct node *node)
{
    while (node && (node->kind < NODE_WHILE || node->kind > NODE_FOR))
        node = node->parent;
    return node;
}

/* A macro may be several statements, or end with its own semicolon. */
static bool is_plain_statement(const struct mutator *mutator, const struct node *node)
{
    return node && node_is_expression(node) && node->kind != NODE_MACRO &&
           mutator->source->code[source_skip(mutator->source, node->end)] == ';';
}

/* What is left out becomes (void)0, so that its line still runs and can be found. */
static void mutate_statement(struct mutator *mutator, const struct node *node)
{
    const struct node *parent = node->parent, *last = node->last;
    const bool is_assignment = is_any(node, "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
    if (is_plain_statement(mutator, node))
        REPLACE(is_assignment ? OPERATOR_LCO : OPERATOR_FORCE, node, "(void)0");
    if (parent->kind == NODE_COMPOUND && is_plain_statement(mutator, node) &&
        is_plain_statement(mutator, node->next))
        exchange(mutator, OPERATOR_SSO, node, node->next);
    if (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE ||
        (node->kind == NODE_RETURN && parent->parent != mutator->function))
        REPLACE(OPERATOR_CFD, node, "(void)0");
    if ((node->kind == NODE_BREAK && is_in_loop(node)) || node->kind == NODE_CONTINUE)
        REPLACE(OPERATOR_CFD, node, node->kind == NODE_BREAK ? "continue" : "break");
    /* The closing brace comes one statement too soon. */
    if (node->kind == NODE_COMPOUND && node->role == ROLE_BODY && !node->next &&
        parent->kind != NODE_SWITCH && parent->parent->kind == NODE_COMPOUND &&
        node->first != last && is_plain_statement(mutator, last) &&
        mutator->source->code[node->end - 1] == '}')
        propose(mutator, OPERATOR_CFD, parent, last->start, node->end, "} %.*s",
                (int)(node->end - 1 - last->start), mutator->source->text.data + last->start);
}

static void force_condition(struct mutator *mutator, const struct node *node)
{
    const struct node *parent = node->parent;
    const bool is_operand = node_is_logical(parent);
    const bool is_choice =
        parent->kind == NODE_IF || (parent->kind == NODE_CONDITIONAL && node == parent->first);
    const bool is_condition = node->role == ROLE_CONDITION && parent->kind != NODE_SWITCH;
    if (!is_operand && !is_choice && !is_condition)
        return;
    REPLACE(OPERATOR_FORCE, node, "!(%.*s)", TEXT(node));
    REPLACE(OPERATOR_FORCE, node, "0");
    if (is_choice || is_operand)
        REPLACE(OPERATOR_FORCE, node, "1");
}

static void visit(struct mutator *mutator, const struct node *node)
{
    if (node_is_statement(node))
        mutate_statement(mutator, node);
    else if (node_is_expression(node) && !node->is_constant)
        force_condition(mutator, node);
    if (node->kind == NODE_BINARY || node->kind == NODE_UNARY)
        mutate_operator(mutator, node);
    else if ((node->kind == NODE_LITERAL || node->kind == NODE_MACRO) && !node_is_statement(node))
        mutate_literal(mutator, node);
    else if (node->kind == NODE_VARIABLE_USE)
        mutate_variable(mutator, node);
    else if (node->kind == NODE_FUNCTION_USE)
        mutate_callee(mutator, node);
    else if (node->kind == NODE_CALL && node->first)
        mutate_arguments(mutator, node);
    if (node_is_expression(node) && node->is_pointer && node->kind != NODE_MACRO &&
        !node->is_constant && is_handed_on(node))
        REPLACE(OPERATOR_NRO, node, "0");

    const size_t outer = mutator->scope.count;
    EACH_CHILD (child, node)
        visit(mutator, child);
    if (node->kind == NODE_COMPOUND || node->kind == NODE_FOR)
        mutator->scope.count = outer;
    if (node->kind == NODE_VARIABLE || node->kind == NODE_PARAMETER)
        mutator->failed |= !vector_push(&mutator->scope, node);
}

bool mutate_function(struct mutations *mutations, const struct c_file *file,
                     const struct node *function, const struct components *lines, unsigned kinds)
{
    struct mutator mutator = {
        .mutations = mutations,
        .file = file,
        .source = &file->source,
        .function = function,
        .lines = lines,
        .kinds = kinds,
    };
    for (const struct node *global = file->syntax.root.first; global != function;
         global = global->next)
        if (global->kind == NODE_VARIABLE)
            mutator.failed |= !vector_push(&mutator.scope, global);
    visit(&mutator, function);
    free(mutator.scope.items);
    return !mutator.failed;
}
