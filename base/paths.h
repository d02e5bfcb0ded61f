/* Paths, and whole files and folders. */
#pragma once

#include "base/names.h"

/* With links and dots resolved as far as the path exists. NULL if memory ran out. */
MUST_CHECK char *absolute_path(const char *path);

/* `path` itself if it is absolute. */
MUST_CHECK char *path_join(const char *folder, const char *path);

/* "." if it names no folder. */
MUST_CHECK char *folder_of(const char *path);
const char *base_name(const char *path);

/* From the base name's last dot; "" if it has none. */
const char *path_ending(const char *path);

/* With that ending replaced. NULL if memory ran out. */
MUST_CHECK char *path_with_ending(const char *path, const char *ending);

/* What follows `folder` in a path below it, or else NULL. Both must be absolute. */
const char *path_below(const char *path, const char *folder);

bool is_folder(const char *path);
bool has_file(const char *folder, const char *name);

/* Whether the file has this text, in any case. */
bool file_mentions(const char *folder, const char *name, const char *text);

/* With any that are missing above it. The path is changed meanwhile, and put back. */
MUST_CHECK culprit_status make_folders(char *path, culprit_error *error);

/* Appends the paths in a folder that match a glob, in natural order. */
MUST_CHECK bool list_folder(struct names *paths, const char *folder, const char *glob);

/* Replaces `out`. */
MUST_CHECK culprit_status read_whole_file(struct buffer *out, const char *path, size_t limit,
                                          culprit_error *error);

/* For scratch files. Results are published instead (io/files/publish.h). */
MUST_CHECK culprit_status write_whole_file(const char *path, struct buffer *text,
                                           culprit_error *error);

/* As much as it can, without following links. */
void remove_tree(const char *path);

/* A private folder in temporary_folder(). Hold it in a SCOPED(scratch_folder_remove). */
MUST_CHECK culprit_status scratch_folder_new(char **path, culprit_error *error);
void scratch_folder_remove(char **path);
