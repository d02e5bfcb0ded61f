#include "collect/process/watchdog.h"

#include "base/paths.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct process {
    pid_t id, parent;
    uint64_t bytes;
};

typedef VECTOR(struct process) processes;

/* False if it has ended. Pages of files are left out, since processes share them. */
static bool read_process(struct process *process)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%d/status", process->id);
    FILE *status = fopen(path, "re");
    bool is_alive = false;
    while (status && fgets(line, sizeof line, status)) {
        struct span rest = span_of(line);
        if (span_skip_prefix(&rest, "PPid:")) {
            process->parent = (pid_t)strtol(rest.data, NULL, 10);
        } else if (span_skip_prefix(&rest, "RssAnon:") || span_skip_prefix(&rest, "VmSwap:")) {
            process->bytes += strtoull(rest.data, NULL, 10) * KIB;
            is_alive = true;
        }
    }
    if (status)
        fclose(status);
    return is_alive;
}

static void list_session(processes *list, pid_t leader)
{
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        struct process process = {.id = (pid_t)strtol(entry->d_name, NULL, 10)};
        if (process.id > 0 && process.id != leader && getsid(process.id) == leader &&
            read_process(&process) && !vector_push(list, process))
            break;
    }
    if (all)
        closedir(all);
}

static bool has_children(const processes *list, pid_t id)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].parent == id)
            return true;
    return false;
}

static enum ending find_reason(const struct watchdog *watchdog, uint64_t bytes, double now)
{
    struct stat output;
    if (watchdog->memory_limit && bytes > watchdog->memory_limit)
        return ENDING_EXHAUSTION;
    if (watchdog->output_limit && fstat(watchdog->output, &output) == 0 &&
        (uint64_t)output.st_size >= watchdog->output_limit)
        return ENDING_FLOOD;
    const bool is_late = watchdog->seconds > 0 && now - watchdog->began > watchdog->seconds;
    const bool is_idle =
        watchdog->idle_seconds > 0 && now - watchdog->progressed > watchdog->idle_seconds;
    return is_late || is_idle ? ENDING_HANG : ENDING_EXIT;
}

static uint64_t size_of_logs(const char *folder)
{
    SCOPED_NAMES(paths);
    struct stat status;
    uint64_t bytes = 0;
    const bool is_listed = list_folder(&paths, folder, "*.log");
    for (size_t i = 0; is_listed && i < names_count(&paths); i++)
        if (stat(names_at(&paths, i), &status) == 0)
            bytes += (uint64_t)status.st_size;
    return bytes;
}

void watchdog_check(struct watchdog *watchdog, double now)
{
    const char *folder = watchdog->progress_folder;
    const uint64_t progress = folder ? size_of_logs(folder) : watchdog->log->beginnings;
    if (watchdog->progress != progress || (folder && !progress)) {
        watchdog->progress = progress;
        watchdog->progressed = now;
    }
    SCOPED_FREE processes list = {0};
    list_session(&list, watchdog->server);
    uint64_t total = 0, most = 0;
    for (size_t i = 0; i < list.count; i++) {
        total += list.items[i].bytes;
        most = MAX(most, list.items[i].bytes);
    }
    const enum ending reason = find_reason(watchdog, total, now);
    const bool has_asked = watchdog->log->stop_reason;
    watchdog->log->stop_reason = reason;
    if (!reason)
        return;
    watchdog->reason = reason;
    if (!has_asked)
        watchdog->stopped = now;
    /* Memory and output go on growing meanwhile, so they get less time. */
    const double grace = reason == ENDING_HANG ? WATCHDOG_GRACE_SECONDS : 2 * WATCHDOG_SECONDS;
    const bool is_final = now - watchdog->stopped > grace;
    for (size_t i = 0; i < list.count; i++) {
        const struct process *process = &list.items[i];
        const bool is_to_blame = reason == ENDING_EXHAUSTION ? process->bytes == most
                                                             : !has_children(&list, process->id);
        if (is_final && (is_to_blame || reason != ENDING_EXHAUSTION))
            kill(process->id, SIGKILL);
        else if (is_to_blame && !has_asked)
            kill(process->id, SIGABRT);
    }
}
