/* Writes the marks that test code asks for (mark_log.h). */
#include "collect/drivers/native/runtime/station.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

long culprit_mark_1(int kind, const char *text, long value, void *const *frame);

/* std::uncaught_exception(), if the program is C++. */
__attribute__((weak, visibility("default"))) bool
is_throwing(void) __asm__("_ZSt18uncaught_exceptionv");

static struct stat status_of(long descriptor, const char *path)
{
    struct stat status = {0};
    syscall(SYS_newfstatat, descriptor, path, &status, AT_EMPTY_PATH);
    return status;
}

/* Flushing would change the order of output and messages, which a script may compare with a file.
 * So only output that goes straight to the worker is flushed. */
static void measure_output(struct mark *mark)
{
    struct short_text path;
    culprit_path(&path, OUTPUT_FILE);
    const struct stat own = status_of(STDOUT_FILENO, "");
    struct stat command = status_of(AT_FDCWD, path.data);
    const bool is_direct = own.st_ino == command.st_ino && own.st_dev == command.st_dev;
    if (is_direct && __fpending(stdout) && ftrylockfile(stdout) == 0) {
        fflush_unlocked(stdout);
        funlockfile(stdout);
        command = status_of(AT_FDCWD, path.data);
    }
    mark->own_output = (uint64_t)own.st_size + __fpending(stdout);
    mark->command_output = (uint64_t)command.st_size;
}

static bool has_any(const unsigned char *probes)
{
    const uint64_t *eights = (const void *)probes;
    uint64_t any = 0;
    for (size_t i = 0; i < 8; i++)
        any |= eights[i];
    return any;
}

static uint64_t take_word(volatile unsigned char *probes)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < 64; i++) {
        if (probes[i]) {
            bits |= (uint64_t)1 << i;
            probes[i] = 0;
        }
    }
    return bits;
}

static struct mark *reserve_mark(struct mark_log *log, size_t bytes)
{
    static struct window window;
    const uint64_t end = atomic_fetch_add(&log->bytes, bytes) + bytes;
    unsigned char *marks =
        end <= log->capacity ? culprit_reach(&window, MARK_LOG_FILE, MARKS_OFFSET, end) : NULL;
    if (!marks) {
        log->has_lost_marks = 1;
        return NULL;
    }
    struct mark *mark = (void *)(marks + end - bytes);
    mark->bytes = (uint32_t)bytes;
    return mark;
}

/* A probe that has been taken holds 2 in place of 1, until the mark clears it. */
static uint32_t take_steps(uint32_t *steps, volatile unsigned char *probes, size_t count)
{
    struct ring *ring = culprit_ring();
    if (!ring)
        return 0;
    const uint32_t last = ring->steps, fresh = last - ring->marked_steps;
    uint32_t taken = 0;
    for (uint32_t age = 0; age < fresh && age < RING_STEPS && taken < MARK_STEPS_MAX; age++) {
        const uint32_t probe = ring->probes[(last - 1 - age) % RING_STEPS];
        if (probe < count && probes[probe] == 1) {
            probes[probe] = 2;
            steps[taken++] = probe;
        }
    }
    ring->marked_steps = last;
    return taken;
}

void culprit_put_mark(enum mark_kind kind, const char *text, size_t text_bytes, int64_t value)
{
    const struct station *station = culprit_station();
    const uint32_t registered = station->registry->probes;
    const size_t all_words = ((registered < PROBES_MAX ? registered : PROBES_MAX) + 63u) / 64;
    unsigned char *probes = station->recording ? culprit_recorded_probes(64 * all_words) : NULL;
    size_t used_words = 0;
    for (size_t w = 0; probes && w < all_words; w++)
        used_words += has_any(probes + 64 * w);

    const size_t step_bytes = used_words ? MARK_STEPS_MAX * sizeof(uint32_t) : 0;
    const size_t bytes =
        sizeof(struct mark) + used_words * sizeof(struct probe_word) + step_bytes + text_bytes;
    struct mark *mark = reserve_mark(station->log, (bytes + 8) / 8 * 8);
    if (!mark)
        return;
    uint32_t steps[MARK_STEPS_MAX];
    mark->steps = used_words ? take_steps(steps, probes, 64 * all_words) : 0;
    struct probe_word *words = (void *)(mark + 1);
    for (size_t w = 0; w < all_words && mark->words < used_words; w++)
        if (has_any(probes + 64 * w))
            words[mark->words++] = (struct probe_word){w, take_word(probes + 64 * w)};
    volatile uint32_t *copied_steps = (void *)(words + mark->words);
    for (size_t i = 0; i < mark->steps; i++)
        copied_steps[i] = steps[i];
    volatile char *copy = (volatile char *)(copied_steps + mark->steps);
    for (size_t i = 0; i < text_bytes; i++)
        copy[i] = text[i];
    mark->text_bytes = (uint32_t)text_bytes;
    mark->recording = station->recording_number;
    mark->process = (int32_t)syscall(SYS_getpid);
    mark->value = value;
    mark->stop_reason = station->log->stop_reason;
    if (station->recording)
        measure_output(mark);
    mark->kind = kind;
}

void culprit_mark_start(void)
{
    struct short_text text = {0};
    culprit_append_link(&text, "/proc/self/exe");
    text.size += text.size < sizeof text.data / 2;
    culprit_append_link(&text, "/proc/self/fd/1");
    text.size++;
    const long descriptor = syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY);
    const long size =
        syscall(SYS_read, descriptor, text.data + text.size, sizeof text.data - text.size);
    syscall(SYS_close, descriptor);
    culprit_station()->log->beginnings++;
    culprit_put_mark(MARK_START, text.data, text.size + (size > 0 ? (size_t)size : 0), 0);
}

static bool is_passed_over(const struct mark_log *log, const char *name)
{
    static struct window window;
    size_t low = 0, high = log->passed_over;
    if (!high)
        return false;
    struct short_text program = {0};
    culprit_append_link(&program, "/proc/self/exe");
    while (program.size && program.data[program.size - 1] != '/')
        program.size--;
    const uint64_t hash = hash_case(program.data + program.size, name);
    const uint64_t *hashes =
        (void *)culprit_reach(&window, MARK_LOG_FILE, PASSED_OVER_OFFSET, high * sizeof hash);
    while (hashes && low < high) {
        const size_t middle = (low + high) / 2;
        if (hashes[middle] == hash)
            return true;
        if (hashes[middle] < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* The test function that is running. A longjmp may have left it unnoticed. */
static struct {
    void *const *frame;
    void *return_address;
    long thread;
} running;

static bool is_inside_case(void *const *frame)
{
    return running.frame && (running.thread != syscall(SYS_gettid) ||
                             (frame < running.frame && running.frame[1] == running.return_address));
}

static void begin_case(struct station *station, enum mark_kind kind, const char *name, long value)
{
    station->recording->is_in_case = kind != MARK_PASSED_OVER;
    station->recording->has_failed = false;
    station->log->beginnings++;
    culprit_put_mark(kind, name, culprit_length(name), value);
}

static enum entry enter(struct station *station, const char *name, long result, void *const *frame)
{
    /* A function that is called in a long loop is marked only at first. */
    enum { COUNTERS = 4096, MARKED_CALLS_MAX = 1000 };
    static uint16_t calls[COUNTERS];
    if (is_inside_case(frame))
        return ENTRY_UNMARKED;
    const bool passes_over = is_passed_over(station->log, name);
    uint16_t *count = &calls[hash_case("", name) % COUNTERS];
    if (*count == MARKED_CALLS_MAX)
        return passes_over ? ENTRY_PASSED_OVER : ENTRY_UNMARKED;
    ++*count;
    running.frame = passes_over ? NULL : frame;
    running.return_address = frame[1];
    running.thread = syscall(SYS_gettid);
    begin_case(station, passes_over ? MARK_PASSED_OVER : MARK_ENTER, name, result);
    if (culprit_watch_signals)
        culprit_watch_signals();
    return passes_over ? ENTRY_PASSED_OVER : ENTRY_MARKED;
}

static long take_mark(struct station *station, enum mark_kind kind, const char *text, long value,
                      void *const *frame)
{
    struct recording *recording = station->recording;
    switch (kind) {
    case MARK_ENTER:
        return enter(station, text, value, frame);
    case MARK_BODY:
        return recording->passes_over;
    case MARK_BEGIN:
        recording->passes_over = is_passed_over(station->log, text);
        begin_case(station, recording->passes_over ? MARK_PASSED_OVER : kind, text, value);
        return 0;
    case MARK_SET_UP:
    case MARK_TORN_DOWN:
        if (is_inside_case(frame))
            return 0;
        running.frame = NULL;
        break;
    case MARK_FAILURE:
        if (recording->has_failed && !text)
            return 0;
        recording->has_failed = !value;
        break;
    case MARK_LEAVE:
    case MARK_END:
        if (kind == MARK_LEAVE && is_throwing && is_throwing())
            kind = MARK_THROWN;
        running.frame = NULL;
        recording->is_in_case = recording->passes_over = false;
        break;
    default:
        break;
    }
    culprit_put_mark(kind, text, culprit_length(text), value);
    return 0;
}

long culprit_mark_1(int kind, const char *text, long value, void *const *frame)
{
    struct station *station = culprit_station();
    if (!station || !station->recording || station->is_part_of_case)
        return 0;
    const int saved = errno;
    const long answer = take_mark(station, (enum mark_kind)kind, text, value, frame);
    errno = saved;
    return answer;
}
