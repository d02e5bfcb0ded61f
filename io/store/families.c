#include "io/store/families.h"

#include "engine/spectrum/band.h"
#include "engine/spectrum/rows.h"
#include "io/store/parents.h"

/* These do not depend on the memory budget, so that a store's bytes do not. */
#define OPEN_BYTES_MAX (32 * MIB)
#define LATER_BAND_BYTES_MAX (512 * KIB)
enum { OPEN_FAMILIES_MAX = 32 };

/* A version joins a family that has this share of its rows, as a sample of them shows. */
enum { SAMPLED_ROWS = 64, SHARED_ONE_IN = 8 };

/* To read one member is to read all of each band that has any of its rows. So a version stays out
 * of a family if that would be many times its own rows, and more than can be read in a moment. */
enum { ROWS_READ_PER_OWN_ROW = 4, CELLS_READ_FREELY = 1 << 26 };

/* Loading a member also fills a table with a place for each row of its family, read or not. So a
 * version stays out of a family that has many times its rows in all. */
enum { FAMILY_ROWS_PER_OWN_ROW = 16, FAMILY_ROWS_FREE = 4096 };

/* An edit takes about three bytes, and a whole row that differs from its neighbours about one for
 * each hundred components. */
enum { COMPONENTS_PER_EDIT = 256 };

/* With this added, the number of one of a member's edited rows stands in for a place. */
#define EDITED ((uint32_t)1 << 31)

struct member {
    size_t version;
    uint32_t tests;
    uint32_t *test_rows; /* as places among the family's rows */
    struct slice edits;
};

struct family {
    uint32_t components;
    struct name_set hashes; /* the bytes of each row's, in the order of the rows */
    tile_list tiles;
    uint64_t tiled_rows;
    struct open_band band; /* the rest */
    struct parents parents;
    VECTOR(struct member) members;
    uint64_t member_bytes;
};

static void family_free(struct family *family)
{
    if (!family)
        return;
    for (size_t i = 0; i < family->members.count; i++)
        free(family->members.items[i].test_rows);
    free(family->members.items);
    free(family->tiles.items);
    name_set_release(&family->hashes);
    open_band_release(&family->band);
    parents_release(&family->parents);
    free(family);
}

DEFINE_DROP(family, struct family)

static size_t family_rows(const struct family *family)
{
    return names_count(&family->hashes.names);
}

static uint64_t family_bytes(const struct family *family)
{
    enum { BYTES_PER_HASH = 48 };
    return family->member_bytes + parents_bytes(&family->parents) +
           BYTES_PER_HASH * family_rows(family) + family->band.words.capacity * sizeof(uint64_t);
}

static struct span bytes_of(const struct row_hash *hash)
{
    return (struct span){(const char *)hash, sizeof *hash};
}

static culprit_status put_open_band(struct families *families, struct family *family,
                                    culprit_error *error)
{
    if (!family->band.rows)
        return CULPRIT_OK;
    SCOPED(culprit_spectrum_drop) culprit_spectrum *band = spectrum_new(families->context, "");
    TRY_MEMORY(band, error);
    band->components = family->components;
    band->rows = (uint32_t)family->tiled_rows;
    TRY(bands_begin(band, error));
    TRY(open_band_close(&family->band, band, error));
    family->tiled_rows = band->rows;
    return appender_put_tiles(families->appender, &family->tiles, band, error);
}

/* Boyer and Moore's vote finds a test's row if most members agree on one. If they do not, it
 * matters little which is taken. */
static void vote_on_rows(uint32_t *usual, uint32_t *leads, const struct family *family)
{
    const uint32_t tests = family->members.items[0].tests;
    for (size_t i = 0; i < family->members.count; i++) {
        const struct member *member = &family->members.items[i];
        for (size_t test = 0; member->tests == tests && test < tests; test++) {
            if (member->test_rows[test] & EDITED)
                continue;
            if (!leads[test])
                usual[test] = member->test_rows[test];
            if (usual[test] == member->test_rows[test])
                leads[test]++;
            else
                leads[test]--;
        }
    }
}

static culprit_status put_slice(struct slice *out, struct appender *appender, enum dataset dataset,
                                const void *elements, size_t count, culprit_error *error)
{
    const uint64_t start = appender_size(appender, dataset);
    *out = (struct slice){start, start + count};
    return appender_put(appender, dataset, elements, count, error);
}

/* It spoils the member's rows. `gaps` is room for a number for each test. */
static culprit_status put_changes(struct slice *out, struct appender *appender,
                                  struct member *member, const uint32_t *usual, uint32_t *gaps,
                                  culprit_error *error)
{
    size_t count = 0;
    for (uint32_t test = 0, previous = 0; test < member->tests; test++) {
        if (member->test_rows[test] == usual[test])
            continue;
        gaps[count] = test - previous;
        member->test_rows[count++] = member->test_rows[test];
        previous = test;
    }
    TRY(put_slice(out, appender, DATASET_CHANGED_TESTS, gaps, count, error));
    return appender_put(appender, DATASET_CHANGED_ROWS, member->test_rows, count, error);
}

static culprit_status put_family(struct families *families, struct family *family,
                                 culprit_error *error)
{
    struct appender *appender = families->appender;
    const uint32_t tests = family->members.items[0].tests;
    SCOPED_FREE uint32_t *usual = allocate(tests, sizeof *usual);
    SCOPED_FREE uint32_t *scratch = allocate_zeroed(tests, sizeof *scratch);
    TRY_MEMORY(usual && scratch, error);
    vote_on_rows(usual, scratch, family);

    struct stored_matrix common = {.membership.versions = family->members.count};
    TRY(put_open_band(families, family, error));
    TRY(put_slice(&common.tiles, appender, DATASET_TILES, family->tiles.items, family->tiles.count,
                  error));
    TRY(put_slice(&common.test_rows, appender, DATASET_TEST_ROWS, usual, tests, error));
    for (size_t i = 0; i < family->members.count; i++) {
        struct member *member = &family->members.items[i];
        struct stored_matrix *matrix = &families->matrices.items[member->version];
        *matrix = common;
        matrix->membership.edits = member->edits;
        for (size_t test = 0; test < member->tests; test++)
            if (member->test_rows[test] & EDITED)
                member->test_rows[test] += (uint32_t)family->tiled_rows - EDITED;
        if (member->tests != tests)
            TRY(put_slice(&matrix->test_rows, appender, DATASET_TEST_ROWS, member->test_rows,
                          member->tests, error));
        else if (family->members.count > 1)
            TRY(put_changes(&matrix->membership.changes, appender, member, usual, scratch, error));
    }
    families->any_is_shared |= family->members.count > 1;
    return CULPRIT_OK;
}

static struct family *take_open(struct families *families, size_t index)
{
    struct family **open = families->open.items, *family = open[index];
    families->open.count--;
    memmove(open + index, open + index + 1,
            (families->open.count - index) * sizeof(struct family *));
    return family;
}

static culprit_status close_oldest(struct families *families, culprit_error *error)
{
    SCOPED(family_drop) struct family *family = take_open(families, 0);
    return put_family(families, family, error);
}

static bool has_too_much_open(const struct families *families)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < families->open.count; i++)
        bytes += family_bytes(families->open.items[i]);
    return families->open.count > (families->shares_rows ? OPEN_FAMILIES_MAX : 0) ||
           bytes > OPEN_BYTES_MAX;
}

/* A version on its way into a family. */
struct arrival {
    struct families *families;
    const culprit_spectrum *spectrum;
    const struct row_hash *hashes;
    struct family *family;
    uint32_t *places; /* of its rows in that family; NAME_NOT_FOUND for the new ones */

    /* While it joins. */
    VECTOR(uint32_t) wanted_rows, first_tests; /* whose bits are needed; and a test that has each */
    cell_edit_list edits;
    uint32_t edited_rows;
};

/* The index of the open family that seems to have the most of its rows, or SIZE_MAX. */
static size_t choose_family(const struct arrival *arrival)
{
    const culprit_spectrum *spectrum = arrival->spectrum;
    const size_t samples = MIN(spectrum->rows, SAMPLED_ROWS);
    const size_t most_rows = (size_t)FAMILY_ROWS_PER_OWN_ROW * spectrum->rows + FAMILY_ROWS_FREE;
    size_t best = SIZE_MAX, best_found = 0;
    for (size_t i = arrival->families->open.count; i-- > 0 && best_found < samples;) {
        const struct family *family = arrival->families->open.items[i];
        if (family->components != spectrum->components || family_rows(family) > most_rows)
            continue;
        size_t found = 0;
        for (size_t sample = 0; sample < samples; sample++) {
            const struct row_hash *hash = &arrival->hashes[sample * spectrum->rows / samples];
            found += name_set_find(&family->hashes, bytes_of(hash)) != NAME_NOT_FOUND;
        }
        if (found > best_found) {
            best = i;
            best_found = found;
        }
    }
    return SHARED_ONE_IN * best_found >= samples ? best : SIZE_MAX;
}

static bool is_quick_to_read(const struct arrival *arrival, const struct family *family)
{
    const culprit_spectrum *spectrum = arrival->spectrum;
    uint64_t rows_read = family->band.height;
    for (size_t i = 0; i < family->tiles.count; i++) {
        const struct tile *band = &family->tiles.items[i];
        size_t row = band->first_component ? spectrum->rows : 0;
        while (row < spectrum->rows && arrival->places[row] - band->first_row >= band->rows)
            row++;
        rows_read += row < spectrum->rows ? band->rows : 0;
    }
    return rows_read <= (uint64_t)ROWS_READ_PER_OWN_ROW * spectrum->rows ||
           rows_read * spectrum->components <= CELLS_READ_FREELY;
}

/* Leaves arrival->family NULL if none suits. */
static void find_family(struct arrival *arrival)
{
    const size_t index = arrival->hashes ? choose_family(arrival) : SIZE_MAX;
    if (index == SIZE_MAX)
        return;
    const struct family *family = arrival->families->open.items[index];
    for (size_t row = 0; row < arrival->spectrum->rows; row++)
        arrival->places[row] = name_set_find(&family->hashes, bytes_of(&arrival->hashes[row]));
    if (is_quick_to_read(arrival, family))
        arrival->family = take_open(arrival->families, index);
}

static size_t most_edits(const struct arrival *arrival)
{
    return arrival->spectrum->components / COMPONENTS_PER_EDIT;
}

static culprit_status add_whole_row(struct arrival *arrival, uint32_t row, const uint64_t *bits,
                                    culprit_error *error)
{
    struct family *family = arrival->family;
    const size_t known = family_rows(family);
    arrival->places[row] = name_set_add(&family->hashes, bytes_of(&arrival->hashes[row]));
    TRY_MEMORY(arrival->places[row] != NAME_NOT_FOUND, error);
    if (arrival->places[row] == known)
        TRY(open_band_add(&family->band, bits, error));
    return open_band_is_full(&family->band) ? put_open_band(arrival->families, family, error)
                                            : CULPRIT_OK;
}

static culprit_status take_row(void *data, uint32_t number, const uint64_t *bits,
                               culprit_error *error)
{
    struct arrival *arrival = data;
    struct parents *parents = &arrival->family->parents;
    const uint32_t row = arrival->wanted_rows.items[number];
    const size_t words = words_for(arrival->spectrum->components);
    if (arrival->places[row] != NAME_NOT_FOUND) {
        TRY_MEMORY(parents_keep(parents, arrival->places[row], bits, words), error);
        return CULPRIT_OK;
    }
    struct cell_edit model = {.row = arrival->edited_rows};
    const uint64_t *parent =
        parents_find(parents, arrival->first_tests.items[number], words, &model.parent);
    const size_t earlier = arrival->edits.count;
    TRY_MEMORY(vector_reserve(&arrival->edits, earlier + most_edits(arrival)), error);
    if (!parent || !find_edits(&arrival->edits, model, bits, parent, words, most_edits(arrival)) ||
        arrival->edits.count == earlier)
        return add_whole_row(arrival, row, bits, error);
    arrival->places[row] = EDITED + arrival->edited_rows++;
    return CULPRIT_OK;
}

static culprit_status join_family(struct arrival *arrival, culprit_error *error)
{
    const culprit_spectrum *spectrum = arrival->spectrum;
    struct parents *parents = &arrival->family->parents;
    SCOPED_FREE bool *is_seen = allocate_zeroed(spectrum->rows, sizeof *is_seen);
    TRY_MEMORY(is_seen, error);
    for (uint32_t test = 0; test < spectrum->tests; test++) {
        const uint32_t row = spectrum->test_rows.items[test], place = arrival->places[row];
        const bool may_be_parent = place != NAME_NOT_FOUND && most_edits(arrival);
        if (may_be_parent)
            TRY_MEMORY(parents_note_test(parents, test, place), error);
        if (is_seen[row])
            continue;
        is_seen[row] = true;
        if (place == NAME_NOT_FOUND ||
            (may_be_parent && parents_want(parents, place, words_for(spectrum->components)))) {
            TRY_MEMORY(vector_push(&arrival->wanted_rows, row), error);
            TRY_MEMORY(vector_push(&arrival->first_tests, test), error);
        }
    }
    if (!arrival->wanted_rows.count)
        return CULPRIT_OK;
    return spectrum_each_row(spectrum, arrival->wanted_rows.items, arrival->wanted_rows.count,
                             take_row, arrival, error);
}

/* Its tiles are stored as they are, so a version that stays alone loses nothing. */
static culprit_status start_family(struct arrival *arrival, culprit_error *error)
{
    const culprit_spectrum *spectrum = arrival->spectrum;
    struct family *family = arrival->family = allocate_zeroed(1, sizeof *family);
    TRY_MEMORY(family, error);
    family->components = spectrum->components;
    family->tiled_rows = spectrum->rows;
    const size_t affordable = LATER_BAND_BYTES_MAX * 8 / MAX(spectrum->components, 1) / 64 * 64;
    family->band = (struct open_band){.components = spectrum->components,
                                      .height = MIN(MAX(affordable, 64), BAND_ROWS_MAX)};
    for (uint32_t row = 0; row < spectrum->rows; row++) {
        arrival->places[row] = row;
        if (arrival->hashes)
            TRY_MEMORY(name_set_add(&family->hashes, bytes_of(&arrival->hashes[row])) !=
                           NAME_NOT_FOUND,
                       error);
    }
    /* Only a damaged store has equal rows. They would put the later ones out of place. */
    if (family_rows(family) != spectrum->rows)
        name_set_release(&family->hashes);
    SCOPED_OWN_TILES(own);
    TRY(own_tiles_init(&own, spectrum, BANDS_USUAL, error));
    return appender_put_tiles(arrival->families->appender, &family->tiles, own.spectrum, error);
}

static culprit_status add_member(const struct arrival *arrival, culprit_error *error)
{
    const culprit_spectrum *spectrum = arrival->spectrum;
    struct families *families = arrival->families;
    struct family *family = arrival->family;
    TRY_MEMORY(vector_reserve(&family->members, family->members.count + 1), error);
    TRY_MEMORY(vector_push(&families->matrices, (struct stored_matrix){0}), error);
    struct slice edits;
    TRY(put_slice(&edits, families->appender, DATASET_EDITS, arrival->edits.items,
                  arrival->edits.count, error));
    uint32_t *test_rows = allocate(spectrum->tests, sizeof *test_rows);
    TRY_MEMORY(test_rows, error);
    for (size_t test = 0; test < spectrum->tests; test++)
        test_rows[test] = arrival->places[spectrum->test_rows.items[test]];
    family->members.items[family->members.count++] =
        (struct member){.version = families->matrices.count - 1,
                        .tests = spectrum->tests,
                        .test_rows = test_rows,
                        .edits = edits};
    family->member_bytes += sizeof(struct member) + spectrum->tests * sizeof *test_rows;
    return CULPRIT_OK;
}

static void arrival_release(struct arrival *arrival)
{
    family_free(arrival->family);
    free(arrival->places);
    free(arrival->wanted_rows.items);
    free(arrival->first_tests.items);
    free(arrival->edits.items);
}

culprit_status families_add(struct families *families, const culprit_spectrum *spectrum,
                            culprit_error *error)
{
    SCOPED(arrival_release) struct arrival arrival = {.families = families, .spectrum = spectrum};
    SCOPED_FREE struct row_hash *hashes = NULL;
    if (families->shares_rows && spectrum_cells(spectrum)) {
        if (!spectrum->row_hashes)
            TRY(spectrum_hash_rows(&hashes, spectrum, error));
        arrival.hashes = hashes ? hashes : spectrum->row_hashes;
    }
    TRY_MEMORY(arrival.places = allocate(spectrum->rows, sizeof *arrival.places), error);
    TRY_MEMORY(vector_reserve(&families->open, families->open.count + 1), error);
    find_family(&arrival);
    TRY(arrival.family ? join_family(&arrival, error) : start_family(&arrival, error));
    TRY(add_member(&arrival, error));
    families->open.items[families->open.count++] = TAKE(arrival.family);
    while (has_too_much_open(families))
        TRY(close_oldest(families, error));
    return CULPRIT_OK;
}

culprit_status families_close_all(struct families *families, culprit_error *error)
{
    while (families->open.count)
        TRY(close_oldest(families, error));
    return CULPRIT_OK;
}

void families_release(struct families *families)
{
    for (size_t i = 0; i < families->open.count; i++)
        family_free(families->open.items[i]);
    free(families->open.items);
    free(families->matrices.items);
}
