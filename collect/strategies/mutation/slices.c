#include "collect/strategies/mutation/slices.h"

#include "base/paths.h"
#include "base/random.h"
#include "collect/strategies/parts.h"
#include "collect/strategies/spectra.h"
#include "collect/suite/words.h"
#include "io/store/store.h"

#include <unistd.h>

enum { SLICE_MUTANTS = 64 };

struct mutant_range shard_range(const struct analysis *analysis, struct shard shard)
{
    const uint64_t count = analysis->mutants.count, shards = MAX(shard.count, 1);
    return (struct mutant_range){count * shard.index / shards, count * (shard.index + 1) / shards};
}

static struct mutant_range slice_from(size_t first, struct mutant_range range)
{
    return (struct mutant_range){first, MIN(first + SLICE_MUTANTS, range.end)};
}

static char *slice_path(const struct slicing *slicing, struct mutant_range slice)
{
    const uint64_t place = (uint64_t)slice.first << 32 | slice.end;
    return part_path(slicing->folder, random_branch(slicing->fingerprint, place).state);
}

static bool describe_mutants(struct buffer *text, struct names *paths,
                             const struct analysis *analysis)
{
    SCOPED_NAME_SET(files);
    for (size_t i = 0; i < analysis->mutants.count; i++) {
        const struct mutant *mutant = &analysis->mutants.items[i];
        for (size_t m = 0; m < mutant->order; m++) {
            const struct mutation *mutation = mutant->mutations[m];
            const uint32_t file = name_set_add(&files, span_of(mutation->file->path));
            text->failed |= file == NAME_NOT_FOUND;
            buffer_printf(text, "%zu %u %u %u %s\n", i, file, mutation->start, mutation->end,
                          mutation->replacement);
        }
    }
    for (size_t i = 0; i < names_count(&files.names); i++) {
        SCOPED_FREE char *folder = folder_of(names_at(&files.names, i));
        if (!folder || !list_folder(paths, folder, "*.[ch]") ||
            !list_folder(paths, folder, "*.java"))
            return false;
    }
    return true;
}

/* What the tests did stands in for the inputs and the libraries that they may use. */
static culprit_status take_fingerprint(struct slicing *slicing, culprit_error *error)
{
    const struct analysis *analysis = slicing->analysis;
    const struct baseline *baseline = analysis->baseline;
    const struct subject *subject = baseline->subject;
    const struct names *flags = &subject->recipe.flags;
    SCOPED_BUFFER(text);
    SCOPED_NAMES(paths);
    buffer_printf(&text, "%s %s\n", analysis->name, span_of(subject->recipe.command).data);
    /* Scratch paths differ from run to run, and a script's output may hold some. */
    for (size_t i = 0; i < names_count(flags); i++)
        if (!span_contains(names_span(flags, i), session_of(subject)->folder))
            buffer_printf(&text, "%s\n", names_at(flags, i));
    for (size_t i = 0; i < baseline->outcomes->count; i++) {
        const struct test *test = &subject->suite.tests.items[i];
        const bool is_repeatable = !test->script && (subject->reference.count || test->expected);
        const uint64_t digest = is_repeatable ? baseline->outcomes->items[i].digest : 0;
        buffer_printf(&text, "%s %llx\n", test->name, (unsigned long long)digest);
    }
    buffer_append(&text, baseline->lines->names.names.text.data,
                  baseline->lines->names.names.text.size);
    TRY_MEMORY(describe_mutants(&text, &paths, analysis) && !text.failed, error);
    if (subject->tests_path)
        TRY_MEMORY(add_words(&paths, subject->tests_path), error);
    if (subject->suite.is_in_copy) {
        TRY_MEMORY(names_add_printf(&paths, "%s/inputs", subject->suite.folder), error);
        TRY_MEMORY(names_add_printf(&paths, "%s/" SIR_TEST_SCRIPTS, subject->suite.sir_subject),
                   error);
    }
    return mix_fingerprint(&slicing->fingerprint, subject, buffer_span(&text), &paths, error);
}

static size_t killers_bytes(const struct analysis *analysis, struct mutant_range slice)
{
    return (slice.end - slice.first) * words_for(analysis->baseline->outcomes->count) *
           sizeof(uint64_t);
}

static culprit_status save_slice(void *data, struct mutant_range slice, culprit_error *error)
{
    const struct slicing *slicing = data;
    struct analysis *analysis = slicing->analysis;
    struct session *session = session_of(analysis->baseline->subject);
    SCOPED_FREE char *path = slice_path(slicing, slice);
    SCOPED_BUFFER(notes);
    TRY_MEMORY(path, error);
    buffer_append(&notes, killers_of(analysis, slice.first), killers_bytes(analysis, slice));
    for (size_t i = slice.first; i < slice.end; i++)
        buffer_append_char(&notes, (char)analysis->statuses[i]);
    TRY(write_part_notes(path, &notes, error));

    SCOPED(culprit_writer_drop) culprit_writer *writer = NULL;
    TRY(culprit_writer_new(&writer, session->context, path, error));
    for (size_t i = slice.first; i < slice.end; i++) {
        SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = TAKE(analysis->spectra[i]);
        if (!spectrum)
            continue;
        warn_of_spectrum(session, spectrum);
        TRY(culprit_writer_add(writer, spectrum, error));
    }
    return culprit_writer_commit(writer, error);
}

static culprit_status is_saved(bool *out, const struct slicing *slicing, struct mutant_range slice,
                               culprit_error *error)
{
    SCOPED_FREE char *path = slice_path(slicing, slice);
    TRY_MEMORY(path, error);
    *out = access(path, F_OK) == 0;
    return CULPRIT_OK;
}

/* Slices that are still to do are run together, so that they share their builds. */
culprit_status run_slices(struct slicing *slicing, struct mutant_range range, culprit_error *error)
{
    struct analysis *analysis = slicing->analysis;
    const struct saver saver = {.save = save_slice, .data = slicing, .step = SLICE_MUTANTS};
    TRY(take_fingerprint(slicing, error));
    TRY(analysis_begin(analysis, range.end - range.first, error));
    struct mutant_range pending = {range.first, range.first};
    while (pending.end < range.end) {
        const struct mutant_range slice = slice_from(pending.end, range);
        bool saved;
        TRY(is_saved(&saved, slicing, slice, error));
        if (saved) {
            TRY(analysis_run(analysis, pending, &saver, error));
            pending.first = slice.end;
            slicing->resumed += slice.end - slice.first;
            analysis->finished += slice.end - slice.first;
        }
        pending.end = slice.end;
    }
    return analysis_run(analysis, pending, &saver, error);
}

static culprit_status join_slice(culprit_writer *writer, const struct slicing *slicing,
                                 struct mutant_range slice, culprit_error *error)
{
    struct analysis *analysis = slicing->analysis;
    culprit_context *context = session_of(analysis->baseline->subject)->context;
    const size_t bytes = killers_bytes(analysis, slice);
    SCOPED_FREE char *path = slice_path(slicing, slice);
    SCOPED_BUFFER(notes);
    TRY_MEMORY(path, error);
    if (access(path, F_OK) != 0)
        return fail_input(error,
                          "%s lacks mutant m%zu; every rank must see that folder and the same "
                          "sources, and the tests must give the same results on each",
                          slicing->folder, slice.first + 1);
    TRY(read_part_notes(&notes, path, bytes + slice.end - slice.first, error));
    memcpy(killers_of(analysis, slice.first), notes.data, bytes);
    for (size_t i = slice.first; i < slice.end; i++)
        analysis->statuses[i] =
            (unsigned char)notes.data[bytes + i - slice.first] % MUTANT_STATUSES;

    SCOPED_TREE(tree, context);
    SCOPED_STORE_CACHE(cache, context);
    const struct store *store;
    TRY(store_open(&store, &cache, &tree, path, error));
    for (size_t i = 0; i < store_size(store); i++) {
        SCOPED(culprit_spectrum_drop) culprit_spectrum *spectrum = NULL;
        TRY(store_load(&spectrum, store, i, true, error));
        TRY(culprit_writer_add(writer, spectrum, error));
    }
    return CULPRIT_OK;
}

culprit_status join_slices(culprit_writer *writer, const struct slicing *slicing,
                           struct mutant_range range, culprit_error *error)
{
    for (size_t first = range.first; first < range.end; first += SLICE_MUTANTS)
        TRY(join_slice(writer, slicing, slice_from(first, range), error));
    return CULPRIT_OK;
}
