#include "io/read/coverage/checks.h"

#include "io/read/coverage/counts.h"

enum { EXAMPLES = 3 };

/* The first few in natural order, so that the message does not depend on the threads. */
static const char *list_examples(struct buffer *out, const struct names *names)
{
    const char *last = NULL;
    for (size_t shown = 0; shown < MIN(names_count(names), EXAMPLES); shown++) {
        const char *next = NULL;
        for (size_t i = 0; i < names_count(names); i++)
            if ((!last || compare_naturally(names_at(names, i), last) > 0) &&
                (!next || compare_naturally(names_at(names, i), next) < 0))
                next = names_at(names, i);
        if (!next)
            break;
        buffer_printf(out, "%s'%.200s'", shown ? ", " : "", next);
        last = next;
    }
    return buffer_text(out);
}

static bool has_several(const struct name_range *range)
{
    return range->first && strcmp(range->first, range->last) != 0;
}

culprit_status coverage_check_join(const struct coverage *coverage, culprit_error *error)
{
    const struct origin *origin = coverage->reading->origin;
    const struct names *unknown = &coverage->unknown_tests.names;
    SCOPED_BUFFER(covered);
    SCOPED_BUFFER(judged);
    if (names_count(unknown))
        return fail_input(
            error,
            "%s: %zu of the tests with coverage %s no verdict in %s; make the names agree\n"
            "    coverage: %s\n    verdicts: %s\n"
            "    Unless the coverage names its tests, each test needs a file or folder of its own "
            "name.",
            origin->name, names_count(unknown), names_count(unknown) == 1 ? "has" : "have",
            origin->verdicts.items[0].file->path, list_examples(&covered, unknown),
            list_examples(&judged, &coverage->verdicts.names.names));
    for (size_t test = 0; test < coverage->verdicts.outcomes.count; test++) {
        const struct test_row *row = &coverage->rows[test];
        const struct name_range *matches = has_several(&row->names) ? &row->names : &row->places;
        if (has_several(matches))
            return fail_input(
                error,
                "%s: both '%.200s' and '%.200s' would be the coverage of test '%.200s'; "
                "if they are different tests or versions, give each its own verdict or name each "
                "folder as an input; "
                "if they are one, put its files in a folder of its name",
                origin->name, matches->first, matches->last,
                names_at(&coverage->verdicts.names.names, test));
    }
    if (!coverage->sites.list.count)
        return fail_input(
            error, "%s: no line of code is in it; check that the program was built with coverage",
            origin->file->path);
    return CULPRIT_OK;
}

/* Some tracers switch a line off once it has run. The file then looks valid. */
static culprit_status check_lines_are_shared(struct coverage *coverage, culprit_error *error)
{
    const struct origin *origin = coverage->reading->origin;
    const char *explanation = origin->format->if_no_line_is_shared;
    if (!explanation || coverage->verdicts.outcomes.count < 2)
        return CULPRIT_OK;
    SCOPED_FREE uint64_t *seen =
        allocate_zeroed(words_for(coverage->sites.list.count), sizeof *seen);
    TRY_MEMORY(seen, error);
    bool failure_is_lost = false;
    for (size_t test = 0; test < coverage->verdicts.outcomes.count; test++) {
        const struct test_row *row = &coverage->rows[test];
        failure_is_lost |= !row->count && coverage->verdicts.outcomes.items[test] == VERDICT_FAIL;
        for (size_t w = 0; w < row->count; w++) {
            if (seen[w] & row->items[w])
                return CULPRIT_OK;
            seen[w] |= row->items[w];
        }
    }
    if (failure_is_lost)
        return fail_input(error, "%s: a failing test has no coverage, and %s", origin->file->path,
                          explanation);
    TRY_MEMORY(name_set_add(&coverage->warnings, span_of(explanation)) != NAME_NOT_FOUND, error);
    return CULPRIT_OK;
}

static uint64_t word_at(const struct test_row *row, size_t index)
{
    return index < row->count ? row->items[index] : 0;
}

static bool is_subset(const struct test_row *part, const struct test_row *whole)
{
    for (size_t w = 0; w < part->count; w++)
        if (part->items[w] & ~word_at(whole, w))
            return false;
    return true;
}

static culprit_status warn_of_accumulation(struct coverage *coverage, culprit_error *error)
{
    enum { GROWTHS_THAT_CONVINCE = 3 };
    static const char warning[] =
        "each test covers all that the one before it did, so the counters probably "
        "added up; reset them between tests, as by deleting the .gcda files";
    const struct test_row *before = NULL;
    size_t growths = 0;
    for (size_t test = 0; test < coverage->verdicts.outcomes.count; test++) {
        const struct test_row *row = &coverage->rows[test];
        if (!row->count)
            continue;
        if (before && !is_subset(before, row))
            return CULPRIT_OK;
        if (before && !is_subset(row, before))
            growths++;
        before = row;
    }
    if (growths >= GROWTHS_THAT_CONVINCE)
        TRY_MEMORY(name_set_add(&coverage->warnings, span_of(warning)) != NAME_NOT_FOUND, error);
    return CULPRIT_OK;
}

culprit_status coverage_check_counters(struct coverage *coverage, culprit_error *error)
{
    TRY(check_lines_are_shared(coverage, error));
    return warn_of_accumulation(coverage, error);
}

/* The builder warns of failing tests that ran nothing. A passing one may well do so, but where each
 * test has a file, a missing one is more likely lost or damaged. */
static culprit_status warn_of_absent_tests(const struct coverage *coverage, struct names *warnings,
                                           culprit_error *error)
{
    const struct verdicts *verdicts = &coverage->verdicts;
    size_t absent = 0, first = 0;
    for (size_t test = 0; test < verdicts->outcomes.count; test++) {
        if (verdicts->outcomes.items[test] != VERDICT_PASS || coverage->rows[test].is_reported)
            continue;
        if (!absent)
            first = test;
        absent++;
    }
    if (absent && !coverage->reading->origin->format->always_names_tests)
        TRY_MEMORY(names_add_printf(
                       warnings,
                       "no coverage was found for %zu of the passing tests, such as '%.200s', so "
                       "they count as running nothing; check for missing or damaged files",
                       absent, names_at(&verdicts->names.names, first)),
                   error);
    return CULPRIT_OK;
}

/* An empty file has no structure to be known by, so its ending must be that of the coverage. */
static culprit_status warn_of_empty_files(const struct origin *origin, struct names *warnings,
                                          culprit_error *error)
{
    const struct span ending = file_ending(origin->file);
    struct oddities empty = {0};
    for (size_t i = 0; ending.size && i < origin->empty_files.count; i++) {
        const struct part *part = &origin->empty_files.items[i];
        if (span_equal(file_ending(part->file), ending))
            oddities_add_printf(&empty, "%s%s%s", part->folders, *part->folders ? "/" : "",
                                part->file->name);
    }
    TRY(oddities_warn(&empty, warnings, "passed over an empty file",
                      "if it should hold a test's coverage, generate it again", error));
    return CULPRIT_OK;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static culprit_status pass_on_warnings(const struct coverage *coverage, struct names *warnings,
                                       culprit_error *error)
{
    const struct origin *origin = coverage->reading->origin;
    const struct names *given = &coverage->warnings.names;
    SCOPED_FREE const char **sorted = allocate(names_count(given), sizeof *sorted);
    TRY_MEMORY(sorted, error);
    TRY_MEMORY(names_add_all(warnings, &coverage->verdicts.warnings), error);
    for (size_t i = 0; i < names_count(given); i++)
        sorted[i] = names_at(given, i);
    sort_array(sorted, names_count(given), sizeof *sorted, compare_texts);
    for (size_t i = 0; i < names_count(given); i++)
        TRY_MEMORY(names_add(warnings, span_of(sorted[i])), error);
    for (size_t i = 0; i < origin->parts.count; i++) {
        const struct part *part = &origin->parts.items[i];
        if (part->format != origin->format) {
            TRY_MEMORY(names_add_printf(warnings,
                                        "read the %s coverage and ignored other kinds, such as %s; "
                                        "`input_format` chooses",
                                        origin->format->name, part->file->name),
                       error);
            break;
        }
    }
    return CULPRIT_OK;
}

static culprit_status warn_of_oddities(const struct coverage *coverage, struct names *warnings,
                                       culprit_error *error)
{
    static const struct {
        const char *what, *advice;
    } texts[ODDITY_KINDS] = {
        [NEGATIVE_COUNT] = {NEGATIVE_COUNT_WARNING, NEGATIVE_COUNT_ADVICE},
        [ODD_FUNCTION] = {"passed over a function that cannot be placed",
                          "only ranking by function is affected"},
        [ODD_RECORD] = {"passed over a record that cannot be used",
                        "if it should name a line of code, generate the file again"},
        [BASELINE] = {"took coverage with no verdict and no line run for a baseline",
                      "if it is a test, give it a verdict"},
    };
    for (size_t kind = 0; kind < ODDITY_KINDS; kind++)
        TRY(oddities_warn(&coverage->oddities[kind], warnings, texts[kind].what, texts[kind].advice,
                          error));
    return CULPRIT_OK;
}

culprit_status coverage_list_warnings(const struct coverage *coverage, struct names *warnings,
                                      culprit_error *error)
{
    TRY(warn_of_oddities(coverage, warnings, error));
    TRY(warn_of_empty_files(coverage->reading->origin, warnings, error));
    TRY(warn_of_absent_tests(coverage, warnings, error));
    return pass_on_warnings(coverage, warnings, error);
}
