/* Appends versions to the datasets. Full chunks wait in a queue, are compressed together on all
 * threads, and are written in the order in which they filled, so the bytes never vary. */
#include "engine/runtime/parallel.h"
#include "engine/spectrum/limits.h"
#include "io/files/publish.h"
#include "io/store/container.h"
#include "io/store/store.h"

struct chunk {
    enum dataset dataset;
    size_t used, capacity; /* in bytes */
    struct buffer packed;
    bool is_copied; /* so `packed` is ready */
    char bytes[CHUNK_BYTES_MAX];
};

struct named_record {
    const char *name;
    struct version_record record;
    struct slice failures;
};

/* A tile on its way into a chunk. */
struct delivery {
    const struct tile *tile;
    char *target;
};

struct culprit_writer {
    culprit_context *context;
    struct publication publication;
    struct container *container; /* NULL once the writer has committed or failed */

    struct chunk *open[DATASETS];
    uint64_t bytes_put[DATASETS];
    VECTOR(struct chunk *) full, spare, all;

    const culprit_spectrum *sender;
    VECTOR(struct delivery) deliveries;

    struct name_set names;
    VECTOR(struct named_record) records;
};

culprit_status culprit_writer_new(culprit_writer **out, culprit_context *context, const char *path,
                                  culprit_error *error)
{
    TRY_GIVEN(out, error);
    TRY_GIVEN(context, error);
    TRY_GIVEN(path, error);
    SCOPED(culprit_writer_drop) culprit_writer *writer = allocate_zeroed(1, sizeof *writer);
    TRY_MEMORY(writer, error);
    writer->context = context;
    writer->publication = PUBLICATION_INIT;
    TRY(publication_begin(&writer->publication, path, error));
    if (container_is_forced_to_lock())
        publication_unlock(&writer->publication);
    TRY(container_create(&writer->container, writer->publication.partial_path, path, error));
    *out = TAKE(writer);
    return CULPRIT_OK;
}

void culprit_writer_free(culprit_writer *writer)
{
    if (!writer)
        return;
    container_free(writer->container);
    publication_release(&writer->publication);
    for (size_t i = 0; i < writer->all.count; i++) {
        buffer_release(&writer->all.items[i]->packed);
        free(writer->all.items[i]);
    }
    free(writer->all.items);
    free(writer->full.items);
    free(writer->spare.items);
    free(writer->deliveries.items);
    name_set_release(&writer->names);
    free(writer->records.items);
    free(writer);
}

enum { DELIVERIES_PER_TASK = 32 };

static culprit_status deliver_some(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    const culprit_writer *writer = data;
    const struct tile_source *source = writer->sender->source;
    SCOPED_WORKSPACE(workspace, writer->sender->context);
    TRY_MEMORY(workspace, error);
    const size_t end = MIN((task + 1) * DELIVERIES_PER_TASK, writer->deliveries.count);
    for (size_t i = task * DELIVERIES_PER_TASK; i < end; i++) {
        const struct delivery *delivery = &writer->deliveries.items[i];
        const uint64_t *payload;
        TRY(source->fetch(source, delivery->tile, workspace, &payload, error));
        memcpy(delivery->target, payload, tile_bytes(delivery->tile));
    }
    return CULPRIT_OK;
}

static culprit_status deliver(culprit_writer *writer, culprit_error *error)
{
    TRY(parallel_run(writer->context, divide_up(writer->deliveries.count, DELIVERIES_PER_TASK),
                     deliver_some, writer, error));
    writer->deliveries.count = 0;
    return CULPRIT_OK;
}

static culprit_status compress_chunk(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker;
    const culprit_writer *writer = data;
    struct chunk *chunk = writer->full.items[task];
    if (chunk->is_copied)
        return CULPRIT_OK;
    SCOPED_WORKSPACE(workspace, writer->context);
    TRY_MEMORY(workspace, error);
    memset(chunk->bytes + chunk->used, 0, chunk->capacity - chunk->used);
    return workspace_compress(workspace, chunk->bytes, chunk->capacity, &chunk->packed, error);
}

static culprit_status flush(culprit_writer *writer, culprit_error *error)
{
    TRY(deliver(writer, error));
    TRY(parallel_run(writer->context, writer->full.count, compress_chunk, writer, error));
    for (size_t i = 0; i < writer->full.count; i++) {
        struct chunk *chunk = writer->full.items[i];
        TRY(container_append(writer->container, chunk->dataset,
                             chunk->used / dataset_layouts[chunk->dataset].element_size,
                             &chunk->packed, error));
        TRY_MEMORY(vector_push(&writer->spare, chunk), error);
    }
    writer->full.count = 0;
    return CULPRIT_OK;
}

static culprit_status close_chunk(culprit_writer *writer, enum dataset dataset,
                                  culprit_error *error)
{
    TRY_MEMORY(vector_push(&writer->full, writer->open[dataset]), error);
    writer->open[dataset] = NULL;
    const size_t affordable = context_share(writer->context) / (2 * sizeof(struct chunk));
    const size_t wanted = (size_t)6 * writer->context->threads;
    return writer->full.count < MIN(wanted, affordable) ? CULPRIT_OK : flush(writer, error);
}

/* The dataset's open chunk, with room for `needed` bytes. A chunk with less is padded and closed.
 */
static culprit_status find_room(culprit_writer *writer, enum dataset dataset, size_t needed,
                                struct chunk **out, culprit_error *error)
{
    struct chunk *chunk = writer->open[dataset];
    if (chunk && chunk->capacity - chunk->used < needed) {
        memset(chunk->bytes + chunk->used, 0, chunk->capacity - chunk->used);
        writer->bytes_put[dataset] += chunk->capacity - chunk->used;
        chunk->used = chunk->capacity;
        TRY(close_chunk(writer, dataset, error));
        chunk = NULL;
    }
    if (!chunk && writer->spare.count) {
        chunk = writer->spare.items[--writer->spare.count];
    } else if (!chunk) {
        TRY_MEMORY(vector_reserve(&writer->all, writer->all.count + 1), error);
        chunk = allocate(1, sizeof *chunk);
        TRY_MEMORY(chunk, error);
        chunk->packed = (struct buffer){0};
        writer->all.items[writer->all.count++] = chunk;
    }
    if (!writer->open[dataset]) {
        chunk->dataset = dataset;
        chunk->used = 0;
        chunk->is_copied = false;
        chunk->capacity = container_shape(writer->container, dataset).chunk *
                          dataset_layouts[dataset].element_size;
    }
    *out = writer->open[dataset] = chunk;
    return CULPRIT_OK;
}

static culprit_status put(culprit_writer *writer, enum dataset dataset, const void *elements,
                          size_t count, culprit_error *error)
{
    const size_t size = count * dataset_layouts[dataset].element_size;
    for (size_t done = 0; done < size;) {
        struct chunk *chunk;
        TRY(find_room(writer, dataset, 1, &chunk, error));
        const size_t piece = MIN(size - done, chunk->capacity - chunk->used);
        memcpy(chunk->bytes + chunk->used, (const char *)elements + done, piece);
        chunk->used += piece;
        writer->bytes_put[dataset] += piece;
        done += piece;
    }
    return CULPRIT_OK;
}

static culprit_status put_text(culprit_writer *writer, enum dataset dataset, const char *text,
                               culprit_error *error)
{
    const struct span span = span_of(text);
    return put(writer, dataset, span.data, span.size + 1, error);
}

static culprit_status put_names(culprit_writer *writer, enum dataset dataset,
                                const struct names *names, culprit_error *error)
{
    return put(writer, dataset, names->text.data, names->text.size, error);
}

/* How many tiles from this one on fill a chunk of another store just as they would fill ours; 0 if
 * they share it with another version. They are still decoded, so that damage is not passed on. */
static size_t count_copyable(const culprit_spectrum *spectrum, size_t first)
{
    const struct tile *tiles = spectrum->tiles.items;
    const uint64_t start = tiles[first].offset;
    if (!spectrum->source->read_packed || spectrum->source->offsets_per_page != CHUNK_BYTES_MAX ||
        start % CHUNK_BYTES_MAX)
        return 0;
    size_t end = first;
    for (uint64_t next = start;
         end < spectrum->tiles.count && tiles[end].offset == next && next < start + CHUNK_BYTES_MAX;
         end++)
        next += tile_bytes(&tiles[end]);
    return end < spectrum->tiles.count && tiles[end].offset == start + CHUNK_BYTES_MAX ? end - first
                                                                                       : 0;
}

/* A tile never straddles chunks, so that it can be counted where it is decoded. */
static culprit_status put_tiles(culprit_writer *writer, const culprit_spectrum *spectrum,
                                culprit_error *error)
{
    writer->sender = spectrum;
    for (size_t i = 0, copy_end = SIZE_MAX; i < spectrum->tiles.count; i++) {
        struct tile stored = spectrum->tiles.items[i];
        struct chunk *chunk;
        const size_t copyable = count_copyable(spectrum, i);
        TRY(find_room(writer, DATASET_BITS,
                      copyable || i == copy_end ? CHUNK_BYTES_MAX : tile_bytes(&stored), &chunk,
                      error));
        if (copyable) {
            TRY(spectrum->source->read_packed(spectrum->source, stored.offset / CHUNK_BYTES_MAX,
                                              &chunk->packed, error));
            chunk->is_copied = true;
            copy_end = i + copyable;
        }
        const struct delivery delivery = {.tile = &spectrum->tiles.items[i],
                                          .target = chunk->bytes + chunk->used};
        TRY_MEMORY(vector_push(&writer->deliveries, delivery), error);
        stored.offset = writer->bytes_put[DATASET_BITS];
        chunk->used += tile_bytes(&stored);
        writer->bytes_put[DATASET_BITS] += tile_bytes(&stored);
        TRY(put(writer, DATASET_TILES, &stored, 1, error));
    }
    return deliver(writer, error);
}

static culprit_status put_parts(culprit_writer *writer, const culprit_spectrum *spectrum,
                                culprit_error *error)
{
    const struct faults *faults = &spectrum->faults;
    TRY(put_text(writer, DATASET_LABELS, spectrum->program, error));
    TRY(put_text(writer, DATASET_LABELS, spectrum->criterion, error));
    for (size_t i = 0; i < names_count(&spectrum->warnings) - spectrum->unstored_warnings; i++)
        TRY(put_text(writer, DATASET_LABELS, names_at(&spectrum->warnings, i), error));
    TRY(put(writer, DATASET_TEST_ROWS, spectrum->test_rows.items, spectrum->tests, error));
    TRY(put(writer, DATASET_TEST_FAILED, spectrum->test_failed.items, spectrum->tests, error));
    TRY(put_names(writer, DATASET_TEST_NAMES, &spectrum->test_names, error));
    TRY(put_names(writer, DATASET_COMPONENT_NAMES, &spectrum->component_names, error));
    TRY(put(writer, DATASET_LOCATIONS, spectrum->locations.items, spectrum->locations.count,
            error));
    TRY(put_names(writer, DATASET_LOCATION_NAMES, &spectrum->location_names, error));
    TRY(put(writer, DATASET_FAULT_COMPONENTS, faults->components.items, faults->components.count,
            error));
    for (size_t i = 0; i < faults->components.count; i++) {
        TRY(put_text(writer, DATASET_FAULT_LABELS, names_at(&faults->names, i), error));
        TRY(put_text(writer, DATASET_FAULT_LABELS, names_at(&faults->ids, i), error));
    }
    return put_tiles(writer, spectrum, error);
}

static uint64_t elements_put(const culprit_writer *writer, enum dataset dataset)
{
    return writer->bytes_put[dataset] / dataset_layouts[dataset].element_size;
}

static culprit_status put_version(culprit_writer *writer, const culprit_spectrum *spectrum,
                                  culprit_error *error)
{
    struct version_record record = {.tests = spectrum->tests,
                                    .failing = spectrum->failing,
                                    .rows = spectrum->rows,
                                    .components = spectrum->components,
                                    .source_lines = spectrum->source_lines};
    for (enum dataset dataset = 0; dataset < SLICED_DATASETS; dataset++)
        record.slices[dataset].start = elements_put(writer, dataset);
    TRY(put_parts(writer, spectrum, error));
    for (enum dataset dataset = 0; dataset < SLICED_DATASETS; dataset++)
        record.slices[dataset].end = elements_put(writer, dataset);
    TRY_MEMORY(name_set_add(&writer->names, span_of(spectrum->name)) != NAME_NOT_FOUND, error);
    struct named_record named = {.record = record,
                                 .failures.start = elements_put(writer, DATASET_FAILURES)};
    TRY(put_names(writer, DATASET_FAILURES, &spectrum->failures, error));
    named.failures.end = elements_put(writer, DATASET_FAILURES);
    TRY_MEMORY(vector_push(&writer->records, named), error);
    return CULPRIT_OK;
}

static culprit_status check_open(const culprit_writer *writer, culprit_error *error)
{
    return writer->container ? CULPRIT_OK
                             : fail_argument(error, "the writer has already committed or failed");
}

culprit_status culprit_writer_add(culprit_writer *writer, const culprit_spectrum *spectrum,
                                  culprit_error *error)
{
    TRY_GIVEN(writer, error);
    TRY_GIVEN(spectrum, error);
    TRY(check_open(writer, error));
    const char *path = container_name(writer->container);
    if (name_set_find(&writer->names, span_of(spectrum->name)) != NAME_NOT_FOUND)
        return fail_argument(error, "%s: two versions are called %s; rename one", path,
                             spectrum->name);
    if (writer->records.count == VERSIONS_MAX)
        return fail_limit(error, "%s: more than the limit of %u versions", path, VERSIONS_MAX);
    const culprit_status status = put_version(writer, spectrum, error);
    if (status != CULPRIT_OK)
        container_free(TAKE(writer->container));
    return status;
}

static int compare_records(const void *a, const void *b)
{
    return compare_naturally(((const struct named_record *)a)->name,
                             ((const struct named_record *)b)->name);
}

/* The index is sorted, so that a reader can find one version without reading all of it. */
static culprit_status put_index(culprit_writer *writer, culprit_error *error)
{
    struct named_record *records = writer->records.items;
    for (size_t i = 0; i < writer->records.count; i++)
        records[i].name = names_at(&writer->names.names, i);
    sort_array(records, writer->records.count, sizeof *records, compare_records);
    for (size_t i = 0; i < writer->records.count; i++) {
        struct slice *name = &records[i].record.slices[DATASET_VERSION_NAMES];
        name->start = elements_put(writer, DATASET_VERSION_NAMES);
        TRY(put_text(writer, DATASET_VERSION_NAMES, records[i].name, error));
        name->end = elements_put(writer, DATASET_VERSION_NAMES);
        TRY(put(writer, DATASET_VERSIONS, &records[i].record, 1, error));
        if (elements_put(writer, DATASET_FAILURES))
            TRY(put(writer, DATASET_FAILURE_SLICES, &records[i].failures, 1, error));
    }
    for (enum dataset dataset = 0; dataset < DATASETS; dataset++)
        if (writer->open[dataset])
            TRY(close_chunk(writer, dataset, error));
    return flush(writer, error);
}

culprit_status culprit_writer_commit(culprit_writer *writer, culprit_error *error)
{
    TRY_GIVEN(writer, error);
    TRY(check_open(writer, error));
    culprit_status status = put_index(writer, error);
    if (status == CULPRIT_OK)
        status = container_finish(writer->container, error);
    container_free(TAKE(writer->container));
    TRY(status);
    publication_relock(&writer->publication);
    return publication_commit(&writer->publication, error);
}
