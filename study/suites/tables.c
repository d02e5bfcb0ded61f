#include "study/suites/tables.h"

#include "engine/statistics/statistics.h"

typedef void put_function(struct rows *rows, const struct criteria_study *study,
                          const struct program_study *program,
                          const struct criterion_study *criterion);

static void put_summary(struct rows *rows, const struct criteria_study *study,
                        const struct program_study *program,
                        const struct criterion_study *criterion)
{
    rows_text(rows, span_of(criterion->version));
    rows_count(rows, criterion->components);
    rows_count(rows, criterion->covered);
    rows_count(rows, names_count(&program->kills.faults));
    rows_count(rows, study->suite_count);
    for (size_t figure = 0; figure < FIGURES; figure++) {
        const struct spread spread = spread_of(criterion->figures[figure], study->suite_count);
        rows_real(rows, spread.mean);
        rows_real(rows, spread.deviation);
    }
}

static void put_operators(struct rows *rows, const struct criteria_study *study,
                          const struct program_study *program,
                          const struct criterion_study *criterion)
{
    for (uint32_t group = 0; group < names_count(&program->operators.names.names); group++) {
        size_t faults;
        const double detected =
            group_detection(study, program, criterion, &program->operators, group, &faults);
        rows_text(rows, span_of(criterion->version));
        rows_text(rows, names_span(&program->operators.names.names, group));
        rows_count(rows, faults);
        rows_real(rows, detected);
    }
}

static void put_coverage(struct rows *rows, const struct criteria_study *study,
                         const struct program_study *program,
                         const struct criterion_study *criterion)
{
    (void)study;
    for (size_t i = 0;
         program->criteria.count <= CRITERIA_COMPARED_MAX && i < program->criteria.count; i++) {
        if (&program->criteria.items[i] == criterion)
            continue;
        rows_text(rows, span_of(criterion->version));
        rows_text(rows, span_of(program->criteria.items[i].version));
        rows_real(rows, criterion->reach[i]);
    }
}

/* The smallest of the suites. */
static void put_kept(struct rows *rows, const struct criteria_study *study,
                     const struct program_study *program, const struct criterion_study *criterion)
{
    (void)program;
    const small_suite *best = criterion->suites;
    for (size_t i = 1; i < study->suite_count; i++)
        best = criterion->suites[i].count < best->count ? &criterion->suites[i] : best;
    for (size_t i = 0; i < best->count; i++) {
        rows_text(rows, span_of(criterion->version));
        rows_count(rows, best->items[i].test + 1);
        rows_text(rows, names_count(&criterion->test_names)
                            ? names_span(&criterion->test_names, best->items[i].test)
                            : span_of(""));
        rows_count(rows, best->items[i].gain);
    }
}

static void put_each(struct rows *rows, const struct criteria_study *study,
                     const struct program_study *program, const struct criterion_study *criterion)
{
    (void)program;
    for (size_t i = 0; i < study->suite_count; i++) {
        SCOPED_BUFFER(tests);
        for (size_t pick = 0; pick < criterion->suites[i].count; pick++)
            buffer_printf(&tests, "%s%u", pick ? " " : "",
                          criterion->suites[i].items[pick].test + 1);
        rows_text(rows, span_of(criterion->version));
        rows_count(rows, i + 1);
        rows_text(rows, span_of(buffer_text(&tests)));
        for (size_t figure = 0; figure < FIGURES; figure++)
            rows_real(rows, criterion->figures[figure][i]);
        rows->failed |= tests.failed;
    }
}

static const struct criterion_study *find_criterion(const struct program_study *program,
                                                    const char *name)
{
    for (size_t i = 0; i < program->criteria.count; i++)
        if (strcmp(program->criteria.items[i].name, name) == 0)
            return &program->criteria.items[i];
    return NULL;
}

/* Over the functions of all programs, of the share of each one's faults that is revealed. */
static void put_t_test(struct rows *rows, const struct criteria_study *study, const char *a,
                       const char *b, bool only_compound)
{
    SCOPED_FREE VECTOR(double) differences = {0};
    double sums[2] = {0};
    for (const struct program_study *program = study->programs.items;
         program < study->programs.items + study->programs.count; program++) {
        const struct criterion_study *pair[] = {find_criterion(program, a),
                                                find_criterion(program, b)};
        for (uint32_t function = 0;
             pair[0] && pair[1] && function < program->extra_conditions.count; function++) {
            size_t faults;
            const double x = group_detection(study, program, pair[0], &program->functions, function,
                                             &faults),
                         y = group_detection(study, program, pair[1], &program->functions, function,
                                             &faults);
            if (!faults || (only_compound && program->extra_conditions.items[function] <= 0))
                continue;
            rows->failed |= !vector_push(&differences, x - y);
            sums[0] += x;
            sums[1] += y;
        }
    }
    if (!differences.count)
        return;
    const struct t_test test = paired_t_test(differences.items, differences.count);
    rows_text(rows, span_of(a));
    rows_text(rows, span_of(b));
    rows_text(rows, span_of(only_compound ? "compound" : "all"));
    rows_count(rows, differences.count);
    rows_real(rows, sums[0] / (double)differences.count);
    rows_real(rows, sums[1] / (double)differences.count);
    rows_real(rows, test.t);
    rows_real(rows, test.p);
}

static void put_t_tests(struct rows *rows, const struct criteria_study *study)
{
    const struct program_study *first = study->programs.items;
    for (int only_compound = 0; only_compound < 2; only_compound++)
        for (size_t a = 1; a < MIN(first->criteria.count, CRITERIA_COMPARED_MAX); a++)
            for (size_t b = 0; b < a; b++)
                put_t_test(rows, study, first->criteria.items[a].name,
                           first->criteria.items[b].name, only_compound);
}

static const struct {
    put_function *put;
    struct column columns[12];
} tables[] = {
    [SUITES_SUMMARY] = {put_summary,
                        {TEXT_COLUMN("version"), COUNT_COLUMN("components"),
                         COUNT_COLUMN("covered"), COUNT_COLUMN("faults"), COUNT_COLUMN("suites"),
                         REAL_COLUMN("te", 1), REAL_COLUMN("te_sd", 1), REAL_COLUMN("fde", 1),
                         REAL_COLUMN("fde_sd", 1), REAL_COLUMN("pi", 2), REAL_COLUMN("pi_sd", 2)}},
    [SUITES_OPERATORS] = {put_operators,
                          {TEXT_COLUMN("version"), TEXT_COLUMN("operator"), COUNT_COLUMN("faults"),
                           REAL_COLUMN("fde", 1)}},
    [SUITES_COVERAGE] = {put_coverage,
                         {TEXT_COLUMN("version"), TEXT_COLUMN("under"),
                          REAL_COLUMN("coverage", 1)}},
    [SUITES_T_TESTS] = {NULL,
                        {TEXT_COLUMN("a"), TEXT_COLUMN("b"), TEXT_COLUMN("scope"),
                         COUNT_COLUMN("functions"), REAL_COLUMN("fde_a", 1),
                         REAL_COLUMN("fde_b", 1), REAL_COLUMN("t", 3),
                         REAL_COLUMN("p", PROBABILITY_DECIMALS)}},
    [SUITES_KEEP] = {put_kept,
                     {TEXT_COLUMN("version"), COUNT_COLUMN("row"), TEXT_COLUMN("test"),
                      COUNT_COLUMN("adds")}},
    [SUITES_EACH] = {put_each,
                     {TEXT_COLUMN("version"), COUNT_COLUMN("suite"), TEXT_COLUMN("tests"),
                      REAL_COLUMN("te", 0), REAL_COLUMN("fde", 1), REAL_COLUMN("pi", 2)}},
};

struct schema suite_table_schema(enum suite_table which)
{
    size_t count = 0;
    while (tables[which].columns[count].name[0])
        count++;
    return schema_of(tables[which].columns, count);
}

void put_suite_table(struct rows *rows, const struct criteria_study *study, enum suite_table which)
{
    if (which == SUITES_T_TESTS) {
        if (study->programs.count)
            put_t_tests(rows, study);
        return;
    }
    for (size_t i = 0; i < study->programs.count; i++) {
        const struct program_study *program = &study->programs.items[i];
        for (size_t c = 0; c < program->criteria.count; c++)
            tables[which].put(rows, study, program, &program->criteria.items[c]);
    }
}
