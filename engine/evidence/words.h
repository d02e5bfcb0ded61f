/* The words of names, by which they are matched with those of a failing test.
 * parseHTTPLines, parse_http_line and "Parse HTTP lines" all have the words parse, http and line.
 */
#pragma once

#include "base/names.h"

/* Each list has the different words of one text. */
struct word_lists {
    struct name_set words;
    VECTOR(uint32_t) lists_with; /* for each word, how many lists have it */
    VECTOR(bool) is_marked;      /* of each word */
    VECTOR(uint32_t) items;
    VECTOR(size_t) ends; /* of each list among the items */
};

/* False if memory ran out. */
MUST_CHECK bool word_lists_add(struct word_lists *lists, struct span text);
void word_lists_release(struct word_lists *lists);

#define SCOPED_WORD_LISTS(name) SCOPED(word_lists_release) struct word_lists name = {0}

/* Marks the words that a text has. Returns how many it has, known or not. */
size_t word_lists_mark(struct word_lists *lists, struct span text);
void word_lists_unmark_all(struct word_lists *lists);

struct overlap {
    size_t words, marked;
    double rarity; /* the sum over the marked words of 1 / n, for a word that n lists have */
};

struct overlap word_lists_overlap(const struct word_lists *lists, size_t list);
