/* A spectrum's rows, read back from its tiles within the memory budget. */
#pragma once

#include "engine/spectrum/spectrum.h"

typedef culprit_status row_function(void *job, uint32_t number, const uint64_t *row,
                                    culprit_error *error);

/* Calls back with each test's number and row, in order. */
MUST_CHECK culprit_status spectrum_each_test(const culprit_spectrum *spectrum, row_function *visit,
                                             void *job, culprit_error *error);

/* Likewise for the listed rows, with their positions in the list. NULL lists them all. */
MUST_CHECK culprit_status spectrum_each_row(const culprit_spectrum *spectrum, const uint32_t *rows,
                                            size_t count, row_function *visit, void *job,
                                            culprit_error *error);

/* Works out each row's hash from the tiles. The caller frees *out. */
MUST_CHECK culprit_status spectrum_hash_rows(struct row_hash **out,
                                             const culprit_spectrum *spectrum,
                                             culprit_error *error);

/* For code that reads tiles as they are: a spectrum whose tiles hold just its rows, in order. */
struct own_tiles {
    const culprit_spectrum *spectrum; /* the original, or the copy */
    culprit_spectrum *copy;           /* it has a matrix and nothing else */
};

/* A copy that is only looked through has short bands, which take little memory. One that is written
 * out has the usual ones, so that its bytes do not depend on where the version came from. */
enum bands { BANDS_SHORT, BANDS_USUAL };

MUST_CHECK culprit_status own_tiles_init(struct own_tiles *own, const culprit_spectrum *spectrum,
                                         enum bands bands, culprit_error *error);

static inline void own_tiles_release(struct own_tiles *own)
{
    culprit_spectrum_free(own->copy);
}

#define SCOPED_OWN_TILES(name) SCOPED(own_tiles_release) struct own_tiles name = {0}
