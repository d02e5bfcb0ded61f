#include "collect/drivers/agents/protocol.h"

/* Each of these is written as a backslash and its letter. */
static const char special[] = "\t\n\r\\", letters[] = "tnr\\";

void put_fields(struct buffer *out, const char *const *fields)
{
    for (; *fields; fields++) {
        for (const char *at = *fields; *at; at++) {
            const char *found = strchr(special, *at);
            buffer_append(out, "\\", found != NULL);
            buffer_append(out, found ? &letters[found - special] : at, 1);
        }
        buffer_append_char(out, fields[1] ? '\t' : '\n');
    }
}

void put_field_text(struct buffer *out, struct span field)
{
    for (size_t at = 0; at < field.size; at++) {
        if (field.data[at] == '\\' && at + 1 < field.size && is_one_of(field.data[at + 1], letters))
            buffer_append_char(out, special[strchr(letters, field.data[++at]) - letters]);
        else if (field.data[at])
            buffer_append_char(out, field.data[at]);
        else
            buffer_append_text(out, "\\0"); /* since names and messages are kept as C strings */
    }
}

uint64_t next_number(struct span *record)
{
    uint64_t number;
    return span_to_number(next_field(record), &number) ? number : 0;
}

bool next_record(struct span *log, struct span *record)
{
    return log->size && span_split(*log, '\n', record, log);
}
