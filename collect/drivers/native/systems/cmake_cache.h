/* CMakeCache.txt, whose entries are lines of the form NAME:TYPE=VALUE. */
#pragma once

#include "base/buffer.h"

struct cache_entry {
    struct span line, name, type, value;
    struct span rest;
};

/* A folder with no cache gives an empty one. */
MUST_CHECK culprit_status cache_read(struct buffer *cache, const char *folder,
                                     culprit_error *error);

/* The entry starts as {0}. False after the last. */
bool cache_next(struct cache_entry *entry, const struct buffer *cache);

/* Empty if there is no such entry. */
struct span cache_value(const struct buffer *cache, const char *name);

bool cache_is_true(struct span value);
