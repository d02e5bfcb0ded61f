#include "io/plot/pdf.h"

#include "base/library.h"

#include <cairo-pdf.h>
#include <math.h>

/* clang-format off */
#define CAIRO_FUNCTIONS(X) \
    X(create) X(destroy) X(fill) X(line_to) X(move_to) X(new_path) \
    X(pdf_surface_create_for_stream) X(restore) X(rotate) X(save) \
    X(select_font_face) X(set_dash) X(set_font_size) X(set_line_width) \
    X(set_source_rgb) X(show_text) X(status) X(status_to_string) X(stroke) \
    X(surface_destroy) X(surface_finish) X(surface_status) X(text_extents) \
    X(translate)
/* clang-format on */

struct libcairo {
#define DECLARE(name) __typeof__(cairo_##name) *name; /* NOLINT */
    CAIRO_FUNCTIONS(DECLARE)
};

static cairo_status_t append_bytes(void *out, const unsigned char *bytes, unsigned size)
{
    buffer_append(out, bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static void show_text(const struct libcairo *cairo, cairo_t *page, const struct shape *shape,
                      struct point at, const char *text)
{
    cairo_text_extents_t extents;
    cairo->text_extents(page, text, &extents);
    cairo->translate(page, at.x, at.y);
    cairo->rotate(page, -shape->angle * M_PI / 180);
    cairo->move_to(page, -extents.x_advance * (int)shape->anchor / 2, BASELINE_DROP);
    cairo->show_text(page, text);
}

static void show_path(const struct libcairo *cairo, cairo_t *page, const struct shape *shape,
                      const struct point *points)
{
    const struct pen *pen = &shape->pen;
    int dashes = 0;
    while (dashes < DASHES_MAX && pen->dashes[dashes] > 0)
        dashes++;
    cairo->set_dash(page, pen->dashes, dashes, 0);
    cairo->set_line_width(page, pen_width(pen));
    cairo->set_source_rgb(page, (pen->colour >> 16) / 255.0, (pen->colour >> 8 & 255) / 255.0,
                          (pen->colour & 255) / 255.0);
    cairo->new_path(page);
    for (size_t i = 0; i < shape->count; i++)
        cairo->line_to(page, points[i].x, points[i].y);
    (pen->fills ? cairo->fill : cairo->stroke)(page);
}

culprit_status put_pdf(struct buffer *out, const struct drawing *drawing, culprit_error *error)
{
#define LIST(name) {"cairo_" #name, offsetof(struct libcairo, name)},
    static const struct library_function functions[] = {CAIRO_FUNCTIONS(LIST)};
    struct libcairo cairo;
    TRY(library_load(&cairo, LIBCAIRO_PATH, functions, COUNT_OF(functions),
                     "install cairo, or write SVG", error));

    cairo_surface_t *surface =
        cairo.pdf_surface_create_for_stream(append_bytes, out, drawing->width, drawing->height);
    cairo_t *page = cairo.create(surface);
    cairo.select_font_face(page, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo.set_font_size(page, FONT_SIZE);
    for (size_t i = 0; i < drawing->shapes.count; i++) {
        const struct shape *shape = &drawing->shapes.items[i];
        const struct point *points = drawing->points.items + shape->first;
        cairo.save(page);
        if (shape->is_text)
            show_text(&cairo, page, shape, *points, names_at(&drawing->texts, shape->text));
        else
            show_path(&cairo, page, shape, points);
        cairo.restore(page);
    }
    cairo_status_t status = cairo.status(page);
    cairo.destroy(page);
    cairo.surface_finish(surface);
    status = status ? status : cairo.surface_status(surface);
    cairo.surface_destroy(surface);
    if (status)
        return fail(error, CULPRIT_IO_FAILED, "cannot make a PDF: %s; write SVG",
                    cairo.status_to_string(status));
    return CULPRIT_OK;
}
