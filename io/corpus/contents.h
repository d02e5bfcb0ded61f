/* What an open corpus holds. */
#pragma once

#include "io/corpus/options.h"
#include "io/read/failures.h"
#include "io/read/origin.h"
#include "io/read/truth.h"
#include "io/store/store.h"

struct entry {
    const char *name;
    const culprit_spectrum *lent; /* or else: */
    const struct origin *origin;  /* or else: */
    const struct store *store;
    size_t index;

    /* Guesses, for scheduling. Cost is in bytes to be read. */
    uint64_t cost, cells, components;
};

static inline const char *entry_path(const struct entry *entry)
{
    if (entry->lent)
        return "the spectra in memory";
    return entry->store ? store_name(entry->store) : entry->origin->file->path;
}

struct culprit_corpus {
    culprit_context *context;
    struct corpus_options options;
    struct tree tree;
    struct truth *truth;
    struct failure_folder *failures;
    VECTOR(struct origin) origins;
    struct store_cache stores;
    const struct file *passed_over; /* the store at options.output_path, if a folder held it */
    struct names stored_names;
    VECTOR(struct entry) entries;
    struct corpus_identity identity;
    void *owned;
    void (*release_owned)(void *owned);
};
