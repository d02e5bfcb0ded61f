#include "io/plot/file.h"

#include "base/paths.h"
#include "io/files/publish.h"
#include "io/plot/pdf.h"
#include "io/write/number.h"

#include <math.h>

static bool has_ending(const char *path, const char *ending)
{
    return span_is_caseless(span_of(path_ending(path)), ending);
}

culprit_status drawing_check_path(const char *path, culprit_error *error)
{
    if (!has_ending(path, ".svg") && !has_ending(path, ".pdf"))
        return fail_argument(error, "a plot's name must end in .svg or .pdf, and '%s' does not",
                             path);
    return CULPRIT_OK;
}

static void put_length(struct buffer *out, const char *before, double length)
{
    char digits[NUMBER_BYTES];
    print_rounded(digits, round(100 * length) / 100, 2);
    buffer_printf(out, "%s%s", before, digits);
}

static void put_svg_text(struct buffer *out, const struct shape *shape, struct point at,
                         struct span text)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    put_length(out, "<text transform=\"translate(", at.x);
    put_length(out, " ", at.y);
    put_length(out, ") rotate(", -shape->angle);
    put_length(out, ")\" y=\"", BASELINE_DROP);
    buffer_printf(out, "\" text-anchor=\"%s\">", anchors[shape->anchor]);
    for (size_t i = 0; i < text.size; i++) {
        if (is_one_of(text.data[i], "<>&"))
            buffer_printf(out, "&#%d;", text.data[i]);
        else
            buffer_append_char(out, text.data[i]);
    }
    buffer_append_text(out, "</text>\n");
}

static void put_svg_path(struct buffer *out, const struct shape *shape, const struct point *points)
{
    const struct pen *pen = &shape->pen;
    for (size_t i = 0; i < shape->count; i++) {
        put_length(out, i ? " " : "<path d=\"M", points[i].x);
        put_length(out, ",", points[i].y);
    }
    buffer_printf(out, pen->fills ? "\" fill=\"#%06x" : "\" fill=\"none\" stroke=\"#%06x",
                  pen->colour);
    put_length(out, "\" stroke-width=\"", pen_width(pen));
    for (size_t i = 0; i < DASHES_MAX && pen->dashes[i] > 0; i++)
        put_length(out, i ? " " : "\" stroke-dasharray=\"", pen->dashes[i]);
    buffer_append_text(out, "\"/>\n");
}

/* Its texts stay texts, so that they can be edited. */
static void put_svg(struct buffer *out, const struct drawing *drawing)
{
    const int width = (int)ceil(drawing->width), height = (int)ceil(drawing->height);
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%dpt\" height=\"%dpt\" "
                  "viewBox=\"0 0 %d %d\" "
                  "font-family=\"sans-serif\" font-size=\"%d\">\n<rect width=\"100%%\" "
                  "height=\"100%%\" fill=\"#fff\"/>\n",
                  width, height, width, height, (int)FONT_SIZE);
    for (size_t i = 0; i < drawing->shapes.count; i++) {
        const struct shape *shape = &drawing->shapes.items[i];
        const struct point *points = drawing->points.items + shape->first;
        if (shape->is_text)
            put_svg_text(out, shape, *points, names_span(&drawing->texts, shape->text));
        else
            put_svg_path(out, shape, points);
    }
    buffer_append_text(out, "</svg>\n");
}

culprit_status drawing_write(const char *path, const struct drawing *drawing, culprit_error *error)
{
    TRY_MEMORY(!drawing->failed, error);
    SCOPED_BUFFER(bytes);
    if (has_ending(path, ".pdf"))
        TRY(put_pdf(&bytes, drawing, error));
    else
        put_svg(&bytes, drawing);
    return publish_text(path, &bytes, error);
}
