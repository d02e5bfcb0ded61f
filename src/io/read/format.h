/* Input formats. Each has a file of its own and a line in formats.c. */
#pragma once

#include "engine/builder.h"
#include "io/files/stream.h"

/* How much of a file's start is shown to `recognize`. */
#define HEAD_BYTES (4 * KIB)

/* Where a version that is not stored comes from. */
struct origin {
    char *name, *program;
    const struct format *format;
    const struct folder *folder; /* holds the files that go beside it, such as `faults` */
    const struct file *file;
    uint64_t bytes; /* a guess at its size when unpacked */
    bool is_plain;  /* uncompressed and on disk, so threads can share it */
};

/* One version being read. */
struct reading {
    culprit_context *context;
    const struct origin *origin;
    culprit_builder *builder; /* from reading_begin() */
    culprit_spectrum *spectrum;
    culprit_error *error;
};

struct format {
    const char *name, *summary;
    bool (*recognize)(struct span head);
    /* For formats with fixed file names: the file that makes this folder a version, if any. */
    const struct file *(*find_in_folder)(const struct folder *folder);
    culprit_status (*read)(struct reading *reading);
};

/* NULL after the last. */
const struct format *format_at(size_t index);
const struct format *format_recognize(struct span head);

/* Starts the spectrum, and moves the names into it. */
MUST_CHECK culprit_status reading_begin(struct reading *reading, struct names *component_names);

/* Opens the file of that name beside the version. *out stays NULL if there is none. */
MUST_CHECK culprit_status reading_open_beside(const struct reading *reading, const char *stem,
                                              struct stream **out);

/* Reads a version, with the files beside it. */
MUST_CHECK culprit_status origin_read(culprit_spectrum **out, culprit_context *context,
                                      const struct origin *origin, culprit_error *error);
