#include "io/read/supplement/score_file.h"

#include "engine/spectrum/builder.h"
#include "engine/spectrum/warnings.h"
#include "io/read/supplement/places.h"
#include "io/read/tables/sheet.h"
#include "io/version_name.h"

#include <math.h>

#define GZOLTAR_HEADER "name;suspiciousness_value"
#define FLITSR_GROUP "Faulty grouping:"

void score_file_release(struct score_file *file)
{
    for (size_t i = 0; i < file->versions.count; i++) {
        name_set_release(&file->versions.items[i].components);
        free(file->versions.items[i].scores.items);
    }
    free(file->versions.items);
    name_set_release(&file->version_names);
    free(file->path);
}

struct score_reader {
    struct score_file *file;
    bool has_header, has_ranks;
    size_t version, component, score; /* columns */
    struct buffer last_score;         /* as it was written */
    double last_value;
};

static void score_reader_release(struct score_reader *reader)
{
    buffer_release(&reader->last_score);
}

/* GZoltar's NaN, which is 0/0, counts as no score. */
static culprit_status parse_score(double *out, struct span text, culprit_error *error)
{
    if (!span_to_real(text, out))
        return fail_input(error,
                          "'%.*s' is not a score; write a number with a decimal point, or "
                          "leave the row out",
                          SPAN_ARGS(text));
    *out = isnan(*out) ? -INFINITY : *out;
    return CULPRIT_OK;
}

static culprit_status add_score(struct score_file *file, struct span version, struct span component,
                                double score, culprit_error *error)
{
    const uint32_t number = name_set_add(&file->version_names, version);
    TRY_MEMORY(number != NAME_NOT_FOUND, error);
    if (number == file->versions.count)
        TRY_MEMORY(vector_push(&file->versions, (struct version_scores){0}), error);
    struct version_scores *scores = &file->versions.items[number];
    TRY(check_name(&scores->components.names, component, error));
    const uint32_t position = name_set_add(&scores->components, component);
    TRY_MEMORY(position != NAME_NOT_FOUND, error);
    if (position == scores->scores.count)
        TRY_MEMORY(vector_push(&scores->scores, score), error);
    else if (scores->scores.items[position] != score)
        return fail_input(error,
                          "'%.*s' has another score above; keep one technique in a file, and "
                          "one row for each component of a version",
                          SPAN_ARGS(component));
    return CULPRIT_OK;
}

static size_t find_column(const struct names *cells, const char *titles)
{
    for (size_t column = 0; column < names_count(cells); column++)
        if (title_is_among(names_span(cells, column), titles))
            return column;
    return SIZE_MAX;
}

static culprit_status take_header(struct score_reader *reader, const struct names *cells,
                                  culprit_error *error)
{
    reader->version = find_column(cells, "version");
    reader->component = find_column(cells, "component");
    if (reader->component == SIZE_MAX)
        reader->component = find_column(cells, "name statement line");
    reader->score = find_column(cells, "score suspiciousness suspiciousnessvalue");
    reader->has_ranks = reader->score == SIZE_MAX;
    if (reader->has_ranks)
        reader->score = find_column(cells, "rank");
    reader->has_header = reader->component != SIZE_MAX && reader->score != SIZE_MAX;
    /* A title may stand above it. */
    if (!reader->has_header && names_count(cells) > 1)
        return fail_input(error,
                          "expected a header with 'version', 'component', and 'score' or 'rank'");
    return CULPRIT_OK;
}

static culprit_status take_row(void *data, const struct sheet_row *row, culprit_error *error)
{
    struct score_reader *reader = data;
    if (!reader->has_header)
        return take_header(reader, row->cells, error);
    const struct span version = without_guard(cell_at(row->cells, reader->version));
    if (reader->version != SIZE_MAX && !version.size)
        return fail_input(error, "the row names no version; give every row one");
    double score;
    TRY(parse_score(&score, without_guard(cell_at(row->cells, reader->score)), error));
    if (reader->has_ranks && !(score > 0))
        return fail_input(error, "ranks count from 1; call the column 'score' if higher is sooner");
    return add_score(reader->file, version, without_guard(cell_at(row->cells, reader->component)),
                     reader->has_ranks ? 1 / score : score, error);
}

/* FLITSR counts down from 2^64, where doubles cannot tell one score from the next. */
static culprit_status take_sorted_score(struct score_reader *reader, struct span text,
                                        culprit_error *error)
{
    if (text.size && span_equal(text, buffer_span(&reader->last_score)))
        return CULPRIT_OK;
    double value;
    TRY(parse_score(&value, text, error));
    const bool is_blurred =
        reader->last_score.size && isfinite(value) && value > 0x1p53 && value >= reader->last_value;
    reader->last_value = is_blurred ? nextafter(reader->last_value, 0) : value;
    reader->last_score.size = 0;
    buffer_append(&reader->last_score, text.data, text.size);
    return CULPRIT_OK;
}

/* Its names hold commas, and are not quoted. FLITSR's have its fault marks. */
static culprit_status take_gzoltar_line(struct score_reader *reader, struct span line,
                                        culprit_error *error)
{
    struct span name, score, signature, rest;
    if (span_is(line, GZOLTAR_HEADER) || span_is(line, ";"))
        return CULPRIT_OK;
    if (!span_split_last(line, ';', &name, &score))
        return fail_input(error, "expected a name, a semicolon and a score");
    name = span_trim(name);
    if (span_split_last(name, ')', &signature, &rest) && span_skip_prefix(&rest, ":"))
        name.size = signature.size + 2 + span_next_field(&rest, ':').size;
    TRY(take_sorted_score(reader, score, error));
    return add_score(reader->file, span_of(""), name, reader->last_value, error);
}

/* An element is shop.Cart|add(int)|41, and perhaps (FAULT 0). */
static culprit_status take_flitsr_line(struct score_reader *reader, struct span line,
                                       culprit_error *error)
{
    if (span_skip_prefix(&line, FLITSR_GROUP) && span_skip_suffix(&line, "["))
        return take_sorted_score(reader, span_trim(line), error);
    if (span_is(line, "]"))
        return CULPRIT_OK;
    if (span_contains(line, " Next Ranking "))
        return fail_input(error, "a second ranking begins; keep one in a file");
    const char *mark = memmem(line.data, line.size, " (FAULT ", strlen(" (FAULT "));
    SCOPED_FREE char *name = span_copy(mark ? span_before(line, (size_t)(mark - line.data)) : line);
    TRY_MEMORY(name, error);
    for (char *bar = name; (bar = strchr(bar, '|'));)
        *bar = ':';
    return add_score(reader->file, span_of(""), span_of(name), reader->last_value, error);
}

static culprit_status read_any_form(struct score_reader *reader, struct stream *stream,
                                    culprit_error *error)
{
    struct span head;
    TRY(stream_peek(stream, strlen(GZOLTAR_HEADER) + 1, &head, error));
    const bool is_flitsr = span_starts_with(head, FLITSR_GROUP);
    const bool is_gzoltar = span_skip_prefix(&head, GZOLTAR_HEADER) && !span_starts_with(head, ";");
    if (!is_flitsr && !is_gzoltar)
        return sheet_read(stream, take_row, reader, error);
    for (;;) {
        struct span line;
        TRY(stream_filled_line(stream, &line, error));
        if (!line.data)
            return CULPRIT_OK;
        TRY(stream_blame(stream,
                         (is_flitsr ? take_flitsr_line : take_gzoltar_line)(reader, line, error),
                         error));
    }
}

culprit_status score_file_read(struct score_file *file, culprit_context *context, const char *path,
                               culprit_error *error)
{
    SCOPED_TREE(tree, context);
    SCOPED_STREAM(stream);
    SCOPED(score_reader_release) struct score_reader reader = {.file = file};
    struct file *source;
    TRY_MEMORY(file->path = span_copy(span_of(path)), error);
    TRY(tree_take_file(&source, &tree, path, error));
    TRY(stream_open(&stream, context, source, error));
    TRY(read_any_form(&reader, stream, error));
    if (!file->versions.count)
        return fail_input(error,
                          "%s: no score is in it; it needs a header 'version,component,score', "
                          "and a row for each",
                          path);
    return CULPRIT_OK;
}

const struct version_scores *score_file_find(const struct score_file *file, const char *version)
{
    char spare[BUG_NAME_BYTES];
    uint32_t number = name_set_find(&file->version_names, span_of(version));
    if (number == NAME_NOT_FOUND)
        number = name_set_find(&file->version_names, bug_of_version(spare, version));
    if (!score_file_names_versions(file))
        number = 0;
    return number == NAME_NOT_FOUND ? NULL : &file->versions.items[number];
}

/* Finds a component's score by its name, or else by its place. */
struct matcher {
    const struct version_scores *given;
    struct name_set places;
    VECTOR(uint32_t) best_of_place; /* among the given components */
    uint32_t *place_of_given;
    bool *is_used; /* of each given component */
    struct buffer spares[2];
};

static void matcher_release(struct matcher *matcher)
{
    name_set_release(&matcher->places);
    free(matcher->best_of_place.items);
    free(matcher->place_of_given);
    free(matcher->is_used);
    buffer_release(&matcher->spares[0]);
    buffer_release(&matcher->spares[1]);
}

static culprit_status index_places(struct matcher *matcher, culprit_error *error)
{
    const struct version_scores *given = matcher->given;
    matcher->is_used = allocate_zeroed(given->scores.count, sizeof *matcher->is_used);
    matcher->place_of_given = allocate(given->scores.count, sizeof *matcher->place_of_given);
    TRY_MEMORY(matcher->is_used && matcher->place_of_given, error);
    for (uint32_t i = 0; i < given->scores.count; i++) {
        const struct span name = names_span(&given->components.names, i);
        struct buffer *key = &matcher->spares[1];
        put_place_key(key, locate_by_name(name, &matcher->spares[0]));
        const uint32_t place = name_set_add(&matcher->places, key->size ? buffer_span(key) : name);
        TRY_MEMORY(place != NAME_NOT_FOUND, error);
        if (place >= matcher->best_of_place.count)
            TRY_MEMORY(vector_push(&matcher->best_of_place, i), error);
        else if (given->scores.items[i] > given->scores.items[matcher->best_of_place.items[place]])
            matcher->best_of_place.items[place] = i;
        matcher->place_of_given[i] = place;
    }
    return CULPRIT_OK;
}

static uint32_t match(struct matcher *matcher, const culprit_spectrum *spectrum, size_t component)
{
    char spare[SPARE_NAME_BYTES];
    const struct name_set *names = &matcher->given->components;
    const uint32_t named =
        name_set_find(names, spectrum_component_label(spectrum, component, spare));
    if (named != NAME_NOT_FOUND)
        return named;
    const uint32_t place = find_place_key(&matcher->places, spectrum, component, matcher->spares);
    if (place < matcher->best_of_place.count)
        return matcher->best_of_place.items[place];
    if (!spectrum->groups)
        return NAME_NOT_FOUND;
    return name_set_find(
        names, spectrum_component_label(spectrum->groups, spectrum->group_of[component], spare));
}

/* In FLITSR's CSV, a faulty component has the numbers of its faults after its name, as in l6:0:2.
 */
static uint32_t match_marked(const struct matcher *matcher, const culprit_spectrum *spectrum,
                             size_t component)
{
    char spare[SPARE_NAME_BYTES];
    const struct span label = spectrum_component_label(spectrum, component, spare);
    const struct names *names = &matcher->given->components.names;
    for (uint32_t i = 0; i < names_count(names); i++) {
        const struct span name = names_span(names, i);
        if (!matcher->is_used[i] && name.size > label.size + 1 &&
            span_equal(span_before(name, label.size), label) && name.data[label.size] == ':' &&
            !name.data[label.size + strspn(name.data + label.size, ":0123456789")])
            return i;
    }
    return NAME_NOT_FOUND;
}

static void take_score(double *score, struct matcher *matcher, uint32_t number)
{
    if (number == NAME_NOT_FOUND)
        return;
    *score = matcher->given->scores.items[number];
    matcher->is_used[number] = true;
}

static culprit_status warn_of_unused(const struct matcher *matcher, const char *path,
                                     culprit_spectrum *spectrum, culprit_error *error)
{
    const struct names *names = &matcher->given->components.names;
    size_t unused = 0, example = 0;
    for (size_t i = names_count(names); i-- > 0;) {
        if (matcher->is_used[i] ||
            matcher->is_used[matcher->best_of_place.items[matcher->place_of_given[i]]])
            continue;
        unused++;
        example = i;
    }
    char spare[SPARE_NAME_BYTES];
    if (unused == names_count(names) && spectrum->components)
        return fail_input(error,
                          "%s: none of its components is in version %s; it has names like '%.*s', "
                          "and the version like '%.*s'",
                          path, spectrum->name, SPAN_ARGS(names_span(names, 0)),
                          SPAN_ARGS(spectrum_component_label(spectrum, 0, spare)));
    if (!unused)
        return CULPRIT_OK;
    return spectrum_warn(spectrum, error,
                         "%zu of the %zu components in %s are not in the spectrum, "
                         "such as '%.*s', and are not ranked",
                         unused, names_count(names), path, SPAN_ARGS(names_span(names, example)));
}

culprit_status score_file_apply(const struct score_file *file, culprit_spectrum *spectrum,
                                culprit_error *error)
{
    SCOPED_FREE double *owned = allocate(spectrum->components, sizeof *owned);
    TRY_MEMORY(owned && vector_push(&spectrum->supplement.scores, owned), error);
    double *scores = TAKE(owned);
    for (size_t c = 0; c < spectrum->components; c++)
        scores[c] = -INFINITY;
    SCOPED(matcher_release)
    struct matcher matcher = {.given = score_file_find(file, spectrum->name)};
    if (!matcher.given)
        return spectrum->failing ? spectrum_warn(spectrum, error,
                                                 "%s has no scores for it, so all its "
                                                 "components tie",
                                                 file->path)
                                 : CULPRIT_OK;
    TRY(index_places(&matcher, error));
    for (size_t c = 0; c < spectrum->components; c++)
        take_score(&scores[c], &matcher, match(&matcher, spectrum, c));
    for (size_t i = 0; i < spectrum->faults.places.count; i++) {
        const uint32_t c = spectrum->faults.places.items[i].component;
        if (isinf(scores[c]))
            take_score(&scores[c], &matcher, match_marked(&matcher, spectrum, c));
    }
    TRY_MEMORY(!matcher.spares[0].failed && !matcher.spares[1].failed, error);
    return warn_of_unused(&matcher, file->path, spectrum, error);
}
