#include "engine/spectrum/cell_edits.h"

bool find_edits(cell_edit_list *edits, struct cell_edit model, const uint64_t *row,
                const uint64_t *parent, size_t words, size_t most)
{
    const size_t first = edits->count;
    struct cell_edit *last = NULL;
    for (size_t w = 0; w < words; w++) {
        for (uint64_t differences = row[w] ^ parent[w]; differences;
             differences &= differences - 1) {
            model.start = (uint32_t)(64 * w) + (uint32_t)__builtin_ctzll(differences);
            model.value = bit_at(row, model.start);
            if (last && last->start + last->length == model.start && last->value == model.value) {
                last->length++;
            } else if (edits->count - first < most) {
                last = &edits->items[edits->count++];
                *last = model;
                last->length = 1;
            } else {
                edits->count = first;
                return false;
            }
        }
    }
    return true;
}

void apply_edits(uint64_t *bits, const struct cell_edit *edits, size_t count, uint32_t row)
{
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (edits[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && edits[low].row == row; low++)
        for (size_t c = edits[low].start; c < edits[low].start + edits[low].length; c++)
            bits[c / 64] ^= (uint64_t)1 << c % 64;
}
