/* Everything that goes to standard error, and what happens on Ctrl-C. */
#pragma once

#include "base/text.h"

/* Has the library's progress and messages come here. */
void console_begin(culprit_options *options, bool quiet);

/* Each prints one message after "culprit: ", with control characters made harmless. */
void say_error(const char *format, ...) PRINTF_LIKE(1, 2);
void say_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void say_note(const char *format, ...) PRINTF_LIKE(1, 2); /* --quiet drops these */

/* Lines that another program wrote, made harmless likewise. Of very many, the last. */
void say_text(struct span text);
void say_details(struct span text); /* --quiet drops these */

/* 0 if it is not known. */
uint32_t terminal_width(int descriptor);
bool terminal_has_colour(void);

/* Takes the progress bar off the screen. */
void console_clear(void);

/* From now on, a first signal only makes the returned descriptor readable, so that the command can
 * clean up before end_if_interrupted(). */
int defer_interrupts(void);
bool was_interrupted(void);
void end_if_interrupted(void);
