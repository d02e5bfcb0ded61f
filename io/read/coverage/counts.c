#include "io/read/coverage/counts.h"

culprit_status parse_line_number(struct span text, uint32_t *out, culprit_error *error)
{
    uint64_t number;
    if (!span_to_number(span_trim(text), &number) || number > UINT32_MAX)
        return fail_input(error, "'%.*s' is not a line number; generate the file again",
                          SPAN_ARGS(text));
    *out = (uint32_t)number;
    return CULPRIT_OK;
}

uint32_t line_number_or_odd(struct span text)
{
    struct span rest = text;
    uint32_t plain;
    if (span_take_digits(&rest, &plain) && !rest.size)
        return plain;
    uint64_t number;
    return span_to_number(span_trim(text), &number) && number < ODD_LINE ? (uint32_t)number
                                                                         : ODD_LINE;
}

/* What may follow a count's digits: the k of 1.5k, or the e+06 of 1e+06. */
static bool is_multiplier(struct span text)
{
    if (text.size == 1)
        return is_one_of(text.data[0], "kMGTPEZY");
    const bool has_sign = is_one_of(text.data[1], "+-");
    uint64_t exponent;
    return to_lower(text.data[0]) == 'e' &&
           span_to_number(span_from(text, 1 + has_sign), &exponent);
}

culprit_status parse_count(struct span text, bool *ran, culprit_error *error)
{
    struct span rest = span_trim(text);
    size_t digits = 0;
    span_skip_prefix(&rest, "-");
    *ran = false;
    while (rest.size && (is_digit(rest.data[0]) || rest.data[0] == '.')) {
        digits += is_digit(rest.data[0]);
        *ran |= rest.data[0] > '0';
        rest = span_from(rest, 1);
    }
    if (!digits || (rest.size && !is_multiplier(rest)))
        return fail_input(error, "'%.*s' is not a count; generate the file again", SPAN_ARGS(text));
    return CULPRIT_OK;
}
