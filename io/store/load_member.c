/* Loads how a version differs from its family. */
#include "io/store/loading.h"

static culprit_status apply_changes(const struct loading *job)
{
    const struct slice slice = job->membership.changes;
    CHECK(job, DATASET_MEMBERSHIPS, slice.end - slice.start <= job->spectrum->tests,
          "more tests are changed than there are");
    SCOPED_BUFFER(gaps);
    SCOPED_BUFFER(rows);
    TRY(store_read(job->store, job->workspace, DATASET_CHANGED_TESTS, slice, &gaps, job->error));
    TRY(store_read(job->store, job->workspace, DATASET_CHANGED_ROWS, slice, &rows, job->error));
    uint64_t test = 0;
    for (size_t at = 0; at < gaps.size; at += sizeof(uint32_t)) {
        uint32_t gap;
        memcpy(&gap, gaps.data + at, sizeof gap);
        test += gap;
        CHECK(job, DATASET_CHANGED_TESTS, test < job->spectrum->tests, "no such test");
        memcpy(&job->spectrum->test_rows.items[test], rows.data + at, sizeof(uint32_t));
    }
    return CULPRIT_OK;
}

/* Adds each edited row's parent to the list. */
static culprit_status load_edits(const struct loading *job, uint32_t *parents, size_t *count)
{
    culprit_spectrum *spectrum = job->spectrum;
    SCOPED_BUFFER(bytes);
    TRY(store_read(job->store, job->workspace, DATASET_EDITS, job->membership.edits, &bytes,
                   job->error));
    spectrum->edits.count = spectrum->edits.capacity = bytes.size / sizeof(struct cell_edit);
    spectrum->edits.items = (void *)TAKE(bytes.data);
    uint64_t end = 0;
    for (size_t i = 0; i < spectrum->edits.count; i++) {
        const struct cell_edit *edit = &spectrum->edits.items[i];
        if (edit->row == *count && *count < spectrum->rows && *count < spectrum->tests) {
            parents[(*count)++] = edit->parent;
            end = 0;
        }
        CHECK(job, DATASET_EDITS,
              edit->row + (uint64_t)1 == *count && edit->parent == parents[edit->row] &&
                  edit->parent < spectrum->tiled_rows && edit->start >= end && edit->value <= 1 &&
                  edit->length && edit->start + (uint64_t)edit->length <= spectrum->components,
              "an edit is out of place");
        end = edit->start + edit->length;
    }
    return CULPRIT_OK;
}

/* Turns places among the family's rows, and the edited rows after those, into the version's own
 * numbers for them. */
static culprit_status number_own_rows(const struct loading *job, const uint32_t *parents,
                                      size_t edited)
{
    culprit_spectrum *spectrum = job->spectrum;
    const size_t tiled = spectrum->tiled_rows;
    SCOPED_FREE uint32_t *numbers = allocate_zeroed(tiled + edited, sizeof *numbers); /* + 1 */
    uint32_t *places = spectrum->row_places = allocate(spectrum->tests, sizeof *places);
    TRY_MEMORY(numbers && places, job->error);
    uint32_t count = 0, *test_rows = spectrum->test_rows.items;
    for (size_t test = 0; test < spectrum->tests; test++) {
        const uint32_t place = test_rows[test];
        CHECK(job, DATASET_TEST_ROWS, place < tiled + edited, "no such row");
        const uint32_t known = numbers[place];
        places[count] = place;
        count += !known;
        numbers[place] = known ? known : count;
        test_rows[test] = numbers[place] - 1;
    }
    for (size_t i = 0; i < edited; i++) {
        CHECK(job, DATASET_EDITS, numbers[tiled + i] > (i ? numbers[tiled + i - 1] : 0),
              "the rows are not in order of first use");
        places[numbers[tiled + i] - 1] = parents[i];
    }
    for (size_t i = 0; i < spectrum->edits.count; i++)
        spectrum->edits.items[i].row = numbers[tiled + spectrum->edits.items[i].row] - 1;
    return CULPRIT_OK;
}

culprit_status load_member(const struct loading *job)
{
    SCOPED_FREE uint32_t *parents = allocate(job->spectrum->tests, sizeof *parents);
    TRY_MEMORY(parents, job->error);
    size_t edited = 0;
    TRY(apply_changes(job));
    TRY(load_edits(job, parents, &edited));
    return number_own_rows(job, parents, edited);
}
