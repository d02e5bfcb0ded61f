#include "collect/strategies/plain.h"

#include "collect/strategies/spectra.h"

culprit_status plain_collect(struct plain_run *run, const struct plan *plan, culprit_error *error)
{
    TRY(subject_build(&run->build, run->subject, plan, error));
    job_begin_stage(0, 1);
    TRY(subject_run_all(&run->outcomes, run->subject, run->build, error));
    return subject_review(run->subject, &run->outcomes, error);
}

void plain_release(struct plain_run *run)
{
    outcomes_release(&run->outcomes);
    build_free(TAKE(run->build));
}

culprit_status plain_make_spectrum(culprit_spectrum **out, const struct plain_run *run,
                                   const struct components *components, const char *name,
                                   const char *program, culprit_error *error)
{
    SCOPED(culprit_builder_drop) culprit_builder *builder = NULL;
    TRY(begin_spectrum(&builder, components, session_of(run->subject)->context, name, program,
                       error));
    TRY(add_outcomes(builder, components, &run->subject->suite, &run->outcomes, error));
    return finish_spectrum(out, builder, error);
}

culprit_status plain_store(culprit_writer *writer, const struct plain_run *run, unsigned criteria,
                           const char *program, culprit_error *error)
{
    for (enum criterion criterion = 0; criterion < CRITERIA; criterion++) {
        if (!(criteria & ONLY(criterion)))
            continue;
        SCOPED_COMPONENTS(components);
        TRY(subject_components(&components, run->subject, run->build, criterion, error));
        if (!components.all.count)
            session_warn(session_of(run->subject), "the program has no %s probes",
                         criterion_names[criterion]);
        SCOPED_FREE char *name = name_version(program, criteria, criterion);
        TRY_MEMORY(name, error);
        SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
        TRY(plain_make_spectrum(&spectrum, run, &components, name, program, error));
        if (run->measure)
            TRY(run->measure(run->data, spectrum, run, &components, error));
        TRY(culprit_writer_add(writer, spectrum, error));
    }
    return CULPRIT_OK;
}
