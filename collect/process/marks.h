/* A worker's side of the log of marks (server/mark_log.h). */
#pragma once

#include "base/buffer.h"
#include "collect/process/server/mark_log.h"
#include "collect/suite/outcome.h"

struct marks {
    int descriptor;
    struct mark_log *log; /* mapped up to the marks */
    uint64_t capacity;
    struct span written; /* the marks of the last launch, mapped */
};

/* Sorted values of hash_case(). */
struct case_hashes {
    VECTOR(uint64_t) all;
};

/* What a launch wants of the log. */
struct marking {
    bool wants_cases, wants_stacks;
    const struct case_hashes *passed_over; /* may be NULL */
};

/* Takes over a descriptor of empty shared memory. */
MUST_CHECK culprit_status marks_init(struct marks *marks, int descriptor, culprit_error *error);
void marks_release(struct marks *marks);

/* Empties the log for the next launch. */
MUST_CHECK culprit_status marks_reset(struct marks *marks, struct marking marking,
                                      culprit_error *error);

/* After a launch, and before its marks are read. */
MUST_CHECK culprit_status marks_collect(struct marks *marks, culprit_error *error);

/* The whole mark after this one, or the first if that is NULL. NULL after the last. */
const struct mark *marks_next(const struct marks *marks, const struct mark *mark);

struct span mark_text(const struct mark *mark);

/* Appends the lines that ran last before a mark, which may be NULL. False if memory ran out. */
MUST_CHECK bool mark_put_trail(trail_steps *out, const struct mark *mark);

/* Sets in `bits`, which has `words`, the probes that ran just before a mark. */
void mark_add_probes(uint64_t *bits, size_t words, const struct mark *mark);

/* Likewise those that ran after a recording's last mark. */
void marks_add_last_probes(uint64_t *bits, size_t words, const struct marks *marks,
                           uint32_t recording);

/* ORs in a bit for each of `count` bytes, which are 0 or 1 and are readable to a multiple of 8. */
void pack_probes(uint64_t *bits, const unsigned char *bytes, size_t count);
