#include "study/suites/page.h"

#include "io/report/page.h"

static void put_numbers(struct buffer *data, const char *key, const double *values, size_t count)
{
    json_open(data, key, '[');
    for (size_t i = 0; i < count; i++)
        page_number(data, NULL, values[i]);
    json_close(data, ']');
}

static void put_program(struct buffer *data, const struct criteria_study *study,
                        const struct program_study *program)
{
    static const char *const keys[FIGURES] = {"te", "fde", "pi"};
    const struct criterion_study *criteria = program->criteria.items;
    page_text(data, "name", span_of(program->name));
    json_open(data, "criteria", '[');
    for (size_t i = 0; i < program->criteria.count; i++) {
        json_open(data, NULL, '{');
        page_text(data, "name", span_of(criteria[i].name));
        page_number(data, "components", criteria[i].components);
        for (size_t figure = 0; figure < FIGURES; figure++)
            put_numbers(data, keys[figure], criteria[i].figures[figure], study->suite_count);
        put_numbers(data, "reach", criteria[i].reach,
                    program->criteria.count > CRITERIA_COMPARED_MAX ? 0 : program->criteria.count);
        json_close(data, '}');
    }
    json_close(data, ']');
    json_open(data, "operators", '[');
    for (uint32_t group = 0; group < names_count(&program->operators.names.names); group++) {
        size_t faults = 0;
        json_open(data, NULL, '{');
        page_text(data, "name", names_span(&program->operators.names.names, group));
        json_open(data, "detected", '[');
        for (size_t i = 0; i < program->criteria.count; i++)
            page_number(
                data, NULL,
                group_detection(study, program, &criteria[i], &program->operators, group, &faults));
        json_close(data, ']');
        page_number(data, "faults", (double)faults);
        json_close(data, '}');
    }
    json_close(data, ']');
}

culprit_status write_criteria_page(const char *path, const struct criteria_study *study,
                                   culprit_error *error)
{
    SCOPED_BUFFER(data);
    json_open(&data, NULL, '{');
    json_count(&data, "seed", study->seed);
    json_open(&data, "programs", '[');
    for (size_t i = 0; i < study->programs.count; i++) {
        json_open(&data, NULL, '{');
        put_program(&data, study, &study->programs.items[i]);
        json_close(&data, '}');
    }
    json_close(&data, ']');
    json_close(&data, '}');
    return page_write(path, PAGE_CRITERIA, &data, error);
}
