#include "engine/rank/metrics.h"
#include "engine/spectrum/rows.h"
#include "io/report/diagnosis.h"
#include "io/write/workbook.h"

#include <stdio.h>

static void put_suspect(struct workbook *book, struct standing standing)
{
    const culprit_tally tally = standing.tally;
    const double figures[] = {standing.score,   standing.tie->start + 1.0, standing.tie->end,
                              (double)tally.ef, (double)tally.ep,          (double)tally.nf,
                              (double)tally.np};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        workbook_number(book, figures[i]);
}

static void put_ranking(struct workbook *book, const struct diagnosis *diagnosis)
{
    char spare[SPARE_NAME_BYTES];
    workbook_begin_sheet(book, "Ranking");
    const char *note_title = diagnosis->techniques->method->note_title;
    char titles[128];
    snprintf(titles, sizeof titles,
             "formula:14 component:40 score best_rank worst_rank ef ep nf np source:80%s%s%s",
             note_title ? " " : "", note_title ? note_title : "", note_title ? ":80" : "");
    workbook_titles(book, titles);
    for (size_t i = 0; i < diagnosis->technique_count; i++) {
        const struct shaded_ranking *shaded = diagnosis_ranking(diagnosis, i, diagnosis->dedup);
        for (size_t position = 0; position < shaded->ranking->size; position++) {
            const uint32_t component = shaded->ranking->order[position].component;
            const struct standing standing = standing_of(shaded, component);
            const struct spot *spot = &diagnosis->spots[component];
            workbook_text(book, span_of(diagnosis->techniques[i].name));
            workbook_style(book, standing.heat, false);
            workbook_text(book, spectrum_component_label(diagnosis->spectrum, component, spare));
            workbook_style(book, -1, false);
            put_suspect(book, standing);
            workbook_style(book, -1, true);
            workbook_text(
                book, spot->file == NO_INDEX
                          ? span_of("")
                          : span_trim(source_file_line(&diagnosis->sources.files.items[spot->file],
                                                       spot->line)));
            workbook_style(book, -1, false);
            if (shaded->notes.of_component)
                workbook_text(book, notes_at(&shaded->notes, component));
            workbook_end_row(book);
        }
    }
}

/* By the first formula. A line with several components shows its best. */
static culprit_status put_source(struct workbook *book, const struct diagnosis *diagnosis,
                                 culprit_error *error)
{
    const struct sources *sources = &diagnosis->sources;
    const struct shaded_ranking *shaded = diagnosis_ranking(diagnosis, 0, diagnosis->dedup);
    SCOPED_FREE size_t *first_line = allocate_zeroed(sources->files.count + 1, sizeof *first_line);
    TRY_MEMORY(first_line, error);
    for (size_t i = 0; i < sources->files.count; i++)
        first_line[i + 1] = first_line[i] + sources->files.items[i].line_starts.count;
    SCOPED_FREE uint32_t *best = allocate(first_line[sources->files.count], sizeof *best);
    TRY_MEMORY(best, error);
    memset(best, 0xff, first_line[sources->files.count] * sizeof *best);
    for (size_t position = shaded->ranking->size; position-- > 0;) {
        const struct spot *spot = &diagnosis->spots[shaded->ranking->order[position].component];
        if (spot->file != NO_INDEX && spot->line &&
            spot->line <= sources->files.items[spot->file].line_starts.count)
            best[first_line[spot->file] + spot->line - 1] =
                shaded->ranking->order[position].component;
    }
    workbook_begin_sheet(book, "Source");
    workbook_titles(book, "file:24 line:7 source:90 score best_rank worst_rank ef ep nf np");
    for (size_t i = 0; i < sources->files.count; i++) {
        for (size_t line = 1; line <= sources->files.items[i].line_starts.count; line++) {
            const uint32_t component = best[first_line[i] + line - 1];
            workbook_text(book, names_span(&sources->names.names, i));
            workbook_number(book, (double)line);
            workbook_style(book, component == NO_INDEX ? -1 : standing_of(shaded, component).heat,
                           true);
            workbook_text(book, source_file_line(&sources->files.items[i], line));
            workbook_style(book, -1, false);
            if (component != NO_INDEX)
                put_suspect(book, standing_of(shaded, component));
            workbook_end_row(book);
        }
    }
    return CULPRIT_OK;
}

struct test_sheet {
    struct workbook *book;
    const culprit_spectrum *spectrum;
};

static culprit_status put_test(void *data, uint32_t test, const uint64_t *row, culprit_error *error)
{
    (void)error;
    const struct test_sheet *sheet = data;
    char spare[SPARE_NAME_BYTES];
    uint64_t ran = 0;
    for (size_t w = 0; w < words_for(sheet->spectrum->components); w++)
        ran += (uint64_t)__builtin_popcountll(row[w]);
    const bool failed = sheet->spectrum->test_failed.items[test];
    workbook_text(sheet->book, spectrum_test_label(sheet->spectrum, test, spare));
    workbook_style(sheet->book, failed ? 1 : -1, false);
    workbook_text(sheet->book, span_of(failed ? "fail" : "pass"));
    workbook_style(sheet->book, -1, false);
    workbook_number(sheet->book, (double)ran);
    workbook_number(sheet->book, sheet->spectrum->test_rows.items[test] + 1.0);
    workbook_end_row(sheet->book);
    return CULPRIT_OK;
}

static void put_metrics(struct workbook *book, const struct diagnosis *diagnosis)
{
    static const enum metric shown[] = {METRIC_BEST_RANK, METRIC_WORST_RANK, METRIC_EXPECTED_RANK,
                                        METRIC_EXAM_BEST, METRIC_EXAM_WORST, METRIC_RCC};
    const culprit_spectrum *spectrum = diagnosis->spectrum;
    workbook_begin_sheet(book, "Metrics");
    workbook_titles(book, "formula:14 dedup failing passing components:12 best_rank worst_rank "
                          "expected_rank:14 exam_best exam_worst rcc");
    for (size_t i = 0; i < 2 * diagnosis->technique_count; i += 2 / diagnosis->dedups) {
        const culprit_counts *counts = diagnosis->counts[i % 2];
        workbook_text(book, span_of(diagnosis->techniques[i / 2].name));
        workbook_text(book, span_of(i % 2 ? "distinct" : "none"));
        workbook_number(book, counts->failing);
        workbook_number(book, counts->passing);
        workbook_number(book, spectrum->components);
        if (outcome_of(spectrum) == CULPRIT_RANKED) {
            struct metrics metrics;
            metrics_of(&metrics, &diagnosis->rankings[i].placement, diagnosis->lines);
            for (size_t m = 0; m < COUNT_OF(shown); m++)
                workbook_number(book, metrics.values[shown[m]]);
        }
        workbook_end_row(book);
    }
}

culprit_status write_version_workbook(const char *path, const struct diagnosis *diagnosis,
                                      culprit_error *error)
{
    const culprit_spectrum *spectrum = diagnosis->spectrum;
    SCOPED(workbook_drop) struct workbook *book = NULL;
    TRY(workbook_check_rows(
        path, MAX((uint64_t)spectrum->components * diagnosis->technique_count, spectrum->tests),
        error));
    TRY(workbook_create(&book, path, error));
    put_ranking(book, diagnosis);
    TRY(put_source(book, diagnosis, error));
    workbook_begin_sheet(book, "Tests");
    workbook_titles(book, "test:50 verdict components_run:16 distinct_row:14");
    TRY(spectrum_each_test(spectrum, put_test, &(struct test_sheet){book, spectrum}, error));
    put_metrics(book, diagnosis);
    return workbook_commit(book, error);
}
