#include "io/plot/charts.h"

#include "engine/statistics/statistics.h"
#include "io/write/number.h"

#include <math.h>

#define LINE_HEIGHT 13.0
#define PLOT_WIDTH 230.0
#define MARGIN 4.0

/* After Okabe and Ito, for colour-blind readers. */
static const struct pen series_pens[SERIES_COLOURS] = {
    {0x0072b2, .width = 1.2},
    {0xd55e00, .width = 1.2, {5, 2}},
    {0x009e73, .width = 1.2, {1.2, 1.8}},
    {0xcc79a7, .width = 1.2, {6, 2, 1.2, 2}},
    {0xe69f00, .width = 1.2, {3, 3}},
    {0x56b4e9, .width = 1.2, {9, 2}},
    {0x555555, .width = 1.2, {1.2, 4}},
};
static const struct pen ink = {0}, grid = {.colour = 0xdddddd};

static struct pen paint(size_t colour)
{
    return (struct pen){.colour = series_pens[colour % SERIES_COLOURS].colour, .fills = true};
}

void chart_add(struct chart *chart, const char *name, struct chart_row row)
{
    chart->failed |= !names_add(&chart->names, span_of(name)) || !vector_push(&chart->rows, row);
}

void chart_add_key(struct chart *chart, const char *name)
{
    chart->failed |= !names_add(&chart->key, span_of(name));
}

void chart_release(struct chart *chart)
{
    names_release(&chart->names);
    names_release(&chart->key);
    free(chart->rows.items);
}

static void label(struct drawing *drawing, double x, double y, enum anchor anchor, struct span text)
{
    draw_text(drawing, (struct point){x, y}, anchor, 0, text);
}

static void label_number(struct drawing *drawing, double x, double y, enum anchor anchor,
                         double value, int decimals)
{
    char digits[NUMBER_BYTES];
    print_rounded(digits, value, decimals);
    label(drawing, x, y, anchor, span_of(digits));
}

static double widest(const struct names *names)
{
    double width = 0;
    for (size_t i = 0; i < names_count(names); i++)
        width = MAX(width, text_width(names_span(names, i)));
    return width;
}

/* Takes the next line of the drawing, and returns its middle. */
static double next_line(struct drawing *drawing)
{
    drawing->height += LINE_HEIGHT;
    return drawing->height - LINE_HEIGHT / 2;
}

void draw_caption(struct drawing *drawing, struct span text)
{
    drawing->height += MARGIN;
    while (text.size) {
        struct span rest = text, line = span_next_field(&rest, ' ');
        for (text = rest; rest.size; text = rest) {
            const struct span word = span_next_field(&rest, ' ');
            const struct span longer = {line.data, (size_t)(word.data + word.size - line.data)};
            if (text_width(longer) > drawing->width)
                break;
            line = longer;
        }
        drawing->width = MAX(drawing->width, text_width(line));
        label(drawing, MARGIN, next_line(drawing), ANCHOR_START, line);
    }
}

/* Where the next entry of a key goes. Its sample is drawn around the point that is returned. */
static struct point add_key_entry(struct drawing *drawing, double *x, struct span name)
{
    const double sample = 24, width = sample + text_width(name) + 8;
    if (*x == 0 || *x + width > drawing->width) {
        next_line(drawing);
        *x = MARGIN;
    }
    const struct point at = {*x + sample / 2 - 2, drawing->height - LINE_HEIGHT / 2};
    label(drawing, *x + sample, at.y, ANCHOR_START, name);
    *x += width;
    drawing->width = MAX(drawing->width, *x);
    return at;
}

static void draw_swatch(struct drawing *drawing, struct pen pen, struct point at)
{
    draw_box(drawing, pen, (struct point){at.x - 6, at.y - 4}, (struct point){at.x + 6, at.y + 4});
}

static void draw_colour_key(struct drawing *drawing, const struct chart *chart)
{
    double x = 0;
    for (size_t i = 0; i < names_count(&chart->key); i++)
        draw_swatch(drawing, paint(i), add_key_entry(drawing, &x, names_span(&chart->key, i)));
}

/* A sorted copy. NULL if memory ran out. */
static double *sorted_values(struct drawing *drawing, const struct chart_row *row)
{
    double *sorted = allocate_copy(row->values, row->count, sizeof *sorted);
    drawing->failed |= !sorted;
    if (sorted)
        sort_doubles(sorted, row->count);
    return sorted;
}

void draw_curves(struct drawing *drawing, const struct chart *chart, const char *vertical_axis)
{
    const double left = 38, height = 150, bottom = 8 + height, right = left + PLOT_WIDTH;
    drawing->failed |= chart->failed;
    drawing->width = right + 14;
    for (int tick = 0; tick <= 100; tick += 20) {
        const double y = bottom - height * tick / 100;
        draw_line(drawing, tick ? grid : ink, (struct point){left, y}, (struct point){right, y});
        label_number(drawing, left - MARGIN, y, ANCHOR_END, tick, 0);
        label_number(drawing, left + PLOT_WIDTH * tick / 100, bottom + 8, ANCHOR_MIDDLE, tick, 0);
    }
    label(drawing, (left + right) / 2, bottom + 21, ANCHOR_MIDDLE, span_of(chart->axis));
    draw_text(drawing, (struct point){8, bottom - height / 2}, ANCHOR_MIDDLE, 90,
              span_of(vertical_axis));
    drawing->height = bottom + 30;
    double key_x = 0;
    for (size_t r = 0; r < chart->rows.count; r++) {
        const struct chart_row *row = &chart->rows.items[r];
        const struct pen pen = series_pens[r % SERIES_COLOURS];
        SCOPED_FREE double *sorted = sorted_values(drawing, row);
        double y = bottom;
        draw_from(drawing, pen, left, y);
        for (size_t i = 0; sorted && i < row->count && sorted[i] <= 100; i++) {
            if (i + 1 < row->count && sorted[i + 1] == sorted[i])
                continue;
            const double x = left + PLOT_WIDTH * sorted[i] / 100;
            draw_to(drawing, x, y);
            y = bottom - height * (double)(i + 1) / (double)row->count;
            draw_to(drawing, x, y);
        }
        draw_to(drawing, right, y);
        const struct point at = add_key_entry(drawing, &key_x, names_span(&chart->names, r));
        draw_line(drawing, pen, (struct point){at.x - 10, at.y}, (struct point){at.x + 10, at.y});
    }
}

/* The frame of a chart with a line for each row, and values along the bottom. */
struct row_frame {
    double left, scale;
};

static struct point place(struct row_frame frame, double value, size_t row, double lower)
{
    return (struct point){frame.left + frame.scale * value,
                          MARGIN + LINE_HEIGHT * ((double)row + 0.5) + lower};
}

static struct row_frame draw_row_frame(struct drawing *drawing, const struct chart *chart)
{
    double largest = 0;
    for (size_t r = 0; r < chart->rows.count; r++) {
        const struct chart_row *row = &chart->rows.items[r];
        largest = fmax(largest, fmax(row->value, row->other));
        for (size_t i = 0; i < row->count; i++)
            largest = fmax(largest, row->values[i]);
    }
    const double rough = (largest > 0 ? largest : 1) / 5, power = pow(10, floor(log10(rough)));
    double step = 10 * power;
    static const double factors[] = {5, 2, 1};
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        step = factors[i] * power >= rough ? factors[i] * power : step;
    const int steps = (int)MAX(ceil(largest / step), 1);
    const struct row_frame frame = {widest(&chart->names) + 2 * MARGIN,
                                    PLOT_WIDTH / (steps * step)};
    const double bottom = MARGIN + LINE_HEIGHT * (double)chart->rows.count;
    for (int tick = 0; tick <= steps; tick++) {
        const double x = place(frame, tick * step, 0, 0).x;
        draw_line(drawing, grid, (struct point){x, MARGIN}, (struct point){x, bottom});
        label_number(drawing, x, bottom + 8, ANCHOR_MIDDLE, tick * step,
                     (int)MAX(-floor(log10(step)), 0));
    }
    for (size_t r = 0; r < chart->rows.count; r++)
        label(drawing, frame.left - MARGIN, place(frame, 0, r, 0).y, ANCHOR_END,
              names_span(&chart->names, r));
    label(drawing, frame.left + PLOT_WIDTH / 2, bottom + 21, ANCHOR_MIDDLE, span_of(chart->axis));
    drawing->failed |= chart->failed;
    drawing->width = frame.left + PLOT_WIDTH + 36;
    drawing->height = bottom + 30;
    return frame;
}

static double quantile(const double *sorted, size_t count, double share)
{
    const double at = (double)(count - 1) * share, low = sorted[(size_t)at];
    return low + (sorted[(size_t)ceil(at)] - low) * (at - floor(at));
}

void draw_boxes(struct drawing *drawing, const struct chart *chart)
{
    const struct row_frame frame = draw_row_frame(drawing, chart);
    for (size_t r = 0; r < chart->rows.count; r++) {
        const struct chart_row *row = &chart->rows.items[r];
        SCOPED_FREE double *sorted = sorted_values(drawing, row);
        if (!sorted || !row->count || isnan(sorted[0]))
            continue;
        const double low = quantile(sorted, row->count, 0.25),
                     high = quantile(sorted, row->count, 0.75);
        const double median = quantile(sorted, row->count, 0.5), reach = 1.5 * (high - low);
        double least = low, most = high;
        for (size_t i = 0; i < row->count; i++) {
            if (sorted[i] >= low - reach && sorted[i] <= high + reach) {
                least = MIN(least, sorted[i]);
                most = MAX(most, sorted[i]);
            } else if (!i || sorted[i] != sorted[i - 1]) {
                draw_circle(drawing, ink, place(frame, sorted[i], r, 0), 1.5);
            }
        }
        draw_line(drawing, ink, place(frame, least, r, 0), place(frame, most, r, 0));
        draw_box(drawing, paint(row->colour), place(frame, low, r, -4), place(frame, high, r, 4));
        draw_line(drawing, (struct pen){.width = 1.4}, place(frame, median, r, -5),
                  place(frame, median, r, 5));
    }
    draw_colour_key(drawing, chart);
}

void draw_bars(struct drawing *drawing, const struct chart *chart, int decimals)
{
    const struct row_frame frame = draw_row_frame(drawing, chart);
    for (size_t r = 0; r < chart->rows.count; r++) {
        const struct chart_row *row = &chart->rows.items[r];
        if (isnan(row->value))
            continue;
        const struct point end = place(frame, row->value, r, 0);
        draw_box(drawing, paint(row->colour), place(frame, 0, r, -4),
                 place(frame, row->value, r, 4));
        label_number(drawing, end.x + MARGIN, end.y, ANCHOR_START, row->value, decimals);
    }
    draw_colour_key(drawing, chart);
}

void draw_pairs(struct drawing *drawing, const struct chart *chart)
{
    const struct pen ring = {.colour = series_pens[1].colour, .width = 1.2};
    const struct row_frame frame = draw_row_frame(drawing, chart);
    for (size_t r = 0; r < chart->rows.count; r++) {
        const struct chart_row *row = &chart->rows.items[r];
        const struct point end = place(frame, MAX(row->value, row->other), r, 1);
        draw_line(drawing, ink, place(frame, row->value, r, 0), place(frame, row->other, r, 0));
        draw_circle(drawing, ring, place(frame, row->value, r, 0), 3.5);
        draw_circle(drawing, paint(0), place(frame, row->other, r, 0), 2.3);
        if (row->is_marked)
            label(drawing, end.x + 7, end.y, ANCHOR_START, span_of("*"));
    }
    if (drawing->failed)
        return;
    double x = 0;
    draw_circle(drawing, ring, add_key_entry(drawing, &x, names_span(&chart->key, 0)), 3.5);
    draw_circle(drawing, paint(0), add_key_entry(drawing, &x, names_span(&chart->key, 1)), 2.3);
}

void draw_contests(struct drawing *drawing, const struct chart *chart)
{
    static const struct {
        uint32_t colour;
        const char *sign, *meaning;
    } shades[] = {
        {0x5fa8d3, "+", "row better, p < 0.001"},
        {0xbcdcee, "+", "row better, p < 0.05"},
        {0xe8965a, "\u2212", "row worse, p < 0.001"},
        {0xf6d3b8, "\u2212", "row worse, p < 0.05"},
        {0xeeeeee, "", "not significant"},
    };
    const double size = 16, edge = widest(&chart->names) + 2 * MARGIN;
    const size_t count = chart->rows.count;
    drawing->failed |= chart->failed;
    drawing->height = edge + size * (double)count + MARGIN;
    drawing->width = MAX(drawing->height, PLOT_WIDTH + 80);
    for (size_t r = 0; r < count; r++) {
        const double middle = edge + size * ((double)r + 0.5);
        label(drawing, edge - MARGIN, middle, ANCHOR_END, names_span(&chart->names, r));
        draw_text(drawing, (struct point){middle, edge - MARGIN}, ANCHOR_START, 90,
                  names_span(&chart->names, r));
        for (size_t c = 0; c < count; c++) {
            if (c == r)
                continue;
            const double p = fabs(chart->rows.items[r].values[c]), x = edge + size * (double)c;
            const size_t shade =
                p < 0.05 ? 2u * (signbit(chart->rows.items[r].values[c]) != 0) + (p >= 0.001) : 4;
            draw_box(drawing, (struct pen){.colour = shades[shade].colour, .fills = true},
                     (struct point){x, middle - size / 2},
                     (struct point){x + size - 1, middle + size / 2 - 1});
            label(drawing, x + size / 2 - 0.5, middle - 0.5, ANCHOR_MIDDLE,
                  span_of(shades[shade].sign));
        }
    }
    double x = 0;
    for (size_t i = 0; i < COUNT_OF(shades); i++)
        draw_swatch(drawing, (struct pen){.colour = shades[i].colour, .fills = true},
                    add_key_entry(drawing, &x, span_of(shades[i].meaning)));
}

/* Returns how far down the bars reach. */
static double draw_cliques(struct drawing *drawing, const struct chart *chart,
                           struct row_frame frame, double critical_difference, double y)
{
    const struct chart_row *rows = chart->rows.items;
    for (size_t first = 0, last = 0; first < chart->rows.count; first++) {
        const size_t before = last = MAX(last, first);
        while (last + 1 < chart->rows.count &&
               rows[last + 1].value - rows[first].value < critical_difference)
            last++;
        if (last == before)
            continue;
        y += 5;
        draw_line(drawing, (struct pen){.colour = series_pens[0].colour, .width = 2.5},
                  (struct point){place(frame, rows[first].value, 0, 0).x - 2, y},
                  (struct point){place(frame, rows[last].value, 0, 0).x + 2, y});
    }
    return y;
}

void draw_mean_ranks(struct drawing *drawing, const struct chart *chart, double critical_difference)
{
    const size_t count = chart->rows.count, half = (count + 1) / 2;
    const double left = widest(&chart->names) + 5 * MARGIN, axis = 42;
    const double scale = PLOT_WIDTH / MAX((double)count - 1, critical_difference);
    const struct row_frame frame = {left - scale, scale};
    const double right = place(frame, (double)count, 0, 0).x;
    drawing->failed |= chart->failed;
    drawing->width = 2 * left + PLOT_WIDTH;
    draw_line(drawing, (struct pen){.width = 1.4}, (struct point){left, 17},
              (struct point){left + scale * critical_difference, 17});
    label(drawing, left, 8, ANCHOR_START, span_of("critical difference"));
    draw_line(drawing, ink, (struct point){left, axis}, (struct point){right, axis});
    for (size_t rank = 1; rank <= count; rank += divide_up(count, 14)) {
        const double x = place(frame, (double)rank, 0, 0).x;
        draw_line(drawing, ink, (struct point){x, axis - 4}, (struct point){x, axis});
        label_number(drawing, x, axis - 11, ANCHOR_MIDDLE, (double)rank, 0);
    }
    const double top = draw_cliques(drawing, chart, frame, critical_difference, axis + 2);
    for (size_t r = 0; r < count; r++) {
        const bool is_left = r < half;
        const double x = place(frame, chart->rows.items[r].value, 0, 0).x;
        const double y = top + LINE_HEIGHT * (double)(is_left ? r + 1 : count - r);
        draw_from(drawing, ink, x, axis);
        draw_to(drawing, x, y);
        draw_to(drawing, is_left ? left - 2 * MARGIN : right + 2 * MARGIN, y);
        label(drawing, is_left ? left - 3 * MARGIN : right + 3 * MARGIN, y,
              is_left ? ANCHOR_END : ANCHOR_START, names_span(&chart->names, r));
    }
    drawing->height = top + LINE_HEIGHT * ((double)half + 0.5);
}
