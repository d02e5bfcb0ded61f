/* A corpus: the versions that were found in some inputs, and chosen by the options. */
#pragma once

#include "io/corpus/options.h"
#include "io/corpus/visit.h"

struct file;
struct store;

/* Whatever the options point to must outlive the corpus. */
MUST_CHECK culprit_status corpus_open(culprit_corpus **out, culprit_context *context,
                                      const char *const *paths, size_t count,
                                      const struct corpus_options *options, culprit_error *error);
DEFINE_DROP(culprit_corpus, culprit_corpus)

/* Has the corpus release something when it is freed, such as what its options point to. */
void corpus_adopt(culprit_corpus *corpus, void *owned, void (*release)(void *owned));

struct corpus_identity corpus_identity(const culprit_corpus *corpus);

/* NULL unless the version is in a store. */
const struct store *corpus_store_of(const culprit_corpus *corpus, size_t index);

/* The file called `stem` in a version's folder or the one above, or beside its store; or NULL. */
MUST_CHECK culprit_status corpus_find_near(const struct file **out, culprit_corpus *corpus,
                                           size_t index, const char *stem, culprit_error *error);
