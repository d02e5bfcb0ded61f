#include "io/store/layout.h"

#include "io/write/number.h"

const struct dataset_layout dataset_layouts[DATASETS] = {
    [DATASET_VERSION_NAMES] = {"version_names", 1},
    [DATASET_LABELS] = {"labels", 1},
    [DATASET_TEST_ROWS] = {"test_rows", sizeof(uint32_t)},
    [DATASET_TEST_FAILED] = {"test_failed", 1},
    [DATASET_TEST_NAMES] = {"test_names", 1},
    [DATASET_COMPONENT_NAMES] = {"component_names", 1},
    [DATASET_LOCATIONS] = {"locations", sizeof(struct location)},
    [DATASET_LOCATION_NAMES] = {"location_names", 1},
    [DATASET_FAULT_COMPONENTS] = {"fault_components", sizeof(uint32_t)},
    [DATASET_FAULT_LABELS] = {"fault_labels", 1},
    [DATASET_TILES] = {"tiles", sizeof(struct tile)},
    [DATASET_BITS] = {"bits", 1},
    [DATASET_VERSIONS] = {"versions", sizeof(struct version_record)},
    [DATASET_FAILURES] = {"failures", 1},
    [DATASET_FAILURE_SLICES] = {"failure_slices", sizeof(struct slice)},
    [DATASET_CHANGED_TESTS] = {"changed_tests", sizeof(uint32_t)},
    [DATASET_CHANGED_ROWS] = {"changed_rows", sizeof(uint32_t)},
    [DATASET_EDITS] = {"edits", sizeof(struct cell_edit)},
    [DATASET_MEMBERSHIPS] = {"memberships", sizeof(struct membership)},
    [DATASET_MEASUREMENTS] = {"measurements", 1},
    [DATASET_MEASUREMENT_SLICES] = {"measurement_slices", sizeof(struct slice)},
};

void shuffle_bytes(char *restrict out, const char *restrict elements, size_t count,
                   size_t element_size)
{
    for (size_t at = 0; at < element_size; at += 4, out += 4 * count)
        for (size_t i = 0; i < count; i++)
            for (size_t byte = 0; byte < 4; byte++)
                out[byte * count + i] = elements[i * element_size + at + byte];
}

/* Elements are made of 32-bit words. With a constant stride, the loop is vectorized. */
static inline void unshuffle_words(char *restrict elements, const char *restrict in, size_t count,
                                   size_t stride)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < 4; byte++)
            elements[i * stride + byte] = in[byte * count + i];
}

void unshuffle_bytes(char *restrict elements, const char *restrict in, size_t count,
                     size_t element_size)
{
    if (element_size == 4) {
        unshuffle_words(elements, in, count, 4);
        return;
    }
    for (size_t at = 0; at < element_size; at += 4)
        unshuffle_words(elements + at, in + at * count, count, element_size);
}

bool put_place_name(struct buffer *out, const culprit_spectrum *spectrum, size_t component)
{
    const struct location *location = &spectrum->locations.items[component];
    if (location->file == NO_INDEX)
        return false;
    const struct span file = names_span(&spectrum->location_names, location->file);
    char digits[NUMBER_BYTES];
    buffer_append(out, file.data, file.size);
    buffer_append_char(out, ':');
    buffer_append(out, digits, print_count(digits, location->line));
    return true;
}
