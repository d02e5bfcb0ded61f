/* usage: bench_stream STORE.h5 TESTS COMPONENTS MEMORY_MIB
 * Streams a matrix through the public API into a store, then loads, counts and ranks it. It is 8%
 * dense, 80% of its rows are distinct, and a sample of its counts is checked. */
#include "base/random.h"

#include <culprit.h>
#include <stdio.h>
#include <stdlib.h>

enum { FAMILY_TESTS = 20, CHECKED = 997 };

static culprit_error error;
static culprit_tally expected[CHECKED];

static void check(culprit_status status)
{
    if (status != CULPRIT_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

/* A word is a class of 64 lines. A family of tests uses 16% of them, and each test half of their
 * blocks of four lines. Every fifth test repeats an earlier one, near or far. */
static void make_row(uint64_t *row, size_t words, size_t test)
{
    struct random chooser = random_branch(0, test);
    if (test % 5 == 4)
        test = random_below(&chooser, test / 5 + 1) * 5;
    struct random family = random_branch(1, test / FAMILY_TESTS), own = random_branch(2, test);
    for (size_t w = 0; w < words; w++)
        row[w] =
            random_below(&family, 100) < 16 ? (random_next(&own) & 0x1111111111111111) * 15 : 0;
}

static size_t checked_component(size_t index, size_t components)
{
    return index * (components - 1) / (CHECKED - 1);
}

static void store(culprit_context *context, const char *path, size_t tests, size_t components)
{
    const size_t words = (components + 63) / 64;
    uint64_t *row = calloc(words, sizeof *row);
    if (!row)
        exit(EXIT_FAILURE);
    culprit_builder *builder;
    check(culprit_builder_new(&builder, context, "streamed", components, &error));
    for (size_t test = 0; test < tests; test++) {
        make_row(row, words, test);
        const bool failed = test % 301 == 0;
        for (size_t i = 0; i < CHECKED; i++) {
            const size_t c = checked_component(i, components);
            *(failed ? &expected[i].ef : &expected[i].ep) += row[c / 64] >> c % 64 & 1;
        }
        check(culprit_builder_add_test(builder, NULL, (const uint8_t *)row, failed, &error));
    }
    check(culprit_builder_add_fault(builder, components / 2, NULL, NULL, &error));
    culprit_spectrum *spectrum;
    culprit_writer *writer;
    check(culprit_builder_finish(&spectrum, builder, &error));
    culprit_builder_free(builder);
    check(culprit_writer_new(&writer, context, path, &error));
    check(culprit_writer_add(writer, spectrum, &error));
    check(culprit_writer_commit(writer, &error));
    culprit_writer_free(writer);
    culprit_spectrum_free(spectrum);
    free(row);
}

static bool score(culprit_context *context, const char *path, size_t components)
{
    culprit_corpus *corpus;
    culprit_spectrum *spectrum;
    culprit_counts *counts;
    culprit_formula *formula;
    culprit_ranking *ranking;
    check(culprit_corpus_open(&corpus, context, &path, 1, &error));
    check(culprit_corpus_load(&spectrum, corpus, 0, &error));
    check(culprit_count(&counts, spectrum, CULPRIT_DEDUP_NONE, &error));
    check(culprit_formula_new(&formula, "ochiai", &error));
    check(culprit_rank(&ranking, counts, formula, &error));
    bool right = culprit_ranking_size(ranking) == components;
    for (size_t i = 0; i < CHECKED; i++) {
        const culprit_tally tally = culprit_counts_tally(counts, checked_component(i, components));
        right &= tally.ef == expected[i].ef && tally.ep == expected[i].ep;
    }
    culprit_ranking_free(ranking);
    culprit_formula_free(formula);
    culprit_counts_free(counts);
    culprit_spectrum_free(spectrum);
    culprit_corpus_free(corpus);
    return right;
}

int main(int count, char **arguments)
{
    if (count != 5)
        return EXIT_FAILURE;
    const size_t tests = strtoull(arguments[2], NULL, 10),
                 components = strtoull(arguments[3], NULL, 10);
    culprit_options options = CULPRIT_OPTIONS_INIT;
    options.memory = strtoull(arguments[4], NULL, 10) << 20;
    culprit_context *context;
    check(culprit_context_new(&context, &options, &error));
    store(context, arguments[1], tests, components);
    const bool right = score(context, arguments[1], components);
    culprit_context_free(context);
    puts(right ? "right" : "WRONG");
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
