#include "collect/process/worker.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/process/programs.h"
#include "collect/process/watchdog.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a server may take beyond its test's time, before it counts as stuck itself. */
#define SERVER_GRACE_SECONDS 10.0

/* False if it had ended already. */
static bool kill_and_await(pid_t process)
{
    struct pollfd exit = {.fd = (int)syscall(SYS_pidfd_open, process, 0), .events = POLLIN};
    const bool was_running = exit.fd >= 0 && poll(&exit, 1, 0) == 0;
    const bool has_ended = kill(process, SIGKILL) == 0 && was_running &&
                           poll(&exit, 1, (int)(1000 * SERVER_GRACE_SECONDS)) > 0;
    close_descriptor(&exit.fd);
    return has_ended;
}

/* What outlived its server would go on writing to the next test's probes. */
static void kill_process_session(pid_t session)
{
    for (bool found = true; found;) {
        found = false;
        DIR *processes = opendir("/proc");
        if (!processes)
            return;
        for (const struct dirent *entry; (entry = readdir(processes));) {
            const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
            found |= process > 0 && getsid(process) == session && kill_and_await(process);
        }
        closedir(processes);
    }
}

/* A server ends its test, and then itself, when its socket closes. */
static void stop_server(struct worker *worker, bool is_stuck)
{
    close_descriptor(&worker->control);
    if (worker->server && is_stuck) {
        kill(-worker->server, SIGKILL);
        kill_process_session(worker->server);
    }
    while (worker->server && waitpid(worker->server, NULL, 0) < 0 && errno == EINTR)
        continue;
    worker->server = 0;
}

static void worker_free(struct worker *worker)
{
    stop_server(worker, false);
    sandbox_release(&worker->sandbox);
    if (worker->hits)
        munmap(worker->hits, sizeof *worker->hits);
    close_descriptor(&worker->hits_descriptor);
    marks_release(&worker->marks);
    for (int i = 0; i < STANDARD_STREAMS; i++)
        close_descriptor(&worker->streams[i]);
    buffer_release(&worker->at_start);
    buffer_release(&worker->message);
    free(worker->folder);
    free(worker->input_path);
    free(worker);
}

culprit_status worker_pool_init(struct worker_pool *pool, struct session *session,
                                culprit_error *error)
{
    *pool = (struct worker_pool){.session = session};
    TRY(support_path(&pool->launcher, "launcher", error));
    pthread_mutex_init(&pool->lock, NULL);
    return CULPRIT_OK;
}

void worker_pool_release(struct worker_pool *pool)
{
    while (pool->idle) {
        struct worker *worker = pool->idle;
        pool->idle = worker->next;
        worker_free(worker);
    }
    if (pool->launcher)
        pthread_mutex_destroy(&pool->lock);
    free(TAKE(pool->launcher));
}

void worker_pool_report_changed_files(struct worker_pool *pool)
{
    for (struct worker *worker = pool->idle; worker; worker = worker->next)
        write_watch_report(&worker->sandbox.real_files);
}

static culprit_status link_in(const struct worker *worker, const char *name, const char *target,
                              culprit_error *error)
{
    SCOPED_FREE char *path = path_join(worker->folder, name);
    TRY_MEMORY(path, error);
    unlink(path);
    return symlink(target, path) == 0 ? CULPRIT_OK : fail_system(error, "create", path);
}

/* Above the descriptors that a server is given, so that handing those over overwrites none. */
static int out_of_the_way(int descriptor)
{
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, CONTROL_DESCRIPTOR + 1);
    close_descriptor(&descriptor);
    return moved;
}

static culprit_status make_shared_memory(int *descriptor, culprit_error *error)
{
    *descriptor = out_of_the_way(memfd_create("culprit", MFD_CLOEXEC));
    return *descriptor >= 0 ? CULPRIT_OK : fail_system(error, "create", "shared memory");
}

/* Other processes open shared memory through /proc, since it has no name of its own. */
static char *path_of_descriptor(int descriptor)
{
    return text_printf("/proc/%d/fd/%d", getpid(), descriptor);
}

static culprit_status link_descriptor(const struct worker *worker, const char *name, int descriptor,
                                      culprit_error *error)
{
    SCOPED_FREE char *path = path_of_descriptor(descriptor);
    TRY_MEMORY(path, error);
    return link_in(worker, name, path, error);
}

static culprit_status worker_init(struct worker *worker, culprit_error *error)
{
    unsigned number;
    TRY(session_new_folder(worker->pool->session, &worker->folder, &number, error));
    for (int i = 0; i < STANDARD_STREAMS; i++)
        TRY(make_shared_memory(&worker->streams[i], error));
    TRY(make_shared_memory(&worker->hits_descriptor, error));
    if (ftruncate(worker->hits_descriptor, sizeof *worker->hits) != 0)
        return fail_system(error, "map", "shared memory");
    void *hits = mmap(NULL, sizeof *worker->hits, PROT_READ | PROT_WRITE, MAP_SHARED,
                      worker->hits_descriptor, 0);
    if (hits == MAP_FAILED)
        return fail_system(error, "map", "shared memory");
    worker->hits = hits;
    int marks_descriptor;
    TRY(make_shared_memory(&marks_descriptor, error));
    TRY(marks_init(&worker->marks, marks_descriptor, error));

    TRY_MEMORY(worker->input_path = path_of_descriptor(worker->streams[STDIN_FILENO]), error);
    TRY(link_descriptor(worker, OUTPUT_FILE, worker->streams[STDOUT_FILENO], error));
    TRY(link_descriptor(worker, MARK_LOG_FILE, marks_descriptor, error));
    return link_descriptor(worker, "hits", worker->hits_descriptor, error);
}

culprit_status worker_take(struct worker **out, struct worker_pool *pool, culprit_error *error)
{
    pthread_mutex_lock(&pool->lock);
    *out = pool->idle;
    if (*out)
        pool->idle = TAKE((*out)->next);
    pthread_mutex_unlock(&pool->lock);
    if (*out)
        return CULPRIT_OK;

    struct worker *worker = allocate(1, sizeof *worker);
    TRY_MEMORY(worker, error);
    *worker = (struct worker){.pool = pool,
                              .streams = {-1, -1, -1},
                              .hits_descriptor = -1,
                              .marks.descriptor = -1,
                              .control = -1};
    const culprit_status status = worker_init(worker, error);
    if (status == CULPRIT_OK)
        *out = worker;
    else
        worker_free(worker);
    return status;
}

void worker_return(struct worker **worker)
{
    if (!*worker)
        return;
    struct worker_pool *pool = (*worker)->pool;
    pthread_mutex_lock(&pool->lock);
    (*worker)->next = pool->idle;
    pool->idle = TAKE(*worker);
    pthread_mutex_unlock(&pool->lock);
}

/* *answered is false if the server has died or is stuck. It has then been stopped. `watchdog` may
 * be NULL. */
static culprit_status await_reply(struct worker *worker, double seconds, struct watchdog *watchdog,
                                  struct reply *reply, bool *answered, culprit_error *error)
{
    struct pollfd watched[] = {{.fd = worker->control, .events = POLLIN},
                               {.fd = worker->pool->session->interruption, .events = POLLIN}};
    const double deadline = omp_get_wtime() + seconds + SERVER_GRACE_SECONDS;
    while (poll(watched, 2, (int)(1000 * WATCHDOG_SECONDS)) <= 0 && omp_get_wtime() < deadline)
        if (watchdog)
            watchdog_check(watchdog, omp_get_wtime());
    if (watched[1].revents) {
        stop_server(worker, seconds == 0);
        return fail_interrupted(error);
    }
    *answered = watched[0].revents &&
                recv(worker->control, reply, sizeof *reply, MSG_WAITALL) == sizeof *reply;
    if (!*answered)
        stop_server(worker, true);
    return CULPRIT_OK;
}

static int spawn(struct worker *worker, const char *program, int socket, char **variables)
{
    SCOPED(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    SCOPED(posix_spawnattr_destroy) posix_spawnattr_t attributes;
    sigset_t all;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigfillset(&all);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int i = STDOUT_FILENO; i < STANDARD_STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, worker->streams[i], i);
    posix_spawn_file_actions_adddup2(&actions, socket, CONTROL_DESCRIPTOR);
    /* In a session of its own, it neither hears Ctrl-C nor can take the terminal. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigdefault(&attributes, &all);
    /* Random addresses change hash orders, and with them coverage. */
    const int usual = personality(0xffffffff);
    if (personality((unsigned)usual | ADDR_NO_RANDOMIZE) < 0)
        session_warn(worker->pool->session,
                     "address randomization cannot be switched off here, so tests that depend on "
                     "addresses may differ between runs; in Docker, add --security-opt "
                     "seccomp=unconfined");
    const int failure = posix_spawn(&worker->server, program, &actions, &attributes,
                                    (char *[]){(char *)program, NULL}, variables);
    personality((unsigned)usual);
    if (failure)
        worker->server = 0;
    return failure;
}

static bool has_written(const struct worker *worker, int stream)
{
    return lseek(worker->streams[stream], 0, SEEK_END) > 0;
}

static bool empty_outputs(const struct worker *worker)
{
    for (int i = STDOUT_FILENO; i < STANDARD_STREAMS; i++)
        if (has_written(worker, i) &&
            (ftruncate(worker->streams[i], 0) != 0 || lseek(worker->streams[i], 0, SEEK_SET) != 0))
            return false;
    return true;
}

static culprit_status make_environment(struct names *variables, const struct worker *worker,
                                       const struct target *target, culprit_error *error)
{
    for (char **variable = environ; *variable; variable++)
        if (!span_starts_with(span_of(*variable), WORKER_VARIABLE))
            TRY_MEMORY(names_add(variables, span_of(*variable)), error);
    char manner = worker->rewinds ? SERVE_BY_REWINDING : SERVE_BY_FORKING;
    if (target && target->hides_worker)
        manner = SERVE_UNSEEN;
    TRY_MEMORY(names_add_printf(variables, SERVER_VARIABLE "=%c", manner), error);
    if (target)
        TRY_MEMORY(names_add_printf(variables, WORKER_VARIABLE "=%s", worker->folder), error);
    return CULPRIT_OK;
}

/* With `serves`, the server is the target's own program; otherwise it is the launcher. If it fails
 * to say that it is ready, the worker is left without one. */
static culprit_status start_server(struct worker *worker, const struct target *target, bool serves,
                                   culprit_error *error)
{
    SCOPED_NAMES(variables);
    worker->rewinds = serves && target->may_rewind && worker->forked_build != target->number;
    TRY(make_environment(&variables, worker, target, error));
    SCOPED_FREE char **vector = argument_vector(&variables);
    TRY_MEMORY(vector, error);
    if (target)
        TRY(link_in(worker, "units", target->folder, error));
    /* A hole reads as zeros, however far an earlier build wrote. */
    fallocate(worker->hits_descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              sizeof *worker->hits);
    worker->hits->fuel = LONG_MAX;

    int sockets[2];
    if (!empty_outputs(worker) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail_system(error, "create", "a socket");
    worker->control = sockets[0];
    int far_end = out_of_the_way(sockets[1]);
    const char *program = serves ? target->program : worker->pool->launcher;
    const int failure = spawn(worker, program, far_end, vector);
    close_descriptor(&far_end);
    errno = failure;
    if (errno)
        return fail_system(error, "run", program);
    struct reply ready;
    bool answered;
    TRY(await_reply(worker, 0, NULL, &ready, &answered, error));
    /* Output from before the fork would be missing from every test. */
    if (answered && has_written(worker, STDOUT_FILENO))
        stop_server(worker, true);
    worker->serves_build = serves ? target->number : 0;
    worker->units_build = target ? target->number : 0;
    worker->at_start.size = 0;
    buffer_append(&worker->at_start, worker->hits->ran, serves ? target_probes(target) : 0);
    TRY_MEMORY(!worker->at_start.failed, error);
    return CULPRIT_OK;
}

static culprit_status prepare_server(struct worker *worker, const struct launch *launch,
                                     culprit_error *error)
{
    const struct target *target = launch->target;
    const unsigned number = target ? target->number : 0;
    const bool serves = target && target->can_serve && !launch->program &&
                        !worker->pool->session->always_spawns && worker->refused_build != number;
    if (worker->server && worker->units_build == number &&
        worker->serves_build == (serves ? number : 0))
        return CULPRIT_OK;
    stop_server(worker, false);
    TRY(start_server(worker, target, serves, error));
    if (!worker->server && serves) {
        worker->refused_build = number;
        TRY(start_server(worker, target, false, error));
    }
    if (!worker->server)
        return fail(
            error, CULPRIT_IO_FAILED,
            "%s did not start; check that /proc is mounted and that more processes are allowed",
            worker->pool->launcher);
    return CULPRIT_OK;
}

static void put_text(struct buffer *message, const char *text)
{
    buffer_append(message, text, strlen(text) + 1);
}

/* A test that is to leave its stack is first stopped by the watchdog. */
static double servers_limit(const struct launch *launch)
{
    return launch->timeout + (launch->marking.wants_stacks ? 2 * WATCHDOG_GRACE_SECONDS : 0);
}

/* A project's tests may write files of any size, so there the watchdog minds the output alone. */
static uint64_t file_limit(const struct launch *launch)
{
    const bool is_of_project =
        launch->writes_any_files || (launch->target && launch->target->hides_worker);
    return is_of_project ? 0 : launch->output_limit;
}

static culprit_status write_request(struct worker *worker, const struct launch *launch,
                                    culprit_error *error)
{
    struct buffer *message = &worker->message;
    /* The launcher is told the program's path before its argv[0]. */
    const uint32_t leading_words = worker->serves_build ? 1 : 2;
    struct request request = {
        .milliseconds = (uint32_t)MIN(1000 * servers_limit(launch) + 1, UINT32_MAX),
        .cpu_milliseconds = (uint32_t)MIN(1000 * launch->cpu_seconds, UINT32_MAX),
        .file_bytes = file_limit(launch),
        .arguments = leading_words + (uint32_t)names_count(launch->arguments),
        .variables = (uint32_t)names_count(launch->variables),
        .merges_outputs = launch->merges_outputs,
        .doubles_stack = launch->variant || worker->rewinds,
    };
    message->size = 0;
    buffer_append(message, &request, sizeof request);
    put_text(message, launch->folder);
    const char *no_input = worker->rewinds ? "" : "/dev/null";
    put_text(message, launch->input_path ? launch->input_path : no_input);
    if (!worker->serves_build)
        put_text(message, launch->program ? launch->program : launch->target->program);
    put_text(message, launch->name);
    buffer_append(message, launch->arguments->text.data, launch->arguments->text.size);
    buffer_append(message, launch->variables->text.data, launch->variables->text.size);
    TRY_MEMORY(!message->failed, error);
    if (message->size > REQUEST_TEXT_MAX || request.arguments > REQUEST_WORDS_MAX)
        return fail_limit(error, "a test's arguments are past the limit of 2 MiB or %d words",
                          REQUEST_WORDS_MAX);
    request.text_bytes = (uint32_t)(message->size - sizeof request);
    memcpy(message->data, &request, sizeof request);
    return CULPRIT_OK;
}

culprit_status worker_launch(struct worker *worker, const struct launch *launch,
                             struct reply *reply, culprit_error *error)
{
    TRY(marks_reset(&worker->marks, launch->marking, error));
    TRY(prepare_server(worker, launch, error));
    TRY(write_request(worker, launch, error));
    if (!empty_outputs(worker))
        return fail_system(error, "empty", "a test's output");
    if (launch->target)
        memset(worker->hits->ran, 0, target_probes(launch->target));
    if (worker->at_start.size)
        memcpy(worker->hits->ran, worker->at_start.data, worker->at_start.size);
    memset(worker->hits->infected, 0, sizeof worker->hits->infected);
    worker->hits->variant = launch->variant;
    worker->hits->fuel = launch->fuel;
    worker->hits->stack = (struct stack_use){
        .lowest = ULONG_MAX,
        .allowance = launch->stack_allowance ? launch->stack_allowance : ULONG_MAX,
    };
    for (struct span rest = buffer_span(&worker->message); rest.size;) {
        const ssize_t sent = send(worker->control, rest.data, rest.size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EPIPE && worker->rewinds)
            break;
        if (sent < 0 && errno != EINTR)
            return fail_system(error, "reach", "the process that starts the tests");
        rest = span_from(rest, (size_t)MAX(sent, 0));
    }
    struct watchdog watchdog = {
        .server = worker->server,
        .log = worker->marks.log,
        .output = worker->streams[STDOUT_FILENO],
        .memory_limit = launch->memory_limit,
        .output_limit = file_limit(launch) ? 0 : launch->output_limit,
        .seconds = launch->marking.wants_stacks ? launch->timeout : 0,
        .idle_seconds = launch->idle_seconds,
        .progress_folder = launch->progress_folder,
        .began = omp_get_wtime(),
    };
    watchdog.progressed = watchdog.began;
    bool answered;
    TRY(await_reply(worker, servers_limit(launch), &watchdog, reply, &answered, error));
    worker->stop_reason = watchdog.reason;
    TRY(marks_collect(&worker->marks, error));
    if (answered)
        return CULPRIT_OK;
    /* The test has killed its parent. */
    *reply = (struct reply){.wait_status = worker->rewinds ? LAUNCH_AGAIN : SIGKILL};
    if (worker->rewinds)
        worker->forked_build = launch->target->number;
    return CULPRIT_OK;
}

culprit_status worker_read(const struct worker *worker, int stream, struct buffer *out,
                           culprit_error *error)
{
    const off_t size = lseek(worker->streams[stream], 0, SEEK_END);
    char *end = buffer_reserve(out, (size_t)MAX(size, 0));
    TRY_MEMORY(end, error);
    const ssize_t got = size > 0 ? read_at(worker->streams[stream], end, (size_t)size, 0) : size;
    if (got < 0)
        return fail_system(error, "read", "a test's output");
    out->size += (size_t)got;
    end[got] = '\0';
    return CULPRIT_OK;
}
