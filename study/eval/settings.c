#include "study/eval/settings.h"

#include "engine/formula/formula.h"

#include <inttypes.h>
#include <xxhash.h>

static void put_word(struct buffer *out, const char *name, const char *word, const char *usual)
{
    if (!word || span_is_caseless(span_of(word), usual))
        return;
    buffer_printf(out, "%s%s=", out->size ? " " : "", name);
    for (; *word; word++)
        buffer_append_char(out, to_lower(*word));
}

static void put_number(struct buffer *out, const char *name, double number, double usual)
{
    if (number != usual)
        buffer_printf(out, "%s%s=%.15g", out->size ? " " : "", name, number);
}

static void put_globs(struct buffer *out, const char *name, culprit_list globs)
{
    for (size_t i = 0; i < list_count(globs); i++)
        buffer_printf(out, "%s%s=%s", out->size ? " " : "", name, globs[i]);
}

void put_options(struct buffer *out, const culprit_input *input,
                 const culprit_eval_options *options)
{
    put_word(out, "ties", options->ties, "expected");
    put_word(out, "fault", options->fault, "first");
    put_word(out, "missing", options->missing, "skip");
    put_word(out, "fault_unit", input->fault_unit, "bug");
    put_word(out, "level", input->level, "line");
    put_word(out, "aggregate", input->aggregate, "best");
    put_word(out, "denominator", options->denominator, "components");
    put_word(out, "ranks", options->ranks, "competition");
    put_number(out, "sample", (double)options->sample, 0);
    put_number(out, "repeat", (double)MAX(options->repeat, 1), 1);
    if (options->sample)
        buffer_printf(out, " seed=%" PRIu64, seed_or_default(options->seed));
    put_word(out, "strategy", options->strategy, "sfl");
    put_word(out, "first_level", options->first_level, "folder");
    put_word(out, "last_level", options->last_level, "line");
    put_number(out, "min_score", options->min_score, 0);
    put_number(out, "percentile", options->percentile, 0);
    put_globs(out, "include", input->include);
    put_globs(out, "exclude", input->exclude);
    put_globs(out, "include_tests", input->include_tests);
    put_globs(out, "exclude_tests", input->exclude_tests);
}

static uint32_t hash_technique(const struct technique *technique)
{
    const struct span expression =
        span_of(technique->formula ? technique->formula->expression : NULL);
    const uint32_t hash = XXH32(expression.data, expression.size, 0);
    const struct model_choice *models = technique->models;
    if (!models)
        return hash;
    const bool is_cross_validated = models->of_program.count;
    return XXH32(models->usual.weights, sizeof models->usual.weights, hash + is_cross_validated);
}

void put_settings(struct buffer *out, struct corpus_identity corpus,
                  const struct technique *technique, struct span options)
{
    buffer_printf(out, "corpus=%zu:%08x technique=%08x%s", corpus.versions, corpus.hash,
                  hash_technique(technique), options.size ? " " : "");
    buffer_append(out, options.data, options.size);
}

bool parse_settings(struct settings *out, struct span text)
{
    out->corpus = span_next_field(&text, ' ');
    out->technique = span_next_field(&text, ' ');
    out->options = text;
    struct span count = out->corpus;
    return span_skip_prefix(&count, "corpus=") && span_take_digits(&count, &out->versions) &&
           span_starts_with(out->technique, "technique=");
}

bool options_change_ranks(struct span options)
{
    return span_starts_with(options, "ties=") || span_starts_with(options, "fault=") ||
           span_starts_with(options, "missing=");
}
