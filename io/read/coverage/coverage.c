#include "io/read/coverage/coverage.h"

#include "engine/spectrum/limits.h"

culprit_status coverage_add_site(struct coverage *coverage, const struct site *site,
                                 uint64_t checksum, uint32_t *out, culprit_error *error)
{
    *out = sites_add(&coverage->sites, site);
    TRY_MEMORY(*out != NO_SITE, error);
    if (*out == coverage->checksums.count) {
        TRY_MEMORY(vector_push(&coverage->checksums, 0), error);
        source_files_note_line(&coverage->sources, site->source, site->line);
    }
    if (*out >= COMPONENTS_MAX)
        return fail_limit(error, "more than the limit of %u components", COMPONENTS_MAX);
    uint64_t *known = &coverage->checksums.items[*out];
    if (checksum && *known && checksum != *known)
        return fail_input(error,
                          "the tests ran against different source: line %u of %s has two "
                          "checksums; collect all the coverage from one build, with absolute paths",
                          site->line, names_at(&coverage->sources.keys.names, site->source));
    *known |= checksum;
    return CULPRIT_OK;
}

culprit_status coverage_grow_row(struct coverage *coverage, struct test_row *row,
                                 culprit_error *error)
{
    const size_t words = words_for(coverage->sites.list.count);
    coverage->row_bytes += (words - row->count) * sizeof *row->items;
    if (coverage->row_bytes > MAX(coverage->reading->context->memory, 64 * MIB))
        return fail_limit(error,
                          "this format needs its whole matrix in memory, a bit for each cell, and "
                          "that is past the budget; raise `memory`");
    TRY_MEMORY(vector_reserve(row, words), error);
    memset(row->items + row->count, 0, (words - row->count) * sizeof *row->items);
    row->count = words;
    return CULPRIT_OK;
}

/* Numbers the sites again, each under its file's one spelling. */
static culprit_status renumber_sites(struct coverage *coverage, uint32_t *numbers,
                                     culprit_error *error)
{
    SCOPED(sites_release) struct sites sites = coverage->sites;
    SCOPED_FREE uint64_t *checksums = TAKE(coverage->checksums.items);
    coverage->sites = (struct sites){0};
    coverage->checksums.count = coverage->checksums.capacity = 0;
    for (size_t i = 0; i < sites.list.count; i++) {
        struct site site = sites.list.items[i];
        site.source = coverage->sources.spellings.items[site.source].file;
        TRY(coverage_add_site(coverage, &site, checksums[i], &numbers[i], error));
    }
    return CULPRIT_OK;
}

/* No site's number grows, so a row can be rewritten in place from its start. */
static void renumber_row(struct test_row *row, const uint32_t *numbers, size_t site_count)
{
    for (size_t w = 0; w < row->count; w++) {
        uint64_t word = row->items[w];
        row->items[w] = 0;
        for (; word; word &= word - 1)
            bit_set(row->items, numbers[64 * w + (size_t)__builtin_ctzll(word)]);
    }
    row->count = MIN(row->count, words_for(site_count));
}

culprit_status coverage_join_sources(struct coverage *coverage, struct source_aliases *aliases,
                                     struct names *warnings, culprit_error *error)
{
    struct source_files *sources = &coverage->sources;
    TRY(source_files_resolve(sources, aliases, warnings, error));
    bool any_joined = false;
    for (size_t i = 0; i < sources->spellings.count; i++)
        any_joined |= sources->spellings.items[i].file != i;
    if (!any_joined)
        return CULPRIT_OK;
    SCOPED_FREE uint32_t *numbers = allocate(coverage->sites.list.count, sizeof *numbers);
    TRY_MEMORY(numbers, error);
    TRY(renumber_sites(coverage, numbers, error));
    for (size_t test = 0; test < coverage->verdicts.outcomes.count; test++)
        renumber_row(&coverage->rows[test], numbers, coverage->sites.list.count);
    return CULPRIT_OK;
}

void coverage_release(struct coverage *coverage)
{
    for (size_t test = 0; coverage->rows && test < coverage->verdicts.outcomes.count; test++) {
        struct test_row *row = &coverage->rows[test];
        free(row->items);
        free(row->names.first);
        free(row->names.last);
        free(row->places.first);
        free(row->places.last);
    }
    free(coverage->rows);
    records_release(&coverage->records);
    verdicts_release(&coverage->verdicts);
    names_release(&coverage->part_names);
    source_files_release(&coverage->sources);
    sites_release(&coverage->sites);
    name_set_release(&coverage->functions);
    name_set_release(&coverage->unknown_tests);
    name_set_release(&coverage->warnings);
    free(coverage->checksums.items);
    pthread_mutex_destroy(&coverage->lock);
}
