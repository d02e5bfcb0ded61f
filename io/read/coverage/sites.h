/* The sites of one version, numbered in order of arrival. */
#pragma once

#include "base/memory.h"

#define NO_SITE UINT32_MAX

/* A line or a block of code, which will be a component. */
struct site {
    uint32_t source, line, column, end_line, end_column;
};

struct sites {
    VECTOR(struct site) list;
    uint32_t *slots; /* open addressing; a site's number + 1, or 0 */
    unsigned slot_bits;
};

static inline bool site_equal(const struct site *a, const struct site *b)
{
    return a->line == b->line && a->source == b->source && a->column == b->column &&
           a->end_line == b->end_line && a->end_column == b->end_column;
}

/* Returns the site's number, new or old; NO_SITE if memory ran out. */
MUST_CHECK uint32_t sites_add(struct sites *sites, const struct site *site);

/* Each report lists a file's lines in the same order, so a site is usually the one after the last.
 */
static inline bool sites_has_at(const struct sites *sites, uint32_t number, const struct site *site)
{
    return number < sites->list.count && site_equal(&sites->list.items[number], site);
}

void sites_release(struct sites *sites);
