#include "io/corpus/load.h"

#include "engine/spectrum/warnings.h"
#include "io/read/version.h"

culprit_status corpus_load(culprit_spectrum **out, const culprit_corpus *corpus, size_t index,
                           bool with_names, culprit_error *error)
{
    const struct entry *entry = &corpus->entries.items[index];
    const struct reshaping *reshaping = &corpus->options.reshaping;
    with_names |= corpus->truth || reshaping_is_needed(reshaping);
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    if (entry->store)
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
    TRY(spectrum_reshape(&spectrum, reshaping, error));
    TRY(warn_if_none_passed(spectrum, error));
    *out = TAKE(spectrum);
    return CULPRIT_OK;
}
