#include "collect/suite/words.h"

culprit_status next_word(struct span *rest, struct buffer *word, bool *found, bool *is_glob,
                         culprit_error *error)
{
    size_t at = 0;
    while (at < rest->size && is_space(rest->data[at]))
        at++;
    word->size = 0;
    *found = *is_glob = false;
    char quote = '\0';
    for (; at < rest->size; at++, *found = true) {
        const char c = rest->data[at];
        if (!c)
            return fail_input(error, "a NUL byte; save the file as UTF-8 text");
        if (!quote && (is_space(c) || is_one_of(c, "|&;<>`")))
            break;
        if (c == '\\' && at + 1 < rest->size && rest->data[at + 1] &&
            (!quote || (quote == '"' && is_one_of(rest->data[at + 1], "\"\\$`"))))
            buffer_append_char(word, rest->data[++at]);
        else if (c == quote || (!quote && is_one_of(c, "'\"")))
            quote = (char)(quote ? '\0' : c);
        else
            buffer_append_char(word, c);
        *is_glob |= !quote && is_one_of(c, "*?[");
    }
    *rest = span_from(*rest, at);
    buffer_text(word);
    TRY_MEMORY(!word->failed, error);
    return quote ? fail_input(error, "a quote is not closed; add the closing %c", quote)
                 : CULPRIT_OK;
}

culprit_status split_words(struct names *out, struct span line, culprit_error *error)
{
    SCOPED_BUFFER(word);
    for (bool found = true, is_glob; found;) {
        TRY(next_word(&line, &word, &found, &is_glob, error));
        TRY_MEMORY(!found || names_add(out, span_of(word.data)), error);
    }
    if (line.size)
        return fail_input(error, "'%c' needs a shell; quote it if it is part of a word",
                          line.data[0]);
    return CULPRIT_OK;
}

void put_for_shell(struct buffer *out, struct span word)
{
    buffer_append_char(out, '\'');
    for (size_t i = 0; i < word.size; i++)
        buffer_append(out, word.data[i] == '\'' ? "'\\''" : word.data + i,
                      word.data[i] == '\'' ? 4 : 1);
    buffer_append_char(out, '\'');
}

bool is_among(const char *word, const char *words)
{
    for (struct span rest = span_of(words); rest.size;)
        if (span_is(span_next_field(&rest, ' '), word))
            return true;
    return false;
}

bool has_word(struct span text, const char *word)
{
    for (size_t start = 0, end = 0; end <= text.size; end++) {
        if (end < text.size && is_name_character(text.data[end]))
            continue;
        if (span_is((struct span){text.data + start, end - start}, word))
            return true;
        start = end + 1;
    }
    return false;
}

bool add_word_list(struct names *words, const char *const *list)
{
    for (; list && *list; list++)
        if (!names_add(words, span_of(*list)))
            return false;
    return true;
}

bool is_among_caseless(struct span word, const char *words)
{
    for (struct span rest = span_of(words); rest.size;) {
        const struct span other = span_next_field(&rest, ' ');
        if (other.size == word.size && strncasecmp(other.data, word.data, word.size) == 0)
            return true;
    }
    return false;
}

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* "XMLTest2" has XML, Test and 2. */
static bool starts_word(struct span name, size_t at)
{
    const char before = name.data[at - 1], c = name.data[at];
    const bool precedes_small =
        at + 1 < name.size && is_letter(name.data[at + 1]) && !is_capital(name.data[at + 1]);
    return is_digit(before) != is_digit(c) ||
           (is_capital(c) && (!is_capital(before) || precedes_small));
}

struct span next_name_word(struct span *name)
{
    while (name->size && !is_letter(name->data[0]) && !is_digit(name->data[0]))
        *name = span_from(*name, 1);
    size_t size = MIN(name->size, 1);
    while (size < name->size && (is_letter(name->data[size]) || is_digit(name->data[size])) &&
           !starts_word(*name, size))
        size++;
    const struct span word = span_before(*name, size);
    *name = span_from(*name, size);
    return word;
}

bool name_has_word(struct span name, const char *words)
{
    for (struct span word; (word = next_name_word(&name)).size;)
        if (is_among_caseless(word, words))
            return true;
    return false;
}
