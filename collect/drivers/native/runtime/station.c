#include "collect/drivers/native/runtime/station.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct station station;

size_t culprit_length(const char *text)
{
    size_t size = 0;
    while (text && text[size])
        size++;
    return size;
}

void culprit_append(struct short_text *text, const char *more)
{
    while (*more && text->size + 1 < sizeof text->data)
        text->data[text->size++] = *more++;
    text->data[text->size] = '\0';
}

void culprit_append_number(struct short_text *text, uint64_t number, unsigned base, unsigned digits)
{
    if (number >= base || digits > 1)
        culprit_append_number(text, number / base, base, digits ? digits - 1 : 0);
    culprit_append(text, (char[]){"0123456789abcdef"[number % base], '\0'});
}

void culprit_append_link(struct short_text *text, const char *path)
{
    const long size = syscall(SYS_readlinkat, AT_FDCWD, path, text->data + text->size,
                              sizeof text->data - text->size - 1);
    text->size += size > 0 ? (size_t)size : 0;
    text->data[text->size] = '\0';
}

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

void culprit_path(struct short_text *path, const char *name)
{
    path->size = 0;
    culprit_append(path, station.folder.data);
    culprit_append(path, "/");
    culprit_append(path, name);
}

static void *map(const char *name, uint64_t offset, size_t size)
{
    struct short_text path;
    culprit_path(&path, name);
    const long descriptor = syscall(SYS_openat, AT_FDCWD, path.data, O_RDWR | O_CLOEXEC);
    const long address =
        syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
    syscall(SYS_close, descriptor);
    return address == -1 ? NULL : (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

unsigned char *culprit_reach(struct window *window, const char *name, uint64_t offset, size_t size)
{
    enum { LEAST_BYTES = 1 << 18 };
    if (size < window->size)
        return window->start;
    const size_t wider = size + (window->size > LEAST_BYTES ? window->size : LEAST_BYTES);
    unsigned char *start = map(name, offset, wider);
    if (start) {
        window->start = start;
        window->size = wider;
    }
    return start;
}

unsigned char *culprit_recorded_probes(size_t count)
{
    const uint64_t offset =
        RECORDED_PROBES_OFFSET + (uint64_t)station.recording_number * PROBES_MAX;
    return culprit_reach(&station.recorded_probes, MARK_LOG_FILE, offset, count);
}

struct ring *culprit_ring(void)
{
    static struct ring *ring;
    if (!ring)
        ring = map(MARK_LOG_FILE, RINGS_OFFSET + station.recording_number * RING_BYTES, RING_BYTES);
    return ring;
}

/* 0 if it has none. *is_launcher says whether the process itself is a worker's. */
static long parent_of(long process, bool *is_launcher)
{
    struct short_text path = {0};
    culprit_append(&path, "/proc/");
    culprit_append_number(&path, (uint64_t)process, 10, 0);
    culprit_append(&path, "/stat");
    char status[64];
    const long descriptor = syscall(SYS_openat, AT_FDCWD, path.data, O_RDONLY | O_CLOEXEC);
    const long size = syscall(SYS_read, descriptor, status, sizeof status - 1);
    syscall(SYS_close, descriptor);
    status[size > 0 ? size : 0] = '\0';

    /* It reads "pid (name) state parent ...", and the name may have parentheses of its own. */
    long name_end = size, parent = 0;
    *is_launcher = false;
    for (long i = 0; i < size; i++) {
        *is_launcher |= after(status + i, "(" LAUNCHER_NAME ")") != NULL;
        if (status[i] == ')')
            name_end = i;
    }
    for (long i = name_end + 4; i < size && status[i] >= '0' && status[i] <= '9'; i++)
        parent = 10 * parent + status[i] - '0';
    return parent;
}

static bool find_folder(void)
{
    for (char **variable = environ; variable && *variable; variable++) {
        const char *folder = after(*variable, WORKER_VARIABLE "=");
        if (folder) {
            culprit_append(&station.folder, folder);
            return true;
        }
    }
    bool is_launcher = false;
    for (long process = syscall(SYS_getppid); process > 1;) {
        const long parent = parent_of(process, &is_launcher);
        if (is_launcher) {
            culprit_append(&station.folder, "/proc/");
            culprit_append_number(&station.folder, (uint64_t)process, 10, 0);
            culprit_append(&station.folder, "/cwd");
            break;
        }
        process = parent;
    }
    return is_launcher;
}

static bool join_recording_of(long process)
{
    const uint32_t begun = station.log->recordings;
    for (uint32_t i = begun < RECORDINGS_MAX ? begun : RECORDINGS_MAX; i-- > 0;) {
        if (station.log->recording[i].process == process) {
            station.recording = &station.log->recording[i];
            station.recording_number = i;
            station.is_part_of_case = station.recording->is_in_case;
            return true;
        }
    }
    return false;
}

static void join_or_begin_recording(void)
{
    const long self = syscall(SYS_getpid);
    bool is_launcher = false;
    for (long process = self; process > 1 && !is_launcher && station.log->recordings;
         process = parent_of(process, &is_launcher))
        if (join_recording_of(process))
            return;
    const uint32_t number = atomic_fetch_add(&station.log->recordings, 1);
    if (number >= RECORDINGS_MAX) {
        station.log->has_lost_marks = 1;
        return;
    }
    station.recording_number = number;
    station.recording = &station.log->recording[number];
    station.recording->process = (int32_t)self;
    culprit_mark_start();
}

struct station *culprit_station(void)
{
    static bool has_looked;
    if (has_looked)
        return station.registry ? &station : NULL;
    has_looked = true;
    const int saved = errno;
    if (find_folder())
        station.registry = map("units/registry", 0, sizeof *station.registry);
    if (station.registry)
        station.log = map(MARK_LOG_FILE, 0, sizeof *station.log);
    if (station.log && station.log->wants_cases)
        join_or_begin_recording();
    errno = saved;
    return culprit_station();
}
