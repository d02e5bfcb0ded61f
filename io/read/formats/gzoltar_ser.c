/* The gzoltar.ser that GZoltar's agent writes, in Java's DataOutput encoding:
 *
 *     0x01, 0xc0c0, the format's version            at the start, and again after each append
 *     0x10, a test's name, a number of classes,
 *         for each: its hash, its name, its probes as bits
 *     and then PASS or FAIL, the runtime, and the stack trace
 *
 * It does not say which line a probe is on. That follows from the class files, or from the
 * spectra.csv of GZoltar's own report. */
#include "base/paths.h"
#include "engine/spectrum/limits.h"
#include "io/read/formats/class_probes.h"
#include "io/read/formats/gzoltar.h"
#include "io/read/reading.h"

#include <inttypes.h>

#define SIGNATURE "\x01\xc0\xc0"

enum { BLOCK_TEST = 0x10, FORMAT_VERSION = 1 };

struct probed_class {
    uint32_t first, probes; /* its components */
};

/* The file is read twice: for its classes, and then for its rows. */
struct ser_reader {
    struct reading *reading;
    struct stream *stream;
    struct name_set class_names;
    VECTOR(struct probed_class) classes;
    uint32_t components;
    struct names names;
    char *folder; /* that the file is in */
};

static void ser_reader_release(struct ser_reader *reader)
{
    stream_free(reader->stream);
    name_set_release(&reader->class_names);
    free(reader->classes.items);
    names_release(&reader->names);
    free(reader->folder);
}

static culprit_status fail_damaged(const struct ser_reader *reader, const char *problem)
{
    return fail_input(reader->reading->error,
                      "%s: at byte %" PRIu64 ", %s; delete it, and run the tests again",
                      reader->stream->file->path, stream_offset(reader->stream), problem);
}

static culprit_status take_bytes(struct span *out, struct ser_reader *reader, size_t size)
{
    TRY(stream_peek(reader->stream, size, out, reader->reading->error));
    if (out->size < size)
        return fail_damaged(reader, "it is cut short");
    out->size = size;
    stream_skip(reader->stream, size);
    return CULPRIT_OK;
}

static culprit_status take_text(struct span *out, struct ser_reader *reader)
{
    TRY(take_bytes(out, reader, 2));
    return take_bytes(out, reader, (size_t)(uint8_t)out->data[0] << 8 | (uint8_t)out->data[1]);
}

/* Seven bits in each byte, the lowest first. */
static culprit_status take_count(uint32_t *out, struct ser_reader *reader)
{
    *out = 0;
    for (unsigned shift = 0; shift < 28; shift += 7) {
        struct span byte;
        TRY(take_bytes(&byte, reader, 1));
        *out |= (uint32_t)(byte.data[0] & 0x7f) << shift;
        if (!(byte.data[0] & 0x80))
            return CULPRIT_OK;
    }
    return fail_damaged(reader, "a count is too large");
}

/* `row` is NULL in the first pass. */
static culprit_status take_class(struct ser_reader *reader, uint64_t *row)
{
    culprit_error *error = reader->reading->error;
    struct span text, bits;
    uint32_t probes;
    TRY(take_text(&text, reader));
    TRY(take_text(&text, reader));
    TRY(check_name(&reader->class_names.names, text, error));
    const uint32_t number = name_set_add(&reader->class_names, text);
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    TRY(take_count(&probes, reader));
    TRY(take_bytes(&bits, reader, divide_up(probes, 8)));
    if (number == reader->classes.count && !row) {
        if (probes > COMPONENTS_MAX - reader->components)
            return fail_limit(error, "%s: more than the limit of %u probes",
                              reader->stream->file->path, COMPONENTS_MAX);
        TRY_MEMORY(vector_push(&reader->classes, (struct probed_class){reader->components, probes}),
                   error);
        reader->components += probes;
    }
    if (number >= reader->classes.count || reader->classes.items[number].probes != probes)
        return fail_damaged(reader,
                            "a class has other probes than before, so it holds runs of two builds");
    for (uint32_t probe = 0; row && probe < probes; probe++)
        if (bits.data[probe / 8] >> probe % 8 & 1)
            bit_set(row, reader->classes.items[number].first + probe);
    return CULPRIT_OK;
}

static culprit_status take_test(struct ser_reader *reader)
{
    culprit_builder *builder = reader->reading->builder;
    culprit_spectrum *spectrum = reader->reading->spectrum;
    culprit_error *error = reader->reading->error;
    struct draft *draft = NULL;
    struct span text;
    uint32_t classes;
    TRY(take_text(&text, reader));
    if (builder) {
        TRY(add_checked_name(&spectrum->test_names, text, error));
        TRY(builder_lend_blank(builder, &draft, error));
    }
    TRY(take_count(&classes, reader));
    for (uint32_t i = 0; i < classes; i++)
        TRY(take_class(reader, draft ? draft->bits : NULL));
    TRY(take_text(&text, reader));
    const bool failed = span_is(text, "FAIL");
    if (!failed && !span_is(text, "PASS"))
        return fail_damaged(reader, "a test has neither PASS nor FAIL");
    TRY(take_bytes(&text, reader, sizeof(uint64_t)));
    TRY(take_text(&text, reader));
    if (!builder)
        return CULPRIT_OK;
    if (failed)
        TRY(gzoltar_add_failure(spectrum, names_span(&spectrum->test_names, spectrum->tests), text,
                                error));
    draft_seal(builder, draft, failed);
    return builder_commit(builder, 1, error);
}

static culprit_status read_blocks(struct ser_reader *reader)
{
    const struct reading *reading = reader->reading;
    stream_free(TAKE(reader->stream));
    TRY(stream_open(&reader->stream, reading->context, reading->origin->file, reading->error));
    for (;;) {
        struct span bytes;
        TRY(stream_peek(reader->stream, 1, &bytes, reading->error));
        if (!bytes.size)
            return CULPRIT_OK;
        if (bytes.data[0] == BLOCK_TEST) {
            stream_skip(reader->stream, 1);
            TRY(take_test(reader));
            continue;
        }
        TRY(take_bytes(&bytes, reader, strlen(SIGNATURE) + 2));
        if (!span_skip_prefix(&bytes, SIGNATURE) || bytes.data[0] ||
            bytes.data[1] != FORMAT_VERSION)
            return fail_damaged(reader, "there is no block of GZoltar 1.7's format");
    }
}

/* shop.Cart is shop$Cart in GZoltar's names. */
static void put_owner(struct buffer *out, struct span class_name)
{
    struct span package = span_of("");
    span_split_last(class_name, '.', &package, &class_name);
    out->size = 0;
    buffer_printf(out, "%.*s$%.*s#", (int)package.size, package.data, (int)class_name.size,
                  class_name.data);
}

static culprit_status read_report(struct buffer *report, const char *folder, culprit_error *error)
{
    static const char *const places[] = {"sfl/txt/spectra.csv", "site/gzoltar/sfl/txt/spectra.csv"};
    for (size_t i = 0; !report->size && i < COUNT_OF(places); i++) {
        SCOPED_FREE char *path = path_join(folder, places[i]);
        TRY_MEMORY(path, error);
        if (has_file(folder, places[i]))
            TRY(read_whole_file(report, path, NAME_LIST_BYTES_MAX, error));
    }
    return CULPRIT_OK;
}

/* Adds the names of one class's probes, or none. The folders are Maven's and Gradle's. */
static culprit_status find_probes(struct names *probes, const struct ser_reader *reader,
                                  struct span class_name, struct span owner, struct span report)
{
    static const char *const folders[] = {"classes", "test-classes", "classes/java/main",
                                          "classes/java/test", "."};
    const struct reading *reading = reader->reading;
    const char *folder = reader->folder;
    SCOPED_FREE char *inner = span_copy(class_name);
    TRY_MEMORY(inner, reading->error);
    for (char *dot = inner; (dot = strchr(dot, '.'));)
        *dot = '/';
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        SCOPED_FREE char *path = text_printf("%s/%s/%s.class", folder, folders[i], inner);
        SCOPED_BUFFER(bytes);
        TRY_MEMORY(path, reading->error);
        if (read_whole_file(&bytes, path, 64 * MIB, NULL) == CULPRIT_OK)
            return list_class_probes(probes, buffer_span(&bytes), owner, reading->error);
    }
    while (report.size) {
        const struct span line = span_trim(span_next_field(&report, '\n'));
        if (line.size > owner.size && span_equal(span_before(line, owner.size), owner))
            TRY_MEMORY(names_add(probes, line), reading->error);
    }
    return CULPRIT_OK;
}

/* *unplaced is the first class whose lines are not known, if any, and *count how many there are. */
static culprit_status name_probes(struct ser_reader *reader, size_t *unplaced, size_t *count)
{
    culprit_error *error = reader->reading->error;
    SCOPED_BUFFER(report);
    SCOPED_BUFFER(owner);
    SCOPED_NAMES(probes);
    SCOPED_FREE char *file = file_location(reader->reading->origin->file);
    TRY_MEMORY(file, error);
    TRY_MEMORY(reader->folder = folder_of(file), error);
    TRY(read_report(&report, reader->folder, error));
    for (size_t i = 0; i < reader->classes.count; i++) {
        const struct span class_name = names_span(&reader->class_names.names, i);
        put_owner(&owner, class_name);
        names_clear(&probes);
        TRY_MEMORY(!owner.failed, error);
        TRY(find_probes(&probes, reader, class_name, buffer_span(&owner), buffer_span(&report)));
        const bool fits = names_count(&probes) == reader->classes.items[i].probes;
        if (!fits && !(*count)++)
            *unplaced = i;
        TRY(stream_check_expansion(reader->stream,
                                   reader->names.text.size +
                                       (uint64_t)reader->classes.items[i].probes * owner.size,
                                   error));
        for (uint32_t probe = 0; probe < reader->classes.items[i].probes; probe++)
            TRY_MEMORY(fits ? names_add(&reader->names, names_span(&probes, probe))
                            : names_add_printf(&reader->names, "%sprobe%u()", buffer_text(&owner),
                                               probe + 1),
                       error);
    }
    return CULPRIT_OK;
}

static culprit_status read_ser(struct reading *reading)
{
    SCOPED(ser_reader_release) struct ser_reader reader = {.reading = reading};
    size_t example = 0, unplaced = 0;
    TRY(read_blocks(&reader));
    if (!reader.classes.count)
        return fail_input(reading->error, "%s: no test ran any probe; check GZoltar's includes",
                          reading->origin->file->path);
    TRY(name_probes(&reader, &example, &unplaced));
    TRY(reading_begin(reading, &reader.names));
    if (unplaced)
        TRY_MEMORY(names_add_printf(&reading->spectrum->warnings,
                                    "the lines of %zu of %zu classes are not known, such as %s, so "
                                    "their probes are only "
                                    "numbered; put the class files of that build, without probes, "
                                    "in a folder 'classes' beside it",
                                    unplaced, reader.classes.count,
                                    names_at(&reader.class_names.names, example)),
                   reading->error);
    return read_blocks(&reader);
}

/* JaCoCo's own files begin in the same way, but have another version. */
static bool recognize(struct span head)
{
    return span_starts_with(head, SIGNATURE) && head.size > 4 && !head.data[3] &&
           head.data[4] == FORMAT_VERSION;
}

const struct format format_gzoltar_ser = {
    .name = "gzoltar-ser",
    .summary = "GZoltar's gzoltar.ser",
    .recognize = recognize,
    .read = read_ser,
    .only_when_named = true,
};
