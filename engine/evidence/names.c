/* Tests are named after what they test. A word says the more, the
 * fewer of the candidates have it. */
#include "engine/evidence/features.h"
#include "engine/evidence/words.h"

/* The class, file or program that a test is in, and the rest of its name. */
struct test_name {
    struct span owner, own;
};

static struct span stem_of(struct span path)
{
    span_split_last(path, '/', NULL, &path);
    span_split_last(path, '.', &path, NULL);
    return path;
}

/* From shop.CartTest::add, shop.CartTest#add, shop.CartTest.add, add(shop.CartTest), cart_tests:add
 * or tests/test_cart.py::test_add. */
static struct test_name split_test_name(struct span name)
{
    struct test_name parts = {.owner = name, .own = span_of("")};
    struct span inside;
    if (!span_split(name, ':', &parts.owner, &parts.own) &&
        !span_split(name, '#', &parts.owner, &parts.own)) {
        if (span_split(name, '(', &name, &inside) && span_contains(inside, "."))
            parts = (struct test_name){.owner = inside, .own = name};
        else
            span_split_last(name, '.', &parts.owner, &parts.own);
    }
    span_split_last(parts.owner, '/', NULL, &parts.owner);
    span_skip_suffix(&parts.owner, ".py");
    span_split_last(parts.owner, '.', NULL, &parts.owner);
    return parts;
}

/* Without its class and its parameters. */
static struct span own_name_of(struct span function)
{
    span_split(function, '(', &function, NULL);
    for (const char *separator = ".:#"; *separator; separator++)
        span_split_last(function, *separator, NULL, &function);
    return function;
}

static bool list_words(struct word_lists *lists, const struct names *texts,
                       struct span (*part_of)(struct span text))
{
    for (size_t i = 0; i < names_count(texts); i++)
        if (!word_lists_add(lists, part_of(names_span(texts, i))))
            return false;
    return true;
}

static void add_share(float *value, double more, const struct candidates *candidates)
{
    *value += (float)(MIN(more, 1) / (double)candidates->failure_count);
}

/* The square of the share of words that the two names have in common. */
static bool measure_test_class(float *values, const struct candidates *candidates)
{
    SCOPED_WORD_LISTS(files);
    SCOPED_FREE float *of_file =
        allocate_zeroed(names_count(&candidates->files.names), sizeof(float));
    if (!of_file || !list_words(&files, &candidates->files.names, stem_of))
        return false;
    for (size_t f = 0; f < candidates->failure_count; f++) {
        word_lists_unmark_all(&files);
        const size_t words =
            word_lists_mark(&files, split_test_name(candidates->failures[f].test).owner);
        for (size_t file = 0; file < files.ends.count; file++) {
            const struct overlap overlap = word_lists_overlap(&files, file);
            const double share =
                (double)overlap.marked / (double)MAX(words + overlap.words - overlap.marked, 1);
            add_share(&of_file[file], share * share, candidates);
        }
    }
    for (size_t i = 0; i < candidates->components.count; i++)
        values[i] = of_file[candidates->places[i].file];
    return true;
}

/* Gives each of the names the rarity of the words that it shares with the failing tests' names. */
static bool match_test_names(float *values, const struct names *names,
                             struct span (*part_of)(struct span text),
                             const struct candidates *candidates)
{
    SCOPED_WORD_LISTS(lists);
    if (!values || !list_words(&lists, names, part_of))
        return false;
    for (size_t f = 0; f < candidates->failure_count; f++) {
        const struct test_name name = split_test_name(candidates->failures[f].test);
        word_lists_unmark_all(&lists);
        word_lists_mark(&lists, name.owner);
        word_lists_mark(&lists, name.own);
        for (size_t i = 0; i < names_count(names); i++)
            add_share(&values[i], word_lists_overlap(&lists, i).rarity, candidates);
    }
    return true;
}

static bool measure_test_name(float *values, const struct candidates *candidates)
{
    const struct names *files = &candidates->files.names, *functions = &candidates->functions.names;
    SCOPED_FREE float *of_file = allocate_zeroed(names_count(files), sizeof *of_file);
    SCOPED_FREE float *of_function = allocate_zeroed(names_count(functions), sizeof *of_function);
    if (!match_test_names(of_file, files, stem_of, candidates) ||
        !match_test_names(of_function, functions, own_name_of, candidates))
        return false;
    for (size_t i = 0; i < candidates->components.count; i++) {
        const struct candidate *place = &candidates->places[i];
        values[i] = MAX(of_file[place->file], of_function[place->function]);
    }
    return true;
}

const struct feature feature_test_class = {
    .name = "test_class",
    .meaning = "its file is named like a failing test's class",
    .measure = measure_test_class,
    .reason = "named like the test",
};

const struct feature feature_test_name = {
    .name = "test_name",
    .meaning = "the name of its file or function has rare words of a failing test's name",
    .measure = measure_test_name,
    .reason = "named like the test",
};
