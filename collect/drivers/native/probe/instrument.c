#include "collect/drivers/native/probe/instrument.h"

#include "collect/drivers/native/probe/frameworks.h"
#include "collect/drivers/native/probe/prelude.h"
#include "collect/process/server/protocol.h"

#include <inttypes.h>
#include <stdio.h>

enum numbered { NUMBERED_BLOCK, NUMBERED_BRANCH, NUMBERED_CONDITION, NUMBERED_CASE, NUMBERED };

/* The tree is walked in source order, and the text is copied as far as each insertion. */
struct rewriter {
    const struct unit *unit;
    const struct source *source;
    const struct plan *plan;
    bool is_cxx, is_cxx11;
    struct buffer out;
    uint32_t copied;
    size_t next_mark;

    struct name_set probes; /* equal ones share a byte */
    struct buffer key, table;
    uint32_t table_file;
    bool table_has_function, needs_spawning, failed;

    /* Of the function being rewritten. */
    struct span function;
    uint32_t function_start;
    unsigned criteria;
    bool in_block, in_body, needs_exit_status;
    uint32_t numbered_line, numbers[NUMBERED];
};

static void rewriter_release(struct rewriter *rewriter)
{
    buffer_release(&rewriter->out);
    buffer_release(&rewriter->key);
    buffer_release(&rewriter->table);
    name_set_release(&rewriter->probes);
}

static void copy_up_to(struct rewriter *rewriter, uint32_t offset)
{
    if (offset > rewriter->copied) {
        buffer_append(&rewriter->out, rewriter->source->text.data + rewriter->copied,
                      offset - rewriter->copied);
        rewriter->copied = offset;
    }
}

/* A mark at the same offset comes after the text, which may be a whole statement. */
static void insert(struct rewriter *rewriter, uint32_t offset, const char *text)
{
    const struct edits *marks = &rewriter->unit->marks;
    while (rewriter->next_mark < marks->all.count &&
           marks->all.items[rewriter->next_mark].offset < offset) {
        const struct edit *mark = &marks->all.items[rewriter->next_mark++];
        copy_up_to(rewriter, mark->offset);
        buffer_append_text(&rewriter->out, names_at(&marks->texts, mark->text));
    }
    copy_up_to(rewriter, offset);
    buffer_append_text(&rewriter->out, text);
}

static uint32_t line_of(const struct rewriter *rewriter, uint32_t offset)
{
    return source_line_at(rewriter->source, offset)->number;
}

/* From 1 on each line. */
static uint32_t next_number(struct rewriter *rewriter, enum numbered what, uint32_t offset)
{
    if (rewriter->numbered_line != line_of(rewriter, offset))
        memset(rewriter->numbers, 0, sizeof rewriter->numbers);
    rewriter->numbered_line = line_of(rewriter, offset);
    return ++rewriter->numbers[what];
}

static void list_probe(struct rewriter *rewriter, enum criterion criterion,
                       const struct source_line *line, const char *label)
{
    if (rewriter->table_file != line->file)
        buffer_printf(&rewriter->table, "F\t%s\n",
                      names_at(&rewriter->source->files.names, line->file));
    if (!rewriter->table_has_function)
        buffer_printf(&rewriter->table, "N\t%.*s\n", (int)rewriter->function.size,
                      rewriter->function.data);
    rewriter->table_file = line->file;
    rewriter->table_has_function = true;
    buffer_printf(&rewriter->table, "%d\t%" PRIu32 "\t%s\n", criterion, line->number, label);
}

static bool keeps_trails(const struct plan *plan)
{
    return plan->cases == CASES_OF_ALL_TESTS && !plan->optimizes;
}

/* Appends an expression and a comma, if that criterion is wanted there. */
static void put_probe(struct rewriter *rewriter, enum criterion criterion, uint32_t offset,
                      const char *label)
{
    const struct source_line *line = source_line_at(rewriter->source, offset);
    if (!(rewriter->criteria & ONLY(criterion)) || line->file == NO_FILE)
        return;
    struct buffer *key = &rewriter->key;
    key->size = 0;
    buffer_printf(key, "%d %u %u %s ", criterion, line->file,
                  criterion >= CRITERION_FILE ? 0 : line->number, label);
    if (criterion != CRITERION_LINE && criterion < CRITERION_FILE)
        buffer_append(key, rewriter->function.data, rewriter->function.size);
    const size_t known = names_count(&rewriter->probes.names);
    const uint32_t probe = name_set_add(&rewriter->probes, span_of(buffer_text(key)));
    rewriter->failed |= probe == NAME_NOT_FOUND || key->failed;
    if (probe == known)
        list_probe(rewriter, criterion, line, label);
    const bool is_step = criterion == CRITERION_LINE && keeps_trails(rewriter->plan);
    if (rewriter->is_cxx)
        buffer_append_text(&rewriter->out, "(void)(__builtin_is_constant_evaluated()||(");
    buffer_printf(&rewriter->out, is_step ? "__culprit_pass(%u)," : "__culprit_ran[%u]=1,", probe);
    if (rewriter->is_cxx)
        buffer_append_text(&rewriter->out, "0)),");
}

static void put_entry_probes(struct rewriter *rewriter)
{
    put_probe(rewriter, CRITERION_FUNCTION, rewriter->function_start, "");
    put_probe(rewriter, CRITERION_FILE, rewriter->function_start, "");
    put_probe(rewriter, CRITERION_FOLDER, rewriter->function_start, "");
}

/* Code in an initializer has no entry that it must pass, so each of its lines serves as one. */
static void put_line_probe(struct rewriter *rewriter, uint32_t offset)
{
    if (!rewriter->in_body)
        put_entry_probes(rewriter);
    put_probe(rewriter, CRITERION_LINE, offset, "");
}

static void put_numbered(struct rewriter *rewriter, enum criterion criterion, uint32_t offset,
                         const char *word, uint32_t number, const char *outcome)
{
    char label[48];
    snprintf(label, sizeof label, ":%s%" PRIu32 "%s", word, number, outcome);
    put_probe(rewriter, criterion, offset, label);
}

static void walk(struct rewriter *rewriter, const struct node *node);

/* Probes a line that starts inside an expression, and may be skipped. */
static void put_later_line(struct rewriter *rewriter, const struct node *node, uint32_t earlier)
{
    if (line_of(rewriter, node->start) != line_of(rewriter, earlier))
        put_line_probe(rewriter, node->start);
}

static const struct node *without_negations(const struct node *node)
{
    while (node->first && (node->kind == NODE_PARENTHESES || node_is_operator(node, "!")))
        node = node->first;
    return node;
}

/* What a true or false value is a part of. */
struct choice {
    enum criterion criterion;
    const char *word;
    uint32_t number;
    const struct node *arms[2]; /* of a ?:, whose lines are probed here so that their types stay */
};

static void close_choice(struct rewriter *rewriter, const struct node *node,
                         const struct choice *choice)
{
    static const char *const c_values[] = {"1", "0"};
    static const char *const cxx_values[] = {"true", "false"};
    for (int arm = 0; arm < 2; arm++) {
        insert(rewriter, node->end, arm ? "):(" : ")?(");
        put_numbered(rewriter, choice->criterion, node->start, choice->word, choice->number,
                     arm ? ":false" : ":true");
        if (choice->arms[arm])
            put_later_line(rewriter, choice->arms[arm], node->start);
        buffer_append_text(&rewriter->out, rewriter->is_cxx ? cxx_values[arm] : c_values[arm]);
    }
    buffer_append_text(&rewriter->out, "))");
}

/* Splits at && and ||, down to the atomic conditions. */
static void walk_conditions(struct rewriter *rewriter, const struct node *node, uint32_t earlier)
{
    const struct node *inner = without_negations(node);
    if (node_is_logical(inner)) {
        walk_conditions(rewriter, inner->first, earlier);
        walk_conditions(rewriter, inner->last, inner->first->start);
        return;
    }
    if (node->is_constant)
        return;
    const bool starts_line = line_of(rewriter, node->start) != line_of(rewriter, earlier);
    const bool is_probed =
        (rewriter->criteria & ONLY(CRITERION_PREDICATE)) ||
        (starts_line && (!rewriter->in_body || (rewriter->criteria & ONLY(CRITERION_LINE))));
    const struct choice choice = {
        .criterion = CRITERION_PREDICATE,
        .word = "condition",
        .number = next_number(rewriter, NUMBERED_CONDITION, node->start),
    };
    if (is_probed) {
        insert(rewriter, node->start, "((");
        put_later_line(rewriter, node, earlier);
    }
    walk(rewriter, node);
    if (is_probed)
        close_choice(rewriter, node, &choice);
}

/* A constant one is left alone: code may rely on the compiler to drop its dead arm. */
static void walk_decision(struct rewriter *rewriter, const struct node *node,
                          const struct node *if_true, const struct node *if_false)
{
    if (node->is_constant || node->is_vector)
        return;
    const struct choice choice = {
        .criterion = CRITERION_BRANCH,
        .word = "branch",
        .number = next_number(rewriter, NUMBERED_BRANCH, node->start),
        .arms = {if_true, if_false},
    };
    const bool is_probed =
        (rewriter->criteria & ONLY(CRITERION_BRANCH)) ||
        (if_false && line_of(rewriter, if_false->start) != line_of(rewriter, node->start));
    if (is_probed)
        insert(rewriter, node->start, "((");
    walk_conditions(rewriter, node, node->start);
    if (is_probed)
        close_choice(rewriter, node, &choice);
}

/* The last && or || makes the value, so its line runs even when its right side does not. */
static void walk_logical_value(struct rewriter *rewriter, const struct node *node)
{
    const uint32_t operator_start = source_skip(rewriter->source, node->first->end);
    const bool has_own_line =
        !node->is_constant && line_of(rewriter, operator_start) != line_of(rewriter, node->start);
    if (has_own_line) {
        insert(rewriter, node->start, "(");
        put_line_probe(rewriter, operator_start);
    }
    walk_decision(rewriter, node, NULL, NULL);
    if (has_own_line)
        insert(rewriter, node->end, ")");
}

/* The parts of a header run more or less often than the statement's first line does. */
static void walk_header_part(struct rewriter *rewriter, const struct node *part)
{
    const struct node *owner = part->parent;
    const bool has_own_line =
        !part->is_constant && (owner->kind == NODE_DO ||
                               line_of(rewriter, part->start) != line_of(rewriter, owner->start));
    if (has_own_line) {
        insert(rewriter, part->start, " ");
        put_line_probe(rewriter, part->start);
    }
    if (part->role == ROLE_CONDITION && owner->kind != NODE_SWITCH)
        walk_decision(rewriter, part, NULL, NULL);
    else
        walk(rewriter, part);
}

/* Whether another statement can go before this one without changing what governs it. */
static bool is_in_compound(const struct node *node)
{
    while (node->parent->kind == NODE_CASE || node->parent->kind == NODE_LABEL)
        node = node->parent;
    return node->parent->kind == NODE_COMPOUND;
}

static bool runs_code(const struct rewriter *rewriter, const struct node *node)
{
    if (node->kind == NODE_DECLARATIONS) {
        EACH_CHILD (child, node)
            if (child->kind == NODE_VARIABLE && child->first &&
                !(child->first->is_constant &&
                  has_word(source_span(rewriter->source, node->start, child->first->start),
                           "static")))
                return true;
        return false;
    }
    return node->kind != NODE_COMPOUND && node->kind != NODE_CASE && node->kind != NODE_LABEL &&
           node->kind != NODE_EMPTY && node->kind != NODE_TRY &&
           !(node->kind == NODE_OTHER_STATEMENT &&
             span_contains(source_span(rewriter->source, node->start, node->end), "fallthrough") &&
             (!node->first || node->first->kind == NODE_EMPTY));
}

/* "if(probes,0);else" needs no closing brace, and leaves an outer if its else. */
static void put_statement_probes(struct rewriter *rewriter, const struct node *node)
{
    const bool allows_sibling = is_in_compound(node);
    insert(rewriter, node->start, allows_sibling ? " (void)(" : " if(");
    /* A do has no code of its own, unless a macro has put all of it on one line. */
    if (node->kind != NODE_DO || line_of(rewriter, node->start) == line_of(rewriter, node->end))
        put_line_probe(rewriter, node->start);
    if (!rewriter->in_block)
        put_numbered(rewriter, CRITERION_BLOCK, node->start, "block",
                     next_number(rewriter, NUMBERED_BLOCK, node->start), "");
    rewriter->in_block = true;
    buffer_append_text(&rewriter->out, allows_sibling ? "0);" : "0);else ");
}

/* "if(0){case 1:probes;}" is reached by the switch's jump, and not by falling through. */
static void put_case_probes(struct rewriter *rewriter, const struct node *node)
{
    if (!(rewriter->criteria & (ONLY(CRITERION_BRANCH) | ONLY(CRITERION_PREDICATE))) ||
        !node->first || !is_in_compound(node))
        return;
    const uint32_t number = next_number(rewriter, NUMBERED_CASE, node->start);
    insert(rewriter, node->start, " if(0){");
    insert(rewriter, source_skip_back(rewriter->source, node->first->start), "(void)(");
    put_numbered(rewriter, CRITERION_BRANCH, node->start, "case", number, "");
    put_numbered(rewriter, CRITERION_PREDICATE, node->start, "case", number, "");
    buffer_append_text(&rewriter->out, "0);}");
}

static void put_loop_count(struct rewriter *rewriter, const struct node *node)
{
    const bool is_loop_body = node->role == ROLE_BODY && node->parent->kind >= NODE_WHILE;
    if (!rewriter->plan->counts_loops || !(is_loop_body || node->kind == NODE_GOTO))
        return;
    insert(rewriter, node->start,
           rewriter->is_cxx ? " if(!__builtin_is_constant_evaluated()&&" : " if(");
    buffer_append_text(&rewriter->out, "--__culprit_state[1]<0)__builtin_trap();else ");
}

/* Updates the stack_use of protocol.h. It calls nothing, so that frames stay as they were. */
static void put_stack_check(struct rewriter *rewriter)
{
#define FRAME "(unsigned long)__builtin_frame_address(0)"
    if (rewriter->plan->counts_loops && !rewriter->is_cxx)
        buffer_append_text(&rewriter->out,
                           "if(" FRAME "<__culprit_stack[0]){__culprit_stack[0]=" FRAME ";"
                           "if(!__culprit_stack[1])__culprit_stack[1]=" FRAME ";"
                           "if(__culprit_stack[1]-" FRAME ">__culprit_stack[2])__builtin_trap();}");
}

/* A pragma, such as OpenMP's, needs its statement next and in a fixed form. With collapse(), that
 * goes for the loops directly inside it too. */
static bool is_governed_by_pragma(const struct source *source, const struct node *node)
{
    const struct source_line *line = source_line_at(source, node->start);
    if (line->follows_pragma && source_skip(source, line->offset) == node->start)
        return true;
    const struct node *outer = node->parent;
    if (node->kind == NODE_COMPOUND && node->first == node->last && node->first)
        node = node->first;
    else if (outer->kind == NODE_COMPOUND && outer->first == outer->last)
        outer = outer->parent;
    return node->kind == NODE_FOR && outer->kind == NODE_FOR &&
           is_governed_by_pragma(source, outer);
}

static void walk_statement(struct rewriter *rewriter, const struct node *node)
{
    const bool is_pragma = rewriter->source->code[node->start] == ' ';
    const bool follows_pragma = is_governed_by_pragma(rewriter->source, node);
    if (is_pragma) {
        EACH_CHILD (child, node)
            walk_statement(rewriter, child);
        return;
    }
    const bool is_constexpr_if =
        node->kind == NODE_IF && rewriter->is_cxx &&
        span_starts_with(
            span_of(rewriter->source->code + source_skip(rewriter->source, node->start + 2)),
            "constexpr");
    if (node->role == ROLE_BODY || node->kind == NODE_CASE || node->kind == NODE_LABEL)
        rewriter->in_block = false;
    if (!follows_pragma && runs_code(rewriter, node))
        put_statement_probes(rewriter, node);
    if (!follows_pragma)
        put_loop_count(rewriter, node);
    if (node->kind == NODE_CASE)
        put_case_probes(rewriter, node);
    if (node->kind == NODE_RETURN && !node->first && rewriter->needs_exit_status)
        insert(rewriter, node->end, " 0");
    if (!follows_pragma && !is_constexpr_if) {
        walk(rewriter, node);
    } else {
        EACH_CHILD (child, node)
            if (node_is_statement(child))
                walk_statement(rewriter, child);
    }
    if (node->kind >= NODE_IF && node->kind <= NODE_GOTO && node->kind != NODE_CASE &&
        node->kind != NODE_LABEL)
        rewriter->in_block = false;
}

static void walk(struct rewriter *rewriter, const struct node *node)
{
    const struct node *first = node->first;
    if (node_is_logical(node)) {
        walk_logical_value(rewriter, node);
        return;
    }
    if (node->kind == NODE_CONDITIONAL && first && first->next && first->next->next) {
        walk_decision(rewriter, first, first->next, node->last);
        first = first->next;
    }
    for (const struct node *child = first; child; child = child->next) {
        if (node_is_statement(child)) {
            walk_statement(rewriter, child);
        } else if (child->role != ROLE_NONE) {
            walk_header_part(rewriter, child);
        } else {
            rewriter->in_block &= child->kind != NODE_COMPOUND; /* of a lambda or a catch */
            walk(rewriter, child);
        }
    }
}

static bool is_test_code(const struct unit *unit, const struct node *function)
{
    for (size_t i = 0; i < unit->test_functions.count; i++)
        if (unit->test_functions.items[i] == function->start)
            return true;
    return unit_file_at(unit, function->name_start)->left_out_as ||
           (unit->plan->scope.kind && is_made_by_framework(function->name));
}

/* A fork server would call the program's own version of a function that the server uses. And a
 * constructor that reads the arguments would see the server's. */
static bool rules_out_server(const struct source *source, const struct node *function)
{
    struct span name = span_of(function->name);
    span_skip_prefix(&name, "__wrap_");
    const struct span head = source_span(source, function->start, function->name_start);
    return is_among(name.data, SERVER_FUNCTIONS) ||
           (span_contains(head, "constructor") && function->first->kind == NODE_PARAMETER);
}

static void rewrite_function(struct rewriter *rewriter, const struct node *function)
{
    const struct source *source = rewriter->source;
    const struct node *body = node_body(function);
    const uint32_t file = source_line_at(source, function->name_start)->file;
    /* In C++11, such a function may hold nothing but a return. */
    if (file == NO_FILE || (body && source->code[body->start] != '{') ||
        (rewriter->is_cxx11 &&
         has_word(source_span(source, function->start, body ? body->start : function->end),
                  "constexpr")))
        return;
    if (body && function->name_start >= function->start && !rewriter->plan->has_no_server)
        rewriter->needs_spawning |= rules_out_server(source, function);
    if (is_test_code(rewriter->unit, function))
        return;
    char *mark = strstr(function->name, COPY_MARK);
    if (mark)
        *mark = '\0';
    rewriter->function = span_of(function->name);
    rewriter->criteria =
        plan_criteria(rewriter->plan, names_at(&source->files.names, file), function->name);
    if (!rewriter->criteria && !rewriter->plan->counts_loops)
        return;
    rewriter->table_has_function = false;
    rewriter->numbered_line = 0;
    rewriter->function_start = function->name_start;
    rewriter->in_body = false;
    /* C++ has code in a constructor's initializers, and in a global's. */
    EACH_CHILD (child, function)
        if (node_is_expression(child))
            walk(rewriter, child);
    if (!body)
        return;
    insert(rewriter, source_skip_local_labels(source, body->start + 1), "(void)(");
    rewriter->in_body = true;
    put_entry_probes(rewriter);
    put_line_probe(rewriter, function->name_start);
    put_numbered(rewriter, CRITERION_BLOCK, function->name_start, "block",
                 next_number(rewriter, NUMBERED_BLOCK, function->name_start), "");
    /* A constructor's initializers cannot all take a probe, but they have all run by now. */
    EACH_CHILD (child, function)
        if (function->is_void && node_is_expression(child))
            put_line_probe(rewriter, child->start);
    buffer_append_text(&rewriter->out, "0);");
    put_stack_check(rewriter);
    rewriter->in_block = true;
    /* Old C may leave main without a status. It would be whatever the last probe left behind. */
    rewriter->needs_exit_status =
        !rewriter->is_cxx && !function->is_void && span_is(rewriter->function, "main");
    walk(rewriter, function->last);
    if (rewriter->needs_exit_status)
        insert(rewriter, body->end - 1, "return 0;");
}

static void put_unit(struct buffer *out, struct rewriter *rewriter, bool has_probes)
{
    const struct unit *unit = rewriter->unit;
    struct span rest = span_of(buffer_text(&rewriter->out));
    const struct span first_marker = span_next_field(&rest, '\n');
    buffer_printf(out, "%.*s\n# 1 \"<culprit>\"\n", (int)first_marker.size, first_marker.data);
    const struct span table = span_of(buffer_text(&rewriter->table));
    if (has_probes)
        put_probes_prelude(out, table, names_count(&rewriter->probes.names));
    if (has_probes && keeps_trails(unit->plan))
        put_ring_prelude(out, table, names_count(&rewriter->probes.names));
    if (unit->marks.all.count || unit->listener.size)
        put_marks_prelude(out);
    if (rewriter->needs_spawning)
        buffer_append_text(out, "__attribute__((__used__)) static const char __culprit_spawning[] "
                                "= \"" NEEDS_SPAWNING "\";\n");
    buffer_printf(out, "%.*s\n", (int)first_marker.size, first_marker.data);
    buffer_append(out, rest.data, rest.size);
    buffer_append(out, unit->listener.data, unit->listener.size);
}

culprit_status instrument(struct buffer *out, struct unit *unit, culprit_error *error)
{
    SCOPED(rewriter_release)
    struct rewriter rewriter = {
        .unit = unit,
        .source = &unit->source,
        .plan = unit->plan,
        .is_cxx = unit->is_cxx,
        .table_file = NO_FILE,
    };
    for (size_t i = 0; i < names_count(&unit->flags); i++)
        rewriter.is_cxx11 = span_ends_with(names_span(&unit->flags, i), "++11") ||
                            span_ends_with(names_span(&unit->flags, i), "++0x");
    if (unit->plan->counts_loops)
        buffer_append_text(&rewriter.table, TABLE_COUNTS_LOOPS);
    edits_sort(&unit->marks);
    EACH_CHILD (function, &unit->syntax.root)
        if (function->name && function->name_start < function->end)
            rewrite_function(&rewriter, function);
    /* Mutants need the variant, even in a function that can have no probe. */
    const bool has_probes = rewriter.copied || strstr(unit->source.code, "__culprit_state");
    if (!has_probes && !unit->marks.all.count && !unit->listener.size && !rewriter.needs_spawning)
        return CULPRIT_OK;
    insert(&rewriter, (uint32_t)unit->source.text.size, "");
    put_unit(out, &rewriter, has_probes);
    TRY_MEMORY(!rewriter.failed && !rewriter.out.failed && !rewriter.table.failed, error);
    TRY_MEMORY(!unit->marks.failed && !unit->listener.failed && !out->failed, error);
    return CULPRIT_OK;
}
