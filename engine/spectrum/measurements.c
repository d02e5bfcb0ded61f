#include "engine/spectrum/measurements.h"

#include "base/options.h"

#include <inttypes.h>

static const char measure_names[] = "age|changed|mutants|mended|repair";

bool measurements_add(struct measurements *measurements, struct measurement measurement,
                      struct span note)
{
    return names_add(&measurements->notes, note) && vector_push(&measurements->all, measurement);
}

void measurements_release(struct measurements *measurements)
{
    free(measurements->all.items);
    names_release(&measurements->notes);
    *measurements = (struct measurements){0};
}

void measurements_put(struct buffer *out, const struct measurements *measurements)
{
    for (size_t i = 0; i < measurements->all.count; i++) {
        const struct measurement *one = &measurements->all.items[i];
        buffer_printf(out, "%.*s\t%" PRIu32 "\t%" PRIu32,
                      SPAN_ARGS(choice_at(measure_names, one->measure)), one->component + 1,
                      one->value);
        const char *note = names_at(&measurements->notes, i);
        buffer_append_text(out, *note ? "\t" : "");
        for (; *note; note++)
            buffer_append_char(out, (char)(is_space(*note) ? ' ' : *note));
        buffer_append_char(out, '\n');
    }
}

culprit_status measurements_parse_line(struct measurements *measurements, struct span line,
                                       uint32_t components, culprit_error *error)
{
    const struct span name = span_trim(span_next_field(&line, '\t'));
    struct measurement one = {0};
    while (one.measure < MEASURES && !span_equal(name, choice_at(measure_names, one.measure)))
        one.measure++;
    uint64_t number, value;
    if (one.measure == MEASURES ||
        !span_to_number(span_trim(span_next_field(&line, '\t')), &number) ||
        !span_to_number(span_trim(span_next_field(&line, '\t')), &value) || !number ||
        number > components || value > UINT32_MAX || memchr(line.data, '\0', line.size))
        return fail_input(error,
                          "expected one of %s, a component's number from 1 to %" PRIu32
                          " and a whole number, with tabs between them",
                          measure_names, components);
    one.component = (uint32_t)number - 1;
    one.value = (uint32_t)value;
    TRY_MEMORY(measurements_add(measurements, one, span_trim(line)), error);
    return CULPRIT_OK;
}
