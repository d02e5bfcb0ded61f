/* What a study ranks by: each formula under each method, and perhaps scores from elsewhere. */
#pragma once

#include "engine/methods/method.h"
#include "study/supplements.h"

struct techniques {
    const struct method *method; /* the first of these: */
    const struct method *methods[METHODS];
    size_t method_count;
    bool are_usual; /* the caller named no formula and no scores */
    unsigned needs; /* of any of them */
    VECTOR(culprit_formula *) formulas;
    struct name_set formula_names;
    VECTOR(struct technique) list;
    VECTOR(char *) labels; /* of each in the list */
    struct supplements supplements;
    struct names files; /* that formulas and the model were read from */
    struct model_choice models;
};

/* `given` may be NULL. `otherwise` is the list of formulas for when it names nothing to rank by. */
MUST_CHECK culprit_status techniques_choose(struct techniques *techniques, culprit_context *context,
                                            const culprit_techniques *given, const char *otherwise,
                                            culprit_error *error);

/* Likewise, and checks them against the study's input and outputs. */
MUST_CHECK culprit_status study_choose_techniques(struct techniques *techniques,
                                                  const struct study *study,
                                                  const culprit_techniques *given,
                                                  const char *otherwise);

static inline bool techniques_are_plain_formulas(const struct techniques *techniques)
{
    return techniques->method == &method_plain &&
           techniques->formulas.count == techniques->list.count;
}

/* For studies that have no column for the method. */
MUST_CHECK culprit_status techniques_check_one_method(const struct techniques *techniques,
                                                      culprit_error *error);

/* The name, with +method if that is needed to tell it from others. NULL if memory ran out. */
MUST_CHECK char *technique_label(const char *name, const char *method, bool is_among_methods);

/* By its label, or else by its formula's name. It is `count` if there is none. */
size_t technique_find(const struct technique *list, size_t count, const char *text);

/* Finds a technique by name, or else adds the formula that the text gives. */
MUST_CHECK culprit_status techniques_find_or_add(size_t *position, struct techniques *techniques,
                                                 const char *text, culprit_error *error);

/* Has the formulas go through another method, which only a collector may choose. */
void techniques_use_method(struct techniques *techniques, const struct method *method);

/* Lets them read a study's sources and their own files, and checks those against its outputs. */
MUST_CHECK culprit_status techniques_join_study(struct techniques *techniques, struct study *study);

/* techniques_join_study(), and study_open_corpus(). */
MUST_CHECK culprit_status techniques_open_corpus(struct techniques *techniques,
                                                 struct study *study);

/* The name of the first field that is set, or NULL. */
const char *techniques_first_given(const culprit_techniques *given);

void techniques_release(struct techniques *techniques);

#define SCOPED_TECHNIQUES(name) SCOPED(techniques_release) struct techniques name = {0}
