/* The data that web/version/ shows. Every score and rank is worked out here. */
#include "io/report/diagnosis.h"
#include "io/report/page.h"
#include "io/report/page_matrix.h"

enum { PAGE_ITEMS_MAX = 2000000, NOTES_SHOWN_MAX = 1000 };

static void put_components(struct buffer *data, const struct diagnosis *diagnosis)
{
    const culprit_spectrum *spectrum = diagnosis->spectrum;
    char spare[SPARE_NAME_BYTES];
    json_open(data, "components", '[');
    for (size_t c = 0; c < spectrum->components; c++) {
        const struct spot *spot = &diagnosis->spots[c];
        json_open(data, NULL, '[');
        page_text(data, NULL, spectrum_component_label(spectrum, c, spare));
        page_number(data, NULL, (int32_t)spot->file);
        page_number(data, NULL, (int32_t)spot->function);
        page_number(data, NULL, spot->line);
        json_close(data, ']');
    }
    json_close(data, ']');
    page_names(data, "functions", &diagnosis->functions.names);
    json_open(data, "faulty", '[');
    for (size_t i = 0; i < spectrum->faults.places.count; i++)
        page_number(data, NULL, spectrum->faults.places.items[i].component);
    json_close(data, ']');
}

static void put_files(struct buffer *data, const struct sources *sources)
{
    for (size_t i = 0; i < sources->files.count; i++) {
        const struct source_file *file = &sources->files.items[i];
        json_open(data, NULL, '{');
        page_text(data, "name", names_span(&sources->names.names, i));
        json_open(data, "lines", '[');
        for (size_t line = 1; line <= file->line_starts.count; line++)
            page_text(data, NULL, source_file_line(file, line));
        json_close(data, ']');
        json_close(data, '}');
    }
}

/* Each line is its text, and then perhaps the file and the line that it names. */
static void put_failures(struct buffer *data, const struct diagnosis *diagnosis)
{
    const struct names *failures = &diagnosis->spectrum->failures;
    json_open(data, "failures", '[');
    for (size_t i = 0; i + 1 < MIN(names_count(failures), 2 * FAILURES_SHOWN_MAX); i += 2) {
        json_open(data, NULL, '{');
        page_text(data, "name", names_span(failures, i));
        json_open(data, "lines", '[');
        for (struct span rest = names_span(failures, i + 1); rest.size;) {
            const struct span text = span_next_field(&rest, '\n');
            const struct spot frame = find_frame(diagnosis, text);
            json_open(data, NULL, '[');
            page_text(data, NULL, text);
            if (frame.file != NO_INDEX) {
                page_number(data, NULL, frame.file);
                page_number(data, NULL, frame.line);
            }
            json_close(data, ']');
        }
        json_close(data, ']');
        json_close(data, '}');
    }
    json_close(data, ']');
}

/* Pairs of a component and its note, for the first that have one. */
static void put_notes(struct buffer *data, const char *key, const struct notes *notes,
                      const culprit_ranking *ranking)
{
    json_open(data, key, '[');
    for (size_t i = 0, left = NOTES_SHOWN_MAX; notes->of_component && left && i < ranking->size;
         i++) {
        const struct span note = notes_at(notes, ranking->order[i].component);
        if (!note.size)
            continue;
        json_open(data, NULL, '[');
        page_number(data, NULL, ranking->order[i].component);
        page_text(data, NULL, note);
        json_close(data, ']');
        left--;
    }
    json_close(data, ']');
}

static void put_tests(struct buffer *data, const culprit_spectrum *spectrum)
{
    char spare[SPARE_NAME_BYTES];
    json_open(data, "tests", '[');
    for (size_t test = 0; test < spectrum->tests; test++) {
        json_open(data, NULL, '[');
        page_text(data, NULL, spectrum_test_label(spectrum, test, spare));
        page_number(data, NULL, spectrum->test_failed.items[test]);
        json_close(data, ']');
    }
    json_close(data, ']');
}

static void put_shaded(struct buffer *data, const struct shaded_ranking *shaded)
{
    const culprit_ranking *ranking = shaded->ranking;
    json_open(data, NULL, '{');
    json_open(data, "ties", '[');
    for (size_t i = 0; i < ranking->ties.count; i++) {
        json_open(data, NULL, '[');
        page_number(data, NULL, ranking->ties.items[i].score);
        page_number(data, NULL, ranking->ties.items[i].start + 1);
        page_number(data, NULL, ranking->ties.items[i].end);
        page_number(data, NULL, (int)(100 * heat_of_tie(shaded, &ranking->ties.items[i])));
        json_close(data, ']');
    }
    json_close(data, ']');
    const struct classes *classes = &shaded->counts->classes;
    const uint32_t *ties =
        shaded->tie_of_component ? shaded->tie_of_component : ranking->tie_of_class;
    const size_t count = shaded->tie_of_component ? classes->components : classes->count;
    json_open(data, shaded->tie_of_component ? "tieOfComponent" : "tieOfClass", '[');
    for (size_t i = 0; ranking->size && i < count; i++)
        page_number(data, NULL, ties[i]);
    json_close(data, ']');
    json_open(data, "scoreOfClass", '[');
    for (uint32_t class = 0; shaded->by_score && class < classes->count; class ++)
        page_number(data, NULL, ranking_tie_of(shaded->by_score, class)->score);
    json_close(data, ']');
    put_notes(data, "notes", &shaded->notes, ranking);
    json_close(data, '}');
}

static void put_dedup(struct buffer *data, const struct diagnosis *diagnosis, culprit_dedup dedup)
{
    const culprit_counts *counts = diagnosis->counts[dedup];
    json_open(data, NULL, '{');
    page_number(data, "failing", counts->failing);
    page_number(data, "passing", counts->passing);
    json_open(data, "classOf", '[');
    for (size_t run = 0; run < counts->classes.runs; run++)
        for (size_t c = counts->classes.run_starts[run]; c < counts->classes.run_starts[run + 1];
             c++)
            page_number(data, NULL, counts->classes.run_classes[run]);
    json_close(data, ']');
    json_open(data, "counts", '[');
    for (size_t class = 0; class < counts->classes.count; class ++) {
        page_number(data, NULL, counts->ef[class]);
        page_number(data, NULL, counts->ep[class]);
    }
    json_close(data, ']');
    json_open(data, "views", '[');
    for (size_t i = 0; i < diagnosis->technique_count; i++)
        put_shaded(data, diagnosis_ranking(diagnosis, i, dedup));
    json_close(data, ']');
    json_close(data, '}');
}

culprit_status write_version_page(const char *path, const struct diagnosis *diagnosis,
                                  culprit_error *error)
{
    const culprit_spectrum *spectrum = diagnosis->spectrum;
    if (MAX(spectrum->components, spectrum->tests) > PAGE_ITEMS_MAX)
        return fail_limit(error,
                          "version %s has more than a page's limit of %d components or tests; "
                          "choose some with `include` or `include_tests`",
                          spectrum->name, PAGE_ITEMS_MAX);
    SCOPED_BUFFER(data);
    json_open(&data, NULL, '{');
    page_text(&data, "name", span_of(spectrum->name));
    page_names(&data, "warnings", &spectrum->warnings);
    page_number(&data, "dedup", diagnosis->dedup);
    page_text(&data, "method", span_of(diagnosis->techniques->method_name));
    page_text(&data, "noteTitle", span_of(diagnosis->techniques->method->note_title));
    page_text(&data, "level", span_of(diagnosis->level));
    json_open(&data, "formulas", '[');
    for (size_t i = 0; i < diagnosis->technique_count; i++)
        page_text(&data, NULL, span_of(diagnosis->techniques[i].name));
    json_close(&data, ']');
    put_components(&data, diagnosis);
    json_open(&data, "files", '[');
    put_files(&data, &diagnosis->sources);
    put_files(&data, &diagnosis->stack_sources);
    json_close(&data, ']');
    put_failures(&data, diagnosis);
    put_notes(&data, "mutants", &diagnosis->mutants, diagnosis->rankings->ranking);
    put_tests(&data, spectrum);
    json_open(&data, "dedups", '[');
    for (culprit_dedup dedup = 0; dedup < diagnosis->dedups; dedup++)
        put_dedup(&data, diagnosis, dedup);
    json_close(&data, ']');
    TRY(put_page_matrix(&data, spectrum, error));
    json_close(&data, '}');
    return page_write(path, PAGE_VERSION, &data, error);
}
