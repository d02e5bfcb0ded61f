/* The store's datasets and records. docs/store.md is the specification. */
#pragma once

#include "engine/spectrum/spectrum.h"

enum { STORE_FORMAT = 1, ZSTD_FILTER = 32015 };

/* Each is one array that all versions share, since a group for each costs ten times as much. */
enum dataset {
    DATASET_VERSION_NAMES,
    DATASET_LABELS,
    DATASET_TEST_ROWS,
    DATASET_TEST_FAILED,
    DATASET_TEST_NAMES,
    DATASET_COMPONENT_NAMES,
    DATASET_LOCATIONS,
    DATASET_LOCATION_NAMES,
    DATASET_FAULT_COMPONENTS,
    DATASET_FAULT_LABELS,
    DATASET_TILES,
    SLICED_DATASETS, /* a version's record has a slice of each of those above */
    DATASET_BITS = SLICED_DATASETS,
    DATASET_VERSIONS,
    REQUIRED_DATASETS, /* a store has those below only if it has a failure's message */
    DATASET_FAILURES = REQUIRED_DATASETS,
    DATASET_FAILURE_SLICES,
    DATASETS
};

_Static_assert((int)DATASETS <= (int)WORKSPACE_PAGES, "each dataset needs a page of its own");

enum {
    /* Two of the largest tiles, and small enough to stay in L2 between decoding and counting. */
    CHUNK_BYTES_MAX = 2 * TILE_BYTES_MAX,
    SMALL_CHUNK_BYTES = 64 * 1024,
};

struct slice {
    uint64_t start, end;
};

struct version_record {
    uint64_t tests, failing, rows, components, source_lines;
    struct slice slices[SLICED_DATASETS];
};

struct dataset_layout {
    const char *name;
    size_t element_size;
};

extern const struct dataset_layout dataset_layouts[DATASETS];
