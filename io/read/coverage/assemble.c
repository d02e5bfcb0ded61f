#include "io/read/coverage/assemble.h"

struct function_span {
    uint32_t source, first, last;
    const char *name;
};

struct placed_site {
    struct site site; /* its source is a position in sorted order */
    uint32_t number;
};

struct source {
    const char *name;
    uint32_t number;
};

struct assembly {
    size_t site_count, function_count;
    struct source *sources;
    struct placed_site *sites;
    struct function_span *functions;
};

static void assembly_release(struct assembly *assembly)
{
    free(assembly->sources);
    free(assembly->sites);
    free(assembly->functions);
}

static int compare_sources(const void *a, const void *b)
{
    return compare_naturally(((const struct source *)a)->name, ((const struct source *)b)->name);
}

static int compare_numbers(const uint32_t *a, const uint32_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return COMPARE(a[i], b[i]);
    return 0;
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    return compare_numbers((uint32_t[]){a->source, a->line, a->column, a->end_line, a->end_column},
                           (uint32_t[]){b->source, b->line, b->column, b->end_line, b->end_column},
                           5);
}

/* Of functions that start together the shortest comes last, and so wins. */
static int compare_functions(const void *left, const void *right)
{
    const struct function_span *a = left, *b = right;
    const int order = compare_numbers((uint32_t[]){a->source, a->first, b->last},
                                      (uint32_t[]){b->source, b->first, a->last}, 3);
    return order ? order : strcmp(b->name, a->name);
}

static culprit_status sort_all(struct assembly *assembly, const struct coverage *coverage,
                               culprit_error *error)
{
    const size_t sources = coverage->sources.spellings.count;
    const struct spelling *spellings = coverage->sources.spellings.items;
    assembly->site_count = coverage->sites.list.count;
    assembly->function_count = names_count(&coverage->functions.names);
    assembly->sources = allocate(sources, sizeof *assembly->sources);
    assembly->sites = allocate(assembly->site_count, sizeof *assembly->sites);
    assembly->functions = allocate(assembly->function_count, sizeof *assembly->functions);
    SCOPED_FREE uint32_t *positions = allocate(sources, sizeof *positions);
    TRY_MEMORY(assembly->sources && assembly->sites && assembly->functions && positions, error);

    for (uint32_t i = 0; i < sources; i++)
        assembly->sources[i] = (struct source){.name = spellings[i].name, .number = i};
    sort_array(assembly->sources, sources, sizeof *assembly->sources, compare_sources);
    for (uint32_t i = 0; i < sources; i++)
        positions[assembly->sources[i].number] = i;

    for (uint32_t i = 0; i < assembly->site_count; i++) {
        struct placed_site *placed = &assembly->sites[i];
        placed->site = coverage->sites.list.items[i];
        placed->site.source = positions[placed->site.source];
        placed->number = i;
    }
    sort_array(assembly->sites, assembly->site_count, sizeof *assembly->sites, compare_sites);
    for (size_t i = 0; i < assembly->function_count; i++) {
        const char *key = names_at(&coverage->functions.names, i);
        uint32_t span[3];
        memcpy(span, key, sizeof span);
        assembly->functions[i] =
            (struct function_span){.source = positions[spellings[span[0]].file],
                                   .first = span[1],
                                   .last = span[2],
                                   .name = key + sizeof span};
    }
    sort_array(assembly->functions, assembly->function_count, sizeof *assembly->functions,
               compare_functions);
    return CULPRIT_OK;
}

static culprit_status name_components(const struct assembly *assembly, struct reading *reading)
{
    SCOPED_NAMES(names);
    SCOPED_BUFFER(name);
    bool has_blocks = false;
    for (size_t c = 0; c < assembly->site_count; c++) {
        const struct site *site = &assembly->sites[c].site;
        name.size = 0;
        buffer_printf(&name, "%s:%u", assembly->sources[site->source].name, site->line);
        if (site->end_line)
            buffer_printf(&name, ".%u,%u.%u", site->column, site->end_line, site->end_column);
        has_blocks |= site->end_line != 0;
        TRY_MEMORY(!name.failed, reading->error);
        TRY(add_checked_name(&names, span_of(buffer_text(&name)), reading->error));
    }
    TRY(reading_begin(reading, &names));
    return culprit_builder_describe(reading->builder, NULL, has_blocks ? "block" : "line", 0,
                                    reading->error);
}

static culprit_status locate_components(const struct assembly *assembly,
                                        const struct reading *reading)
{
    /* The functions that have started, innermost last. */
    SCOPED_FREE size_t *open = allocate(assembly->function_count, sizeof *open);
    TRY_MEMORY(open, reading->error);
    const struct function_span *functions = assembly->functions;
    size_t next = 0, depth = 0;
    for (size_t c = 0; c < assembly->site_count; c++) {
        const struct site *site = &assembly->sites[c].site;
        while (next < assembly->function_count &&
               compare_numbers((uint32_t[]){functions[next].source, functions[next].first},
                               (uint32_t[]){site->source, site->line}, 2) <= 0)
            open[depth++] = next++;
        while (depth && (functions[open[depth - 1]].source != site->source ||
                         functions[open[depth - 1]].last < site->line))
            depth--;
        const char *function = depth ? functions[open[depth - 1]].name : NULL;
        const struct source_location where = {.file = span_of(assembly->sources[site->source].name),
                                              .function = span_of(function),
                                              .line = site->line};
        TRY(builder_add_location(reading->builder, where, reading->error));
    }
    return CULPRIT_OK;
}

static culprit_status add_tests(const struct assembly *assembly, const struct coverage *coverage,
                                const struct reading *reading)
{
    culprit_error *error = reading->error;
    const struct verdicts *verdicts = &coverage->verdicts;
    SCOPED_FREE uint32_t *component_of = allocate(assembly->site_count, sizeof *component_of);
    TRY_MEMORY(component_of, error);
    for (uint32_t c = 0; c < assembly->site_count; c++)
        component_of[assembly->sites[c].number] = c;
    for (size_t test = 0; test < verdicts->outcomes.count; test++) {
        if (verdicts->outcomes.items[test] == VERDICT_SKIP)
            continue;
        const struct test_row *row = &coverage->rows[test];
        struct draft *draft;
        TRY(builder_lend_blank(reading->builder, &draft, error));
        for (size_t w = 0; w < row->count; w++)
            for (uint64_t word = row->items[w]; word; word &= word - 1)
                bit_set(draft->bits, component_of[64 * w + (size_t)__builtin_ctzll(word)]);
        draft_seal(reading->builder, draft, verdicts->outcomes.items[test] == VERDICT_FAIL);
        TRY_MEMORY(
            names_add(&reading->spectrum->test_names, names_span(&verdicts->names.names, test)),
            error);
        TRY(builder_commit(reading->builder, 1, error));
    }
    return CULPRIT_OK;
}

static culprit_status add_failures(const struct verdicts *verdicts, const struct reading *reading)
{
    const struct names *failures = &verdicts->failures;
    for (size_t i = 0; i < names_count(failures); i++) {
        const uint32_t test = name_set_find(&verdicts->names, names_span(failures, i - i % 2));
        if (verdicts->outcomes.items[test] == VERDICT_FAIL)
            TRY_MEMORY(names_add(&reading->spectrum->failures, names_span(failures, i)),
                       reading->error);
    }
    return CULPRIT_OK;
}

culprit_status coverage_assemble(const struct coverage *coverage, struct reading *reading)
{
    SCOPED(assembly_release) struct assembly assembly = {0};
    TRY(sort_all(&assembly, coverage, reading->error));
    TRY(name_components(&assembly, reading));
    TRY(locate_components(&assembly, reading));
    TRY(add_failures(&coverage->verdicts, reading));
    return add_tests(&assembly, coverage, reading);
}
