#include "io/read/verdicts/verdicts.h"

#include "engine/spectrum/builder.h"

culprit_status verdicts_add(struct verdicts *verdicts, struct span name, enum verdict verdict,
                            culprit_error *error)
{
    TRY(check_name(&verdicts->names.names, name, error));
    const uint32_t test = name_set_add(&verdicts->names, name);
    TRY_MEMORY(test != NAME_NOT_FOUND, error);
    if (test == verdicts->outcomes.count) {
        const struct test_node node = {.parent = NO_PARENT};
        TRY_MEMORY(vector_push(&verdicts->nodes, node), error);
        TRY_MEMORY(vector_push(&verdicts->outcomes, VERDICT_SKIP), error);
    }
    verdicts->outcomes.items[test] = MAX(verdicts->outcomes.items[test], (uint8_t)verdict);
    return CULPRIT_OK;
}

culprit_status verdicts_add_group(uint32_t *out, struct verdicts *verdicts, struct span name,
                                  enum dialect dialect, culprit_error *error)
{
    *out = name_set_find(&verdicts->names, name);
    if (*out != NAME_NOT_FOUND)
        return CULPRIT_OK;
    *out = (uint32_t)verdicts->outcomes.count;
    TRY(verdicts_add(verdicts, name, VERDICT_SKIP, error));
    verdicts->nodes.items[*out].is_group = true;
    verdicts->nodes.items[*out].dialect = dialect;
    return CULPRIT_OK;
}

enum spelling { DOTTED, SHORTENED, FLATTENED, WITHOUT_PARAMETERS };

/* t/test_c.py::TestA::test_b[x::1] and t.test_c.TestA#test_b[x::1] both become
 * t.test_c.TestA.test_b[x::1]. Returns where the parameters start. */
static size_t put_dotted(struct buffer *out, struct span name)
{
    out->size = 0;
    while (name.size && name.data[0] != '[' && name.data[0] != '(') {
        if (span_skip_prefix(&name, ".py::") || span_skip_prefix(&name, "::") ||
            span_skip_prefix(&name, "#") || span_skip_prefix(&name, "/")) {
            buffer_append_char(out, '.');
        } else {
            buffer_append_char(out, name.data[0]);
            name = span_from(name, 1);
        }
    }
    const size_t parameters = out->size;
    buffer_append(out, name.data, name.size);
    return parameters;
}

/* Tools differ in how many _ they write for ::, so a run of them counts as one. */
static struct span flatten(struct buffer *out, struct span name)
{
    out->size = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (is_letter(name.data[i]) || is_digit(name.data[i]))
            buffer_append_char(out, name.data[i]);
        else if (!out->size || out->data[out->size - 1] != '_')
            buffer_append_char(out, '_');
    }
    return span_of(buffer_text(out));
}

static culprit_status add_spelling(struct spelling_index *index, enum spelling spelling,
                                   struct span text, uint32_t test, culprit_error *error)
{
    const uint32_t number = name_set_add(&index->spellings[spelling], text);
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    if (number == index->owners[spelling].count) {
        const struct spelling_owners sole = {.first = test, .second = NAME_NOT_FOUND};
        TRY_MEMORY(vector_push(&index->owners[spelling], sole), error);
    }
    struct spelling_owners *owners = &index->owners[spelling].items[number];
    if (owners->first != test && owners->second == NAME_NOT_FOUND)
        owners->second = test;
    return CULPRIT_OK;
}

static culprit_status index_name(struct spelling_index *index, struct span name, uint32_t test,
                                 culprit_error *error)
{
    enum { QUALIFIERS_MAX = 16 };
    SCOPED_BUFFER(dotted);
    SCOPED_BUFFER(flat);
    const size_t parameters = put_dotted(&dotted, name);
    const struct span whole = span_of(buffer_text(&dotted));
    TRY_MEMORY(!dotted.failed, error);
    TRY(add_spelling(index, DOTTED, whole, test, error));
    /* Coverage often knows a test without its leading packages, or its class. */
    for (size_t start = parameters + 1, found = 0; start-- > 0 && found < QUALIFIERS_MAX;) {
        if (start && whole.data[start - 1] != '.')
            continue;
        found++;
        const struct span tail = span_from(whole, start);
        const struct span flat_tail = flatten(&flat, tail);
        const struct span bare_tail = span_before(tail, parameters - start);
        TRY_MEMORY(!flat.failed, error);
        TRY(add_spelling(index, SHORTENED, tail, test, error));
        TRY(add_spelling(index, FLATTENED, flat_tail, test, error));
        TRY(add_spelling(index, WITHOUT_PARAMETERS, bare_tail, test, error));
    }
    return CULPRIT_OK;
}

culprit_status verdicts_add_alias(struct verdicts *verdicts, uint32_t test, struct span alias,
                                  culprit_error *error)
{
    if (span_equal(alias, names_span(&verdicts->names.names, test)))
        return CULPRIT_OK;
    return index_name(&verdicts->by_alias, alias, test, error);
}

culprit_status verdicts_index(struct verdicts *verdicts, culprit_error *error)
{

    for (uint32_t test = 0; test < verdicts->outcomes.count; test++) {
        const bool is_group = verdicts->nodes.items[test].is_group;
        struct spelling_index *index = is_group ? &verdicts->by_group : &verdicts->by_name;
        TRY(index_name(index, names_span(&verdicts->names.names, test), test, error));
    }
    return CULPRIT_OK;
}

static culprit_status fail_ambiguous(const struct verdicts *verdicts, struct span name,
                                     enum spelling spelling, struct spelling_owners owners,
                                     culprit_error *error)
{
    static const char *const remedies[SPELLINGS] = {
        [DOTTED] = "rename one of them",
        [SHORTENED] = "name the coverage with the test's full name",
        [FLATTENED] =
            ("lcov writes _ for every character but letters and digits, and adds up tests "
             "whose names then collide; rename one of them, or give each a file of its own with "
             "no test name in it"),
        [WITHOUT_PARAMETERS] =
            ("the cases of a parametrized test share its coverage; with coverage.py, use "
             "pytest-cov's --cov-context=test instead of dynamic_context = test_function"),
    };
    const struct names *names = &verdicts->names.names;
    return fail_input(error,
                      "the coverage of '%.*s' could belong to both '%.200s' and '%.200s': %s",
                      SPAN_ARGS(name), names_at(names, owners.first),
                      names_at(names, owners.second), remedies[spelling]);
}

static const struct spelling_owners *owners_of(const struct spelling_index *index,
                                               enum spelling spelling, struct span text)
{
    const uint32_t number = name_set_find(&index->spellings[spelling], text);
    return number == NAME_NOT_FOUND ? NULL : &index->owners[spelling].items[number];
}

/* Whether a test's name becomes exactly this, character by character. */
static bool flattens_to(struct span name, struct span flat)
{
    for (size_t i = 0; i < MIN(name.size, flat.size); i++)
        if (flat.data[i] !=
            (is_letter(name.data[i]) || is_digit(name.data[i]) ? name.data[i] : '_'))
            return false;
    return name.size == flat.size;
}

/* A name that is spelled exactly can still have absorbed another test's coverage. */
static culprit_status check_no_collision(const struct verdicts *verdicts, uint32_t test,
                                         struct span name, culprit_error *error)
{
    SCOPED_BUFFER(flat);
    const struct span flat_name = flatten(&flat, name);
    TRY_MEMORY(!flat.failed, error);
    const struct spelling_owners *similar = owners_of(&verdicts->by_name, FLATTENED, flat_name);
    if (!similar || similar->second == NAME_NOT_FOUND)
        return CULPRIT_OK;
    for (uint32_t other = 0; other < verdicts->outcomes.count; other++) {
        const struct spelling_owners both = {.first = test, .second = other};
        if (other != test && flattens_to(names_span(&verdicts->names.names, other), name))
            return fail_ambiguous(verdicts, name, FLATTENED, both, error);
    }
    return CULPRIT_OK;
}

static bool is_ascii(struct span text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] & 0x80)
            return false;
    return true;
}

/* Tries each spelling from the first on, in one index and then in the other, which may be NULL. */
static culprit_status find_loosely(uint32_t *out, const struct verdicts *verdicts,
                                   const struct spelling_index *index,
                                   const struct spelling_index *other, struct span name,
                                   enum spelling first, culprit_error *error)
{
    SCOPED_BUFFER(dotted);
    SCOPED_BUFFER(flat);
    put_dotted(&dotted, name);
    const struct span whole = span_of(buffer_text(&dotted)), flat_whole = flatten(&flat, whole);
    TRY_MEMORY(!dotted.failed && !flat.failed, error);
    *out = NAME_NOT_FOUND;
    for (enum spelling spelling = first; spelling <= WITHOUT_PARAMETERS; spelling++) {
        /* Accented letters are not punctuation, though flattening cannot tell. */
        if (spelling == FLATTENED && !is_ascii(name))
            continue;
        const struct span text = spelling == FLATTENED ? flat_whole : whole;
        const struct spelling_owners *owners = owners_of(index, spelling, text);
        /* An alias that is whole must not win over a name that is only shortened. */
        if (!owners && other && spelling != DOTTED)
            owners = owners_of(other, spelling, text);
        if (!owners)
            continue;
        if (owners->second != NAME_NOT_FOUND)
            return fail_ambiguous(verdicts, name, spelling, *owners, error);
        *out = owners->first;
        break;
    }
    return CULPRIT_OK;
}

culprit_status verdicts_find(uint32_t *out, const struct verdicts *verdicts, struct span name,
                             bool flattened, culprit_error *error)
{
    *out = name_set_find(&verdicts->names, name);
    if (*out == NAME_NOT_FOUND || verdicts->nodes.items[*out].is_group)
        return find_loosely(out, verdicts, &verdicts->by_name, &verdicts->by_alias, name,
                            flattened ? FLATTENED : DOTTED, error);
    return flattened ? check_no_collision(verdicts, *out, name, error) : CULPRIT_OK;
}

culprit_status verdicts_find_group(uint32_t *out, const struct verdicts *verdicts, struct span name,
                                   culprit_error *error)
{
    return find_loosely(out, verdicts, &verdicts->by_group, NULL, name, DOTTED, error);
}

static void spelling_index_release(struct spelling_index *index)
{
    for (size_t i = 0; i < SPELLINGS; i++) {
        name_set_release(&index->spellings[i]);
        free(index->owners[i].items);
    }
}

void verdicts_release(struct verdicts *verdicts)
{
    test_cases_release(&verdicts->cases);
    name_set_release(&verdicts->names);
    free(verdicts->outcomes.items);
    free(verdicts->nodes.items);
    names_release(&verdicts->warnings);
    names_release(&verdicts->failures);
    spelling_index_release(&verdicts->by_name);
    spelling_index_release(&verdicts->by_alias);
    spelling_index_release(&verdicts->by_group);
}
