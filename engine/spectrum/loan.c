#include "engine/spectrum/loan.h"

static culprit_status copy_locations(culprit_spectrum *loan, const culprit_spectrum *owner,
                                     culprit_error *error)
{
    for (size_t c = 0; c < owner->locations.count; c++)
        TRY_MEMORY(vector_push(&loan->locations, owner->locations.items[c]), error);
    TRY_MEMORY(names_add_all(&loan->location_names, &owner->location_names), error);
    return CULPRIT_OK;
}

culprit_status spectrum_lend(culprit_spectrum **out, culprit_context *context,
                             const culprit_spectrum *owner, culprit_error *error)
{
    SCOPED(culprit_spectrum_drop) culprit_spectrum *loan = allocate_copy(owner, 1, sizeof *owner);
    TRY_MEMORY(loan, error);
    loan->is_loan = true;
    loan->context = context;
    loan->faults = (struct faults){0};
    loan->measurements = (struct measurements){0};
    loan->failures = loan->warnings = loan->location_names = (struct names){0};
    memset(&loan->locations, 0, sizeof loan->locations);
    loan->groups = NULL;
    loan->group_of = NULL;

    TRY(copy_locations(loan, owner, error));
    TRY_MEMORY(names_add_all(&loan->failures, &owner->failures), error);
    TRY_MEMORY(names_add_all(&loan->warnings, &owner->warnings), error);
    for (size_t i = 0; i < owner->measurements.all.count; i++)
        TRY_MEMORY(measurements_add(&loan->measurements, owner->measurements.all.items[i],
                                    names_span(&owner->measurements.notes, i)),
                   error);
    const struct faults *faults = &owner->faults;
    for (size_t i = 0; i < faults->components.count; i++)
        TRY(faults_add(&loan->faults, faults->components.items[i], names_span(&faults->names, i),
                       names_span(&faults->ids, i), error));
    TRY(faults_index(&loan->faults, error));
    *out = TAKE(loan);
    return CULPRIT_OK;
}
