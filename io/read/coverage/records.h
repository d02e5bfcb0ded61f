/* What was found in each different record, by the hash of its bytes.
 *
 * A record is the part of a report that is about one source file. Most tests run nothing of most
 * files, or just what other tests do, so few records differ. Only the first of each goes through a
 * parser, and only one that the parser accepted without remark is kept. */
#pragma once

#include "engine/spectrum/row_hash.h"
#include "io/read/coverage/source_files.h"

#include <stdatomic.h>

/* 64 of the bits of a test's row. */
struct site_word {
    uint64_t index, bits;
};

struct record {
    struct row_hash key;
    struct record *next; /* that was added before it */
    uint64_t line_breaks;

    uint32_t source; /* its spelling's number */
    struct span path;
    bool has_lines, has_outline;
    uint64_t signature;
    struct source_outline outline;

    size_t word_count;
    const struct site_word *words; /* the sites that ran; set once it is remembered */
};

/* Any thread may look in it at any time, but only one at a time may add to it. */
struct records {
    struct record *_Atomic *slots;
    size_t slot_count, count;
    uint64_t room; /* in bytes */
    struct record *newest;
};

/* For reports of about `input_bytes` in all. The records will take at most `room`. */
MUST_CHECK bool records_init(struct records *records, uint64_t input_bytes, uint64_t room);

/* `context` stands for all outside the bytes that affects their meaning. */
struct row_hash record_key(struct span bytes, uint64_t context);

/* NULL if there is none. */
const struct record *records_find(const struct records *records, struct row_hash key);

/* Adds a copy with these words, unless the key is known or there is no room. */
void records_add(struct records *records, const struct record *record,
                 const struct site_word *words);

void records_release(struct records *records);
