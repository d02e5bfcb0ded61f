/* For formats that hold coverage but no verdicts. A reader is given one file, and reports what each
 * test ran in each source file, in any order. Repeats are joined by OR. */
#pragma once

#include "io/read/coverage/counts.h"
#include "io/read/coverage/coverage.h"

#define NO_TEST NAME_NOT_FOUND

enum { RECORDS_MAX = 10000000 }; /* lines and functions that may wait for a commit */

struct noted_line {
    uint32_t line;
    uint32_t column, end_line, end_column; /* of a block; otherwise 0 */
    uint64_t checksum;                     /* of the source text; 0 if unknown */
    bool ran;
};

struct noted_function {
    uint32_t first, last;
};

/* A known record that a test has too. */
struct repeat {
    const struct record *record;
    uint32_t test;
    uint64_t signature;
};

/* One file being read. Other threads read other files of the version meanwhile. */
struct feed {
    struct stream *stream;
    culprit_error *error;
    struct source_context context; /* a reader may set it, for the commits that follow */

    struct coverage *coverage;
    const struct part *part;
    const char *name;
    struct oddities oddities[ODDITY_KINDS];
    uint32_t own_test;
    bool knows_own_test;
    VECTOR(struct noted_line) lines;
    VECTOR(struct noted_function) functions;
    struct names function_names;
    struct buffer function_key;

    const struct record *recalled;  /* it stands for the lines and functions, until the commit */
    VECTOR(struct repeat) repeats;  /* they wait, so that one locking serves many */
    VECTOR(struct site_word) words; /* of the last commit */
    struct record last;             /* likewise */
    size_t commits;                 /* since feed_recall() */
    bool has_other_effects;         /* likewise */
};

MUST_CHECK culprit_status feed_reserve_line(struct feed *feed);

/* These note things about one source file, until feed_commit() says which file and test. */
MUST_CHECK static inline culprit_status feed_line(struct feed *feed, struct noted_line line)
{
    if (feed->lines.count == feed->lines.capacity ||
        feed->lines.count + feed->functions.count >= RECORDS_MAX)
        TRY(feed_reserve_line(feed));
    /* Copied whole, it would be read back in wider pieces than it was written in, which stalls. */
    struct noted_line *kept = &feed->lines.items[feed->lines.count++];
    kept->line = line.line;
    kept->column = line.column;
    kept->end_line = line.end_line;
    kept->end_column = line.end_column;
    kept->checksum = line.checksum;
    kept->ran = line.ran;
    return CULPRIT_OK;
}

/* A line whose number cannot be read is passed over if it did not run, and refused if it did. */
MUST_CHECK culprit_status feed_counted_line(struct feed *feed, struct span number,
                                            struct span count, uint64_t checksum);

/* `last` is 0 if unknown. A line belongs to the function that starts last among those that span it.
 * A function with an ODD_LINE is passed over. */
MUST_CHECK culprit_status feed_function(struct feed *feed, struct span name, uint32_t first,
                                        uint32_t last);
MUST_CHECK culprit_status feed_commit(struct feed *feed, uint32_t test, struct span source);

/* Commits to another test just what the last commit had. */
MUST_CHECK culprit_status feed_commit_again(struct feed *feed, uint32_t test);

/* A reader that can tell where a record ends need not parse it twice (records.h). If this knows the
 * bytes, it notes all that they hold, and the reader skips them and commits. Otherwise it gives
 * NULL, and the reader parses and commits them and calls feed_remember(). */
const struct record *feed_recall(struct feed *feed, struct span bytes, uint64_t context);

/* Does nothing unless the record came to one commit, with no remark. */
void feed_remember(struct feed *feed, uint64_t line_breaks);

/* For a record that has some effect besides its commit. */
static inline void feed_never_remember(struct feed *feed)
{
    feed->has_other_effects = true;
}

/* Completes the commits of recalled records. */
MUST_CHECK culprit_status feed_flush(struct feed *feed);

/* Forgets what was noted since the last commit. */
void feed_discard(struct feed *feed);

/* Of the lines noted since the last commit: whether any ran, and a hash of their numbers. */
bool feed_any_ran(const struct feed *feed);
uint64_t feed_hash_lines(const struct feed *feed);

/* Outlines what was noted since the last commit. False if no function starts within the outline. */
bool feed_outline(const struct feed *feed, struct source_outline *out);

/* Commits to the test that the file, or its folder, is named after. */
MUST_CHECK culprit_status feed_commit_own(struct feed *feed, struct span source);

/* Looks a test up. NO_TEST is not yet an error, since another spelling may be tried. */
MUST_CHECK culprit_status feed_find_test(struct feed *feed, struct span name, bool flattened,
                                         uint32_t *out);
MUST_CHECK culprit_status feed_find_own_test(struct feed *feed, uint32_t *out);

/* Records that coverage has no verdict. Reading goes on, so that the error can show examples. */
MUST_CHECK culprit_status feed_unknown_test(struct feed *feed, struct span name);

/* Each different message is given once. */
MUST_CHECK culprit_status feed_warning(struct feed *feed, const char *message);

/* Counts an oddity. `text` shows it, and the file and line are added. */
MUST_CHECK culprit_status feed_oddity(struct feed *feed, enum oddity kind, struct span text);

/* parse_count(), with a warning of a negative count. */
MUST_CHECK culprit_status feed_parse_count(struct feed *feed, struct span text, bool *ran);

/* Names leave out the folder that all those given here are in. */
MUST_CHECK culprit_status feed_working_folder(struct feed *feed, struct span folder);

void feed_release(struct feed *feed);
