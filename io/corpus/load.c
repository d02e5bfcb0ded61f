#include "io/corpus/load.h"

#include "engine/spectrum/loan.h"
#include "engine/spectrum/warnings.h"
#include "io/read/source/locating.h"
#include "io/read/version.h"

culprit_status corpus_load(culprit_spectrum **out, const culprit_corpus *corpus, size_t index,
                           bool with_names, culprit_error *error)
{
    const struct entry *entry = &corpus->entries.items[index];
    const struct reshaping *reshaping = &corpus->options.reshaping;
    with_names |= corpus->truth || corpus->options.source_root || corpus->options.supplement ||
                  reshaping_is_needed(reshaping);
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    if (entry->lent)
        TRY(spectrum_lend(&spectrum, corpus->context, entry->lent, error));
    else if (entry->store)
        TRY(store_load(&spectrum, entry->store, entry->index, with_names, error));
    else
        TRY(origin_read(&spectrum, corpus->context, entry->origin, error));
    if (corpus->truth)
        TRY(truth_apply(corpus->truth, spectrum, error));
    const struct file *failures =
        corpus->failures ? failure_folder_find(corpus->failures, spectrum->name) : NULL;
    if (failures && with_names) {
        SCOPED_STREAM(stream);
        TRY(stream_open(&stream, corpus->context, failures, error));
        TRY(failures_read(spectrum, stream, error));
    }
    if (corpus->options.has_fault_for_each_line)
        TRY(faults_split_by_line(&spectrum->faults, error));
    if (corpus->options.source_root)
        TRY(locate_in_sources(spectrum, corpus->options.source_root, error));
    TRY(spectrum_reshape(&spectrum, reshaping, error));
    if (corpus->options.supplement)
        TRY(corpus->options.supplement(corpus->options.supplement_files, spectrum, error));
    TRY(warn_if_none_passed(spectrum, error));
    *out = TAKE(spectrum);
    return CULPRIT_OK;
}
