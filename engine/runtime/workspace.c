#include "engine/runtime/workspace.h"

#include <zstd.h>
#include <zstd_errors.h>

struct workspace *workspace_take(culprit_context *context)
{
    pthread_mutex_lock(&context->lock);
    struct workspace **link = &context->idle_workspaces;
    size_t foreign = 0;
    for (; *link && !pthread_equal((*link)->last_user, pthread_self()); link = &(*link)->next)
        foreign++;
    /* So many idle ones mean that their threads have ended. */
    if (!*link && foreign > (size_t)4 * context->threads)
        link = &context->idle_workspaces;
    struct workspace *workspace = *link;
    if (workspace)
        *link = workspace->next;
    pthread_mutex_unlock(&context->lock);

    if (!workspace)
        workspace = allocate_zeroed(1, sizeof *workspace);
    if (workspace) {
        workspace->context = context;
        workspace->last_user = pthread_self();
    }
    return workspace;
}

void workspace_return(struct workspace **workspace)
{
    if (!*workspace)
        return;
    culprit_context *context = (*workspace)->context;
    pthread_mutex_lock(&context->lock);
    (*workspace)->next = context->idle_workspaces;
    context->idle_workspaces = TAKE(*workspace);
    pthread_mutex_unlock(&context->lock);
}

void workspace_free_list(struct workspace *first)
{
    while (first) {
        struct workspace *next = first->next;
        for (size_t i = 0; i < WORKSPACE_PAGES; i++)
            free(first->pages[i].bytes);
        for (size_t i = 0; i < SHARED_PAGES_MAX; i++)
            free(first->shared_pages[i].bytes);
        for (size_t i = 0; i < KEPT_COUNTS; i++)
            free(first->kept_counts[i].steps);
        buffer_release(&first->packed);
        free(first->scratch);
        ZSTD_freeCCtx(first->compressor);
        ZSTD_freeDCtx(first->decompressor);
        free(first);
        first = next;
    }
}

void *workspace_scratch(struct workspace *workspace, size_t bytes)
{
    if (!workspace->scratch || bytes > workspace->scratch_size) {
        free(workspace->scratch);
        workspace->scratch = allocate_aligned(bytes);
        workspace->scratch_size = bytes;
    }
    return workspace->scratch;
}

culprit_status workspace_compress(struct workspace *workspace, const void *bytes, size_t size,
                                  struct buffer *out, culprit_error *error)
{
    if (!workspace->compressor) {
        workspace->compressor = ZSTD_createCCtx();
        TRY_MEMORY(workspace->compressor, error);
        ZSTD_CCtx_setParameter(workspace->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(workspace->compressor, ZSTD_c_checksumFlag, 1);
    }
    out->size = 0;
    const size_t bound = ZSTD_compressBound(size);
    TRY_MEMORY(buffer_reserve(out, bound), error);
    const size_t packed = ZSTD_compress2(workspace->compressor, out->data, bound, bytes, size);
    TRY_MEMORY(!ZSTD_isError(packed), error);
    out->size = packed;
    return CULPRIT_OK;
}

/* RFC 8878, 3.1.1: the byte after the magic number has a flag for the checksum. */
static bool is_one_checksummed_frame(const struct buffer *packed)
{
    static const unsigned char magic[] = {0x28, 0xb5, 0x2f, 0xfd};
    enum { CHECKSUM_FLAG = 1 << 2 };
    return packed->size > sizeof magic && memcmp(packed->data, magic, sizeof magic) == 0 &&
           (packed->data[sizeof magic] & CHECKSUM_FLAG) &&
           ZSTD_findFrameCompressedSize(packed->data, packed->size) == packed->size;
}

culprit_status workspace_decompress(struct workspace *workspace, void *bytes, size_t size,
                                    culprit_error *error)
{
    const struct buffer *packed = &workspace->packed;
    if (!is_one_checksummed_frame(packed))
        return fail_input(error, "not one zstd frame with a checksum");
    if (!workspace->decompressor)
        workspace->decompressor = ZSTD_createDCtx();
    TRY_MEMORY(workspace->decompressor, error);
    const size_t got =
        ZSTD_decompressDCtx(workspace->decompressor, bytes, size, packed->data, packed->size);
    TRY_MEMORY(ZSTD_getErrorCode(got) != ZSTD_error_memory_allocation, error);
    if (ZSTD_isError(got))
        return fail_input(error, "%s", ZSTD_getErrorName(got));
    if (got != size)
        return fail_input(error, "%zu bytes instead of %zu", got, size);
    return CULPRIT_OK;
}
