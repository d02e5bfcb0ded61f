/* What `find` shows a person: the failing tests, and then the suspects by function.
 *
 * A ranking has a row for each line, and one tie may have hundreds. Here the lines of a function
 * that tie are one entry, and those that follow each other are one range. */
#pragma once

#include "base/buffer.h"
#include "engine/methods/method.h"
#include "io/files/sources.h"

#include <culprit/table.h>

struct suspect {
    struct span name, note, mutant;
    bool has_reasons; /* in its note */
    struct source_location where;
    uint32_t component; /* NO_INDEX if the ranking is of something other than the spectrum's */
    uint32_t frame;     /* its depth in a crash's stack, or NO_INDEX */
    double score;
    int64_t best_rank, worst_rank, ef, ep, nf, np;
    size_t function_order; /* equal for those of one function */
};

/* One ranking's suspects, with each function's together. */
struct suspects {
    const char *version, *formula;
    bool are_lines;
    VECTOR(struct suspect) all;
};

struct findings {
    const culprit_spectrum *spectrum; /* for its tests and their failures */
    VECTOR(struct suspects) rankings;
    struct sources sources;
    const struct method *method;
    size_t functions_shown; /* with their source */
    struct span repair;     /* a diff, or empty */
};

/* Adds the rankings that the table has of one spectrum. Both must outlive the findings. */
MUST_CHECK culprit_status findings_add(struct findings *findings, const culprit_spectrum *spectrum,
                                       const culprit_table *table, culprit_error *error);
void findings_release(struct findings *findings);

/* The ends of the suspects from `first` on that share its function; its function and rank; and
 * those and a range of lines. */
size_t function_end(const struct suspects *suspects, size_t first);
size_t tie_end(const struct suspects *suspects, size_t first);
size_t range_end(const struct suspects *suspects, size_t first);

/* Such as "parse.c:12-15, 20". */
void put_tie_places(struct buffer *out, const struct suspects *suspects, size_t first);

/* Such as "rank 1 to 4, score 0.7071; run by 1 of 1 failing and 1 of 20 passing tests". If it
 * has reasons, which say more, only the rank. */
void put_tie_figures(struct buffer *out, const struct suspect *suspect);

/* Lines such as "  12  return 0;". Of a long tie it has the first, and those that a crash or a
 * mutant points to. They are not escaped. */
void put_tie_source(struct buffer *out, struct findings *findings, const struct suspects *suspects,
                    size_t first);

/* The first path:line in a text that is a line of the sources. False if it has none. */
bool find_location(struct source_location *where, struct findings *findings, struct span text);

/* One for each format. */
void put_findings_plainly(struct buffer *out, struct findings *findings);
void put_findings_as_markdown(struct buffer *out, struct findings *findings);
void put_findings_for_editor(struct buffer *out, struct findings *findings);

/* The first part of the plain form. */
void put_failures_plainly(struct buffer *out, const struct findings *findings);
