/* The builder's public face: it checks each argument and copies it in. */
#include "engine/runtime/parallel.h"
#include "engine/spectrum/builder.h"
#include "engine/spectrum/limits.h"

static culprit_status check_unspent(culprit_builder *builder, culprit_error *error)
{
    return builder_spectrum(builder) ? CULPRIT_OK
                                     : fail_argument(error, "the builder has already finished");
}

static culprit_status check_lengths(const char *a, const char *b, culprit_error *error)
{
    if (span_of(a).size > NAME_BYTES_MAX || span_of(b).size > NAME_BYTES_MAX)
        return fail_argument(error, "a name is longer than the limit of %zu bytes", NAME_BYTES_MAX);
    return CULPRIT_OK;
}

static bool replace_text(char **text, const char *replacement)
{
    free(*text);
    *text = replacement ? span_copy(span_of(replacement)) : NULL;
    return *text || !replacement;
}

culprit_status culprit_builder_describe(culprit_builder *builder, const char *program,
                                        const char *criterion, uint64_t source_lines,
                                        culprit_error *error)
{
    TRY_GIVEN(builder, error);
    TRY(check_unspent(builder, error));
    TRY(check_lengths(program, criterion, error));
    culprit_spectrum *spectrum = builder_spectrum(builder);
    spectrum->source_lines = source_lines;
    TRY_MEMORY(replace_text(&spectrum->program, program) &&
                   replace_text(&spectrum->criterion, criterion),
               error);
    return CULPRIT_OK;
}

culprit_status culprit_builder_add_component(culprit_builder *builder, const char *name,
                                             const char *file, const char *function, uint32_t line,
                                             culprit_error *error)
{
    TRY_GIVEN(builder, error);
    TRY(check_unspent(builder, error));
    TRY(check_lengths(name, NULL, error));
    TRY(check_lengths(file, function, error));
    culprit_spectrum *spectrum = builder_spectrum(builder);
    if (!name || !*name)
        return fail_argument(error, "a component's name is empty");
    if (names_count(&spectrum->component_names) == spectrum->components)
        return fail_argument(error, "all %u components have names already", spectrum->components);
    TRY(add_checked_name(&spectrum->component_names, span_of(name), error));
    const struct source_location where = {span_of(file), span_of(function), line};
    return builder_add_location(builder, where, error);
}

static culprit_status name_test(culprit_spectrum *spectrum, size_t test, const char *name,
                                culprit_error *error)
{
    TRY(check_lengths(name, NULL, error));
    if (names_count(&spectrum->test_names) != (name ? test : 0) || (name && !*name))
        return fail_argument(error, "test %zu: name all tests or none", test + 1);
    return name ? add_checked_name(&spectrum->test_names, span_of(name), error) : CULPRIT_OK;
}

culprit_status culprit_builder_add_test(culprit_builder *builder, const char *name,
                                        const uint8_t *coverage, bool failed, culprit_error *error)
{
    TRY_GIVEN(builder, error);
    TRY(check_unspent(builder, error));
    culprit_spectrum *spectrum = builder_spectrum(builder);
    if (spectrum->components)
        TRY_GIVEN(coverage, error);
    TRY(name_test(spectrum, spectrum->tests, name, error));

    struct draft *draft;
    size_t count;
    TRY(builder_lend(builder, 1, &draft, &count, error));
    const size_t components = spectrum->components, words = words_for(components);
    if (words) {
        draft->bits[words - 1] = 0;
        memcpy(draft->bits, coverage, divide_up(components, 8));
        draft->bits[words - 1] &= UINT64_MAX >> (64 * words - components);
    }
    draft_seal(builder, draft, failed);
    return builder_commit(builder, 1, error);
}

struct packing {
    culprit_builder *builder;
    struct draft *drafts;
    size_t count;
    const uint8_t *cells;
    const bool *failed;
};

enum { ROWS_PER_TASK = 16 };

static culprit_status pack_rows(void *data, size_t task, unsigned worker, culprit_error *error)
{
    (void)worker, (void)error;
    const struct packing *job = data;
    const culprit_spectrum *spectrum = builder_spectrum(job->builder);
    for (size_t i = task * ROWS_PER_TASK; i < MIN((task + 1) * ROWS_PER_TASK, job->count); i++) {
        spectrum->context->kernel->pack_cells(job->cells + i * spectrum->components,
                                              spectrum->components, job->drafts[i].bits);
        draft_seal(job->builder, &job->drafts[i], job->failed[i]);
    }
    return CULPRIT_OK;
}

culprit_status culprit_builder_add_tests(culprit_builder *builder, const char *const *names,
                                         const uint8_t *cells, const bool *failed, size_t count,
                                         culprit_error *error)
{
    TRY_GIVEN(builder, error);
    TRY_GIVEN(cells, error);
    TRY_GIVEN(failed, error);
    TRY(check_unspent(builder, error));
    culprit_spectrum *spectrum = builder_spectrum(builder);
    /* All names are checked before any is kept, so that a refusal leaves the builder as it was. */
    for (size_t i = 0; names && i < count; i++) {
        TRY(check_lengths(names[i], NULL, error));
        if (!span_of(names[i]).size)
            return fail_argument(error, "test %zu: name all tests or none",
                                 spectrum->tests + i + 1);
    }
    for (size_t i = 0; i < count; i++)
        TRY(name_test(spectrum, spectrum->tests + i, names ? names[i] : NULL, error));

    context_expect_cells(spectrum->context, (uint64_t)count * spectrum->components);
    for (size_t first = 0; first < count;) {
        struct packing job = {.builder = builder,
                              .cells = cells + first * spectrum->components,
                              .failed = failed + first};
        TRY(builder_lend(builder, count - first, &job.drafts, &job.count, error));
        TRY(parallel_run(spectrum->context, divide_up(job.count, ROWS_PER_TASK), pack_rows, &job,
                         error));
        TRY(builder_commit(builder, job.count, error));
        first += job.count;
    }
    return CULPRIT_OK;
}

culprit_status culprit_builder_add_fault(culprit_builder *builder, size_t component,
                                         const char *name, const char *id, culprit_error *error)
{
    TRY_GIVEN(builder, error);
    TRY(check_unspent(builder, error));
    TRY(check_lengths(name, id, error));
    culprit_spectrum *spectrum = builder_spectrum(builder);
    const bool outside = component == CULPRIT_NO_COMPONENT;
    if (outside && (!name || !*name))
        return fail_argument(error, "a fault outside the spectrum needs a name");
    if (!outside && component >= spectrum->components)
        return fail_argument(error, "there is no component %zu among %u", component,
                             spectrum->components);
    return faults_add(&spectrum->faults, outside ? NO_INDEX : (uint32_t)component, span_of(name),
                      span_of(id), error);
}
