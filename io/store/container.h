/* The only code that calls HDF5. It moves compressed chunks in and out and nothing else, so that
 * the costly work happens outside HDF5's one lock. */
#pragma once

#include "io/store/layout.h"

struct container;

/* In elements. */
struct dataset_shape {
    uint64_t size, chunk;
    bool is_shuffled;
};

bool looks_like_hdf5(struct span head);

/* Whether HDF5_USE_FILE_LOCKING overrules our request that HDF5 take no locks. */
bool container_is_forced_to_lock(void);

/* `shown` is the name for messages. Only a fault of the file itself is CULPRIT_BAD_INPUT. */
MUST_CHECK culprit_status container_create(struct container **out, const char *path,
                                           const char *shown, unsigned format,
                                           culprit_error *error);
MUST_CHECK culprit_status container_open(struct container **out, const char *path,
                                         const char *shown, culprit_error *error);

const char *container_name(const struct container *container);
unsigned container_format(const struct container *container);
struct dataset_shape container_shape(const struct container *container, enum dataset dataset);

/* Appends a chunk that holds `elements`. Only the last may have fewer than a chunk's worth. */
MUST_CHECK culprit_status container_append(struct container *container, enum dataset dataset,
                                           uint64_t elements, const struct buffer *packed,
                                           culprit_error *error);
MUST_CHECK culprit_status container_read(const struct container *container, enum dataset dataset,
                                         uint64_t chunk, struct buffer *packed,
                                         culprit_error *error);

/* Writes out what HDF5 still holds. The container must be freed all the same. */
MUST_CHECK culprit_status container_finish(struct container *container, culprit_error *error);
void container_free(struct container *container);
DEFINE_DROP(container, struct container)
