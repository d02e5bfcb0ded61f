#include "naive.h"

#include "unit.h"

struct naive naive_random(struct random *random, size_t tests, size_t components,
                          enum row_kinds rows, enum outcomes verdicts)
{
    struct naive naive = {tests, components, allocate_zeroed(tests, components),
                          allocate_zeroed(tests, 1), allocate_zeroed(components, 1)};
    REQUIRE(naive.cells && naive.failed && naive.faulty);
    for (size_t t = 0; t < tests; t++) {
        bool *row = naive.cells + t * components;
        naive.failed[t] =
            verdicts == ALL_FAIL || (verdicts == SOME_FAIL && !random_below(random, 5));
        if (t && (rows == ROWS_EQUAL || (rows == ROWS_REPEAT && !random_below(random, 3)))) {
            /* Early rows are copied most, which gives weights of several bits. */
            const size_t earlier = random_below(random, random_below(random, t) + 1);
            memcpy(row, naive.cells + earlier * components, components);
            continue;
        }
        /* Some neighbours are equal, as in a basic block; the first 16 columns keep rows apart. */
        for (size_t c = 0; c < components; c++)
            row[c] = c < 16 && rows == ROWS_DIFFER ? t >> c & 1
                     : c % 7 > 3                   ? row[c - 1]
                                                   : random_below(random, 11) < c % 12;
    }
    for (size_t i = 0; components && i < 3; i++)
        naive.faulty[random_below(random, components)] = true;
    return naive;
}

void naive_release(struct naive *naive)
{
    free(naive->cells);
    free(naive->failed);
    free(naive->faulty);
}

culprit_spectrum *naive_build(const struct naive *naive, culprit_context *context, const char *name)
{
    SCOPED(culprit_builder_drop) culprit_builder *builder = NULL;
    const size_t bytes = divide_up(naive->components, 8);
    SCOPED_FREE uint8_t *bits = allocate(bytes, 1);
    REQUIRE(bits);
    OK(culprit_builder_new(&builder, context, name, naive->components, &error));
    for (size_t t = 0; t < naive->tests; t++) {
        memset(bits, t % 2 ? 0xff : 0, bytes); /* bits past the end must not matter */
        for (size_t c = 0; c < naive->components; c++)
            bits[c / 8] = (uint8_t)((bits[c / 8] & ~(1 << c % 8)) |
                                    naive->cells[t * naive->components + c] << c % 8);
        OK(culprit_builder_add_test(builder, NULL, bits, naive->failed[t], &error));
    }
    for (size_t c = 0; c < naive->components; c++)
        if (naive->faulty[c])
            OK(culprit_builder_add_fault(builder, c, NULL, NULL, &error));
    culprit_spectrum *spectrum = NULL;
    OK(culprit_builder_finish(&spectrum, builder, &error));
    return spectrum;
}

static bool repeats_an_earlier_test(const struct naive *naive, size_t test)
{
    const size_t width = naive->components;
    for (size_t t = 0; t < test; t++)
        if (naive->failed[t] == naive->failed[test] &&
            memcmp(naive->cells + t * width, naive->cells + test * width, width) == 0)
            return true;
    return false;
}

culprit_tally *naive_count(const struct naive *naive, culprit_dedup dedup)
{
    culprit_tally *tallies = allocate_zeroed(naive->components, sizeof *tallies);
    REQUIRE(tallies);
    for (size_t t = 0; t < naive->tests; t++) {
        if (dedup == CULPRIT_DEDUP_DISTINCT && repeats_an_earlier_test(naive, t))
            continue;
        for (size_t c = 0; c < naive->components; c++) {
            const bool ran = naive->cells[t * naive->components + c];
            tallies[c].ef += naive->failed[t] && ran;
            tallies[c].nf += naive->failed[t] && !ran;
            tallies[c].ep += !naive->failed[t] && ran;
            tallies[c].np += !naive->failed[t] && !ran;
        }
    }
    return tallies;
}

int fraction_compare(struct fraction a, struct fraction b)
{
    __extension__ const __int128 left = (__int128)a.over * b.under,
                                 right = (__int128)b.over * a.under;
    return COMPARE(left, right);
}

static struct fraction ratio(int64_t over, int64_t under)
{
    return over == 0 ? (struct fraction){0, 1} : (struct fraction){under ? over : 1, under};
}

static struct fraction tarantula(int64_t ef, int64_t ep, int64_t failing, int64_t passing)
{
    return ratio(ef * MAX(passing, 1), ef * MAX(passing, 1) + ep * failing);
}

static struct fraction ochiai_squared(int64_t ef, int64_t ep, int64_t failing, int64_t passing)
{
    (void)passing;
    return ratio(ef * ef, failing * (ef + ep));
}

static struct fraction ample(int64_t ef, int64_t ep, int64_t failing, int64_t passing)
{
    return ratio(llabs(ef * MAX(passing, 1) - ep * failing), failing * MAX(passing, 1));
}

static struct fraction op2(int64_t ef, int64_t ep, int64_t failing, int64_t passing)
{
    (void)failing;
    return ratio(ef * (passing + 1) - ep, passing + 1);
}

static struct fraction dstar2(int64_t ef, int64_t ep, int64_t failing, int64_t passing)
{
    (void)passing;
    return ratio(ef * ef, ep + failing - ef);
}

static struct fraction cbiinc(int64_t ef, int64_t ep, int64_t failing, int64_t passing)
{
    const int64_t runs = MAX(ef + ep, 1), tests = failing + passing;
    return ratio(ef * tests - failing * runs, runs * tests);
}

static struct fraction hybrid(int64_t ef, int64_t ep, int64_t failing, int64_t passing)
{
    const struct fraction a = tarantula(ef, ep, failing, passing), b = ratio(ef, failing + ep);
    return ample(ef, ep, failing, passing).over == 0
               ? ratio(0, 1)
               : ratio(a.over * b.under + b.over * a.under, a.under * b.under);
}

const struct naive_formula naive_formulas[NAIVE_FORMULAS] = {
    {"tarantula", tarantula}, {"ochiai", ochiai_squared}, {"ample", ample},   {"op2", op2},
    {"dstar2", dstar2},       {"cbiinc", cbiinc},         {"hybrid", hybrid},
};
