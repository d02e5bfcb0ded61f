#include "io/store/container.h"

#include "io/store/filter.h"

#include <inttypes.h>
#include <stdio.h>
#include <zstd.h>

#define FORMAT_ATTRIBUTE "culprit_format"

struct container {
    hid_t file, datasets[DATASETS];
    struct dataset_shape shapes[DATASETS];
    uint32_t format;
    char reason[256];     /* HDF5's account of the first call that failed */
    culprit_status blame; /* CULPRIT_BAD_INPUT, unless the system or memory failed that call */
    char name[];
};

static pthread_mutex_t hdf5_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_hdf5(void)
{
    pthread_mutex_lock(&hdf5_lock);
}

static void unlock_hdf5(void)
{
    pthread_mutex_unlock(&hdf5_lock);
}

/* A child must not inherit the lock, or HDF5's state, from the middle of another thread's call. */
__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(lock_hdf5, unlock_hdf5, unlock_hdf5);
}

/* Not every build of HDF5 is thread-safe, and each thread prints errors unless told not to. */
#define WITH_HDF5(container, statement)                        \
    {                                                          \
        lock_hdf5();                                           \
        H5E_auto2_t handler = NULL;                            \
        void *handler_data = NULL;                             \
        (container)->reason[0] = '\0';                         \
        (container)->blame = CULPRIT_BAD_INPUT;                \
        H5Eget_auto2(H5E_DEFAULT, &handler, &handler_data);    \
        H5Eset_auto2(H5E_DEFAULT, remember_reason, container); \
        statement;                                             \
        H5Eset_auto2(H5E_DEFAULT, handler, handler_data);      \
        unlock_hdf5();                                         \
    }

static herr_t take_innermost(unsigned depth, const H5E_error2_t *entry, void *data)
{
    struct container *container = data;
    if (depth > 0 || container->reason[0] || !entry->desc)
        return 0;
    /* A failed system call is reported with a page of detail around the part that matters. */
    static const char marker[] = "error message = '";
    const char *system = strstr(entry->desc, marker);
    const char *text = system ? system + strlen(marker) : entry->desc;
    snprintf(container->reason, sizeof container->reason, "%.*s",
             (int)strcspn(text, system ? "'" : "\n"), text);
    if (system)
        container->blame = CULPRIT_IO_FAILED;
    else if (entry->min_num == H5E_NOSPACE || entry->min_num == H5E_CANTALLOC)
        container->blame = CULPRIT_NO_MEMORY;
    return 0;
}

static herr_t remember_reason(hid_t stack, void *container)
{
    return H5Ewalk2(stack, H5E_WALK_UPWARD, take_innermost, container);
}

static void close_handle(hid_t *handle)
{
    if (*handle >= 0)
        H5Idec_ref(*handle);
}

#define HANDLE SCOPED(close_handle) hid_t

bool looks_like_hdf5(struct span head)
{
    return span_starts_with(head, "\x89HDF");
}

bool container_is_forced_to_lock(void)
{
    const struct span setting = span_of(getenv("HDF5_USE_FILE_LOCKING"));
    return span_is(setting, "TRUE") || span_is(setting, "1") || span_is(setting, "BEST_EFFORT");
}

static hid_t record_type(size_t size, const char *const *fields, size_t count, hid_t field_type)
{
    const hid_t type = H5Tcreate(H5T_COMPOUND, size);
    for (size_t i = 0; i < count; i++)
        H5Tinsert(type, fields[i], i * H5Tget_size(field_type), field_type);
    return type;
}

static hid_t element_type(enum dataset dataset)
{
    static const char *const location[] = {"file", "function", "line"};
    static const char *const tile[] = {"offset",          "first_row",  "rows",
                                       "first_component", "components", "columns"};
    static const char *const slice[] = {"start", "end"};
    static const char *const membership[] = {"changes_start", "changes_end", "edits_start",
                                             "edits_end", "versions"};
    static const char *const edit[] = {"row", "parent", "start", "length", "value"};
    static const char *const version[] = {"tests", "failing", "rows", "components", "source_lines"};
    const size_t size = dataset_layouts[dataset].element_size;
    if (dataset == DATASET_LOCATIONS)
        return record_type(size, location, COUNT_OF(location), H5T_STD_U32LE);
    if (dataset == DATASET_TILES)
        return record_type(size, tile, COUNT_OF(tile), H5T_STD_U64LE);
    if (dataset == DATASET_FAILURE_SLICES || dataset == DATASET_MEASUREMENT_SLICES)
        return record_type(size, slice, COUNT_OF(slice), H5T_STD_U64LE);
    if (dataset == DATASET_EDITS)
        return record_type(size, edit, COUNT_OF(edit), H5T_STD_U32LE);
    if (dataset == DATASET_MEMBERSHIPS)
        return record_type(size, membership, COUNT_OF(membership), H5T_STD_U64LE);
    if (dataset != DATASET_VERSIONS)
        return H5Tcopy(size == 1 ? H5T_STD_U8LE : H5T_STD_U32LE);
    const hid_t type = record_type(size, version, COUNT_OF(version), H5T_STD_U64LE);
    HANDLE pair = H5Tarray_create2(H5T_STD_U64LE, 1, (hsize_t[]){2});
    for (size_t i = 0; i < SLICED_DATASETS; i++)
        H5Tinsert(type, dataset_layouts[i].name,
                  offsetof(struct version_record, slices) + i * sizeof(struct slice), pair);
    return type;
}

static hid_t access_properties(void)
{
    const hid_t properties = H5Pcreate(H5P_FILE_ACCESS);
    /* Stores never change in place, and locks fail on some cluster file systems. */
    H5Pset_file_locking(properties, false, true);
    return properties;
}

static struct container *container_new(const char *shown, unsigned format)
{
    struct container *container = allocate_zeroed(1, sizeof *container + strlen(shown) + 1);
    if (!container)
        return NULL;
    memcpy(container->name, shown, strlen(shown) + 1);
    container->file = H5I_INVALID_HID;
    container->format = format;
    for (size_t i = 0; i < DATASETS; i++) {
        /* A large chunk holds several versions' locations, which are mostly alike. */
        const bool is_large = i == DATASET_BITS || (i == DATASET_LOCATIONS && format > 1);
        const size_t bytes = is_large ? CHUNK_BYTES_MAX : SMALL_CHUNK_BYTES;
        container->shapes[i].is_shuffled = format > 1 && dataset_layouts[i].element_size > 1;
        container->shapes[i].chunk = bytes / dataset_layouts[i].element_size;
        container->datasets[i] = H5I_INVALID_HID;
    }
    return container;
}

static culprit_status write_failure(const struct container *container, culprit_error *error)
{
    return fail(error, CULPRIT_IO_FAILED, "cannot write %s: %s", container->name,
                container->reason);
}

static bool create_dataset(struct container *container, enum dataset dataset)
{
    const hsize_t chunk = container->shapes[dataset].chunk;
    const unsigned level = COMPRESSION_LEVEL;
    HANDLE type = element_type(dataset);
    HANDLE space = H5Screate_simple(1, (hsize_t[]){0}, (hsize_t[]){H5S_UNLIMITED});
    HANDLE properties = H5Pcreate(H5P_DATASET_CREATE);
    if (H5Pset_chunk(properties, 1, &chunk) < 0 || H5Pset_obj_track_times(properties, false) < 0 ||
        (container->shapes[dataset].is_shuffled && H5Pset_shuffle(properties) < 0) ||
        H5Pset_filter(properties, ZSTD_FILTER, H5Z_FLAG_MANDATORY, 1, &level) < 0)
        return false;
    container->datasets[dataset] = H5Dcreate2(container->file, dataset_layouts[dataset].name, type,
                                              space, H5P_DEFAULT, properties, H5P_DEFAULT);
    return container->datasets[dataset] >= 0;
}

static culprit_status create_file(struct container *container, const char *path,
                                  culprit_error *error)
{
    /* The 1.10 format checksums its metadata. Without times, equal data gives equal bytes. */
    HANDLE access = access_properties();
    HANDLE creation = H5Pcreate(H5P_FILE_CREATE);
    if (H5Zregister(&zstd_filter) < 0 ||
        H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110) < 0 ||
        H5Pset_obj_track_times(creation, false) < 0)
        return write_failure(container, error);
    container->file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);

    HANDLE scalar = H5Screate(H5S_SCALAR);
    HANDLE attribute = H5Acreate2(container->file, FORMAT_ATTRIBUTE, H5T_STD_U32LE, scalar,
                                  H5P_DEFAULT, H5P_DEFAULT);
    bool created = H5Awrite(attribute, H5T_NATIVE_UINT32, &container->format) >= 0;
    for (enum dataset dataset = 0; created && dataset < REQUIRED_DATASETS; dataset++)
        created = create_dataset(container, dataset);
    return created ? CULPRIT_OK : write_failure(container, error);
}

static culprit_status check_format(struct container *container, culprit_error *error)
{
    if (H5Aexists(container->file, FORMAT_ATTRIBUTE) == 0)
        return fail_input(error,
                          "%s: an HDF5 file but not a culprit store, since / has no attribute "
                          "'" FORMAT_ATTRIBUTE "'; make a store with 'culprit import'",
                          container->name);
    HANDLE attribute = H5Aopen(container->file, FORMAT_ATTRIBUTE, H5P_DEFAULT);
    HANDLE space = H5Aget_space(attribute);
    HANDLE type = H5Aget_type(attribute);
    uint32_t format = 0;
    if (H5Sget_simple_extent_npoints(space) != 1 || H5Tget_class(type) != H5T_INTEGER ||
        H5Aread(attribute, H5T_NATIVE_UINT32, &format) < 0 || format == 0)
        return fail_input(error,
                          "%s: damaged store: cannot read /" FORMAT_ATTRIBUTE
                          "; restore it or import again",
                          container->name);
    if (format > STORE_FORMAT_NEWEST)
        return fail_input(error,
                          "%s: the store has format %u, and culprit " CULPRIT_VERSION
                          " reads up to format %d; upgrade culprit",
                          container->name, format, STORE_FORMAT_NEWEST);
    container->format = format;
    return CULPRIT_OK;
}

static bool starts_with_shuffle(hid_t properties, enum dataset dataset)
{
    unsigned element_size = 0;
    size_t count = 1;
    return H5Pget_filter2(properties, 0, NULL, &count, &element_size, 0, NULL, NULL) ==
               H5Z_FILTER_SHUFFLE &&
           element_size == dataset_layouts[dataset].element_size && element_size > 1;
}

/* Returns NULL, or a problem. Links, external storage and virtual datasets would let a file make
 * us read others, and other filters would make HDF5 load plugins. */
static const char *open_dataset(struct container *container, enum dataset dataset)
{
    const char *name = dataset_layouts[dataset].name;
    H5L_info_t link;
    if (dataset >= DATASET_CHANGED_TESTS && container->format == 1)
        return NULL;
    if (dataset >= REQUIRED_DATASETS && H5Lexists(container->file, name, H5P_DEFAULT) == 0)
        return NULL;
    if (H5Lget_info(container->file, name, &link, H5P_DEFAULT) < 0)
        return container->reason;
    if (link.type != H5L_TYPE_HARD)
        return "it is a link";
    const hid_t handle = container->datasets[dataset] =
        H5Dopen2(container->file, name, H5P_DEFAULT);
    if (handle < 0)
        return container->reason;

    HANDLE properties = H5Dget_create_plist(handle);
    HANDLE space = H5Dget_space(handle);
    HANDLE type = H5Dget_type(handle);
    HANDLE expected = element_type(dataset);
    hsize_t size, chunk;
    if (H5Pget_layout(properties) != H5D_CHUNKED || H5Pget_external_count(properties) != 0 ||
        H5Sget_simple_extent_ndims(space) != 1 ||
        H5Sget_simple_extent_dims(space, &size, NULL) < 0 ||
        H5Pget_chunk(properties, 1, &chunk) != 1 || chunk == 0 ||
        chunk > CHUNK_BYTES_MAX / dataset_layouts[dataset].element_size)
        return "it is not a one-dimensional array in small chunks";
    const bool is_shuffled = container->format > 1 && starts_with_shuffle(properties, dataset);
    if (H5Pget_nfilters(properties) != 1 + is_shuffled ||
        H5Pget_filter2(properties, is_shuffled, NULL, NULL, NULL, 0, NULL, NULL) != ZSTD_FILTER)
        return "its filter is not zstd alone";
    if (H5Tequal(type, expected) <= 0)
        return "its elements have the wrong type";

    /* A few bytes can declare petabytes, but every real chunk takes up some of the file. */
    enum { SMALLEST_FRAME = 12 };
    hsize_t file_size;
    if (H5Fget_filesize(container->file, &file_size) < 0 ||
        size / chunk > file_size / SMALLEST_FRAME)
        return "it declares more data than the file holds";
    container->shapes[dataset] =
        (struct dataset_shape){.size = size, .chunk = chunk, .is_shuffled = is_shuffled};
    return NULL;
}

static culprit_status open_file(struct container *container, const char *path, culprit_error *error)
{
    H5Zregister(&zstd_filter);
    HANDLE access = access_properties();
    container->file = H5Fopen(path, H5F_ACC_RDONLY, access);
    if (container->file < 0)
        return fail_input(error, "%s: damaged or truncated store: %s; restore it or import again",
                          container->name, container->reason);
    TRY(check_format(container, error));
    for (enum dataset dataset = 0; dataset < DATASETS; dataset++) {
        const char *problem = open_dataset(container, dataset);
        if (problem)
            return fail_input(error, "%s: damaged store: /%s: %s; restore it or import again",
                              container->name, dataset_layouts[dataset].name, problem);
    }
    return CULPRIT_OK;
}

/* A call that the system failed says nothing about the file, whatever its caller concluded. */
static culprit_status place_blame(const struct container *container, culprit_status status,
                                  culprit_error *error)
{
    if (status != CULPRIT_BAD_INPUT || container->blame == CULPRIT_BAD_INPUT)
        return status;
    return fail(error, container->blame, "cannot read %s: %s", container->name, container->reason);
}

/* A format is given only to create the file. */
static culprit_status begin(struct container **out, const char *path, const char *shown,
                            unsigned format, culprit_error *error)
{
    SCOPED(container_drop) struct container *container = container_new(shown, format);
    TRY_MEMORY(container, error);
    culprit_status status;
    WITH_HDF5(container, status = (format ? create_file : open_file)(container, path, error))
    TRY(place_blame(container, status, error));
    *out = TAKE(container);
    return CULPRIT_OK;
}

culprit_status container_create(struct container **out, const char *path, const char *shown,
                                unsigned format, culprit_error *error)
{
    return begin(out, path, shown, format, error);
}

culprit_status container_open(struct container **out, const char *path, const char *shown,
                              culprit_error *error)
{
    return begin(out, path, shown, 0, error);
}

const char *container_name(const struct container *container)
{
    return container->name;
}

unsigned container_format(const struct container *container)
{
    return container->format;
}

struct dataset_shape container_shape(const struct container *container, enum dataset dataset)
{
    return container->shapes[dataset];
}

static bool append_chunk(struct container *container, enum dataset dataset, hsize_t size,
                         const struct buffer *packed)
{
    if (container->datasets[dataset] < 0 && !create_dataset(container, dataset))
        return false;
    const hid_t handle = container->datasets[dataset];
    const hsize_t start = container->shapes[dataset].size;
    return H5Dset_extent(handle, &size) >= 0 &&
           H5Dwrite_chunk(handle, H5P_DEFAULT, 0, &start, packed->size, packed->data) >= 0;
}

culprit_status container_append(struct container *container, enum dataset dataset,
                                uint64_t elements, const struct buffer *packed,
                                culprit_error *error)
{
    const hsize_t size = container->shapes[dataset].size + elements;
    bool written;
    WITH_HDF5(container, written = append_chunk(container, dataset, size, packed))
    container->shapes[dataset].size = size;
    return written ? CULPRIT_OK : write_failure(container, error);
}

static culprit_status read_chunk(const struct container *container, enum dataset dataset,
                                 hsize_t start, struct buffer *packed, culprit_error *error)
{
    const hid_t handle = container->datasets[dataset];
    hsize_t size = 0;
    if (H5Dget_chunk_storage_size(handle, &start, &size) < 0 || size == 0)
        return fail_input(error, "%s", container->reason[0] ? container->reason : "it is missing");
    if (size > ZSTD_compressBound(CHUNK_BYTES_MAX))
        return fail_input(error, "it is too large");
    packed->size = 0;
    TRY_MEMORY(buffer_reserve(packed, size), error);
    uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
    const herr_t result = H5Dread_chunk2(handle, H5P_DEFAULT, &start, &skipped_filters,
                                         packed->data, &(size_t){size});
#else
    const herr_t result =
        H5Dread_chunk(handle, H5P_DEFAULT, &start, &skipped_filters, packed->data);
#endif
    if (result < 0 || skipped_filters)
        return fail_input(error, "%s", result < 0 ? container->reason : "it is not compressed");
    packed->size = size;
    return CULPRIT_OK;
}

culprit_status container_read(const struct container *container, enum dataset dataset,
                              uint64_t chunk, struct buffer *packed, culprit_error *error)
{
    struct container *locked = (struct container *)container; /* only its reason changes */
    const hsize_t start = chunk * container->shapes[dataset].chunk;
    culprit_status status;
    WITH_HDF5(locked, status = place_blame(
                          container, read_chunk(container, dataset, start, packed, error), error))
    return status;
}

static bool close_handles(struct container *container)
{
    bool closed = true;
    for (size_t i = 0; i < DATASETS; i++) {
        closed &= container->datasets[i] < 0 || H5Dclose(container->datasets[i]) >= 0;
        container->datasets[i] = H5I_INVALID_HID;
    }
    closed &= container->file < 0 || H5Fclose(container->file) >= 0;
    container->file = H5I_INVALID_HID;
    return closed;
}

culprit_status container_finish(struct container *container, culprit_error *error)
{
    bool closed;
    WITH_HDF5(container, closed = close_handles(container))
    return closed ? CULPRIT_OK : write_failure(container, error);
}

void container_free(struct container *container)
{
    if (!container)
        return;
    WITH_HDF5(container, close_handles(container))
    free(container);
}
