#include "engine/runtime/team.h"

#include "engine/runtime/forks.h"

#include <omp.h>
#include <sched.h>

/* Moves this thread to the allowed CPU that is `steps` after another. It is free to move on. */
static void move_beyond(int cpu, int steps)
{
    cpu_set_t allowed, one;
    if (cpu < 0 || cpu >= CPU_SETSIZE || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    while (steps) {
        cpu = (cpu + 1) % CPU_SETSIZE;
        steps -= CPU_ISSET((size_t)cpu, &allowed);
    }
    CPU_ZERO(&one);
    CPU_SET((size_t)cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

/* Linux may leave a new thread on its creator's core for several milliseconds, which is much of a
 * short job. So if the team has every core, its threads move apart by themselves. They get to run
 * at once because this first team has one thread too many: libgomp then sleeps instead of spinning.
 */
void team_start(unsigned size)
{
    static _Thread_local unsigned forks_at_start; /* plus 1; 0 before the first */
    if (forks_at_start == fork_count() + 1)
        return;
    forks_at_start = fork_count() + 1;
    const int threads = (int)size, first_cpu = sched_getcpu();
    if (threads != omp_get_num_procs())
        return;
#pragma omp parallel num_threads(threads + 1)
    if (omp_get_thread_num() < threads)
        move_beyond(first_cpu, omp_get_thread_num());
}
