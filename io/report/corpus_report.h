/* The report of a corpus: how the formulas compare, as a page or a workbook. */
#pragma once

#include "base/error.h"

#include <culprit/table.h>

struct corpus_report {
    size_t dedups;        /* 1: all tests; 2: distinct ones too */
    bool starts_distinct; /* on a page */
    const char *settings; /* for its captions */

    /* As eval has it: a row for each formula under each deduplication. */
    culprit_table *summary;
    /* Those rows for each version, with the columns of the workbook's sheet of versions. */
    culprit_table *versions;
    /* For a page: pairs of formulas under each deduplication, and then distinct tests against all.
     * The columns are a and b (the formulas' positions), wins, losses, lead and p. */
    culprit_table *contests[3];
};

void corpus_report_release(struct corpus_report *report);

/* Refuses early what a page could not show. */
MUST_CHECK culprit_status corpus_page_check_size(size_t formulas, uint64_t results,
                                                 culprit_error *error);

MUST_CHECK culprit_status write_corpus_page(const char *path, const struct corpus_report *report,
                                            culprit_error *error);
MUST_CHECK culprit_status write_corpus_workbook(const char *path,
                                                const struct corpus_report *report,
                                                culprit_error *error);
