/* Which test a feed's coverage belongs to. */
#include "io/read/coverage/feed.h"
#include "io/version_name.h"

enum { UNKNOWN_TESTS_MAX = 100000 };

/* Names join loosely, so two different ones can reach one test. coverage_check_join() refuses that.
 */
static culprit_status note_match(struct feed *feed, struct name_range *matches, struct span name)
{
    LOCKED_COVERAGE(coverage, feed->coverage);
    SCOPED_FREE char *copy = span_copy(name);
    TRY_MEMORY(copy, feed->error);
    if (!matches->first || strcmp(copy, matches->first) < 0) {
        free(matches->first);
        matches->first = span_copy(name);
        TRY_MEMORY(matches->first, feed->error);
    }
    if (!matches->last || strcmp(copy, matches->last) > 0) {
        free(matches->last);
        matches->last = TAKE(copy);
    }
    return CULPRIT_OK;
}

culprit_status feed_find_test(struct feed *feed, struct span name, bool flattened, uint32_t *out)
{
    TRY(verdicts_find(out, &feed->coverage->verdicts, name, flattened, feed->error));
    if (*out == NO_TEST)
        return CULPRIT_OK;
    struct test_row *row = &feed->coverage->rows[*out];
    TRY(note_match(feed, &row->names, name));
    /* A file beside the verdicts may be the sum of those in a folder. */
    if (!*feed->part->folders)
        return CULPRIT_OK;
    SCOPED_FREE char *place =
        text_printf("%s/%.*s", feed->part->folders, (int)name.size, name.data);
    TRY_MEMORY(place, feed->error);
    return note_match(feed, &row->places, span_of(place));
}

/* Tries a path's whole, and then its last part. */
static culprit_status find_test_by_path(struct feed *feed, struct span path, uint32_t *out)
{
    if (*out != NO_TEST)
        return CULPRIT_OK;
    const struct verdicts *verdicts = &feed->coverage->verdicts;
    TRY(verdicts_find(out, verdicts, path, false, feed->error));
    if (*out == NO_TEST)
        TRY(verdicts_find(out, verdicts, last_part(path), false, feed->error));
    return *out == NO_TEST ? CULPRIT_OK
                           : note_match(feed, &feed->coverage->rows[*out].places, path);
}

/* Tries a/b, b and a: a test's folder may have folders both around and inside it. */
static culprit_status find_test_by_folder(struct feed *feed, struct span folders, uint32_t *out)
{
    for (bool more = folders.size; more && *out == NO_TEST;
         more = span_split_last(folders, '/', &folders, NULL))
        TRY(find_test_by_path(feed, folders, out));
    return CULPRIT_OK;
}

/* Tries a/b/c, a/b and a, and the last part of each. */
static culprit_status find_test_by_group(struct feed *feed, struct span path, uint32_t *out)
{
    const struct verdicts *verdicts = &feed->coverage->verdicts;
    for (bool more = *out == NO_TEST; more; more = span_split_last(path, '/', &path, NULL)) {
        TRY(verdicts_find_group(out, verdicts, path, feed->error));
        if (*out == NO_TEST)
            TRY(verdicts_find_group(out, verdicts, last_part(path), feed->error));
        if (*out != NO_TEST)
            return note_match(feed, &feed->coverage->rows[*out].places, path);
    }
    return CULPRIT_OK;
}

static char *path_of(const struct part *part)
{
    return text_printf("%s%s%.*s", part->folders, *part->folders ? "/" : "", (int)part->stem.size,
                       part->stem.data);
}

culprit_status feed_find_own_test(struct feed *feed, uint32_t *out)
{
    if (!feed->knows_own_test) {
        feed->own_test = NO_TEST;
        const struct span folders = span_of(feed->part->folders);
        /* A file that is named after its source must not be taken for a test of that name. */
        if (feed->coverage->reading->origin->format->names_files_by_source)
            TRY(find_test_by_folder(feed, folders, &feed->own_test));
        SCOPED_FREE char *path = path_of(feed->part);
        TRY_MEMORY(path, feed->error);
        TRY(find_test_by_path(feed, span_of(path), &feed->own_test));
        TRY(find_test_by_folder(feed, folders, &feed->own_test));
        TRY(find_test_by_group(feed, span_of(path), &feed->own_test));
        feed->knows_own_test = true;
    }
    *out = feed->own_test;
    return CULPRIT_OK;
}

culprit_status feed_commit_own(struct feed *feed, struct span source)
{
    uint32_t test;
    TRY(feed_find_own_test(feed, &test));
    if (test == NO_TEST) {
        SCOPED_FREE char *name = path_of(feed->part);
        TRY_MEMORY(name, feed->error);
        TRY(feed_unknown_test(feed, span_of(name)));
    }
    return feed_commit(feed, test, source);
}

culprit_status feed_unknown_test(struct feed *feed, struct span name)
{
    LOCKED_COVERAGE(coverage, feed->coverage);
    if (names_count(&coverage->unknown_tests.names) < UNKNOWN_TESTS_MAX)
        TRY_MEMORY(name_set_add(&coverage->unknown_tests, span_before(name, MIN(name.size, 200))) !=
                       NAME_NOT_FOUND,
                   feed->error);
    return CULPRIT_OK;
}
