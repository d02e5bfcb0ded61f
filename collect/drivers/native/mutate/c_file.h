/* A C or C++ source or header that has been parsed for mutation. */
#pragma once

#include "collect/collector/mutant.h"
#include "collect/drivers/native/syntax/syntax.h"

struct c_file {
    struct mutable_file base;
    char *spelling; /* its path as the compiler was told it, if that is known */
    char *includer; /* the source through which it is parsed; NULL if it is compiled itself */
    bool is_cxx;
    /* Its functions cannot be copied, since they are C++ or may be included twice. So only those
     * mutants are made that can be switched on where they stand (switches.h). */
    bool is_switched_in_place;
    struct names flags; /* with which libclang reads it as the compiler did */
    struct source source;
    struct syntax syntax;
};

/* `fields` are those of an EVENT_COMPILED that read it. `is_shared` says that another did too. */
MUST_CHECK culprit_status c_file_new(struct c_file **out, const char *path, struct span fields,
                                     bool is_shared, culprit_error *error);

/* How to parse it, or other text in its place. */
struct parsing c_file_parsing(const struct c_file *file);

void c_file_free(struct c_file *file);

DEFINE_DROP(c_file, struct c_file)

static inline const struct c_file *c_file_of(const struct mutation *mutation)
{
    return (const struct c_file *)mutation->file;
}

/* What it changes; for a swap, the first of the two. */
static inline const struct node *node_of(const struct mutation *mutation)
{
    return mutation->site;
}

static inline const struct node *function_of(const struct mutation *mutation)
{
    const struct node *node = node_of(mutation);
    while (node->parent->parent)
        node = node->parent;
    return node;
}
