#include "io/read/coverage/sites.h"

/* The slot that holds the site, or the empty one where it belongs. */
static uint32_t *find_slot(const struct sites *sites, const struct site *site)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uint64_t)site->source << 32 | site->line) * golden_ratio;
    if (site->end_line) {
        hash = (hash ^ ((uint64_t)site->column << 32 | site->end_line)) * golden_ratio;
        hash = (hash ^ (hash >> 32) ^ site->end_column) * golden_ratio;
    }
    const size_t mask = ((size_t)1 << sites->slot_bits) - 1;
    size_t at = hash >> (64 - sites->slot_bits);
    while (sites->slots[at] && !site_equal(&sites->list.items[sites->slots[at] - 1], site))
        at = (at + 1) & mask;
    return &sites->slots[at];
}

static bool double_slots(struct sites *sites)
{
    const unsigned bits = MAX(sites->slot_bits + 1, 6);
    uint32_t *slots = allocate_zeroed((size_t)1 << bits, sizeof *slots);
    if (!slots)
        return false;
    free(sites->slots);
    sites->slots = slots;
    sites->slot_bits = bits;
    for (uint32_t i = 0; i < sites->list.count; i++)
        *find_slot(sites, &sites->list.items[i]) = i + 1;
    return true;
}

uint32_t sites_add(struct sites *sites, const struct site *site)
{
    if ((!sites->slots || sites->list.count >> (sites->slot_bits - 2)) && !double_slots(sites))
        return NO_SITE;
    uint32_t *slot = find_slot(sites, site);
    if (!*slot && vector_push(&sites->list, *site))
        *slot = (uint32_t)sites->list.count;
    return *slot - 1;
}

void sites_release(struct sites *sites)
{
    free(sites->list.items);
    free(sites->slots);
}
