/* The fork server, which is linked into every probed program.
 *
 * Loading and linking a small program takes longer than most of its tests. So a worker starts it
 * once, with SERVER_VARIABLE set. A constructor below then takes over, before the program's own
 * constructors have run, and waits on a socket. For each request it forks. The child sets up the
 * test's folder, input and limits and returns from the constructor, so the program starts as if it
 * had just been loaded, and a wrapper around main() gives it the test's arguments. Without the
 * variable the constructor returns at once, and the program runs as usual.
 *
 * The parent watches over the test. It adopts orphans, so it can end all of the test's processes
 * when time runs out or the worker goes away, and it replies only when none is left.
 *
 * A server for mutants is asked to rewind instead of forking (rewind.h), which is cheaper still.
 *
 * C lets a program have functions of its own called open or read, hence the bare system calls. */
#include "protocol.h"
#include "rewind.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* How long processes may outlive the test that started them. */
enum { GRACE_MILLISECONDS = 1000 };

/* Why a rewinding server has exited: its memory is spoilt, or its test ran out of time. */
enum { WANTS_SUCCESSOR = 75, TIMED_OUT };

/* The request being served. NULL unless this is a server, or one of its tests. */
static struct received_request {
    struct request request;
    char text[REQUEST_TEXT_MAX];
    char *words[REQUEST_WORDS_MAX + 1];
    int signals;     /* a descriptor that reports the ends of children */
    pid_t group;     /* of every test */
    bool has_limits; /* the server has set them on itself, for its tests to inherit */
} * current;

_Static_assert(offsetof(struct received_request, text) == sizeof(struct request),
               "a request and its text are read together");

/* The linker's --wrap=main gives these their names. */
int real_main(int count, char **words, char **variables) __asm__("__real_main");
int wrapped_main(int count, char **words, char **variables) __asm__("__wrap_main");

int wrapped_main(int count, char **words, char **variables)
{
    return current ? real_main((int)current->request.arguments, current->words, environ)
                   : real_main(count, words, variables);
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static long parent_of(const char *process)
{
    char text[300];
    snprintf(text, sizeof text, "/proc/%s/stat", process);
    const long descriptor = syscall(SYS_openat, AT_FDCWD, text, O_RDONLY);
    const long size = syscall(SYS_read, descriptor, text, sizeof text - 1);
    syscall(SYS_close, descriptor);
    text[size > 0 ? size : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : 0;
}

/* Orphans become our children, so killing those until none is left reaches even a daemon. */
static void end_all(void)
{
    do {
        while (syscall(SYS_wait4, -1, NULL, WNOHANG, NULL) > 0)
            continue;
        DIR *processes = opendir("/proc");
        if (!processes)
            return;
        for (const struct dirent *entry; (entry = readdir(processes));) {
            const long process = strtol(entry->d_name, NULL, 10);
            if (process > 0 && parent_of(entry->d_name) == getpid())
                syscall(SYS_kill, process, SIGKILL);
        }
        closedir(processes);
    } while (syscall(SYS_wait4, -1, NULL, 0, NULL) > 0);
}

/* If time runs out, it kills the test's group, and the caller must end all the rest. */
static struct reply supervise(pid_t test, const struct received_request *received)
{
    const int signals = received->signals;
    struct reply reply = {0};
    int64_t deadline = now() + (int64_t)received->request.milliseconds;
    for (;;) {
        const int64_t left = deadline - now();
        struct timespec wait = {.tv_sec = left / 1000, .tv_nsec = left % 1000 * 1000000};
        struct pollfd watched[] = {{.fd = signals, .events = POLLIN},
                                   {.fd = CONTROL_DESCRIPTOR, .events = POLLIN}};
        if (left <= 0 ||
            (syscall(SYS_ppoll, watched, 2, &wait, NULL, 0) > 0 && watched[1].revents)) {
            syscall(SYS_kill, -received->group, SIGKILL);
            reply.timed_out = 1;
            return reply;
        }
        struct signalfd_siginfo ignored;
        if (watched[0].revents)
            syscall(SYS_read, signals, &ignored, sizeof ignored);
        int status;
        long ended;
        while ((ended = syscall(SYS_wait4, -1, &status, WNOHANG, NULL)) > 0) {
            if (ended != test)
                continue;
            reply.wait_status = status;
            if (deadline > now() + GRACE_MILLISECONDS)
                deadline = now() + GRACE_MILLISECONDS;
        }
        if (ended < 0)
            return reply;
    }
}

static char *next_word(char **text)
{
    char *word = *text;
    *text += strlen(word) + 1;
    return word;
}

static void set_limits(const struct request *request)
{
    const struct rlimit file_limit = {request->file_bytes, request->file_bytes};
    syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, request->file_bytes ? &file_limit : NULL, NULL);
    struct rlimit stack;
    if (request->doubles_stack && syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, &stack) == 0 &&
        stack.rlim_cur < stack.rlim_max / 2) {
        stack.rlim_cur *= 2;
        syscall(SYS_prlimit64, 0, RLIMIT_STACK, &stack, NULL);
    }
}

/* With no path it keeps the server's, which is /dev/null. */
static bool open_input(const char *path)
{
    if (!*path)
        return true;
    syscall(SYS_close, STDIN_FILENO);
    return syscall(SYS_openat, AT_FDCWD, path, O_RDONLY) == STDIN_FILENO;
}

static void become_test(const sigset_t *mask)
{
    const struct request *request = &current->request;
    const uint32_t cpu = request->cpu_milliseconds;
    const struct itimerval timer = {.it_value = {cpu / 1000, cpu % 1000 * 1000L}};
    char *text = current->text;
    syscall(SYS_setpgid, 0, current->group);
    syscall(SYS_close, current->signals);
    syscall(SYS_close, CONTROL_DESCRIPTOR);
    if (request->merges_outputs)
        syscall(SYS_dup3, STDOUT_FILENO, STDERR_FILENO, 0);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, mask, NULL, _NSIG / 8);
    if (!current->has_limits)
        set_limits(request);
    if (cpu)
        syscall(SYS_setitimer, ITIMER_PROF, &timer, NULL);
    if (syscall(SYS_chdir, next_word(&text)) != 0 || !open_input(next_word(&text)))
        _exit(NOT_STARTED);
    for (uint32_t i = 0; i < request->arguments; i++)
        current->words[i] = next_word(&text);
    for (uint32_t i = 0; i < request->variables; i++)
        putenv(next_word(&text));
    errno = 0;
}

/* A library's constructor may have started a thread, which a fork would lose. */
static bool is_single_threaded(void)
{
    struct stat tasks;
    return fstatat(AT_FDCWD, "/proc/self/task", &tasks, 0) == 0 && tasks.st_nlink <= 3;
}

static void send_reply(struct reply reply)
{
    syscall(SYS_write, CONTROL_DESCRIPTOR, &reply, sizeof reply);
}

/* Where init reaps nothing, as in many containers, the group's leader would stay a zombie. */
static void leave(const struct received_request *received)
{
    syscall(SYS_wait4, received->group, NULL, __WCLONE, NULL);
    _exit(0);
}

/* The worker sends nothing more until it has a reply, so one read usually takes all. */
static void receive_request(struct received_request *received)
{
    const size_t head = sizeof received->request;
    for (size_t size = 0; size < head || size < head + received->request.text_bytes;) {
        const long got = syscall(SYS_read, CONTROL_DESCRIPTOR, (char *)received + size,
                                 head + sizeof received->text - size);
        if (got <= 0)
            leave(received);
        size += (size_t)got;
    }
}

/* This returns only in a test's process. */
static void serve_by_forking(void)
{
    for (;;) {
        receive_request(current);
        const pid_t test = fork();
        if (test < 0)
            _exit(NOT_STARTED);
        if (test == 0)
            return;
        const struct reply reply = supervise(test, current);
        if (reply.timed_out)
            end_all();
        send_reply(reply);
    }
}

/* The test may overwrite any global, so this uses none. */
static void serve_by_rewinding(struct rewinder *rewinder, void *kept)
{
    struct received_request *received = kept;
    for (;;) {
        receive_request(received);
        /* All the tests of a mutants' build have the same. */
        if (!received->has_limits)
            set_limits(&received->request);
        received->has_limits = true;
        const uint32_t words = received->request.arguments;
        const pid_t test = culprit_rewind_start(rewinder);
        if (test < 0)
            _exit(NOT_STARTED);
        const struct reply reply = supervise(test, received);
        /* Ending the test's other processes needs a sound heap, so it is left to the parent. */
        if (reply.timed_out)
            _exit(TIMED_OUT);
        send_reply(reply);
        if (!culprit_rewind_restore(rewinder))
            _exit(WANTS_SUCCESSOR);
        for (uint32_t i = 0; i < words; i++)
            ((char *volatile *)received->words)[i] = NULL;
    }
}

/* Keeps a sound copy of the memory, and forks one rewinding server after another from it. This
 * returns only in a test's process. */
static void keep_rewinding_servers(void)
{
    for (pid_t server; (server = fork()) != 0;) {
        int status;
        if (server < 0 || syscall(SYS_wait4, server, &status, 0, NULL) < 0)
            _exit(NOT_STARTED);
        const int reason = WIFEXITED(status) ? WEXITSTATUS(status) : NOT_STARTED;
        if (reason == WANTS_SUCCESSOR)
            continue;
        if (reason)
            end_all();
        if (reason != TIMED_OUT)
            leave(current);
        send_reply((struct reply){.timed_out = 1});
    }
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (!culprit_rewind_begin(serve_by_rewinding, current, sizeof *current))
        serve_by_forking();
}

/* A test must not be in the server's group, or its kill(0, ...) would hit that. Nor may it lead a
 * group, or its setsid() would fail. So a child leads one, and dies. It has no exit signal, which
 * hides it from wait4(), and as a zombie it keeps the group alive. */
static pid_t make_group(void)
{
    const long leader = syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (leader == 0) {
        syscall(SYS_setpgid, 0, 0);
        syscall(SYS_exit_group, 0);
    }
    siginfo_t ignored;
    syscall(SYS_waitid, P_PID, leader, &ignored, WEXITED | WNOWAIT | __WCLONE, NULL);
    return (pid_t)leader;
}

/* Units attach at priority 101. This returns only in a test's process. */
__attribute__((constructor(102))) static void serve(void)
{
    const char *manner = getenv(SERVER_VARIABLE);
    if (!manner)
        return;
    const bool rewinds = manner[0] == SERVE_BY_REWINDING;
    if (manner[0] == SERVE_UNSEEN)
        unsetenv(WORKER_VARIABLE);
    unsetenv(SERVER_VARIABLE);
    sigset_t children, mask;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, &mask);
    const int signals = signalfd(-1, &children, SFD_NONBLOCK);
    current =
        mmap(NULL, sizeof *current, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (signals < 0 || current == MAP_FAILED || !is_single_threaded())
        _exit(NOT_STARTED);
    current->signals = signals;
    current->group = make_group();
    if (current->group < 0)
        _exit(NOT_STARTED);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    send_reply((struct reply){0});
    if (rewinds)
        keep_rewinding_servers();
    else
        serve_by_forking();
    become_test(&mask);
}
