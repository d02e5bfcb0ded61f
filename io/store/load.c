/* One stored version as a spectrum, checked so that no later step can index out of bounds. */
#include "io/store/load.h"

#include "engine/spectrum/limits.h"
#include "io/store/cache.h"
#include "io/store/loading.h"

struct stored_tiles {
    struct tile_source source;
    const struct store *store;
    const char *version;
    bool is_shared; /* with other versions */
};

static bool bitmap_fits(const struct tile *tile, const uint64_t *bitmap)
{
    const size_t words = words_for(tile->components), spare = 64 * words - tile->components;
    uint64_t columns = 0;
    for (size_t w = 0; w < words; w++)
        columns += (uint64_t)__builtin_popcountll(bitmap[w]);
    return columns == tile->columns && bit_at(bitmap, 0) &&
           bitmap[words - 1] <= UINT64_MAX >> spare;
}

static culprit_status fetch_stored(const struct tile_source *source, const struct tile *tile,
                                   struct workspace *workspace, const uint64_t **payload,
                                   culprit_error *error)
{
    const struct stored_tiles *tiles = (const struct stored_tiles *)source;
    const char *page;
    const uint64_t chunk = tile->offset / source->offsets_per_page;
    TRY(tiles->is_shared ? store_shared_page(tiles->store, workspace, chunk, &page, error)
                         : store_page(tiles->store, workspace, DATASET_BITS, chunk, &page, error));
    *payload = (const void *)(page + tile->offset % source->offsets_per_page);
    if (!bitmap_fits(tile, *payload))
        return fail_damaged(tiles->store, tiles->version, DATASET_BITS,
                            "a tile's bitmap disagrees with its record", error);
    return CULPRIT_OK;
}

static culprit_status read_packed(const struct tile_source *source, uint64_t page,
                                  struct buffer *out, culprit_error *error)
{
    const struct stored_tiles *tiles = (const struct stored_tiles *)source;
    const culprit_status status = store_read_chunk(tiles->store, DATASET_BITS, page, out, error);
    return status != CULPRIT_BAD_INPUT ? status
                                       : fail_damaged(tiles->store, tiles->version, DATASET_BITS,
                                                      "a chunk cannot be read", error);
}

static void free_stored(struct tile_source *source)
{
    free(source);
}

static uint64_t slice_size(const struct loading *job, enum dataset dataset)
{
    return job->record.slices[dataset].end - job->record.slices[dataset].start;
}

static culprit_status read_array(const struct loading *job, enum dataset dataset,
                                 void *items_variable, size_t *count, size_t *capacity)
{
    SCOPED_BUFFER(bytes);
    TRY(store_read(job->store, job->workspace, dataset, job->record.slices[dataset], &bytes,
                   job->error));
    *count = *capacity = bytes.size / dataset_layouts[dataset].element_size;
    const void *items = TAKE(bytes.data);
    memcpy(items_variable, &items, sizeof items);
    return CULPRIT_OK;
}

#define read_vector(job, dataset, vector) \
    read_array(job, dataset, &(vector)->items, &(vector)->count, &(vector)->capacity)

static culprit_status read_sliced_names(const struct loading *job, enum dataset dataset,
                                        struct slice slice, size_t most, struct names *names)
{
    TRY(store_read(job->store, job->workspace, dataset, slice, &names->text, job->error));
    const struct buffer *text = &names->text;
    size_t count = 0;
    for (size_t i = 0; i < text->size; i++)
        count += !text->data[i];
    CHECK(job, dataset, count <= most && (!text->size || !text->data[text->size - 1]),
          "there are too many strings, or the last is not ended");
    TRY_MEMORY(vector_reserve(&names->starts, count), job->error);
    TRY_MEMORY(names_index(names), job->error);
    return CULPRIT_OK;
}

static culprit_status read_names(const struct loading *job, enum dataset dataset, size_t most,
                                 struct names *names)
{
    return read_sliced_names(job, dataset, job->record.slices[dataset], most, names);
}

/* For the datasets that have a record for each version, if they are there at all. */
static culprit_status read_own_record(const struct loading *job, enum dataset dataset, size_t index,
                                      void *out)
{
    if (!job->store->shapes[dataset].size)
        return CULPRIT_OK;
    SCOPED_BUFFER(bytes);
    TRY(store_read(job->store, job->workspace, dataset, (struct slice){index, index + 1}, &bytes,
                   job->error));
    memcpy(out, bytes.data, bytes.size);
    return CULPRIT_OK;
}

static culprit_status load_failures(const struct loading *job, size_t index)
{
    struct names *failures = &job->spectrum->failures;
    struct slice slice = {0};
    TRY(read_own_record(job, DATASET_FAILURE_SLICES, index, &slice));
    TRY(read_sliced_names(job, DATASET_FAILURES, slice, (size_t)2 * TESTS_MAX, failures));
    CHECK(job, DATASET_FAILURES, names_count(failures) % 2 == 0, "a test has no message");
    return CULPRIT_OK;
}

static culprit_status load_measurements(const struct loading *job, size_t index)
{
    culprit_spectrum *spectrum = job->spectrum;
    struct slice slice = {0};
    SCOPED_BUFFER(text);
    TRY(read_own_record(job, DATASET_MEASUREMENT_SLICES, index, &slice));
    TRY(store_read(job->store, job->workspace, DATASET_MEASUREMENTS, slice, &text, job->error));
    for (struct span rest = buffer_span(&text); rest.size;) {
        const culprit_status status =
            measurements_parse_line(&spectrum->measurements, span_next_field(&rest, '\n'),
                                    spectrum->components, job->error);
        CHECK(job, DATASET_MEASUREMENTS, status != CULPRIT_BAD_INPUT, "a line is malformed");
        TRY(status);
    }
    return CULPRIT_OK;
}

static culprit_status load_tests(const struct loading *job)
{
    culprit_spectrum *spectrum = job->spectrum;
    CHECK(job, DATASET_TEST_ROWS,
          slice_size(job, DATASET_TEST_ROWS) == spectrum->tests &&
              slice_size(job, DATASET_TEST_FAILED) == spectrum->tests,
          "the number of tests is wrong");
    TRY(read_vector(job, DATASET_TEST_ROWS, &spectrum->test_rows));
    TRY(read_vector(job, DATASET_TEST_FAILED, &spectrum->test_failed));
    if (is_in_family(job))
        TRY(load_member(job));
    uint32_t highest_row = 0, failing = 0;
    uint8_t verdicts = 0;
    for (size_t test = 0; test < spectrum->tests; test++) {
        highest_row = MAX(highest_row, spectrum->test_rows.items[test]);
        failing += spectrum->test_failed.items[test];
        verdicts |= spectrum->test_failed.items[test];
    }
    CHECK(job, DATASET_TEST_ROWS, !spectrum->tests || highest_row + (uint64_t)1 == spectrum->rows,
          "the rows disagree with the version's record");
    CHECK(job, DATASET_TEST_FAILED, verdicts <= 1 && failing == spectrum->failing,
          "the verdicts disagree with the version's record");
    return CULPRIT_OK;
}

static bool tile_is_sound(const struct tile *tile, struct dataset_shape bits)
{
    return tile->rows >= 1 && tile->rows <= BAND_ROWS_MAX && tile->columns >= 1 &&
           tile->columns <= tile->components && tile->components <= TILE_COMPONENTS_MAX &&
           tile->first_component % 64 == 0 && tile_bytes(tile) <= TILE_BYTES_MAX &&
           tile->offset < bits.size && tile_bytes(tile) <= bits.size - tile->offset &&
           tile->offset % bits.chunk % sizeof(uint64_t) == 0 &&
           tile->offset % bits.chunk + tile_bytes(tile) <= bits.chunk;
}

static culprit_status load_tiles(const struct loading *job)
{
    culprit_spectrum *spectrum = job->spectrum;
    const struct dataset_shape bits = job->store->shapes[DATASET_BITS];
    TRY(read_vector(job, DATASET_TILES, &spectrum->tiles));
    uint64_t row = 0, component = 0, offset = 0;
    for (size_t i = 0; i < spectrum->tiles.count; i++) {
        const struct tile *tile = &spectrum->tiles.items[i];
        CHECK(job, DATASET_TILES,
              tile_is_sound(tile, bits) && tile->offset >= offset && tile->first_row == row &&
                  tile->first_component == component && (!component || tile->rows == tile[-1].rows),
              "a tile is out of place");
        offset = tile->offset + tile_bytes(tile);
        component += tile->components;
        if (component == spectrum->components) {
            row += tile->rows;
            component = 0;
        }
    }
    const bool has_all_rows = is_in_family(job)
                                  ? row <= (uint64_t)2 * TESTS_MAX
                                  : row == (spectrum->components ? spectrum->rows : 0);
    CHECK(job, DATASET_TILES, !component && has_all_rows, "the tiles do not cover the matrix");
    spectrum->tiled_rows = (uint32_t)row;

    struct stored_tiles *source = allocate(1, sizeof *source);
    TRY_MEMORY(source, job->error);
    *source = (struct stored_tiles){
        .source = {.fetch = fetch_stored,
                   .free = free_stored,
                   .offsets_per_page = bits.chunk,
                   .read_packed = read_packed,
                   .owner = job->store->page_owner,
                   .family = job->record.slices[DATASET_TILES].start},
        .store = job->store,
        .version = spectrum->name,
        .is_shared = is_in_family(job),
    };
    spectrum->source = &source->source;
    return CULPRIT_OK;
}

static culprit_status load_labels(const struct loading *job)
{
    enum { LABELS_MAX = 1000 };
    culprit_spectrum *spectrum = job->spectrum;
    SCOPED_NAMES(labels);
    TRY(read_names(job, DATASET_LABELS, LABELS_MAX, &labels));
    CHECK(job, DATASET_LABELS, names_count(&labels) >= 2, "the program or criterion is missing");
    spectrum->program = span_copy(names_span(&labels, 0));
    spectrum->criterion = span_copy(names_span(&labels, 1));
    TRY_MEMORY(spectrum->program && spectrum->criterion, job->error);
    for (size_t i = 2; i < names_count(&labels); i++)
        TRY_MEMORY(names_add(&spectrum->warnings, names_span(&labels, i)), job->error);
    return CULPRIT_OK;
}

static culprit_status load_faults(const struct loading *job)
{
    struct faults *faults = &job->spectrum->faults;
    const uint64_t count = slice_size(job, DATASET_FAULT_COMPONENTS);
    CHECK(job, DATASET_FAULT_COMPONENTS, count <= FAULT_PLACES_MAX, "there are too many");
    SCOPED_NAMES(labels);
    TRY(read_vector(job, DATASET_FAULT_COMPONENTS, &faults->components));
    TRY(read_names(job, DATASET_FAULT_LABELS, 2 * count, &labels));
    CHECK(job, DATASET_FAULT_LABELS, names_count(&labels) == 2 * count, "some are missing");
    for (size_t i = 0; i < count; i++) {
        const uint32_t component = faults->components.items[i];
        CHECK(job, DATASET_FAULT_COMPONENTS,
              component == NO_INDEX || component < job->spectrum->components, "no such component");
        TRY_MEMORY(names_add(&faults->names, names_span(&labels, 2 * i)), job->error);
        TRY_MEMORY(names_add(&faults->ids, names_span(&labels, 2 * i + 1)), job->error);
    }
    return faults_index(faults, job->error);
}

static culprit_status read_all_or_none(const struct loading *job, enum dataset dataset,
                                       size_t count, struct names *names)
{
    TRY(read_names(job, dataset, count, names));
    CHECK(job, dataset, !names_count(names) || names_count(names) == count, "some are missing");
    return CULPRIT_OK;
}

static culprit_status name_by_places(const struct loading *job)
{
    culprit_spectrum *spectrum = job->spectrum;
    struct names *names = &spectrum->component_names;
    CHECK(job, DATASET_LOCATIONS, spectrum->locations.count == spectrum->components,
          "some are missing");
    TRY_MEMORY(vector_reserve(&names->starts, spectrum->components), job->error);
    for (size_t c = 0; c < spectrum->components; c++) {
        names->starts.items[names->starts.count++] = names->text.size;
        CHECK(job, DATASET_LOCATIONS,
              put_place_name(&names->text, spectrum, c) && names->text.size < NAME_LIST_BYTES_MAX,
              "a component has no file to be named after, or too long a one");
        buffer_append_char(&names->text, '\0');
        TRY_MEMORY(!names->text.failed, job->error);
    }
    return CULPRIT_OK;
}

static culprit_status load_names(const struct loading *job)
{
    culprit_spectrum *spectrum = job->spectrum;
    const size_t components = spectrum->components;
    TRY(read_all_or_none(job, DATASET_TEST_NAMES, spectrum->tests, &spectrum->test_names));
    const bool are_places = job->store->format > 1 && slice_size(job, DATASET_COMPONENT_NAMES) == 1;
    if (!are_places)
        TRY(read_all_or_none(job, DATASET_COMPONENT_NAMES, components, &spectrum->component_names));

    const uint64_t located = slice_size(job, DATASET_LOCATIONS);
    CHECK(job, DATASET_LOCATIONS, !located || located == components, "some are missing");
    TRY(read_vector(job, DATASET_LOCATIONS, &spectrum->locations));
    TRY(read_names(job, DATASET_LOCATION_NAMES, 2 * located, &spectrum->location_names));
    const size_t known = names_count(&spectrum->location_names);
    for (size_t c = 0; c < located; c++) {
        const struct location *location = &spectrum->locations.items[c];
        CHECK(job, DATASET_LOCATIONS,
              (location->file == NO_INDEX || location->file < known) &&
                  (location->function == NO_INDEX || location->function < known),
              "no such file or function");
    }
    return are_places ? name_by_places(job) : CULPRIT_OK;
}

culprit_status store_load(culprit_spectrum **out, const struct store *store, size_t index,
                          bool with_names, culprit_error *error)
{
    struct loading job = {.store = store, .error = error};
    SCOPED_BUFFER(name);
    TRY(store_describe(store, index, &job.record, &name, error));
    SCOPED_WORKSPACE(workspace, store->context);
    SCOPED(culprit_spectrum_drop)
    culprit_spectrum *spectrum = spectrum_new(store->context, buffer_text(&name));
    TRY_MEMORY(workspace && spectrum, error);
    job.workspace = workspace;
    job.spectrum = spectrum;
    spectrum->tests = (uint32_t)job.record.tests;
    spectrum->failing = (uint32_t)job.record.failing;
    spectrum->rows = (uint32_t)job.record.rows;
    spectrum->components = (uint32_t)job.record.components;
    spectrum->source_lines = job.record.source_lines;
    TRY(read_own_record(&job, DATASET_MEMBERSHIPS, index, &job.membership));
    TRY(load_tiles(&job));
    TRY(load_tests(&job));
    TRY(load_labels(&job));
    TRY(load_faults(&job));
    if (with_names) {
        TRY(load_names(&job));
        TRY(load_failures(&job, index));
        TRY(load_measurements(&job, index));
    }
    *out = TAKE(spectrum);
    return CULPRIT_OK;
}
