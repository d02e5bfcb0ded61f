#include "collect/drivers/native/mutate/switches.h"

/* Of insertions at one offset. */
enum { RANK_CLOSE, RANK_AFTERWARDS, RANK_OPEN, RANK_MUTANT, RANK_ORIGINAL };

static bool moves_brace(const struct mutation *mutation)
{
    return mutation->kind == OPERATOR_CFD && mutation->replacement[0] == '}';
}

static bool is_simple_statement(const struct node *node)
{
    const bool is_jump = node->kind >= NODE_RETURN && node->kind <= NODE_CONTINUE;
    return node_is_statement(node) && (is_jump || node_is_expression(node));
}

/* The simple statement, or else the whole expression, that holds the mutation; or NULL. */
static const struct node *find_unit(const struct mutation *mutation)
{
    const struct node *unit = node_of(mutation);
    if (moves_brace(mutation))
        return unit;
    while (!node_is_statement(unit) &&
           (node_is_expression(unit->parent) || unit->parent->kind == NODE_RETURN))
        unit = unit->parent;
    if (node_is_statement(unit))
        return is_simple_statement(unit) ? unit : NULL;
    const struct node *owner = unit->parent;
    /* Its arms would have to share a type, and the cases are converted to that. */
    if (owner->kind == NODE_SWITCH)
        return NULL;
    /* A scalar's initializer may be in braces too. One that is constexpr would never be switched.
     */
    const bool is_value =
        owner->kind == NODE_VARIABLE && (owner->is_number || owner->is_pointer) &&
        !has_word(source_span(&c_file_of(mutation)->source, owner->start, unit->start),
                  "constexpr") &&
        c_file_of(mutation)->source.code[unit->start] != '{';
    return unit->role != ROLE_NONE || is_value ? unit : NULL;
}

/* As GNU C allows. A lambda's statements are too, but do no harm. */
static bool is_in_expression(const struct mutation *mutation, const struct node *node)
{
    for (node = node->parent; node && !c_file_of(mutation)->is_cxx; node = node->parent)
        if (node_is_expression(node))
            return true;
    return false;
}

bool can_be_switched(const struct mutant *mutant)
{
    const struct mutation *mutation = mutant->mutations[0];
    const struct node *unit = mutant->order == 1 ? find_unit(mutation) : NULL;
    if (!unit || is_in_expression(mutation, unit))
        return false;
    const struct source *source = &c_file_of(mutation)->source;
    const uint32_t end = MAX(unit->end, mutation->end);
    /* The rest of an #if would be left behind. */
    return !span_contains(source_span(source, unit->start, end), "#");
}

static void put_test(struct schema_draft *draft, const char *before,
                     const struct insertion *insertion, const char *after)
{
    const char *unless_constant =
        draft->file->is_cxx ? "!__builtin_is_constant_evaluated() && " : "";
    buffer_printf(&draft->text, "%s%s__culprit_state[0] == %zu%s", before, unless_constant,
                  insertion->mutant + 1, after);
}

static void put_mutated_unit(struct schema_draft *draft, const struct insertion *insertion)
{
    const struct mutation *mutation = insertion->mutation;
    const struct node *unit = insertion->node;
    if (moves_brace(mutation)) {
        buffer_append_char(&draft->text, '0');
    } else if (mutation->kind == OPERATOR_SSO) {
        const struct node *other = unit == node_of(mutation) ? unit->next : node_of(mutation);
        draft_put_source(draft, other->start, other->end, NULL);
    } else {
        draft_put_source(draft, unit->start, unit->end, &draft->group->mutants[insertion->mutant]);
    }
}

static void put_other_jump(struct schema_draft *draft, const struct insertion *insertion)
{
    const size_t start = draft->text.size;
    put_test(draft, "if (", insertion, ") {");
    put_mutated_unit(draft, insertion);
    buffer_append_text(&draft->text, ";} else");
    draft_blame(draft, start, BLAME_MUTANT, insertion->mutant);
}

static void put_moved_statement(struct schema_draft *draft, const struct insertion *insertion)
{
    const size_t start = draft->text.size;
    put_test(draft, "(", insertion, " ? (void)(");
    draft_put_source(draft, insertion->node->start, insertion->node->end, NULL);
    buffer_append_text(&draft->text, ") : (void)0);");
    draft_blame(draft, start, BLAME_MUTANT, insertion->mutant);
}

/* Opens an arm, and gives it the one type that all must have. */
static void put_conversion(struct schema_draft *draft, const struct insertion *insertion)
{
    const struct node *node = insertion->node;
    const struct source *source = &draft->file->source;
    const struct node *owner = node->parent;
    if (owner->kind == NODE_VARIABLE &&
        has_word(source_span(source, owner->start, node->start), "auto")) {
        buffer_append_text(&draft->text, "(__typeof__(");
        draft_put_source(draft, node->start, node->end, NULL);
        buffer_append_text(&draft->text, "))(");
    } else if (owner->kind == NODE_VARIABLE) {
        buffer_printf(&draft->text, "(__typeof__(%s))(", owner->name);
    } else {
        buffer_append_text(&draft->text, node->role == ROLE_CONDITION ? "!!(" : "(void)(");
    }
}

static void put_open(struct schema_draft *draft, const struct insertion *insertion)
{
    (void)insertion;
    buffer_append_char(&draft->text, '(');
}

static void put_other_value(struct schema_draft *draft, const struct insertion *insertion)
{
    const size_t start = draft->text.size;
    put_test(draft, "", insertion, " ? ");
    put_conversion(draft, insertion);
    put_mutated_unit(draft, insertion);
    buffer_append_text(&draft->text, ") :");
    draft_blame(draft, start, BLAME_MUTANT, insertion->mutant);
}

static void put_close(struct schema_draft *draft, const struct insertion *insertion)
{
    (void)insertion;
    buffer_append_text(&draft->text, "))");
}

static bool add(insertions *list, struct insertion model, uint32_t offset, int rank,
                void (*put)(struct schema_draft *, const struct insertion *))
{
    model.offset = offset;
    model.rank = rank;
    model.put = put;
    return vector_push(list, model);
}

/* Not with an if, whose arms are blocks: a compound literal would not outlive those. */
static bool add_arm(insertions *list, struct insertion own, const struct node *unit)
{
    const struct insertion shared = {.node = unit};
    own.node = unit;
    return add(list, shared, unit->start, RANK_OPEN, put_open) &&
           add(list, own, unit->start, RANK_MUTANT, put_other_value) &&
           add(list, shared, unit->start, RANK_ORIGINAL, put_conversion) &&
           add(list, shared, unit->end, RANK_CLOSE, put_close);
}

bool add_switch(insertions *list, const struct mutant *mutant, size_t index)
{
    const struct mutation *mutation = mutant->mutations[0];
    const struct node *unit = find_unit(mutation);
    struct insertion own = {.node = unit, .mutant = index, .mutation = mutation};
    if (moves_brace(mutation)) {
        own.node = unit->last->last;
        return add_arm(list, own, own.node) &&
               add(list, own, unit->end, RANK_AFTERWARDS, put_moved_statement);
    }
    if (!node_is_expression(unit))
        return add(list, own, unit->start, RANK_MUTANT, put_other_jump);
    return add_arm(list, own, unit) &&
           (mutation->kind != OPERATOR_SSO || add_arm(list, own, unit->next));
}
