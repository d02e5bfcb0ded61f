#include "io/read/supplement/mutant_effects.h"

#include "base/paths.h"
#include "engine/spectrum/warnings.h"
#include "io/read/kills.h"
#include "io/read/supplement/places.h"
#include "io/read/tables/sheet.h"

struct effects_reader {
    culprit_spectrum *spectrum;
    const struct file *kills, *mutants;
    struct name_set ids, lines; /* of the supplement's mutants */
    size_t columns[4];          /* of mutants.csv */
    bool has_header;
    struct buffer spares[2];
    struct buffer test, outcome; /* in Killmap's matrix: the current test, without a mutant */
};

static void effects_reader_release(struct effects_reader *reader)
{
    name_set_release(&reader->ids);
    name_set_release(&reader->lines);
    buffer_release(&reader->spares[0]);
    buffer_release(&reader->spares[1]);
    buffer_release(&reader->test);
    buffer_release(&reader->outcome);
}

static culprit_status add_mutant(struct effects_reader *reader, struct span id,
                                 struct source_location where, culprit_error *error)
{
    struct supplement *supplement = &reader->spectrum->supplement;
    put_place_key(&reader->spares[1], where);
    if (!reader->spares[1].size)
        return fail_input(error, "mutant %.*s has no file or no line", SPAN_ARGS(id));
    const uint32_t number = name_set_add(&reader->ids, id);
    const uint32_t line = name_set_add(&reader->lines, buffer_span(&reader->spares[1]));
    TRY_MEMORY(number != NAME_NOT_FOUND && line != NAME_NOT_FOUND, error);
    if (number < supplement->mutants.count)
        return fail_input(error, "mutant %.*s is listed twice; each must change one line",
                          SPAN_ARGS(id));
    TRY_MEMORY(vector_push(&supplement->mutants, (struct mutant_effect){.line = line}), error);
    return CULPRIT_OK;
}

static culprit_status find_mutant(struct mutant_effect **out, const struct effects_reader *reader,
                                  struct span id, culprit_error *error)
{
    const uint32_t number = name_set_find(&reader->ids, id);
    if (number == NAME_NOT_FOUND)
        return fail_input(error, "mutant '%.*s' is not in %s; both files must come from one run",
                          SPAN_ARGS(id), reader->mutants->path);
    *out = &reader->spectrum->supplement.mutants.items[number];
    return CULPRIT_OK;
}

/* ---- Ours ---- */

static culprit_status take_mutant_row(void *data, const struct sheet_row *row, culprit_error *error)
{
    enum { ID, FILE_NAME, LINE, STATUS };
    static const char *const titles[] = {"id", "file", "line", "status"};
    struct effects_reader *reader = data;
    struct span cells[COUNT_OF(titles)];
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        if (!reader->has_header)
            reader->columns[i] = find_title(row->cells, titles[i]);
        if (reader->columns[i] == SIZE_MAX && i != STATUS)
            return fail_input(error, "expected a header with 'id', 'file' and 'line'");
        cells[i] = without_guard(cell_at(row->cells, reader->columns[i]));
    }
    const bool is_header = !reader->has_header;
    reader->has_header = true;
    if (is_header || span_is(cells[STATUS], "not-compiled"))
        return CULPRIT_OK;
    struct source_location where = {.file = cells[FILE_NAME]};
    span_take_digits(&cells[LINE], &where.line);
    return add_mutant(reader, cells[ID], where, error);
}

static culprit_status find_verdicts(bool *failed, const struct kills *kills,
                                    const struct effects_reader *reader, culprit_error *error)
{
    const culprit_spectrum *spectrum = reader->spectrum;
    const bool has_names = names_count(&kills->tests) && names_count(&spectrum->test_names);
    if (!has_names && kills->test_count != spectrum->tests)
        return fail_input(
            error, "%s has %zu tests, and version %s has %u; without names they go by position",
            reader->kills->path, kills->test_count, spectrum->name, spectrum->tests);
    SCOPED_NAME_SET(tests);
    SCOPED_FREE bool *of_name = allocate_zeroed(spectrum->tests, sizeof *of_name);
    TRY_MEMORY(of_name, error);
    for (size_t test = 0; has_names && test < spectrum->tests; test++) {
        const uint32_t number = name_set_add(&tests, names_span(&spectrum->test_names, test));
        TRY_MEMORY(number != NAME_NOT_FOUND, error);
        of_name[number] |= spectrum->test_failed.items[test];
    }
    for (size_t test = 0; test < kills->test_count; test++) {
        const uint32_t number =
            has_names ? name_set_find(&tests, names_span(&kills->tests, test)) : 0;
        if (number == NAME_NOT_FOUND)
            return fail_input(
                error, "%s: test '%.*s' is not in version %s; both must come from one suite",
                reader->kills->path, SPAN_ARGS(names_span(&kills->tests, test)), spectrum->name);
        failed[test] = has_names ? of_name[number] : spectrum->test_failed.items[test];
    }
    return CULPRIT_OK;
}

/* A 1 means that the mutant reverses the test's verdict. */
static culprit_status read_own_files(struct effects_reader *reader, culprit_error *error)
{
    culprit_spectrum *spectrum = reader->spectrum;
    SCOPED(kills_release) struct kills kills = {0};
    TRY(sheet_read_file(spectrum->context, reader->mutants, take_mutant_row, reader, error));
    TRY(kills_read_file(&kills, spectrum->context, reader->kills, error));
    for (size_t i = 0; i < names_count(&kills.warnings); i++)
        TRY(spectrum_warn(spectrum, error, "%s: %s", reader->kills->path,
                          names_at(&kills.warnings, i)));
    SCOPED_FREE bool *failed = allocate(kills.test_count, sizeof *failed);
    TRY_MEMORY(failed, error);
    TRY(find_verdicts(failed, &kills, reader, error));
    for (size_t test = 0; test < kills.test_count; test++)
        ++*(failed[test] ? &spectrum->supplement.failing : &spectrum->supplement.passing);
    for (size_t column = 0; column < names_count(&kills.faults); column++) {
        struct mutant_effect *mutant;
        TRY(find_mutant(&mutant, reader, names_span(&kills.faults, column), error));
        for (size_t test = 0; test < kills.test_count; test++)
            *(failed[test] ? &mutant->mended : &mutant->broken) +=
                bit_at(kills_row(&kills, test), column);
        mutant->changed = mutant->mended;
    }
    return CULPRIT_OK;
}

/* ---- Killmap's ---- */

/* id:operator:before:after:shop.Cart@add(int):41:the change, which may have line breaks */
static culprit_status take_log_line(struct effects_reader *reader, struct span line,
                                    culprit_error *error)
{
    const struct span id = span_next_field(&line, ':');
    uint64_t number;
    if (!span_to_number(id, &number) && names_count(&reader->ids.names))
        return CULPRIT_OK;
    for (int field = 0; field < 3; field++)
        span_next_field(&line, ':');
    struct span owner = span_next_field(&line, ':');
    span_split(owner, '@', &owner, NULL);
    const struct span digits = span_next_field(&line, ':');
    SCOPED_FREE char *name =
        text_printf("%.*s#%.*s", (int)owner.size, owner.data, SPAN_ARGS(digits));
    TRY_MEMORY(name, error);
    return add_mutant(reader, id, locate_by_name(span_of(name), &reader->spares[0]), error);
}

/* test,mutant,timeout,outcome,runtime,output's hash,covered mutants,stack trace */
static culprit_status take_killmap_line(struct effects_reader *reader, struct span line,
                                        culprit_error *error)
{
    enum { TEST, MUTANT, OUTCOME = 3, FIELDS = 7 };
    struct supplement *supplement = &reader->spectrum->supplement;
    struct span fields[FIELDS];
    for (size_t i = 0; i < FIELDS; i++)
        if (!span_split(line, ',', &fields[i], &line))
            return fail_input(error, "expected the eight fields of Killmap's matrix");
    if (!title_is_among(fields[OUTCOME], "pass fail timeout crash"))
        return fail_input(error, "'%.*s' is not PASS, FAIL, TIMEOUT or CRASH",
                          SPAN_ARGS(fields[OUTCOME]));
    const bool passes = span_is(fields[OUTCOME], "PASS");
    const struct span outcome = span_is(fields[OUTCOME], "FAIL") ? line : fields[OUTCOME];
    if (span_is(fields[MUTANT], "0")) {
        reader->test.size = reader->outcome.size = 0;
        buffer_append(&reader->test, fields[TEST].data, fields[TEST].size);
        buffer_append(&reader->outcome, outcome.data, outcome.size);
        ++*(passes ? &supplement->passing : &supplement->failing);
        TRY_MEMORY(!reader->test.failed && !reader->outcome.failed, error);
        return CULPRIT_OK;
    }
    if (!span_equal(fields[TEST], buffer_span(&reader->test)))
        return fail_input(error, "a test's rows must be together, and begin with that of mutant 0");
    struct mutant_effect *mutant;
    TRY(find_mutant(&mutant, reader, fields[MUTANT], error));
    if (span_is(buffer_span(&reader->outcome), "PASS")) {
        mutant->broken += !passes;
    } else {
        mutant->changed += !span_equal(outcome, buffer_span(&reader->outcome));
        mutant->mended += passes;
    }
    if (mutant->changed > supplement->failing || mutant->broken > supplement->passing)
        return fail_input(error, "the test has two rows for mutant %.*s; keep one",
                          SPAN_ARGS(fields[MUTANT]));
    return CULPRIT_OK;
}

typedef culprit_status line_function(struct effects_reader *reader, struct span line,
                                     culprit_error *error);

static culprit_status read_lines(struct effects_reader *reader, const struct file *file,
                                 line_function *take, culprit_error *error)
{
    SCOPED_STREAM(stream);
    TRY(stream_open(&stream, reader->spectrum->context, file, error));
    for (;;) {
        struct span line;
        TRY(stream_filled_line(stream, &line, error));
        if (!line.data)
            return CULPRIT_OK;
        TRY(stream_blame(stream, take(reader, line, error), error));
    }
}

/* ---- Both ---- */

static bool is_major_log(const struct file *file)
{
    return span_ends_with(without_compression_suffix(span_of(file->name)), "mutants.log");
}

static culprit_status find_files(struct effects_reader *reader, struct tree *tree, const char *path,
                                 culprit_error *error)
{
    struct folder *folder;
    struct file *named = NULL;
    if (!is_folder(path))
        TRY(tree_take_file(&named, tree, path, error));
    SCOPED_FREE char *place = named ? folder_of(path) : span_copy(span_of(path));
    TRY_MEMORY(place, error);
    TRY(tree_scan(&folder, tree, place, 0, error));
    reader->kills = named ? named : folder_find(folder, "kills");
    if (!reader->kills)
        reader->kills = folder_find(folder, "killmap");
    reader->mutants = folder_find(folder, "mutants");
    size_t logs = 0;
    for (size_t i = 0; i < folder->files.count; i++) {
        if (!is_major_log(folder->files.items[i]))
            continue;
        reader->mutants = folder->files.items[i];
        logs++;
    }
    if (!reader->kills || !reader->mutants || logs > 1)
        return fail_input(
            error,
            "%s must hold kills.csv and mutants.csv, or else killmap.csv and one mutants.log",
            place);
    return CULPRIT_OK;
}

static culprit_status place_mutants(struct effects_reader *reader, culprit_error *error)
{
    culprit_spectrum *spectrum = reader->spectrum;
    struct supplement *supplement = &spectrum->supplement;
    supplement->mutated_lines = (uint32_t)names_count(&reader->lines.names);
    supplement->line_of_component = allocate(spectrum->components, sizeof(uint32_t));
    SCOPED_FREE bool *is_placed = allocate_zeroed(supplement->mutated_lines, sizeof *is_placed);
    TRY_MEMORY(supplement->line_of_component && is_placed, error);
    for (size_t c = 0; c < spectrum->components; c++) {
        const uint32_t line = find_place_key(&reader->lines, spectrum, c, reader->spares);
        supplement->line_of_component[c] = line;
        if (line != NAME_NOT_FOUND)
            is_placed[line] = true;
    }
    TRY_MEMORY(!reader->spares[0].failed && !reader->spares[1].failed, error);
    if (!memchr(is_placed, true, supplement->mutated_lines))
        return fail_input(error, "%s: none of its mutants is on a line of version %s",
                          reader->mutants->path, spectrum->name);
    size_t lost = 0;
    for (size_t i = 0; i < supplement->mutants.count; i++)
        lost +=
            supplement->mutants.items[i].changed && !is_placed[supplement->mutants.items[i].line];
    if (!lost)
        return CULPRIT_OK;
    return spectrum_warn(spectrum, error,
                         "%zu of the mutants that change a failing test are on lines that "
                         "are not in the spectrum, and count for none",
                         lost);
}

culprit_status mutant_effects_read(culprit_spectrum *spectrum, const char *path,
                                   culprit_error *error)
{
    SCOPED_TREE(tree, spectrum->context);
    SCOPED(effects_reader_release) struct effects_reader reader = {.spectrum = spectrum};
    TRY(find_files(&reader, &tree, path, error));
    if (is_major_log(reader.mutants)) {
        TRY(read_lines(&reader, reader.mutants, take_log_line, error));
        TRY(read_lines(&reader, reader.kills, take_killmap_line, error));
    } else {
        TRY(read_own_files(&reader, error));
    }
    if (!spectrum->supplement.failing)
        return fail_input(
            error, "%s has no failing test; 'culprit mutate' keeps those only if it is told to",
            reader.kills->path);
    return place_mutants(&reader, error);
}
