#include "io/read/truth.h"

#include "engine/spectrum/limits.h"
#include "io/files/stream.h"
#include "io/read/coverage/source_paths.h"
#include "io/read/tables/delimited.h"
#include "io/version_name.h"

#include <stdio.h>

struct bug {
    const struct file *lines, *candidates;
    uint64_t source_lines;
};

struct truth {
    struct name_set names;
    VECTOR(struct bug) bugs;
    const struct file *sloc;
};

void truth_free(struct truth *truth)
{
    if (!truth)
        return;
    name_set_release(&truth->names);
    free(truth->bugs.items);
    free(truth);
}

static struct bug *find_bug(const struct truth *truth, struct span project, struct span number)
{
    char name[BUG_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s-%.*s", SPAN_ARGS(project), SPAN_ARGS(number));
    const uint32_t found = name_set_find(&truth->names, span_of(name));
    return found == NAME_NOT_FOUND ? NULL : &truth->bugs.items[found];
}

static const struct bug *find_version(const struct truth *truth, const char *version)
{
    char spare[BUG_NAME_BYTES];
    const uint32_t found = name_set_find(&truth->names, bug_of_version(spare, version));
    return found == NAME_NOT_FOUND ? NULL : &truth->bugs.items[found];
}

bool truth_knows(const struct truth *truth, const char *version)
{
    return find_version(truth, version);
}

bool truth_reads(const struct truth *truth, const struct file *file)
{
    const struct span name = without_compression_suffix(span_of(file->name));
    return file == truth->sloc || span_ends_with(name, ".buggy.lines") ||
           span_ends_with(name, ".candidates");
}

static culprit_status read_source_lines(const struct truth *truth, struct stream *stream,
                                        culprit_error *error)
{
    static const char *const titles[] = {"project_id", "bug_id", "sloc"};
    size_t columns[COUNT_OF(titles)];
    SCOPED_DELIMITED(table);
    TRY(delimited_begin(&table, stream, error));
    for (bool has_header = false;;) {
        TRY(delimited_next(&table, error));
        if (!names_count(&table.cells))
            return has_header
                       ? CULPRIT_OK
                       : fail_input(error, "%s: no row has the titles project_id, bug_id and sloc",
                                    stream->file->path);
        if (!has_header) {
            has_header = true;
            for (size_t i = 0; i < COUNT_OF(titles); i++)
                has_header &= (columns[i] = find_title(&table.cells, titles[i])) != SIZE_MAX;
            continue;
        }
        struct bug *bug =
            find_bug(truth, cell_at(&table.cells, columns[0]), cell_at(&table.cells, columns[1]));
        if (bug && !span_to_number(cell_at(&table.cells, columns[2]), &bug->source_lines))
            return fail_line(stream, error, "sloc is not a whole number; write digits only");
    }
}

culprit_status truth_open(struct truth **out, struct tree *tree, const char *path,
                          culprit_error *error)
{
    SCOPED(truth_drop) struct truth *truth = allocate_zeroed(1, sizeof *truth);
    TRY_MEMORY(truth, error);
    struct folder *folder;
    TRY(tree_scan(&folder, tree, path, 0, error));
    /* In natural order, a bug's lines come before its candidates. */
    for (size_t i = 0; i < folder->files.count; i++) {
        const struct file *file = folder->files.items[i];
        struct span name = without_compression_suffix(span_of(file->name));
        const bool is_lines = span_skip_suffix(&name, ".buggy.lines");
        const bool is_candidates = !is_lines && span_skip_suffix(&name, ".candidates");
        const uint32_t known = name_set_find(&truth->names, name);
        if (is_lines && known == NAME_NOT_FOUND) {
            TRY_MEMORY(name_set_add(&truth->names, name) != NAME_NOT_FOUND, error);
            TRY_MEMORY(vector_push(&truth->bugs, (struct bug){.lines = file}), error);
        } else if (is_candidates && known < truth->bugs.count) {
            truth->bugs.items[known].candidates = file;
        }
    }
    if (!truth->bugs.count)
        return fail_input(error,
                          "%s: no file in it is named like Lang-37.buggy.lines; give `truth` the "
                          "folder that holds those",
                          path);
    truth->sloc = folder_find(folder, "sloc");
    if (truth->sloc) {
        SCOPED_STREAM(stream);
        TRY(stream_open(&stream, tree->context, truth->sloc, error));
        TRY(read_source_lines(truth, stream, error));
    }
    *out = TAKE(truth);
    return CULPRIT_OK;
}

/* The path#line at the start of the text. What follows a second # is source, and may be anything.
 */
static bool take_place(struct span text, struct span *place)
{
    struct span path, rest;
    uint64_t line;
    if (!span_split(text, '#', &path, &rest))
        return false;
    const struct span digits = span_next_field(&rest, '#');
    *place = span_before(text, path.size + 1 + digits.size);
    return path.size && span_to_number(digits, &line) && !memchr(path.data, '\0', path.size);
}

struct stand_in {
    uint32_t place, line;
};

/* A bug's lines, and the places that may stand for each. A line stands for itself. */
struct bug_places {
    struct name_set names;
    size_t buggy_lines; /* they are the first of the names */
    VECTOR(struct stand_in) stand_ins;
};

static void bug_places_release(struct bug_places *places)
{
    name_set_release(&places->names);
    free(places->stand_ins.items);
}

static culprit_status add_place(struct bug_places *places, struct span place, struct span line,
                                culprit_error *error)
{
    const size_t known = names_count(&places->names.names);
    struct stand_in stand_in = {.place = name_set_add(&places->names, place)};
    stand_in.line = name_set_add(&places->names, line);
    TRY_MEMORY(stand_in.place != NAME_NOT_FOUND && stand_in.line != NAME_NOT_FOUND, error);
    if (stand_in.place >= known || stand_in.place != stand_in.line)
        TRY_MEMORY(vector_push(&places->stand_ins, stand_in), error);
    return CULPRIT_OK;
}

static culprit_status read_places(struct bug_places *places, culprit_context *context,
                                  const struct file *file, bool are_candidates,
                                  culprit_error *error)
{
    SCOPED_STREAM(stream);
    TRY(stream_open(&stream, context, file, error));
    for (bool after_carriage_return = false;;) {
        struct span line, place;
        TRY(stream_line(stream, LINE_BYTES_MAX, &line, error));
        if (!line.data)
            return CULPRIT_OK;
        /* The quoted source may hold a lone CR, which looks like the end of a line. */
        const bool may_be_source = after_carriage_return && !are_candidates;
        after_carriage_return = stream->line_ended_in_lone_cr;
        line = span_trim(line);
        struct span owner = line;
        const bool is_place = (!are_candidates || span_split(line, ',', &owner, &line)) &&
                              take_place(span_trim(line), &place);
        if (!is_place && line.size && !may_be_source)
            return fail_line(stream, error, "expected %s",
                             are_candidates ? "path#line,path#line" : "path#line#source");
        if (places->stand_ins.count == FAULT_PLACES_MAX)
            return fail_line(stream, error, "more than the limit of %u lines", FAULT_PLACES_MAX);
        if (is_place)
            TRY(add_place(places, place, take_place(span_trim(owner), &owner) ? owner : place,
                          error));
    }
}

/* The truth's paths start at the package, and a tool's may start above it. */
static uint32_t find_place(const struct name_set *places, struct span place)
{
    uint32_t found = name_set_find(places, place);
    while (found == NAME_NOT_FOUND && span_split(place, '/', NULL, &place))
        found = name_set_find(places, place);
    return found;
}

culprit_status truth_apply(const struct truth *truth, culprit_spectrum *spectrum,
                           culprit_error *error)
{
    const struct bug *bug = find_version(truth, spectrum->name);
    if (!bug)
        return CULPRIT_OK;
    SCOPED(bug_places_release) struct bug_places places = {0};
    const struct names *names = &places.names.names;
    TRY(read_places(&places, spectrum->context, bug->lines, false, error));
    places.buggy_lines = names_count(names);
    if (bug->candidates)
        TRY(read_places(&places, spectrum->context, bug->candidates, true, error));
    SCOPED_FREE bool *found = allocate_zeroed(names_count(names), sizeof *found);
    TRY_MEMORY(found, error);

    SCOPED_BUFFER(spare);
    SCOPED_BUFFER(place);
    faults_release(&spectrum->faults);
    for (uint32_t c = 0; c < spectrum->components; c++) {
        const struct source_location where = spectrum_locate(spectrum, c, &spare);
        source_path_resolve(&place, span_of(""), where.file);
        buffer_printf(&place, "#%u", where.line);
        const uint32_t number = find_place(&places.names, span_of(buffer_text(&place)));
        TRY_MEMORY(!place.failed && !spare.failed, error);
        if (number == NAME_NOT_FOUND)
            continue;
        found[number] = true;
        for (size_t i = 0; i < places.stand_ins.count; i++)
            if (places.stand_ins.items[i].place == number)
                TRY(faults_add(&spectrum->faults, c,
                               names_span(names, places.stand_ins.items[i].line), span_of(""),
                               error));
    }
    for (size_t i = 0; i < places.buggy_lines; i++)
        if (!found[i])
            TRY(faults_add(&spectrum->faults, NO_INDEX, names_span(names, i), span_of(""), error));
    if (bug->source_lines)
        spectrum->source_lines = bug->source_lines;
    return faults_index(&spectrum->faults, error);
}
