#include "io/read/formats/registry.h"

#include "io/read/formats/table.h"
#include "io/read/formats/verdict_table.h"

/* Where two recognize one file, or one folder has two, the earlier wins. */
#define FORMATS(X)     \
    X(gzoltar)         \
    X(gzoltar_ser)     \
    X(tcm)             \
    X(coveragepy)      \
    X(coveragepy_json) \
    X(gcov_json) X(gcov) X(llvm_cov) X(jacoco) X(istanbul) X(go) X(lcov) X(cobertura) X(junit)

#define DECLARE(name) extern const struct format format_##name; /* NOLINT */
#define LIST(name) &format_##name,                              /* NOLINT */

FORMATS(DECLARE)

static const struct format *const formats[] = {FORMATS(LIST) & format_verdict_table, &format_table};

const struct format *format_at(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index] : NULL;
}

const struct format *format_recognize(struct span head, const struct format *wanted, bool is_named)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const struct format *format = formats[i];
        const bool allowed = format->read_verdicts ||
                             (wanted ? format == wanted : is_named || !format->only_when_named);
        /* Tables are told by their share of numbers and verdicts, which a long head would skew. */
        const bool is_table = format == &format_table || format == &format_verdict_table;
        const size_t size = is_table ? MIN(head.size, HEAD_BYTES) : head.size;
        if (allowed && format->recognize(span_before(head, size)))
            return format;
    }
    return NULL;
}

/* XML and LCOV may start with comments of any length, and JSON's keys may come in any order. */
static bool may_be_preamble(struct span head)
{
    head = span_trim(head);
    return !head.size || is_one_of(head.data[0], "<#{") || span_starts_with(head, "TN:");
}

culprit_status format_peek_head(struct stream *stream, struct span *head, culprit_error *error)
{
    TRY(stream_peek(stream, HEAD_BYTES, head, error));
    head->size = MIN(head->size, HEAD_BYTES);
    if (head->size < HEAD_BYTES || !may_be_preamble(*head) || format_recognize(*head, NULL, false))
        return CULPRIT_OK;
    TRY(stream_peek(stream, LONG_HEAD_BYTES, head, error));
    head->size = MIN(head->size, LONG_HEAD_BYTES);
    return CULPRIT_OK;
}

culprit_status format_by_name(const struct format **out, const char *name, culprit_error *error)
{
    SCOPED_BUFFER(known);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i]->read_verdicts)
            continue;
        *out = formats[i];
        if (span_is_caseless(span_of(name), formats[i]->name))
            return CULPRIT_OK;
        buffer_printf(&known, "%s%s", known.size ? ", " : "", formats[i]->name);
    }
    return fail_argument(error, "unknown input format '%s'; choose from %s", name,
                         buffer_text(&known));
}
