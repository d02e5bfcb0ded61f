/* Random matrices at every edge of the layout agree with the naive twin, built and stored. */
#include "engine/formula/formula.h"
#include "engine/rank/counts.h"
#include "engine/rank/ranking.h"
#include "engine/spectrum/band.h"
#include "engine/spectrum/rows.h"
#include "io/corpus/corpus.h"
#include "io/store/store.h"
#include "naive.h"
#include "unit.h"

static struct random generator = {2};

static struct fraction score_of(const struct naive_formula *formula, culprit_tally tally)
{
    return formula->score((int64_t)tally.ef, (int64_t)tally.ep, (int64_t)(tally.ef + tally.nf),
                          (int64_t)(tally.ep + tally.np));
}

static void check_ranking(const culprit_ranking *ranking, const struct fraction *scores,
                          size_t count)
{
    REQUIRE(culprit_ranking_size(ranking) == count);
    bool right = true;
    for (size_t position = 0; position < count; position++) {
        const culprit_suspect now = culprit_ranking_at(ranking, position);
        const culprit_suspect next = culprit_ranking_at(ranking, position + 1);
        const int order = position + 1 == count
                              ? 1
                              : fraction_compare(scores[now.component], scores[next.component]);
        if (order == 0)
            right &= now.component < next.component && now.score == next.score &&
                     now.best_rank == next.best_rank && now.worst_rank == next.worst_rank;
        else
            right &= order > 0 && now.worst_rank == position + 1 &&
                     (position + 1 == count || next.best_rank == position + 2);
    }
    CU_ASSERT(right && culprit_ranking_at(ranking, 0).best_rank == 1);
}

static int compare_fractions(const void *a, const void *b)
{
    return fraction_compare(*(const struct fraction *)a, *(const struct fraction *)b);
}

static void check_evaluation(const culprit_evaluation *evaluation, const struct naive *naive,
                             struct fraction *scores)
{
    const struct fraction *found = NULL;
    for (size_t c = 0; c < naive->components; c++)
        if (naive->faulty[c] && (!found || fraction_compare(scores[c], *found) > 0))
            found = &scores[c];
    REQUIRE(found);
    const struct fraction best = *found;
    uint64_t above = 0, tied = 0, faulty = 0, positive = 0, dense = 1;
    for (size_t c = 0; c < naive->components; c++) {
        const int order = fraction_compare(scores[c], best);
        above += order > 0;
        tied += order == 0;
        faulty += order == 0 && naive->faulty[c];
        positive += scores[c].over > 0;
    }
    sort_array(scores, naive->components, sizeof *scores, compare_fractions);
    for (size_t c = naive->components - above; c < naive->components; c++)
        dense += fraction_compare(scores[c - 1], scores[c]) != 0;
    CU_ASSERT(evaluation->best_rank == above + 1 && evaluation->worst_rank == above + tied);
    CU_ASSERT(evaluation->dense_rank == dense && evaluation->positive == positive);
    CU_ASSERT(evaluation->expected_rank ==
              (double)above + (double)(tied + 1) / (double)(faulty + 1));
}

static void check_formula(const struct naive *naive, const culprit_tally *tallies,
                          const culprit_counts *counts, const struct naive_formula *twin)
{
    SCOPED(culprit_formula_drop) culprit_formula *formula = NULL;
    SCOPED(culprit_ranking_drop) culprit_ranking *ranking = NULL;
    culprit_evaluation evaluation = CULPRIT_EVALUATION_INIT;
    OK(culprit_formula_new(&formula, twin->name, &error));
    OK(culprit_rank(&ranking, counts, formula, &error));
    OK(culprit_evaluate(&evaluation, counts, formula, &error));
    if (!naive->components || tallies[0].ef + tallies[0].nf == 0) {
        CU_ASSERT(culprit_ranking_size(ranking) == 0 && evaluation.outcome != CULPRIT_RANKED);
        return;
    }
    SCOPED_FREE struct fraction *scores = allocate(naive->components, sizeof *scores);
    REQUIRE(scores);
    for (size_t c = 0; c < naive->components; c++)
        scores[c] = score_of(twin, tallies[c]);
    check_ranking(ranking, scores, naive->components);
    check_evaluation(&evaluation, naive, scores);
}

static culprit_status check_row(void *data, uint32_t test, const uint64_t *row,
                                culprit_error *failure)
{
    const struct naive *naive = data;
    for (size_t c = 0; c < round_up(naive->components, 64); c++)
        if (bit_at(row, c) != (c < naive->components && naive->cells[test * naive->components + c]))
            return fail_input(failure, "test %u differs at component %zu", test, c);
    return CULPRIT_OK;
}

static void check_counts(const struct naive *naive, const culprit_spectrum *spectrum,
                         culprit_dedup dedup, const culprit_tally *tallies, bool with_formulas)
{
    SCOPED(culprit_counts_drop) culprit_counts *counts = NULL;
    OK(culprit_count(&counts, spectrum, dedup, &error));
    size_t wrong = 0;
    for (size_t c = 0; c < naive->components; c++) {
        const culprit_tally tally = culprit_counts_tally(counts, c);
        wrong += memcmp(&tally, &tallies[c], sizeof tally) != 0;
    }
    CU_ASSERT(wrong == 0);
    for (size_t i = 0; with_formulas && i < NAIVE_FORMULAS; i++)
        check_formula(naive, tallies, counts, &naive_formulas[i]);
}

/* Successive cases take turns with the kernels, the thread counts, and a budget that forces a
 * spill. */
static culprit_context *next_context(void)
{
    static const uint32_t threads[] = {1, 2, 7};
    static size_t turn;
    const struct kernel *kernel;
    do
        kernel = kernel_at(random_below(&generator, 4));
    while (!kernel || !kernel_is_supported(kernel));
    culprit_options options = CULPRIT_OPTIONS_INIT;
    options.kernel = kernel->name;
    options.threads = threads[turn % 3];
    options.memory = turn++ % 2 ? 1 : 0;
    culprit_context *context = NULL;
    OK(culprit_context_new(&context, &options, &error));
    return context;
}

static void check_case(size_t tests, size_t components, enum row_kinds rows, enum outcomes verdicts)
{
    SCOPED(culprit_context_drop) culprit_context *context = next_context();
    SCOPED(naive_release)
    struct naive naive = naive_random(&generator, tests, components, rows, verdicts);
    SCOPED(culprit_spectrum_drop) culprit_spectrum *built = naive_build(&naive, context, "case");

    const char *path = scratch_path("case.h5");
    SCOPED(culprit_writer_drop) culprit_writer *writer = NULL;
    SCOPED(culprit_corpus_drop) culprit_corpus *corpus = NULL;
    SCOPED(culprit_spectrum_drop) culprit_spectrum *stored = NULL;
    OK(culprit_writer_new(&writer, context, path, &error));
    OK(culprit_writer_add(writer, built, &error));
    OK(culprit_writer_commit(writer, &error));
    OK(culprit_corpus_open(&corpus, context, &path, 1, &error));
    OK(culprit_corpus_load(&stored, corpus, 0, &error));
    OK(store_verify(corpus_store_of(corpus, 0), stored, &error));
    CU_ASSERT(culprit_spectrum_tests(stored) == tests &&
              culprit_spectrum_components(stored) == components);
    CU_ASSERT(rows != ROWS_DIFFER || components < 16 || stored->rows == tests);
    OK(spectrum_each_test(stored, check_row, &naive, &error));

    for (culprit_dedup dedup = CULPRIT_DEDUP_NONE; dedup <= CULPRIT_DEDUP_DISTINCT; dedup++) {
        SCOPED_FREE culprit_tally *tallies = naive_count(&naive, dedup);
        check_counts(&naive, built, dedup, tallies, components < 100000);
        check_counts(&naive, stored, dedup, tallies, false);
    }
}

static void word_and_vector_edges(void)
{
    static const size_t sizes[] = {0, 1, 2, 63, 64, 65, 255, 256, 257, 511, 512, 513};
    for (size_t t = 0; t < COUNT_OF(sizes); t++)
        for (size_t c = 0; c < COUNT_OF(sizes); c++)
            check_case(sizes[t], sizes[c], (t + c) % 2 ? ROWS_DIFFER : ROWS_REPEAT, SOME_FAIL);
}

static void band_edges(void)
{
    for (size_t bands = 1; bands <= 2; bands++)
        for (size_t tests = bands * BAND_ROWS_MAX - 1; tests <= bands * BAND_ROWS_MAX + 1; tests++)
            check_case(tests, 70, ROWS_DIFFER, SOME_FAIL);
    check_case(4 * BAND_ROWS_MAX, 130, ROWS_REPEAT, SOME_FAIL);
}

static void tile_and_chunk_edges(void)
{
    for (size_t past = 0; past <= 2; past++) {
        check_case(5, TILE_COMPONENTS_MAX - 1 + past, ROWS_DIFFER, ALL_FAIL);
        check_case(BAND_ROWS_MAX, 511 + past, ROWS_DIFFER, SOME_FAIL);
        check_case(BAND_ROWS_MAX + past, 2047 + past, ROWS_DIFFER, SOME_FAIL);
        check_case(SMALL_CHUNK_BYTES / sizeof(uint32_t) - 1 + past, 3, ROWS_REPEAT, SOME_FAIL);
    }
    check_case(700, 20000, ROWS_REPEAT, SOME_FAIL);
}

static void shorter_bands_of_a_wide_matrix(void)
{
    CU_ASSERT(band_height(1000000) == 256 && band_height(100000000) == 64);
    const size_t components = 2100000;
    REQUIRE(band_height(components) == 64);
    check_case(65, components, ROWS_DIFFER, SOME_FAIL);
}

static void degenerate_suites(void)
{
    for (enum row_kinds rows = ROWS_REPEAT; rows <= ROWS_EQUAL; rows++) {
        for (enum outcomes verdicts = SOME_FAIL; verdicts <= NONE_FAIL; verdicts++) {
            check_case(1, 40, rows, verdicts);
            check_case(300, 100, rows, verdicts);
        }
    }
    check_case(70000, 20, ROWS_EQUAL, SOME_FAIL);
}

/* A later version: a share of the tests flip some runs of components, or take another test's row.
 */
static struct naive naive_relative(const struct naive *original, size_t one_in, size_t flips,
                                   size_t dropped)
{
    const size_t components = original->components;
    struct naive naive =
        naive_random(&generator, original->tests - dropped, components, ROWS_EQUAL, SOME_FAIL);
    memcpy(naive.cells, original->cells, naive.tests * components);
    for (size_t test = 0; test < naive.tests; test++) {
        bool *row = naive.cells + test * components;
        if (random_below(&generator, one_in))
            continue;
        if (!random_below(&generator, 4))
            memmove(row, naive.cells + random_below(&generator, naive.tests) * components,
                    components);
        for (size_t flip = random_below(&generator, flips + 1); flip > 0; flip--) {
            const size_t start = random_below(&generator, components);
            for (size_t c = start; c < MIN(start + 1 + flip % 70, components); c++)
                row[c] ^= true;
        }
    }
    return naive;
}

static void check_member(const struct naive *naive, const culprit_corpus *corpus, size_t index,
                         size_t *members, size_t *edits)
{
    SCOPED(culprit_spectrum_drop) culprit_spectrum *stored = NULL;
    OK(culprit_corpus_load(&stored, corpus, index, &error));
    OK(store_verify(corpus_store_of(corpus, index), stored, &error));
    OK(spectrum_each_test(stored, check_row, (void *)naive, &error));
    *members += stored->row_places != NULL;
    *edits += stored->edits.count;
    for (culprit_dedup dedup = CULPRIT_DEDUP_NONE; dedup <= CULPRIT_DEDUP_DISTINCT; dedup++) {
        SCOPED_FREE culprit_tally *tallies = naive_count(naive, dedup);
        check_counts(naive, stored, dedup, tallies, false);
    }
}

/* Two programs' versions take turns. Returns how many edits were stored. */
static size_t check_families(size_t tests, size_t components, enum row_kinds rows, size_t one_in,
                             size_t flips)
{
    enum { VERSIONS = 12 };
    SCOPED(culprit_context_drop) culprit_context *context = next_context();
    const char *path = scratch_path("family.h5");
    SCOPED(culprit_writer_drop) culprit_writer *writer = NULL;
    OK(culprit_writer_new(&writer, context, path, &error));
    struct naive versions[VERSIONS];
    for (size_t i = 0; i < VERSIONS; i++) {
        versions[i] = i < 2 ? naive_random(&generator, tests, components, rows, SOME_FAIL)
                            : naive_relative(&versions[i % 2], one_in, flips, i == 7);
        SCOPED_FREE char *name = text_printf("v%zu", i);
        SCOPED(culprit_spectrum_drop)
        culprit_spectrum *built = naive_build(&versions[i], context, name);
        OK(culprit_writer_add(writer, built, &error));
    }
    OK(culprit_writer_commit(writer, &error));
    SCOPED(culprit_corpus_drop) culprit_corpus *corpus = NULL;
    OK(culprit_corpus_open(&corpus, context, &path, 1, &error));
    size_t members = 0, edits = 0;
    for (size_t program = 0; program < 2; program++)
        for (size_t i = program; i < VERSIONS; i += 2)
            check_member(&versions[i], corpus, i, &members, &edits);
    CU_ASSERT(members == VERSIONS);
    for (size_t i = 0; i < VERSIONS; i++)
        naive_release(&versions[i]);
    return edits;
}

static void families(void)
{
    CU_ASSERT(check_families(100, 65, ROWS_REPEAT, 5, 3) == 0);
    CU_ASSERT(check_families(BAND_ROWS_MAX + 70, 130, ROWS_DIFFER, 3, 9) == 0);
    CU_ASSERT(check_families(130, 1025, ROWS_DIFFER, 4, 6) > 0);
    /* These are large enough to be counted by their differences from each other. */
    CU_ASSERT(check_families(700, 3100, ROWS_DIFFER, 100, 2) > 0);
    CU_ASSERT(check_families(140, 17000, ROWS_DIFFER, 40, 99) > 0);
}

CU_TestInfo properties_tests[] = {
    TEST(word_and_vector_edges), TEST(band_edges),
    TEST(tile_and_chunk_edges),  TEST(shorter_bands_of_a_wide_matrix),
    TEST(degenerate_suites),     TEST(families),
    CU_TEST_INFO_NULL,
};
