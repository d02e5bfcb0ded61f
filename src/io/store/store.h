/* Reading a store. Nothing in it is trusted. Threads may read at once. */
#pragma once

#include "io/store/layout.h"

struct store;

/* `shown` is the name for messages. */
MUST_CHECK culprit_status store_open(struct store **out, culprit_context *context, const char *path,
                                     const char *shown, culprit_error *error);
void store_free(struct store *store);
DEFINE_DROP(store, struct store)

const char *store_name(const struct store *store);
size_t store_size(const struct store *store);

/* A version's record, and its name in place of what `name` held. Names are in natural order. */
MUST_CHECK culprit_status store_describe(const struct store *store, size_t index,
                                         struct version_record *record, struct buffer *name,
                                         culprit_error *error);

/* Sets *index to that of the version with this name, or to store_size() if there is none. */
MUST_CHECK culprit_status store_find(const struct store *store, const char *name, size_t *index,
                                     culprit_error *error);

/* The matrix stays in the store. Names are most of a real one's bytes, so they are optional. */
MUST_CHECK culprit_status store_load(culprit_spectrum **out, const struct store *store,
                                     size_t index, bool with_names, culprit_error *error);

/* For a spectrum loaded with its names: checks the tiles, and what loading takes on trust. */
MUST_CHECK culprit_status store_verify(const struct store *store, const culprit_spectrum *spectrum,
                                       culprit_error *error);

/* The partial file, for a signal handler to remove. */
const char *writer_partial_path(const culprit_writer *writer);

DEFINE_DROP(culprit_writer, culprit_writer)
