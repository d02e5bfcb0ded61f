/* A probed process's way to the worker that runs it.
 *
 * The files of this folder are linked into users' programs. Those may have functions of their own
 * called open or getenv, or mock them, so the runtime makes bare system calls and does its own work
 * on strings. Each program and shared library has a copy of it. */
#pragma once

#include "collect/process/server/mark_log.h"
#include "collect/process/server/protocol.h"

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

/* A string that is cut short if it grows too long. */
struct short_text {
    size_t size;
    char data[4200];
};

void culprit_append(struct short_text *text, const char *more);
void culprit_append_number(struct short_text *text, uint64_t number, unsigned base,
                           unsigned digits);
void culprit_append_link(struct short_text *text, const char *path);
size_t culprit_length(const char *text);

/* The start of a part of a shared file. It is mapped only as far as it is used, since a test may
 * limit its address space. */
struct window {
    unsigned char *volatile start;
    volatile size_t size;
};

struct station {
    struct short_text folder;
    struct registry *registry;
    struct mark_log *log; /* NULL if the worker is older than the log */

    struct recording *recording; /* NULL unless cases are wanted */
    uint32_t recording_number;
    bool is_part_of_case; /* a test case started this process */
    struct window recorded_probes;
};

/* NULL outside a test run. */
struct station *culprit_station(void);

/* Of a file in the worker's folder. */
void culprit_path(struct short_text *path, const char *name);

/* Widens a window to `size` bytes. Earlier results stay valid. NULL on failure. */
unsigned char *culprit_reach(struct window *window, const char *name, uint64_t offset, size_t size);

/* The first `count` probes of the recording. */
unsigned char *culprit_recorded_probes(size_t count);

/* That of the recording. NULL on failure. */
struct ring *culprit_ring(void);

/* marks.c */
void culprit_put_mark(enum mark_kind kind, const char *text, size_t text_bytes, int64_t value);
void culprit_mark_start(void);

/* watch.c, which only programs have. It puts our handlers in front of any that the tests set. */
__attribute__((weak)) void culprit_watch_signals(void);

#pragma GCC visibility pop
