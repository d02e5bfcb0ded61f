/* What gcc's preprocessor leaves for gcc itself to know, put so that libclang can read it. */
#pragma once

#include "collect/drivers/native/syntax/source.h"

/* No such file exists. libclang is given its text. */
#define DIALECT_HEADER "/culprit-dialect.h"

struct dialect {
    struct names flags;
    char *text;         /* to parse in place of the source's, with the same offsets; or NULL */
    const char *header; /* the text of DIALECT_HEADER, if the flags include that */
};

MUST_CHECK bool dialect_adapt(struct dialect *dialect, const struct source *source, bool is_cxx);
void dialect_release(struct dialect *dialect);
