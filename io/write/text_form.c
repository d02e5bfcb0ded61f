#include "io/write/text_form.h"

#include "base/system.h"
#include "engine/spectrum/rows.h"
#include "io/read/formats/gzoltar.h"
#include "io/version_name.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

struct output {
    const culprit_spectrum *spectrum;
    const char *path;
    int descriptor;
    struct buffer text;
    culprit_error *error;
};

static culprit_status flush_over(struct output *out, size_t size)
{
    TRY_MEMORY(!out->text.failed, out->error);
    if (out->text.size <= size)
        return CULPRIT_OK;
    if (out->descriptor < 0)
        out->descriptor = open(out->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (out->descriptor < 0 || !write_all(out->descriptor, out->text.data, out->text.size))
        return fail_system(out->error, "write", out->path);
    out->text.size = 0;
    return CULPRIT_OK;
}

/* These files have no escapes, so some names have no spelling in them. */
static culprit_status put_name(struct output *out, struct span name, const char *forbidden)
{
    bool fits = span_trim(name).size == name.size;
    for (; *forbidden; forbidden++)
        fits &= !memchr(name.data, *forbidden, name.size);
    if (!fits)
        return fail_input(
            out->error,
            "version %s: the name '%.*s' has a line break, a tab or outer spaces, which "
            "the text form cannot hold; keep it in a store",
            out->spectrum->name, SPAN_ARGS(name));
    buffer_append(&out->text, name.data, name.size);
    return flush_over(out, MIB);
}

static culprit_status put_line_start(struct output *out, struct span name,
                                     bool (*keeps)(struct span))
{
    if (!keeps(name))
        return fail_input(out->error,
                          "version %s: GZoltar's form would read the end of the name '%.*s' as "
                          "data; keep it in a store",
                          out->spectrum->name, SPAN_ARGS(name));
    return put_name(out, name, "\r\n");
}

static culprit_status put_row(void *data, uint32_t test, const uint64_t *row, culprit_error *error)
{
    struct output *out = data;
    const size_t components = out->spectrum->components;
    char *text = buffer_reserve(&out->text, 2 * components + 8);
    TRY_MEMORY(text, error);
    for (size_t c = 0; c < components; c += 4) {
        /* The product copies bits 0 to 3 to bits 0, 16, 32 and 48, among others. */
        const uint64_t spread = (row[c / 64] >> (c % 64) & 0xf) * 0x0000200040008001;
        const uint64_t four_cells = (spread & 0x0001000100010001) | 0x2030203020302030;
        memcpy(text + 2 * c, &four_cells, sizeof four_cells);
    }
    out->text.size += 2 * components;
    buffer_append_text(&out->text, out->spectrum->test_failed.items[test] ? "-\n" : "+\n");
    return flush_over(out, MIB);
}

static culprit_status write_matrix(struct output *out)
{
    if (!out->spectrum->tests)
        buffer_append_char(&out->text, '\n');
    return spectrum_each_test(out->spectrum, put_row, out, out->error);
}

/* FLITSR finds the faults by the numbers after a name such as shop$Cart#add(int):41. */
static bool takes_fault_marks(struct span name)
{
    struct span signature, line;
    uint64_t number;
    return span_split_last(name, ':', &signature, &line) && span_to_number(line, &number) &&
           span_ends_with(signature, ")") && span_contains(signature, "#");
}

static culprit_status put_component_lines(struct output *out, bool marks_faults)
{
    const struct faults *faults = &out->spectrum->faults;
    for (size_t c = 0, place = 0; c < out->spectrum->components; c++) {
        char spare[SPARE_NAME_BYTES];
        const struct span name = spectrum_component_label(out->spectrum, c, spare);
        TRY(put_line_start(out, name, gzoltar_keeps_component));
        for (; place < faults->places.count && faults->places.items[place].component == c; place++)
            if (marks_faults && takes_fault_marks(name))
                buffer_printf(&out->text, ":%u", faults->places.items[place].fault);
        buffer_append_char(&out->text, '\n');
    }
    return CULPRIT_OK;
}

static culprit_status write_spectra(struct output *out)
{
    /* The header is optional, unless the first name would be taken for one. */
    const struct span first = span_of(culprit_spectrum_component_name(out->spectrum, 0));
    if (!out->spectrum->components || span_is_caseless(first, "name") ||
        span_is_caseless(first, "component") || span_is_caseless(first, "component,ochiai"))
        buffer_append_text(&out->text, "Component\n");
    return put_component_lines(out, false);
}

static culprit_status put_test_lines(struct output *out, const char *header, const char *ending)
{
    buffer_append_text(&out->text, header);
    for (size_t test = 0; test < out->spectrum->tests; test++) {
        char spare[SPARE_NAME_BYTES];
        TRY(put_line_start(out, spectrum_test_label(out->spectrum, test, spare),
                           gzoltar_keeps_test));
        buffer_append_text(&out->text, out->spectrum->test_failed.items[test] ? ",FAIL" : ",PASS");
        buffer_append_text(&out->text, ending);
    }
    return CULPRIT_OK;
}

static culprit_status write_tests(struct output *out)
{
    if (!names_count(&out->spectrum->test_names))
        return CULPRIT_OK;
    return put_test_lines(out, "Test,Pass-Fail,Runtime(ns)\n", ",0\n");
}

static culprit_status write_spectra_csv(struct output *out)
{
    buffer_append_text(&out->text, "name\n");
    return put_component_lines(out, true);
}

static culprit_status write_tests_csv(struct output *out)
{
    return put_test_lines(out, "name,outcome,runtime,stacktrace\n", ",0,\n");
}

static culprit_status put_tcm_row(void *data, uint32_t test, const uint64_t *row,
                                  culprit_error *error)
{
    (void)test, (void)error;
    struct output *out = data;
    const char *separator = "";
    for (size_t w = 0; w < words_for(out->spectrum->components); w++) {
        for (uint64_t word = row[w]; word; word &= word - 1) {
            buffer_printf(&out->text, "%s%zu 1", separator, 64 * w + (size_t)__builtin_ctzll(word));
            separator = " ";
        }
    }
    buffer_append_char(&out->text, '\n');
    return flush_over(out, MIB);
}

static culprit_status write_tcm(struct output *out)
{
    const culprit_spectrum *spectrum = out->spectrum;
    char spare[SPARE_NAME_BYTES];
    buffer_append_text(&out->text, "#tests\n");
    for (size_t test = 0; test < spectrum->tests; test++) {
        /* FLITSR ends a test's name at its first space. */
        const struct span name = spectrum_test_label(spectrum, test, spare);
        for (size_t i = 0; i < name.size; i++)
            buffer_append(&out->text, is_space(name.data[i]) ? "_" : &name.data[i], 1);
        buffer_append_text(&out->text,
                           spectrum->test_failed.items[test] ? " FAILED\n" : " PASSED\n");
    }
    buffer_append_text(&out->text, "\n#uuts\n");
    const struct faults *faults = &spectrum->faults;
    for (size_t c = 0, place = 0; c < spectrum->components; c++) {
        const struct span name = spectrum_component_label(spectrum, c, spare);
        if (span_contains(name, " | ") || name.data[0] == '#')
            return fail_input(out->error,
                              "version %s: TCM would read the name '%.*s' as a fault or a section; "
                              "choose another `format`",
                              spectrum->name, SPAN_ARGS(name));
        TRY(put_name(out, name, "\r\n"));
        for (; place < faults->places.count && faults->places.items[place].component == c; place++)
            buffer_printf(&out->text, " | %u", faults->places.items[place].fault);
        buffer_append_char(&out->text, '\n');
    }
    buffer_append_text(&out->text, "\n#matrix\n");
    return spectrum_each_test(spectrum, put_tcm_row, out, out->error);
}

static culprit_status write_faults(struct output *out)
{
    const struct faults *faults = &out->spectrum->faults;
    struct span last_name = span_of(""), last_id = span_of("");
    for (size_t i = 0; i < faults->components.count; i++) {
        char spare[SPARE_NAME_BYTES];
        const uint32_t component = faults->components.items[i];
        const struct span id = names_span(&faults->ids, i);
        const struct span name = component == NO_INDEX
                                     ? names_span(&faults->names, i)
                                     : spectrum_component_label(out->spectrum, component, spare);
        /* One line marks every component of its name. */
        if (name.data != spare && span_equal(name, last_name) && span_equal(id, last_id))
            continue;
        TRY(put_name(out, name, id.size ? "\r\n" : "\r\n\t"));
        buffer_append_text(&out->text, id.size ? "\t" : "");
        TRY(put_name(out, id, "\r\n\t"));
        buffer_append_char(&out->text, '\n');
        last_name = name.data == spare ? span_of("") : name;
        last_id = id;
    }
    return CULPRIT_OK;
}

/* A message may hold a diff, whose "--- " must not pass for the start of another failure. */
static culprit_status write_failures(struct output *out)
{
    const struct names *failures = &out->spectrum->failures;
    for (size_t i = 0; i < names_count(failures); i += 2) {
        buffer_append_text(&out->text, "--- ");
        TRY(put_name(out, names_span(failures, i), "\r\n"));
        buffer_append_char(&out->text, '\n');
        for (struct span rest = names_span(failures, i + 1); rest.size;) {
            const struct span line = span_next_field(&rest, '\n');
            buffer_printf(&out->text, "%s%.*s\n", span_starts_with(line, "--- ") ? " " : "",
                          (int)line.size, line.data);
        }
    }
    return CULPRIT_OK;
}

static culprit_status write_measurements(struct output *out)
{
    measurements_put(&out->text, &out->spectrum->measurements);
    return CULPRIT_OK;
}

static culprit_status write_source_lines(struct output *out)
{
    if (out->spectrum->source_lines)
        buffer_printf(&out->text, "%" PRIu64 "\n", out->spectrum->source_lines);
    return CULPRIT_OK;
}

static culprit_status write_locations(struct output *out)
{
    for (size_t c = 0; c < out->spectrum->locations.count; c++) {
        const struct source_location where = spectrum_locate(out->spectrum, c, NULL);
        buffer_printf(&out->text, "%u\t", where.line);
        TRY(put_name(out, where.file, "\r\n\t"));
        buffer_append_char(&out->text, '\t');
        TRY(put_name(out, where.function, "\r\n"));
        buffer_append_char(&out->text, '\n');
    }
    return CULPRIT_OK;
}

static culprit_status put_line_if_any(struct output *out, struct span text)
{
    TRY(put_name(out, text, "\r\n"));
    buffer_append_text(&out->text, text.size ? "\n" : "");
    return CULPRIT_OK;
}

static culprit_status write_program(struct output *out)
{
    const struct span program = span_of(out->spectrum->program);
    const struct span implied = program_of_version(span_of(out->spectrum->name), span_of(""));
    return span_equal(program, implied) ? CULPRIT_OK : put_line_if_any(out, program);
}

static culprit_status write_criterion(struct output *out)
{
    return put_line_if_any(out, span_of(out->spectrum->criterion));
}

#define IN(format) (1u << (format))
#define IN_ALL (~0u)

/* A file for which nothing is written is not made. */
static const struct {
    const char *name;
    unsigned formats;
    culprit_status (*write)(struct output *out);
} files[] = {
    {"matrix", IN(EXPORT_TEXT), write_matrix},
    {"spectra", IN(EXPORT_TEXT), write_spectra},
    {"tests", IN(EXPORT_TEXT), write_tests},
    {"matrix.txt", IN(EXPORT_GZOLTAR), write_matrix},
    {"spectra.csv", IN(EXPORT_GZOLTAR), write_spectra_csv},
    {"tests.csv", IN(EXPORT_GZOLTAR), write_tests_csv},
    {"coverage.tcm", IN(EXPORT_TCM), write_tcm},
    {"faults", IN_ALL, write_faults},
    {"failures", IN_ALL, write_failures},
    {"line_measurements", IN_ALL, write_measurements},
    {"source_lines", IN_ALL, write_source_lines},
    {"source_locations", IN_ALL, write_locations},
    {"program_name", IN_ALL, write_program},
    {"criterion", IN_ALL, write_criterion},
};

const char *text_form_file(size_t index)
{
    return index < COUNT_OF(files) ? files[index].name : NULL;
}

culprit_status text_form_write(const culprit_spectrum *spectrum, enum export_format format,
                               const char *folder, culprit_error *error)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!(files[i].formats & IN(format)))
            continue;
        SCOPED_FREE char *path = text_printf("%s/%s", folder, files[i].name);
        TRY_MEMORY(path, error);
        struct output out = {spectrum, path, -1, {0}, error};
        culprit_status status = files[i].write(&out);
        if (status == CULPRIT_OK)
            status = flush_over(&out, 0);
        if (out.descriptor >= 0 && close(out.descriptor) != 0 && status == CULPRIT_OK)
            status = fail_system(error, "write", path);
        buffer_release(&out.text);
        TRY(status);
    }
    return CULPRIT_OK;
}
