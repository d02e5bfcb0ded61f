#include "io/store/parents.h"

#define KEPT_BYTES_MAX (16 * MIB)

static uint32_t slot_of(const struct parents *parents, uint32_t place)
{
    return place < parents->slots.count ? parents->slots.items[place] : NO_INDEX;
}

bool parents_want(const struct parents *parents, uint32_t place, size_t row_words)
{
    return slot_of(parents, place) == NO_INDEX &&
           (parents->words.count + row_words) * sizeof(uint64_t) <= KEPT_BYTES_MAX;
}

bool parents_keep(struct parents *parents, uint32_t place, const uint64_t *row, size_t row_words)
{
    if (!parents_want(parents, place, row_words))
        return true;
    while (parents->slots.count <= place)
        if (!vector_push(&parents->slots, NO_INDEX))
            return false;
    if (!vector_reserve(&parents->words, parents->words.count + row_words))
        return false;
    memcpy(parents->words.items + parents->words.count, row, row_words * sizeof *row);
    parents->slots.items[place] = (uint32_t)(parents->words.count / row_words);
    parents->words.count += row_words;
    return true;
}

bool parents_note_test(struct parents *parents, uint32_t test, uint32_t place)
{
    while (parents->of_test.count <= test)
        if (!vector_push(&parents->of_test, NO_INDEX))
            return false;
    parents->of_test.items[test] = place;
    return true;
}

const uint64_t *parents_find(const struct parents *parents, uint32_t test, size_t row_words,
                             uint32_t *place)
{
    *place = test < parents->of_test.count ? parents->of_test.items[test] : NO_INDEX;
    const uint32_t slot = slot_of(parents, *place);
    return slot == NO_INDEX ? NULL : parents->words.items + slot * row_words;
}

uint64_t parents_bytes(const struct parents *parents)
{
    return (parents->of_test.count + parents->slots.count) * sizeof(uint32_t) +
           parents->words.count * sizeof(uint64_t);
}

void parents_release(struct parents *parents)
{
    free(parents->of_test.items);
    free(parents->slots.items);
    free(parents->words.items);
}
