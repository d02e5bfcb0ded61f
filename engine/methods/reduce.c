/* With several faults, a formula fills the top of its ranking with the neighbours of whichever one
 * fails the most tests, and buries the others. Reduction takes the best suspect, and sets aside the
 * failing tests that ran it: it "explains" them. It scores the suspects again on the failing tests
 * that are left, picks the best, and goes on until none is left. A pick is then dropped if later
 * ones explain all of its tests anyway. What remains is a basis, which goes to the top. The same is
 * done with the other suspects to find the next basis, and so on.
 *
 * Setting failing tests aside changes only ef and nf. So the matrix is read once, for its failing
 * rows, and all the rest is bit operations on those short columns. Components with the same short
 * column and the same ep can never be told apart, and are handled as one suspect. */
#include "engine/methods/reduce.h"

#include "engine/spectrum/rows.h"

struct suspect {
    uint32_t formula_place; /* on all tests */
    uint32_t full_ef, ep;
    uint32_t ef;          /* among the unexplained tests */
    uint32_t place, note; /* NO_INDEX until it is in a basis */
};

struct reducer {
    struct view view;
    const struct technique *technique;

    VECTOR(uint32_t) failing_rows;
    size_t words; /* of a set of those rows */
    VECTOR(struct suspect) suspects;
    uint64_t *columns;    /* a set for each suspect: the rows that ran it */
    uint32_t *suspect_of; /* of each component; NO_INDEX if no failing test ran it */

    VECTOR(uint32_t) basis;
    uint64_t *first_explained; /* a set for each pick: the rows that no earlier one ran */
    uint64_t *unexplained;
    uint32_t unexplained_tests;
    uint32_t next_place;

    uint64_t *steps;
    uint64_t scorings;
    struct scorer scorer;
};

static void reducer_release(struct reducer *job)
{
    free(job->failing_rows.items);
    free(job->suspects.items);
    free(job->columns);
    free(job->suspect_of);
    free(job->basis.items);
    free(job->first_explained);
    free(job->unexplained);
    free(job->steps);
    scorer_release(&job->scorer);
}

static uint64_t *column_of(const struct reducer *job, size_t index)
{
    return job->columns + index * job->words;
}

/* Copies failing rows `first` to `end` - 1, which are in this tile, to its components' columns. */
static void gather_tile(const struct reducer *job, const struct tile *tile, const uint64_t *payload,
                        size_t first, size_t end)
{
    size_t stored = 0;
    for (size_t c = 0; c < tile->components; c++) {
        stored += bit_at(payload, c);
        const uint64_t *column = tile_columns(tile, payload) + (stored - 1) * words_for(tile->rows);
        uint64_t *out = column_of(job, tile->first_component + c);
        for (size_t row = first; row < end; row++) {
            const uint64_t ran = bit_at(column, job->failing_rows.items[row] - tile->first_row);
            out[row / 64] |= ran << row % 64;
        }
    }
}

static culprit_status gather_columns(struct reducer *job, culprit_error *error)
{
    SCOPED_OWN_TILES(own);
    TRY(own_tiles_init(&own, job->view.counts->spectrum, BANDS_SHORT, error));
    const culprit_spectrum *spectrum = own.spectrum;
    const uint32_t *rows = job->failing_rows.items;
    SCOPED_WORKSPACE(workspace, spectrum->context);
    TRY_MEMORY(workspace, error);
    size_t first = 0;
    for (size_t i = 0; i < spectrum->tiles.count; i++) {
        const struct tile *tile = &spectrum->tiles.items[i];
        while (first < job->failing_rows.count && rows[first] < tile->first_row)
            first++;
        size_t end = first;
        while (end < job->failing_rows.count && rows[end] < tile->first_row + tile->rows)
            end++;
        if (first == end)
            continue;
        const uint64_t *payload;
        TRY(spectrum->source->fetch(spectrum->source, tile, workspace, &payload, error));
        gather_tile(job, tile, payload, first, end);
    }
    return CULPRIT_OK;
}

/* The columns start as those of the components. Each suspect's moves to the suspect's own number,
 * which is never past its first component's. */
static culprit_status find_suspects(struct reducer *job, const uint32_t *formula_places,
                                    culprit_error *error)
{
    const struct classes *classes = &job->view.counts->classes;
    const size_t column_bytes = job->words * sizeof(uint64_t);
    SCOPED_NAME_SET(seen);
    SCOPED_BUFFER(key);
    for (size_t run = 0; run < classes->runs; run++) {
        const culprit_tally tally = counts_class_tally(job->view.counts, classes->run_classes[run]);
        for (size_t c = classes->run_starts[run]; c < classes->run_starts[run + 1]; c++) {
            job->suspect_of[c] = NO_INDEX;
            if (!tally.ef)
                continue;
            key.size = 0;
            buffer_append(&key, &tally.ep, sizeof tally.ep);
            buffer_append(&key, column_of(job, c), column_bytes);
            job->suspect_of[c] = name_set_add(&seen, buffer_span(&key));
            TRY_MEMORY(!key.failed && job->suspect_of[c] != NAME_NOT_FOUND, error);
            if (job->suspect_of[c] < job->suspects.count)
                continue;
            memmove(column_of(job, job->suspects.count), column_of(job, c), column_bytes);
            const struct suspect suspect = {.formula_place = formula_places[c],
                                            .full_ef = (uint32_t)tally.ef,
                                            .ep = (uint32_t)tally.ep,
                                            .place = NO_INDEX,
                                            .note = NO_INDEX};
            TRY_MEMORY(vector_push(&job->suspects, suspect), error);
        }
    }
    return CULPRIT_OK;
}

/* How many failing tests have a row that is in both sets. */
static uint32_t tests_in_both(const struct reducer *job, const uint64_t *a, const uint64_t *b)
{
    const uint32_t *tests_of_row = job->view.weights->failing;
    uint32_t tests = 0;
    for (size_t w = 0; w < job->words; w++)
        for (uint64_t word = a[w] & b[w]; word; word &= word - 1)
            tests += tests_of_row[job->failing_rows.items[64 * w + (size_t)__builtin_ctzll(word)]];
    return tests;
}

/* The suspects' counts on the unexplained tests. Those that ran none share one class. */
static culprit_status count_suspects(culprit_counts **out, const struct reducer *job,
                                     culprit_error *error)
{
    uint64_t previous = 0;
    for (size_t i = 0; i < job->suspects.count; i++) {
        const struct suspect *suspect = &job->suspects.items[i];
        const uint64_t key = suspect->ef ? tally_key(suspect->ef, suspect->ep) : 0;
        job->steps[i] = key - previous;
        previous = key;
    }
    const struct counted counted = {.failing = job->unexplained_tests,
                                    .passing = job->view.counts->passing,
                                    .steps = job->steps};
    return counts_of_items(out, job->view.counts->kernel, job->suspects.count, counted, error);
}

/* Of two that score the same, the one that was better on all tests, and then that explains more. */
static bool wins_tie(const struct suspect *challenger, const struct suspect *holder)
{
    if (challenger->formula_place != holder->formula_place)
        return challenger->formula_place < holder->formula_place;
    return challenger->ef > holder->ef;
}

static culprit_status pick_best(uint32_t *out, struct reducer *job, culprit_error *error)
{
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    TRY(count_suspects(&counts, job, error));
    TRY(scorer_run(&job->scorer, counts, job->technique->formula, error));
    job->scorings += job->suspects.count;

    const struct suspect *suspects = job->suspects.items;
    const struct classes *classes = &counts->classes;
    uint32_t best = NO_INDEX, best_class = NO_INDEX;
    for (size_t run = 0; run < classes->runs; run++) {
        const uint32_t class = classes->run_classes[run];
        if (counts->ef[class] == 0)
            continue;
        for (uint32_t i = classes->run_starts[run]; i < classes->run_starts[run + 1]; i++) {
            const int order =
                best == NO_INDEX ? 1 : scores_compare(&job->scorer.scores, class, best_class);
            if (order > 0 || (order == 0 && wins_tie(&suspects[i], &suspects[best]))) {
                best = i;
                best_class = class;
            }
        }
    }
    *out = best;
    return CULPRIT_OK;
}

/* Every failing test is unexplained again, if a suspect outside the earlier bases ran it. */
static void begin_basis(struct reducer *job)
{
    job->basis.count = 0;
    memset(job->unexplained, 0, job->words * sizeof *job->unexplained);
    for (size_t i = 0; i < job->suspects.count; i++) {
        struct suspect *suspect = &job->suspects.items[i];
        const bool is_placed = suspect->place != NO_INDEX;
        suspect->ef = is_placed ? 0 : suspect->full_ef;
        if (is_placed)
            continue;
        for (size_t w = 0; w < job->words; w++)
            job->unexplained[w] |= column_of(job, i)[w];
    }
    job->unexplained_tests = tests_in_both(job, job->unexplained, job->unexplained);
}

static void explain(struct reducer *job, uint32_t pick, uint64_t *explained)
{
    for (size_t w = 0; w < job->words; w++) {
        explained[w] = job->unexplained[w] & column_of(job, pick)[w];
        job->unexplained[w] &= ~explained[w];
    }
    job->unexplained_tests -= job->suspects.items[pick].ef;
    for (size_t i = 0; i < job->suspects.count; i++) {
        struct suspect *suspect = &job->suspects.items[i];
        if (suspect->ef)
            suspect->ef -= tests_in_both(job, column_of(job, i), explained);
    }
}

static culprit_status pick_basis(struct reducer *job, culprit_error *error)
{
    begin_basis(job);
    while (job->unexplained_tests && job->scorings < REDUCTION_SCORINGS_MAX) {
        uint32_t pick;
        TRY(pick_best(&pick, job, error));
        explain(job, pick, job->first_explained + job->basis.count * job->words);
        TRY_MEMORY(vector_push(&job->basis, pick), error);
    }
    return CULPRIT_OK;
}

/* From the last pick back, drops each whose own tests the later ones all ran. */
static void drop_needless_picks(struct reducer *job)
{
    uint64_t *ran_by_later = memset(job->unexplained, 0, job->words * sizeof *ran_by_later);
    uint32_t *picks = job->basis.items;
    for (size_t i = job->basis.count; i-- > 0;) {
        uint64_t only_its_own = 0;
        for (size_t w = 0; w < job->words; w++)
            only_its_own |= job->first_explained[i * job->words + w] & ~ran_by_later[w];
        if (only_its_own) {
            for (size_t w = 0; w < job->words; w++)
                ran_by_later[w] |= column_of(job, picks[i])[w];
        } else {
            job->basis.count--;
            memmove(picks + i, picks + i + 1, (job->basis.count - i) * sizeof *picks);
        }
    }
}

static int compare_picks(const void *left, const void *right, void *data)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const struct suspect *suspects = data;
    if (suspects[a].formula_place != suspects[b].formula_place)
        return COMPARE(suspects[a].formula_place, suspects[b].formula_place);
    return COMPARE(a, b);
}

/* Within a basis, suspects keep the formula's order and its ties. */
static void place_basis(struct reducer *job)
{
    struct suspect *suspects = job->suspects.items;
    uint32_t *picks = job->basis.items;
    qsort_r(picks, job->basis.count, sizeof *picks, compare_picks, suspects);
    for (size_t i = 0; i < job->basis.count; i++) {
        if (i && suspects[picks[i]].formula_place != suspects[picks[i - 1]].formula_place)
            job->next_place++;
        suspects[picks[i]].place = job->next_place;
    }
    job->next_place++;
}

static void name_tests(struct buffer *note, const struct reducer *job, const uint32_t *pick_of_row,
                       uint32_t pick)
{
    const culprit_spectrum *spectrum = job->view.counts->spectrum;
    const size_t most = job->technique->tests_named;
    size_t count = 0;
    for (size_t test = 0; test < spectrum->tests; test++) {
        if (!spectrum->test_failed.items[test] ||
            pick_of_row[spectrum->test_rows.items[test]] != pick)
            continue;
        char spare[SPARE_NAME_BYTES];
        if (++count <= most)
            buffer_printf(note, "%s%s", note->size ? " " : "",
                          spectrum_test_label(spectrum, test, spare).data);
    }
    if (count > most)
        buffer_printf(note, " and %zu more", count - most);
}

/* A failing test goes to the first suspect of the basis that it ran. */
static culprit_status write_notes(struct reducer *job, struct names *notes, culprit_error *error)
{
    const size_t rows = job->view.counts->spectrum->rows;
    SCOPED_FREE uint32_t *pick_of_row = allocate(rows, sizeof *pick_of_row);
    TRY_MEMORY(pick_of_row, error);
    memset(pick_of_row, 0xff, rows * sizeof *pick_of_row);
    for (size_t i = job->basis.count; i-- > 0;)
        for (size_t row = 0; row < job->failing_rows.count; row++)
            if (bit_at(column_of(job, job->basis.items[i]), row))
                pick_of_row[job->failing_rows.items[row]] = job->basis.items[i];
    for (size_t i = 0; i < job->basis.count; i++) {
        SCOPED_BUFFER(note);
        name_tests(&note, job, pick_of_row, job->basis.items[i]);
        job->suspects.items[job->basis.items[i]].note = (uint32_t)names_count(notes);
        TRY_MEMORY(!note.failed && names_add(notes, buffer_span(&note)), error);
    }
    return CULPRIT_OK;
}

static culprit_status find_bases(struct reducer *job, struct scoring *scoring, culprit_error *error)
{
    const size_t picks_max = MIN(job->failing_rows.count, job->suspects.count);
    job->first_explained = allocate(picks_max, job->words * sizeof(uint64_t));
    job->unexplained = allocate(job->words, sizeof(uint64_t));
    job->steps = allocate(job->suspects.count, sizeof(uint64_t));
    TRY_MEMORY(job->first_explained && job->unexplained && job->steps, error);
    for (bool is_first = true;; is_first = false) {
        TRY(pick_basis(job, error));
        scoring->stopped_early = job->unexplained_tests > 0;
        if (is_first)
            scoring->unexplained = job->unexplained_tests;
        if (!job->basis.count)
            return CULPRIT_OK;
        drop_needless_picks(job);
        place_basis(job);
        if (is_first && job->technique->tests_named)
            TRY(write_notes(job, &scoring->own_notes.texts, error));
    }
}

static culprit_status read_failing_rows(struct reducer *job, culprit_error *error)
{
    const culprit_spectrum *spectrum = job->view.counts->spectrum;
    for (uint32_t row = 0; row < spectrum->rows; row++)
        if (job->view.weights->failing[row])
            TRY_MEMORY(vector_push(&job->failing_rows, row), error);
    job->words = words_for(job->failing_rows.count);
    const size_t column_bytes = job->words * sizeof(uint64_t);
    /* find_suspects() holds each column once more. */
    if (2 * column_bytes * spectrum->components > spectrum->context->memory)
        return fail_limit(
            error,
            "version %s: `method` reduce needs the failing tests' rows in memory; raise `memory`",
            spectrum->name);
    job->columns = allocate_zeroed(spectrum->components, column_bytes);
    job->suspect_of = allocate(spectrum->components, sizeof *job->suspect_of);
    TRY_MEMORY(job->columns && job->suspect_of, error);
    return gather_columns(job, error);
}

culprit_status order_by_reduction(struct scoring *scoring, const struct technique *technique,
                                  struct view view, culprit_error *error)
{
    const uint32_t components = view.counts->spectrum->components;
    SCOPED(reducer_release) struct reducer job = {.view = view, .technique = technique};
    SCOPED_FREE uint32_t *places = allocate_zeroed(components, sizeof *places);
    TRY_MEMORY(places, error);
    TRY(scoring_find_places(places, scoring, error));
    TRY(notes_init(&scoring->own_notes, components, error));
    TRY(read_failing_rows(&job, error));
    TRY(find_suspects(&job, places, error));
    TRY(find_bases(&job, scoring, error));

    /* What is in no basis follows all that is, in the formula's order. */
    for (size_t c = 0; c < components; c++) {
        places[c] += job.next_place;
        if (!job.suspects.count || job.suspect_of[c] == NO_INDEX)
            continue;
        const struct suspect *suspect = &job.suspects.items[job.suspect_of[c]];
        places[c] = MIN(places[c], suspect->place);
        scoring->own_notes.of_component[c] = suspect->note;
    }
    scoring->notes = &scoring->own_notes;
    return scoring_set_order(scoring, places, error);
}
