#include "io/read/coverage/records.h"

enum { SLOTS_MAX = 1 << 20, INPUT_BYTES_PER_SLOT = 512 };

/* The table never grows, which is what lets threads look in it without a lock. */
bool records_init(struct records *records, uint64_t input_bytes, uint64_t room)
{
    size_t slots = 64;
    while (slots < MIN(input_bytes / INPUT_BYTES_PER_SLOT, MIN(SLOTS_MAX, room / 64)))
        slots *= 2;
    *records = (struct records){
        .slots = allocate_zeroed(slots, sizeof *records->slots), .slot_count = slots, .room = room};
    return records->slots;
}

struct row_hash record_key(struct span bytes, uint64_t context)
{
    struct row_hash key = hash_bytes(bytes.data, bytes.size);
    key.high ^= context;
    return key;
}

/* The slot that holds the key, or the empty one where it belongs. *found is what it held. */
static size_t find_slot(const struct record **found, const struct records *records,
                        struct row_hash key)
{
    const size_t mask = records->slot_count - 1;
    for (size_t at = (key.low ^ key.high) & mask;; at = (at + 1) & mask) {
        *found = records->slots[at];
        if (!*found || ((*found)->key.low == key.low && (*found)->key.high == key.high))
            return at;
    }
}

const struct record *records_find(const struct records *records, struct row_hash key)
{
    const struct record *found;
    find_slot(&found, records, key);
    return found;
}

void records_add(struct records *records, const struct record *record,
                 const struct site_word *words)
{
    const size_t word_bytes = record->word_count * sizeof *words;
    const size_t bytes = sizeof *record + word_bytes + record->path.size;
    const struct record *known;
    const size_t slot = find_slot(&known, records, record->key);
    const bool has_room = 2 * records->count < records->slot_count && bytes <= records->room;
    struct record *copy = !known && has_room ? allocate(1, bytes) : NULL;
    if (!copy)
        return;
    *copy = *record;
    copy->words = (const struct site_word *)(copy + 1);
    if (word_bytes)
        memcpy(copy + 1, words, word_bytes);
    copy->path.data = memcpy((char *)(copy + 1) + word_bytes, record->path.data, record->path.size);
    copy->next = records->newest;
    records->slots[slot] = records->newest = copy;
    records->count++;
    records->room -= bytes;
}

void records_release(struct records *records)
{
    while (records->newest) {
        struct record *record = records->newest;
        records->newest = record->next;
        free(record);
    }
    free((void *)records->slots);
}
