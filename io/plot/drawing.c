#include "io/plot/drawing.h"

#include "base/printable.h"

#include <math.h>

void drawing_release(struct drawing *drawing)
{
    free(drawing->shapes.items);
    free(drawing->points.items);
    names_release(&drawing->texts);
}

static void begin_shape(struct drawing *drawing, struct shape shape, struct point at)
{
    shape.first = drawing->points.count;
    drawing->failed |= !vector_push(&drawing->shapes, shape);
    draw_to(drawing, at.x, at.y);
}

void draw_from(struct drawing *drawing, struct pen pen, double x, double y)
{
    begin_shape(drawing, (struct shape){.pen = pen}, (struct point){x, y});
}

void draw_to(struct drawing *drawing, double x, double y)
{
    drawing->failed |= !vector_push(&drawing->points, (struct point){x, y});
    if (!drawing->failed)
        drawing->shapes.items[drawing->shapes.count - 1].count++;
}

void draw_line(struct drawing *drawing, struct pen pen, struct point from, struct point to)
{
    draw_from(drawing, pen, from.x, from.y);
    draw_to(drawing, to.x, to.y);
}

void draw_box(struct drawing *drawing, struct pen pen, struct point corner, struct point opposite)
{
    draw_from(drawing, pen, corner.x, corner.y);
    draw_to(drawing, opposite.x, corner.y);
    draw_to(drawing, opposite.x, opposite.y);
    draw_to(drawing, corner.x, opposite.y);
    draw_to(drawing, corner.x, corner.y);
}

void draw_circle(struct drawing *drawing, struct pen pen, struct point centre, double radius)
{
    enum { SIDES = 24 };
    draw_from(drawing, pen, centre.x + radius, centre.y);
    for (int side = 1; side <= SIDES; side++) {
        const double angle = 2 * M_PI * side / SIDES;
        draw_to(drawing, centre.x + radius * cos(angle), centre.y + radius * sin(angle));
    }
}

void draw_text(struct drawing *drawing, struct point at, enum anchor anchor, double angle,
               struct span text)
{
    SCOPED_BUFFER(printable);
    escape_for_terminal(&printable, text);
    const struct shape shape = {
        .is_text = true, .text = names_count(&drawing->texts), .anchor = anchor, .angle = angle};
    drawing->failed |= printable.failed || !names_add(&drawing->texts, buffer_span(&printable));
    begin_shape(drawing, shape, at);
}

double text_width(struct span text)
{
    SCOPED_BUFFER(printable);
    escape_for_terminal(&printable, text);
    return 0.62 * FONT_SIZE * (double)display_width(buffer_span(&printable));
}
