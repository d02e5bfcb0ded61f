#include "engine/rank/metrics.h"
#include "engine/rank/scorer.h"
#include "engine/spectrum/rows.h"
#include "io/report/diagnosis.h"
#include "io/write/workbook.h"

#include <math.h>

static void put_suspect(struct workbook *book, const struct shaded_ranking *shaded, uint32_t class)
{
    const culprit_tally tally = counts_class_tally(shaded->counts, class);
    const struct tie *tie = shaded->ranking->size
                                ? &shaded->ranking->ties.items[shaded->ranking->tie_of_class[class]]
                                : NULL;
    const double figures[] = {tie ? tie->score : NAN,
                              tie ? tie->start + 1.0 : NAN,
                              tie ? (double)tie->end : NAN,
                              (double)tally.ef,
                              (double)tally.ep,
                              (double)tally.nf,
                              (double)tally.np};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        workbook_number(book, figures[i]);
}

static void put_ranking(struct workbook *book, const struct diagnosis *diagnosis)
{
    char spare[SPARE_NAME_BYTES];
    workbook_begin_sheet(book, "Ranking");
    workbook_titles(book,
                    "formula:14 component:40 score best_rank worst_rank ef ep nf np source:80");
    for (size_t formula = 0; formula < diagnosis->formula_count; formula++) {
        const struct shaded_ranking *shaded =
            diagnosis_ranking(diagnosis, formula, diagnosis->dedup);
        for (size_t position = 0; position < shaded->ranking->size; position++) {
            const struct ranked suspect = shaded->ranking->order[position];
            const struct spot *spot = &diagnosis->spots[suspect.component];
            workbook_text(book, span_of(culprit_formula_name(diagnosis->formulas[formula])));
            workbook_style(book, heat_of_class(shaded, suspect.class), false);
            workbook_text(book,
                          spectrum_component_label(diagnosis->spectrum, suspect.component, spare));
            workbook_style(book, -1, false);
            put_suspect(book, shaded, suspect.class);
            workbook_style(book, -1, true);
            if (spot->file != NO_INDEX)
                workbook_text(book, span_trim(source_file_line(
                                        &diagnosis->sources.files.items[spot->file], spot->line)));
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
    SCOPED_FREE uint32_t *classes = allocate(first_line[sources->files.count], sizeof *classes);
    TRY_MEMORY(classes, error);
    memset(classes, 0xff, first_line[sources->files.count] * sizeof *classes);
    for (size_t position = shaded->ranking->size; position-- > 0;) {
        const struct spot *spot = &diagnosis->spots[shaded->ranking->order[position].component];
        if (spot->file != NO_INDEX && spot->line &&
            spot->line <= sources->files.items[spot->file].line_starts.count)
            classes[first_line[spot->file] + spot->line - 1] =
                shaded->ranking->order[position].class;
    }
    workbook_begin_sheet(book, "Source");
    workbook_titles(book, "file:24 line:7 source:90 score best_rank worst_rank ef ep nf np");
    for (size_t i = 0; i < sources->files.count; i++) {
        for (size_t line = 1; line <= sources->files.items[i].line_starts.count; line++) {
            const uint32_t class = classes[first_line[i] + line - 1];
            workbook_text(book, names_span(&sources->names.names, i));
            workbook_number(book, (double)line);
            workbook_style(book, class == NO_INDEX ? -1 : heat_of_class(shaded, class), true);
            workbook_text(book, source_file_line(&sources->files.items[i], line));
            workbook_style(book, -1, false);
            if (class != NO_INDEX)
                put_suspect(book, shaded, class);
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

static culprit_status put_metrics(struct workbook *book, const struct diagnosis *diagnosis,
                                  culprit_error *error)
{
    static const enum metric shown[] = {METRIC_BEST_RANK, METRIC_WORST_RANK, METRIC_EXPECTED_RANK,
                                        METRIC_EXAM_BEST, METRIC_EXAM_WORST, METRIC_RCC};
    const culprit_spectrum *spectrum = diagnosis->spectrum;
    SCOPED_SCORER(scorer);
    workbook_begin_sheet(book, "Metrics");
    workbook_titles(book, "formula:14 dedup failing passing components:12 best_rank worst_rank "
                          "expected_rank:14 exam_best exam_worst rcc");
    for (size_t i = 0; i < 2 * diagnosis->formula_count; i += 2 / diagnosis->dedups) {
        const culprit_counts *counts = diagnosis->counts[i % 2];
        workbook_text(book, span_of(culprit_formula_name(diagnosis->formulas[i / 2])));
        workbook_text(book, span_of(i % 2 ? "distinct" : "none"));
        workbook_number(book, counts->failing);
        workbook_number(book, counts->passing);
        workbook_number(book, spectrum->components);
        if (outcome_of(spectrum) == CULPRIT_RANKED) {
            struct placement placement;
            TRY(scorer_run(&scorer, counts, diagnosis->formulas[i / 2], error));
            TRY(place_faults(&placement, &scorer.scores, RANKS_COMPETITION, error));
            struct metrics metrics;
            metrics_of(&metrics, &placement, 1, diagnosis->lines);
            for (size_t m = 0; m < COUNT_OF(shown); m++)
                workbook_number(book, metrics.values[shown[m]]);
        }
        workbook_end_row(book);
    }
    return CULPRIT_OK;
}

culprit_status write_version_workbook(const char *path, const struct diagnosis *diagnosis,
                                      culprit_error *error)
{
    const culprit_spectrum *spectrum = diagnosis->spectrum;
    SCOPED(workbook_drop) struct workbook *book = NULL;
    TRY(workbook_check_rows(
        path, MAX((uint64_t)spectrum->components * diagnosis->formula_count, spectrum->tests),
        error));
    TRY(workbook_create(&book, path, error));
    put_ranking(book, diagnosis);
    TRY(put_source(book, diagnosis, error));
    workbook_begin_sheet(book, "Tests");
    workbook_titles(book, "test:50 verdict components_run:16 distinct_row:14");
    TRY(spectrum_each_test(spectrum, put_test, &(struct test_sheet){book, spectrum}, error));
    TRY(put_metrics(book, diagnosis, error));
    return workbook_commit(book, error);
}
