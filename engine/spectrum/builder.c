/* Deduplicates rows as they arrive, and hands each full band on to be tiled. */
#include "engine/spectrum/builder.h"

#include "engine/spectrum/band.h"
#include "engine/spectrum/limits.h"

/* A batch of drafts is large enough to share among threads, and small beside a band. */
#define BATCH_BYTES (4 * MIB)
enum { BATCH_ROWS_MAX = 1024 };

struct culprit_builder {
    culprit_spectrum *spectrum; /* NULL once it has been handed over */
    size_t row_bytes, row_pitch, band_height, batch_rows;

    /* Rows live in slots, which move between the band, the drafts and the free list. */
    VECTOR(void *) slabs;
    size_t slot_count;
    VECTOR(uint64_t *) free_slots;
    VECTOR(uint64_t *) band;
    VECTOR(struct draft) drafts;

    VECTOR(struct row_hash) hashes; /* of each distinct row */
    uint32_t *table;                /* open addressing; a row's number + 1, or 0 */
    size_t table_size;

    struct name_set location_names;
    bool allows_empty_tests;
};

culprit_status culprit_builder_new(culprit_builder **out, culprit_context *context,
                                   const char *name, size_t components, culprit_error *error)
{
    TRY_GIVEN(out, error);
    TRY_GIVEN(context, error);
    if (!name || !*name || strlen(name) > NAME_BYTES_MAX)
        return fail_argument(error, "a spectrum needs a name of 1 to %zu bytes", NAME_BYTES_MAX);
    if (components > COMPONENTS_MAX)
        return fail_limit(error, "%zu components is past the limit of %u", components,
                          COMPONENTS_MAX);
    SCOPED(culprit_builder_drop) culprit_builder *builder = allocate_zeroed(1, sizeof *builder);
    TRY_MEMORY(builder, error);
    builder->spectrum = spectrum_new(context, name);
    TRY_MEMORY(builder->spectrum, error);
    builder->spectrum->components = (uint32_t)components;
    builder->row_bytes = words_for(components) * sizeof(uint64_t);
    /* An odd number of cache lines, or a strip of every row would crowd a few cache sets. */
    builder->row_pitch = (divide_up(builder->row_bytes, 64) | 1) * 64;
    builder->band_height = band_height(components);
    builder->batch_rows = MIN(MAX(BATCH_BYTES / builder->row_pitch, 8), BATCH_ROWS_MAX);
    TRY(bands_begin(builder->spectrum, error));
    *out = TAKE(builder);
    return CULPRIT_OK;
}

void culprit_builder_free(culprit_builder *builder)
{
    if (!builder)
        return;
    culprit_spectrum_free(builder->spectrum);
    for (size_t i = 0; i < builder->slabs.count; i++)
        free(builder->slabs.items[i]);
    free(builder->slabs.items);
    free(builder->free_slots.items);
    free(builder->band.items);
    free(builder->drafts.items);
    free(builder->hashes.items);
    free(builder->table);
    name_set_release(&builder->location_names);
    free(builder);
}

culprit_spectrum *builder_spectrum(culprit_builder *builder)
{
    return builder->spectrum;
}

/* Slabs double, so that a small matrix takes little memory and a large one few allocations. */
static culprit_status add_slots(culprit_builder *builder, size_t needed, culprit_error *error)
{
    const size_t most = builder->band_height + builder->batch_rows - builder->slot_count;
    const size_t doubled = MIN(builder->slot_count, builder->batch_rows);
    const size_t count = MIN(MAX(needed, doubled), most);
    TRY_MEMORY(vector_reserve(&builder->slabs, builder->slabs.count + 1) &&
                   vector_reserve(&builder->free_slots, builder->slot_count + count) &&
                   vector_reserve(&builder->band, builder->slot_count + count),
               error);
    char *slab = allocate_aligned(count * builder->row_pitch);
    TRY_MEMORY(slab, error);
    expect_writes(slab, needed * builder->row_pitch);
    builder->slabs.items[builder->slabs.count++] = slab;
    builder->slot_count += count;
    for (size_t i = count; i-- > 0;)
        builder->free_slots.items[builder->free_slots.count++] =
            (uint64_t *)(slab + i * builder->row_pitch);
    return CULPRIT_OK;
}

static void free_slot(culprit_builder *builder, uint64_t *slot)
{
    builder->free_slots.items[builder->free_slots.count++] = slot;
}

culprit_status builder_lend(culprit_builder *builder, size_t wanted, struct draft **drafts,
                            size_t *count, culprit_error *error)
{
    const size_t lent = MIN(MAX(wanted, 1), builder->batch_rows);
    TRY_MEMORY(vector_reserve(&builder->drafts, lent), error);
    if (builder->free_slots.count < lent)
        TRY(add_slots(builder, lent - builder->free_slots.count, error));
    for (size_t i = 0; i < lent; i++)
        builder->drafts.items[i].bits = builder->free_slots.items[--builder->free_slots.count];
    *drafts = builder->drafts.items;
    *count = builder->drafts.count = lent;
    return CULPRIT_OK;
}

culprit_status builder_lend_blank(culprit_builder *builder, struct draft **draft,
                                  culprit_error *error)
{
    size_t count;
    TRY(builder_lend(builder, 1, draft, &count, error));
    memset((*draft)->bits, 0, builder->row_bytes);
    return CULPRIT_OK;
}

void draft_seal(const culprit_builder *builder, struct draft *draft, bool failed)
{
    draft->hash = hash_bytes(draft->bits, builder->row_bytes);
    draft->failed = failed;
}

/* The bytes decide while the earlier row is still in the open band; after that, the hash alone. */
static bool is_same_row(const culprit_builder *builder, uint32_t row, const struct draft *draft)
{
    const struct row_hash hash = builder->hashes.items[row];
    const size_t band_start = builder->spectrum->rows - builder->band.count;
    return hash.low == draft->hash.low && hash.high == draft->hash.high &&
           (row < band_start ||
            memcmp(builder->band.items[row - band_start], draft->bits, builder->row_bytes) == 0);
}

/* The entry that holds the draft's row, or the empty one where it belongs. */
static uint32_t *find_entry(const culprit_builder *builder, const struct draft *draft)
{
    const size_t mask = builder->table_size - 1;
    size_t at = draft->hash.low & mask;
    while (builder->table[at] && !is_same_row(builder, builder->table[at] - 1, draft))
        at = (at + 1) & mask;
    return &builder->table[at];
}

static bool grow_table(culprit_builder *builder, size_t rows)
{
    if (2 * rows < builder->table_size)
        return true;
    size_t size = 16;
    while (size <= 2 * rows)
        size *= 2;
    uint32_t *table = allocate_zeroed(size, sizeof *table);
    if (!table)
        return false;
    for (uint32_t row = 0; row < builder->hashes.count; row++) {
        size_t at = builder->hashes.items[row].low & (size - 1);
        while (table[at])
            at = (at + 1) & (size - 1);
        table[at] = row + 1;
    }
    free(builder->table);
    builder->table = table;
    builder->table_size = size;
    return true;
}

static culprit_status close_band(culprit_builder *builder, culprit_error *error)
{
    context_expect_cells(builder->spectrum->context, spectrum_cells(builder->spectrum));
    TRY(bands_append(builder->spectrum, (const uint64_t *const *)builder->band.items,
                     builder->band.count, error));
    while (builder->band.count)
        free_slot(builder, builder->band.items[--builder->band.count]);
    return CULPRIT_OK;
}

static culprit_status commit_draft(culprit_builder *builder, const struct draft *draft,
                                   culprit_error *error)
{
    culprit_spectrum *spectrum = builder->spectrum;
    uint32_t *entry = find_entry(builder, draft);
    if (*entry) {
        free_slot(builder, draft->bits);
    } else {
        *entry = ++spectrum->rows;
        builder->hashes.items[builder->hashes.count++] = draft->hash;
        builder->band.items[builder->band.count++] = draft->bits;
    }
    spectrum->test_rows.items[spectrum->test_rows.count++] = *entry - 1;
    spectrum->test_failed.items[spectrum->test_failed.count++] = draft->failed;
    spectrum->tests++;
    spectrum->failing += draft->failed;
    return builder->band.count == builder->band_height ? close_band(builder, error) : CULPRIT_OK;
}

culprit_status builder_commit(culprit_builder *builder, size_t count, culprit_error *error)
{
    culprit_spectrum *spectrum = builder->spectrum;
    const size_t tests = spectrum->tests + count, rows = spectrum->rows + count;
    if (tests > TESTS_MAX)
        return fail_limit(error, "more than the limit of %u tests", TESTS_MAX);
    if ((uint64_t)tests * spectrum->components > CELLS_MAX)
        return fail_limit(error, "more than the limit of %.0e cells", (double)CELLS_MAX);
    TRY_MEMORY(vector_reserve(&spectrum->test_rows, tests) &&
                   vector_reserve(&spectrum->test_failed, tests) &&
                   vector_reserve(&builder->hashes, rows) && grow_table(builder, rows),
               error);
    while (builder->drafts.count > count)
        free_slot(builder, builder->drafts.items[--builder->drafts.count].bits);
    builder->drafts.count = 0;
    for (size_t i = 0; i < count; i++)
        TRY(commit_draft(builder, &builder->drafts.items[i], error));
    return CULPRIT_OK;
}

culprit_status check_name(const struct names *names, struct span name, culprit_error *error)
{
    if (!name.size)
        return fail_input(error, "a name is empty");
    if (name.size > NAME_BYTES_MAX)
        return fail_limit(error, "a name is longer than the limit of %zu bytes", NAME_BYTES_MAX);
    if (memchr(name.data, '\0', name.size))
        return fail_input(error, "a name holds a NUL byte; save the file as UTF-8 text");
    if (names_count(names) >= COMPONENTS_MAX || names->text.size + name.size >= NAME_LIST_BYTES_MAX)
        return fail_limit(error, "more names than the limit of %u, or of 2 GiB", COMPONENTS_MAX);
    return CULPRIT_OK;
}

culprit_status add_checked_name(struct names *names, struct span name, culprit_error *error)
{
    TRY(check_name(names, name, error));
    TRY_MEMORY(names_add(names, name), error);
    return CULPRIT_OK;
}

static bool number_location_name(culprit_builder *builder, struct span name, uint32_t *out)
{
    *out = name.size ? name_set_add(&builder->location_names, name) : NO_INDEX;
    return !name.size || *out != NAME_NOT_FOUND;
}

culprit_status builder_add_location(culprit_builder *builder, struct source_location where,
                                    culprit_error *error)
{
    struct location location = {.line = where.line};
    TRY_MEMORY(number_location_name(builder, where.file, &location.file) &&
                   number_location_name(builder, where.function, &location.function) &&
                   vector_push(&builder->spectrum->locations, location),
               error);
    return CULPRIT_OK;
}

void builder_allow_empty_tests(culprit_builder *builder)
{
    builder->allows_empty_tests = true;
}

/* A crash or a timeout usually loses a test's counters, and leaves a row of zeros. */
static culprit_status warn_of_lost_coverage(culprit_builder *builder, culprit_error *error)
{
    culprit_spectrum *spectrum = builder->spectrum;
    if (!spectrum->failing || builder->allows_empty_tests)
        return CULPRIT_OK;
    SCOPED_FREE uint64_t *zeros = allocate_zeroed(builder->row_bytes, 1);
    TRY_MEMORY(zeros, error);
    const struct draft empty = {zeros, hash_bytes(zeros, builder->row_bytes), false};
    const uint32_t entry = *find_entry(builder, &empty);
    uint32_t count = 0, first = 0;
    for (uint32_t test = 0; entry && test < spectrum->tests; test++)
        if (spectrum->test_rows.items[test] == entry - 1 && spectrum->test_failed.items[test] &&
            !count++)
            first = test;
    char spare[SPARE_NAME_BYTES];
    const struct span name = count ? spectrum_test_label(spectrum, first, spare) : span_of("");
    TRY_MEMORY(!count ||
                   names_add_printf(
                       &spectrum->warnings,
                       "%u of %u failing tests ran nothing, such as test '%.*s'; the coverage "
                       "was probably lost to a crash, an abort or a timeout, so the ranking "
                       "may miss the fault: collect it again with the counters flushed",
                       count, spectrum->failing, SPAN_ARGS(name)),
               error);
    return CULPRIT_OK;
}

static bool any_location_is_known(const culprit_spectrum *spectrum)
{
    for (size_t i = 0; i < spectrum->locations.count; i++)
        if (spectrum->locations.items[i].line)
            return true;
    return names_count(&spectrum->location_names) > 0;
}

culprit_status culprit_builder_finish(culprit_spectrum **out, culprit_builder *builder,
                                      culprit_error *error)
{
    TRY_GIVEN(out, error);
    TRY_GIVEN(builder, error);
    culprit_spectrum *spectrum = builder->spectrum;
    if (!spectrum)
        return fail_argument(error, "the builder has already finished");
    const size_t named = names_count(&spectrum->component_names);
    if (named && named != spectrum->components)
        return fail_argument(error, "%zu of %u components have names; name all or none", named,
                             spectrum->components);
    TRY(warn_of_lost_coverage(builder, error));
    TRY(close_band(builder, error));
    TRY(faults_index(&spectrum->faults, error));
    spectrum->location_names = builder->location_names.names;
    builder->location_names.names = (struct names){0};
    if (!any_location_is_known(spectrum))
        spectrum->locations.count = 0;
    spectrum->row_hashes = TAKE(builder->hashes.items);
    *out = TAKE(builder->spectrum);
    return CULPRIT_OK;
}
