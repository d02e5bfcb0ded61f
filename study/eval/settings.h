/* All that an evaluation's figures depend on, as text. Results carry it, so that files which do not
 * belong together are noticed, and so does each plot. A row of results has:
 *
 *     corpus=132:8c41f07e technique=1d9b22a5 level=function ties=middle
 *
 * The first word has the number of versions in all the shards, and a hash of their names. The
 * second is a hash of the formula and its model. The rest are the options that are not at their
 * default. */
#pragma once

#include "engine/methods/scoring.h"
#include "study/study.h"

/* The last part. */
void put_options(struct buffer *out, const culprit_input *input,
                 const culprit_eval_options *options);

void put_settings(struct buffer *out, struct corpus_identity corpus,
                  const struct technique *technique, struct span options);

struct settings {
    struct span corpus, technique, options;
    uint32_t versions;
};

/* False if the text is not of that form. */
bool parse_settings(struct settings *out, struct span text);

/* Whether a rank is other than the expected one of the first fault in the spectrum. */
bool options_change_ranks(struct span options);
