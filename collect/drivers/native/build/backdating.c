#include "collect/drivers/native/build/backdating.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/drivers/native/build/journal.h"
#include "collect/project/mirror.h"
#include "collect/suite/words.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ENTRIES_MAX = 500000 };

static void set_date(const char *path, struct timespec time)
{
    utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, time}, 0);
}

static void backdate(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        set_date(path, (struct timespec){.tv_sec = LONG_AGO});
}

static void backdate_all(const struct names *paths)
{
    for (size_t i = 0; i < names_count(paths); i++)
        backdate(names_at(paths, i));
}

bool is_product(const char *path)
{
    if (is_among(path_ending(path), ".o .lo .a .la .so .gch .pch") ||
        strstr(base_name(path), ".so."))
        return true;
    if (access(path, X_OK) != 0)
        return false;
    SCOPED(close_descriptor) int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char magic[SELFMAG];
    return read_at(descriptor, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

/* Appends those that are not backdated. */
static bool list_products(struct names *paths, const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return false;
    bool added = true;
    for (size_t seen = 0; added && seen < ENTRIES_MAX; seen++) {
        FTSENT *entry = fts_read(walk);
        if (!entry)
            break;
        if (entry->fts_info == FTS_D && entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && entry->fts_statp->st_mtime != LONG_AGO &&
                 is_product(entry->fts_path) && !is_same_file(entry->fts_path, "/proc/self/exe"))
            added = names_add(paths, span_of(entry->fts_path));
    }
    fts_close(walk);
    return added;
}

bool backdate_products(const char *folder)
{
    SCOPED_NAMES(paths);
    const bool listed = list_products(&paths, folder);
    backdate_all(&paths);
    return listed;
}

static bool list_all_products(struct names *paths, const struct names *folders)
{
    bool listed = true;
    for (size_t i = 0; listed && i < names_count(folders); i++)
        listed = list_products(paths, names_at(folders, i));
    return listed;
}

static bool list_outputs(struct names *paths, const char *journal_path)
{
    SCOPED(journal_release) struct journal journal = {0};
    bool listed = journal_read(&journal, journal_path, NULL) == CULPRIT_OK;
    for (struct event event = {0}; listed && journal_next(&event, &journal);)
        listed = !span_is(event.name, EVENT_MADE) || names_add(paths, event.fields);
    return listed;
}

/* Says that a step is done, and waits to be asked for the next, or for the other side's end. */
static bool hand_over(int socket)
{
    char byte = 0;
    ssize_t size = send(socket, &byte, 1, MSG_NOSIGNAL);
    while (size > 0 && (size = recv(socket, &byte, 1, 0)) < 0 && errno == EINTR)
        size = 1;
    return size > 0;
}

/* The backdater's whole life. If memory runs out, it does what it still can. */
static bool look_after_dates(int socket, const struct names *folders, const char *program,
                             const char *journal)
{
    SCOPED_NAMES(old);
    bool is_whole = list_all_products(&old, folders) && (!program || add_words(&old, program));
    SCOPED_FREE struct stat *statuses = allocate_zeroed(names_count(&old), sizeof *statuses);
    if (!is_whole || !statuses)
        return false;
    for (size_t i = 0; i < names_count(&old); i++)
        stat(names_at(&old, i), &statuses[i]);
    backdate_all(&old);
    hand_over(socket);

    /* The journal knows nothing of ar, and the folders nothing of outputs elsewhere. */
    SCOPED_NAMES(made);
    is_whole = list_all_products(&made, folders) && list_outputs(&made, journal);
    for (size_t i = 0; i < names_count(&old); i++) {
        struct stat status;
        if (stat(names_at(&old, i), &status) == 0 && status.st_mtime == LONG_AGO &&
            statuses[i].st_mtime)
            set_date(names_at(&old, i), statuses[i].st_mtim);
    }
    hand_over(socket);
    backdate_all(&made);
    return is_whole;
}

culprit_status backdater_begin(struct backdater *backdater, const struct names *folders,
                               const char *program, const char *journal, culprit_error *error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail_system(error, "create", "a socket");
    const pid_t process = fork();
    if (process == 0) {
        /* It must not hear Ctrl-C, nor keep the sockets open by which servers notice our end. */
        setsid();
        dup2(sockets[1], STDIN_FILENO);
        closefrom(STDIN_FILENO + 1);
        _exit(!look_after_dates(STDIN_FILENO, folders, program, journal));
    }
    close(sockets[1]);
    *backdater = (struct backdater){.process = MAX(process, 0), .socket = sockets[0]};
    char done;
    ssize_t size = process;
    while (size > 0 && (size = recv(backdater->socket, &done, 1, 0)) < 0 && errno == EINTR)
        size = 1;
    if (process < 0)
        close(sockets[0]);
    return size > 0 ? CULPRIT_OK : fail_system(error, "start", "a process");
}

void backdater_end_build(struct backdater *backdater)
{
    if (backdater->process)
        hand_over(backdater->socket);
}

void backdater_end_tests(struct backdater *backdater)
{
    if (!backdater->process)
        return;
    close_descriptor(&backdater->socket);
    while (waitpid(backdater->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    backdater->process = 0;
}
