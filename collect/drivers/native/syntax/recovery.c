#include "collect/drivers/native/syntax/recovery.h"

struct recovery {
    struct syntax *syntax;
    const struct source *source;
    uint32_t at, end;
    bool failed;
};

static char peek(struct recovery *recovery)
{
    recovery->at = MIN(source_skip(recovery->source, recovery->at), recovery->end);
    return (char)(recovery->at < recovery->end ? recovery->source->code[recovery->at] : '\0');
}

static bool take_word(struct recovery *recovery, const char *word)
{
    peek(recovery);
    const char *code = recovery->source->code + recovery->at;
    const size_t size = strlen(word);
    const bool is_there = recovery->at + size <= recovery->end && strncmp(code, word, size) == 0 &&
                          !is_name_character(code[size]);
    recovery->at += is_there ? (uint32_t)size : 0;
    return is_there;
}

/* Moves past the first `last` that is outside all brackets. A "::" is never that. */
static void skip_past(struct recovery *recovery, char last)
{
    const char *code = recovery->source->code;
    for (int depth = 0; recovery->at < recovery->end;) {
        const char c = code[recovery->at];
        const bool is_scope = c == ':' && code[recovery->at + 1] == ':';
        recovery->at =
            is_scope ? recovery->at + 2 : source_end_of_token(recovery->source, recovery->at);
        depth += is_one_of(c, "([{") - is_one_of(c, ")]}");
        if (c == last && !is_scope && depth <= 0)
            break;
    }
    recovery->at = MIN(recovery->at, recovery->end);
}

static bool is_at_label(struct recovery *recovery)
{
    const char *code = recovery->source->code;
    uint32_t end = recovery->at;
    while (is_name_character(code[end]))
        end++;
    const uint32_t next = source_skip(recovery->source, end);
    return end > recovery->at && code[next] == ':' && code[next + 1] != ':';
}

static void append_child(struct node *parent, struct node *child, enum node_role role)
{
    if (!child)
        return;
    child->parent = parent;
    child->role = role;
    if (parent->last)
        parent->last->next = child;
    else
        parent->first = child;
    parent->last = child;
}

static struct node *read_statement(struct recovery *recovery);

static void read_header_and_body(struct recovery *recovery, struct node *node, enum node_kind kind)
{
    node->kind = kind;
    skip_past(recovery, ')');
    append_child(node, read_statement(recovery), ROLE_BODY);
    if (kind == NODE_IF && take_word(recovery, "else"))
        append_child(node, read_statement(recovery), ROLE_BODY);
}

/* Whether the brace here opens the body of a lambda, a nested function or a statement expression.
 */
static bool is_at_inner_body(const struct recovery *recovery)
{
    const struct source *source = recovery->source;
    const struct span before = {source->code, source_skip_back(source, recovery->at)};
    struct recovery ahead = *recovery;
    skip_past(&ahead, '}');
    return (is_one_of(before.data[before.size - 1], "()]") || span_ends_with(before, " mutable") ||
            span_ends_with(before, " noexcept")) &&
           memchr(source->code + recovery->at, ';', ahead.at - recovery->at);
}

static void read_simple_statement(struct recovery *recovery, struct node *node)
{
    const char *code = recovery->source->code;
    bool may_define_function = true; /* which needs no semicolon */
    for (int depth = 0; !recovery->failed && peek(recovery);) {
        const char c = code[recovery->at];
        if (c == '{' && is_at_inner_body(recovery)) {
            append_child(node, read_statement(recovery), ROLE_NONE);
            if (!depth && may_define_function)
                return;
            continue;
        }
        recovery->at = source_end_of_token(recovery->source, recovery->at);
        depth += is_one_of(c, "([{") - is_one_of(c, ")]}");
        may_define_function &= !(c == '=' && !depth) && !(c == '[' && depth == 1);
        if (c == ';' && depth <= 0)
            return;
    }
}

static void read_inside(struct recovery *recovery, struct node *node)
{
    if (peek(recovery) == '{') {
        node->kind = NODE_COMPOUND;
        recovery->at = source_skip_local_labels(recovery->source, recovery->at + 1);
        while (!recovery->failed && peek(recovery) && peek(recovery) != '}')
            append_child(node, read_statement(recovery), ROLE_NONE);
        recovery->at = MIN(recovery->at + 1, recovery->end);
    } else if (take_word(recovery, "if")) {
        read_header_and_body(recovery, node, NODE_IF);
    } else if (take_word(recovery, "for") || take_word(recovery, "while")) {
        read_header_and_body(recovery, node, NODE_FOR);
    } else if (take_word(recovery, "switch")) {
        read_header_and_body(recovery, node, NODE_SWITCH);
    } else if (take_word(recovery, "do")) {
        node->kind = NODE_DO;
        append_child(node, read_statement(recovery), ROLE_BODY);
        skip_past(recovery, ';');
    } else if (take_word(recovery, "try")) {
        node->kind = NODE_TRY;
        append_child(node, read_statement(recovery), ROLE_NONE);
        while (take_word(recovery, "catch")) {
            skip_past(recovery, ')');
            append_child(node, read_statement(recovery), ROLE_NONE);
        }
    } else if (take_word(recovery, "case") || is_at_label(recovery)) {
        node->kind = NODE_LABEL;
        skip_past(recovery, ':');
        append_child(node, read_statement(recovery), ROLE_NONE);
    } else {
        const bool declares_only = take_word(recovery, "typedef") || take_word(recovery, "using") ||
                                   take_word(recovery, "static_assert") ||
                                   take_word(recovery, "__label__");
        node->kind = declares_only || peek(recovery) == ';' ? NODE_EMPTY : NODE_OTHER_STATEMENT;
        read_simple_statement(recovery, node);
    }
}

/* NULL at the end of the block. */
static struct node *read_statement(struct recovery *recovery)
{
    if (!peek(recovery) || peek(recovery) == '}')
        return NULL;
    struct node *node = allocate_zeroed(1, sizeof *node);
    if (!node || !vector_push(&recovery->syntax->nodes, node)) {
        free(node);
        recovery->failed = true;
        return NULL;
    }
    *node = (struct node){.start = recovery->at, .type = NAME_NOT_FOUND};
    read_inside(recovery, node);
    node->end = source_skip_back(recovery->source, recovery->at);
    return node;
}

static bool has_error_in(const struct syntax *syntax, uint32_t start, uint32_t end)
{
    for (size_t i = 0; i < syntax->errors.count; i++)
        if (syntax->errors.items[i].offset >= start && syntax->errors.items[i].offset < end)
            return true;
    return false;
}

/* The tree's own statement is better, if it is whole and sound. */
static struct node *find_sound_twin(const struct recovery *recovery, struct node *node,
                                    const struct node *read)
{
    if (node->start == read->start && node_is_statement(node)) {
        const uint32_t end = source_skip(recovery->source, node->end);
        const bool is_whole = node->end == read->end || end + 1 == read->end;
        return is_whole && !has_error_in(recovery->syntax, read->start, read->end) ? node : NULL;
    }
    for (struct node *child = node->first; child; child = child->next)
        if (child->start <= read->start && read->start < child->end)
            return find_sound_twin(recovery, child, read);
    return NULL;
}

/* Their places are filled only afterwards, since that cuts the old tree apart. */
struct swap {
    struct node *read, *twin;
};

typedef VECTOR(struct swap) swaps;

static void find_swaps(swaps *found, struct recovery *recovery, struct node *old_body,
                       struct node *read)
{
    for (struct node *child = read->first; child; child = child->next) {
        struct node *twin =
            child->kind == NODE_COMPOUND ? NULL : find_sound_twin(recovery, old_body, child);
        if (twin)
            recovery->failed |= !vector_push(found, (struct swap){child, twin});
        else
            find_swaps(found, recovery, old_body, child);
    }
}

/* `place` keeps its position in the tree, and takes all else from `node`. */
static void take_over(struct node *place, const struct node *node)
{
    struct node taken = *node;
    taken.parent = place->parent;
    taken.next = place->next;
    taken.role = place->role;
    taken.name = node->name ? span_copy(span_of(node->name)) : NULL;
    free(place->name);
    *place = taken;
    for (struct node *child = place->first; child; child = child->next)
        child->parent = place;
}

static void recover_body(struct recovery *recovery, struct node *body)
{
    recovery->at = body->start;
    recovery->end = body->end;
    struct node *read = read_statement(recovery);
    if (!read || read->kind != NODE_COMPOUND || read->end != body->end)
        return;
    SCOPED_FREE swaps found = {0};
    find_swaps(&found, recovery, body, read);
    for (size_t i = 0; i < found.count; i++)
        take_over(found.items[i].read, found.items[i].twin);
    take_over(body, read);
    for (size_t i = 0; i < recovery->syntax->errors.count; i++) {
        struct syntax_error *error = &recovery->syntax->errors.items[i];
        error->is_in_body |= error->offset >= body->start && error->offset < body->end;
    }
}

static bool has_gap(const struct source *source, const struct node *node)
{
    uint32_t at = source_skip_local_labels(source, node->start + 1);
    EACH_CHILD (child, node) {
        while (node->kind == NODE_COMPOUND && source->code[source_skip(source, at)] == ';' &&
               source_skip(source, at) < child->start)
            at = source_skip(source, at) + 1;
        if ((node->kind == NODE_COMPOUND && source_skip(source, at) < child->start) ||
            has_gap(source, child))
            return true;
        at = child->end;
    }
    while (node->kind == NODE_COMPOUND && source->code[source_skip(source, at)] == ';')
        at = source_skip(source, at) + 1;
    return node->kind == NODE_COMPOUND && source_skip(source, at) + 1 < node->end;
}

bool recover_statements(struct syntax *syntax)
{
    struct recovery recovery = {.syntax = syntax, .source = syntax->source};
    for (struct node *function = syntax->root.first; function; function = function->next) {
        struct node *body =
            function->kind == NODE_FUNCTION ? (struct node *)node_body(function) : NULL;
        /* An error in a system header may drop a statement too, with no error of its own. */
        if (body && syntax->source->code[body->start] == '{' &&
            (has_error_in(syntax, body->start, body->end) || has_gap(syntax->source, body)))
            recover_body(&recovery, body);
    }
    return !recovery.failed;
}
