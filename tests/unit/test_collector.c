/* The strategies, over a collector that has no compiler and starts no process. Its program is a
 * table of lines, and one call serves all the cases of a batch, as one JVM would. */
#include "collect/strategies/dcc.h"
#include "collect/strategies/plain.h"
#include "unit.h"

enum { LINES = 6, CASES = 5, FAULTY_LINE = 3 };

static const struct probe lines[LINES] = {
    {.file = "/shop/Cart.java", .function = "add", .line = 10},
    {.file = "/shop/Cart.java", .function = "add", .line = 11},
    {.file = "/shop/Cart.java", .function = "total", .line = 20},
    {.file = "/shop/Cart.java", .function = "total", .line = 21},
    {.file = "/shop/Log.java", .function = "write", .line = 5},
    {.file = "/shop/Log.java", .function = "write", .line = 6},
};

/* The lines that each case runs. It fails if it runs the faulty one. */
static const char *const cases[CASES] = {"110000", "001000", "001100", "000011", "000010"};

struct fake_collector {
    struct collector base;
    size_t builds, live_builds, listings, batches, cases_run;
};

/* Probe i is on line i, if the plan has any there. */
struct fake_build {
    struct build base;
    unsigned criteria[LINES];
};

static struct fake_collector *fake_of(const struct build *build)
{
    return (struct fake_collector *)build->collector;
}

static culprit_status fake_build(struct build **out, struct collector *collector,
                                 const struct recipe *recipe, const struct plan *plan,
                                 culprit_error *problem)
{
    struct fake_build *build = allocate(1, sizeof *build);
    TRY_MEMORY(build, problem);
    build->base = (struct build){.collector = collector, .recipe = recipe, .probing_advice = ""};
    for (size_t i = 0; i < LINES; i++)
        build->criteria[i] = plan_criteria(plan, lines[i].file, lines[i].function);
    *out = &build->base;
    fake_of(*out)->builds++;
    fake_of(*out)->live_builds++;
    return CULPRIT_OK;
}

static culprit_status fake_list_tests(struct suite *suite, struct build *build,
                                      culprit_error *problem)
{
    fake_of(build)->listings++;
    for (size_t i = 0; i < CASES; i++) {
        struct test *test;
        TRY(suite_add(suite, &test, problem));
        TRY_MEMORY(test->name = text_printf("ShopTest#case%zu", i), problem);
    }
    return CULPRIT_OK;
}

static culprit_status fake_run(struct outcomes *outcomes, const struct build *build,
                               const struct test_batch *batch, culprit_error *problem)
{
    const unsigned *criteria = ((const struct fake_build *)build)->criteria;
    fake_of(build)->batches++;
    for (size_t test = 0; test < CASES; test++) {
        if (!batch_has(batch, test))
            continue;
        fake_of(build)->cases_run++;
        struct outcome *outcome = &outcomes->items[test];
        outcome->ran = true;
        outcome->verdict = cases[test][FAULTY_LINE] == '1' ? VERDICT_FAIL : VERDICT_PASS;
        TRY_MEMORY(outcome->probes = allocate_zeroed(1, sizeof *outcome->probes), problem);
        outcome->probe_words = 1;
        for (size_t i = 0; i < LINES; i++)
            if (criteria[i] && cases[test][i] == '1')
                bit_set(outcome->probes, i);
    }
    return CULPRIT_OK;
}

static culprit_status fake_list_probes(struct probe_list *list, const struct build *build,
                                       enum criterion criterion, culprit_error *problem)
{
    const unsigned *criteria = ((const struct fake_build *)build)->criteria;
    list->total = LINES;
    for (uint32_t i = 0; i < LINES; i++) {
        struct probe probe = lines[i];
        probe.number = i;
        probe.label = "";
        if (criteria[i] & ONLY(criterion))
            TRY_MEMORY(vector_push(&list->probes, probe), problem);
    }
    return CULPRIT_OK;
}

static void fake_free_build(struct build *build)
{
    fake_of(build)->live_builds--;
    free(build);
}

static const struct driver fake_driver = {
    .build = fake_build,
    .list_tests = fake_list_tests,
    .run = fake_run,
    .list_probes = fake_list_probes,
    .free_build = fake_free_build,
};

struct fixture {
    struct session session;
    struct fake_collector fake;
    struct subject subject;
};

static void fail_on_warning(const char *message)
{
    CU_assertImplementation(CU_FALSE, __LINE__, message, __FILE__, "", CU_FALSE);
}

static void fixture_init(struct fixture *fixture)
{
    *fixture = (struct fixture){
        .session = {.interruption = -1, .on_warning = fail_on_warning},
        .fake.base = {.driver = &fake_driver, .session = &fixture->session},
        .subject.collector = &fixture->fake.base,
    };
    OK(culprit_context_new(&fixture->session.context, NULL, &error));
    OK(session_begin(&fixture->session, &error));
    OK(subject_begin(&fixture->subject, &error));
}

static void fixture_release(struct fixture *fixture)
{
    CU_ASSERT_EQUAL(fixture->fake.live_builds, 0);
    subject_release(&fixture->subject);
    session_release(&fixture->session);
    culprit_context_free(fixture->session.context);
}

/* `expected` has each component as name=ef/ep and a space. */
static void check_spectrum(const culprit_spectrum *spectrum, const char *expected)
{
    culprit_counts *counts;
    OK(culprit_count(&counts, spectrum, CULPRIT_DEDUP_NONE, &error));
    SCOPED_BUFFER(text);
    for (size_t c = 0; c < spectrum->components; c++) {
        const culprit_tally tally = culprit_counts_tally(counts, c);
        buffer_printf(&text, "%s=%u/%u ", names_at(&spectrum->component_names, c),
                      (unsigned)tally.ef, (unsigned)tally.ep);
    }
    CU_ASSERT_STRING_EQUAL(buffer_text(&text), expected);
    CU_ASSERT_EQUAL(spectrum->tests, CASES);
    culprit_counts_free(counts);
}

static void plain_runs_every_case_in_one_batch(void)
{
    SCOPED(fixture_release) struct fixture fixture;
    fixture_init(&fixture);
    SCOPED_PLAN(plan);
    SCOPED(plain_release) struct plain_run run = {.subject = &fixture.subject};
    OK(plan_add(&plan, ONLY(CRITERION_LINE), NULL, NULL, &error));
    OK(plain_collect(&run, &plan, &error));
    CU_ASSERT_EQUAL(fixture.fake.builds, 1);
    CU_ASSERT_EQUAL(fixture.fake.batches, 1);
    CU_ASSERT_EQUAL(fixture.fake.cases_run, CASES);

    SCOPED_COMPONENTS(components);
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    OK(subject_components(&components, &fixture.subject, run.build, CRITERION_LINE, &error));
    OK(plain_make_spectrum(&spectrum, &run, &components, "shop", NULL, &error));
    check_spectrum(spectrum, "Cart.java:10=0/1 Cart.java:11=0/1 Cart.java:20=1/1 Cart.java:21=1/0 "
                             "Log.java:5=0/2 Log.java:6=0/1 ");
}

static struct dcc from_files_to_lines(struct fixture *fixture)
{
    return (struct dcc){
        .subject = &fixture->subject,
        .zooming = {.first = CRITERION_FILE, .last = CRITERION_LINE},
    };
}

static void dcc_runs_one_smaller_batch_each_round(void)
{
    SCOPED(fixture_release) struct fixture fixture;
    fixture_init(&fixture);
    SCOPED(dcc_release) struct dcc dcc = from_files_to_lines(&fixture);
    OK(dcc_collect(&dcc, &error));
    CU_ASSERT_EQUAL(fixture.fake.listings, 1);
    CU_ASSERT_EQUAL(fixture.fake.builds, 3);
    CU_ASSERT_EQUAL(fixture.fake.batches, 3);
    /* All of them, those that reach Cart.java, and those that reach total(). */
    CU_ASSERT_EQUAL(fixture.fake.cases_run, CASES + 3 + 2);

    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    OK(dcc_make_spectrum(&spectrum, &dcc, "shop", &error));
    check_spectrum(spectrum, "Cart.java:20=1/1 Cart.java:21=1/0 Cart.java:add=0/1 Log.java=0/2 ");
}

static culprit_status blame_the_log(void *data, struct outcomes *outcomes, culprit_error *problem)
{
    (void)data, (void)problem;
    outcomes->items[2].verdict = VERDICT_PASS;
    outcomes->items[3].verdict = VERDICT_FAIL;
    return CULPRIT_OK;
}

static void dcc_follows_the_reviewed_verdicts(void)
{
    SCOPED(fixture_release) struct fixture fixture;
    fixture_init(&fixture);
    fixture.subject.review = blame_the_log;
    SCOPED(dcc_release) struct dcc dcc = from_files_to_lines(&fixture);
    SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
    OK(dcc_collect(&dcc, &error));
    OK(dcc_make_spectrum(&spectrum, &dcc, "shop", &error));
    check_spectrum(spectrum, "Log.java:5=1/1 Log.java:6=1/0 Cart.java=0/3 ");
}

CU_TestInfo collector_tests[] = {
    TEST(plain_runs_every_case_in_one_batch),
    TEST(dcc_runs_one_smaller_batch_each_round),
    TEST(dcc_follows_the_reviewed_verdicts),
    CU_TEST_INFO_NULL,
};
