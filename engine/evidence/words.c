#include "engine/evidence/words.h"

enum { WORD_BYTES_MIN = 3, WORD_BYTES_MAX = 40 };

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* A capital begins a word, unless it is inside a run of capitals. */
static bool continues_word(struct span text, size_t at)
{
    if (at == text.size || !is_letter(text.data[at]))
        return false;
    const bool begins_lower_case =
        at + 1 < text.size && is_letter(text.data[at + 1]) && !is_capital(text.data[at + 1]);
    return !is_capital(text.data[at]) || (is_capital(text.data[at - 1]) && !begins_lower_case);
}

/* In lower case and without a plural's s. Empty after the last. "test" is passed over, since it
 * says nothing of what is tested. */
static struct span next_word(struct span *rest, char spare[WORD_BYTES_MAX])
{
    while (rest->size) {
        size_t size = 1;
        while (is_letter(rest->data[0]) && continues_word(*rest, size))
            size++;
        struct span word = {spare, MIN(size, WORD_BYTES_MAX)};
        for (size_t i = 0; i < word.size; i++)
            spare[i] = to_lower(rest->data[i]);
        *rest = span_from(*rest, size);
        span_skip_suffix(&word, "s");
        if (size >= WORD_BYTES_MIN && !span_is(word, "test"))
            return word;
    }
    return span_of("");
}

static size_t list_start(const struct word_lists *lists, size_t list)
{
    return list ? lists->ends.items[list - 1] : 0;
}

bool word_lists_add(struct word_lists *lists, struct span text)
{
    char spare[WORD_BYTES_MAX];
    const size_t start = lists->items.count;
    for (struct span word; (word = next_word(&text, spare)).size;) {
        const uint32_t number = name_set_add(&lists->words, word);
        if (number == NAME_NOT_FOUND)
            return false;
        const bool is_new = number == lists->lists_with.count;
        if (is_new &&
            !(vector_push(&lists->lists_with, 0) && vector_push(&lists->is_marked, false)))
            return false;
        if (lists->is_marked.items[number])
            continue;
        lists->is_marked.items[number] = true;
        lists->lists_with.items[number]++;
        if (!vector_push(&lists->items, number))
            return false;
    }
    for (size_t i = start; i < lists->items.count; i++)
        lists->is_marked.items[lists->items.items[i]] = false;
    return vector_push(&lists->ends, lists->items.count);
}

void word_lists_release(struct word_lists *lists)
{
    name_set_release(&lists->words);
    free(lists->lists_with.items);
    free(lists->is_marked.items);
    free(lists->items.items);
    free(lists->ends.items);
}

size_t word_lists_mark(struct word_lists *lists, struct span text)
{
    char spare[WORD_BYTES_MAX];
    size_t count = 0;
    for (struct span word; (word = next_word(&text, spare)).size; count++) {
        const uint32_t number = name_set_find(&lists->words, word);
        if (number != NAME_NOT_FOUND)
            lists->is_marked.items[number] = true;
    }
    return count;
}

void word_lists_unmark_all(struct word_lists *lists)
{
    for (size_t i = 0; i < lists->is_marked.count; i++)
        lists->is_marked.items[i] = false;
}

struct overlap word_lists_overlap(const struct word_lists *lists, size_t list)
{
    struct overlap overlap = {0};
    for (size_t i = list_start(lists, list); i < lists->ends.items[list]; i++) {
        const uint32_t word = lists->items.items[i];
        overlap.words++;
        if (!lists->is_marked.items[word])
            continue;
        overlap.marked++;
        overlap.rarity += 1.0 / lists->lists_with.items[word];
    }
    return overlap;
}
