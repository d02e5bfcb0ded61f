/* Plain C, for any machine. */
#include "kernels/lanes.h"
#include "kernels/scalar.h"
#include "kernels/transpose.h"

const struct kernel kernel_portable = {
    .name = "portable",
    .count = scalar_count,
    .count_sparse = scalar_count_sparse,
    .words_per_sparse = 1,
    .count_row = scalar_count_row,
    .parse_cells = scalar_parse_cells,
    .pack_cells = scalar_pack_cells,
    .transpose = generic_transpose,
    .lanes = generic_lanes,
    .census = generic_census,
};
