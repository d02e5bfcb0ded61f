#include "collect/drivers/agents/agents.h"

#include "base/paths.h"
#include "collect/drivers/agents/command.h"
#include "collect/suite/words.h"
#include "engine/runtime/job.h"

#include <xxhash.h>

culprit_status agents_init(struct agent_collector *collector, struct collector base,
                           const struct language *language, culprit_error *error)
{
    collector->base = base;
    collector->language = language;
    return worker_pool_init(&collector->pool, base.session, error);
}

void agents_release(struct agent_collector *collector)
{
    worker_pool_release(&collector->pool);
    names_release(&collector->command);
    buffer_release(&collector->command_name);
    name_set_release(&collector->source_paths);
    for (size_t i = 0; i < collector->sources.count; i++)
        free(collector->sources.items[i].package);
    free(collector->sources.items);
    probe_table_release(&collector->table);
    name_set_release(&collector->places);
    name_set_release(&collector->case_names);
    for (size_t i = 0; i < collector->cases.count; i++)
        free(collector->cases.items[i].selector);
    free(collector->cases.items);
    for (size_t i = 0; i < collector->mutable_files.count; i++) {
        struct mutable_source *file = collector->mutable_files.items[i];
        free(file->base.path);
        free(file->base.line_starts.items);
        buffer_release(&file->text);
        free(file);
    }
    free((void *)collector->mutable_files.items);
}

culprit_status agents_open_project(struct agent_collector *collector, struct project *project,
                                   const struct names *usual, treatment_function *treatment_of,
                                   culprit_error *error)
{
    SCOPED_BUFFER(settings);
    buffer_printf(&settings, "%s\n%s\n%d\n", collector->language->name,
                  span_of(project->build_command).data, names_count(usual) > 0);
    TRY_MEMORY(!settings.failed, error);
    TRY(project_open(project, collector->base.session, buffer_span(&settings), treatment_of,
                     error));
    collector->project = project;
    if (list_count(project->test_command)) {
        TRY_MEMORY(project_test_command(&collector->command, &collector->command_name, project),
                   error);
    } else {
        TRY_MEMORY(names_add_all(&collector->command, usual), error);
        for (size_t i = 0; i < names_count(usual); i++)
            buffer_printf(&collector->command_name, "%s%s", i ? " " : "", names_at(usual, i));
    }
    job_note("testing %s with '%.500s'; the private copy is %s", collector->language->name,
             buffer_text(&collector->command_name), project->copy);
    return CULPRIT_OK;
}

/* Either end of a line counts, since the runtimes take both. */
static uint32_t count_line_ends(struct span text)
{
    uint32_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n' || text.data[i] == '\r';
    return count;
}

static culprit_status list_sources(struct agent_collector *collector, const struct scope *scope,
                                   culprit_error *error)
{
    const struct project *project = collector->project;
    const struct language *language = collector->language;
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < names_count(&project->paths); i++) {
        if (!span_ends_with(names_span(&project->paths, i), language->source_ending))
            continue;
        SCOPED_FREE char *path = path_join(project->copy, names_at(&project->paths, i));
        TRY_MEMORY(path, error);
        if (read_whole_file(&text, path, GIB, NULL) != CULPRIT_OK)
            continue; /* a folder, or a link that leads nowhere */
        TRY_MEMORY(name_set_add(&collector->source_paths, span_of(path)) != NAME_NOT_FOUND, error);
        TRY_MEMORY(vector_push(&collector->sources, (struct source_file){0}), error);
        struct source_file *source = &collector->sources.items[collector->sources.count - 1];
        source->role = scope_role(scope, path);
        source->lines = count_line_ends(buffer_span(&text)) + 1;
        if (language->examine_source)
            TRY_MEMORY(language->examine_source(source, scope, path, buffer_span(&text)), error);
        source->role = scope_decide(scope, path, source->role);
    }
    return CULPRIT_OK;
}

static culprit_status check_criteria(const struct plan *plan, const struct language *language,
                                     culprit_error *error)
{
    for (size_t i = 0; i < plan->criteria.count; i++) {
        const unsigned lacking = plan->criteria.items[i] & USUAL_CRITERIA & ~language->criteria;
        if (lacking)
            return fail_argument(error, "%s has no %s probes; use --criterion line or function",
                                 language->name, criterion_names[__builtin_ctz(lacking)]);
    }
    return CULPRIT_OK;
}

culprit_status agents_build(struct build **out, struct collector *base, const struct recipe *recipe,
                            const struct plan *plan, culprit_error *error)
{
    struct agent_collector *collector = (struct agent_collector *)base;
    TRY(check_criteria(plan, collector->language, error));
    struct agent_build *build = allocate_zeroed(1, sizeof *build);
    TRY_MEMORY(build, error);
    build->base = (struct build){
        .collector = base, .recipe = recipe, .probing_advice = collector->language->probing_advice};
    *out = &build->base;
    build->plan.counts_loops = plan->counts_loops;
    TRY(plan_add_rules(&build->plan, plan, error));
    if (collector->is_built)
        return CULPRIT_OK;
    collector->is_built = true;
    TRY(run_build_command(build, error));
    TRY(list_sources(collector, &recipe->scope, error));
    for (size_t i = 0; i < collector->sources.count; i++) {
        const enum code_role role = collector->sources.items[i].role;
        const struct span path = names_span(&collector->source_paths.names, i);
        if (role != ROLE_PROGRAM)
            TRY_MEMORY(name_set_add(&build->base.left_out[role], path) != NAME_NOT_FOUND, error);
    }
    return CULPRIT_OK;
}

void agents_free_build(struct build *base)
{
    struct agent_build *build = (struct agent_build *)base;
    plan_release(&build->plan);
    scratch_folder_remove(&build->mutant_folder);
    buffer_release(&build->mutated_sources);
    free(build);
}

static culprit_status add_test(struct suite *suite, struct span name, culprit_error *error)
{
    struct test *test;
    TRY(suite_add(suite, &test, error));
    test->name = span_copy(name);
    test->key = text_printf("\t%.*s", (int)name.size, name.data);
    test->case_hash = XXH3_64bits(name.data, name.size) | 1;
    TRY_MEMORY(test->name && test->key, error);
    return CULPRIT_OK;
}

/* The same order, however the processes shared the cases out. */
static culprit_status add_in_order(struct suite *suite, const struct names *names,
                                   culprit_error *error)
{
    SCOPED_FREE const char **sorted = allocate(names_count(names), sizeof *sorted);
    TRY_MEMORY(sorted, error);
    for (size_t i = 0; i < names_count(names); i++)
        sorted[i] = names_at(names, i);
    sort_array(sorted, names_count(names), sizeof *sorted, compare_texts_naturally);
    for (size_t i = 0; i < names_count(names); i++)
        TRY(add_test(suite, span_of(sorted[i]), error));
    return CULPRIT_OK;
}

static culprit_status remember_cases(struct agent_collector *collector, struct cases *cases,
                                     culprit_error *error)
{
    const struct declared_probe *probes = collector->table.probes.items;
    for (size_t i = 0; i < collector->sources.count; i++)
        collector->sources.items[i].place = NO_INDEX;
    for (size_t i = 0; i < cases->all.count; i++) {
        struct logged_case *run = &cases->all.items[i];
        const struct span name = names_span(&cases->names.names, i);
        TRY_MEMORY(name_set_add(&collector->case_names, name) != NAME_NOT_FOUND, error);
        TRY_MEMORY(vector_reserve(&collector->cases, i + 1), error);
        collector->cases.items[collector->cases.count++] = (struct known_case){
            .selector = TAKE(run->selector), .place = run->place, .verdict = run->outcome.verdict};
    }
    for (size_t p = 0; p < collector->table.probes.count; p++) {
        uint32_t *place = &collector->sources.items[probes[p].source].place;
        for (size_t i = 0; probes[p].criterion == CRITERION_FILE && i < cases->all.count; i++)
            if (*place == NO_INDEX && bit_at(cases->all.items[i].outcome.probes, p))
                *place = cases->all.items[i].place;
    }
    return CULPRIT_OK;
}

culprit_status agents_find_cases(struct outcomes *outcomes, struct suite *suite,
                                 struct build *build, const struct test_batch *batch,
                                 culprit_error *error)
{
    struct agent_collector *collector = agent_collector_of(build);
    SCOPED_CASES(cases);
    TRY(run_test_command(&cases, (struct agent_build *)build, NULL, error));
    TRY(remember_cases(collector, &cases, error));
    suite->origin = collector->project->root;
    suite->folder = span_copy(span_of(collector->project->copy));
    suite->commands = allocate_zeroed(1, sizeof *suite->commands);
    TRY_MEMORY(suite->folder && suite->commands, error);
    TRY(add_test(suite->commands, buffer_span(&collector->command_name), error));
    suite->commands->tests.items[0].runs_many = true;
    TRY(add_in_order(suite, &cases.names.names, error));
    TRY(outcomes_init(outcomes, suite->tests.count, error));
    cases_deliver(outcomes, &cases, batch);
    return CULPRIT_OK;
}

culprit_status agents_run(struct outcomes *outcomes, const struct build *build,
                          const struct test_batch *batch, culprit_error *error)
{
    SCOPED_CASES(cases);
    TRY(run_test_command(&cases, (const struct agent_build *)build, batch, error));
    cases_deliver(outcomes, &cases, batch);
    return CULPRIT_OK;
}

culprit_status agents_list_probes(struct probe_list *list, const struct build *base,
                                  enum criterion criterion, culprit_error *error)
{
    const struct agent_build *build = (const struct agent_build *)base;
    const struct agent_collector *collector = agent_collector_of(base);
    const struct probe_table *table = &collector->table;
    const bool is_of_files = criterion >= CRITERION_FILE;
    const struct declared_probe *checked = NULL;
    bool is_planned = false;
    list->total = table->probes.count;
    for (uint32_t number = 0; number < table->probes.count; number++) {
        const struct declared_probe *declared = &table->probes.items[number];
        if (declared->criterion != (is_of_files ? CRITERION_FILE : criterion))
            continue;
        const struct probe probe = {
            .number = number,
            .line = declared->line,
            .file = names_at(&collector->source_paths.names, declared->source),
            .function = names_at(&table->texts.names, declared->function),
            .label = names_at(&table->texts.names, declared->label),
        };
        if (!checked || checked->source != declared->source ||
            checked->function != declared->function) {
            const char *function = is_of_files ? NULL : probe.function;
            is_planned = plan_criteria(&build->plan, probe.file, function) & ONLY(criterion);
            checked = declared;
        }
        if (is_planned)
            TRY_MEMORY(vector_push(&list->probes, probe), error);
    }
    return CULPRIT_OK;
}
