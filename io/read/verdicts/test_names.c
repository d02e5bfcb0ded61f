#include "io/read/verdicts/test_names.h"

/* Ever longer names of a case. The last is its identity. */
enum qualifier { BY_CLASS, BY_SUITES, BY_FILE, QUALIFIERS };

struct name_parts {
    struct span file, suites, class, name;
};

struct name_use {
    uint32_t first; /* the identity of the first case to have the name */
    bool is_shared;
};

/* For each qualifier, the names that it gives and whether different tests would share them. */
struct naming {
    struct name_set names[QUALIFIERS];
    VECTOR(struct name_use) uses[QUALIFIERS];
    struct buffer text;
};

static void naming_release(struct naming *naming)
{
    for (size_t i = 0; i < QUALIFIERS; i++) {
        name_set_release(&naming->names[i]);
        free(naming->uses[i].items);
    }
    buffer_release(&naming->text);
}

static struct name_parts parts_of(const struct test_cases *cases, const struct test_case *entry)
{
    const bool has_suite = entry->suite != NO_SUITE;
    return (struct name_parts){
        .file = names_span(&cases->texts.names, entry->file),
        .suites = has_suite ? names_span(&cases->suites.names, entry->suite) : span_of(""),
        .class = names_span(&cases->texts.names, entry->class),
        .name = names_span(&cases->texts.names, entry->name),
    };
}

/* Writes file.suites.class#name, less the parts that are empty. */
static struct span join_parts(struct buffer *out, struct name_parts parts)
{
    const struct span qualifiers[] = {parts.file, parts.suites, parts.class};
    out->size = 0;
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++) {
        if (out->size && qualifiers[i].size)
            buffer_append_char(out, '.');
        buffer_append(out, qualifiers[i].data, qualifiers[i].size);
    }
    if (out->size)
        buffer_append_char(out, '#');
    buffer_append(out, parts.name.data, parts.name.size);
    return span_of(buffer_text(out));
}

static bool ends_with_dotted(struct span whole, struct span tail)
{
    if (tail.size > whole.size)
        return false;
    const size_t start = whole.size - tail.size;
    return span_equal(span_from(whole, start), tail) && (!start || whole.data[start - 1] == '.');
}

/* Most runners name the suite after the class, with or without its package. */
static struct span suites_beyond_class(struct name_parts parts)
{
    if (ends_with_dotted(parts.class, parts.suites))
        return span_of("");
    if (parts.class.size && ends_with_dotted(parts.suites, parts.class))
        return span_before(parts.suites, parts.suites.size - parts.class.size - 1);
    return parts.suites;
}

static struct span name_of(struct buffer *out, const struct test_cases *cases,
                           const struct test_case *entry, enum qualifier qualifier)
{
    struct name_parts parts = parts_of(cases, entry);
    /* CTest and Jest repeat the name as the class. */
    if (span_equal(parts.class, parts.name))
        parts.class = span_of("");
    /* Jest puts a space before a name that is in no suite. */
    if (entry->dialect == DIALECT_JEST)
        parts.name = span_trim(parts.name);
    if (qualifier < BY_FILE)
        parts.file = span_of("");
    if (qualifier < BY_SUITES)
        parts.suites = span_of("");
    /* node's class is always "test", so the suites take its place. */
    if (entry->dialect == DIALECT_NODE && parts.suites.size)
        parts.class = span_of("");
    parts.suites = suites_beyond_class(parts);
    return join_parts(out, parts);
}

static culprit_status note_names(struct naming *naming, const struct test_cases *cases,
                                 const struct test_case *entry, culprit_error *error)
{
    uint32_t identity = 0;
    for (enum qualifier qualifier = QUALIFIERS; qualifier-- > BY_CLASS;) {
        const struct span name = name_of(&naming->text, cases, entry, qualifier);
        const uint32_t number = name_set_add(&naming->names[qualifier], name);
        TRY_MEMORY(!naming->text.failed && number != NAME_NOT_FOUND, error);
        if (qualifier == BY_FILE)
            identity = number;
        if (number == naming->uses[qualifier].count)
            TRY_MEMORY(vector_push(&naming->uses[qualifier], (struct name_use){.first = identity}),
                       error);
        struct name_use *use = &naming->uses[qualifier].items[number];
        use->is_shared |= use->first != identity;
    }
    return CULPRIT_OK;
}

static culprit_status choose_name(struct span *out, struct naming *naming,
                                  const struct test_cases *cases, const struct test_case *entry,
                                  culprit_error *error)
{
    for (enum qualifier qualifier = BY_CLASS; qualifier < QUALIFIERS; qualifier++) {
        *out = name_of(&naming->text, cases, entry, qualifier);
        TRY_MEMORY(!naming->text.failed, error);
        const uint32_t number = name_set_find(&naming->names[qualifier], *out);
        if (!naming->uses[qualifier].items[number].is_shared)
            break;
    }
    return CULPRIT_OK;
}

/* Coverage may be named with or without the suites and the class, whatever the test's name has. */
static culprit_status add_aliases(struct verdicts *verdicts, const struct test_case *entry,
                                  uint32_t test, culprit_error *error)
{
    const struct name_parts parts = parts_of(&verdicts->cases, entry);
    const struct span name = span_trim(parts.name);
    const struct name_parts aliases[] = {
        {.class = parts.class, .name = parts.name},
        {.suites = parts.suites, .name = name},
        {.suites = suites_beyond_class(parts), .class = span_trim(parts.class), .name = name},
    };
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        const struct span alias = join_parts(&text, aliases[i]);
        TRY_MEMORY(!text.failed, error);
        TRY(verdicts_add_alias(verdicts, test, alias, error));
    }
    return CULPRIT_OK;
}

/* node writes a test that has subtests as a suite, so any of its suites may have coverage. */
static culprit_status link_to_suites(struct verdicts *verdicts, uint32_t test, uint32_t suite,
                                     culprit_error *error)
{
    const struct test_cases *cases = &verdicts->cases;
    for (; suite != NO_SUITE; suite = cases->outer_suites.items[suite]) {
        const struct span name = names_span(&cases->suites.names, suite);
        if (!name.size)
            break;
        uint32_t group;
        TRY(verdicts_add_group(&group, verdicts, name, DIALECT_NODE, error));
        if (!verdicts->nodes.items[group].is_group)
            break;
        verdicts->nodes.items[test].parent = group;
        test = group;
    }
    return CULPRIT_OK;
}

/* pytest lists a failing test again if its teardown fails too, and nothing is lost by that. */
static bool hides_a_pass(enum verdict earlier, enum verdict later)
{
    return MIN(earlier, later) == VERDICT_PASS;
}

static culprit_status add_test(uint32_t *out, struct verdicts *verdicts, struct span name,
                               const struct test_case *entry, culprit_error *error)
{
    const uint32_t known = name_set_find(&verdicts->names, name);
    if (known != NAME_NOT_FOUND && hides_a_pass(verdicts->outcomes.items[known], entry->verdict))
        oddities_add(&verdicts->cases.repeated, name);
    TRY(verdicts_add(verdicts, name, entry->verdict, error));
    *out = name_set_find(&verdicts->names, name);
    const struct span failure = names_span(&verdicts->cases.texts.names, entry->failure);
    if (entry->verdict == VERDICT_FAIL && failure.size)
        TRY_MEMORY(names_add(&verdicts->failures, name) && names_add(&verdicts->failures, failure),
                   error);
    struct test_node *node = &verdicts->nodes.items[*out];
    node->dialect = entry->dialect;
    node->is_setup = entry->is_setup && (known == NAME_NOT_FOUND || node->is_setup);
    return add_aliases(verdicts, entry, *out, error);
}

culprit_status test_cases_name(struct verdicts *verdicts, culprit_error *error)
{
    const struct test_cases *cases = &verdicts->cases;
    const struct test_case *entries = cases->list.items;
    SCOPED(naming_release) struct naming naming = {0};
    SCOPED_FREE uint32_t *tests = allocate(cases->list.count, sizeof *tests);
    TRY_MEMORY(tests, error);
    for (size_t i = 0; i < cases->list.count; i++)
        TRY(note_names(&naming, cases, &entries[i], error));
    for (size_t i = 0; i < cases->list.count; i++) {
        struct span name;
        TRY(choose_name(&name, &naming, cases, &entries[i], error));
        TRY(add_test(&tests[i], verdicts, name, &entries[i], error));
    }
    for (size_t i = 0; i < cases->list.count; i++)
        if (entries[i].dialect == DIALECT_NODE)
            TRY(link_to_suites(verdicts, tests[i], entries[i].suite, error));
    return CULPRIT_OK;
}
