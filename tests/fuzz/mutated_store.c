#include "engine/spectrum/builder.h"
#include "fuzz.h"
#include "io/store/pages.h"
#include "io/store/store.h"

/* The datasets of a small sound store, whose versions are a family. */
static struct buffer originals[DATASETS];

static void require(culprit_status status)
{
    if (status != CULPRIT_OK)
        abort();
}

/* In the last test, later versions run `extra` components more. One of those is stored as an edit.
 */
static void add_version(culprit_writer *writer, culprit_context *context, const char *name,
                        uint8_t extra)
{
    enum { COMPONENTS = 300 };
    SCOPED(culprit_builder_drop) culprit_builder *builder = NULL;
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    require(culprit_builder_new(&builder, context, name, COMPONENTS, NULL));
    for (uint32_t c = 0; c < COMPONENTS; c++) {
        SCOPED_FREE char *place = text_printf("a.c:%u", c);
        require(culprit_builder_add_component(builder, extra ? place : "c", "a.c", c ? "f" : NULL,
                                              c, NULL));
    }
    for (uint8_t i = 0; i < 3; i++) {
        const uint8_t row[COMPONENTS / 8 + 1] = {i, i == 2 ? extra : 0};
        require(culprit_builder_add_test(builder, "t", row, i == 1, NULL));
        require(culprit_builder_add_fault(builder, i ? i : CULPRIT_NO_COMPONENT, "x",
                                          i % 2 ? "a" : "b", NULL));
    }
    require(culprit_builder_finish(&spectrum, builder, NULL));
    if (!names_add(&spectrum->failures, span_of("t")) ||
        !names_add(&spectrum->failures, span_of("why")) ||
        !measurements_add(&spectrum->measurements, (struct measurement){MEASURE_AGE, 1, 2},
                          span_of("note")))
        abort();
    require(culprit_writer_add(writer, spectrum, NULL));
}

static void make_originals(culprit_context *context, const char *path)
{
    SCOPED(culprit_writer_drop) culprit_writer *writer = NULL;
    SCOPED_TREE(tree, context);
    SCOPED_STORE_CACHE(cache, context);
    const struct store *store = NULL;
    SCOPED_WORKSPACE(workspace, context);
    require(culprit_writer_new(&writer, context, path, NULL));
    add_version(writer, context, "v1", 0);
    add_version(writer, context, "v2", 0);
    add_version(writer, context, "v3", 0x06);
    add_version(writer, context, "v4", 0x55);
    require(culprit_writer_commit(writer, NULL));
    require(store_open(&store, &cache, &tree, path, NULL));
    for (enum dataset dataset = 0; store && dataset < DATASETS; dataset++) {
        const struct slice all = {0, store->shapes[dataset].size};
        require(store_read(store, workspace, dataset, all, &originals[dataset], NULL));
        if (!originals[dataset].size)
            abort();
    }
}

/* Each four bytes of input are a dataset, a position in it, and the byte to put there. */
void write_mutated_store(culprit_context *context, const char *path, struct span input)
{
    if (!originals[DATASET_BITS].size)
        make_originals(context, path);
    SCOPED(container_drop) struct container *container = NULL;
    SCOPED_WORKSPACE(workspace, context);
    require(container_create(&container, path, path, STORE_FORMAT_NEWEST, NULL));
    for (enum dataset dataset = 0; workspace && dataset < DATASETS; dataset++) {
        const size_t element_size = dataset_layouts[dataset].element_size;
        const size_t size = container_shape(container, dataset).chunk * element_size;
        SCOPED_FREE char *chunk = allocate_zeroed(size, 1);
        memcpy(chunk, originals[dataset].data, originals[dataset].size);
        for (size_t at = 0; at + 4 <= input.size; at += 4) {
            const uint8_t *change = (const uint8_t *)input.data + at;
            if (change[0] % DATASETS == dataset)
                chunk[(change[1] + 256u * change[2]) % originals[dataset].size] = (char)change[3];
        }
        SCOPED_FREE char *shuffled = allocate_copy(chunk, size, 1);
        if (container_shape(container, dataset).is_shuffled)
            shuffle_bytes(shuffled, chunk, size / element_size, element_size);
        require(workspace_compress(workspace, shuffled, size, &workspace->packed, NULL));
        require(container_append(container, dataset, originals[dataset].size / element_size,
                                 &workspace->packed, NULL));
    }
    require(container_finish(container, NULL));
}
