/* TCM, as FLITSR writes it: the sections #tests, #uuts, perhaps #groups, and #matrix. */
#include "engine/runtime/parallel.h"
#include "io/read/coverage/counts.h"
#include "io/read/oddities.h"
#include "io/read/reading.h"

enum section { SKIPPED, TESTS, COMPONENTS, GROUPS, MATRIX };

struct tcm {
    struct names tests, components;
    VECTOR(bool) failed;
    struct faults faults;
    unsigned unnumbered_faults;
    VECTOR(uint32_t) groups; /* the components of each, and then NO_INDEX */
    atomic_bool has_split_group;
    bool has_zero_count;
    struct oddities negative_counts;
};

static void tcm_release(struct tcm *tcm)
{
    names_release(&tcm->tests);
    names_release(&tcm->components);
    free(tcm->failed.items);
    free(tcm->groups.items);
    faults_release(&tcm->faults);
}

/* Comments and other sections may come before #tests. */
static bool recognize(struct span head)
{
    head = span_trim(head);
    return span_starts_with(head, "#tests") || span_starts_with(head, "#metadata") ||
           (span_starts_with(head, "#") && span_contains(head, "\n#tests") &&
            span_contains(head, "\n#uuts"));
}

static bool could_be(struct span ending, struct span head)
{
    return span_is_caseless(ending, "tcm") ||
           (span_is_caseless(ending, "txt") && span_contains(head, "\n#uuts"));
}

static struct span next_word(struct span *rest)
{
    size_t size = 0;
    *rest = span_trim(*rest);
    while (size < rest->size && !is_space(rest->data[size]))
        size++;
    const struct span word = span_before(*rest, size);
    *rest = span_from(*rest, size);
    return word;
}

/* A name may hold spaces, and free text may follow the verdict. Capitals go first, so that a test
 * called "reports an error" keeps its name. */
static culprit_status take_test(struct tcm *tcm, struct span line, culprit_error *error)
{
    for (size_t round = 0; round < 2; round++) {
        bool (*const is)(struct span, const char *) = round ? span_is_caseless : span_is;
        struct span rest = line;
        next_word(&rest);
        while (rest.size) {
            const struct span name = span_before(line, line.size - rest.size),
                              word = next_word(&rest);
            const bool failed = is(word, "FAILED") || is(word, "ERROR");
            if ((!failed && !is(word, "PASSED")) || (round && rest.size && is(word, "ERROR")))
                continue;
            TRY_MEMORY(vector_push(&tcm->failed, failed), error);
            return add_checked_name(&tcm->tests, name, error);
        }
    }
    return fail_input(error, "expected a test's name and then PASSED, FAILED or ERROR");
}

/* " | 0 | 3" after a name marks it as part of faults 0 and 3. Left on, it would leak the answer. */
static culprit_status take_component(struct tcm *tcm, struct span line, culprit_error *error)
{
    const char *bar = memmem(line.data, line.size, " | ", 3);
    const struct span name = span_trim(bar ? span_before(line, (size_t)(bar - line.data)) : line);
    const uint32_t component = (uint32_t)names_count(&tcm->components);
    TRY(add_checked_name(&tcm->components, name, error));
    for (struct span rest = bar ? span_from(line, (size_t)(bar - line.data) + 3) : span_of("");
         rest.size;) {
        const struct span marker = span_trim(span_next_field(&rest, '|'));
        uint64_t number;
        SCOPED_FREE char *id = span_to_number(marker, &number)
                                   ? span_copy(marker)
                                   : text_printf("next-%u", ++tcm->unnumbered_faults);
        TRY_MEMORY(id, error);
        TRY(faults_add(&tcm->faults, component, name, span_of(id), error));
    }
    return CULPRIT_OK;
}

static culprit_status take_group(struct tcm *tcm, struct span line, culprit_error *error)
{
    for (struct span word; (word = next_word(&line)).size;) {
        uint64_t index;
        if (!span_to_number(word, &index) || index >= names_count(&tcm->components))
            return fail_input(error,
                              "there is no component '%.*s': #uuts has %zu above, numbered from 0",
                              SPAN_ARGS(word), names_count(&tcm->components));
        TRY_MEMORY(vector_push(&tcm->groups, (uint32_t)index), error);
    }
    TRY_MEMORY(vector_push(&tcm->groups, NO_INDEX), error);
    return CULPRIT_OK;
}

/* As in FLITSR, a test that ran any component of a group ran them all. */
static void fill_groups(uint64_t *bits, struct tcm *tcm)
{
    const uint32_t *members = tcm->groups.items;
    for (size_t first = 0, end = 0; first < tcm->groups.count; first = ++end) {
        size_t ran = 0;
        for (; members[end] != NO_INDEX; end++)
            ran += bit_at(bits, members[end]);
        if (!ran || ran == end - first)
            continue;
        tcm->has_split_group = true;
        for (size_t i = first; i < end; i++)
            bit_set(bits, members[i]);
    }
}

static culprit_status read_lists(struct tcm *tcm, struct stream *stream, culprit_error *error)
{
    static const struct {
        const char *title;
        enum section section;
    } titles[] = {{"#tests", TESTS},
                  {"#uuts", COMPONENTS},
                  {"#matrix", MATRIX},
                  {"#metadata", SKIPPED},
                  {"#groups", GROUPS}};
    static culprit_status (*const takers[])(struct tcm *, struct span, culprit_error *) = {
        [TESTS] = take_test, [COMPONENTS] = take_component, [GROUPS] = take_group};
    for (enum section section = SKIPPED; section != MATRIX;) {
        struct span line;
        TRY(stream_filled_line(stream, &line, error));
        if (!line.data)
            return fail_line(stream, error, "the file ends before #matrix; generate it again");
        size_t title = 0;
        while (title < COUNT_OF(titles) && !span_is_caseless(line, titles[title].title))
            title++;
        if (title < COUNT_OF(titles))
            section = titles[title].section;
        else if (section != SKIPPED)
            TRY(stream_blame(stream, takers[section](tcm, line, error), error));
    }
    return CULPRIT_OK;
}

/* False unless the row is plain numbers with single spaces between, and no count is 0. */
static bool take_plain_row(uint64_t *bits, size_t components, struct span rest)
{
    memset(bits, 0, words_for(components) * sizeof *bits);
    while (rest.size) {
        uint32_t index, count;
        if (!span_take_digits(&rest, &index) || index >= components)
            return false;
        bit_set(bits, index);
        if (span_skip_prefix(&rest, " 1 "))
            continue;
        if (!span_skip_prefix(&rest, " ") || !span_take_digits(&rest, &count) || !count ||
            (rest.size && !span_skip_prefix(&rest, " ")))
            return false;
    }
    return true;
}

enum { BATCH_ROWS_MAX = 1024 };

struct batch {
    struct tcm *tcm;
    const struct reading *reading;
    const bool *failed;
    struct draft *drafts;
    struct span lines[BATCH_ROWS_MAX];
    bool is_plain[BATCH_ROWS_MAX];
    size_t count, rows_per_task;
};

static culprit_status parse_rows(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker, (void)error;
    struct batch *batch = data;
    const size_t components = batch->reading->spectrum->components;
    for (size_t i = task * batch->rows_per_task;
         i < MIN((task + 1) * batch->rows_per_task, batch->count); i++) {
        struct span line = batch->lines[i];
        span_skip_suffix(&line, "\r");
        batch->is_plain[i] = take_plain_row(batch->drafts[i].bits, components, line);
        if (batch->is_plain[i])
            fill_groups(batch->drafts[i].bits, batch->tcm);
        draft_seal(batch->reading->builder, &batch->drafts[i], batch->failed[i]);
    }
    return CULPRIT_OK;
}

/* Reads rows on all threads, up to the first that is not plain. */
static culprit_status read_plain_rows(struct tcm *tcm, const struct reading *reading,
                                      struct stream *stream)
{
    enum { BATCH_BYTES = 512 * KIB, TASKS_PER_BATCH = 16 };
    culprit_error *error = reading->error;
    struct batch batch = {.tcm = tcm, .reading = reading};
    for (bool goes_on = true; goes_on && reading->spectrum->tests < tcm->failed.count;) {
        const size_t done = reading->spectrum->tests;
        struct span rest;
        size_t lent, plain = 0;
        TRY(stream_peek(stream, BATCH_BYTES + (size_t)20 * reading->spectrum->components, &rest,
                        error));
        for (batch.count = 0; batch.count < MIN(tcm->failed.count - done, BATCH_ROWS_MAX) &&
                              span_split(rest, '\n', &batch.lines[batch.count], &rest);)
            batch.count++;
        TRY(builder_lend(reading->builder, batch.count, &batch.drafts, &lent, error));
        batch.count = MIN(batch.count, lent);
        batch.failed = tcm->failed.items + done;
        batch.rows_per_task = batch.count / TASKS_PER_BATCH + 1;
        TRY(parallel_run(reading->context, divide_up(batch.count, batch.rows_per_task), parse_rows,
                         &batch, error));
        for (; plain < batch.count && batch.is_plain[plain]; plain++)
            stream_skip(stream, batch.lines[plain].size + 1);
        stream->line += plain;
        TRY(stream_blame(stream, builder_commit(reading->builder, plain, error), error));
        goes_on = plain && plain == batch.count;
    }
    return CULPRIT_OK;
}

static culprit_status take_row(struct tcm *tcm, const struct reading *reading, struct span line,
                               bool failed)
{
    struct draft *draft;
    TRY(builder_lend_blank(reading->builder, &draft, reading->error));
    for (struct span word; (word = next_word(&line)).size;) {
        const struct span count = next_word(&line);
        uint64_t index;
        bool ran;
        if (!span_to_number(word, &index) || parse_count(count, &ran, NULL) != CULPRIT_OK)
            return fail_input(reading->error,
                              "expected pairs of a component's index and a count, at '%.*s'",
                              SPAN_ARGS(word));
        if (index >= reading->spectrum->components)
            return fail_input(reading->error,
                              "there is no component %.*s: #uuts has %u, numbered from 0",
                              SPAN_ARGS(word), reading->spectrum->components);
        if (ran)
            bit_set(draft->bits, index);
        tcm->has_zero_count |= !ran;
        if (ran && count.data[0] == '-')
            oddities_add_printf(&tcm->negative_counts, "%s: '%.*s'", reading->origin->file->name,
                                SPAN_ARGS(count));
    }
    fill_groups(draft->bits, tcm);
    draft_seal(reading->builder, draft, failed);
    return builder_commit(reading->builder, 1, reading->error);
}

static culprit_status read_tcm(struct reading *reading)
{
    culprit_error *error = reading->error;
    SCOPED(tcm_release) struct tcm tcm = {0};
    SCOPED_STREAM(stream);
    TRY(stream_open(&stream, reading->context, reading->origin->file, error));
    TRY(read_lists(&tcm, stream, error));
    TRY(reading_begin(reading, &tcm.components));
    culprit_spectrum *spectrum = reading->spectrum;
    spectrum->test_names = tcm.tests;
    spectrum->faults = tcm.faults;
    tcm.tests = (struct names){0};
    tcm.faults = (struct faults){0};

    /* Here a blank line is a test that ran nothing. */
    TRY(read_plain_rows(&tcm, reading, stream));
    struct span line;
    for (size_t test = spectrum->tests; test < tcm.failed.count; test++) {
        TRY(stream_line(stream, LINE_BYTES_MAX + (size_t)20 * spectrum->components, &line, error));
        if (!line.data)
            return fail_line(stream, error,
                             "#matrix has %zu rows for %zu tests; the file may be cut short", test,
                             tcm.failed.count);
        TRY(stream_blame(stream, take_row(&tcm, reading, line, tcm.failed.items[test]), error));
    }
    TRY(stream_filled_line(stream, &line, error));
    if (line.data)
        return fail_line(stream, error,
                         "#matrix has more rows than the %zu tests; a blank line there counts as "
                         "a test that ran nothing",
                         tcm.failed.count);
    TRY(oddities_warn(&tcm.negative_counts, &spectrum->warnings, NEGATIVE_COUNT_WARNING,
                      NEGATIVE_COUNT_ADVICE, error));
    if (tcm.has_split_group)
        TRY_MEMORY(
            names_add(
                &spectrum->warnings,
                span_of(
                    "some tests ran only a part of a line of #groups, and count for all of it, as "
                    "in FLITSR; remove that section to keep the components apart")),
            error);
    if (tcm.has_zero_count)
        TRY_MEMORY(names_add(&spectrum->warnings,
                             span_of("a count of 0 was read as not run; FLITSR reads it as run")),
                   error);
    return CULPRIT_OK;
}

const struct format format_tcm = {
    .name = "tcm",
    .summary = "TCM, as FLITSR reads and writes it",
    .recognize = recognize,
    .could_be = could_be,
    .read = read_tcm,
};
