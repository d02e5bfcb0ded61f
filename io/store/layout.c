#include "io/store/layout.h"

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
};
