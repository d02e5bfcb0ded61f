/* What a collector has found out about some of the components, beyond their coverage. It takes a
 * run of the program to know, so stores keep it for the evidence method. */
#pragma once

#include "base/names.h"

enum measure {
    MEASURE_AGE,     /* how many other lines ran between its last run and a failure */
    MEASURE_CHANGED, /* 1 if it has changed since the tests passed */
    MEASURE_MUTANTS, /* how many of its mutants were tried */
    MEASURE_MENDED,  /* the largest share of the failing tests that one of those mended */
    MEASURE_REPAIR,  /* the score of the one that is most like a repair */
    MEASURES
};

/* Older lines have no age. */
enum { AGES = 64 };

/* Shares and scores are whole numbers of these. */
#define MILLIONTHS 1e6

struct measurement {
    enum measure measure;
    uint32_t component, value;
};

struct measurements {
    VECTOR(struct measurement) all;
    struct names notes; /* one for each, mostly empty */
};

MUST_CHECK bool measurements_add(struct measurements *measurements, struct measurement measurement,
                                 struct span note);
void measurements_release(struct measurements *measurements);

/* As text, each is a line: the measure, the component's number from 1, the value and the note, with
 * tabs between them. */
void measurements_put(struct buffer *out, const struct measurements *measurements);

/* Adds one such line. It fails if that is not about one of so many components. */
MUST_CHECK culprit_status measurements_parse_line(struct measurements *measurements,
                                                  struct span line, uint32_t components,
                                                  culprit_error *error);
