#include "collect/drivers/native/probe/prelude.h"

#include "collect/drivers/native/syntax/source.h"
#include "collect/process/server/mark_log.h"
#include "collect/process/server/protocol.h"

#include <inttypes.h>
#include <stddef.h>
#include <xxhash.h>

/* Weak, so that a program links and runs as usual without our runtime. */
#define RUNTIME_FUNCTION(name) \
    " __asm__(\"" name "_" PROTOCOL "\") __attribute__((__weak__, __visibility__(\"hidden\")));\n"

static uint64_t key_of(struct span table)
{
    return XXH3_64bits(table.data, table.size) | 1;
}

/* Until the unit is attached, and always outside a test run, its probes go to a spare array. */
void put_probes_prelude(struct buffer *out, struct span table, size_t probes)
{
    buffer_printf(
        out,
        "static unsigned char __culprit_spare[%zu], *__culprit_ran = __culprit_spare;\n"
        "static long __culprit_idle[2] = {0, (long)(~0ul >> 1)};\n"
        "static long *__culprit_state = __culprit_idle;\n"
        "static unsigned long __culprit_no_stack[3], *__culprit_stack = __culprit_no_stack;\n"
        "extern void __culprit_attach(unsigned long, unsigned, const char *, unsigned char **, "
        "long **)" RUNTIME_FUNCTION("culprit_attach"),
        probes + 1);
    buffer_printf(out,
                  "__attribute__((__constructor__(101))) static void __culprit_start(void)\n"
                  "{ if (__culprit_attach) __culprit_attach(%" PRIu64 "ul, %zu, ",
                  key_of(table), MAX(probes, 1));
    put_c_string(out, table);
    buffer_printf(out,
                  ", &__culprit_ran, &__culprit_state);\n"
                  "if (__culprit_state != __culprit_idle)\n"
                  "    __culprit_stack = (unsigned long *)__culprit_state + %zu; }\n",
                  offsetof(struct hits, stack) / sizeof(long));
}

void put_ring_prelude(struct buffer *out, struct span table, size_t probes)
{
    buffer_printf(
        out,
        "static unsigned *__culprit_ring, __culprit_first;\n"
        "extern void __culprit_join_ring(unsigned long, unsigned, unsigned **, unsigned "
        "*)" RUNTIME_FUNCTION(
            "culprit_join_ring") "__attribute__((__constructor__(102))) static void "
                                 "__culprit_start_ring(void)\n"
                                 "{ if (__culprit_join_ring)\n"
                                 "    __culprit_join_ring(%" PRIu64
                                 "ul, %zu, &__culprit_ring, &__culprit_first); }\n"
                                 "__attribute__((__nothrow__)) static void __culprit_pass(unsigned "
                                 "probe)\n"
                                 "{ __culprit_ran[probe] = 1;\n"
                                 "if (__culprit_ring) __culprit_ring[__culprit_ring[%d]++ %% %d] = "
                                 "__culprit_first + probe; }\n",
        key_of(table), MAX(probes, 1), RING_STEPS, RING_STEPS);
}

void put_marks_prelude(struct buffer *out)
{
    buffer_append_text(
        out, "extern long __culprit_put_mark(int, const char *, long, void *)" RUNTIME_FUNCTION(
                 "culprit_mark"));
    buffer_printf(
        out,
        "static long __culprit_mark(int kind, const char *text, long value, void *frame)\n"
        "{ return __culprit_put_mark ? __culprit_put_mark(kind, text, value, frame) : 0; }\n"
        "static void __culprit_leave(long (*state)[2])\n"
        "{ if ((*state)[0] == %d) __culprit_mark(%d, 0, (*state)[1], 0); }\n"
        "static void __culprit_tear_down(void **frame) { __culprit_mark(%d, 0, 0, *frame); }\n"
        "static long __culprit_add_failures(long count)\n"
        "{ if (count) __culprit_mark(%d, 0, 1, 0); return count; }\n"
        "static int __culprit_check(const char *text, int holds)\n"
        "{ if (!holds) __culprit_mark(%d, text, 0, 0); return holds; }\n",
        ENTRY_MARKED, MARK_LEAVE, MARK_TORN_DOWN, MARK_FAILURE, MARK_FAILURE);
    buffer_printf(out,
                  "enum { __culprit_begin = %d, __culprit_message = %d, __culprit_end = %d, "
                  "__culprit_body = %d,\n"
                  "__culprit_passed = %d, __culprit_failed = %d, __culprit_skipped = %d };\n",
                  MARK_BEGIN, MARK_MESSAGE, MARK_END, MARK_BODY, LISTENED_PASS, LISTENED_FAIL,
                  LISTENED_SKIP);
}
