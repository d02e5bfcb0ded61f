#include "study/reading.h"

#include "base/options.h"

enum { SHARDS_MAX = 1000000 };

static void say_warning(void *data, const char *version, const char *message)
{
    (void)data;
    if (version)
        job_warn("%s: %s", version, message);
    else
        job_warn("%s", message);
}

static struct patterns patterns_of(culprit_list globs)
{
    return (struct patterns){.globs = globs, .count = list_count(globs)};
}

static culprit_status choose_reshaping(struct reshaping *out, const culprit_input *input,
                                       culprit_error *error)
{
    static const enum criterion levels[] = {CRITERION_LINE, CRITERION_FUNCTION, CRITERION_FILE};
    unsigned level, merges;
    TRY(option_choose(&level, "level", input->level, "line|function|file", error));
    TRY(option_choose(&merges, "aggregate", input->aggregate, "best|merge", error));
    if (input->aggregate && levels[level] == CRITERION_LINE)
        return fail_argument(error, "`aggregate` needs `level` function or `level` file");
    *out = (struct reshaping){
        .components = {patterns_of(input->include), patterns_of(input->exclude)},
        .tests = {patterns_of(input->include_tests), patterns_of(input->exclude_tests)},
        .level = levels[level],
        .merge_coverage = merges,
    };
    return CULPRIT_OK;
}

static culprit_status choose_shard(struct shard *out, const culprit_input *input,
                                   culprit_error *error)
{
    if (!input->shard && !input->shards)
        return CULPRIT_OK;
    if (!input->shard || input->shard > input->shards || input->shards > SHARDS_MAX)
        return fail_argument(error,
                             "`shard` takes I/N, with I from 1 to N, and N up to %d; not '%u/%u'",
                             SHARDS_MAX, input->shard, input->shards);
    *out = (struct shard){.index = input->shard - 1, .count = input->shards};
    return CULPRIT_OK;
}

culprit_status reading_choose(struct corpus_options *out, const culprit_input *input,
                              culprit_error *error)
{
    *out = (struct corpus_options){
        .patterns = input->select,
        .pattern_count = list_count(input->select),
        .input_format = input->input_format,
        .verdict_paths = input->verdicts,
        .verdict_count = list_count(input->verdicts),
        .truth_path = input->truth,
        .failures_path = input->failures,
        .spectra = input->spectra,
        .source_root = input->source_root,
        .on_warning = say_warning,
    };
    unsigned fail_value, is_line_a_fault;
    TRY(option_choose(&is_line_a_fault, "fault_unit", input->fault_unit, "bug|line", error));
    out->has_fault_for_each_line = is_line_a_fault;
    TRY(option_choose(&fail_value, "fail_value", input->fail_value, "0|1", error));
    if (input->fail_value)
        out->fail_value = fail_value ? FAIL_VALUE_NONZERO : FAIL_VALUE_ZERO;
    TRY(choose_reshaping(&out->reshaping, input, error));
    return choose_shard(&out->shard, input, error);
}

culprit_status reading_check_own_coverage(const struct corpus_options *reading,
                                          culprit_error *error)
{
    if (reading_goes_by_best_line(reading))
        return fail_argument(error,
                             "only rank, eval, compare and report can score a function or file by "
                             "its best line; add `aggregate` merge");
    return CULPRIT_OK;
}

culprit_status reading_open(culprit_corpus **out, culprit_context *context, culprit_list paths,
                            const struct corpus_options *reading, culprit_error *error)
{
    if (!list_count(paths) && !(reading->spectra && *reading->spectra))
        return fail_argument(error, "name at least one input");
    return corpus_open(out, context, paths, list_count(paths), reading, error);
}

/* The caller's strings may be gone before a version is loaded, so its corpus owns copies. */
typedef VECTOR(void *) blocks;

static void release_blocks(void *data)
{
    blocks *copies = data;
    for (size_t i = 0; copies && i < copies->count; i++)
        free(copies->items[i]);
    if (copies)
        free((void *)copies->items);
    free(copies);
}

static void drop_blocks(blocks **copies)
{
    release_blocks(*copies);
}

static bool keep_block(blocks *copies, void *block)
{
    if (block && vector_push(copies, block))
        return true;
    free(block);
    return false;
}

static bool copy_text(const char **text, blocks *copies)
{
    if (!*text)
        return true;
    char *copy = span_copy(span_of(*text));
    *text = copy;
    return keep_block(copies, copy);
}

static bool copy_list(culprit_list *list, blocks *copies)
{
    if (!*list)
        return true;
    const size_t count = list_count(*list);
    const char **copy = (const char **)allocate_copy((const void *)*list, count + 1, sizeof *copy);
    *list = copy;
    bool is_copied = keep_block(copies, (void *)copy);
    for (size_t i = 0; is_copied && i < count; i++)
        is_copied = copy_text(&copy[i], copies);
    return is_copied;
}

static culprit_status copy_strings(culprit_input *input, blocks *copies, culprit_error *error)
{
    culprit_list *const lists[] = {&input->select,  &input->verdicts,      &input->include,
                                   &input->exclude, &input->include_tests, &input->exclude_tests};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        TRY_MEMORY(copy_list(lists[i], copies), error);
    TRY_MEMORY(copy_text(&input->input_format, copies), error);
    TRY_MEMORY(copy_text(&input->truth, copies), error);
    TRY_MEMORY(copy_text(&input->failures, copies), error);
    TRY_MEMORY(copy_text(&input->source_root, copies), error);
    return CULPRIT_OK;
}

culprit_status culprit_corpus_open_input(culprit_corpus **out, culprit_context *context,
                                         const culprit_input *input, culprit_error *error)
{
    TRY_GIVEN(out, error);
    TRY_GIVEN(context, error);
    TRY_GIVEN(input, error);
    culprit_error unwanted;
    error = error ? error : &unwanted;
    SCOPED_JOB(context);
    TAKE_OPTIONS(culprit_input, own, input, CULPRIT_INPUT_INIT, error);
    SCOPED(drop_blocks) blocks *copies = allocate_zeroed(1, sizeof *copies);
    TRY_MEMORY(copies, error);
    TRY(copy_strings(&own, copies, error));

    struct corpus_options reading;
    TRY(reading_choose(&reading, &own, error));
    TRY(reading_check_own_coverage(&reading, error));
    TRY(reading_open(out, context, own.paths, &reading, error));
    corpus_adopt(*out, TAKE(copies), release_blocks);
    return CULPRIT_OK;
}
