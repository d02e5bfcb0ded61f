/* Writes each part of a version to its dataset, and at the end the index of the versions. */
#include "engine/spectrum/limits.h"
#include "io/files/publish.h"
#include "io/store/families.h"
#include "io/store/store.h"

struct named_record {
    const char *name;
    struct version_record record;
    struct slice failures, measurements;
    size_t number; /* in order of arrival */
};

struct culprit_writer {
    culprit_context *context;
    struct publication publication;
    struct container *container; /* NULL once the writer has committed or failed */

    struct appender *appender;
    struct families families;

    /* The parts that have been put, so that versions can share them. */
    struct name_set part_keys;
    VECTOR(struct slice) part_slices;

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
    const unsigned format = context->options.store_format ? (unsigned)context->options.store_format
                                                          : STORE_FORMAT_NEWEST;
    TRY(container_create(&writer->container, writer->publication.partial_path, path, format,
                         error));
    TRY_MEMORY(writer->appender = appender_new(context, writer->container), error);
    writer->families = (struct families){
        .context = context, .appender = writer->appender, .shares_rows = format > 1};
    *out = TAKE(writer);
    return CULPRIT_OK;
}

void culprit_writer_free(culprit_writer *writer)
{
    if (!writer)
        return;
    container_free(writer->container);
    publication_release(&writer->publication);
    families_release(&writer->families);
    appender_free(writer->appender);
    name_set_release(&writer->part_keys);
    free(writer->part_slices.items);
    name_set_release(&writer->names);
    free(writer->records.items);
    free(writer);
}

/* Sets *out to the slice that holds these bytes, which may be an earlier version's. */
static culprit_status put_part(struct slice *out, culprit_writer *writer, enum dataset dataset,
                               struct span bytes, culprit_error *error)
{
    /* A small part that is far back would cost a reader the decoding of a whole chunk. */
    enum { SHARED_BYTES_MIN = 16, SHARED_FROM_AFAR_BYTES_MIN = SMALL_CHUNK_BYTES / 8 };
    struct appender *appender = writer->appender;
    const size_t count = bytes.size / dataset_layouts[dataset].element_size;
    *out =
        (struct slice){appender_size(appender, dataset), appender_size(appender, dataset) + count};
    if (container_format(writer->container) > 1 && bytes.size >= SHARED_BYTES_MIN) {
        struct row_hash key = hash_bytes(bytes.data, bytes.size);
        key.high ^= dataset;
        const uint32_t number =
            name_set_add(&writer->part_keys, (struct span){(const char *)&key, sizeof key});
        TRY_MEMORY(number != NAME_NOT_FOUND, error);
        if (number == writer->part_slices.count) {
            TRY_MEMORY(vector_push(&writer->part_slices, *out), error);
        } else if (bytes.size >= SHARED_FROM_AFAR_BYTES_MIN ||
                   writer->part_slices.items[number].start >=
                       appender_chunk_start(appender, dataset)) {
            *out = writer->part_slices.items[number];
            return CULPRIT_OK;
        }
        writer->part_slices.items[number] = *out;
    }
    return appender_put(appender, dataset, bytes.data, count, error);
}

static void put_string(struct buffer *out, const char *text)
{
    buffer_append(out, span_of(text).data, span_of(text).size + 1);
}

static bool is_named_by_places(const culprit_spectrum *spectrum)
{
    SCOPED_BUFFER(place);
    const size_t count = names_count(&spectrum->component_names);
    bool are_places = count && count == spectrum->locations.count;
    for (size_t c = 0; are_places && c < count; c++) {
        place.size = 0;
        are_places = put_place_name(&place, spectrum, c) &&
                     span_equal(buffer_span(&place), names_span(&spectrum->component_names, c));
    }
    return are_places;
}

#define VECTOR_BYTES(vector) \
    ((struct span){(const char *)(vector).items, (vector).count * sizeof *(vector).items})

/* All but the matrix and the version's name. */
static culprit_status put_parts(struct named_record *named, culprit_writer *writer,
                                const culprit_spectrum *spectrum, culprit_error *error)
{
    const struct faults *faults = &spectrum->faults;
    SCOPED_BUFFER(labels);
    SCOPED_BUFFER(fault_labels);
    SCOPED_BUFFER(measurements);
    measurements_put(&measurements, &spectrum->measurements);
    put_string(&labels, spectrum->program);
    put_string(&labels, spectrum->criterion);
    for (size_t i = 0; i < names_count(&spectrum->warnings) - spectrum->unstored_warnings; i++)
        put_string(&labels, names_at(&spectrum->warnings, i));
    for (size_t i = 0; i < faults->components.count; i++) {
        put_string(&fault_labels, names_at(&faults->names, i));
        put_string(&fault_labels, names_at(&faults->ids, i));
    }
    TRY_MEMORY(!labels.failed && !fault_labels.failed && !measurements.failed, error);
    const bool omits_names =
        container_format(writer->container) > 1 && is_named_by_places(spectrum);
    const struct span one_empty_name = {"", 1};
    const struct span parts[SLICED_DATASETS] = {
        [DATASET_LABELS] = buffer_span(&labels),
        [DATASET_TEST_FAILED] = VECTOR_BYTES(spectrum->test_failed),
        [DATASET_TEST_NAMES] = buffer_span(&spectrum->test_names.text),
        [DATASET_COMPONENT_NAMES] =
            omits_names ? one_empty_name : buffer_span(&spectrum->component_names.text),
        [DATASET_LOCATIONS] = VECTOR_BYTES(spectrum->locations),
        [DATASET_LOCATION_NAMES] = buffer_span(&spectrum->location_names.text),
        [DATASET_FAULT_COMPONENTS] = VECTOR_BYTES(faults->components),
        [DATASET_FAULT_LABELS] = buffer_span(&fault_labels),
    };
    for (enum dataset dataset = 0; dataset < SLICED_DATASETS; dataset++)
        TRY(put_part(&named->record.slices[dataset], writer, dataset, parts[dataset], error));
    TRY(put_part(&named->measurements, writer, DATASET_MEASUREMENTS, buffer_span(&measurements),
                 error));
    return put_part(&named->failures, writer, DATASET_FAILURES,
                    buffer_span(&spectrum->failures.text), error);
}

static culprit_status put_version(culprit_writer *writer, const culprit_spectrum *spectrum,
                                  culprit_error *error)
{
    struct named_record named = {
        .record = {.tests = spectrum->tests,
                   .failing = spectrum->failing,
                   .rows = spectrum->rows,
                   .components = spectrum->components,
                   .source_lines = spectrum->source_lines},
        .number = writer->records.count,
    };
    TRY(put_parts(&named, writer, spectrum, error));
    TRY(families_add(&writer->families, spectrum, error));
    TRY_MEMORY(name_set_add(&writer->names, span_of(spectrum->name)) != NAME_NOT_FOUND, error);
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

static culprit_status put_record(culprit_writer *writer, struct named_record *named,
                                 culprit_error *error)
{
    struct appender *appender = writer->appender;
    const struct stored_matrix *matrix = &writer->families.matrices.items[named->number];
    struct slice *slices = named->record.slices;
    const uint64_t start = appender_size(appender, DATASET_VERSION_NAMES),
                   size = strlen(named->name) + 1;
    slices[DATASET_VERSION_NAMES] = (struct slice){start, start + size};
    slices[DATASET_TEST_ROWS] = matrix->test_rows;
    slices[DATASET_TILES] = matrix->tiles;
    TRY(appender_put(appender, DATASET_VERSION_NAMES, named->name, size, error));
    TRY(appender_put(appender, DATASET_VERSIONS, &named->record, 1, error));
    if (appender_size(appender, DATASET_FAILURES))
        TRY(appender_put(appender, DATASET_FAILURE_SLICES, &named->failures, 1, error));
    if (appender_size(appender, DATASET_MEASUREMENTS))
        TRY(appender_put(appender, DATASET_MEASUREMENT_SLICES, &named->measurements, 1, error));
    if (writer->families.any_is_shared)
        TRY(appender_put(appender, DATASET_MEMBERSHIPS, &matrix->membership, 1, error));
    return CULPRIT_OK;
}

/* The index is sorted, so that a reader can find one version without reading all of it. */
static culprit_status put_index(culprit_writer *writer, culprit_error *error)
{
    TRY(families_close_all(&writer->families, error));
    struct named_record *records = writer->records.items;
    for (size_t i = 0; i < writer->records.count; i++)
        records[i].name = names_at(&writer->names.names, i);
    sort_array(records, writer->records.count, sizeof *records, compare_records);
    for (size_t i = 0; i < writer->records.count; i++)
        TRY(put_record(writer, &records[i], error));
    return appender_finish(writer->appender, error);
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
