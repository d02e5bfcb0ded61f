/* Not getopt_long: it accepts abbreviations, which scripts would use and new options would break.
 */
#include "cli/options.h"

#include "base/options.h"

static bool add_text(text_list *list, const char *text)
{
    if (!vector_reserve(list, list->count + 2))
        return false;
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
    return true;
}

static bool parse_size(struct span text, uint64_t *out)
{
    static const char units[] = "kmgt";
    size_t digits = 0;
    while (digits < text.size && (is_digit(text.data[digits]) || text.data[digits] == '.'))
        digits++;
    struct span unit = span_from(text, digits);
    const char *found = unit.size ? strchr(units, to_lower(unit.data[0])) : NULL;
    if (found)
        unit = span_from(unit, 1);
    char *end;
    const double size = strtod(text.data, &end) * (double)(found ? KIB << 10 * (found - units) : 1);
    if (end != text.data + digits || size < 1 || size > 0x1p62 ||
        (unit.size && !span_is_caseless(unit, "b") && !span_is_caseless(unit, "ib")))
        return false;
    *out = (uint64_t)size;
    return true;
}

static bool is_real(const char *text, double least)
{
    char *end;
    const double value = strtod(text, &end);
    return *text && !*end && value >= least && value < 1e15;
}

static bool parse_choice(const char *choices, const char *text, uint64_t *out)
{
    *out = 0;
    for (struct span rest = span_of(choices); rest.size; ++*out)
        if (span_is_caseless(span_next_field(&rest, '|'), text))
            return true;
    return false;
}

struct span option_choice(enum option option, size_t position)
{
    return choice_at(option_specs[option].value, position);
}

static culprit_status take_value(struct arguments *arguments, enum option option, const char *text,
                                 culprit_error *error)
{
    const struct option_spec *spec = &option_specs[option];
    uint64_t *number = &arguments->numbers[option];
    const char *expected = NULL;
    if (spec->kind == VALUE_POSITIVE_OR_ALL && span_is_caseless(span_of(text), "all"))
        *number = UINT64_MAX;
    else if (spec->kind == VALUE_POSITIVE || spec->kind == VALUE_POSITIVE_OR_ALL)
        expected = span_to_number(span_of(text), number) && *number ? NULL
                   : spec->kind == VALUE_POSITIVE                   ? "a whole number above 0"
                                                  : "a whole number above 0, or 'all'";
    else if (spec->kind == VALUE_NUMBER && !span_to_number(span_of(text), number))
        expected = "a whole number";
    else if (spec->kind == VALUE_REAL && !is_real(text, 0))
        expected = "a number of 0 or more";
    else if (spec->kind == VALUE_POSITIVE_REAL && !is_real(text, 1e-9))
        expected = "a number above 0";
    else if (spec->kind == VALUE_SIZE && !parse_size(span_of(text), number))
        expected = "a size such as 512M or 4G";
    else if (spec->kind == VALUE_CHOICE
                 ? !parse_choice(spec->value, text, number)
                 : spec->kind != VALUE_NONE && option != OPTION_CFLAGS && !*text)
        expected = spec->value;
    if (expected)
        return fail_argument(error, "--%s takes %s, not '%s'", spec->name, expected, text);
    TRY_MEMORY(add_text(&arguments->texts[option], text), error);
    return CULPRIT_OK;
}

/* Sets *value if the word holds one, as --top=5 and -fochiai do. */
static culprit_status find_option(enum option *out, const char **value, const enum option *allowed,
                                  const char *word, culprit_error *error)
{
    const bool is_long = word[1] == '-';
    struct span name = span_of(word + 1 + is_long), rest = {0};
    span_split(name, '=', &name, &rest);
    struct suggestion suggestion = {.typed = name};
    enum option lettered = OPTION_END;
    for (; *allowed; allowed++) {
        const struct option_spec *spec = &option_specs[*allowed];
        if (is_long && span_is(name, spec->name)) {
            *out = *allowed;
            *value = rest.data;
            return CULPRIT_OK;
        }
        if (!is_long && word[1] == spec->letter)
            lettered = *allowed;
        suggestion_consider(&suggestion, spec->name);
    }
    /* -format is a slip for --format, not the formula "ormat". */
    if (lettered && !(suggestion.best && span_is(name, suggestion.best))) {
        *out = lettered;
        *value = word[2] ? word + 2 : NULL;
        return CULPRIT_OK;
    }
    if (suggestion.best)
        return fail_argument(error, "unknown option '%s'; did you mean '--%s'?", word,
                             suggestion.best);
    return fail_argument(error, "unknown option '%s'", word);
}

culprit_status arguments_parse(struct arguments *arguments, const enum option *allowed, int count,
                               char **words, culprit_error *error)
{
    for (int i = 0; i < count; i++) {
        const char *word = words[i], *value;
        if (arguments->has_separator || word[0] != '-' || !word[1]) {
            TRY_MEMORY(add_text(&arguments->inputs, word), error);
            continue;
        }
        arguments->has_separator = strcmp(word, "--") == 0;
        arguments->before_separator = arguments->inputs.count;
        if (arguments->has_separator)
            continue;
        enum option option;
        TRY(find_option(&option, &value, allowed, word, error));
        const struct option_spec *spec = &option_specs[option];
        if (spec->kind == VALUE_NONE && value)
            return fail_argument(error, "--%s takes no value", spec->name);
        if (spec->kind != VALUE_NONE && !value && i + 1 == count)
            return fail_argument(error, "%s needs a value: %s", word, spec->value);
        if (!value)
            value = spec->kind == VALUE_NONE ? "" : words[++i];
        TRY(take_value(arguments, option, value, error));
    }
    return CULPRIT_OK;
}

void arguments_release(struct arguments *arguments)
{
    free(arguments->inputs.items);
    names_release(&arguments->file_words);
    for (size_t i = 0; i < OPTIONS; i++)
        free(arguments->texts[i].items);
}
