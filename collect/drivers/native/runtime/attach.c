/* Points each unit's probes at shared memory, so that what ran is known however the process ends.
 */
#include "collect/drivers/native/runtime/station.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

void culprit_attach_1(uint64_t key, uint32_t count, const char *table, unsigned char **ran,
                      long **state);
void culprit_join_ring_1(uint64_t key, uint32_t count, struct ring **ring, uint32_t *first_probe);

static struct registered_unit *find_unit(struct registry *registry, uint64_t key)
{
    for (uint32_t step = 0; step < UNITS_MAX; step++) {
        struct registered_unit *unit = &registry->units[(key + step) % UNITS_MAX];
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&unit->key, &held, key) || held == key)
            return unit;
    }
    return NULL;
}

/* Nothing is locked, since a test may be killed at any point. Processes that race write the same
 * bytes. */
static uint32_t register_unit(struct registry *registry, uint64_t key, uint32_t count,
                              const char *table)
{
    struct registered_unit *unit = find_unit(registry, key);
    if (!unit)
        return 0;
    if (unit->end)
        return unit->end;
    struct short_text path;
    culprit_path(&path, "units/");
    culprit_append_number(&path, key, 16, 16);
    const long descriptor =
        syscall(SYS_openat, AT_FDCWD, path.data, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const long size = (long)culprit_length(table);
    const long written = syscall(SYS_write, descriptor, table, size);
    syscall(SYS_close, descriptor);
    uint32_t none = 0;
    const uint32_t end = atomic_fetch_add(&registry->probes, count) + count;
    if (written == size && end <= PROBES_MAX)
        atomic_compare_exchange_strong(&unit->end, &none, end);
    return unit->end;
}

void culprit_attach_1(uint64_t key, uint32_t count, const char *table, unsigned char **ran,
                      long **state)
{
    static struct window hits_window;
    const struct station *station = culprit_station();
    if (!station)
        return;
    const int saved = errno;
    const uint32_t end = register_unit(station->registry, key, count, table);
    const size_t used =
        table[0] == TABLE_COUNTS_LOOPS[0] ? sizeof(struct hits) : offsetof(struct hits, ran) + end;
    unsigned char *hits = end ? culprit_reach(&hits_window, "hits", 0, used) : NULL;
    unsigned char *probes = hits ? hits + offsetof(struct hits, ran) : NULL;
    if (hits && station->recording)
        probes = culprit_recorded_probes(end);
    if (probes) {
        *ran = probes + end - count;
        *state = (long *)(void *)hits;
    } else {
        station->registry->overflowed = 1;
    }
    errno = saved;
}

/* For a unit that has been attached. */
void culprit_join_ring_1(uint64_t key, uint32_t count, struct ring **ring, uint32_t *first_probe)
{
    const struct station *station = culprit_station();
    const struct registered_unit *unit =
        station && station->recording ? find_unit(station->registry, key) : NULL;
    const int saved = errno;
    if (unit && unit->end && culprit_ring()) {
        *first_probe = unit->end - count;
        *ring = culprit_ring();
    }
    errno = saved;
}
