/* One source of a compiler's call: preprocessing it, and writing it again with probes and marks. */
#pragma once

#include "collect/collector/plan.h"
#include "collect/drivers/native/probe/compiler_call.h"

struct rewriting {
    /* Set by the caller. */
    const struct plan *plan;
    const char *compiler;
    const struct compiler_call *call;
    size_t word;           /* the source's */
    const char *path;      /* to write; its folder is for scratch files */
    struct buffer *events; /* for the journal (journal.h), warnings among them */

    bool is_rewritten; /* false if the source is to be compiled as it is */
    bool has_mutants;
};

MUST_CHECK culprit_status rewrite_source(struct rewriting *rewriting, culprit_error *error);

/* Optimized code may move a probe past a crash, so this is -O0 unless the plan optimizes. */
MUST_CHECK bool add_optimization(struct names *words, const struct plan *plan,
                                 const struct compiler_call *call);
