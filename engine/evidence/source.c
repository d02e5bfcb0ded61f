/* What kind of line it is. A long one has more to get wrong, and some have next to nothing. The
 * text is not parsed, so this holds for any language that looks like C or Python. */
#include "engine/evidence/features.h"

#include <math.h>

enum { LONG_LINE_BYTES = 100 };

static bool measure_length(float *values, const struct candidates *candidates)
{
    for (size_t i = 0; i < names_count(&candidates->texts); i++) {
        const size_t size = MIN(span_trim(candidate_text(candidates, i)).size, LONG_LINE_BYTES);
        values[i] = (float)(log1p((double)size) / log1p(LONG_LINE_BYTES));
    }
    return true;
}

/* A throw is often the top of the stack, but it is its condition that is wrong. */
static bool is_inert(struct span text)
{
    static const char *const openers[] = {"break",  "continue", "try",     "throw",    "raise",
                                          "def",    "class",    "import",  "from",     "pass",
                                          "static", "public",   "private", "protected"};
    while (text.size && !is_letter(text.data[0]) && !is_digit(text.data[0]) && text.data[0] != '@')
        text = span_from(text, 1);
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        struct span rest = text;
        if (span_skip_prefix(&rest, openers[i]) && (!rest.size || is_one_of(rest.data[0], " ;:{(")))
            return true;
    }
    return !text.size || text.data[0] == '@';
}

/* In C and C++, a function's first line is its head. */
static bool is_function_head(const struct candidates *candidates, size_t index)
{
    const struct candidate *place = &candidates->places[index];
    const struct span name = names_span(&candidates->functions.names, place->function);
    const struct span text = span_trim(candidate_text(candidates, index));
    const struct span file = names_span(&candidates->files.names, place->file);
    return name.size && (!index || place[-1].function != place->function) &&
           !span_ends_with(file, ".java") && !span_ends_with(file, ".py") &&
           !span_contains(text, ";");
}

static bool measure_inert(float *values, const struct candidates *candidates)
{
    for (size_t i = 0; i < names_count(&candidates->texts); i++) {
        const struct span text = candidate_text(candidates, i);
        values[i] = text.size && (is_inert(text) || is_function_head(candidates, i));
    }
    return true;
}

const struct feature feature_length = {
    .name = "length",
    .meaning = "the logarithm of its length",
    .measure = measure_length,
};

const struct feature feature_inert = {
    .name = "inert",
    .meaning = "it is a brace, a declaration, a jump or a throw",
    .measure = measure_inert,
};
