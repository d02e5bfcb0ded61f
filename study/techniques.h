/* What a study ranks by: formulas under a method, and perhaps the caller's own scores. */
#pragma once

#include "engine/methods/method.h"
#include "study/study.h"

struct techniques {
    const struct method *method;
    VECTOR(culprit_formula *) formulas;
    VECTOR(struct technique) list;
    struct name_set names; /* one for each in the list */
    struct names files;    /* that formulas and the model were read from */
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

static inline bool techniques_have_own_scores(const struct techniques *techniques)
{
    return techniques->formulas.count < techniques->list.count;
}

/* Finds a technique by name, or else adds the formula that the text gives. */
MUST_CHECK culprit_status techniques_find_or_add(size_t *position, struct techniques *techniques,
                                                 const char *text, culprit_error *error);

/* Has the formulas go through another method, which only a collector may choose. */
void techniques_use_method(struct techniques *techniques, const struct method *method);

/* Lets those that weigh evidence read a study's sources, and checks their files against its
 * outputs.
 */
MUST_CHECK culprit_status techniques_join_study(struct techniques *techniques, struct study *study);

/* The name of the first field that is set, or NULL. */
const char *techniques_first_given(const culprit_techniques *given);

void techniques_release(struct techniques *techniques);

#define SCOPED_TECHNIQUES(name) SCOPED(techniques_release) struct techniques name = {0}
