#include "engine/formula/catalogue.h"
#include "study/techniques.h"

static const struct column columns[] = {
    TEXT_COLUMN("name"),    TEXT_COLUMN("expression"), TEXT_COLUMN("source"),
    TEXT_COLUMN("aliases"), TEXT_COLUMN("note"),
};

/* A plain table of more formulas than this leaves out their notes. */
enum { FORMULAS_WITH_NOTES_MAX = 10 };

static void put_formula(struct rows *rows, const culprit_formula *formula)
{
    static const struct catalogue_entry own = {.source = "your own"};
    const struct catalogue_entry *entry = catalogue_find(span_of(formula->name));
    if (!entry || strcmp(entry->expression, formula->expression) != 0)
        entry = &own;
    rows_text(rows, span_of(formula->name));
    rows_text(rows, span_of(formula->expression));
    rows_text(rows, span_of(entry->source));
    rows_text(rows, span_of(entry->aliases));
    rows_text(rows, span_of(entry->note));
}

culprit_status culprit_study_formulas(culprit_table **out, culprit_context *context,
                                      const culprit_techniques *given, const culprit_output *output,
                                      culprit_error *error)
{
    SCOPED_STUDY(study);
    SCOPED_SINK(sink);
    SCOPED_TECHNIQUES(techniques);
    TRY(study_begin(&study, context, &(culprit_input)CULPRIT_INPUT_INIT, error));
    TRY(study_add_sink(&study, &sink, (struct destination){out, output}, false));
    TRY(study_choose_techniques(&techniques, &study, given, "all"));
    if (!techniques_are_plain_formulas(&techniques))
        return fail_argument(error, "only formulas can be listed; drop `method` and `score`");
    TRY(sink_open(&sink, schema_of(columns, COUNT_OF(columns)), error));
    if (sink_format(&sink) == TABLE_PLAIN && techniques.formulas.count > FORMULAS_WITH_NOTES_MAX)
        sink_hide(&sink, "note");
    SCOPED_PIECE(piece, &sink);
    for (size_t i = 0; i < techniques.formulas.count; i++)
        put_formula(&piece.rows, techniques.formulas.items[i]);
    TRY(sink_take(&sink, &piece, error));
    return sink_finish(&sink, error);
}
