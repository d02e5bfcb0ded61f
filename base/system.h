/* File descriptors without short transfers. Failures leave their reason in errno. */
#pragma once

#include "base/buffer.h"
#include "base/tmpdir.h"

#include <sys/types.h>

/* Returns the bytes read, which are fewer than `size` only at the end of the file, or -1. */
MUST_CHECK ssize_t read_at(int descriptor, void *bytes, size_t size, uint64_t offset);
MUST_CHECK bool write_at(int descriptor, const void *bytes, size_t size, uint64_t offset);
MUST_CHECK bool write_all(int descriptor, const void *bytes, size_t size);

/* Writes the text, and empties it. `path` is for the message. */
MUST_CHECK culprit_status write_out(int descriptor, const char *path, struct buffer *text,
                                    culprit_error *error);

/* Closes a descriptor unless it is negative. Suits SCOPED. */
void close_descriptor(int *descriptor);

/* False if either is NULL or missing. */
bool is_same_file(const char *a, const char *b);

/* False if either cannot be read. */
bool have_same_bytes(const char *left_path, const char *right_path);

/* Into an empty file. Where the file system can share blocks between files, it costs nothing. */
MUST_CHECK bool copy_contents(int to, int from, off_t size);

/* Creates a private file in temporary_folder(). If `path` is NULL the file has no name, so it
 * cannot be left behind; otherwise the caller unlinks and frees *path. */
MUST_CHECK culprit_status temporary_file(int *descriptor, char **path, culprit_error *error);
