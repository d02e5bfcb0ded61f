/* Changes the paths in a text that lead into a folder. */
#pragma once

#include "base/buffer.h"

/* Appends text, with the paths in one folder turned into those in another. */
void put_redirected(struct buffer *out, struct span text, const char *from, const char *to);

/* Appends text, with the paths in a folder made relative to it. For the copy, they then lead to the
 * user's files. */
void put_relative_to(struct buffer *out, struct span text, const char *folder);
