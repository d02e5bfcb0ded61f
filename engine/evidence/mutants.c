/* A line is suspicious if changing it makes failing tests pass, and more so if that breaks no other
 * test. The first alone is what a missing guard gives: forcing a condition mends the failing test,
 * and breaks those that need the other way. */
#include "engine/evidence/features.h"

static double scale(uint32_t millionths)
{
    return MIN(millionths / MILLIONTHS, 1);
}

static bool measure_mended(float *values, const struct candidates *candidates)
{
    take_measurements(values, candidates, MEASURE_MENDED, scale);
    return true;
}

static bool measure_repair(float *values, const struct candidates *candidates)
{
    take_measurements(values, candidates, MEASURE_REPAIR, scale);
    return true;
}

const struct feature feature_mended = {
    .name = "mended",
    .meaning = "the share of the failing tests that a mutant of it mends",
    .prior = 1,
    .measure = measure_mended,
    .reason = "a mutant mends failing tests",
};

const struct feature feature_repair = {
    .name = "repair",
    .meaning = "how nearly a mutant of it mends all the failing tests and breaks no others",
    .prior = 3,
    .measure = measure_repair,
};
