/* The journal, in which the compiler wrapper says what it did.
 *
 * It has a line for each event: one of the words below, and then fields, with tabs between. The
 * events of one call of a compiler are written together, and start with EVENT_CALL. A private copy
 * keeps its journal from one build to the next, since each build compiles only what has changed. */
#pragma once

#include "base/buffer.h"

#define EVENT_CALL "call"       /* its first output */
#define EVENT_FAILED "failed"   /* the compiler did */
#define EVENT_MADE "made"       /* an output */
#define EVENT_PROGRAM "program" /* an output that can be run */
#define EVENT_LINKED "linked"   /* an object or a library */
/* A source, its spelling, its language, the working folder, and the flags to parse it with. */
#define EVENT_COMPILED "compiled"
#define EVENT_READ "read"         /* a file that the last source is or includes */
#define EVENT_LEFT_OUT "left-out" /* such a file, and its code_role */
#define EVENT_WARNING "warning"

struct journal {
    struct buffer text; /* of the calls that no later one has superseded */
};

struct event {
    struct span name, fields;
    struct span compiled; /* the fields of the call's last EVENT_COMPILED so far */
    struct span rest;
};

/* A missing file is an empty journal. */
MUST_CHECK culprit_status journal_read(struct journal *journal, const char *path,
                                       culprit_error *error);

/* Writes it without the calls that failed, or whose outputs or sources are gone. */
MUST_CHECK culprit_status journal_write_current(const struct journal *journal, const char *path,
                                                culprit_error *error);

/* The event starts as {0}. False after the last. */
bool journal_next(struct event *event, const struct journal *journal);

static inline struct span first_field(struct span fields)
{
    return span_next_field(&fields, '\t');
}

/* For the fields of an EVENT_COMPILED. */
bool is_cxx_compilation(struct span fields);

bool journal_has(const struct journal *journal, const char *event);

/* Whether a path or a line is about one of the programs that configuration tries out. */
bool is_about_a_trial(struct span text);

void journal_release(struct journal *journal);
