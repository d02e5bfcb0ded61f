/* One thread's reusable memory. A thread gets back the workspace that it last used, so the memory
 * stays in its cache and on its NUMA node. */
#pragma once

#include "base/buffer.h"
#include "engine/runtime/context.h"

/* A decoded piece of a file, kept because neighbouring versions often share it. */
struct page {
    uint64_t owner; /* from workspace_new_owner(); 0 while the bytes are not valid */
    uint64_t number;
    char *bytes;
    uint64_t last_use;
};

/* One version's weights for its family's rows, and what they add up to (rank/family_counts.h). */
struct kept_counts {
    uint64_t owner, family;
    size_t rows, components;
    int32_t *steps;    /* NULL if there are none */
    uint32_t *weights; /* in the same block */
};

enum { KEPT_COUNTS = 2, WORKSPACE_PAGES = 21, SHARED_PAGES_MAX = 128 };

struct workspace {
    culprit_context *context;
    struct workspace *next;
    pthread_t last_user;
    struct page pages[WORKSPACE_PAGES];
    struct page shared_pages[SHARED_PAGES_MAX]; /* of matrices that many versions have */
    size_t last_shared_page;                    /* the last of those that is in use */
    uint64_t page_uses;
    uint64_t dropped_pages[SHARED_PAGES_MAX]; /* keys of the last that were replaced */
    uint64_t drops;
    struct kept_counts kept_counts[KEPT_COUNTS];
    struct buffer packed; /* compressed bytes, on their way in or out */
    void *scratch;
    size_t scratch_size;
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
};

/* NULL if memory ran out. */
MUST_CHECK struct workspace *workspace_take(culprit_context *context);
void workspace_return(struct workspace **workspace);

#define SCOPED_WORKSPACE(name, context) \
    SCOPED(workspace_return) struct workspace *name = workspace_take(context) /* NOLINT */

void workspace_free_list(struct workspace *first);

static inline uint64_t workspace_new_owner(culprit_context *context)
{
    return ++context->last_page_owner;
}

/* Aligned memory that lasts until the next call. NULL if memory ran out. */
MUST_CHECK void *workspace_scratch(struct workspace *workspace, size_t bytes);

/* Higher levels shrank folded matrices by under 5%, and took four times as long. */
enum { COMPRESSION_LEVEL = 1 };

/* Replaces `out` with one zstd frame that records its size and checksum. */
MUST_CHECK culprit_status workspace_compress(struct workspace *workspace, const void *bytes,
                                             size_t size, struct buffer *out, culprit_error *error);

/* Decodes workspace->packed, which must be such a frame of exactly `size` bytes. */
MUST_CHECK culprit_status workspace_decompress(struct workspace *workspace, void *bytes,
                                               size_t size, culprit_error *error);
