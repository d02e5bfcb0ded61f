#include "study/techniques.h"

#include "engine/formula/catalogue.h"
#include "io/files/stream.h"
#include "study/reading.h"
#include "study/version_sources.h"

char *technique_label(const char *name, const char *method, bool is_among_methods)
{
    const bool needs_method = is_among_methods && !span_is(span_of(name), method) &&
                              strcmp(method, method_plain.name) != 0 &&
                              strcmp(method, method_own_scores.name) != 0;
    return needs_method ? text_printf("%s+%s", name, method) : span_copy(span_of(name));
}

size_t technique_find(const struct technique *list, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(list[i].label, text) == 0)
            return i;
    size_t i = 0;
    while (i < count && !formula_names_match(span_of(text), span_of(list[i].name)))
        i++;
    return i;
}

static culprit_status add_technique(struct techniques *techniques, struct technique technique,
                                    culprit_error *error)
{
    technique.method_name = technique.method->name;
    technique.models = technique.method->needs & NEEDS_MODEL ? &techniques->models : NULL;
    SCOPED_FREE char *label =
        technique_label(technique.name, technique.method_name, techniques->method_count > 1);
    TRY_MEMORY(label && vector_push(&techniques->labels, label), error);
    technique.label = TAKE(label);
    TRY_MEMORY(vector_push(&techniques->list, technique), error);
    return CULPRIT_OK;
}

/* For one that has no formula. */
static culprit_status add_named(struct techniques *techniques, struct technique technique,
                                const char *option, culprit_error *error)
{
    for (size_t i = 0; i < techniques->list.count; i++)
        if (strcmp(techniques->list.items[i].name, technique.name) == 0)
            return fail_argument(error, "a formula is called '%s' too; choose another `%s`",
                                 technique.name, option);
    return add_technique(techniques, technique, error);
}

/* Naming a formula twice is harmless, but two formulas of one name could not be told apart. */
static culprit_status add_formula(struct techniques *techniques, struct span text,
                                  culprit_error *error)
{
    SCOPED_FREE char *copy = span_copy(text);
    SCOPED(culprit_formula_drop) culprit_formula *formula = NULL;
    TRY_MEMORY(copy, error);
    TRY(culprit_formula_new(&formula, copy, error));
    if (!(techniques->needs & NEEDS_FORMULA))
        return fail_argument(error,
                             "`method` %s takes no formula; add plain to it, to compare them",
                             techniques->method->name);
    const uint32_t number = name_set_add(&techniques->formula_names, span_of(formula->name));
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    if (number < techniques->formulas.count) {
        if (strcmp(techniques->formulas.items[number]->expression, formula->expression) != 0)
            return fail_argument(error, "two formulas are called '%s'; rename one", formula->name);
        return CULPRIT_OK;
    }
    TRY_MEMORY(vector_push(&techniques->formulas, formula), error);
    const culprit_formula *kept = TAKE(formula);
    for (size_t i = 0; i < techniques->method_count; i++) {
        const struct technique technique = {
            .name = kept->name, .method = techniques->methods[i], .formula = kept};
        if (technique.method->needs & NEEDS_FORMULA)
            TRY(add_technique(techniques, technique, error));
    }
    return CULPRIT_OK;
}

/* The text up to the first comma outside parentheses. */
static struct span next_item(struct span *rest)
{
    size_t size = 0;
    for (long depth = 0; size < rest->size && (depth > 0 || rest->data[size] != ','); size++)
        depth += (rest->data[size] == '(') - (rest->data[size] == ')');
    const struct span item = span_before(*rest, size);
    *rest = span_from(*rest, MIN(size + 1, rest->size));
    return span_trim(item);
}

static culprit_status add_list(struct techniques *techniques, const char *list,
                               culprit_error *error)
{
    for (struct span rest = span_of(list); rest.size;) {
        const struct span item = next_item(&rest);
        if (!span_is_caseless(item, "all")) {
            TRY(add_formula(techniques, item, error));
            continue;
        }
        for (size_t i = 0; catalogue_at(i); i++)
            TRY(add_formula(techniques, span_of(catalogue_at(i)->name), error));
    }
    return CULPRIT_OK;
}

static culprit_status add_file(struct techniques *techniques, culprit_context *context,
                               const char *path, culprit_error *error)
{
    SCOPED_TREE(tree, context);
    SCOPED_STREAM(stream);
    struct file *file;
    TRY(tree_take_file(&file, &tree, path, error));
    TRY(stream_open(&stream, context, file, error));
    TRY_MEMORY(names_add(&techniques->files, span_of(path)), error);
    bool has_formula = false;
    for (;;) {
        struct span line;
        TRY(stream_line(stream, LINE_BYTES_MAX, &line, error));
        if (!line.data)
            break;
        if (memchr(line.data, '\0', line.size))
            return fail_line(stream, error, "a NUL byte; save the file as UTF-8 text");
        span_split(line, '#', &line, NULL);
        if (!span_trim(line).size)
            continue;
        const culprit_status status =
            stream_blame(stream, add_formula(techniques, line, error), error);
        /* A mistake in a file is bad input, not bad usage. */
        if (status == CULPRIT_BAD_ARGUMENT)
            return error->status = CULPRIT_BAD_INPUT;
        TRY(status);
        has_formula = true;
    }
    if (!has_formula)
        return fail_input(error, "%s: no formula is in it; write a name=expression on each line",
                          path);
    return CULPRIT_OK;
}

/* Its weights replace the shipped ones. */
static culprit_status read_model(struct model *model, culprit_context *context, const char *path,
                                 culprit_error *error)
{
    SCOPED_TREE(tree, context);
    SCOPED_STREAM(stream);
    struct file *file;
    TRY(tree_take_file(&file, &tree, path, error));
    TRY(stream_open(&stream, context, file, error));
    for (;;) {
        struct span line;
        TRY(stream_filled_line(stream, &line, error));
        if (!line.data)
            break;
        TRY(stream_blame(stream, model_parse_line(model, line, error), error));
    }
    if (!memchr(model->is_given, true, FEATURES))
        return fail_input(error, "%s: no weight is in it; 'culprit learn' writes a model", path);
    return CULPRIT_OK;
}

static culprit_status choose_model(struct techniques *techniques, culprit_context *context,
                                   const char *path, culprit_error *error)
{
    if (!(techniques->needs & NEEDS_MODEL))
        return path ? fail_argument(error, "`model` needs `method` evidence") : CULPRIT_OK;
    techniques->models.usual = model_as_shipped();
    if (!path)
        return CULPRIT_OK;
    TRY_MEMORY(names_add(&techniques->files, span_of(path)), error);
    return read_model(&techniques->models.usual, context, path, error);
}

static culprit_status choose_methods(struct techniques *techniques, const char *list,
                                     culprit_error *error)
{
    struct span rest = span_of(list ? list : method_plain.name);
    do {
        const struct method *method;
        TRY(method_find(&method, span_trim(span_next_field(&rest, ',')),
                        NEEDS_FORMULA | NEEDS_OWN_COVERAGE | NEEDS_MODEL | NEEDS_KILLS, error));
        size_t position = 0;
        while (position < techniques->method_count && techniques->methods[position] != method)
            position++;
        techniques->methods[position] = method;
        techniques->method_count = MAX(techniques->method_count, position + 1);
        techniques->needs |= method->needs;
    } while (rest.size);
    techniques->method = techniques->methods[0];
    return CULPRIT_OK;
}

static culprit_status add_scores_from_elsewhere(struct techniques *techniques,
                                                const culprit_techniques *given,
                                                culprit_error *error)
{
    if (!given->score != !span_of(given->score_name).size)
        return fail_argument(error, "`score` and `score_name` go together");
    const struct technique own = {.name = given->score_name,
                                  .method = &method_own_scores,
                                  .score = given->score,
                                  .score_data = given->score_data};
    if (own.score)
        TRY(add_named(techniques, own, "score_name", error));
    for (size_t i = 0; i < list_count(given->scores); i++) {
        TRY(supplements_add_scores(&techniques->supplements, given->scores[i], error));
        const struct technique technique = {.name = techniques->supplements.scores.items[i].name,
                                            .method = &method_scores_of_file,
                                            .score_file = i};
        TRY(add_named(techniques, technique, "scores", error));
    }
    return CULPRIT_OK;
}

culprit_status techniques_choose(struct techniques *techniques, culprit_context *context,
                                 const culprit_techniques *given, const char *otherwise,
                                 culprit_error *error)
{
    TAKE_OPTIONS(culprit_techniques, chosen, given, CULPRIT_TECHNIQUES_INIT, error);
    TRY(choose_methods(techniques, chosen.method, error));
    TRY(choose_model(techniques, context, chosen.model, error));
    if (!chosen.kills != !(techniques->needs & NEEDS_KILLS))
        return fail_argument(error, "`kills` and `method` metallaxis or muse go together");
    techniques->supplements.kills = chosen.kills;
    for (size_t i = 0; i < list_count(chosen.formula); i++)
        TRY(add_list(techniques, chosen.formula[i], error));
    for (size_t i = 0; i < list_count(chosen.formula_file); i++)
        TRY(add_file(techniques, context, chosen.formula_file[i], error));
    TRY(add_scores_from_elsewhere(techniques, &chosen, error));
    techniques->are_usual = !techniques->list.count && techniques->needs & NEEDS_FORMULA;
    if (techniques->are_usual)
        TRY(add_list(techniques, otherwise, error));
    for (size_t i = 0; i < techniques->method_count; i++) {
        const struct method *method = techniques->methods[i];
        if (!(method->needs & NEEDS_FORMULA))
            TRY(add_named(techniques, (struct technique){.name = method->name, .method = method},
                          "formula", error));
        else if (!techniques->formulas.count && method != &method_plain)
            return fail_argument(error, "`method` %s needs a formula", method->name);
    }
    return CULPRIT_OK;
}

culprit_status techniques_check_one_method(const struct techniques *techniques,
                                           culprit_error *error)
{
    if (techniques->method_count > 1)
        return fail_argument(error,
                             "only eval, compare and a wide ranking take more than one `method`");
    return CULPRIT_OK;
}

static culprit_status check_files(const struct techniques *techniques, const struct study *study)
{
    for (size_t i = 0; i < names_count(&techniques->files); i++)
        TRY(outputs_check_input(&study->outputs, names_at(&techniques->files, i), study->error));
    return CULPRIT_OK;
}

culprit_status study_choose_techniques(struct techniques *techniques, const struct study *study,
                                       const culprit_techniques *given, const char *otherwise)
{
    TRY(techniques_choose(techniques, study->context, given, otherwise, study->error));
    for (size_t i = 0; reading_goes_by_best_line(&study->reading) && i < techniques->method_count;
         i++)
        if (techniques->methods[i]->needs & NEEDS_OWN_COVERAGE)
            return fail_argument(
                study->error,
                "`method` %s needs each suspect's own coverage; add `aggregate` merge",
                techniques->methods[i]->name);
    if (techniques->needs & NEEDS_KILLS && study->reading.reshaping.merge_coverage)
        return fail_argument(study->error,
                             "mutants are on lines, so `kills` cannot go with `aggregate` merge");
    return check_files(techniques, study);
}

culprit_status techniques_join_study(struct techniques *techniques, struct study *study)
{
    for (size_t i = 0; i < techniques->list.count; i++)
        if (techniques->list.items[i].models)
            TRY(study_source_reader(&techniques->list.items[i].sources, study));
    TRY(supplements_join_study(&techniques->supplements, study));
    return check_files(techniques, study);
}

culprit_status techniques_open_corpus(struct techniques *techniques, struct study *study)
{
    TRY(techniques_join_study(techniques, study));
    TRY(study_open_corpus(study));
    return supplements_check_versions(&techniques->supplements, study);
}

culprit_status techniques_find_or_add(size_t *position, struct techniques *techniques,
                                      const char *text, culprit_error *error)
{
    *position = technique_find(techniques->list.items, techniques->list.count, text);
    if (*position < techniques->list.count)
        return CULPRIT_OK;
    SCOPED(culprit_formula_drop) culprit_formula *formula = NULL;
    TRY(culprit_formula_new(&formula, text, error));
    TRY(add_formula(techniques, span_of(text), error));
    *position = technique_find(techniques->list.items, techniques->list.count, formula->name);
    return CULPRIT_OK;
}

void techniques_use_method(struct techniques *techniques, const struct method *method)
{
    techniques->method = techniques->methods[0] = method;
    for (size_t i = 0; i < techniques->list.count; i++)
        if (techniques->list.items[i].formula)
            techniques->list.items[i].method = method;
}

const char *techniques_first_given(const culprit_techniques *given)
{
    if (!given)
        return NULL;
    const struct setting settings[] = {
        {"formula", list_count(given->formula)},
        {"formula_file", list_count(given->formula_file)},
        {"method", given->method},
        {"model", given->model},
        {"score", given->score},
        {"scores", list_count(given->scores)},
        {"kills", given->kills},
    };
    return first_given(settings, COUNT_OF(settings));
}

void techniques_release(struct techniques *techniques)
{
    for (size_t i = 0; i < techniques->formulas.count; i++)
        culprit_formula_free(techniques->formulas.items[i]);
    free((void *)techniques->formulas.items);
    free(techniques->list.items);
    for (size_t i = 0; i < techniques->labels.count; i++)
        free(techniques->labels.items[i]);
    free((void *)techniques->labels.items);
    name_set_release(&techniques->formula_names);
    supplements_release(&techniques->supplements);
    names_release(&techniques->files);
    name_set_release(&techniques->models.programs);
    free(techniques->models.of_program.items);
}
