/* What a probed program and a worker agree on. Programs outlive a culprit release, so a change
 * here needs a new PROTOCOL. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define PROTOCOL "1"

/* Names a folder with `hits`, and with `units`, a folder of `registry` and each unit's table. */
#define WORKER_VARIABLE "CULPRIT_STATION_" PROTOCOL

/* Set for a program that is to be a fork server. Only one whose file has this text is asked. */
#define SERVER_VARIABLE "CULPRIT_SERVE_TESTS_" PROTOCOL

/* Its values. The last is for the launcher, which then takes WORKER_VARIABLE out of the tests'
 * environment. */
enum { SERVE_BY_FORKING = '1', SERVE_BY_REWINDING = '2', SERVE_UNSEEN = '3' };

/* Without the variable, a probed process looks for an ancestor of this name, whose working folder
 * is the worker's. */
#define LAUNCHER_NAME "culprit-tests-" PROTOCOL

/* A program whose file has this text would not behave as usual under a fork server. */
#define NEEDS_SPAWNING "CULPRIT_NEEDS_SPAWNING_" PROTOCOL

/* Those that the server calls, and that a program might define or mock. */
#define SERVER_FUNCTIONS                                                                       \
    "clock_gettime fork getpid getenv putenv unsetenv opendir readdir closedir signalfd mmap " \
    "prctl setrlimit sigprocmask fstatat _exit"

/* The first line of a unit's table, if the unit uses all of `struct hits`. */
#define TABLE_COUNTS_LOOPS "L\t\n"

enum { CONTROL_DESCRIPTOR = 3, UNITS_MAX = 1 << 16, PROBES_MAX = 1 << 26, SCOUTED_MAX = 1024 };

/* A unit is a compiled file. It finds its place among the probes when it is first loaded, so
 * objects need no knowledge of each other, and one that is never loaded leaves no trace. */
struct registry {
    _Atomic uint32_t probes;
    _Atomic uint32_t overflowed;
    struct registered_unit {
        _Atomic uint64_t key; /* the hash of its table; 0 for a free entry */
        _Atomic uint32_t end; /* of its probes; 0 until its table has been written */
    } units[UNITS_MAX];
};

/* How far the stack has grown, where loops are counted. Probed code knows it as unsigned long[3].
 */
struct stack_use {
    unsigned long lowest,
        highest;             /* frames of probed functions; the second is 0 before the first */
    unsigned long allowance; /* the test traps if they are further apart */
};

/* Shared by all processes of one test. Probed code knows the first two as long[2]. */
struct hits {
    long variant; /* which mutant to be; 0 for none */
    long fuel;    /* loop iterations left, where they are counted */
    unsigned char ran[PROBES_MAX];
    /* These come last, so that programs which predate them are not disturbed. */
    struct stack_use stack;
    unsigned char infected[SCOUTED_MAX]; /* by a scout, for each mutant of its build */
};

enum { REQUEST_TEXT_MAX = 1 << 21, REQUEST_WORDS_MAX = 1 << 16 };

/* Strings follow: the folder, the input's path, the arguments, and the variables to add. */
struct request {
    uint32_t milliseconds;
    uint32_t cpu_milliseconds; /* 0 for no limit, as it must be for a program that predates it */
    uint64_t file_bytes;
    uint32_t arguments, variables, text_bytes;
    uint16_t merges_outputs;
    uint16_t doubles_stack; /* a mutant's copy of a function takes a second frame */
};

/* One is also sent at the start, to say that the server is ready. */
struct reply {
    int32_t wait_status;
    int32_t timed_out;
};

/* The exit status of a test that could not be started, as in a shell. */
enum { NOT_STARTED = 127 };
