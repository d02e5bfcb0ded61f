#include "collect/findings/findings.h"

#include "collect/suite/words.h"

#include <inttypes.h>

enum { RANGES_SHOWN_MAX = 8, TIED_LINES_SHOWN = 6, SOURCE_BYTES_SHOWN = 160 };

/* A frame is "#2 name at path:line", or "#2 0x... in name path:line:column" from a sanitizer. Only
 * a report's first stack is the crash's. */
static uint32_t frame_depth(const struct names *failures, struct source_location where)
{
    SCOPED_FREE char *place =
        text_printf(" %.*s:%" PRIu32, (int)where.file.size, where.file.data, where.line);
    uint32_t least = NO_INDEX;
    for (size_t i = 1; place && i < names_count(failures); i += 2) {
        uint32_t depth = 0;
        for (struct span rest = names_span(failures, i); rest.size;) {
            const struct span line = span_trim(span_next_field(&rest, '\n'));
            if (line.size < 2 || line.data[0] != '#' || !is_digit(line.data[1]))
                continue;
            if (depth && span_starts_with(line, "#0 "))
                break;
            const char *found = memmem(line.data, line.size, place, strlen(place));
            if (found && !is_digit(found[strlen(place)]))
                least = MIN(least, depth);
            depth++;
        }
    }
    return least;
}

static int compare_by_rank_and_frame(const void *left, const void *right)
{
    const struct suspect *a = left, *b = right;
    if (a->best_rank != b->best_rank)
        return COMPARE(a->best_rank, b->best_rank);
    return a->frame != b->frame ? COMPARE(a->frame, b->frame)
                                : COMPARE(a->function_order, b->function_order);
}

static int compare_by_function(const void *left, const void *right)
{
    const struct suspect *a = left, *b = right;
    if (a->function_order != b->function_order)
        return COMPARE(a->function_order, b->function_order);
    return a->best_rank != b->best_rank ? COMPARE(a->best_rank, b->best_rank)
                                        : COMPARE(a->component, b->component);
}

/* A function stands where its best line does. In a tie, those of a crash's stack come first. */
static bool group_by_function(struct suspects *suspects)
{
    struct suspect *all = suspects->all.items;
    sort_array(all, suspects->all.count, sizeof *all, compare_by_rank_and_frame);
    SCOPED_NAME_SET(functions);
    SCOPED_BUFFER(key);
    for (size_t i = 0; i < suspects->all.count; i++) {
        const struct span function =
            all[i].where.function.size ? all[i].where.function : all[i].name;
        key.size = 0;
        buffer_printf(&key, "%.*s\t%.*s", (int)all[i].where.file.size, all[i].where.file.data,
                      (int)function.size, function.data);
        all[i].function_order = name_set_add(&functions, buffer_span(&key));
        if (key.failed || all[i].function_order == NAME_NOT_FOUND)
            return false;
    }
    sort_array(all, suspects->all.count, sizeof *all, compare_by_function);
    return true;
}

static int64_t count_at(const culprit_table *table, const char *column, size_t row)
{
    return culprit_table_column(table, column).integers[row];
}

static struct suspect suspect_at(const culprit_table *table, size_t row,
                                 const culprit_spectrum *spectrum, const struct name_set *names,
                                 const struct method *method)
{
    const char *const *notes =
        method->note_title ? culprit_table_column(table, method->note_title).texts : NULL;
    const char *const *mutants = culprit_table_column(table, "mutant").texts;
    struct suspect suspect = {
        .name = span_of(culprit_table_column(table, "component").texts[row]),
        .note = span_of(notes ? notes[row] : NULL),
        .mutant = span_of(mutants ? mutants[row] : NULL),
        .has_reasons = method->needs & NEEDS_MODEL,
        .where = {.file = span_of(""), .function = span_of("")},
        .frame = NO_INDEX,
        .score = culprit_table_column(table, "score").reals[row],
        .best_rank = count_at(table, "best_rank", row),
        .worst_rank = count_at(table, "worst_rank", row),
        .ef = count_at(table, "ef", row),
        .ep = count_at(table, "ep", row),
        .nf = count_at(table, "nf", row),
        .np = count_at(table, "np", row),
        .function_order = row,
    };
    suspect.component = name_set_find(names, suspect.name);
    if (suspect.component != NO_INDEX && spectrum->locations.count) {
        suspect.where = spectrum_locate(spectrum, suspect.component, NULL);
        suspect.frame = frame_depth(&spectrum->failures, suspect.where);
    }
    return suspect;
}

culprit_status findings_add(struct findings *findings, const culprit_spectrum *spectrum,
                            const culprit_table *table, culprit_error *error)
{
    SCOPED_NAME_SET(names);
    for (size_t i = 0; i < names_count(&spectrum->component_names); i++)
        TRY_MEMORY(name_set_add(&names, names_span(&spectrum->component_names, i)) == i, error);
    const char *const *versions = culprit_table_column(table, "version").texts;
    const char *const *formulas = culprit_table_column(table, "formula").texts;
    const size_t first = findings->rankings.count;
    struct suspects *suspects = NULL;
    for (size_t row = 0; row < culprit_table_rows(table); row++) {
        if (strcmp(versions[row], spectrum->name) != 0)
            continue;
        if (!suspects || strcmp(suspects->formula, formulas[row]) != 0) {
            const struct suspects next = {
                .version = versions[row],
                .formula = formulas[row],
                .are_lines = is_among(spectrum->criterion, "line " ZOOMED_CRITERION),
            };
            TRY_MEMORY(vector_push(&findings->rankings, next), error);
            suspects = &findings->rankings.items[findings->rankings.count - 1];
        }
        const struct suspect suspect = suspect_at(table, row, spectrum, &names, findings->method);
        if (suspect.ef)
            TRY_MEMORY(vector_push(&suspects->all, suspect), error);
    }
    for (size_t i = first; i < findings->rankings.count; i++)
        TRY_MEMORY(group_by_function(&findings->rankings.items[i]), error);
    return CULPRIT_OK;
}

void findings_release(struct findings *findings)
{
    for (size_t i = 0; i < findings->rankings.count; i++)
        free(findings->rankings.items[i].all.items);
    free(findings->rankings.items);
    sources_release(&findings->sources);
}

size_t function_end(const struct suspects *suspects, size_t first)
{
    const struct suspect *all = suspects->all.items;
    size_t end = first + 1;
    while (end < suspects->all.count && all[end].function_order == all[first].function_order)
        end++;
    return end;
}

size_t tie_end(const struct suspects *suspects, size_t first)
{
    const struct suspect *all = suspects->all.items;
    size_t end = first + 1;
    while (end < suspects->all.count && all[end].function_order == all[first].function_order &&
           all[end].best_rank == all[first].best_rank)
        end++;
    return end;
}

size_t range_end(const struct suspects *suspects, size_t first)
{
    const struct suspect *all = suspects->all.items;
    size_t end = first + 1;
    while (suspects->are_lines && end < suspects->all.count &&
           all[end].function_order == all[first].function_order &&
           all[end].best_rank == all[first].best_rank &&
           all[end].component == all[end - 1].component + 1)
        end++;
    return end;
}

void put_tie_places(struct buffer *out, const struct suspects *suspects, size_t first)
{
    const struct suspect *all = suspects->all.items;
    const size_t end = tie_end(suspects, first);
    size_t at = first;
    for (size_t ranges = 0; at < end && ranges < RANGES_SHOWN_MAX; ranges++) {
        const size_t next = range_end(suspects, at);
        struct span name = all[at].name;
        if (at > first && all[at].where.file.size)
            name = span_from(name, MIN(all[at].where.file.size + 1, name.size));
        buffer_printf(out, "%s%.*s", at > first ? ", " : "", (int)name.size, name.data);
        if (next - at > 1)
            buffer_printf(out, "-%" PRIu32, all[next - 1].where.line);
        at = next;
    }
    if (at < end)
        buffer_printf(out, " and %zu more", end - at);
}

void put_tie_figures(struct buffer *out, const struct suspect *suspect)
{
    buffer_printf(out, "rank %" PRId64, suspect->best_rank);
    if (suspect->worst_rank > suspect->best_rank)
        buffer_printf(out, " to %" PRId64, suspect->worst_rank);
    if (suspect->has_reasons)
        return;
    buffer_printf(out,
                  ", score %.4f; run by %" PRId64 " of %" PRId64 " failing and %" PRId64
                  " of %" PRId64 " passing tests",
                  suspect->score, suspect->ef, suspect->ef + suspect->nf, suspect->ep,
                  suspect->ep + suspect->np);
}

static struct span source_of(struct findings *findings, struct source_location where)
{
    const uint32_t file = where.line ? sources_add(&findings->sources, where.file) : NAME_NOT_FOUND;
    return file == NAME_NOT_FOUND
               ? span_of("")
               : source_file_line(&findings->sources.files.items[file], where.line);
}

static size_t indentation_of(struct span line)
{
    return (size_t)(span_trim(line).data - line.data);
}

static void put_source_line(struct buffer *out, const struct suspect *suspect, struct span line,
                            bool repeats_note)
{
    buffer_printf(out, "%5" PRIu32 "  ", suspect->where.line);
    size_t size = MIN(line.size, SOURCE_BYTES_SHOWN);
    while (size < line.size && (line.data[size] & 0xc0) == 0x80)
        size++;
    for (size_t i = 0; i < size; i++)
        buffer_append(out, line.data[i] == '\t' ? "    " : line.data + i,
                      line.data[i] == '\t' ? 4 : 1);
    if (suspect->frame != NO_INDEX && !suspect->has_reasons)
        buffer_append_text(out, suspect->frame ? "    <- on the stack" : "    <- top of the stack");
    buffer_append_char(out, '\n');
    if (suspect->note.size && !repeats_note)
        buffer_printf(out, "       ^ %.*s\n", (int)suspect->note.size, suspect->note.data);
    if (suspect->mutant.size)
        buffer_printf(out, "       ^ %.*s\n", (int)suspect->mutant.size, suspect->mutant.data);
}

void put_tie_source(struct buffer *out, struct findings *findings, const struct suspects *suspects,
                    size_t first)
{
    const struct suspect *all = suspects->all.items;
    const size_t end = tie_end(suspects, first);
    size_t margin = SIZE_MAX, omitted = 0;
    for (size_t i = first; i < end; i++)
        margin = MIN(margin, indentation_of(source_of(findings, all[i].where)));
    for (size_t i = first; i < end; i++) {
        const struct span line = source_of(findings, all[i].where);
        const bool is_pointed_to = all[i].frame != NO_INDEX || (all[i].note.size && i == first);
        if (!line.size || (i > first && all[i].where.line == all[i - 1].where.line))
            continue;
        if (i - first < TIED_LINES_SHOWN || end - first == TIED_LINES_SHOWN + 1 || is_pointed_to)
            put_source_line(out, &all[i], span_from(line, MIN(margin, line.size)),
                            i > first && span_equal(all[i].note, all[i - 1].note));
        else
            omitted++;
    }
    if (omitted)
        buffer_printf(out, "       (%zu more line%s)\n", omitted, plural(omitted));
}

bool find_location(struct source_location *where, struct findings *findings, struct span text)
{
    for (size_t colon = 1; colon + 1 < text.size; colon++) {
        if (text.data[colon] != ':' || !is_digit(text.data[colon + 1]))
            continue;
        size_t start = colon;
        while (start && !is_space(text.data[start - 1]) &&
               !is_one_of(text.data[start - 1], "(['\":"))
            start--;
        *where = (struct source_location){
            .file = {text.data + start, colon - start},
            .line = (uint32_t)strtoul(text.data + colon + 1, NULL, 10),
        };
        /* A build in a folder of its own names its sources from there. */
        while (span_skip_prefix(&where->file, "../") || span_skip_prefix(&where->file, "./"))
            continue;
        if (where->file.size && source_of(findings, *where).size)
            return true;
    }
    return false;
}
