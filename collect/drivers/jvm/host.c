#include "collect/drivers/jvm/host.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/drivers/agents/protocol.h"
#include "collect/drivers/agents/request.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOSTS_MAX = 3 };

static void stop_host(struct host *host)
{
    if (host->process) {
        kill(-host->process, SIGKILL);
        while (waitpid(host->process, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    close_descriptor(&host->socket);
    free(host->messages_path);
}

void hosts_release(host_list *hosts)
{
    for (size_t i = 0; i < hosts->count; i++)
        stop_host(&hosts->items[i]);
    free(hosts->items);
}

static bool add_field(struct names *words, struct span field, const char *before, const char *after)
{
    SCOPED_BUFFER(text);
    put_field_text(&text, field);
    return names_add_printf(words, "%s%s%s", before, buffer_text(&text), after) && !text.failed;
}

/* A place has a JVM's home, working folder and class path, and then its options. */
static bool add_command(struct names *words, const struct jvm_collector *collector,
                        struct span place, const char *host_jar)
{
    const struct span home = next_field(&place), folder = next_field(&place);
    next_field(&place);
    bool is_added = add_words(words, "/usr/bin/env") && add_field(words, folder, "--chdir=", "") &&
                    add_field(words, home, "", "/bin/java") &&
                    names_add_printf(words, "-javaagent:%s", collector->agent_jar) &&
                    names_add_printf(words, "-Xmx%" PRIu64 "k",
                                     collector->agents.base.session->memory_limit / KIB) &&
                    add_words(words, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                              "-XX:-DontCompileHugeMethods", "-XX:-UsePerfData");
    while (is_added && place.size)
        is_added = add_field(words, next_field(&place), "", "");
    /* Java 8 has its compiler in tools.jar. */
    SCOPED_FREE char *class_path = text_printf("%s:", host_jar);
    return is_added && class_path && add_words(words, "-cp") &&
           add_field(words, home, class_path, "/../lib/tools.jar") &&
           add_words(words, "culprit.host.Host");
}

static int spawn(struct host *host, char **words, int socket)
{
    SCOPED(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    SCOPED(posix_spawnattr_destroy) posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, host->messages_path,
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    return posix_spawn(&host->process, words[0], &actions, &attributes, words, environ);
}

static culprit_status start_host(struct host *host, const struct jvm_collector *collector,
                                 culprit_error *error)
{
    SCOPED_FREE char *jar = NULL;
    SCOPED_NAMES(words);
    TRY(support_path(&jar, "host.jar", error));
    const struct span place = names_span(&collector->agents.places.names, host->place);
    TRY_MEMORY(add_command(&words, collector, place, jar), error);
    SCOPED_FREE char **vector = argument_vector(&words);
    host->messages_path =
        text_printf("%s/host-%" PRIu32, collector->agents.base.session->folder, host->place);
    TRY_MEMORY(vector && host->messages_path, error);
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail_system(error, "create", "a socket");
    host->socket = sockets[0];
    const int failure = spawn(host, vector, sockets[1]);
    close(sockets[1]);
    errno = failure;
    return failure ? fail_system(error, "run", vector[0]) : CULPRIT_OK;
}

/* Makes the place's host the last of the list. */
static culprit_status take_host(struct jvm_collector *collector, uint32_t place,
                                culprit_error *error)
{
    host_list *hosts = &collector->hosts;
    size_t at = 0;
    while (at < hosts->count && hosts->items[at].place != place)
        at++;
    const bool is_running = at < hosts->count;
    const struct host host =
        is_running ? hosts->items[at] : (struct host){.place = place, .socket = -1};
    if (!is_running && hosts->count == HOSTS_MAX) {
        at = 0;
        stop_host(&hosts->items[0]);
    }
    if (at < hosts->count)
        memmove(hosts->items + at, hosts->items + at + 1, (--hosts->count - at) * sizeof host);
    TRY_MEMORY(vector_push(hosts, host), error);
    return is_running ? CULPRIT_OK : start_host(&hosts->items[hosts->count - 1], collector, error);
}

/* A host is sent a task's folder on a line, and answers with a full stop if it can go on. */
static culprit_status exchange(struct host_task *task, const struct host *host,
                               const struct session *session, culprit_error *error)
{
    SCOPED_FREE char *line = text_printf("%s\n", task->folder);
    TRY_MEMORY(line, error);
    if (send(host->socket, line, strlen(line), MSG_NOSIGNAL) < 0)
        return CULPRIT_OK;
    struct pollfd watched[] = {{.fd = host->socket, .events = POLLIN},
                               {.fd = session->interruption, .events = POLLIN}};
    int ready;
    do
        ready = poll(watched, COUNT_OF(watched), (int)MIN(1000 * task->seconds, INT_MAX));
    while (ready < 0 && errno == EINTR);
    if (watched[1].revents)
        return fail_interrupted(error);
    char answer;
    task->is_done = ready > 0 && recv(host->socket, &answer, 1, 0) == 1 && answer == '.';
    task->end.stop_reason = ready ? ENDING_EXIT : ENDING_HANG;
    return CULPRIT_OK;
}

static culprit_status run_task(struct host_task *task, struct buffer *messages,
                               culprit_error *error)
{
    struct jvm_collector *collector = jvm_collector_of(&task->build->base);
    const struct span place = names_span(&collector->agents.places.names, task->place);
    SCOPED_BUFFER(records);
    buffer_printf(&records, "place\t%s\n", place.data);
    buffer_append(&records, task->records.data, task->records.size);
    TRY_MEMORY(!records.failed, error);
    TRY(make_request(&task->folder, task->build, buffer_span(&records), error));
    TRY(take_host(collector, task->place, error));
    struct host *host = &collector->hosts.items[collector->hosts.count - 1];
    TRY(exchange(task, host, collector->agents.base.session, error));
    if (task->is_done)
        return CULPRIT_OK;
    if (messages)
        TRY(read_whole_file(messages, host->messages_path, GIB, error));
    stop_host(host);
    collector->hosts.count--;
    return CULPRIT_OK;
}

culprit_status host_run(struct host_task *task, culprit_error *error)
{
    return run_task(task, NULL, error);
}

culprit_status host_ask(struct buffer *answer, struct host_task *task, culprit_error *error)
{
    TRY(run_task(task, answer, error));
    if (!task->is_done) {
        task->build->base.collector->session->on_messages(buffer_span(answer));
        return fail(error, CULPRIT_IO_FAILED,
                    "the JVM that makes the mutants has ended, with the messages above; the tests "
                    "must run on a whole JDK, with its compiler");
    }
    SCOPED_FREE char *path = path_join(task->folder, "answer");
    TRY_MEMORY(path, error);
    return read_whole_file(answer, path, SIZE_MAX, error);
}

void host_task_release(struct host_task *task)
{
    scratch_folder_remove(&task->folder);
}
