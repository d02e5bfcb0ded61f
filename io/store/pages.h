/* The inside of a store's reader: decoded chunks, cached in each thread's workspace. */
#pragma once

#include "io/store/handle.h"

/* The bytes last until the workspace reads another chunk of that dataset. */
MUST_CHECK culprit_status store_page(const struct store *store, struct workspace *workspace,
                                     enum dataset dataset, uint64_t chunk, const char **out,
                                     culprit_error *error);

/* Likewise for a chunk of the matrices that other versions will want too. Several are kept. */
MUST_CHECK culprit_status store_shared_page(const struct store *store, struct workspace *workspace,
                                            uint64_t chunk, const char **out, culprit_error *error);

/* Replaces `out` with a slice's bytes. Its memory grows only as data is really decoded. */
MUST_CHECK culprit_status store_read(const struct store *store, struct workspace *workspace,
                                     enum dataset dataset, struct slice slice, struct buffer *out,
                                     culprit_error *error);

/* `version` is NULL if the damage is not in one version's part. */
void store_report_damage(const struct store *store, const char *version, enum dataset dataset,
                         const char *problem, culprit_error *error);

#define fail_damaged(store, version, dataset, problem, error)      \
    (store_report_damage(store, version, dataset, problem, error), \
     (culprit_status)CULPRIT_BAD_INPUT)
