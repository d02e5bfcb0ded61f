#include "collect/drivers/native/build/probe_tables.h"

#include "base/paths.h"
#include "collect/drivers/native/build/state.h"

#include <inttypes.h>

/* The table is cut into strings where it lies. The unit's probes are those just before `end`. */
static bool take_table(struct probe_list *list, char *table, uint32_t end, enum criterion criterion)
{
    const size_t first = list->probes.count;
    struct probe probe = {.file = "", .function = ""};
    while (table) {
        char *line = strsep(&table, "\n");
        if (!line[0] || line[1] != '\t')
            break;
        char *rest = line + 2;
        if (line[0] == 'F') {
            probe.file = rest;
        } else if (!is_digit(line[0])) {
            probe.function = rest;
        } else {
            probe.line = (uint32_t)strtoul(rest, &rest, 10);
            probe.label = rest + (*rest == '\t');
            if (line[0] - '0' == (int)criterion && !vector_push(&list->probes, probe))
                return false;
            probe.number++;
        }
    }
    for (size_t i = first; i < list->probes.count; i++)
        list->probes.items[i].number += end - probe.number;
    return true;
}

culprit_status native_list_probes(struct probe_list *list, const struct build *build,
                                  enum criterion criterion, culprit_error *error)
{
    const struct target *target = target_of(build);
    for (size_t i = 0; i < UNITS_MAX; i++) {
        const struct registered_unit *unit = &target->registry->units[i];
        if (!unit->end)
            continue;
        SCOPED_FREE char *path = text_printf("%s/%016" PRIx64, target->folder, (uint64_t)unit->key);
        SCOPED_BUFFER(table);
        TRY_MEMORY(path, error);
        TRY(read_whole_file(&table, path, SIZE_MAX, error));
        TRY_MEMORY(vector_push(&list->texts, table.data), error);
        TRY_MEMORY(take_table(list, TAKE(table.data), unit->end, criterion), error);
    }
    list->total = target_probes(target);
    return CULPRIT_OK;
}
