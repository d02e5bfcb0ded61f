#include "collect/process/marks.h"

#include "base/system.h"
#include "collect/process/server/protocol.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* The file grows to hold recordings only when they are wanted, since `ulimit -f` counts holes. */
#define CRASH_MARKS_BYTES (8 * MIB)
#define WHOLE_LOG_BYTES (RINGS_OFFSET + RECORDINGS_MAX * RING_BYTES)

culprit_status marks_init(struct marks *marks, int descriptor, culprit_error *error)
{
    marks->descriptor = descriptor;
    if (ftruncate(descriptor, MARKS_OFFSET + CRASH_MARKS_BYTES) != 0)
        return fail_system(error, "map", "shared memory");
    void *log = mmap(NULL, MARKS_OFFSET, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (log == MAP_FAILED)
        return fail_system(error, "map", "shared memory");
    marks->log = log;
    return CULPRIT_OK;
}

static void unmap_written(struct marks *marks)
{
    if (marks->written.size)
        munmap((void *)marks->written.data, marks->written.size);
    marks->written = (struct span){0};
}

void marks_release(struct marks *marks)
{
    unmap_written(marks);
    if (marks->log)
        munmap(marks->log, MARKS_OFFSET);
    close_descriptor(&marks->descriptor);
}

culprit_status marks_reset(struct marks *marks, struct marking marking, culprit_error *error)
{
    struct mark_log *log = marks->log;
    unmap_written(marks);
    if (log->bytes || log->recordings)
        fallocate(marks->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
                  WHOLE_LOG_BYTES);
    if (marking.wants_cases && ftruncate(marks->descriptor, WHOLE_LOG_BYTES) != 0)
        return fail_system(error, "map", "shared memory");
    marks->capacity =
        marking.wants_cases ? RECORDED_PROBES_OFFSET - MARKS_OFFSET : CRASH_MARKS_BYTES;
    log->capacity = marks->capacity;
    log->wants_cases = marking.wants_cases;
    log->wants_stacks = marking.wants_stacks;
    log->stop_reason = 0;
    log->passed_over =
        marking.passed_over ? (uint32_t)MIN(marking.passed_over->all.count, PASSED_OVER_MAX) : 0;
    if (log->passed_over)
        memcpy((char *)log + PASSED_OVER_OFFSET, marking.passed_over->all.items,
               log->passed_over * sizeof(uint64_t));
    return CULPRIT_OK;
}

culprit_status marks_collect(struct marks *marks, culprit_error *error)
{
    const uint64_t reserved = marks->log->bytes, size = MIN(reserved, marks->capacity);
    void *start =
        size ? mmap(NULL, size, PROT_READ, MAP_SHARED, marks->descriptor, MARKS_OFFSET) : NULL;
    if (start == MAP_FAILED)
        return fail_system(error, "map", "shared memory");
    marks->written = (struct span){start, size};
    return CULPRIT_OK;
}

/* A wild write by a test may have hit the log, so no size in it is trusted. */
const struct mark *marks_next(const struct marks *marks, const struct mark *mark)
{
    const char *start = marks->written.data;
    const uint64_t end = marks->written.size;
    uint64_t at = mark ? (uint64_t)((const char *)mark - start) + mark->bytes : 0;
    for (; at + sizeof *mark <= end; at += mark->bytes) {
        mark = (const void *)(start + at);
        const uint64_t used = sizeof *mark + (uint64_t)mark->words * sizeof(struct probe_word) +
                              (uint64_t)mark->steps * sizeof(uint32_t) + mark->text_bytes;
        if (mark->bytes < used || mark->bytes % 8 || mark->bytes > end - at)
            break;
        if (mark->kind)
            return mark;
    }
    return NULL;
}

static const struct probe_word *words_of(const struct mark *mark)
{
    return (const void *)(mark + 1);
}

static const uint32_t *steps_of(const struct mark *mark)
{
    return (const void *)(words_of(mark) + mark->words);
}

struct span mark_text(const struct mark *mark)
{
    return (struct span){(const char *)(steps_of(mark) + mark->steps), mark->text_bytes};
}

bool mark_put_trail(trail_steps *out, const struct mark *mark)
{
    for (uint32_t age = 0; mark && age < MIN(mark->steps, AGES); age++)
        if (!vector_push(out, (struct trail_step){.probe = steps_of(mark)[age], .age = age}))
            return false;
    return true;
}

void mark_add_probes(uint64_t *bits, size_t words, const struct mark *mark)
{
    for (size_t i = 0; i < mark->words; i++)
        if (words_of(mark)[i].index < words)
            bits[words_of(mark)[i].index] |= words_of(mark)[i].bits;
}

void marks_add_last_probes(uint64_t *bits, size_t words, const struct marks *marks,
                           uint32_t recording)
{
    enum { STEP_WORDS = 256 };
    const uint64_t start = RECORDED_PROBES_OFFSET + (uint64_t)recording * PROBES_MAX;
    unsigned char bytes[64 * STEP_WORDS];
    for (size_t w = 0; w < words; w += STEP_WORDS) {
        const size_t count = 64 * MIN(words - w, STEP_WORDS);
        if (read_at(marks->descriptor, bytes, count, start + 64 * w) == (ssize_t)count)
            pack_probes(bits + w, bytes, count);
    }
}

void pack_probes(uint64_t *bits, const unsigned char *bytes, size_t count)
{
    for (size_t probe = 0; probe < count; probe += 8) {
        uint64_t eight;
        memcpy(&eight, bytes + probe, sizeof eight);
        /* The product gathers the low bit of each byte in the top byte. */
        bits[probe / 64] |= ((eight & 0x0101010101010101) * 0x0102040810204080) >> 56 << probe % 64;
    }
}
