/* Turning rows into tiles. */
#pragma once

#include "engine/spectrum/spectrum.h"

/* How many rows make a band. It depends on the width alone, so that a store's bytes are the same
 * on every machine and under every budget. */
size_t band_height(size_t components);

/* Gives a spectrum an empty spool to take its tiles. */
MUST_CHECK culprit_status bands_begin(culprit_spectrum *spectrum, culprit_error *error);

/* Appends a band whose rows are the last `count` of spectrum->rows. */
MUST_CHECK culprit_status bands_append(culprit_spectrum *spectrum, const uint64_t *const *rows,
                                       size_t count, culprit_error *error);

/* Rows that wait to become a band. It starts with its first two fields set. */
struct open_band {
    size_t components, height;
    size_t rows;
    VECTOR(uint64_t) words;
};

MUST_CHECK culprit_status open_band_add(struct open_band *band, const uint64_t *row,
                                        culprit_error *error);

static inline bool open_band_is_full(const struct open_band *band)
{
    return band->rows == band->height;
}

/* Appends its rows, if it has any, to a spectrum's rows and tiles. It is then empty. */
MUST_CHECK culprit_status open_band_close(struct open_band *band, culprit_spectrum *spectrum,
                                          culprit_error *error);

static inline void open_band_release(struct open_band *band)
{
    free(band->words.items);
}
