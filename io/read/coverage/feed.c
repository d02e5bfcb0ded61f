#include "io/read/coverage/feed.h"

#include "engine/spectrum/limits.h"

#include <inttypes.h>

#define XXH_INLINE_ALL /* a line's hash is then a few instructions */
#include <xxhash.h>

culprit_status feed_oddity(struct feed *feed, enum oddity kind, struct span text)
{
    feed_never_remember(feed);
    struct oddities *oddities = &feed->oddities[kind];
    const uint64_t line = feed->stream->line; /* 0 unless the file is read by lines */
    if (line)
        oddities_add_printf(oddities, "%s:%" PRIu64 ": '%.*s'", feed->name, line, SPAN_ARGS(text));
    else
        oddities_add_printf(oddities, "%s: '%.*s'", feed->name, SPAN_ARGS(text));
    return CULPRIT_OK;
}

culprit_status feed_parse_count(struct feed *feed, struct span text, bool *ran)
{
    struct span rest = text;
    uint32_t plain;
    if (span_take_digits(&rest, &plain) && !rest.size) {
        *ran = plain;
        return CULPRIT_OK;
    }
    TRY(parse_count(text, ran, feed->error));
    text = span_trim(text);
    if (*ran && text.data[0] == '-')
        return feed_oddity(feed, NEGATIVE_COUNT, text);
    return CULPRIT_OK;
}

static culprit_status check_noted(const struct feed *feed)
{
    if (feed->lines.count + feed->functions.count >= RECORDS_MAX)
        return fail_limit(feed->error, "a source file has more than the limit of %d records",
                          RECORDS_MAX);
    return CULPRIT_OK;
}

culprit_status feed_reserve_line(struct feed *feed)
{
    TRY(check_noted(feed));
    TRY_MEMORY(vector_reserve(&feed->lines, feed->lines.count + 1), feed->error);
    return CULPRIT_OK;
}

culprit_status feed_counted_line(struct feed *feed, struct span number, struct span count,
                                 uint64_t checksum)
{
    struct noted_line line = {.checksum = checksum};
    TRY(feed_parse_count(feed, count, &line.ran));
    line.line = line_number_or_odd(number);
    if (line.line == ODD_LINE && !line.ran)
        return feed_oddity(feed, ODD_RECORD, number);
    if (line.line == ODD_LINE)
        TRY(parse_line_number(number, &line.line, feed->error));
    return feed_line(feed, line);
}

culprit_status feed_function(struct feed *feed, struct span name, uint32_t first, uint32_t last)
{
    if (!name.size)
        return CULPRIT_OK;
    /* A function is only a label on lines, so one that cannot be kept is not worth a refusal. */
    if (first == ODD_LINE || last == ODD_LINE || name.size > NAME_BYTES_MAX ||
        memchr(name.data, '\0', name.size))
        return feed_oddity(feed, ODD_FUNCTION, name);
    TRY(check_noted(feed));
    TRY(add_checked_name(&feed->function_names, name, feed->error));
    const struct noted_function function = {.first = first, .last = last ? last : UINT32_MAX};
    TRY_MEMORY(vector_push(&feed->functions, function), feed->error);
    return CULPRIT_OK;
}

/* Gives the lines their sites, and gathers those that ran in feed->words. */
static culprit_status commit_lines(struct feed *feed, uint32_t source)
{
    struct coverage *coverage = feed->coverage;
    TRY_MEMORY(vector_reserve(&feed->words, feed->lines.count + 1), feed->error);
    struct site_word *next_word = feed->words.items, word = {0};
    const bool has_gaps = coverage->sources.lists_only_lines_run;
    uint32_t site = NO_SITE;
    for (size_t i = 0; i < feed->lines.count; i++) {
        const struct noted_line *line = &feed->lines.items[i];
        const struct site key = {.source = source,
                                 .line = line->line,
                                 .column = line->column,
                                 .end_line = line->end_line,
                                 .end_column = line->end_column};
        if (has_gaps || line->checksum || !sites_has_at(&coverage->sites, ++site, &key))
            TRY(coverage_add_site(coverage, &key, line->checksum, &site, feed->error));
        if (word.index != site / 64) {
            *next_word = word;
            next_word += word.bits != 0;
            word = (struct site_word){.index = site / 64};
        }
        word.bits |= (uint64_t)line->ran << site % 64;
    }
    *next_word = word;
    feed->words.count = (size_t)(next_word - feed->words.items) + (word.bits != 0);
    return CULPRIT_OK;
}

static culprit_status commit_functions(struct feed *feed, uint32_t source)
{
    struct name_set *known = &feed->coverage->functions;
    struct buffer *key = &feed->function_key;
    uint32_t number = NAME_NOT_FOUND;
    for (size_t i = 0; i < feed->functions.count; i++) {
        const uint32_t span[] = {source, feed->functions.items[i].first,
                                 feed->functions.items[i].last};
        const struct span name = names_span(&feed->function_names, i);
        key->size = 0;
        buffer_append(key, span, sizeof span);
        buffer_append(key, name.data, name.size);
        TRY_MEMORY(!key->failed, feed->error);
        const size_t count = names_count(&known->names);
        number = name_set_add_after(known, number, buffer_span(key));
        TRY_MEMORY(number != NAME_NOT_FOUND, feed->error);
        if (number == count)
            TRY(check_name(&known->names, name, feed->error));
    }
    return CULPRIT_OK;
}

static culprit_status credit_test(struct feed *feed, struct repeat repeat,
                                  const struct site_word *words)
{
    struct coverage *coverage = feed->coverage;
    const struct record *record = repeat.record;
    struct test_row *row = &coverage->rows[repeat.test];
    row->is_reported = true;
    const struct source_context context = {
        .signature = repeat.signature,
        .signature_is_exact = feed->context.signature_is_exact,
        .outline = record->has_outline ? &record->outline : NULL,
    };
    if (record->has_lines)
        source_files_note_report(&coverage->sources, record->source, repeat.test, &context,
                                 feed->name);
    for (size_t i = 0; i < record->word_count; i++) {
        if (words[i].index >= row->count)
            TRY(coverage_grow_row(coverage, row, feed->error));
        row->items[words[i].index] |= words[i].bits;
    }
    return CULPRIT_OK;
}

culprit_status feed_flush(struct feed *feed)
{
    LOCKED_COVERAGE(coverage, feed->coverage);
    for (size_t i = 0; i < feed->repeats.count; i++)
        TRY(credit_test(feed, feed->repeats.items[i], feed->repeats.items[i].record->words));
    feed->repeats.count = 0;
    return CULPRIT_OK;
}

const struct record *feed_recall(struct feed *feed, struct span bytes, uint64_t context)
{
    feed->commits = 0;
    feed->has_other_effects = false;
    if (feed->lines.count || feed->functions.count) {
        feed_never_remember(feed);
        return NULL;
    }
    feed->last.key = record_key(bytes, context);
    return feed->recalled = records_find(&feed->coverage->records, feed->last.key);
}

void feed_remember(struct feed *feed, uint64_t line_breaks)
{
    if (feed->commits == 1 && !feed->has_other_effects && !feed->lines.count &&
        !feed->functions.count) {
        LOCKED_COVERAGE(coverage, feed->coverage);
        struct span key = names_span(&coverage->sources.keys.names, feed->last.source);
        feed->last.path = span_next_field(&key, '\0');
        feed->last.line_breaks = line_breaks;
        records_add(&coverage->records, &feed->last, feed->words.items);
    }
    feed_never_remember(feed);
}

static culprit_status commit_recalled(struct feed *feed, uint32_t test)
{
    enum { WAITING_MAX = 1024 };
    const struct repeat repeat = {
        .record = TAKE(feed->recalled), .test = test, .signature = feed->context.signature};
    if (test != NO_TEST)
        TRY_MEMORY(vector_push(&feed->repeats, repeat), feed->error);
    return feed->repeats.count < WAITING_MAX ? CULPRIT_OK : feed_flush(feed);
}

void feed_discard(struct feed *feed)
{
    feed->lines.count = feed->functions.count = 0;
    names_clear(&feed->function_names);
}

bool feed_any_ran(const struct feed *feed)
{
    if (feed->recalled)
        return feed->recalled->word_count;
    for (size_t i = 0; i < feed->lines.count; i++)
        if (feed->lines.items[i].ran)
            return true;
    return false;
}

uint64_t feed_hash_lines(const struct feed *feed)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < feed->lines.count; i++)
        hash += XXH3_64bits(&feed->lines.items[i].line, sizeof(uint32_t));
    return hash;
}

bool feed_outline(const struct feed *feed, struct source_outline *out)
{
    *out = (struct source_outline){0};
    uint32_t start = OUTLINE_LINES;
    for (size_t i = 0; i < feed->functions.count; i++) {
        const uint32_t first = feed->functions.items[i].first;
        if (first < OUTLINE_LINES)
            bit_set(out->function_starts, first);
        start = MIN(start, first);
    }
    if (start == OUTLINE_LINES)
        return false;
    for (size_t i = 0; i < feed->lines.count; i++) {
        const uint32_t line = feed->lines.items[i].line;
        if (line >= start && line < OUTLINE_LINES)
            bit_set(out->code, line);
    }
    return true;
}

static culprit_status pass_over_nameless(struct feed *feed)
{
    feed_never_remember(feed);
    if (feed_any_ran(feed))
        return fail_input(feed->error,
                          "a record does not name its source file; generate the file again");
    if (feed->lines.count)
        TRY(feed_oddity(feed, ODD_RECORD, span_of("a source file with no name")));
    else if (feed->functions.count)
        TRY(feed_oddity(feed, ODD_FUNCTION, names_span(&feed->function_names, 0)));
    feed_discard(feed);
    return CULPRIT_OK;
}

/* *number starts as that of the last commit, which some formats make for each line. */
static culprit_status find_source(uint32_t *number, struct feed *feed, struct span path)
{
    struct source_files *sources = &feed->coverage->sources;
    const struct names *keys = &sources->keys.names;
    const bool is_bare = !feed->context.roots.size && !feed->context.module.size;
    if (is_bare && *number < names_count(keys) && span_equal(path, names_span(keys, *number)))
        return CULPRIT_OK;
    TRY(check_name(keys, path, feed->error));
    *number = source_files_add(sources, path, &feed->context);
    TRY_MEMORY(*number != NAME_NOT_FOUND, feed->error);
    return CULPRIT_OK;
}

culprit_status feed_commit(struct feed *feed, uint32_t test, struct span source)
{
    if (feed->recalled)
        return commit_recalled(feed, test);
    if (!source.size)
        return pass_over_nameless(feed);
    LOCKED_COVERAGE(coverage, feed->coverage);
    uint32_t number = feed->last.source;
    TRY(find_source(&number, feed, source));
    TRY(commit_lines(feed, number));
    TRY(commit_functions(feed, number));
    struct record *record = &feed->last;
    record->source = number;
    record->has_lines = feed->lines.count;
    record->signature = feed->context.signature;
    record->has_outline = feed->context.outline;
    if (record->has_outline)
        record->outline = *feed->context.outline;
    record->word_count = feed->words.count;
    feed->commits++;
    feed_discard(feed);
    const struct repeat first = {.record = record, .test = test, .signature = record->signature};
    return test == NO_TEST ? CULPRIT_OK : credit_test(feed, first, feed->words.items);
}

culprit_status feed_commit_again(struct feed *feed, uint32_t test)
{
    LOCKED_COVERAGE(coverage, feed->coverage);
    const struct repeat again = {
        .record = &feed->last, .test = test, .signature = feed->last.signature};
    return credit_test(feed, again, feed->words.items);
}

culprit_status feed_warning(struct feed *feed, const char *message)
{
    feed_never_remember(feed);
    LOCKED_COVERAGE(coverage, feed->coverage);
    TRY_MEMORY(name_set_add(&coverage->warnings, span_of(message)) != NAME_NOT_FOUND, feed->error);
    return CULPRIT_OK;
}

culprit_status feed_working_folder(struct feed *feed, struct span folder)
{
    LOCKED_COVERAGE(coverage, feed->coverage);
    SCOPED_FREE char *given = text_printf("%.*s/", (int)folder.size, folder.data);
    TRY_MEMORY(given, feed->error);
    char *common = coverage->sources.working_folder;
    if (!common) {
        coverage->sources.working_folder = TAKE(given);
        return CULPRIT_OK;
    }
    size_t shared = 0;
    for (size_t i = 0; common[i] && common[i] == given[i]; i++)
        shared = common[i] == '/' ? i + 1 : shared;
    common[shared] = '\0';
    return CULPRIT_OK;
}

void feed_release(struct feed *feed)
{
    stream_free(feed->stream);
    free(feed->lines.items);
    free(feed->functions.items);
    free(feed->repeats.items);
    free(feed->words.items);
    buffer_release(&feed->function_key);
    names_release(&feed->function_names);
}
