#include "collect/drivers/agents/probe_table.h"

#include "collect/process/server/protocol.h"

culprit_status probe_table_numbering(uint32_t *out, struct probe_table *table, struct span name,
                                     culprit_error *error)
{
    *out = name_set_add(&table->numbering_names, name);
    TRY_MEMORY(*out != NAME_NOT_FOUND, error);
    if (*out == table->numberings.count)
        TRY_MEMORY(vector_push(&table->numberings, (first_links){0}), error);
    return CULPRIT_OK;
}

static culprit_status find_or_add(uint32_t *out, struct probe_table *table,
                                  struct declared_probe probe, culprit_error *error)
{
    const uint32_t key[] = {probe.criterion, probe.source, probe.line, probe.function, probe.label};
    *out = name_set_add(&table->keys, (struct span){(const char *)key, sizeof key});
    TRY_MEMORY(*out != NAME_NOT_FOUND, error);
    probe.numbering = NO_INDEX;
    if (*out == table->probes.count)
        TRY_MEMORY(vector_push(&table->probes, probe), error);
    return CULPRIT_OK;
}

culprit_status probe_table_declare(struct probe_table *table, uint32_t numbering, uint64_t number,
                                   struct declared_probe probe, culprit_error *error)
{
    if (number >= PROBES_MAX)
        return fail_limit(error, "more than the limit of %d probes; use --exclude", PROBES_MAX);
    const uint32_t nothing = name_set_add(&table->texts, span_of(""));
    TRY_MEMORY(nothing != NAME_NOT_FOUND, error);
    const struct declared_probe file = {
        .criterion = CRITERION_FILE, .source = probe.source, .function = nothing, .label = nothing};
    uint32_t index;
    TRY(find_or_add(&probe.file_probe, table, file, error));
    TRY(find_or_add(&index, table, probe, error));

    struct declared_probe *known = &table->probes.items[index];
    if (known->numbering == numbering && known->number == number)
        return CULPRIT_OK;
    known->numbering = numbering;
    known->number = (uint32_t)number;
    first_links *firsts = &table->numberings.items[numbering];
    while (firsts->count <= number)
        TRY_MEMORY(vector_push(firsts, NO_INDEX), error);
    const struct probe_link link = {.probe = index, .next = firsts->items[number]};
    firsts->items[number] = (uint32_t)table->links.count;
    TRY_MEMORY(vector_push(&table->links, link), error);
    return CULPRIT_OK;
}

static uint32_t first_link(const struct probe_table *table, uint32_t numbering, uint64_t number)
{
    const first_links *firsts = &table->numberings.items[numbering];
    return number < firsts->count ? firsts->items[number] : NO_INDEX;
}

void probe_table_mark(uint64_t *bits, const struct probe_table *table, uint32_t numbering,
                      uint64_t number)
{
    uint32_t link = first_link(table, numbering, number);
    for (; link != NO_INDEX; link = table->links.items[link].next) {
        const uint32_t probe = table->links.items[link].probe;
        bit_set(bits, probe);
        bit_set(bits, table->probes.items[probe].file_probe);
    }
}

static bool trail_has(const trail_steps *trail, uint32_t probe)
{
    for (size_t i = 0; i < trail->count; i++)
        if (trail->items[i].probe == probe)
            return true;
    return false;
}

bool probe_table_extend_trail(trail_steps *trail, const struct probe_table *table,
                              uint32_t numbering, uint64_t number)
{
    const uint32_t age = trail->count ? trail->items[trail->count - 1].age + 1 : 0;
    uint32_t link = age < AGES ? first_link(table, numbering, number) : NO_INDEX;
    for (; link != NO_INDEX; link = table->links.items[link].next) {
        const struct trail_step step = {.probe = table->links.items[link].probe, .age = age};
        const bool is_new_line = table->probes.items[step.probe].criterion == CRITERION_LINE &&
                                 !trail_has(trail, step.probe);
        if (is_new_line && !vector_push(trail, step))
            return false;
    }
    return true;
}

void probe_table_release(struct probe_table *table)
{
    for (size_t i = 0; i < table->numberings.count; i++)
        free(table->numberings.items[i].items);
    free(table->numberings.items);
    free(table->probes.items);
    free(table->links.items);
    name_set_release(&table->keys);
    name_set_release(&table->texts);
    name_set_release(&table->numbering_names);
}
