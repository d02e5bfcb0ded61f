/* What every study starts with: its input, checked and opened, and the files that it will write. */
#pragma once

#include "base/options.h"
#include "io/corpus/corpus.h"
#include "io/files/outputs.h"
#include "io/table/sink.h"

#include <culprit/study.h>

struct study {
    culprit_context *context;
    culprit_input input;
    culprit_error *error; /* never NULL, since readers build on their callees' messages */

    /* Set from the input. A study may change these before it opens the corpus. */
    struct corpus_options reading;
    bool can_rank_by_best_line;

    culprit_corpus *corpus;
    struct outputs outputs;
    size_t skipped; /* inputs and versions that could not be read, with `keep_going` */

    struct job job;
    atomic_bool has_dropped;   /* a test or a component, by a glob */
    char *source_root;         /* see version_sources.h */
    atomic_bool lacks_sources; /* of some version whose evidence was weighed */
    culprit_error unwanted_error;
};

/* Checks the input's options, and starts the job. The study must then stay where it is. */
MUST_CHECK culprit_status study_begin(struct study *study, culprit_context *context,
                                      const culprit_input *input, culprit_error *error);
void study_release(struct study *study);

#define SCOPED_STUDY(name) SCOPED(study_release) struct study name = {0}

/* Notes a file that the study will replace, which no input may then be. The path may be NULL. */
MUST_CHECK culprit_status study_add_output(struct study *study, const char *path);
MUST_CHECK culprit_status study_check_inputs(const struct study *study, culprit_list paths);

/* sink_init(), and study_add_output() for its file. */
MUST_CHECK culprit_status study_add_sink(struct study *study, struct sink *sink,
                                         struct destination destination, bool is_ranking);

MUST_CHECK culprit_status study_open_corpus(struct study *study);

/* For the end of a study that has seen all its versions. */
void study_warn_of_idle_options(const struct study *study);

/* For a version that is loaded by itself. A visit says them unasked. */
void say_warnings_of(const culprit_spectrum *spectrum);

/* The `consume` and `release` of a visitor whose job is a sink, and whose result is a piece. */
culprit_status take_piece(void *sink, size_t index, void *piece, culprit_error *error);
void release_piece(void *piece);

/* An option, for refusing one that would do nothing. */
struct setting {
    const char *name;
    bool is_given;
};

/* NULL if none is given. */
const char *first_given(const struct setting *settings, size_t count);

/* Of the input's options: those that change what a version holds, or else any but the paths. */
const char *input_changes_versions(const culprit_input *input);
const char *input_first_given(const culprit_input *input);

static inline uint64_t seed_or_default(const uint64_t *seed)
{
    return seed ? *seed : 1;
}
