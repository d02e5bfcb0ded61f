/* Everything that goes to standard error, and what happens on Ctrl-C. */
#pragma once

#include "engine/context.h"

void console_begin(culprit_context *context, bool quiet);

/* Each prints one message after "culprit: ", with control characters made harmless. */
void say_error(const char *format, ...) PRINTF_LIKE(1, 2);
void say_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void say_note(const char *format, ...) PRINTF_LIKE(1, 2); /* --quiet drops these */

/* Takes the progress bar off the screen. */
void console_clear(void);

/* Names the file to remove if a signal ends the process. */
void remove_on_interrupt(const char *path);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
