#include "base/buffer.h"
#include "engine/formula/catalogue.h"
#include "engine/formula/formula.h"
#include "unit.h"

#include <math.h>

static double score_at(const char *expression, culprit_tally tally)
{
    SCOPED_FREE char *text = text_printf("x=%s", expression);
    SCOPED(culprit_formula_drop) culprit_formula *formula = NULL;
    OK(culprit_formula_new(&formula, text, &error));
    return culprit_score(formula, tally);
}

static double score(const char *expression)
{
    return score_at(expression, (culprit_tally){.ef = 2, .ep = 3, .nf = 5, .np = 7});
}

static bool is_refused(const char *text, const char *message)
{
    culprit_formula *formula = NULL;
    return culprit_formula_new(&formula, text, &error) == CULPRIT_BAD_ARGUMENT && !formula &&
           strstr(error.message, message);
}

static void operators_bind_as_in_mathematics(void)
{
    CU_ASSERT(score("F*100+P") == 710 && score("T") == 17);
    CU_ASSERT(score("np-ep-ef") == 2 && score("12/ef/ep") == 2);
    CU_ASSERT(score("-ef^2") == -4 && score("ef^ep^ef") == 512 && score("ef**-1") == 0.5);
    CU_ASSERT(score("ef^1") == 2 && score("ef^0") == 1 && score("4^2.5") == 32);
    CU_ASSERT(score("1e2+.5+25E-2") == 100.75);
    CU_ASSERT(score("min(np,ep,nf,9)") == 3 && score("max(ef)") == 2 && score("max(1,np,nf)") == 7);
    CU_ASSERT(score("1 if ef>2 else 2 if ef>=2 else 3") == 2);
    CU_ASSERT(score("ef<ep ? 4 : 5") == 4 && score("if(ef!=2, 4, 5)") == 5);
    CU_ASSERT(score("sign(ef-ep)*abs(ef-np)") == -5 && score("log(exp(ep))") == 3);
}

static void undefined_values_follow_one_rule(void)
{
    CU_ASSERT(score("0/0") == 0 && score("ef/0") == INFINITY && score("-ef/0") == -INFINITY);
    CU_ASSERT(score("ef/(-1*0)") == INFINITY);
    CU_ASSERT(score("sqrt(-ef)") == -INFINITY && score("1/0-1/0") == -INFINITY);
    CU_ASSERT(score("max(1,sqrt(-1))") == -INFINITY && score("1 if ef else sqrt(-1)") == 1);
    CU_ASSERT(score_at("1/ef", (culprit_tally){0, 1, 1, 1}) == -INFINITY);
    CU_ASSERT(!signbit(score("-(ef-2)")));
}

static void rounding_never_decides(void)
{
    CU_ASSERT(score("0.1+0.2==0.3") == 1 && score("0.1+0.2") == 0.3);
    CU_ASSERT(score("sqrt(ef)*sqrt(ef)-ef") == 0 && score("1/(ef/ep-0.2/0.3)") == INFINITY);
    CU_ASSERT(score("1+1e-25>1") == 1);
    CU_ASSERT(score("(-ef)^(0.3/0.1)") == -8 && score("log(0.1*10)") == 0);
}

static void errors_point_at_their_column(void)
{
    CU_ASSERT(is_refused("x=ef+*ep",
                         "column 6: expected a number, a name or '('\n    x=ef+*ep\n         ^"));
    CU_ASSERT(is_refused("x=(ef", "column 6: expected ')'"));
    CU_ASSERT(is_refused("x=ef)", "column 5"));
    CU_ASSERT(is_refused("x=2ef", "column 4"));
    CU_ASSERT(is_refused("x=ef+fe", "column 6: unknown name"));
    CU_ASSERT(is_refused("x=sqrt(1,2)", "column 3: this function takes one"));
    CU_ASSERT(is_refused("x=1 if ef", "expected 'else'"));
    CU_ASSERT(is_refused("x=1<ef<3", "column 7"));
    CU_ASSERT(is_refused("x=1e999", "exponent"));
    CU_ASSERT(is_refused("x=", "column 3"));
    CU_ASSERT(is_refused("ef==1", "column 4"));
    CU_ASSERT(is_refused("ochai", "did you mean 'ochiai'"));
}

static void size_is_bounded(void)
{
    SCOPED_BUFFER(deep);
    SCOPED_BUFFER(long_sum);
    buffer_append_text(&deep, "x=");
    buffer_repeat(&deep, '(', 50000);
    CU_ASSERT(is_refused(buffer_text(&deep), "nests more than"));
    buffer_append_text(&long_sum, "x=ef");
    for (size_t i = 0; i < STEPS_MAX; i++)
        buffer_append_text(&long_sum, "+ef");
    CU_ASSERT(is_refused(buffer_text(&long_sum), "more than 1024 operations"));
}

static void names_ignore_case_and_punctuation(void)
{
    static const char *const pairs[][2] = {{"D-Star", "dstar2"},
                                           {"Russel_Rao", "russellrao"},
                                           {"DStar7", "dstar7"},
                                           {"Naish2", "op2"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        SCOPED(culprit_formula_drop) culprit_formula *formula = NULL;
        OK(culprit_formula_new(&formula, pairs[i][0], &error));
        CU_ASSERT_STRING_EQUAL(culprit_formula_name(formula), pairs[i][1]);
    }
    for (size_t i = 0; catalogue_at(i); i++) {
        CU_ASSERT(catalogue_find(span_of(catalogue_at(i)->name)) == catalogue_at(i));
        for (struct span aliases = span_of(catalogue_at(i)->aliases); aliases.size;)
            CU_ASSERT(catalogue_find(span_next_field(&aliases, ' ')) == catalogue_at(i));
    }
}

CU_TestInfo formula_tests[] = {
    TEST(operators_bind_as_in_mathematics),
    TEST(undefined_values_follow_one_rule),
    TEST(rounding_never_decides),
    TEST(errors_point_at_their_column),
    TEST(size_is_bounded),
    TEST(names_ignore_case_and_punctuation),
    CU_TEST_INFO_NULL,
};
