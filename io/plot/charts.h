/* The kinds of plot. Each draws below what the drawing has, and widens it if it must. Series differ
 * in dashes or labels as well as in colour, so that they can be told apart in print. */
#pragma once

#include "io/plot/drawing.h"

enum { SERIES_COLOURS = 7 };

/* A name, some values, and the colour's number. */
struct chart_row {
    size_t colour;
    const double *values;
    size_t count;
    double value, other; /* for charts that have one or two for a row */
    bool is_marked;
};

struct chart {
    struct names names; /* of each row */
    VECTOR(struct chart_row) rows;
    struct names key; /* what each colour stands for; or none */
    const char *axis; /* its title */
    bool failed;
};

void chart_add(struct chart *chart, const char *name, struct chart_row row);
void chart_add_key(struct chart *chart, const char *name);
void chart_release(struct chart *chart);

#define SCOPED_CHART(name, title) SCOPED(chart_release) struct chart name = {.axis = (title)}

/* The percentage of each row's values that are at most x, for x from 0 to 100. */
void draw_curves(struct drawing *drawing, const struct chart *chart, const char *vertical_axis);

/* Quartiles. Whiskers reach the furthest value within 1.5 boxes. */
void draw_boxes(struct drawing *drawing, const struct chart *chart);

/* Of each `value`. */
void draw_bars(struct drawing *drawing, const struct chart *chart, int decimals);

/* A ring at each `value`, and a dot at each `other`. The key names those two. */
void draw_pairs(struct drawing *drawing, const struct chart *chart);

/* Each row has a value against each other row: its p, negative where the other is the better. */
void draw_contests(struct drawing *drawing, const struct chart *chart);

/* Each `value` is a mean rank, and the rows are in its order. A bar joins those that are closer
 * than the critical difference. */
void draw_mean_ranks(struct drawing *drawing, const struct chart *chart,
                     double critical_difference);

/* Lines of text, broken at spaces to the drawing's width. */
void draw_caption(struct drawing *drawing, struct span text);
