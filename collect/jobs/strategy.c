#include "collect/jobs/strategy.h"

#include "collect/jobs/setup.h"

#include <inttypes.h>

static bool is_other_than(const char *word, const char *usual)
{
    return word && !span_is_caseless(span_of(word), usual);
}

/* Why dynamic code coverage cannot be used, or NULL. */
static const char *find_obstacle(const struct run_options *options)
{
    const size_t criteria = list_count(options->criterion);
    if (options->ranking->distinct)
        return "cannot go with --distinct";
    if (criteria && is_other_than(options->criterion[criteria - 1], "line"))
        return "cannot go with --criterion";
    if (options->subject.probes)
        return "cannot go with --probes";
    if (is_other_than(options->input->level, "line"))
        return "cannot go with --level";
    if (is_other_than(options->ranking->techniques->method, "plain"))
        return "cannot go with --method";
    return can_build(&options->subject) ? NULL : "needs --build";
}

static culprit_status ask_topology(bool *uses_dcc, struct shape_weights weights,
                                   const struct subject *subject, culprit_error *error)
{
    SCOPED_NAMES(paths);
    TRY_MEMORY(names_add_all(&paths, &subject->recipe.sources), error);
    if (!names_count(&paths))
        TRY_MEMORY(names_add(&paths, span_of(subject->recipe.project ? subject->recipe.project->root
                                                                     : ".")),
                   error);
    struct shape shape;
    TRY(shape_read(&shape, &paths, error));
    const size_t listed = subject->suite.tests.count;
    const uint64_t tests = listed ? listed : shape.test_classes;
    const struct shape_score score = score_shape(&shape, tests, &weights);
    *uses_dcc = score.favours_zooming;
    job_note("chose %s: the topology score is %.3f, which is %s the threshold of %g (files or "
             "classes: %" PRIu64 ", tests: %" PRIu64 ")",
             *uses_dcc ? "dcc" : "sfl", score.sum, *uses_dcc ? "within" : "above",
             weights.threshold, shape.classes, tests);
    return CULPRIT_OK;
}

culprit_status choose_strategy(bool *uses_dcc, const struct run_options *options,
                               const struct subject *subject, culprit_error *error)
{
    const struct span strategy = span_of(options->strategy);
    const char *obstacle = find_obstacle(options);
    *uses_dcc = span_is_caseless(strategy, "dcc");
    if (*uses_dcc && obstacle)
        return fail_argument(
            error, "--strategy dcc %s: it builds again for each level, and prunes columns",
            obstacle);
    if (!span_is_caseless(strategy, "auto"))
        return CULPRIT_OK;
    if (!obstacle && subject->collector->driver->lacks_topology)
        obstacle = "has no topology score for this language";
    if (!obstacle)
        return ask_topology(uses_dcc, weights_of(&options->topology), subject, error);
    job_note("chose sfl, since dcc %s", obstacle);
    return CULPRIT_OK;
}
