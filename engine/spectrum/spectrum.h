/* A spectrum is its distinct coverage rows, plus each test's row and verdict. */
#pragma once

#include "base/names.h"
#include "engine/spectrum/cell_edits.h"
#include "engine/spectrum/measurements.h"
#include "engine/spectrum/row_hash.h"
#include "engine/spectrum/supplement.h"
#include "engine/spectrum/tile.h"

#define NO_INDEX UINT32_MAX

/* `file` and `function` index the spectrum's location_names, or are NO_INDEX. */
struct location {
    uint32_t file, function, line;
};

struct fault_place {
    uint32_t component, fault;
};

/* The known faults as they were given, one entry for each place, and an index made from that. A
 * place that stands in for a faulty line, as for one that was omitted, has that line's name. */
struct faults {
    VECTOR(uint32_t) components; /* NO_INDEX outside the spectrum */
    struct names names, ids;

    uint32_t count;                    /* different ids */
    uint32_t missing;                  /* of those, the ones with no place in the spectrum */
    VECTOR(struct fault_place) places; /* those inside it: sorted, without repeats */
};

/* What dynamic code coverage took, beside a plain run. A hit is a probe that a test ran. */
struct zoom_figures {
    uint64_t components, hits, runs, pruned_faults;
    uint64_t plain_components, plain_hits, plain_runs;
};

struct culprit_spectrum {
    culprit_context *context;
    char *name, *program, *criterion;
    uint64_t source_lines; /* 0 if unknown */
    uint32_t tests, failing, rows, components;

    VECTOR(uint32_t) test_rows; /* rows are numbered in order of first appearance */
    VECTOR(uint8_t) test_failed;
    VECTOR(struct tile) tiles;
    struct tile_source *source;
    struct row_hash *row_hashes; /* of each row; NULL if they are not known */

    /* The tiles of a stored version may be those of its family, which hold `tiled_rows`. This then
     * says where each of its own rows is among those, or its parent if it has edits. Otherwise it
     * is NULL. */
    uint32_t *row_places;
    uint32_t tiled_rows;
    cell_edit_list edits;

    /* Each of these is complete or empty. */
    struct names test_names, component_names;
    VECTOR(struct location) locations;

    struct names location_names;
    struct faults faults;
    struct names failures; /* in pairs: a test's name, and then its message and stack */
    struct measurements measurements;
    struct supplement supplement;
    struct names warnings;
    size_t unstored_warnings; /* the last of those, which engine/spectrum/warnings.h added */

    /* Set when functions or files are ranked by their best line. `groups` has no matrix. */
    culprit_spectrum *groups;
    uint32_t *group_of;
    bool has_groups_for_components; /* functions or files, each located at its first line */

    bool is_loan; /* see loan.h */

    struct zoom_figures zoom; /* zeros, unless it is the report of a replay */
};

DEFINE_DROP(culprit_spectrum, culprit_spectrum)

/* An empty spectrum with a name. NULL if memory ran out. */
MUST_CHECK culprit_spectrum *spectrum_new(culprit_context *context, const char *name);

/* The spectrum whose components appear in a ranking. */
static inline const culprit_spectrum *spectrum_as_ranked(const culprit_spectrum *spectrum)
{
    return spectrum->groups ? spectrum->groups : spectrum;
}

static inline uint64_t spectrum_cells(const culprit_spectrum *spectrum)
{
    return (uint64_t)spectrum->rows * spectrum->components;
}

static inline uint32_t spectrum_row_place(const culprit_spectrum *spectrum, uint32_t row)
{
    return spectrum->row_places ? spectrum->row_places[row] : row;
}

/* A component's name. One without is called by its number from 1, written into `spare`. */
enum { SPARE_NAME_BYTES = 12 };
struct span spectrum_component_label(const culprit_spectrum *spectrum, size_t component,
                                     char spare[SPARE_NAME_BYTES]);
struct span spectrum_test_label(const culprit_spectrum *spectrum, size_t test,
                                char spare[SPARE_NAME_BYTES]);

/* Where a component is in the source. Unknown parts are empty, or 0. */
struct source_location {
    struct span file, function;
    uint32_t line;
};

/* From a name such as a.c:7 or shop.Cart#7. It may build the result in `spare`. */
struct source_location locate_by_name(struct span name, struct buffer *spare);

/* Without a stored location this reads the name, and may build the result in `spare`. */
struct source_location spectrum_locate(const culprit_spectrum *spectrum, size_t component,
                                       struct buffer *spare);

MUST_CHECK culprit_status faults_add(struct faults *faults, uint32_t component, struct span name,
                                     struct span id, culprit_error *error);

/* Brings the index up to date with the entries. */
MUST_CHECK culprit_status faults_index(struct faults *faults, culprit_error *error);

/* Makes a fault of each name that the entries have. */
MUST_CHECK culprit_status faults_split_by_line(struct faults *faults, culprit_error *error);
void faults_release(struct faults *faults);

/* Zooming leaves out columns, so which of its tests are distinct means nothing. */
#define ZOOMED_CRITERION "dcc"

static inline bool spectrum_is_zoomed(const culprit_spectrum *spectrum)
{
    return span_is(span_of(spectrum->criterion), ZOOMED_CRITERION);
}
