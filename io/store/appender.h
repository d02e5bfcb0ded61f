/* Appends to a store's datasets. Full chunks wait in a queue, are compressed together on all
 * threads, and are written in the order in which they filled, so the bytes never vary. */
#pragma once

#include "io/store/container.h"

struct appender;

typedef VECTOR(struct tile) tile_list;

/* NULL if memory ran out. It borrows the container. */
MUST_CHECK struct appender *appender_new(culprit_context *context, struct container *container);
void appender_free(struct appender *appender);

MUST_CHECK culprit_status appender_put(struct appender *appender, enum dataset dataset,
                                       const void *elements, size_t count, culprit_error *error);

/* Puts the tiles' bits, and adds their records to the list. */
MUST_CHECK culprit_status appender_put_tiles(struct appender *appender, tile_list *records,
                                             const culprit_spectrum *spectrum,
                                             culprit_error *error);

/* In elements: how many there are, and how many of those are in chunks that are full. */
uint64_t appender_size(const struct appender *appender, enum dataset dataset);
uint64_t appender_chunk_start(const struct appender *appender, enum dataset dataset);

/* Writes out all that waits. */
MUST_CHECK culprit_status appender_finish(struct appender *appender, culprit_error *error);
