/* JaCoCo's XML report. It counts instructions, so a line ran if any of its instructions did. */
#include "io/read/coverage/feed.h"
#include "io/read/syntax/limits.h"
#include "io/read/syntax/xml.h"

#include <xxhash.h>

struct jacoco {
    struct feed *feed;
    struct buffer package, class, source;
    struct buffer groups;             /* the open ones, as a path */
    size_t group_starts[NESTING_MAX]; /* where each begins in that */
    size_t group_count, sessions;
    uint64_t place; /* a hash of the groups and the package */
    bool is_in_record;
};

/* Kover and IntelliJ write neither the DOCTYPE nor sessions. */
static bool recognize(struct span head)
{
    if (!span_is(xml_root(head), "report"))
        return false;
    const bool has_code = span_contains(head, "<sourcefile") || span_contains(head, "<class ");
    return span_contains(head, "JACOCO") || span_contains(head, "<sessioninfo") ||
           (span_contains(head, "<package") && has_code);
}

static bool could_be(struct span ending, struct span head)
{
    const struct span root = xml_root(head);
    return span_is(root, "report") || (!root.size && span_is_caseless(ending, "xml"));
}

static void set_source(struct jacoco *jacoco, struct span file)
{
    jacoco->source.size = 0;
    if (file.size)
        buffer_printf(&jacoco->source, "%s%s%.*s", buffer_text(&jacoco->package),
                      jacoco->package.size ? "/" : "", (int)file.size, file.data);
}

/* Only a method's first line is known. A lambda's would claim the rest of the method around it. */
static culprit_status take_method(struct jacoco *jacoco, const struct xml_element *element,
                                  culprit_error *error)
{
    const struct span name = xml_attribute(element, "name"), first = xml_attribute(element, "line");
    if (!first.size || !jacoco->source.size || span_starts_with(name, "lambda$"))
        return CULPRIT_OK;
    SCOPED_FREE char *full = text_printf("%s.%s%s", buffer_text(&jacoco->class), name.data,
                                         xml_attribute(element, "desc").data);
    TRY_MEMORY(full, error);
    return feed_function(jacoco->feed, span_of(full), line_number_or_odd(first), 0);
}

static culprit_status take_line(struct feed *feed, const struct xml_element *element)
{
    const struct span covered = xml_attribute(element, "ci");
    if (!covered.size && !xml_attribute(element, "mi").size)
        return fail_input(feed->error,
                          "this JaCoCo report has no line counts (ci), so it does not say what "
                          "ran; if gcovr wrote it, use its --cobertura or --lcov instead");
    return feed_counted_line(feed, xml_attribute(element, "nr"),
                             covered.size ? covered : span_of("0"), 0);
}

static void leave_place(struct jacoco *jacoco)
{
    jacoco->place = 0;
    feed_never_remember(jacoco->feed);
}

static bool is_record(const struct xml_element *element)
{
    return span_is(element->name, "class") || span_is(element->name, "sourcefile");
}

static culprit_status start(void *data, const struct xml_element *element, culprit_error *error)
{
    struct jacoco *jacoco = data;
    if (span_is(element->name, "line"))
        return take_line(jacoco->feed, element);
    if (span_is(element->name, "counter"))
        return CULPRIT_OK;
    struct span name = xml_attribute(element, "name");
    if (is_record(element) && jacoco->is_in_record)
        return fail_input(error,
                          "a <%s> inside another class or source file is not JaCoCo's XML; "
                          "generate the report again",
                          element->name.data);
    if (is_record(element))
        jacoco->is_in_record = true;
    else if (!span_is(element->name, "method"))
        leave_place(jacoco);
    if (span_is(element->name, "report")) {
        /* A test may have a report for each module, and two modules may share a path. */
        jacoco->feed->context.signature = XXH3_64bits(name.data, name.size);
    } else if (span_is(element->name, "group")) {
        jacoco->group_starts[jacoco->group_count++] = jacoco->groups.size;
        buffer_printf(&jacoco->groups, "%s%s", jacoco->groups.size ? "/" : "", name.data);
        TRY_MEMORY(!jacoco->groups.failed, error);
    } else if (span_is(element->name, "package")) {
        jacoco->package.size = 0;
        buffer_append(&jacoco->package, name.data, name.size);
    } else if (span_is(element->name, "class")) {
        span_split_last(name, '/', NULL, &name);
        jacoco->class.size = 0;
        buffer_append(&jacoco->class, name.data, name.size);
        set_source(jacoco, xml_attribute(element, "sourcefilename"));
    } else if (span_is(element->name, "sourcefile")) {
        set_source(jacoco, name);
    } else if (span_is(element->name, "method")) {
        return take_method(jacoco, element, error);
    } else if (span_is(element->name, "sessioninfo") && ++jacoco->sessions == 2) {
        return feed_warning(jacoco->feed,
                            "a JaCoCo report merges several sessions, which cannot be told apart; "
                            "run each test with append=false or an exec file of its own");
    }
    TRY_MEMORY(!jacoco->package.failed && !jacoco->class.failed && !jacoco->source.failed, error);
    return CULPRIT_OK;
}

static culprit_status end(void *data, const struct xml_element *element, culprit_error *error)
{
    (void)error;
    struct jacoco *jacoco = data;
    if (span_is(element->name, "group")) {
        jacoco->groups.size = jacoco->group_starts[--jacoco->group_count];
        leave_place(jacoco);
    }
    jacoco->is_in_record &= !is_record(element);
    jacoco->feed->context.module = buffer_span(&jacoco->groups);
    if (span_is(element->name, "sourcefile") ||
        (span_is(element->name, "class") && jacoco->source.size)) {
        TRY(feed_commit_own(jacoco->feed, buffer_span(&jacoco->source)));
        jacoco->source.size = 0;
    }
    return CULPRIT_OK;
}

static culprit_status recall(void *data, struct span bytes, size_t depth, bool *is_known,
                             uint64_t *line_breaks)
{
    struct jacoco *jacoco = data;
    if (!jacoco->place)
        jacoco->place = XXH3_64bits_withSeed(jacoco->package.data, jacoco->package.size,
                                             XXH3_64bits(jacoco->groups.data, jacoco->groups.size));
    const struct record *record = feed_recall(jacoco->feed, bytes, jacoco->place + depth);
    *is_known = record;
    if (!record)
        return CULPRIT_OK;
    *line_breaks = record->line_breaks;
    return feed_commit_own(jacoco->feed, record->path);
}

static void remember(void *data, uint64_t line_breaks)
{
    feed_remember(((struct jacoco *)data)->feed, line_breaks);
}

static culprit_status read_jacoco(struct feed *feed)
{
    static const char *const records[] = {"class", "sourcefile", NULL};
    static const struct xml_shortcut shortcut = {
        .elements = records, .recall = recall, .remember = remember};
    static const struct xml_handlers handlers = {.start = start, .end = end, .shortcut = &shortcut};
    struct jacoco jacoco = {.feed = feed};
    const culprit_status status = xml_read(feed->stream, &handlers, &jacoco, feed->error);
    buffer_release(&jacoco.groups);
    buffer_release(&jacoco.package);
    buffer_release(&jacoco.class);
    buffer_release(&jacoco.source);
    return status;
}

const struct format format_jacoco = {
    .name = "jacoco",
    .summary = "JaCoCo XML, one report for each test",
    .recognize = recognize,
    .could_be = could_be,
    .read_coverage = read_jacoco,
};
