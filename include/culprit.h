/* culprit: spectrum-based fault localization.
 *
 * A spectrum says which tests ran which components (lines, branches, functions) and which tests
 * failed. Build one or load one, count it, then rank its components with a formula:
 *
 *     builder or corpus -> spectrum -> counts -> ranking or evaluation
 *                             '-> writer -> store
 *
 * Errors.    A function that can fail returns a status. Unless that is CULPRIT_OK, it has filled
 *            `error` (which may be NULL) and left its out-parameters alone. The library never
 *            prints or exits. Any other NULL is CULPRIT_BAD_ARGUMENT, unless the function says
 *            what it means. A function that cannot fail gives 0 or NULL for a NULL object.
 * Paths.     A relative path starts from the working folder as it was when you passed the path.
 * Ownership. An out-parameter hands over an object for you to free. A returned pointer is lent for
 *            as long as its object lives. Every _free function accepts NULL. Strings that you pass
 *            in are copied. A context must outlive everything made from it.
 * Threads.   Calls spread their own work over the context's threads. Any number of your threads
 *            may share a context and any object passed as const. Other objects belong to one
 *            thread at a time.
 * Forks.     A child process may use the library. It may also use objects from before the fork, if
 *            no other thread was in a call on their context; but leave a writer to the parent.
 * Growth.    Structs that begin with `size` may gain fields. Start from their initializer.
 */
#ifndef CULPRIT_H
#define CULPRIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define CULPRIT_API __attribute__((visibility("default")))
#define CULPRIT_CHECK __attribute__((warn_unused_result))
#else
#define CULPRIT_API
#define CULPRIT_CHECK
#endif

#define CULPRIT_VERSION "0.1.0"

/* The version of the library in use, which may be newer than CULPRIT_VERSION. */
CULPRIT_API const char *culprit_version(void);

/* Strings, and then a NULL. A list that is itself NULL is empty. */
typedef const char *const *culprit_list;

/* ---- Errors ---- */

typedef enum culprit_status {
    CULPRIT_OK = 0,
    CULPRIT_BAD_ARGUMENT = 1, /* the caller asked for something impossible */
    CULPRIT_BAD_INPUT = 2,    /* a file is malformed, damaged or of an unknown kind */
    CULPRIT_IO_FAILED = 3,
    CULPRIT_NO_MEMORY = 4,
    CULPRIT_OVER_LIMIT = 5,
    CULPRIT_CANCELLED = 6 /* on_progress returned false */
} culprit_status;

typedef struct culprit_error {
    culprit_status status;
    char message[2044]; /* names the file, the place and the remedy */
} culprit_error;

/* ---- Context: the threads, memory and kernel to use. None of them changes a result. ---- */

typedef struct culprit_context culprit_context;

typedef enum culprit_message_kind {
    CULPRIT_NOTE = 0,    /* what was done or left out */
    CULPRIT_WARNING = 1, /* a reason to doubt the result */
    CULPRIT_PROBLEM = 2, /* one of several failures, which the study's error then sums up */
    /* The path of a file that is about to be filled, and then renamed to be the output. A handler
     * of a fatal signal may remove it. */
    CULPRIT_PARTIAL_FILE = 3
} culprit_message_kind;

typedef struct culprit_options {
    size_t size;
    uint64_t memory;    /* bytes, beyond which matrices spill to $TMPDIR; 0: half of what we have */
    const char *kernel; /* "portable", "popcnt", "avx2", "avx512" or "neon"; NULL: the fastest */
    uint32_t threads;   /* 0: one per core that the process may use */
    uint32_t pin_threads; /* nonzero: long jobs may bind OpenMP's threads to cores, yours too */

    /* A study (culprit/study.h) calls these on the thread that called it. Either may be NULL.
     * `fraction` grows from 0, and is 1 once only the output is left. Return false to cancel. */
    bool (*on_progress)(void *data, double fraction);
    void (*on_message)(void *data, culprit_message_kind kind, const char *text);
    void *data;

    uint64_t store_format; /* in which stores are written, 1 or 2; 0: the newest */
} culprit_options;

/* clang-format off */
#define CULPRIT_OPTIONS_INIT {sizeof(culprit_options), 0, NULL, 0, 0, NULL, NULL, NULL, 0}
/* clang-format on */

/* `options` may be NULL. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_context_new(culprit_context **out,
                                                             const culprit_options *options,
                                                             culprit_error *error);
CULPRIT_API void culprit_context_free(culprit_context *context);

/* ---- Spectrum: one version of one program. Immutable. ---- */

typedef struct culprit_spectrum culprit_spectrum;

CULPRIT_API const char *culprit_spectrum_name(const culprit_spectrum *spectrum);
CULPRIT_API size_t culprit_spectrum_tests(const culprit_spectrum *spectrum);
CULPRIT_API size_t culprit_spectrum_failing(const culprit_spectrum *spectrum);
CULPRIT_API size_t culprit_spectrum_components(const culprit_spectrum *spectrum);

/* NULL if the index is out of range, or if the spectrum has no such names. */
CULPRIT_API const char *culprit_spectrum_component_name(const culprit_spectrum *spectrum,
                                                        size_t component);
CULPRIT_API const char *culprit_spectrum_test_name(const culprit_spectrum *spectrum, size_t test);

/* What the reader found suspicious, such as lost coverage. NULL after the last warning. */
CULPRIT_API const char *culprit_spectrum_warning(const culprit_spectrum *spectrum, size_t index);

/* Copies the rows of `count` tests from `first` on, each in (components + 7) / 8 bytes, with the
 * bits that culprit_builder_add_test() takes. Large pieces are quickest. culprit/table.h gives the
 * verdicts, locations and faults. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_spectrum_coverage(uint8_t *rows,
                                                                   const culprit_spectrum *spectrum,
                                                                   size_t first, size_t count,
                                                                   culprit_error *error);

CULPRIT_API void culprit_spectrum_free(culprit_spectrum *spectrum);

/* ---- Builder: makes a spectrum from a stream of tests, which may be larger than memory. ----
 *
 * After a failure other than CULPRIT_BAD_ARGUMENT, a builder can only be freed. */

typedef struct culprit_builder culprit_builder;

CULPRIT_API CULPRIT_CHECK culprit_status culprit_builder_new(culprit_builder **out,
                                                             culprit_context *context,
                                                             const char *name, size_t components,
                                                             culprit_error *error);

/* Optional. `criterion` says what a component is, such as "line". NULL and 0 mean unknown. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_builder_describe(culprit_builder *builder,
                                                                  const char *program,
                                                                  const char *criterion,
                                                                  uint64_t source_lines,
                                                                  culprit_error *error);

/* Names the next component. Name all of them or none. `file` and `function` may be NULL, and
 * `line` 0. Names may repeat: components are told apart by position. */
CULPRIT_API CULPRIT_CHECK culprit_status
culprit_builder_add_component(culprit_builder *builder, const char *name, const char *file,
                              const char *function, uint32_t line, culprit_error *error);

/* Adds a test that ran component c if bit c % 8 of coverage[c / 8] is set. Bits past the last
 * component are ignored. Name all tests or pass NULL for all. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_builder_add_test(culprit_builder *builder,
                                                                  const char *name,
                                                                  const uint8_t *coverage,
                                                                  bool failed,
                                                                  culprit_error *error);

/* Adds `count` tests on all threads. Test t ran component c if cells[t * components + c] is not 0.
 * `names` may be NULL. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_builder_add_tests(culprit_builder *builder,
                                                                   const char *const *names,
                                                                   const uint8_t *cells,
                                                                   const bool *failed, size_t count,
                                                                   culprit_error *error);

#define CULPRIT_NO_COMPONENT SIZE_MAX

/* Marks a component as faulty. Places with equal `id` (NULL counts as "") are one fault. For a
 * place outside the spectrum, pass CULPRIT_NO_COMPONENT; `name` says where it is. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_builder_add_fault(culprit_builder *builder,
                                                                   size_t component,
                                                                   const char *name, const char *id,
                                                                   culprit_error *error);

/* Hands over the spectrum. The builder is then spent, and must still be freed. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_builder_finish(culprit_spectrum **out,
                                                                culprit_builder *builder,
                                                                culprit_error *error);
CULPRIT_API void culprit_builder_free(culprit_builder *builder);

/* ---- Corpus: the versions in stores, coverage files, folder trees and archives. ---- */

typedef struct culprit_corpus culprit_corpus;

/* Finds the versions, and sorts them by name with numbers in numeric order. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_corpus_open(culprit_corpus **out,
                                                             culprit_context *context,
                                                             const char *const *paths, size_t count,
                                                             culprit_error *error);
CULPRIT_API size_t culprit_corpus_size(const culprit_corpus *corpus);

/* NULL if the index is out of range. */
CULPRIT_API const char *culprit_corpus_name(const culprit_corpus *corpus, size_t index);

/* A stored matrix stays on disk, so the corpus must outlive the spectrum. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_corpus_load(culprit_spectrum **out,
                                                             const culprit_corpus *corpus,
                                                             size_t index, culprit_error *error);
CULPRIT_API void culprit_corpus_free(culprit_corpus *corpus);

/* ---- Writer: makes a store. `path` is untouched until the commit replaces it whole. ----
 *
 * After a failure other than CULPRIT_BAD_ARGUMENT, a writer can only be freed. */

typedef struct culprit_writer culprit_writer;

CULPRIT_API CULPRIT_CHECK culprit_status culprit_writer_new(culprit_writer **out,
                                                            culprit_context *context,
                                                            const char *path, culprit_error *error);

/* Copies the spectrum, whose name must be new to this store. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_writer_add(culprit_writer *writer,
                                                            const culprit_spectrum *spectrum,
                                                            culprit_error *error);
CULPRIT_API CULPRIT_CHECK culprit_status culprit_writer_commit(culprit_writer *writer,
                                                               culprit_error *error);

/* Without a commit, this discards what was written. */
CULPRIT_API void culprit_writer_free(culprit_writer *writer);

/* ---- Counts: one pass over the matrix, which serves every formula. ---- */

typedef struct culprit_counts culprit_counts;

typedef enum culprit_dedup {
    CULPRIT_DEDUP_NONE = 0,
    CULPRIT_DEDUP_DISTINCT = 1 /* one test of each coverage and verdict */
} culprit_dedup;

/* The failing and passing tests that ran a component, and those that did not. */
typedef struct culprit_tally {
    uint64_t ef, ep, nf, np;
} culprit_tally;

/* The spectrum must outlive the counts. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_count(culprit_counts **out,
                                                       const culprit_spectrum *spectrum,
                                                       culprit_dedup dedup, culprit_error *error);

/* All zeros if the index is out of range. */
CULPRIT_API culprit_tally culprit_counts_tally(const culprit_counts *counts, size_t component);

/* Copies the tally of every component. */
CULPRIT_API void culprit_counts_tallies(culprit_tally *tallies, const culprit_counts *counts);
CULPRIT_API void culprit_counts_free(culprit_counts *counts);

/* ---- Formulas ---- */

typedef struct culprit_formula culprit_formula;

/* `text` is a name from the catalogue, such as "ochiai", or "name=expression". */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_formula_new(culprit_formula **out,
                                                             const char *text,
                                                             culprit_error *error);
CULPRIT_API const char *culprit_formula_name(const culprit_formula *formula);

/* The score of one tally, which may be infinite and is never NaN. Scores that differ can round to
 * one double, so use a ranking to compare them. */
CULPRIT_API double culprit_score(const culprit_formula *formula, culprit_tally tally);
CULPRIT_API void culprit_formula_free(culprit_formula *formula);

/* In place of a formula, for a study (culprit/study.h): fills in a score for each component of a
 * version. It is called on any thread, for several versions at once. */
typedef culprit_status culprit_score_function(void *data, const culprit_spectrum *spectrum,
                                              const culprit_counts *counts, double *scores,
                                              culprit_error *error);

/* ---- Ranking: every component, most suspicious first, ties in input order. ---- */

typedef struct culprit_ranking culprit_ranking;

typedef struct culprit_suspect {
    size_t component;
    double score;
    uint64_t best_rank, worst_rank; /* the first and last place of its tie, from 1 */
} culprit_suspect;

CULPRIT_API CULPRIT_CHECK culprit_status culprit_rank(culprit_ranking **out,
                                                      const culprit_counts *counts,
                                                      const culprit_formula *formula,
                                                      culprit_error *error);

/* Ranks by scores of your own: one for each component, higher for more suspicious, and none NaN.
 * Equal doubles tie. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_rank_scores(culprit_ranking **out,
                                                             const culprit_spectrum *spectrum,
                                                             const double *scores,
                                                             culprit_error *error);

/* The number of components; or 0, for a formula's ranking, if no test failed. */
CULPRIT_API size_t culprit_ranking_size(const culprit_ranking *ranking);

/* `component` is CULPRIT_NO_COMPONENT if the position is out of range. */
CULPRIT_API culprit_suspect culprit_ranking_at(const culprit_ranking *ranking, size_t position);
CULPRIT_API void culprit_ranking_free(culprit_ranking *ranking);

/* ---- Evaluation: where a formula puts the known faults. ---- */

typedef enum culprit_outcome {
    CULPRIT_RANKED = 0,
    CULPRIT_NO_FAILING_TEST = 1,
    CULPRIT_NO_KNOWN_FAULT = 2,
    CULPRIT_FAULT_NOT_IN_SPECTRUM = 3
} culprit_outcome;

/* The ranks are those of the best-scoring faulty component, and 0 unless it is CULPRIT_RANKED. */
typedef struct culprit_evaluation {
    size_t size;
    culprit_outcome outcome;
    uint64_t best_rank, worst_rank;
    uint64_t dense_rank;  /* 1 + the number of different higher scores */
    double expected_rank; /* when ties are read in random order */
    uint64_t positive;    /* components that score above 0 */
} culprit_evaluation;

/* clang-format off */
#define CULPRIT_EVALUATION_INIT {sizeof(culprit_evaluation), CULPRIT_RANKED, 0, 0, 0, 0.0, 0}
/* clang-format on */

CULPRIT_API CULPRIT_CHECK culprit_status culprit_evaluate(culprit_evaluation *out,
                                                          const culprit_counts *counts,
                                                          const culprit_formula *formula,
                                                          culprit_error *error);

/* Likewise, for scores as culprit_rank_scores() takes them. */
CULPRIT_API CULPRIT_CHECK culprit_status culprit_evaluate_scores(culprit_evaluation *out,
                                                                 const culprit_spectrum *spectrum,
                                                                 const double *scores,
                                                                 culprit_error *error);

#ifdef __cplusplus
}
#endif

#endif
