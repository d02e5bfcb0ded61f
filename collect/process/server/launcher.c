/* Serves on behalf of programs that cannot: scripts, builds and whatever has no probes.
 *
 * A request's first word is the program, and the rest are its own, from argv[0] on. */
#include "protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Lets tests find the worker without its variable. It runs before the server does. */
__attribute__((constructor(101))) static void show_the_way(void)
{
    const char *folder = getenv(WORKER_VARIABLE);
    if (folder && chdir(folder) == 0)
        prctl(PR_SET_NAME, LAUNCHER_NAME);
}

int main(int count, char **words)
{
    if (count > 1) {
        execvp(words[0], words + 1);
        perror(words[0]);
    }
    return NOT_STARTED;
}
