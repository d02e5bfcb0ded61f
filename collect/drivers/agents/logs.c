#include "collect/drivers/agents/logs.h"

#include "base/paths.h"
#include "collect/drivers/agents/protocol.h"
#include "collect/suite/message.h"

#include <sys/wait.h>

struct log_reader {
    struct cases *cases;
    struct agent_collector *collector;
    struct run_end end;
    culprit_error *error;

    const char *path;
    uint32_t numbering, source, place;
    bool is_in_case;
    struct buffer name, text;
    struct logged_case run;
};

static void forget_case(struct log_reader *reader)
{
    outcome_release(&reader->run.outcome);
    free(reader->run.selector);
    reader->run = (struct logged_case){0};
    reader->is_in_case = false;
}

static void log_reader_release(struct log_reader *reader)
{
    forget_case(reader);
    buffer_release(&reader->name);
    buffer_release(&reader->text);
}

/* It lasts until the next is taken. */
static struct span next_text(struct log_reader *reader, struct span *record)
{
    reader->text.size = 0;
    put_field_text(&reader->text, next_field(record));
    return span_of(buffer_text(&reader->text));
}

static culprit_status declare_probe(struct log_reader *reader, struct span record)
{
    struct probe_table *table = &reader->collector->table;
    const uint64_t number = next_number(&record);
    const struct span criterion = next_field(&record);
    struct declared_probe probe = {.source = reader->source};
    while (probe.criterion < CRITERION_FILE &&
           !span_is(criterion, criterion_names[probe.criterion]))
        probe.criterion++;
    if (probe.criterion == CRITERION_FILE || reader->source == NAME_NOT_FOUND)
        return fail(reader->error, CULPRIT_IO_FAILED, "%s is damaged; run again", reader->path);
    probe.line = (uint32_t)next_number(&record);
    probe.runs_once = next_number(&record);
    probe.function = name_set_add(&table->texts, next_text(reader, &record));
    probe.label = name_set_add(&table->texts, next_text(reader, &record));
    TRY_MEMORY(probe.function != NAME_NOT_FOUND && probe.label != NAME_NOT_FOUND, reader->error);
    return probe_table_declare(table, reader->numbering, number, probe, reader->error);
}

/* A process may report hits of the probes that another declared, so these records come first. */
static culprit_status take_declaration(struct log_reader *reader, struct span kind,
                                       struct span record)
{
    struct agent_collector *collector = reader->collector;
    if (span_is(kind, "probe"))
        return declare_probe(reader, record);
    if (span_is(kind, "file"))
        reader->source = name_set_find(&collector->source_paths, next_text(reader, &record));
    else if (span_is(kind, "warning"))
        session_warn(collector->base.session, "%s", next_text(reader, &record).data);
    return CULPRIT_OK;
}

static culprit_status find_bits(uint64_t **out, struct log_reader *reader)
{
    struct outcome *outcome = reader->is_in_case ? &reader->run.outcome : &reader->cases->outside;
    TRY_MEMORY(widen_probes(outcome, words_for(reader->collector->table.probes.count)),
               reader->error);
    *out = outcome->probes;
    return CULPRIT_OK;
}

/* Pairs of a first number and a hexadecimal set of the numbers from there on. */
static culprit_status take_hits(struct log_reader *reader, struct span record)
{
    uint64_t *bits;
    TRY(find_bits(&bits, reader));
    while (record.size) {
        uint64_t first = next_number(&record);
        const struct span set = next_field(&record);
        for (size_t at = set.size; at-- > 0; first += 4) {
            const char digit = set.data[at];
            unsigned hits = (unsigned)(is_digit(digit) ? digit - '0' : digit - 'a' + 10) & 15;
            for (; hits; hits &= hits - 1)
                probe_table_mark(bits, &reader->collector->table, reader->numbering,
                                 first + (unsigned)__builtin_ctz(hits));
        }
    }
    return CULPRIT_OK;
}

static culprit_status take_trail(struct log_reader *reader, struct span record)
{
    while (record.size)
        TRY_MEMORY(probe_table_extend_trail(&reader->run.outcome.trail, &reader->collector->table,
                                            reader->numbering, next_number(&record)),
                   reader->error);
    return CULPRIT_OK;
}

static culprit_status begin_case(struct log_reader *reader, struct span record)
{
    forget_case(reader);
    reader->is_in_case = true;
    reader->name.size = 0;
    put_field_text(&reader->name, next_field(&record));
    reader->run.place = reader->place;
    reader->run.outcome.ran = true;
    TRY_MEMORY(reader->run.selector = span_copy(next_text(reader, &record)), reader->error);
    return CULPRIT_OK;
}

static culprit_status add_case(struct log_reader *reader, struct buffer *message)
{
    struct outcome *outcome = &reader->run.outcome;
    if (outcome->verdict == VERDICT_FAIL) {
        SCOPED_BUFFER(relative);
        put_relative_to(&relative, buffer_span(message), reader->collector->project->copy);
        message->size = 0;
        put_relative_to(message, buffer_span(&relative), reader->collector->project->root);
        TRY_MEMORY(outcome->message = span_copy(buffer_span(message)), reader->error);
    }
    TRY_MEMORY(!message->failed && !reader->name.failed, reader->error);
    TRY(cases_add(reader->cases, buffer_span(&reader->name), &reader->run, reader->error));
    forget_case(reader);
    return CULPRIT_OK;
}

/* What turned out to be no case, such as the loading of a file of tests, ran outside them. */
static culprit_status end_as_no_case(struct log_reader *reader)
{
    const struct outcome *own = &reader->run.outcome;
    uint64_t *outside;
    reader->is_in_case = false;
    TRY(find_bits(&outside, reader));
    for (size_t w = 0; w < own->probe_words; w++)
        outside[w] |= own->probes[w];
    return CULPRIT_OK;
}

static culprit_status end_case(struct log_reader *reader, struct span record)
{
    static const struct {
        const char *word;
        enum verdict verdict;
        enum ending ending;
    } results[] = {{"pass", VERDICT_PASS, ENDING_EXIT},  {"fail", VERDICT_FAIL, ENDING_EXIT},
                   {"skip", VERDICT_SKIP, ENDING_EXIT},  {"broken", VERDICT_FAIL, ENDING_EXIT},
                   {"exit", VERDICT_FAIL, ENDING_CRASH}, {"hang", VERDICT_FAIL, ENDING_HANG}};
    const struct span word = next_field(&record);
    size_t result = 0;
    while (result < COUNT_OF(results) && !span_is(word, results[result].word))
        result++;
    if (result == COUNT_OF(results))
        return end_as_no_case(reader);

    struct outcome *outcome = &reader->run.outcome;
    reader->run.is_broken = span_is(word, "broken");
    outcome->verdict = results[result].verdict;
    outcome->ending = results[result].ending;
    outcome->seconds = (double)next_number(&record) / 1e6;
    outcome->loops = (long)next_number(&record);
    SCOPED_BUFFER(message);
    put_ending(&message, outcome->ending, 0);
    put_excerpt_start(&message, next_text(reader, &record));
    put_field_text(&message, next_field(&record));
    return add_case(reader, &message);
}

static culprit_status take_event(struct log_reader *reader, struct span kind, struct span record)
{
    struct agent_collector *collector = reader->collector;
    if (span_is(kind, "hits"))
        return take_hits(reader, record);
    if (span_is(kind, "begin"))
        return begin_case(reader, record);
    if (span_is(kind, "trail") && reader->is_in_case)
        return take_trail(reader, record);
    if (span_is(kind, "end") && reader->is_in_case)
        return end_case(reader, record);
    if (span_is(kind, "place")) {
        reader->place = name_set_add(&collector->places, record);
        TRY_MEMORY(reader->place != NAME_NOT_FOUND, reader->error);
    }
    return CULPRIT_OK;
}

/* Empty if the process left none. */
static void read_beside_log(struct buffer *out, const struct log_reader *reader, const char *ending)
{
    SCOPED_FREE char *path = path_with_ending(reader->path, ending);
    if (!path || read_whole_file(out, path, GIB, NULL) != CULPRIT_OK)
        out->size = 0;
}

static culprit_status take_remains(struct log_reader *reader)
{
    const struct agent_collector *collector = reader->collector;
    SCOPED_BUFFER(left);
    uint64_t *bits;
    TRY(find_bits(&bits, reader));
    read_beside_log(&left, reader, HITS_ENDING);
    for (size_t number = 0; number < left.size; number++)
        if (left.data[number])
            probe_table_mark(bits, &collector->table, reader->numbering, number);
    if (!reader->is_in_case)
        return CULPRIT_OK;

    struct outcome *outcome = &reader->run.outcome;
    const int status = reader->end.wait_status;
    outcome->verdict = VERDICT_FAIL;
    outcome->ending = reader->end.stop_reason ? reader->end.stop_reason : ENDING_CRASH;
    outcome->status = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    SCOPED_BUFFER(message);
    put_ending(&message, outcome->ending, outcome->status);
    if (!message.size)
        buffer_append_text(&message, "its process ended before it did\n");
    read_beside_log(&left, reader, STACK_ENDING);
    if (left.size && collector->language->put_last_stack)
        collector->language->put_last_stack(&message, buffer_span(&left), collector->project->copy);
    return add_case(reader, &message);
}

typedef culprit_status record_function(struct log_reader *reader, struct span kind,
                                       struct span record);

/* A log starts with the name of its numbering. */
static culprit_status read_log(struct log_reader *reader, struct span log, record_function *take)
{
    struct span record = span_of("");
    reader->source = reader->place = NO_INDEX;
    next_record(&log, &record);
    TRY(probe_table_numbering(&reader->numbering, &reader->collector->table, record,
                              reader->error));
    while (next_record(&log, &record)) {
        const struct span kind = next_field(&record);
        TRY(take(reader, kind, record));
    }
    TRY_MEMORY(!reader->text.failed, reader->error);
    return CULPRIT_OK;
}

culprit_status read_logs(struct cases *cases, struct agent_collector *collector, const char *folder,
                         struct run_end end, culprit_error *error)
{
    SCOPED(log_reader_release)
    struct log_reader reader = {.cases = cases, .collector = collector, .end = end, .error = error};
    SCOPED_NAMES(paths);
    SCOPED_BUFFER(log);
    TRY_MEMORY(list_folder(&paths, folder, "*" LOG_ENDING), error);
    for (size_t i = 0; i < names_count(&paths); i++) {
        reader.path = names_at(&paths, i);
        TRY(read_whole_file(&log, reader.path, SIZE_MAX, error));
        TRY(read_log(&reader, buffer_span(&log), take_declaration));
    }
    for (size_t i = 0; i < names_count(&paths); i++) {
        reader.path = names_at(&paths, i);
        TRY(read_whole_file(&log, reader.path, SIZE_MAX, error));
        TRY(read_log(&reader, buffer_span(&log), take_event));
        TRY(take_remains(&reader));
    }
    return CULPRIT_OK;
}
