#include "cli/invocation.h"

#include "cli/console.h"

#include <unistd.h>

static culprit_input chosen_input(const struct arguments *arguments, const struct cluster *cluster)
{
    culprit_input input = CULPRIT_INPUT_INIT;
    input.paths = arguments->inputs.items;
    input.select = option_list(arguments, OPTION_SELECT);
    input.input_format = option_text(arguments, OPTION_INPUT_FORMAT);
    input.verdicts = option_list(arguments, OPTION_VERDICTS);
    input.fail_value = option_text(arguments, OPTION_FAIL_VALUE);
    input.truth = option_text(arguments, OPTION_TRUTH);
    input.failures = option_text(arguments, OPTION_FAILURES);
    input.source_root = option_text(arguments, OPTION_SOURCE_ROOT);
    input.include = option_list(arguments, OPTION_INCLUDE);
    input.exclude = option_list(arguments, OPTION_EXCLUDE);
    input.include_tests = option_list(arguments, OPTION_INCLUDE_TESTS);
    input.exclude_tests = option_list(arguments, OPTION_EXCLUDE_TESTS);
    input.level = option_text(arguments, OPTION_LEVEL);
    input.aggregate = option_text(arguments, OPTION_AGGREGATE);
    input.fault_unit = option_text(arguments, OPTION_FAULT_UNIT);
    input.shard = cluster->shard;
    input.shards = cluster->shards;
    return input;
}

static culprit_techniques chosen_techniques(const struct arguments *arguments)
{
    culprit_techniques techniques = CULPRIT_TECHNIQUES_INIT;
    techniques.formula = option_list(arguments, OPTION_FORMULA);
    techniques.formula_file = option_list(arguments, OPTION_FORMULA_FILE);
    techniques.method = option_text(arguments, OPTION_METHOD);
    if (!techniques.method)
        techniques.method = option_text(arguments, OPTION_METHODS);
    techniques.scores = option_list(arguments, OPTION_SCORES);
    techniques.kills = option_text(arguments, OPTION_MUTANT_KILLS);
    techniques.model = option_text(arguments, OPTION_MODEL);
    return techniques;
}

static culprit_output chosen_output(const struct arguments *arguments)
{
    const char *path = option_text(arguments, OPTION_OUTPUT);
    const char *format = option_text(arguments, OPTION_FORMAT);
    if (!format)
        format = option_text(arguments, OPTION_RANKING_FORMAT);
    culprit_output output = CULPRIT_OUTPUT_INIT;
    output.path = path ? path : "-";
    output.format = format ? format : "table";
    output.columns = option_text(arguments, OPTION_COLUMNS);
    output.terminal_width = terminal_width(STDOUT_FILENO);
    output.terminal_has_colour = terminal_has_colour();
    return output;
}

void invocation_take_flags(struct invocation *invocation)
{
    invocation->input = chosen_input(&invocation->arguments, &invocation->cluster);
    invocation->techniques = chosen_techniques(&invocation->arguments);
    invocation->output = chosen_output(&invocation->arguments);
}

culprit_rank_options chosen_ranking(const struct invocation *invocation)
{
    culprit_rank_options options = CULPRIT_RANK_OPTIONS_INIT;
    options.techniques = &invocation->techniques;
    options.distinct = option_given(&invocation->arguments, OPTION_DISTINCT);
    options.top = option_number(&invocation->arguments, OPTION_TOP, 0);
    options.wide = option_given(&invocation->arguments, OPTION_WIDE);
    return options;
}

culprit_eval_options chosen_evaluation(const struct invocation *invocation)
{
    const struct arguments *arguments = &invocation->arguments;
    culprit_eval_options options = CULPRIT_EVAL_OPTIONS_INIT;
    options.techniques = &invocation->techniques;
    options.dedup = option_text(arguments, OPTION_DEDUP);
    options.denominator = option_text(arguments, OPTION_DENOMINATOR);
    options.ranks = option_text(arguments, OPTION_RANKS);
    options.sample = option_number(arguments, OPTION_SAMPLE, 0);
    options.repeat = option_number(arguments, OPTION_REPEAT, 0);
    options.seed = option_number_if_given(arguments, OPTION_SEED);
    options.from_results = option_given(arguments, OPTION_FROM_RESULTS);
    options.cluster = cluster_for_library(&invocation->cluster);
    options.cross_validate = option_given(arguments, OPTION_CROSS_VALIDATE);
    options.per_version = option_given(arguments, OPTION_PER_VERSION);
    options.by = option_text(arguments, OPTION_BY);
    options.ties = option_text(arguments, OPTION_TIES);
    options.fault = option_text(arguments, OPTION_FAULT);
    options.missing = option_text(arguments, OPTION_MISSING);
    options.top_n = option_text(arguments, OPTION_TOP_N);
    options.precision_at = option_text(arguments, OPTION_PRECISION_AT);
    options.recall_at = option_text(arguments, OPTION_RECALL_AT);
    options.pivot = option_text(arguments, OPTION_PIVOT);
    options.plot = option_list(arguments, OPTION_PLOT);
    options.friedman = option_given(arguments, OPTION_FRIEDMAN);
    options.strategy = option_text(arguments, OPTION_REPLAY);
    options.first_level = option_text(arguments, OPTION_FIRST_LEVEL);
    options.last_level = option_text(arguments, OPTION_LAST_LEVEL);
    options.min_score = option_real(arguments, OPTION_MIN_SCORE, 0);
    options.percentile = option_real(arguments, OPTION_PERCENTILE, 0);
    options.baseline = option_text(arguments, OPTION_BASELINE);
    options.metric = option_text(arguments, OPTION_METRIC);
    return options;
}

culprit_report_options chosen_report(const struct invocation *invocation)
{
    culprit_report_options options = CULPRIT_REPORT_OPTIONS_INIT;
    options.techniques = &invocation->techniques;
    options.distinct = option_given(&invocation->arguments, OPTION_DISTINCT);
    options.denominator = option_text(&invocation->arguments, OPTION_DENOMINATOR);
    return options;
}
