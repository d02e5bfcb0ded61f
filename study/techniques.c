#include "study/techniques.h"

#include "engine/formula/catalogue.h"
#include "io/files/stream.h"
#include "study/reading.h"
#include "study/version_sources.h"

/* Naming a formula twice is harmless, but two formulas of one name could not be told apart. */
static culprit_status add_formula(size_t *position, struct techniques *techniques, struct span text,
                                  culprit_error *error)
{
    SCOPED_FREE char *copy = span_copy(text);
    SCOPED(culprit_formula_drop) culprit_formula *formula = NULL;
    TRY_MEMORY(copy, error);
    TRY(culprit_formula_new(&formula, copy, error));
    *position = name_set_add(&techniques->names, span_of(formula->name));
    TRY_MEMORY(*position != NAME_NOT_FOUND, error);
    if (*position < techniques->list.count) {
        const culprit_formula *earlier = techniques->list.items[*position].formula;
        if (!earlier || strcmp(earlier->expression, formula->expression) != 0)
            return fail_argument(error, "two formulas are called '%s'; rename one", formula->name);
        return CULPRIT_OK;
    }
    const struct technique technique = {
        .name = formula->name,
        .method = techniques->method,
        .formula = formula,
        .models = techniques->method->needs & NEEDS_MODEL ? &techniques->models : NULL,
    };
    TRY_MEMORY(vector_push(&techniques->formulas, formula), error);
    formula = NULL;
    TRY_MEMORY(vector_push(&techniques->list, technique), error);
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
    size_t position;
    for (struct span rest = span_of(list); rest.size;) {
        const struct span item = next_item(&rest);
        if (!span_is_caseless(item, "all")) {
            TRY(add_formula(&position, techniques, item, error));
            continue;
        }
        for (size_t i = 0; catalogue_at(i); i++)
            TRY(add_formula(&position, techniques, span_of(catalogue_at(i)->name), error));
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
        size_t position;
        const culprit_status status =
            stream_blame(stream, add_formula(&position, techniques, line, error), error);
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
    if (!(techniques->method->needs & NEEDS_MODEL))
        return path ? fail_argument(error, "`model` needs `method` evidence") : CULPRIT_OK;
    techniques->models.usual = model_as_shipped();
    if (!path)
        return CULPRIT_OK;
    TRY_MEMORY(names_add(&techniques->files, span_of(path)), error);
    return read_model(&techniques->models.usual, context, path, error);
}

static culprit_status add_own_scores(struct techniques *techniques, const culprit_techniques *given,
                                     culprit_error *error)
{
    if (!given->score || !span_of(given->score_name).size)
        return fail_argument(error, "`score` and `score_name` go together");
    const uint32_t number = name_set_add(&techniques->names, span_of(given->score_name));
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    if (number < techniques->list.count)
        return fail_argument(error, "a formula is called '%s' too; choose another `score_name`",
                             given->score_name);
    const struct technique technique = {.name = given->score_name,
                                        .method = &method_own_scores,
                                        .score = given->score,
                                        .score_data = given->score_data};
    TRY_MEMORY(vector_push(&techniques->list, technique), error);
    return CULPRIT_OK;
}

culprit_status techniques_choose(struct techniques *techniques, culprit_context *context,
                                 const culprit_techniques *given, const char *otherwise,
                                 culprit_error *error)
{
    TAKE_OPTIONS(culprit_techniques, chosen, given, CULPRIT_TECHNIQUES_INIT, error);
    TRY(method_find(&techniques->method, chosen.method,
                    NEEDS_FORMULA | NEEDS_OWN_COVERAGE | NEEDS_MODEL, error));
    TRY(choose_model(techniques, context, chosen.model, error));
    for (size_t i = 0; i < list_count(chosen.formula); i++)
        TRY(add_list(techniques, chosen.formula[i], error));
    for (size_t i = 0; i < list_count(chosen.formula_file); i++)
        TRY(add_file(techniques, context, chosen.formula_file[i], error));
    if (chosen.score || chosen.score_name)
        TRY(add_own_scores(techniques, &chosen, error));
    if (!techniques->list.count)
        TRY(add_list(techniques, otherwise, error));
    if (!techniques->formulas.count && techniques->method != &method_plain)
        return fail_argument(error, "`method` %s needs a formula", techniques->method->name);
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
    if (reading_goes_by_best_line(&study->reading) &&
        techniques->method->needs & NEEDS_OWN_COVERAGE)
        return fail_argument(study->error,
                             "`method` %s needs each suspect's own coverage; add `aggregate` merge",
                             techniques->method->name);
    return check_files(techniques, study);
}

culprit_status techniques_join_study(struct techniques *techniques, struct study *study)
{
    for (size_t i = 0; i < techniques->list.count; i++)
        if (techniques->list.items[i].models)
            TRY(study_source_reader(&techniques->list.items[i].sources, study));
    return check_files(techniques, study);
}

culprit_status techniques_find_or_add(size_t *position, struct techniques *techniques,
                                      const char *text, culprit_error *error)
{
    *position = name_set_find(&techniques->names, span_of(text));
    if (*position != NAME_NOT_FOUND)
        return CULPRIT_OK;
    for (*position = 0; *position < techniques->list.count; ++*position)
        if (formula_names_match(span_of(text), span_of(techniques->list.items[*position].name)))
            return CULPRIT_OK;
    return add_formula(position, techniques, span_of(text), error);
}

void techniques_use_method(struct techniques *techniques, const struct method *method)
{
    techniques->method = method;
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
    };
    return first_given(settings, COUNT_OF(settings));
}

void techniques_release(struct techniques *techniques)
{
    for (size_t i = 0; i < techniques->formulas.count; i++)
        culprit_formula_free(techniques->formulas.items[i]);
    free((void *)techniques->formulas.items);
    free(techniques->list.items);
    name_set_release(&techniques->names);
    names_release(&techniques->files);
    name_set_release(&techniques->models.programs);
    free(techniques->models.of_program.items);
}
