#include "base/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

bool span_is_caseless(struct span span, const char *text)
{
    for (size_t i = 0; i < span.size; i++)
        if (!text[i] || to_lower(span.data[i]) != to_lower(text[i]))
            return false;
    return !text[span.size];
}

bool span_contains(struct span span, const char *text)
{
    return span.size && memmem(span.data, span.size, text, strlen(text));
}

static bool split_at(struct span span, const char *at, struct span *before, struct span *after)
{
    if (!at)
        return false;
    const size_t position = (size_t)(at - span.data);
    if (before)
        *before = span_before(span, position);
    if (after)
        *after = span_from(span, position + 1);
    return true;
}

bool span_split(struct span span, char separator, struct span *before, struct span *after)
{
    return span.size && split_at(span, memchr(span.data, separator, span.size), before, after);
}

bool span_split_last(struct span span, char separator, struct span *before, struct span *after)
{
    return span.size && split_at(span, memrchr(span.data, separator, span.size), before, after);
}

struct span span_next_field(struct span *rest, char separator)
{
    struct span field = *rest;
    if (!span_split(*rest, separator, &field, rest))
        rest->size = 0;
    return field;
}

bool span_to_number(struct span span, uint64_t *out)
{
    uint64_t value = 0;
    for (size_t i = 0; i < span.size; i++)
        if (!is_digit(span.data[i]) || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, span.data[i] - '0', &value))
            return false;
    *out = value;
    return span.size > 0;
}

bool span_to_real(struct span span, double *out)
{
    char text[128], *end;
    if (!span.size || span.size >= sizeof text)
        return false;
    memcpy(text, span.data, span.size);
    text[span.size] = '\0';
    /* glibc has the C locale ready, so this neither allocates nor fails. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    return end == text + span.size;
}

char *span_copy(struct span span)
{
    char *copy = allocate(span.size + 1, 1);
    if (!copy)
        return NULL;
    if (span.size)
        memcpy(copy, span.data, span.size);
    copy[span.size] = '\0';
    return copy;
}

char *text_printf(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return size < 0 ? NULL : text;
}

/* Moves past a run of digits, and returns it without its leading zeros. */
static struct span take_digits(const char **text)
{
    while (**text == '0')
        ++*text;
    const char *start = *text;
    while (is_digit(**text))
        ++*text;
    return (struct span){start, (size_t)(*text - start)};
}

int compare_naturally(const char *a, const char *b)
{
    const char *left = a, *right = b;
    while (*left || *right) {
        int order;
        if (is_digit(*left) && is_digit(*right)) {
            const struct span x = take_digits(&left), y = take_digits(&right);
            order = x.size == y.size ? memcmp(x.data, y.data, x.size) : COMPARE(x.size, y.size);
        } else {
            order = (unsigned char)*left++ - (unsigned char)*right++;
        }
        if (order)
            return order;
    }
    return strcmp(a, b);
}

enum { LONGEST_SUGGESTION = 63 };

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(struct span a, struct span b)
{
    unsigned char cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            int best = (int)(i + j);
            if (i && j) {
                const char x = to_lower(a.data[i - 1]), y = to_lower(b.data[j - 1]);
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (x != y));
                if (i > 1 && j > 1 && x == to_lower(b.data[j - 2]) && y == to_lower(a.data[i - 2]))
                    best = MIN(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a.size][b.size];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
    const struct span typed = suggestion->typed, word = span_of(candidate);
    if (typed.size > LONGEST_SUGGESTION || word.size > LONGEST_SUGGESTION)
        return;
    const size_t distance = edit_distance(typed, word);
    const size_t shared = MIN(typed.size, word.size);
    const bool one_begins_the_other =
        shared >= 3 && span_equal(span_before(typed, shared), span_before(word, shared));
    if ((distance <= 1 + typed.size / 4 || one_begins_the_other) &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

int compare_texts_naturally(const void *a, const void *b)
{
    return compare_naturally(*(const char *const *)a, *(const char *const *)b);
}
