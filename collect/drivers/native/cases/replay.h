/* What happened inside one command, read back from the marks that its programs left. */
#pragma once

#include "collect/process/worker.h"

/* Reasons to think that a case failed. verdicts.c weighs them. */
enum sign {
    SIGN_LISTENED = 1 << 0,      /* its framework told our listener so */
    SIGN_ASSERTED = 1 << 1,      /* one of CUnit's assertions failed in it */
    SIGN_DIED = 1 << 2,          /* the program crashed or was stopped in it */
    SIGN_NAMED = 1 << 3,         /* a line of output has its name and says so */
    SIGN_COUNTED = 1 << 4,       /* a count of failures rose in it */
    SIGN_UNFINISHED = 1 << 5,    /* it never returned, because of a longjmp, an exit or a throw */
    SIGN_RETURNED = 1 << 6,      /* its result says so */
    SIGN_COUNTED_AFTER = 1 << 7, /* a count of failures rose just after it */
    SIGN_IN_REPORT = 1 << 8,     /* a sanitizer's report has it in a stack */
    SIGN_PRINTED = 1 << 9,       /* a line that it printed says so */
};

/* The last mark with steps, up to the first that shows a failure. */
struct last_steps {
    const struct mark *mark;
    bool is_final;
};

/* One run of a case. A case may be run many times. */
struct call {
    struct span name;
    int32_t process;
    uint64_t *probes;
    uint64_t output_start, output_end; /* in its program's output */
    struct buffer messages;            /* from a listener or an assertion */
    const struct mark *crash;
    struct last_steps last_steps;
    enum result_kind result_kind;
    bool is_open, is_skipped, returned_nonzero;
    unsigned signs;
    bool failed;
};

/* An outermost probed process, with all that it started. */
struct program_run {
    int32_t process;
    struct span path, output_path;
    struct span arguments; /* each ended by a NUL */
    bool is_test_program, has_listener, has_exited;
    int status;
    const struct mark *crash; /* that ended it */
    struct last_steps last_steps;

    struct buffer own_output; /* if that went to a file */
    struct span output;       /* that, or else all of the command's */
    uint64_t output_start, output_end;
    struct span afterwards; /* what the command printed between its exit and the next program */

    uint64_t *common_probes; /* those before its first case */
    uint64_t *loose_probes;  /* those that belong to no case */
    VECTOR(struct call) calls;
    bool failed;     /* as a whole, since no case is to blame */
    bool lacks_case; /* that has failed before it began */

    /* While the marks are read. */
    bool has_begun, has_current; /* any case; a last one that marks may still be about */
    uint64_t command_start, command_end;
};

/* It lends from the worker's marks, and from the output. */
struct replay {
    struct span output;
    size_t probe_words;
    VECTOR(struct program_run) programs;
};

MUST_CHECK culprit_status replay_read(struct replay *replay, const struct marks *marks,
                                      size_t probe_words, struct span output, culprit_error *error);
void replay_release(struct replay *replay);

struct span program_name(const struct program_run *program);
struct span output_between(struct span output, uint64_t start, uint64_t end);

static inline struct span call_output(const struct program_run *program, const struct call *call)
{
    return output_between(program->output, call->output_start, call->output_end);
}

static inline struct span program_output(const struct program_run *program)
{
    return output_between(program->output, program->output_start, program->output_end);
}

static inline bool has_ended_badly(const struct program_run *program)
{
    const struct call *last =
        program->calls.count ? &program->calls.items[program->calls.count - 1] : NULL;
    return program->crash || program->status || (last && (last->signs & SIGN_DIED));
}

/* Whether each case's verdict is known. If its program has failed and none is to blame, none is
 * known to have passed either, unless something else explains the failure. */
static inline bool knows_cases(const struct program_run *program)
{
    return !program->failed || program->has_listener || program->crash || program->lacks_case;
}

static inline void add_bits(uint64_t *to, const uint64_t *from, size_t words)
{
    for (size_t w = 0; w < words; w++)
        to[w] |= from[w];
}
