#include "engine/evidence/model.h"

#include <math.h>

__asm__(".pushsection .rodata\n.local shipped_model\nshipped_model:\n.incbin \"" SHIPPED_MODEL
        "\"\n.byte 0\n.popsection");
extern const char shipped_model[] __attribute__((visibility("hidden")));

/* A larger one could only be a slip, and would overflow the softmax. */
#define WEIGHT_MAX 100.0

struct model model_of_priors(void)
{
    struct model model = {0};
    for (size_t f = 0; f < FEATURES; f++)
        model.weights[f] = features[f]->prior;
    return model;
}

struct model model_as_shipped(void)
{
    struct model model = model_of_priors();
    for (struct span rest = span_of(shipped_model); rest.size;)
        if (model_parse_line(&model, span_next_field(&rest, '\n'), NULL) != CULPRIT_OK)
            return model_of_priors();
    memset(model.is_given, false, sizeof model.is_given);
    return model;
}

static culprit_status fail_unknown(struct span name, culprit_error *error)
{
    SCOPED_BUFFER(known);
    for (size_t f = 0; f < FEATURES; f++)
        buffer_printf(&known, "%s%s", f ? ", " : "", features[f]->name);
    return fail_input(error, "'%.*s' is no kind of evidence; they are %s", SPAN_ARGS(name),
                      buffer_text(&known));
}

culprit_status model_parse_line(struct model *model, struct span line, culprit_error *error)
{
    line = span_trim(span_next_field(&line, '#'));
    if (!line.size)
        return CULPRIT_OK;
    size_t size = 0;
    while (size < line.size && !is_one_of(line.data[size], " \t=:,;"))
        size++;
    const struct span name = span_before(line, size);
    while (size < line.size && is_one_of(line.data[size], " \t=:,;"))
        size++;
    size_t f = 0;
    while (f < FEATURES && !span_is_caseless(name, features[f]->name))
        f++;
    if (f == FEATURES)
        return fail_unknown(name, error);
    if (model->is_given[f])
        return fail_input(error, "%s has a weight already; keep one", features[f]->name);
    double *weight = &model->weights[f];
    if (!span_to_real(span_from(line, size), weight) || isnan(*weight) ||
        fabs(*weight) > WEIGHT_MAX)
        return fail_input(error, "expected a weight from -100 to 100 after %s, such as 1.5",
                          features[f]->name);
    model->is_given[f] = true;
    return CULPRIT_OK;
}

void model_put(struct buffer *out, const struct model *model)
{
    for (size_t f = 0; f < FEATURES; f++) {
        /* In whole numbers, since the caller's locale may have a decimal comma. */
        const long thousandths = lround(1000 * fabs(model->weights[f]));
        if (model->is_given[f])
            buffer_printf(out, "%-11s %c%ld.%03ld  # %s\n", features[f]->name,
                          model->weights[f] < 0 ? '-' : ' ', thousandths / 1000, thousandths % 1000,
                          features[f]->meaning);
    }
}

culprit_status feature_table_init(struct feature_table *table, const struct candidates *candidates,
                                  culprit_error *error)
{
    table->count = candidates->components.count;
    TRY_MEMORY(table->values = allocate_zeroed(table->count, FEATURES * sizeof(float)), error);
    table->is_present[FEATURE_FORMULA] = true;
    for (size_t f = FEATURE_FORMULA + 1; f < FEATURES; f++) {
        float *values = feature_values(table, f);
        TRY_MEMORY(features[f]->measure(values, candidates), error);
        for (size_t i = 0; !table->is_present[f] && i < table->count; i++)
            table->is_present[f] = values[i] != 0;
    }
    return CULPRIT_OK;
}

void feature_table_release(struct feature_table *table)
{
    free(table->values);
    *table = (struct feature_table){0};
}

void model_score(double *scores, const struct model *model, const struct feature_table *table)
{
    memset(scores, 0, table->count * sizeof *scores);
    for (size_t f = 0; f < FEATURES; f++)
        for (size_t i = 0; table->is_present[f] && i < table->count; i++)
            scores[i] += model->weights[f] * feature_values(table, f)[i];
}
