/* Words: those of a command line, split as a shell would but with nothing expanded or run, and
 * those of source code. */
#pragma once

#include "base/names.h"

/* Takes the next word into `word`. *found is false at the end, and at an unquoted | & ; < > or `,
 * which is left in `rest`. *is_glob says that it had an unquoted * ? or [. */
MUST_CHECK culprit_status next_word(struct span *rest, struct buffer *word, bool *found,
                                    bool *is_glob, culprit_error *error);

/* Appends all the words. */
MUST_CHECK culprit_status split_words(struct names *out, struct span line, culprit_error *error);

/* In quotes, so that a shell takes it as one word. */
void put_for_shell(struct buffer *out, struct span word);

/* Whether it is one of some words, which spaces separate. */
bool is_among(const char *word, const char *words);
bool is_among_caseless(struct span word, const char *words);

/* Takes the next word of a name such as parse_number, ParseNumber or parse-number. Empty after the
 * last. */
struct span next_name_word(struct span *name);

/* Whether any word of a name is among these, in any case. */
bool name_has_word(struct span name, const char *words);

/* Whether it can be part of an identifier. */
static inline bool is_name_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '_' || c == '$' || (c & 0x80);
}

/* Whether the text has this as a whole identifier. */
bool has_word(struct span text, const char *word);

/* Appends each of the strings that are given. False if memory ran out. */
#define add_words(words, ...) add_word_list(words, (const char *const[]){__VA_ARGS__, NULL})
MUST_CHECK bool add_word_list(struct names *words, const char *const *list);
