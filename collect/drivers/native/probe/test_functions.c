#include "collect/drivers/native/probe/test_functions.h"

#include "collect/drivers/native/probe/failure_signs.h"
#include "collect/drivers/native/probe/test_names.h"
#include "collect/drivers/native/probe/test_results.h"

/* A harness with fewer bare blocks than this has them for some other reason. */
enum { BLOCK_CASES_MIN = 3 };

struct survey {
    struct unit *unit;
    const struct source *source;
    const struct node *main;   /* NULL if it has none */
    struct name_set strings;   /* the identifiers that test code has as string literals */
    struct name_set addressed; /* those that it has with no call after them */
    struct name_set called;    /* the functions that a harness or a group calls */
    struct name_set callbacks; /* that a test may register by name, as a harness does its cases */
    bool has_named_cases;
    bool failed;
};

static void survey_release(struct survey *survey)
{
    name_set_release(&survey->strings);
    name_set_release(&survey->addressed);
    name_set_release(&survey->called);
    name_set_release(&survey->callbacks);
}

static bool is_in(const struct name_set *set, struct span name)
{
    return name_set_find(set, name) != NAME_NOT_FOUND;
}

static struct span own_name(const struct node *function)
{
    const char *colon = strrchr(function->name, ':');
    return span_of(colon ? colon + 1 : function->name);
}

/* Check's START_TEST(name) defines name_fn. */
static struct span registered_name(const struct survey *survey, struct span name)
{
    struct span stem = name;
    if (span_skip_suffix(&stem, "_fn") && is_in(&survey->strings, stem))
        return stem;
    if (is_in(&survey->callbacks, name))
        return span_of("");
    return is_in(&survey->strings, name) && is_in(&survey->addressed, name) ? name : span_of("");
}

/* The tree lacks C's global initializers, where tables of tests are, so this reads the text. */
static void survey_words(struct survey *survey)
{
    const struct source *source = survey->source;
    for (size_t i = 0; i < source->lines.count; i++) {
        const struct source_line *line = &source->lines.items[i];
        if (line->file == NO_FILE || survey->unit->files[line->file].role == ROLE_THIRD_PARTY)
            continue;
        const size_t line_end = i + 1 < source->lines.count ? line[1].offset : source->text.size;
        for (uint32_t start = line->offset, end; start < line_end; start = end + 1) {
            for (end = start; is_name_character(source->code[end]);)
                end++;
            const struct span word = source_span(source, start, end);
            if (!word.size)
                continue;
            if (source->code[start - 1] == '"' && source->code[end] == '"')
                survey->failed |= name_set_add(&survey->strings, word) == NAME_NOT_FOUND;
            else if (is_one_of(source->code[source_skip(source, end)], ",)};"))
                survey->failed |= name_set_add(&survey->addressed, word) == NAME_NOT_FOUND;
        }
    }
}

static size_t count_parameters(const struct node *function)
{
    size_t count = 0;
    EACH_CHILD (child, function)
        count += child->kind == NODE_PARAMETER;
    return count;
}

/* The tree has no function of a system header, so what is left is the program's. */
static bool calls_program(const struct survey *survey, const struct node *node)
{
    if (node->kind == NODE_MEMBER && node->parent->kind == NODE_CALL && survey->unit->is_cxx)
        return true;
    bool is_declared = false, is_tests = false;
    EACH_CHILD (other, &survey->unit->syntax.root) {
        if (node->kind != NODE_FUNCTION_USE)
            break;
        if (other->kind != NODE_FUNCTION || !span_is(own_name(other), node->name))
            continue;
        const struct unit_file *file = unit_file_at(survey->unit, other->start);
        is_declared = true;
        is_tests |= file->is_framework || (file->role == ROLE_TESTS && node_body(other));
    }
    EACH_CHILD (child, node)
        if (calls_program(survey, child))
            return true;
    return is_declared && !is_tests;
}

static enum test_name classify(const struct survey *survey, const struct node *function)
{
    const enum test_name kind = classify_function(own_name(function));
    if (kind != NAME_OF_CASE_OR_HARNESS)
        return kind;
    return calls_program(survey, function) ? NAME_OF_CASE : NAME_OF_HARNESS;
}

static bool is_use_of_case(const struct survey *survey, const struct node *node)
{
    if (node->kind != NODE_FUNCTION_USE)
        return false;
    const bool has_arguments =
        node->parent->kind == NODE_CALL && node->parent->first == node && node->next;
    const struct span name = span_of(node->name);
    const enum test_name kind = classify_function(name);
    return !has_arguments && (kind == NAME_OF_CASE || kind == NAME_OF_CASE_OR_HARNESS ||
                              registered_name(survey, name).size);
}

/* Up to two different ones. */
static void find_cases_used(const char *found[2], const struct survey *survey,
                            const struct node *node)
{
    if (is_use_of_case(survey, node) && (!found[0] || strcmp(found[0], node->name) != 0))
        found[found[0] != NULL] = node->name;
    EACH_CHILD (child, node)
        find_cases_used(found, survey, child);
}

static bool calls_pointer(const struct node *node)
{
    if (node->kind == NODE_CALL && node->first && node->first->kind != NODE_FUNCTION_USE)
        return true;
    EACH_CHILD (child, node)
        if (calls_pointer(child))
            return true;
    return false;
}

/* A function that runs cases, and so is not one. */
static bool is_harness(const struct survey *survey, const struct node *function)
{
    const struct span name = own_name(function);
    const char *cases[2] = {NULL, NULL};
    find_cases_used(cases, survey, function);
    return cases[1] || classify(survey, function) == NAME_OF_HARNESS ||
           (name_has_word(name, "run call invoke") && !span_starts_with(name, "test") &&
            calls_pointer(function));
}

static void note_calls(struct survey *survey, const struct node *node)
{
    if (node->kind == NODE_FUNCTION_USE)
        survey->failed |= name_set_add(&survey->called, span_of(node->name)) == NAME_NOT_FOUND;
    EACH_CHILD (child, node)
        note_calls(survey, child);
}

static bool can_be_marked(const struct survey *survey, const struct node *function)
{
    const struct node *body = node_body(function);
    if (function->kind != NODE_FUNCTION || !body || survey->source->code[body->start] != '{' ||
        function->name_start < function->start || function->name_start >= body->start)
        return false;
    const struct span head = function_head(survey->source, function);
    return !has_word(head, "constexpr") && !has_word(head, "consteval");
}

static bool is_case(const struct survey *survey, const struct node *function)
{
    const struct span name = own_name(function);
    if (function->is_variadic || span_is(name, "main"))
        return false;
    if (registered_name(survey, name).size)
        return true;
    if (survey->unit->registers_by_name || is_harness(survey, function))
        return false;
    const size_t parameters = count_parameters(function);
    const bool is_run = is_in(&survey->addressed, name) || is_in(&survey->called, name);
    const enum test_name kind = classify(survey, function);
    if (kind == NAME_OF_CASE)
        return !parameters || (is_run && name_has_word(name, "test") &&
                               !name_has_word(name, "malloc calloc realloc free assert equal eq"));
    return kind == NAME_OF_OTHER && !survey->has_named_cases && !parameters && is_run &&
           (function->is_void || is_in(&survey->called, name));
}

static void mark_entry(struct survey *survey, const struct node *block, struct span name,
                       enum result_kind result, const char *if_passed_over)
{
    SCOPED_BUFFER(literal);
    put_c_string(&literal, name);
    edits_add(&survey->unit->marks, source_skip_local_labels(survey->source, block->start + 1),
              "long __culprit_case[2]__attribute__((__cleanup__(__culprit_leave)))="
              "{__culprit_mark(%d,%s,%d,__builtin_frame_address(0)),%d};"
              "if(__culprit_case[0]==%d)%s",
              MARK_ENTER, buffer_text(&literal), result, passing_result(result), ENTRY_PASSED_OVER,
              if_passed_over);
    survey->failed |= literal.failed;
}

/* An expression that holds a return is a lambda, or a macro that this must leave alone. */
static void mark_returns(struct survey *survey, const struct node *node, bool is_pointer)
{
    if (node->kind == NODE_RETURN && node->first &&
        survey->source->code[node->first->start] != '{') {
        edits_add(&survey->unit->marks, node->start + (uint32_t)strlen("return"),
                  " %s(__culprit_case[1]=(long)(", is_pointer ? "(void*)" : "");
        edits_add(&survey->unit->marks, node->end, "))");
    }
    EACH_CHILD (child, node)
        if (!node_is_expression(child))
            mark_returns(survey, child, is_pointer);
}

static void mark_case(struct survey *survey, const struct node *function, enum result_kind result)
{
    const char *value = passing_result(result) ? "return 1;" : "return 0;";
    const struct span registered = registered_name(survey, own_name(function));
    mark_entry(survey, node_body(function), registered.size ? registered : span_of(function->name),
               result, result == RESULT_NONE ? "return;" : value);
    if (result != RESULT_NONE)
        mark_returns(survey, node_body(function), function->is_pointer);
}

static bool is_block_case(const struct survey *survey, const struct node *statement)
{
    const char *cases[2] = {NULL, NULL};
    if (statement->kind != NODE_COMPOUND || !statement->first ||
        source_line_at(survey->source, statement->start)->number ==
            source_line_at(survey->source, statement->end - 1)->number)
        return false;
    find_cases_used(cases, survey, statement);
    return !cases[0];
}

static void mark_blocks(struct survey *survey, const struct node *body)
{
    size_t count = 0;
    EACH_CHILD (statement, body)
        count += is_block_case(survey, statement);
    EACH_CHILD (statement, body) {
        if (count < BLOCK_CASES_MIN || !is_block_case(survey, statement))
            continue;
        SCOPED_FREE char *name =
            text_printf("line %u", source_line_at(survey->source, statement->start)->number);
        survey->failed |= !name;
        mark_entry(survey, statement, span_of(name), RESULT_NONE, ";else{");
        edits_add(&survey->unit->marks, statement->end - 1, "}");
    }
}

static void mark_function(struct survey *survey, const struct node *function)
{
    struct edits *marks = &survey->unit->marks;
    const struct node *body = node_body(function);
    const uint32_t start = source_skip_local_labels(survey->source, body->start + 1);
    const enum test_name kind = classify(survey, function);
    enum result_kind result;
    if (find_result_kind(&result, survey->unit, function) && is_case(survey, function)) {
        mark_case(survey, function, result);
        return;
    }
    if (strcmp(function->name, "main") == 0)
        edits_add(marks, start, "__culprit_mark(%d,0,0,0);", MARK_MAIN);
    if (kind == NAME_OF_HARNESS && !survey->unit->uses_framework)
        mark_blocks(survey, body);
    else if (kind == NAME_OF_SET_UP)
        edits_add(marks, start, "__culprit_mark(%d,0,0,__builtin_frame_address(0));", MARK_SET_UP);
    else if (kind == NAME_OF_TEAR_DOWN)
        edits_add(marks, start,
                  "void*__culprit_frame __attribute__((__cleanup__(__culprit_tear_down)))="
                  "__builtin_frame_address(0);");
}

static bool is_plainly_named_case(const struct survey *survey, const struct node *function)
{
    return span_starts_with(own_name(function), "test") && !count_parameters(function) &&
           classify(survey, function) == NAME_OF_CASE;
}

/* The function that a main consists in calling, if that is named like a test. Or NULL. */
static const char *sole_test_of(const struct node *main)
{
    const struct node *body = node_body(main), *node = body->first;
    while (node && node->first)
        node = node->first;
    const bool is_sole = node && body->first == body->last && node->kind == NODE_FUNCTION_USE;
    return is_sole && name_has_word(span_of(node->name), "test tests") ? node->name : NULL;
}

static bool is_own_test(const struct survey *survey, const struct node *function)
{
    return is_plainly_named_case(survey, function) || function == survey->main ||
           (survey->main && span_is(span_of(sole_test_of(survey->main)), function->name));
}

/* A file of the program may hold its own tests, with a main that runs them. */
static uint32_t find_file_with_own_tests(const struct survey *survey)
{
    if (!survey->main || survey->unit->plan->cases != CASES_OF_ALL_TESTS)
        return NO_FILE;
    const uint32_t file = source_line_at(survey->source, survey->main->name_start)->file;
    size_t cases = 0;
    EACH_CHILD (function, &survey->unit->syntax.root)
        cases += can_be_marked(survey, function) && is_plainly_named_case(survey, function) &&
                 source_line_at(survey->source, function->name_start)->file == file;
    return cases >= 2 || sole_test_of(survey->main) ? file : NO_FILE;
}

static void survey_functions(struct survey *survey)
{
    EACH_CHILD (function, &survey->unit->syntax.root) {
        if (!can_be_marked(survey, function))
            continue;
        if (strcmp(function->name, "main") == 0)
            survey->main = function;
        else if (count_parameters(function) && !survey->unit->uses_framework)
            survey->failed |=
                name_set_add(&survey->callbacks, own_name(function)) == NAME_NOT_FOUND;
    }
}

culprit_status mark_test_functions(struct unit *unit, culprit_error *error)
{
    SCOPED(survey_release) struct survey survey = {.unit = unit, .source = &unit->source};
    survey_words(&survey);
    survey_functions(&survey);
    EACH_CHILD (function, &unit->syntax.root) {
        const struct unit_file *file =
            can_be_marked(&survey, function) ? unit_file_at(unit, function->name_start) : NULL;
        if (!file || file->role == ROLE_THIRD_PARTY)
            continue;
        if (is_harness(&survey, function))
            note_calls(&survey, function);
        else if (file->role == ROLE_TESTS)
            survey.has_named_cases |= is_plainly_named_case(&survey, function) ||
                                      registered_name(&survey, own_name(function)).size;
    }

    const uint32_t mixed_file = find_file_with_own_tests(&survey);
    EACH_CHILD (function, &unit->syntax.root) {
        const struct unit_file *file =
            can_be_marked(&survey, function) ? unit_file_at(unit, function->name_start) : NULL;
        if (!file)
            continue;
        const bool is_mixed =
            file->role == ROLE_PROGRAM && (uint32_t)(file - unit->files) == mixed_file;
        const bool is_own = is_mixed && is_own_test(&survey, function);
        if (file->role == ROLE_TESTS || is_own)
            mark_function(&survey, function);
        if (is_own)
            TRY_MEMORY(vector_push(&unit->test_functions, function->start), error);
        if (file->role == ROLE_TESTS || file->is_framework || is_mixed)
            mark_failure_signs(unit, node_body(function));
    }
    TRY_MEMORY(!survey.failed, error);
    return CULPRIT_OK;
}
