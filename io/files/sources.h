/* The source files that components name. Only those below one folder are ever read, whatever a name
 * says, and wherever a link leads. */
#pragma once

#include "io/files/outputs.h"

#define SOURCE_FILE_BYTES_MAX (16 * MIB)
#define SOURCES_BYTES_MAX (256 * MIB)

struct source_file {
    struct buffer text; /* `data` is NULL if the file was not found */
    VECTOR(uint32_t) line_starts;
    char *path; /* that it was read from */
};

struct sources {
    char *root; /* absolute, with no links in it */
    struct name_set names;
    VECTOR(struct source_file) files;
    size_t bytes;
};

/* Sets the root, in which {version} stands for the name. */
MUST_CHECK culprit_status sources_open(struct sources *sources, const char *root,
                                       const char *version, culprit_error *error);

/* Reads a file at its first mention. Returns its number; NAME_NOT_FOUND if memory ran out. */
MUST_CHECK uint32_t sources_add(struct sources *sources, struct span name);

/* From 1, without its line break. Empty if there is no such line. */
struct span source_file_line(const struct source_file *file, size_t line);

/* Fails if a file that was read is one of the outputs. */
MUST_CHECK culprit_status sources_check_outputs(const struct sources *sources,
                                                const struct outputs *outputs,
                                                culprit_error *error);
void sources_release(struct sources *sources);

#define SCOPED_SOURCES(name) SCOPED(sources_release) struct sources name = {0}
