/* The log in which probed programs mark what happens inside them: where a test case begins and
 * ends, that a check failed, that the process crashed. It is memory shared with a worker, so it is
 * whole however a process ends.
 *
 * One command may run several programs at once, as `make -j check` does. So when cases are wanted,
 * each outermost probed process begins a recording, with probes of its own that its descendants
 * share. Each mark takes away the probes that have run since the one before. Programs only report;
 * drivers/native/cases/ works out the cases and their verdicts. Like protocol.h, this may change
 * only with the PROTOCOL. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* In a worker's folder. The second leads to the output of the whole command. */
#define MARK_LOG_FILE "marks"
#define OUTPUT_FILE "output"

enum mark_kind {
    /* The text is the program, its output's file and its arguments, each ended by a NUL. */
    MARK_START = 1,
    MARK_MAIN, /* the program's main is test code */
    MARK_EXIT, /* the value is the status */
    /* The value is the signal. The text has a file, a tab and an address for each frame. */
    MARK_CRASH,

    /* From a test function. The value is a result_kind, and then what it returned. */
    MARK_ENTER,
    MARK_LEAVE,
    MARK_THROWN,    /* an exception has left it */
    MARK_SET_UP,    /* a fixture has begun */
    MARK_TORN_DOWN, /* a fixture has ended */
    MARK_FAILURE,   /* the text may say where. The value is 1 if it may be a sum of earlier ones */
    MARK_SKIP,

    /* From a framework's listener. The value of the end is a listened_verdict. */
    MARK_BEGIN,
    MARK_MESSAGE,
    MARK_END,

    MARK_PASSED_OVER, /* in place of MARK_ENTER or MARK_BEGIN */
    MARK_BODY,        /* never logged: it asks whether the listener's case is to be passed over */
};

/* A status of 0 is a pass, and so is a truth that is not 0. The source may leave it in doubt. */
enum result_kind {
    RESULT_NONE,
    RESULT_STATUS,
    RESULT_TRUTH,
    RESULT_LIKELY_STATUS,
    RESULT_LIKELY_TRUTH
};
enum listened_verdict { LISTENED_PASS, LISTENED_FAIL, LISTENED_SKIP };

/* What a test function is told when it is entered. */
enum entry { ENTRY_UNMARKED, ENTRY_MARKED, ENTRY_PASSED_OVER };

/* The words of probes follow it, then the steps, and then the text. A step is the 32-bit number of
 * a line's probe. They are the last to have run since the mark before, the latest first. */
struct mark {
    _Atomic uint32_t kind; /* set last, so that 0 shows a process that died meanwhile */
    uint32_t bytes;        /* of all of it; a multiple of 8 */
    uint32_t recording;
    int32_t process;
    int64_t value;
    uint64_t own_output, command_output; /* how much had been written to each */
    uint32_t words, text_bytes;
    uint32_t stop_reason; /* the log's, at the time */
    uint32_t steps;
};

struct probe_word {
    uint64_t index, bits;
};

enum { RING_STEPS = 4096, MARK_STEPS_MAX = 64 };

/* The latest lines of a recording, as they ran. Probed code knows it as unsigned[]. */
struct ring {
    uint32_t probes[RING_STEPS];
    uint32_t steps;        /* in all; the next goes at this, modulo RING_STEPS */
    uint32_t marked_steps; /* at the last mark */
};

struct recording {
    _Atomic int32_t process; /* 0 once it has exited */
    uint8_t is_in_case, has_failed, passes_over;
};

enum { RECORDINGS_MAX = 1 << 16, PASSED_OVER_MAX = 1 << 17 };

struct mark_log {
    /* Set by the worker. */
    uint32_t wants_cases, wants_stacks;
    uint32_t passed_over; /* how many cases are not to be run */
    uint32_t stop_reason; /* an ending, while the worker is stopping a process */
    uint64_t capacity;    /* in bytes of marks */

    _Atomic uint32_t recordings;
    _Atomic uint32_t beginnings; /* of recordings and cases; it shows progress */
    _Atomic uint32_t has_lost_marks;
    _Atomic uint64_t bytes;
    struct recording recording[RECORDINGS_MAX];
};

/* The rest of the file, which is nearly all holes: the sorted hashes of the cases to pass over, the
 * marks, PROBES_MAX bytes for each recording, and a ring for each. */
#define PASSED_OVER_OFFSET ((uint64_t)1 << 20)
#define MARKS_OFFSET ((uint64_t)1 << 21)
#define RECORDED_PROBES_OFFSET ((uint64_t)1 << 30)
#define RINGS_OFFSET (RECORDED_PROBES_OFFSET + (uint64_t)RECORDINGS_MAX * PROBES_MAX)
#define RING_BYTES ((uint64_t)1 << 16) /* a whole number of pages on any machine */

_Static_assert(sizeof(struct mark_log) <= PASSED_OVER_OFFSET, "the parts do not overlap");

/* FNV-1a, of a program's base name and then of a case's name. */
static inline uint64_t hash_case(const char *program, const char *name)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *at = program; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    for (const char *at = name; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    return hash;
}
