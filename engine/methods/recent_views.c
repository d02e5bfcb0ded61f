#include "engine/methods/recent_views.h"

enum { SLOTS_MAX = 256 };
#define PLACEMENT_BYTES_MAX MIB

struct recent_views {
    size_t formulas, slot_count;
    struct slot {
        atomic_flag is_busy; /* a thread that finds it so does without */
        bool is_used;
        struct row_hash key;
    } slots[SLOTS_MAX];
    struct placement placements[];
};

struct recent_views *recent_views_new(size_t formulas)
{
    const size_t slot_bytes = formulas * sizeof(struct placement);
    const size_t slot_count = MIN(divide_up(PLACEMENT_BYTES_MAX, slot_bytes), SLOTS_MAX);
    struct recent_views *views = allocate(1, sizeof *views + slot_count * slot_bytes);
    if (views)
        *views = (struct recent_views){.formulas = formulas, .slot_count = slot_count};
    return views;
}

void recent_views_free(struct recent_views *views)
{
    free(views);
}

struct row_hash view_key(const culprit_counts *counts)
{
    const struct classes *classes = &counts->classes;
    const struct faults *faults = classes->faults;
    const struct row_hash parts[] = {
        hash_bytes(counts->ef,
                   4 * classes->lanes * sizeof *counts->ef), /* ep, nf and np follow it */
        hash_bytes(classes->sizes, classes->lanes * sizeof *classes->sizes),
        hash_bytes(classes->place_classes, faults->places.count * sizeof *classes->place_classes),
        hash_bytes(faults->places.items, faults->places.count * sizeof *faults->places.items),
        {faults->count, faults->missing},
    };
    return hash_bytes(parts, sizeof parts);
}

bool recent_views_find(struct recent_views *views, struct row_hash key, struct placement *out,
                       size_t stride)
{
    const size_t at = key.low % views->slot_count;
    struct slot *slot = &views->slots[at];
    if (atomic_flag_test_and_set(&slot->is_busy))
        return false;
    const bool is_there = slot->is_used && compare_row_hashes(&slot->key, &key) == 0;
    for (size_t i = 0; is_there && i < views->formulas; i++)
        out[i * stride] = views->placements[at * views->formulas + i];
    atomic_flag_clear(&slot->is_busy);
    return is_there;
}

void recent_views_add(struct recent_views *views, struct row_hash key,
                      const struct placement *placements, size_t stride)
{
    const size_t at = key.low % views->slot_count;
    struct slot *slot = &views->slots[at];
    if (atomic_flag_test_and_set(&slot->is_busy))
        return;
    slot->is_used = true;
    slot->key = key;
    for (size_t i = 0; i < views->formulas; i++)
        views->placements[at * views->formulas + i] = placements[i * stride];
    atomic_flag_clear(&slot->is_busy);
}
