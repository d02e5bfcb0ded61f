#include "io/store/pages.h"

#include "engine/spectrum/limits.h"
#include "io/store/cache.h"

#include <inttypes.h>

void store_report_damage(const struct store *store, const char *version, enum dataset dataset,
                         const char *problem, culprit_error *error)
{
    error_set(error, CULPRIT_BAD_INPUT,
              "%s: damaged store: /%s%s%.200s: %s; restore it or import again", store->file->path,
              dataset_layouts[dataset].name, version ? " of version " : "", version ? version : "",
              problem);
}

static culprit_status decode_chunk(char *bytes, const struct store *store,
                                   struct workspace *workspace, enum dataset dataset,
                                   uint64_t chunk, culprit_error *error)
{
    const struct dataset_shape shape = store->shapes[dataset];
    const size_t element_size = dataset_layouts[dataset].element_size,
                 size = shape.chunk * element_size;
    char *decoded = shape.is_shuffled ? workspace_scratch(workspace, size) : bytes;
    TRY_MEMORY(decoded, error);
    TRY(store_read_chunk(store, dataset, chunk, &workspace->packed, error));
    TRY(workspace_decompress(workspace, decoded, size, error));
    if (shape.is_shuffled)
        unshuffle_bytes(bytes, decoded, shape.chunk, element_size);
    memset(bytes + size, 0, OVERREAD_BYTES);
    return CULPRIT_OK;
}

static bool holds(const struct page *page, const struct store *store, uint64_t chunk)
{
    return page->owner == store->page_owner && page->number == chunk;
}

static culprit_status fill_page(struct page *page, const struct store *store,
                                struct workspace *workspace, enum dataset dataset, uint64_t chunk,
                                culprit_error *error)
{
    if (holds(page, store, chunk))
        return CULPRIT_OK;
    page->owner = 0;
    if (!page->bytes) {
        TRY_MEMORY(page->bytes = allocate_aligned(CHUNK_BYTES_MAX + OVERREAD_BYTES), error);
        expect_writes(page->bytes,
                      store->shapes[dataset].chunk * dataset_layouts[dataset].element_size);
    }
    culprit_error cause;
    const culprit_status status =
        decode_chunk(page->bytes, store, workspace, dataset, chunk, &cause);
    if (status == CULPRIT_BAD_INPUT) {
        error_prefix(&cause, "chunk %" PRIu64, chunk);
        return fail_damaged(store, NULL, dataset, cause.message, error);
    }
    if (status != CULPRIT_OK)
        return fail(error, status, "%s", cause.message);
    page->owner = store->page_owner;
    page->number = chunk;
    return CULPRIT_OK;
}

culprit_status store_page(const struct store *store, struct workspace *workspace,
                          enum dataset dataset, uint64_t chunk, const char **out,
                          culprit_error *error)
{
    TRY(fill_page(&workspace->pages[dataset], store, workspace, dataset, chunk, error));
    *out = workspace->pages[dataset].bytes;
    return CULPRIT_OK;
}

static uint64_t page_key(uint64_t owner, uint64_t chunk)
{
    return owner << 40 ^ chunk;
}

static bool was_dropped(const struct workspace *workspace, uint64_t key)
{
    for (size_t i = 0; i < SHARED_PAGES_MAX; i++)
        if (workspace->dropped_pages[i] == key)
            return true;
    return false;
}

/* Fresh memory is costly, and most of a family's later bands serve a few neighbours and no more. So
 * the pages grow in number only when a chunk that was dropped is wanted again, and would replace
 * one of the same store. */
static struct page *choose_shared_page(const struct store *store, struct workspace *workspace,
                                       uint64_t chunk)
{
    struct page *pages = workspace->shared_pages, *oldest = pages;
    for (size_t i = 0; i <= workspace->last_shared_page; i++) {
        if (holds(&pages[i], store, chunk))
            return &pages[i];
        if (pages[i].last_use < oldest->last_use)
            oldest = &pages[i];
    }
    const uint64_t affordable =
        context_share(store->context) / store->context->threads / CHUNK_BYTES_MAX;
    if (workspace->last_shared_page + 1 < MIN(affordable, SHARED_PAGES_MAX) &&
        oldest->owner == store->page_owner &&
        was_dropped(workspace, page_key(store->page_owner, chunk)))
        return &pages[++workspace->last_shared_page];
    if (oldest->owner)
        workspace->dropped_pages[workspace->drops++ % SHARED_PAGES_MAX] =
            page_key(oldest->owner, oldest->number);
    return oldest;
}

culprit_status store_shared_page(const struct store *store, struct workspace *workspace,
                                 uint64_t chunk, const char **out, culprit_error *error)
{
    struct page *page = choose_shared_page(store, workspace, chunk);
    page->last_use = ++workspace->page_uses;
    TRY(fill_page(page, store, workspace, DATASET_BITS, chunk, error));
    *out = page->bytes;
    return CULPRIT_OK;
}

culprit_status store_read(const struct store *store, struct workspace *workspace,
                          enum dataset dataset, struct slice slice, struct buffer *out,
                          culprit_error *error)
{
    const struct dataset_shape shape = store->shapes[dataset];
    const size_t element_size = dataset_layouts[dataset].element_size;
    if (slice.start > slice.end || slice.end > shape.size ||
        slice.end - slice.start > NAME_LIST_BYTES_MAX / element_size)
        return fail_damaged(store, NULL, dataset, "a version's slice is out of range", error);
    out->size = 0;
    while (slice.start < slice.end) {
        const char *page;
        TRY(store_page(store, workspace, dataset, slice.start / shape.chunk, &page, error));
        const uint64_t first = slice.start % shape.chunk;
        const uint64_t count = MIN(shape.chunk - first, slice.end - slice.start);
        buffer_append(out, page + first * element_size, count * element_size);
        TRY_MEMORY(!out->failed, error);
        slice.start += count;
    }
    return CULPRIT_OK;
}
