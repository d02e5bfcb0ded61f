#include "io/store/appender.h"

#include "engine/runtime/parallel.h"

struct chunk {
    enum dataset dataset;
    size_t used, capacity; /* in bytes */
    struct buffer packed;
    bool is_copied; /* so `packed` is ready */
    char bytes[CHUNK_BYTES_MAX];
};

/* A tile on its way into a chunk. */
struct delivery {
    const struct tile *tile;
    char *target;
};

struct appender {
    culprit_context *context;
    struct container *container;

    struct chunk *open[DATASETS];
    uint64_t bytes_put[DATASETS];
    VECTOR(struct chunk *) full, spare, all;

    const culprit_spectrum *sender;
    VECTOR(struct delivery) deliveries;
};

struct appender *appender_new(culprit_context *context, struct container *container)
{
    struct appender *appender = allocate_zeroed(1, sizeof *appender);
    if (appender)
        *appender = (struct appender){.context = context, .container = container};
    return appender;
}

void appender_free(struct appender *appender)
{
    if (!appender)
        return;
    for (size_t i = 0; i < appender->all.count; i++) {
        buffer_release(&appender->all.items[i]->packed);
        free(appender->all.items[i]);
    }
    free(appender->all.items);
    free(appender->full.items);
    free(appender->spare.items);
    free(appender->deliveries.items);
    free(appender);
}

enum { DELIVERIES_PER_TASK = 32 };

static culprit_status deliver_some(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    const struct appender *appender = data;
    const struct tile_source *source = appender->sender->source;
    SCOPED_WORKSPACE(workspace, appender->sender->context);
    TRY_MEMORY(workspace, error);
    const size_t end = MIN((task + 1) * DELIVERIES_PER_TASK, appender->deliveries.count);
    for (size_t i = task * DELIVERIES_PER_TASK; i < end; i++) {
        const struct delivery *delivery = &appender->deliveries.items[i];
        const uint64_t *payload;
        TRY(source->fetch(source, delivery->tile, workspace, &payload, error));
        memcpy(delivery->target, payload, tile_bytes(delivery->tile));
    }
    return CULPRIT_OK;
}

static culprit_status deliver(struct appender *appender, culprit_error *error)
{
    TRY(parallel_run(appender->context, divide_up(appender->deliveries.count, DELIVERIES_PER_TASK),
                     deliver_some, appender, error));
    appender->deliveries.count = 0;
    return CULPRIT_OK;
}

static culprit_status compress_chunk(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    const struct appender *appender = data;
    struct chunk *chunk = appender->full.items[task];
    if (chunk->is_copied)
        return CULPRIT_OK;
    SCOPED_WORKSPACE(workspace, appender->context);
    TRY_MEMORY(workspace, error);
    memset(chunk->bytes + chunk->used, 0, chunk->capacity - chunk->used);
    char *bytes = chunk->bytes;
    const struct dataset_shape shape = container_shape(appender->container, chunk->dataset);
    if (shape.is_shuffled) {
        TRY_MEMORY(bytes = workspace_scratch(workspace, chunk->capacity), error);
        shuffle_bytes(bytes, chunk->bytes, shape.chunk,
                      dataset_layouts[chunk->dataset].element_size);
    }
    return workspace_compress(workspace, bytes, chunk->capacity, &chunk->packed, error);
}

static culprit_status flush(struct appender *appender, culprit_error *error)
{
    TRY(deliver(appender, error));
    TRY(parallel_run(appender->context, appender->full.count, compress_chunk, appender, error));
    for (size_t i = 0; i < appender->full.count; i++) {
        struct chunk *chunk = appender->full.items[i];
        TRY(container_append(appender->container, chunk->dataset,
                             chunk->used / dataset_layouts[chunk->dataset].element_size,
                             &chunk->packed, error));
        TRY_MEMORY(vector_push(&appender->spare, chunk), error);
    }
    appender->full.count = 0;
    return CULPRIT_OK;
}

static culprit_status close_chunk(struct appender *appender, enum dataset dataset,
                                  culprit_error *error)
{
    TRY_MEMORY(vector_push(&appender->full, appender->open[dataset]), error);
    appender->open[dataset] = NULL;
    const size_t affordable = context_share(appender->context) / (2 * sizeof(struct chunk));
    const size_t wanted = (size_t)6 * appender->context->threads;
    return appender->full.count < MIN(wanted, affordable) ? CULPRIT_OK : flush(appender, error);
}

/* The dataset's open chunk, with room for `needed` bytes. A chunk with less is padded and closed.
 */
static culprit_status find_room(struct appender *appender, enum dataset dataset, size_t needed,
                                struct chunk **out, culprit_error *error)
{
    struct chunk *chunk = appender->open[dataset];
    if (chunk && chunk->capacity - chunk->used < needed) {
        memset(chunk->bytes + chunk->used, 0, chunk->capacity - chunk->used);
        appender->bytes_put[dataset] += chunk->capacity - chunk->used;
        chunk->used = chunk->capacity;
        TRY(close_chunk(appender, dataset, error));
        chunk = NULL;
    }
    if (!chunk && appender->spare.count) {
        chunk = appender->spare.items[--appender->spare.count];
    } else if (!chunk) {
        TRY_MEMORY(vector_reserve(&appender->all, appender->all.count + 1), error);
        chunk = allocate(1, sizeof *chunk);
        TRY_MEMORY(chunk, error);
        chunk->packed = (struct buffer){0};
        appender->all.items[appender->all.count++] = chunk;
    }
    if (!appender->open[dataset]) {
        chunk->dataset = dataset;
        chunk->used = 0;
        chunk->is_copied = false;
        chunk->capacity = container_shape(appender->container, dataset).chunk *
                          dataset_layouts[dataset].element_size;
    }
    *out = appender->open[dataset] = chunk;
    return CULPRIT_OK;
}

culprit_status appender_put(struct appender *appender, enum dataset dataset, const void *elements,
                            size_t count, culprit_error *error)
{
    const size_t size = count * dataset_layouts[dataset].element_size;
    for (size_t done = 0; done < size;) {
        struct chunk *chunk;
        TRY(find_room(appender, dataset, 1, &chunk, error));
        const size_t piece = MIN(size - done, chunk->capacity - chunk->used);
        memcpy(chunk->bytes + chunk->used, (const char *)elements + done, piece);
        chunk->used += piece;
        appender->bytes_put[dataset] += piece;
        done += piece;
    }
    return CULPRIT_OK;
}

/* Whether the tiles from this one on fill a chunk of another store, alone and just as they would
 * fill ours. They are still decoded, so that damage is not passed on. */
static bool begins_copyable_chunk(const culprit_spectrum *spectrum, size_t first)
{
    const struct tile *tiles = spectrum->tiles.items;
    const uint64_t start = tiles[first].offset;
    if (!spectrum->source->read_packed || spectrum->source->offsets_per_page != CHUNK_BYTES_MAX ||
        start % CHUNK_BYTES_MAX)
        return false;
    size_t end = first;
    uint64_t next = start;
    while (end < spectrum->tiles.count && tiles[end].offset == next &&
           next < start + CHUNK_BYTES_MAX)
        next += tile_bytes(&tiles[end++]);
    const bool is_full =
        end < spectrum->tiles.count && next + tile_bytes(&tiles[end]) > start + CHUNK_BYTES_MAX;
    return is_full && tiles[end].offset == start + CHUNK_BYTES_MAX;
}

static bool exceeds_a_chunk(const culprit_spectrum *spectrum)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < spectrum->tiles.count; i++)
        bytes += tile_bytes(&spectrum->tiles.items[i]);
    return bytes > CHUNK_BYTES_MAX;
}

/* A tile never straddles chunks, so that it can be counted where it is decoded. A large matrix
 * begins a chunk, so that it fills its chunks alike in every store, and a merge can copy them. */
culprit_status appender_put_tiles(struct appender *appender, tile_list *records,
                                  const culprit_spectrum *spectrum, culprit_error *error)
{
    appender->sender = spectrum;
    for (size_t i = 0; i < spectrum->tiles.count; i++) {
        struct tile stored = spectrum->tiles.items[i];
        struct chunk *chunk;
        const size_t needed =
            !i && exceeds_a_chunk(spectrum) ? CHUNK_BYTES_MAX : tile_bytes(&stored);
        TRY(find_room(appender, DATASET_BITS, needed, &chunk, error));
        if (!chunk->used && begins_copyable_chunk(spectrum, i)) {
            TRY(spectrum->source->read_packed(spectrum->source, stored.offset / CHUNK_BYTES_MAX,
                                              &chunk->packed, error));
            chunk->is_copied = true;
        }
        const struct delivery delivery = {.tile = &spectrum->tiles.items[i],
                                          .target = chunk->bytes + chunk->used};
        TRY_MEMORY(vector_push(&appender->deliveries, delivery), error);
        stored.offset = appender->bytes_put[DATASET_BITS];
        chunk->used += tile_bytes(&stored);
        appender->bytes_put[DATASET_BITS] += tile_bytes(&stored);
        TRY_MEMORY(vector_push(records, stored), error);
    }
    return deliver(appender, error);
}

culprit_status appender_finish(struct appender *appender, culprit_error *error)
{
    for (enum dataset dataset = 0; dataset < DATASETS; dataset++)
        if (appender->open[dataset])
            TRY(close_chunk(appender, dataset, error));
    return flush(appender, error);
}

uint64_t appender_size(const struct appender *appender, enum dataset dataset)
{
    return appender->bytes_put[dataset] / dataset_layouts[dataset].element_size;
}

uint64_t appender_chunk_start(const struct appender *appender, enum dataset dataset)
{
    const uint64_t size = appender_size(appender, dataset);
    return size - size % container_shape(appender->container, dataset).chunk;
}
