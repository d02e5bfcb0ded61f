#include "collect/collector/plan.h"

#include "base/paths.h"

#include <fnmatch.h>

culprit_status parse_criteria(unsigned *criteria, struct span list, culprit_error *error)
{
    do {
        const struct span name = span_trim(span_next_field(&list, ','));
        unsigned named = span_is_caseless(name, "all") ? USUAL_CRITERIA : 0;
        for (unsigned i = 0; i < CRITERIA; i++)
            if (span_is_caseless(name, criterion_names[i]))
                named |= ONLY(i);
        if (!named)
            return fail_argument(error,
                                 "unknown criterion '%.*s'; choose from line, function, block, "
                                 "branch, predicate and all",
                                 SPAN_ARGS(name));
        *criteria |= named;
    } while (list.size);
    return CULPRIT_OK;
}

/* A glob for files that is relative may start in any folder. An empty glob matches everything. */
static culprit_status add_rule(struct plan *plan, unsigned criteria, struct span files,
                               struct span functions, culprit_error *error)
{
    if (!files.size)
        files = span_of("*");
    if (!functions.size)
        functions = span_of("*");
    const char *prefix = is_one_of(files.data[0], "/*") ? "" : "*/";
    TRY_MEMORY(vector_push(&plan->criteria, criteria), error);
    TRY_MEMORY(names_add_printf(&plan->files, "%s%.*s", prefix, (int)files.size, files.data),
               error);
    TRY_MEMORY(names_add(&plan->functions, functions), error);
    return CULPRIT_OK;
}

/* A tab would end the field in a plan's file, so it becomes a wildcard. */
static void put_exact_glob(struct buffer *out, const char *name)
{
    for (; name && *name; name++) {
        if (is_one_of(*name, "*?[\\"))
            buffer_append_char(out, '\\');
        buffer_append(out, *name == '\t' ? "?" : name, 1);
    }
}

culprit_status plan_add(struct plan *plan, unsigned criteria, const char *file,
                        const char *function, culprit_error *error)
{
    SCOPED_BUFFER(files);
    SCOPED_BUFFER(functions);
    put_exact_glob(&files, file);
    put_exact_glob(&functions, function);
    TRY_MEMORY(!files.failed && !functions.failed, error);
    return add_rule(plan, criteria, buffer_span(&files), buffer_span(&functions), error);
}

culprit_status plan_add_within(struct plan *plan, unsigned criteria, const char *path,
                               culprit_error *error)
{
    if (!path)
        return plan_add(plan, criteria, NULL, NULL, error);
    SCOPED_PLAN(given);
    TRY(plan_read(&given, path, error));
    const size_t known = plan->criteria.count;
    for (size_t i = 0; i < given.criteria.count; i++) {
        const unsigned shared = given.criteria.items[i] & criteria;
        if (shared)
            TRY(add_rule(plan, shared, names_span(&given.files, i), names_span(&given.functions, i),
                         error));
    }
    if (plan->criteria.count == known)
        return fail_input(
            error, "%s has no line for the chosen criteria; name them with --criterion", path);
    return CULPRIT_OK;
}

culprit_status plan_add_rules(struct plan *plan, const struct plan *other, culprit_error *error)
{
    for (size_t i = 0; i < other->criteria.count; i++)
        TRY(add_rule(plan, other->criteria.items[i], names_span(&other->files, i),
                     names_span(&other->functions, i), error));
    return CULPRIT_OK;
}

static culprit_status take_line(struct plan *plan, struct span line, culprit_error *error)
{
    const struct span word = span_next_field(&line, '\t');
    const struct span first = span_next_field(&line, '\t');
    if (span_is(word, "count-loops")) {
        plan->counts_loops = true;
    } else if (span_is(word, "optimize")) {
        plan->optimizes = true;
    } else if (span_is(word, "record-stacks")) {
        plan->records_stacks = true;
    } else if (span_is(word, "no-server")) {
        plan->has_no_server = true;
    } else if (span_is(word, "cases")) {
        plan->cases = span_is(first, "all") ? CASES_OF_ALL_TESTS : CASES_OF_FRAMEWORKS;
    } else if (span_is(word, "scope") && !plan->scope.root && first.size) {
        plan->scope.kind = (enum scope_kind)MIN((unsigned)(first.data[0] - '0'), SCOPE_PROJECT);
        TRY_MEMORY(plan->scope.root = span_copy(line), error);
    } else if (span_is(word, "include") || span_is(word, "exclude")) {
        TRY_MEMORY(
            names_add(word.data[0] == 'i' ? &plan->scope.included : &plan->scope.excluded, first),
            error);
    } else if (span_is(word, "journal") && !plan->journal) {
        TRY_MEMORY(plan->journal = span_copy(first), error);
    } else if (span_is(word, "flag")) {
        TRY_MEMORY(names_add(&plan->flags, first), error);
    } else if (span_is(word, PLAN_REPLACE)) {
        TRY_MEMORY(names_add(&plan->originals, first), error);
        TRY_MEMORY(names_add(&plan->replacements, line), error);
    } else {
        unsigned criteria = 0;
        TRY(parse_criteria(&criteria, word, error));
        TRY(add_rule(plan, criteria, first, line, error));
    }
    return CULPRIT_OK;
}

culprit_status plan_read(struct plan *plan, const char *path, culprit_error *error)
{
    plan->records_stacks = !path;
    if (!path)
        return plan_add(plan, USUAL_CRITERIA, NULL, NULL, error);
    SCOPED_BUFFER(text);
    TRY(read_whole_file(&text, path, 256 * MIB, error));
    struct span rest = span_of(buffer_text(&text));
    span_skip_prefix(&rest, "\xef\xbb\xbf");
    for (size_t number = 1; rest.size; number++) {
        const struct span line = span_trim(span_next_field(&rest, '\n'));
        if (line.size && line.data[0] != '#' && take_line(plan, line, error) != CULPRIT_OK) {
            error_prefix(error, "%s:%zu", path, number);
            error->status = CULPRIT_BAD_INPUT;
            return CULPRIT_BAD_INPUT;
        }
    }
    return CULPRIT_OK;
}

void plan_release(struct plan *plan)
{
    free(plan->criteria.items);
    free(plan->journal);
    scope_release(&plan->scope);
    names_release(&plan->files);
    names_release(&plan->functions);
    names_release(&plan->flags);
    names_release(&plan->originals);
    names_release(&plan->replacements);
}

unsigned plan_criteria(const struct plan *plan, const char *file, const char *function)
{
    unsigned criteria = 0;
    for (size_t i = 0; i < plan->criteria.count; i++)
        if ((!function || fnmatch(names_at(&plan->functions, i), function, 0) == 0) &&
            fnmatch(names_at(&plan->files, i), file, 0) == 0)
            criteria |= plan->criteria.items[i];
    return criteria;
}

const char *plan_replacement(const struct plan *plan, const char *source)
{
    for (size_t i = 0; i < names_count(&plan->originals); i++)
        if (strcmp(names_at(&plan->originals, i), source) == 0)
            return names_at(&plan->replacements, i);
    return NULL;
}

static void put_criteria(struct buffer *out, unsigned criteria)
{
    const char *separator = "";
    for (unsigned i = 0; i < CRITERIA; i++) {
        if (criteria & ONLY(i)) {
            buffer_printf(out, "%s%s", separator, criterion_names[i]);
            separator = ",";
        }
    }
}

static void put_each(struct buffer *out, const char *word, const struct names *values)
{
    for (size_t i = 0; i < names_count(values); i++)
        buffer_printf(out, "%s\t%s\n", word, names_at(values, i));
}

void plan_put(struct buffer *out, const struct plan *plan)
{
    if (plan->journal)
        buffer_printf(out, "journal\t%s\n", plan->journal);
    if (plan->optimizes)
        buffer_append_text(out, "optimize\n");
    if (plan->counts_loops)
        buffer_append_text(out, "count-loops\n");
    if (plan->records_stacks)
        buffer_append_text(out, "record-stacks\n");
    if (plan->has_no_server)
        buffer_append_text(out, "no-server\n");
    if (plan->cases)
        buffer_printf(out, "cases\t%s\n", plan->cases == CASES_OF_ALL_TESTS ? "all" : "frameworks");
    if (plan->scope.root)
        buffer_printf(out, "scope\t%d\t%s\n", plan->scope.kind, plan->scope.root);
    put_each(out, "include", &plan->scope.included);
    put_each(out, "exclude", &plan->scope.excluded);
    for (size_t i = 0; i < plan->criteria.count; i++) {
        put_criteria(out, plan->criteria.items[i]);
        buffer_printf(out, "\t%s\t%s\n", names_at(&plan->files, i), names_at(&plan->functions, i));
    }
    put_each(out, "flag", &plan->flags);
    for (size_t i = 0; i < names_count(&plan->originals); i++)
        buffer_printf(out, PLAN_REPLACE "\t%s\t%s\n", names_at(&plan->originals, i),
                      names_at(&plan->replacements, i));
}
