/* The files that some techniques rank by in place of the coverage. Their paths may have {version}
 * in them. */
#pragma once

#include "io/read/supplement/score_file.h"
#include "study/study.h"

struct score_source {
    char *name;
    const char *pattern;
    struct score_file file; /* read once, unless each version has its own */
};

struct supplements {
    VECTOR(struct score_source) scores;
    const char *kills;
    const struct outputs *outputs; /* which none of the files may be */
};

/* From NAME=FILE, or a file that then gives the name. The text must outlive the supplements. */
MUST_CHECK culprit_status supplements_add_scores(struct supplements *supplements, const char *text,
                                                 culprit_error *error);

/* Has each version that the study loads get its share of them. */
MUST_CHECK culprit_status supplements_join_study(struct supplements *supplements,
                                                 struct study *study);

/* Once the corpus is open: whether each file can be meant for its versions. */
MUST_CHECK culprit_status supplements_check_versions(const struct supplements *supplements,
                                                     const struct study *study);
void supplements_release(struct supplements *supplements);
