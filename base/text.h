/* Lent pieces of text, and comparisons that ignore the locale. */
#pragma once

#include "base/memory.h"

struct span {
    const char *data;
    size_t size;
};

/* For messages: printf("'%.*s'", SPAN_ARGS(name)). Long text is cut. */
#define SPAN_ARGS(span) (int)MIN((span).size, 200), (span).data

static inline struct span span_of(const char *text)
{
    return text ? (struct span){text, strlen(text)} : (struct span){"", 0};
}

static inline struct span span_before(struct span span, size_t end)
{
    return (struct span){span.data, end};
}

static inline struct span span_from(struct span span, size_t start)
{
    return (struct span){span.data + start, span.size - start};
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Readers call these on every line, nearly always with a literal, whose comparison then folds to an
 * instruction or two. */
static inline bool span_equal(struct span a, struct span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_is(struct span span, const char *text)
{
    return span_equal(span, span_of(text));
}

/* These two remove the text if it is there, and say whether it was. */
static inline bool span_skip_prefix(struct span *span, const char *prefix)
{
    const size_t size = strlen(prefix);
    if (size > span->size || !span_is(span_before(*span, size), prefix))
        return false;
    *span = span_from(*span, size);
    return true;
}

static inline bool span_skip_suffix(struct span *span, const char *suffix)
{
    const size_t size = strlen(suffix);
    if (size > span->size || !span_is(span_from(*span, span->size - size), suffix))
        return false;
    span->size -= size;
    return true;
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    return span_skip_prefix(&span, prefix);
}

static inline bool span_ends_with(struct span span, const char *suffix)
{
    return span_skip_suffix(&span, suffix);
}

static inline struct span span_trim(struct span span)
{
    while (span.size && is_space(span.data[0]))
        span = span_from(span, 1);
    while (span.size && is_space(span.data[span.size - 1]))
        span.size--;
    return span;
}

bool span_is_caseless(struct span span, const char *text);
bool span_contains(struct span span, const char *text);

/* Whether it has any of four characters. It looks at sixteen bytes at a time, since most of a real
 * input or ranking is long names that have none. */
static inline bool span_has_any(struct span text, const char set[static 4])
{
    typedef char block __attribute__((vector_size(16)));
    block marks = {0};
    for (size_t at = 0; at < text.size; at += sizeof(block)) {
        block bytes = {0};
        /* The last block overlaps the one before it. */
        if (text.size >= sizeof bytes)
            memcpy(&bytes, text.data + MIN(at, text.size - sizeof bytes), sizeof bytes);
        else
            memcpy(&bytes, text.data, text.size);
        marks |=
            (block)((bytes == set[0]) | (bytes == set[1]) | (bytes == set[2]) | (bytes == set[3]));
    }
    uint64_t halves[2];
    memcpy(halves, &marks, sizeof halves);
    return halves[0] | halves[1];
}

/* Split at the first or last separator. Without one they return false and change nothing. */
bool span_split(struct span span, char separator, struct span *before, struct span *after);
bool span_split_last(struct span span, char separator, struct span *before, struct span *after);

/* Removes and returns everything up to the next separator, or all that is left. */
struct span span_next_field(struct span *rest, char separator);

/* Takes up to nine digits, which always fit. False if the text does not start with one. */
static inline bool span_take_digits(struct span *rest, uint32_t *out)
{
    size_t size = 0;
    uint32_t value = 0;
    for (; size < MIN(rest->size, 9) && is_digit(rest->data[size]); size++)
        value = 10 * value + (uint32_t)(rest->data[size] - '0');
    *rest = span_from(*rest, size);
    *out = value;
    return size;
}

/* Accepts decimal digits and nothing else. */
bool span_to_number(struct span span, uint64_t *out);

/* Accepts all that strtod does in the C locale, infinities and NaN included, and nothing after. */
bool span_to_real(struct span span, double *out);

MUST_CHECK char *span_copy(struct span span);
MUST_CHECK char *text_printf(const char *format, ...) PRINTF_LIKE(1, 2);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Byte order, except that runs of digits compare as numbers: v2 comes before v10. */
int compare_naturally(const char *a, const char *b);

/* Likewise, for qsort on an array of strings. */
int compare_texts_naturally(const void *a, const void *b);

/* Finds the candidate nearest to a mistyped word. `best` stays NULL unless one is close. */
struct suggestion {
    struct span typed;
    const char *best;
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);
