/* Stores the matrices of versions, with the rows that they have in common stored once.
 *
 * Faulty versions of a program run most tests alike. So a version joins the *family* that already
 * has the most of its rows, and adds only those that the family lacks. Rows are matched by their
 * hashes. A row that differs little from the one that its test had before is stored as edits of
 * that. When a family is closed, each test's commonest row is stored for all of its members, and
 * for each member only the tests that have another.
 *
 * Only a few families are open at a time, in a fixed amount of memory. A version that finds its own
 * closed starts a new one, which costs space and nothing else. */
#pragma once

#include "io/store/appender.h"

/* Where a version's matrix is. It is known once its family has been closed. */
struct stored_matrix {
    struct slice test_rows, tiles;
    struct membership membership;
};

struct families {
    culprit_context *context;
    struct appender *appender;
    bool shares_rows; /* otherwise each version is alone */

    VECTOR(struct family *) open;          /* the one that was joined last is last */
    VECTOR(struct stored_matrix) matrices; /* of each version, in order of arrival */
    bool any_is_shared;
};

MUST_CHECK culprit_status families_add(struct families *families, const culprit_spectrum *spectrum,
                                       culprit_error *error);
MUST_CHECK culprit_status families_close_all(struct families *families, culprit_error *error);
void families_release(struct families *families);
