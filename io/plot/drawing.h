/* A figure as paths and texts, which is then written as SVG or PDF. Lengths are in points, from the
 * top left corner. */
#pragma once

#include "base/names.h"

#define FONT_SIZE 9.0

struct point {
    double x, y;
};

enum { DASHES_MAX = 4 };

/* All zeros draw a thin black line. */
struct pen {
    uint32_t colour; /* as 0xrrggbb */
    bool fills;
    double width;
    double dashes[DASHES_MAX]; /* on and off in turn, up to the first 0 */
};

enum anchor { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END };

struct shape {
    struct pen pen;
    size_t first, count; /* of its points */

    /* A text has one point, which is halfway up its letters. */
    bool is_text;
    size_t text;
    enum anchor anchor;
    double angle; /* in degrees, anticlockwise */
};

/* Running out of memory is sticky, as for a buffer. */
struct drawing {
    double width, height;
    VECTOR(struct shape) shapes;
    VECTOR(struct point) points;
    struct names texts; /* all printable UTF-8 */
    bool failed;
};

void drawing_release(struct drawing *drawing);

#define SCOPED_DRAWING(name) SCOPED(drawing_release) struct drawing name = {0}

void draw_from(struct drawing *drawing, struct pen pen, double x, double y);
void draw_to(struct drawing *drawing, double x, double y);
void draw_line(struct drawing *drawing, struct pen pen, struct point from, struct point to);
void draw_box(struct drawing *drawing, struct pen pen, struct point corner, struct point opposite);
void draw_circle(struct drawing *drawing, struct pen pen, struct point centre, double radius);
void draw_text(struct drawing *drawing, struct point at, enum anchor anchor, double angle,
               struct span text);

/* A guess that is wide enough for the usual sans-serif fonts. */
double text_width(struct span text);

static inline double pen_width(const struct pen *pen)
{
    return pen->width > 0 ? pen->width : 0.6;
}

/* How far below its point a text's baseline is. */
#define BASELINE_DROP (0.35 * FONT_SIZE)
