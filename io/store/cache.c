/* Opening stores as they are read, and closing the one that has waited longest to make room. */
#include "io/store/cache.h"

#include "engine/spectrum/limits.h"
#include "io/files/stream.h"
#include "io/store/handle.h"

#include <sys/resource.h>

enum { OPEN_STORES_USUAL = 16 };

void store_cache_init(struct store_cache *cache, culprit_context *context)
{
    *cache = (struct store_cache){.context = context};
    pthread_mutex_init(&cache->lock, NULL);
}

void store_cache_release(struct store_cache *cache)
{
    for (size_t i = 0; i < cache->count; i++) {
        container_free(cache->items[i]->container);
        free(cache->items[i]);
    }
    free(cache->items);
    free(cache->open.items);
    pthread_mutex_destroy(&cache->lock);
}

/* Enough for each thread to have a store of its own, within a quarter of the descriptors. */
static size_t most_open(const struct store_cache *cache)
{
    const size_t wanted = MAX(OPEN_STORES_USUAL, (size_t)2 * cache->context->threads);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return wanted;
    return MAX(MIN(wanted, files.rlim_cur / 4), 1);
}

static void close_least_recent(struct store_cache *cache)
{
    struct store **open = cache->open.items;
    size_t oldest = 0;
    for (size_t i = 1; i < cache->open.count; i++)
        if (open[i]->last_use < open[oldest]->last_use)
            oldest = i;
    container_free(TAKE(open[oldest]->container));
    open[oldest] = open[--cache->open.count];
}

/* Offsets from the first reading would point anywhere in a file that has since been replaced. */
static culprit_status check_unchanged(struct store *store, culprit_error *error)
{
    if (store->file->spool)
        return CULPRIT_OK;
    SCOPED_FREE char *location = file_location(store->file);
    TRY_MEMORY(location, error);
    struct stat now;
    if (stat(location, &now) != 0)
        return fail_system(error, "open", store->file->path);
    if (!store->last_use)
        store->first_seen = now;
    const struct stat *then = &store->first_seen;
    if (now.st_ino != then->st_ino || now.st_size != then->st_size ||
        now.st_mtime != then->st_mtime || now.st_mtim.tv_nsec != then->st_mtim.tv_nsec)
        return fail(error, CULPRIT_IO_FAILED,
                    "%s was replaced while it was being read; try again once its writer has ended",
                    store->file->path);
    return CULPRIT_OK;
}

/* HDF5 needs a file on disk, so a store that is compressed or in an archive is unpacked first. */
static culprit_status open_container(struct store *store, culprit_error *error)
{
    struct store_cache *cache = store->cache;
    if (cache->open.count >= most_open(cache))
        close_least_recent(cache);
    TRY_MEMORY(vector_reserve(&cache->open, cache->open.count + 1), error);
    SCOPED_STREAM(stream);
    SCOPED(local_file_release) struct local_file local = {0};
    SCOPED(container_drop) struct container *container = NULL;
    TRY(stream_open(&stream, cache->context, store->file, error));
    TRY(stream_to_local_file(stream, &local, error));
    TRY(container_open(&container, local.path, store->file->path, error));
    TRY(check_unchanged(store, error));
    store->container = TAKE(container);
    cache->open.items[cache->open.count++] = store;
    return CULPRIT_OK;
}

static culprit_status use_store(struct store *store, culprit_error *error)
{
    if (!store->container)
        TRY(open_container(store, error));
    store->last_use = ++store->cache->uses;
    return CULPRIT_OK;
}

culprit_status store_cache_add(struct store_cache *cache, const struct file *file,
                               culprit_error *error)
{
    SCOPED_FREE struct store *store = allocate_zeroed(1, sizeof *store);
    TRY_MEMORY(store, error);
    TRY_MEMORY(vector_reserve(cache, cache->count + 1), error);
    store->cache = cache;
    store->file = file;
    store->context = cache->context;
    store->page_owner = workspace_new_owner(cache->context);
    TRY(use_store(store, error));
    store->format = container_format(store->container);
    for (enum dataset dataset = 0; dataset < DATASETS; dataset++)
        store->shapes[dataset] = container_shape(store->container, dataset);
    if (store->shapes[DATASET_VERSIONS].size > VERSIONS_MAX) {
        container_free(store->container);
        cache->open.count--;
        return fail_limit(error, "%s: more than the limit of %u versions", file->path,
                          VERSIONS_MAX);
    }
    cache->items[cache->count++] = TAKE(store);
    return CULPRIT_OK;
}

culprit_status store_open(const struct store **out, struct store_cache *cache, struct tree *tree,
                          const char *path, culprit_error *error)
{
    struct file *file;
    TRY(tree_take_file(&file, tree, path, error));
    TRY(store_cache_add(cache, file, error));
    *out = cache->items[cache->count - 1];
    return CULPRIT_OK;
}

culprit_status store_read_chunk(const struct store *store, enum dataset dataset, uint64_t chunk,
                                struct buffer *packed, culprit_error *error)
{
    struct store *locked = (struct store *)store; /* only what the cache's lock guards changes */
    pthread_mutex_lock(&store->cache->lock);
    culprit_status status = use_store(locked, error);
    if (status == CULPRIT_OK)
        status = container_read(store->container, dataset, chunk, packed, error);
    pthread_mutex_unlock(&store->cache->lock);
    return status;
}
