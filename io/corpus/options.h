/* Which versions a corpus takes from its inputs, and how they are read. */
#pragma once

#include "engine/spectrum/reshape.h"
#include "io/read/verdicts/verdict.h"

/* One of `count` runs of neighbouring versions, of about equal cost. A count of 0 means all. */
struct shard {
    uint32_t index, count;
};

/* A version goes to the shard that the middle of its cost falls in. */
static inline bool shard_has(struct shard shard, uint64_t cost_before, uint64_t cost,
                             uint64_t total)
{
    const double middle = ((double)cost_before + (double)cost / 2) / (double)total;
    return !shard.count || MIN((uint32_t)(middle * shard.count), shard.count - 1) == shard.index;
}

/* The versions that were chosen, before any went to other shards. */
struct corpus_identity {
    size_t versions;
    uint32_t hash; /* of their names */
};

struct corpus_options {
    const culprit_spectrum *const *spectra; /* inputs besides the paths, ended by NULL; or NULL */
    struct shard shard;
    const char *const *patterns; /* globs that pick versions; with none, all are taken */
    size_t pattern_count;
    const char *input_format; /* NULL: tell it by content */
    const char *const *verdict_paths;
    size_t verdict_count;
    enum fail_value fail_value;
    const char *truth_path;    /* a folder of Defects4J ground truth, or NULL */
    const char *failures_path; /* a folder of failures' messages, or NULL */
    bool has_fault_for_each_line;
    const char *source_root; /* in which functions and statements are found; or NULL */
    struct reshaping reshaping;
    /* Fills in a version's supplement, on any thread. May be NULL. */
    culprit_status (*supplement)(const void *files, culprit_spectrum *spectrum,
                                 culprit_error *error);
    const void *supplement_files;
    const char *output_path; /* passed over in folders, since it is about to be replaced */

    /* With keep_going, an input or version that cannot be read goes to on_skip instead of failing.
     */
    bool keep_going;
    void (*on_skip)(void *data, const char *version, const culprit_error *reason);
    void (*on_warning)(void *data, const char *version, const char *message);
    void *data;
};
