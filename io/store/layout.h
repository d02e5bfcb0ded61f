/* The store's datasets and records. docs/store.md is the specification. */
#pragma once

#include "engine/spectrum/spectrum.h"

enum { ZSTD_FILTER = 32015 };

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
    REQUIRED_DATASETS, /* a store has those below only if it needs them */
    DATASET_FAILURES = REQUIRED_DATASETS,
    DATASET_FAILURE_SLICES,
    DATASET_MEASUREMENTS,
    DATASET_MEASUREMENT_SLICES,
    DATASET_CHANGED_TESTS, /* this and the rest are not in format 1 */
    DATASET_CHANGED_ROWS,
    DATASET_EDITS,
    DATASET_MEMBERSHIPS,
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

/* A version's place in its family. */
struct membership {
    struct slice changes; /* of the changed tests, and of their rows */
    struct slice edits;
    uint64_t versions; /* in the family */
};

struct dataset_layout {
    const char *name;
    size_t element_size;
};

extern const struct dataset_layout dataset_layouts[DATASETS];

/* HDF5's shuffle puts the first bytes of all elements first, then their second bytes, and so on.
 * Small and slowly rising numbers then compress to a fraction. These go to it and back. */
void shuffle_bytes(char *restrict out, const char *restrict elements, size_t count,
                   size_t element_size);
void unshuffle_bytes(char *restrict elements, const char *restrict in, size_t count,
                     size_t element_size);

/* Appends FILE:LINE, which is the name of most components. False if it has no file. */
bool put_place_name(struct buffer *out, const culprit_spectrum *spectrum, size_t component);
