#include "io/write/workbook.h"

#include "base/library.h"
#include "base/system.h"
#include "io/write/escape.h"

#include <math.h>
#include <xlsxwriter.h>

enum { SHADES = 16 };

/* clang-format off */
#define XLSXWRITER_FUNCTIONS(X) \
    X(format_set_bg_color) X(format_set_bold) X(format_set_bottom) \
    X(format_set_font_name) X(lxw_strerror) X(workbook_add_format) \
    X(workbook_add_worksheet) X(workbook_close) X(workbook_new_opt) \
    X(worksheet_freeze_panes) X(worksheet_set_column) X(worksheet_write_number) \
    X(worksheet_write_string)
/* clang-format on */

struct libxlsxwriter {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT */
    XLSXWRITER_FUNCTIONS(DECLARE)
};

static culprit_status load_libxlsxwriter(struct libxlsxwriter *out, culprit_error *error)
{
#define LIST(name) {#name, offsetof(struct libxlsxwriter, name)},
    static const struct library_function functions[] = {XLSXWRITER_FUNCTIONS(LIST)};
    return library_load(out, LIBXLSXWRITER_PATH, functions, COUNT_OF(functions),
                        "install libxlsxwriter, or write CSV or HTML", error);
}

struct workbook {
    struct publication publication;
    struct libxlsxwriter library;
    lxw_workbook *book;
    lxw_worksheet *sheet;
    lxw_format *header, *formats[SHADES + 1][2], *format;
    uint32_t row, column;
    bool is_too_large, keeps_controls;
    lxw_error failure;
    struct buffer visible, text;
};

static void note(struct workbook *book, lxw_error result)
{
    book->failure = book->failure ? book->failure : result;
}

static lxw_format *new_format(struct workbook *book, int shade, bool is_code)
{
    lxw_format *format = book->library.workbook_add_format(book->book);
    if (!format) {
        note(book, LXW_ERROR_MEMORY_MALLOC_FAILED);
        return NULL;
    }
    /* Light enough at both ends for black text. */
    if (shade)
        book->library.format_set_bg_color(
            format, (lxw_color_t)(0xff0000 | (0xf4 - 0x74 * (shade - 1) / (SHADES - 1)) << 8 |
                                  (0xb0 - 0x38 * (shade - 1) / (SHADES - 1))));
    if (is_code)
        book->library.format_set_font_name(format, "Consolas");
    return format;
}

culprit_status workbook_check_rows(const char *path, uint64_t rows, culprit_error *error)
{
    if (rows >= EXCEL_ROWS)
        return fail_limit(error,
                          "%s would pass Excel's limit of %d rows or %d columns; choose fewer "
                          "formulas or components, or write CSV",
                          path, EXCEL_ROWS, EXCEL_COLUMNS);
    return CULPRIT_OK;
}

culprit_status workbook_create(struct workbook **out, const char *path, culprit_error *error)
{
    SCOPED(workbook_drop) struct workbook *book = allocate_zeroed(1, sizeof *book);
    TRY_MEMORY(book, error);
    book->publication = PUBLICATION_INIT;
    TRY(load_libxlsxwriter(&book->library, error));
    TRY(publication_begin(&book->publication, path, error));
    lxw_workbook_options options = {.constant_memory = LXW_TRUE,
                                    .tmpdir = (char *)temporary_folder()};
    book->book = book->library.workbook_new_opt(book->publication.partial_path, &options);
    TRY_MEMORY(book->book, error);
    book->header = new_format(book, 0, false);
    TRY_MEMORY(book->header, error);
    book->library.format_set_bold(book->header);
    book->library.format_set_bottom(book->header, LXW_BORDER_THIN);
    *out = TAKE(book);
    return CULPRIT_OK;
}

void workbook_keep_controls(struct workbook *book)
{
    book->keeps_controls = true;
}

void workbook_begin_sheet(struct workbook *book, const char *name)
{
    book->row = book->column = 0;
    if ((book->sheet = book->library.workbook_add_worksheet(book->book, name)))
        book->library.worksheet_freeze_panes(book->sheet, 1, 0);
    else
        note(book, LXW_ERROR_CREATING_TMPFILE);
}

static bool has_room(struct workbook *book)
{
    book->is_too_large |= book->row >= EXCEL_ROWS || book->column >= EXCEL_COLUMNS;
    return !book->is_too_large && !book->failure;
}

void workbook_text(struct workbook *book, struct span text)
{
    static const char cut[] = "... (cut at Excel's limit)";
    if (!book->keeps_controls) {
        book->visible.size = 0;
        escape_lines(&book->visible, text);
        text = buffer_span(&book->visible);
    }
    book->text.size = 0;
    escape_for_xlsx(&book->text, text);
    if (book->text.size > EXCEL_CELL_BYTES) {
        for (book->text.size = EXCEL_CELL_BYTES - sizeof cut;
             (book->text.data[book->text.size] & 0xc0) == 0x80;)
            book->text.size--;
        buffer_append_text(&book->text, cut);
    }
    if (has_room(book))
        note(book,
             book->library.worksheet_write_string(book->sheet, book->row, (lxw_col_t)book->column,
                                                  buffer_text(&book->text), book->format));
    book->column++;
}

void workbook_title(struct workbook *book, struct span title, double width)
{
    if (has_room(book))
        note(book, book->library.worksheet_set_column(book->sheet, (lxw_col_t)book->column,
                                                      (lxw_col_t)book->column, width, NULL));
    book->format = book->header;
    workbook_text(book, title);
}

void workbook_titles(struct workbook *book, const char *titles)
{
    for (struct span rest = span_of(titles); rest.size;) {
        struct span title = span_next_field(&rest, ' '), digits;
        uint64_t width = 11;
        if (span_split(title, ':', &title, &digits))
            span_to_number(digits, &width);
        workbook_title(book, title, (double)width);
    }
    workbook_end_row(book);
}

void workbook_number(struct workbook *book, double value)
{
    if (!isfinite(value)) {
        workbook_text(book, span_of(isnan(value) ? "" : value > 0 ? "inf" : "-inf"));
        return;
    }
    if (has_room(book))
        note(book, book->library.worksheet_write_number(
                       book->sheet, book->row, (lxw_col_t)book->column, value, book->format));
    book->column++;
}

void workbook_style(struct workbook *book, double heat, bool is_code)
{
    const int shade = heat < 0 ? 0 : 1 + (int)(MIN(heat, 1) * (SHADES - 1) + 0.5);
    lxw_format **format = &book->formats[shade][is_code];
    book->format = *format = *format ? *format : new_format(book, shade, is_code);
}

void workbook_end_row(struct workbook *book)
{
    book->row++;
    book->column = 0;
    book->format = NULL;
}

culprit_status workbook_commit(struct workbook *book, culprit_error *error)
{
    const char *path = book->publication.path;
    TRY_MEMORY(!book->visible.failed && !book->text.failed, error);
    TRY(workbook_check_rows(path, book->is_too_large ? EXCEL_ROWS : 0, error));
    note(book, book->library.workbook_close(TAKE(book->book)));
    if (book->failure)
        return fail(error, CULPRIT_IO_FAILED, "cannot write %s: %s", path,
                    book->library.lxw_strerror(book->failure));
    return publication_commit(&book->publication, error);
}

void workbook_free(struct workbook *book)
{
    if (!book)
        return;
    if (book->book)
        book->library.workbook_close(book->book); /* nothing else closes its temporary files */
    publication_release(&book->publication);
    buffer_release(&book->visible);
    buffer_release(&book->text);
    free(book);
}
