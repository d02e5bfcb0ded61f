/* What culprit and its agents write to each other. An agent is the code that culprit puts into
 * another language's runtime. docs/development.md lists the records.
 *
 * A record is a line of fields, with tabs between them. The first field names it. */
#pragma once

#include "base/buffer.h"

#define PROTOCOL_VERSION "1"

/* In the folder of a run. A process writes its log as it goes, so that a crash loses little. */
#define REQUEST_FILE "request"
#define LOG_ENDING ".log"
#define HITS_ENDING ".hits"   /* optional: a byte for each probe, set if its hit is not logged */
#define STACK_ENDING ".stack" /* optional: what the runtime printed as it died */

/* Appends a record of the strings that are given. */
#define put_record(out, ...) put_fields(out, (const char *const[]){__VA_ARGS__, NULL})
void put_fields(struct buffer *out, const char *const *fields);

/* Appends the text that a field stands for. */
void put_field_text(struct buffer *out, struct span field);

static inline struct span next_field(struct span *record)
{
    return span_next_field(record, '\t');
}

/* 0 unless it is a number. */
uint64_t next_number(struct span *record);

/* False after the last whole one. */
bool next_record(struct span *log, struct span *record);
