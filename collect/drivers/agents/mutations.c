#include "collect/drivers/agents/mutations.h"

#include "base/paths.h"
#include "collect/drivers/agents/agents.h"
#include "collect/drivers/agents/protocol.h"

static culprit_status open_file(struct mutable_source **out, struct agent_collector *collector,
                                uint32_t source, culprit_error *error)
{
    TRY_MEMORY(vector_reserve(&collector->mutable_files, collector->mutable_files.count + 1),
               error);
    struct mutable_source *file = *out = allocate_zeroed(1, sizeof *file);
    TRY_MEMORY(file, error);
    collector->mutable_files.items[collector->mutable_files.count++] = file;
    file->source = source;
    file->base.path = span_copy(names_span(&collector->source_paths.names, source));
    TRY_MEMORY(file->base.path, error);
    TRY(read_whole_file(&file->text, file->base.path, GIB, error));
    file->base.text = buffer_span(&file->text);
    for (uint32_t at = 0; at <= file->text.size; at++)
        if (!at || file->text.data[at - 1] == '\n')
            TRY_MEMORY(vector_push(&file->base.line_starts, at), error);
    return CULPRIT_OK;
}

/* A test reaches a mutation through the lines of the statement around it. False if none of those
 * has a probe. */
static bool place_mutation(struct mutation *mutation, const struct components *lines,
                           uint32_t statement_start, uint32_t statement_end)
{
    const struct mutable_file *file = mutation->file;
    const uint32_t last_changed = (uint32_t)mutable_file_line(file, mutation->end - 1);
    const size_t last = mutable_file_line(file, MAX(statement_end, mutation->end) - 1);
    mutation->line = (uint32_t)mutable_file_line(file, mutation->start);
    mutation->first_reaching = mutation->faulty[0] = mutation->faulty[1] = NO_INDEX;
    for (uint32_t line = (uint32_t)mutable_file_line(file, statement_start); line <= last; line++) {
        const uint32_t component = components_find_line(lines, file->path, line);
        if (component == NO_INDEX)
            continue;
        mutation->first_reaching = MIN(mutation->first_reaching, component);
        mutation->last_reaching = component;
        if (line <= mutation->line || mutation->faulty[0] == NO_INDEX)
            mutation->faulty[0] = component;
        else if (mutation->kind == OPERATOR_SSO && line == last_changed)
            mutation->faulty[1] = component;
    }
    if (mutation->faulty[0] == NO_INDEX)
        return false;
    mutation->function = components_text(lines, lines->all.items[mutation->faulty[0]].function);
    return true;
}

static culprit_status take_mutation(struct mutations *mutations, const struct mutable_source *file,
                                    struct span record, const struct components *lines,
                                    culprit_error *error)
{
    const struct span name = next_field(&record);
    struct mutation mutation = {.file = &file->base};
    while (mutation.kind + 1 < OPERATORS && !span_is_caseless(name, operator_names[mutation.kind]))
        mutation.kind++;
    mutation.start = (uint32_t)next_number(&record);
    mutation.end = (uint32_t)next_number(&record);
    const uint32_t statement_start = (uint32_t)next_number(&record);
    const uint32_t statement_end = (uint32_t)next_number(&record);
    if (!place_mutation(&mutation, lines, statement_start, statement_end))
        return CULPRIT_OK;
    SCOPED_BUFFER(text);
    put_field_text(&text, next_field(&record));
    TRY_MEMORY(!text.failed && vector_reserve(&mutations->all, mutations->all.count + 1), error);
    TRY_MEMORY(mutation.replacement = span_copy(buffer_span(&text)), error);
    mutations->all.items[mutations->all.count++] = mutation;
    return CULPRIT_OK;
}

static culprit_status find_in_file(struct mutations *mutations, struct agent_build *build,
                                   uint32_t source, const struct wanted_mutations *wanted,
                                   mutation_asker *ask, culprit_error *error)
{
    struct agent_collector *collector = agent_collector_of(&build->base);
    struct mutable_source *file;
    SCOPED_BUFFER(records);
    SCOPED_BUFFER(answer);
    TRY(open_file(&file, collector, source, error));
    put_record(&records, "task", "mutate");
    put_record(&records, "source", file->base.path, file->base.path);
    for (unsigned kind = 0; kind < OPERATORS; kind++)
        if (wanted->operators & 1u << kind)
            put_record(&records, "operator", operator_names[kind]);
    TRY_MEMORY(!records.failed, error);
    TRY(ask(&answer, build, source, buffer_span(&records), error));
    for (struct span rest = buffer_span(&answer), record; next_record(&rest, &record);) {
        if (span_is(next_field(&record), "mutation"))
            TRY(take_mutation(mutations, file, record, wanted->lines, error));
        else
            session_warn(collector->base.session,
                         "%s has no mutants, since it does not compile by itself: %.*s",
                         components_shorten(wanted->lines, file->base.path), SPAN_ARGS(record));
    }
    return CULPRIT_OK;
}

culprit_status agents_find_mutations(struct mutations *mutations, struct build *build,
                                     const struct wanted_mutations *wanted, mutation_asker *ask,
                                     culprit_error *error)
{
    const struct agent_collector *collector = agent_collector_of(build);
    const struct components *lines = wanted->lines;
    for (size_t c = 0; c < lines->all.count; c++) {
        if (!begins_wanted_file(wanted, c))
            continue;
        const struct span path = span_of(components_text(lines, lines->all.items[c].file));
        TRY(find_in_file(mutations, (struct agent_build *)build,
                         name_set_find(&collector->source_paths, path), wanted, ask, error));
    }
    return CULPRIT_OK;
}

size_t agents_group_size(const struct mutant *mutants, size_t count, bool probes_lines)
{
    (void)mutants, (void)count, (void)probes_lines;
    return 1;
}

static culprit_status write_mutated_sources(struct buffer *records, const struct mutant *mutant,
                                            const char *folder, culprit_error *error)
{
    for (size_t i = 0; i < mutant->order; i++) {
        const struct mutable_file *file = mutant->mutations[i]->file;
        if (i && file == mutant->mutations[i - 1]->file)
            continue;
        SCOPED_BUFFER(text);
        SCOPED_FREE char *path = text_printf("%s/%zu.txt", folder, i);
        TRY_MEMORY(path, error);
        put_mutated(&text, file, 0, (uint32_t)file->text.size, mutant);
        TRY(write_whole_file(path, &text, error));
        put_record(records, "source", file->path, path);
    }
    return CULPRIT_OK;
}

culprit_status agents_build_mutants(struct build **out, const struct build *original,
                                    struct mutant_group *group, culprit_error *error)
{
    SCOPED_PLAN(plan);
    plan.counts_loops = true;
    if (group->probes_lines)
        TRY(plan_add(&plan, ONLY(CRITERION_LINE), NULL, NULL, error));
    TRY(agents_build(out, original->collector, original->recipe, &plan, error));
    struct agent_build *build = (struct agent_build *)*out;
    unsigned number;
    TRY(session_new_folder(original->collector->session, &build->mutant_folder, &number, error));
    TRY(write_mutated_sources(&build->mutated_sources, &group->mutants[0], build->mutant_folder,
                              error));
    TRY_MEMORY(!build->mutated_sources.failed, error);
    return CULPRIT_OK;
}
