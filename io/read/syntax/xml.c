#include "io/read/syntax/xml.h"

#include "io/read/syntax/limits.h"
#include "io/read/syntax/xml_controls.h"
#include "io/read/syntax/xml_plain.h"

#include <expat.h>

/* Expat 2.9 deprecates the call that earlier versions have. */
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
#define XML_GetCurrentLineNumber XML_GetCurrentLineNumber64
#endif

enum { ELEMENT_NAME_MAX = 30 }; /* of a shortcut's */

struct xml {
    XML_Parser parser;
    const struct xml_handlers *handlers;
    void *reader;
    size_t depth;
    bool progressed;
    culprit_status status;
    culprit_error *error;
    unsigned long failed_line;

    uint64_t parsed_bytes, stalled_bytes, skipped_lines;
    size_t least_depth, closings; /* since the start of a piece; the latter at that depth */
    bool is_in_cdata, has_own_dtd;
};

static struct span without_prefix(struct span name)
{
    span_split_last(name, ':', NULL, &name);
    return name;
}

/* Likewise in one pass, since names are short and many. */
static struct span local_name(const char *name)
{
    const char *end = name;
    for (; *end; end++)
        if (*end == ':')
            name = end + 1;
    return (struct span){name, (size_t)(end - name)};
}

struct span xml_attribute(const struct xml_element *element, const char *name)
{
    for (const char **pair = element->attributes; pair && *pair; pair += 2) {
        const struct span own = local_name(pair[0]);
        size_t same = 0;
        while (same < own.size && own.data[same] == name[same])
            same++;
        if (same == own.size && !name[same])
            return span_of(pair[1]);
    }
    return span_of("");
}

/* What closes a comment, a declaration or a DOCTYPE, given what follows its "<". */
static const char *ending_of_markup(struct span markup)
{
    if (span_starts_with(markup, "!--"))
        return "-->";
    span_split(markup, '>', &markup, NULL);
    return span_contains(markup, "[") ? "]>" : ">";
}

struct span xml_root(struct span head)
{
    for (head = span_trim(head); span_skip_prefix(&head, "<"); head = span_trim(head)) {
        if (head.size && head.data[0] != '?' && head.data[0] != '!') {
            size_t size = 0;
            while (size < head.size && !is_space(head.data[size]) &&
                   !is_one_of(head.data[size], "/>"))
                size++;
            return without_prefix(span_before(head, size));
        }
        const char *ending = ending_of_markup(head);
        while (head.size && !span_skip_prefix(&head, ending))
            head = span_from(head, 1);
    }
    return span_of("");
}

static uint64_t current_line(const struct xml *xml)
{
    return XML_GetCurrentLineNumber(xml->parser) + xml->skipped_lines;
}

static void note(struct xml *xml, culprit_status status)
{
    xml->progressed = true;
    xml->status = status;
    if (status != CULPRIT_OK) {
        xml->failed_line = current_line(xml);
        XML_StopParser(xml->parser, XML_FALSE);
    }
}

static void start_element(struct xml *xml, struct span name, const char **attributes)
{
    const struct xml_element element = {.name = name, .attributes = attributes};
    if (xml->status != CULPRIT_OK)
        return;
    if (++xml->depth > NESTING_MAX)
        note(xml, fail_limit(xml->error, "it nests deeper than the limit of %d", NESTING_MAX));
    else
        note(xml, xml->handlers->start ? xml->handlers->start(xml->reader, &element, xml->error)
                                       : CULPRIT_OK);
}

static void end_element(struct xml *xml, struct span name)
{
    const struct xml_element element = {.name = name};
    xml->depth--;
    xml->closings += xml->depth <= xml->least_depth;
    if (xml->status == CULPRIT_OK && xml->handlers->end)
        note(xml, xml->handlers->end(xml->reader, &element, xml->error));
}

static void on_start(void *xml, const char *name, const char **attributes)
{
    start_element(xml, local_name(name), attributes);
}

static void on_end(void *xml, const char *name)
{
    end_element(xml, local_name(name));
}

static void on_text(void *data, const char *text, int size)
{
    struct xml *xml = data;
    xml->progressed = true;
    if (xml->status == CULPRIT_OK && xml->handlers->text)
        note(xml, xml->handlers->text(xml->reader, (struct span){text, (size_t)size}, xml->error));
}

static void on_entity(void *data, const char *name, int is_parameter, const char *value, int size,
                      const char *base, const char *system, const char *public,
                      const char *notation)
{
    (void)is_parameter, (void)value, (void)size, (void)base, (void)system, (void)public,
        (void)notation;
    struct xml *xml = data;
    if (xml->status == CULPRIT_OK)
        note(xml, fail_input(xml->error,
                             "it declares the entity '%.50s', and entities are never expanded; "
                             "remove the declaration",
                             name));
}

static void on_cdata_edge(void *data)
{
    ((struct xml *)data)->is_in_cdata ^= true;
}

static void on_doctype(void *data, const char *name, const char *system, const char *public,
                       int has_subset)
{
    (void)name, (void)system, (void)public;
    ((struct xml *)data)->has_own_dtd = has_subset;
}

static culprit_status fail_to_parse(const struct xml *xml)
{
    const enum XML_Error code = XML_GetErrorCode(xml->parser);
    if (code == XML_ERROR_UNKNOWN_ENCODING)
        return fail_input(xml->error, "the encoding that it declares is not supported; save it "
                                      "as UTF-8, and declare that");
    return fail_input(xml->error, "broken XML (%s); generate the file again",
                      XML_ErrorString(code));
}

/* XML is UTF-8 unless its declaration says otherwise. */
static bool declares_other_encoding(struct span head)
{
    struct span declaration = span_trim(head);
    if (!span_skip_prefix(&declaration, "<?xml"))
        return false;
    span_split(declaration, '>', &declaration, NULL);
    return span_contains(declaration, "encoding") && !span_contains(declaration, "UTF-") &&
           !span_contains(declaration, "utf-");
}

static culprit_status blame(const struct xml *xml, const struct stream *stream)
{
    if (xml->status != CULPRIT_OK)
        error_prefix(xml->error, "%s:%lu", stream->file->path, xml->failed_line);
    return xml->status;
}

static void parse_piece(struct xml *xml, struct span bytes, bool is_last)
{
    xml->progressed = false;
    const bool parsed =
        XML_Parse(xml->parser, bytes.data, (int)bytes.size, is_last) == XML_STATUS_OK;
    xml->parsed_bytes += bytes.size;
    xml->stalled_bytes = xml->progressed ? 0 : xml->stalled_bytes + bytes.size;
    if (!parsed && xml->status == CULPRIT_OK)
        note(xml, fail_to_parse(xml));
    else if (xml->stalled_bytes > TOKEN_BYTES_MAX)
        note(xml, fail_limit(xml->error, "a tag is longer than the limit of %zu bytes",
                             TOKEN_BYTES_MAX));
}

/* Only there does an element mean the same wherever it is. A DTD can give it more attributes. */
static bool is_between_tags(const struct xml *xml)
{
    return xml->depth && !xml->is_in_cdata && !xml->has_own_dtd &&
           (uint64_t)XML_GetCurrentByteIndex(xml->parser) == xml->parsed_bytes;
}

static bool is_indentation(char c)
{
    return c == ' ' || c == '\t' || c == '\n';
}

/* Takes the plain tags at the front, and the white space between them. */
static void take_plain_tags(struct xml *xml, struct span *bytes)
{
    struct plain_tag tag;
    while (xml->status == CULPRIT_OK) {
        size_t spaces = 0, line_breaks = 0;
        for (; spaces < bytes->size && is_indentation(bytes->data[spaces]); spaces++)
            line_breaks += bytes->data[spaces] == '\n';
        struct span rest = span_from(*bytes, spaces);
        if (!take_plain_tag(&tag, &rest))
            return;
        xml->skipped_lines += line_breaks;
        if (spaces)
            on_text(xml, bytes->data, (int)spaces);
        start_element(xml, tag.name, tag.attributes);
        end_element(xml, tag.name);
        *bytes = rest;
    }
}

/* Gives Expat all but the plain tags. */
static void parse_stretch(struct xml *xml, struct span bytes)
{
    while (bytes.size && xml->status == CULPRIT_OK) {
        if (is_between_tags(xml))
            take_plain_tags(xml, &bytes);
        else if (xml->depth)
            break;
        const char *end = bytes.data + bytes.size, *next = bytes.data;
        for (struct plain_tag tag;
             next < end && (next = memchr(next + 1, '<', (size_t)(end - next - 1)));)
            if (take_plain_tag(&tag, &(struct span){next, (size_t)(end - next)}))
                break;
        const size_t size = (size_t)((next ? next : end) - bytes.data);
        if (size && xml->status == CULPRIT_OK)
            parse_piece(xml, span_before(bytes, size), false);
        bytes = span_from(bytes, size);
        if (!xml->depth)
            break;
    }
    if (bytes.size && xml->status == CULPRIT_OK)
        parse_piece(xml, bytes, false);
}

/* The shortcut's element that starts here, or NULL. */
static const char *element_at(const struct xml *xml, struct span bytes)
{
    const struct xml_shortcut *shortcut = xml->handlers->shortcut;
    for (const char *const *name = shortcut ? shortcut->elements : NULL; name && *name; name++) {
        struct span rest = span_from(bytes, 1);
        if (span_skip_prefix(&rest, *name) && span_starts_with(rest, " "))
            return *name;
    }
    return NULL;
}

/* The stream is at a tag. Sets *is_taken if this has dealt with all of its element. */
static culprit_status take_element(bool *is_taken, struct xml *xml, struct stream *stream,
                                   const char *name)
{
    const struct xml_shortcut *shortcut = xml->handlers->shortcut;
    char closing[ELEMENT_NAME_MAX + sizeof "</>"] = "</";
    memcpy(mempcpy(closing + 2, name, strlen(name)), ">", 2);
    struct span bytes;
    TRY(stream_peek_through(stream, ">", RECORD_BYTES_MAX, &bytes, xml->error));
    if (!span_ends_with(bytes, "/>"))
        TRY(stream_peek_through(stream, closing, RECORD_BYTES_MAX, &bytes, xml->error));
    *is_taken = bytes.size;
    if (!*is_taken)
        return CULPRIT_OK;
    stream_skip(stream, bytes.size);

    bool is_known = false;
    uint64_t line_breaks = 0;
    note(xml, shortcut->recall(xml->reader, bytes, xml->depth, &is_known, &line_breaks));
    xml->skipped_lines += line_breaks;
    if (is_known || xml->status != CULPRIT_OK)
        return CULPRIT_OK;
    const uint64_t first_line = current_line(xml);
    xml->least_depth = xml->depth;
    xml->closings = 0;
    parse_stretch(xml, bytes);
    if (xml->status == CULPRIT_OK && xml->closings == 1 && xml->depth == xml->least_depth &&
        is_between_tags(xml))
        shortcut->remember(xml->reader, current_line(xml) - first_line);
    return CULPRIT_OK;
}

/* Gives the parser all but the elements that the reader knows. It may stop early. */
static culprit_status parse_with_shortcuts(struct xml *xml, struct stream *stream)
{
    for (bool goes_on = true; goes_on && xml->status == CULPRIT_OK;) {
        struct span bytes;
        TRY(stream_peek(stream, PLAIN_TAG_BYTES_MAX, &bytes, xml->error));
        const char *name = span_starts_with(bytes, "<") ? element_at(xml, bytes) : NULL;
        if (!bytes.size || (name && !is_between_tags(xml)))
            break;
        if (name) {
            TRY(take_element(&goes_on, xml, stream, name));
            continue;
        }
        /* Up to the next such element, or else to the last tag, which may be cut off. */
        const char *end = bytes.data + bytes.size, *last = bytes.data, *next;
        while ((next = memchr(last + 1, '<', (size_t)(end - last - 1)))) {
            last = next;
            if (element_at(xml, (struct span){next, (size_t)(end - next)}))
                break;
        }
        if (last > bytes.data)
            bytes.size = (size_t)(last - bytes.data);
        stream_skip(stream, bytes.size);
        parse_stretch(xml, bytes);
    }
    return blame(xml, stream);
}

static culprit_status parse(struct xml *xml, struct stream *stream, bool is_utf8)
{
    if (is_utf8 && !xml->handlers->allows_controls)
        TRY(parse_with_shortcuts(xml, stream));
    SCOPED(control_filter_release) struct control_filter filter = {.is_utf8 = is_utf8};
    for (bool is_last = false; !is_last;) {
        struct span bytes;
        TRY(stream_next(stream, &bytes, xml->error));
        is_last = !bytes.size;
        if (xml->handlers->allows_controls)
            TRY(control_filter_apply(&filter, &bytes, xml->error));
        parse_piece(xml, bytes, is_last);
        TRY(blame(xml, stream));
    }
    return CULPRIT_OK;
}

culprit_status xml_read(struct stream *stream, const struct xml_handlers *handlers, void *reader,
                        culprit_error *error)
{
    /* A stream has already turned UTF-16 into UTF-8, whatever the file goes on to declare. */
    struct span head;
    TRY(stream_peek(stream, 100, &head, error));
    head = span_before(head, MIN(head.size, 100));
    const bool transcoded = span_contains(head, "UTF-16") || span_contains(head, "utf-16");
    struct xml xml = {.handlers = handlers, .reader = reader, .error = error};
    xml.parser = XML_ParserCreate(transcoded ? "UTF-8" : NULL);
    TRY_MEMORY(xml.parser, error);
    XML_SetUserData(xml.parser, &xml);
    XML_SetElementHandler(xml.parser, on_start, on_end);
    XML_SetCharacterDataHandler(xml.parser, on_text);
    XML_SetEntityDeclHandler(xml.parser, on_entity);
    XML_SetCdataSectionHandler(xml.parser, on_cdata_edge, on_cdata_edge);
    XML_SetStartDoctypeDeclHandler(xml.parser, on_doctype);
    /* A declaration must come first, but editors and scripts leave blank lines before it. */
    while (head.size && is_space(head.data[0])) {
        head = span_from(head, 1);
        stream_skip(stream, 1);
    }
    const culprit_status status = parse(&xml, stream, !declares_other_encoding(head));
    XML_ParserFree(xml.parser);
    return status;
}
