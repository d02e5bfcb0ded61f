#include "cli/console.h"

#include "base/printable.h"
#include "cli/options.h"

#include <limits.h>
#include <omp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SECONDS_BEFORE_BAR 0.5
#define SECONDS_BETWEEN_DRAWINGS 0.1
#define ERASE_LINE "\r\033[K"

static bool is_quiet;
static double started, last_drawn, furthest;
static volatile sig_atomic_t bar_is_shown, has_doomed_file;
static volatile sig_atomic_t interruption = -1, deferred_signal;
static char doomed_file[PATH_MAX];

static bool draw_progress(void *data, double fraction)
{
    (void)data;
    enum { WIDTH = 30 };
    const double now = omp_get_wtime();
    if (fraction >= 1) {
        console_clear();
        return true;
    }
    furthest = MAX(furthest, fraction);
    if (now - started < SECONDS_BEFORE_BAR || now - last_drawn < SECONDS_BETWEEN_DRAWINGS)
        return true;
    char bar[WIDTH + 1] = {0};
    for (int i = 0; i < WIDTH; i++)
        bar[i] = i < (int)(furthest * WIDTH) ? '#' : '.';
    last_drawn = now;
    bar_is_shown = true;
    fprintf(stderr, ERASE_LINE "[%s] %3d%%  %.0f s", bar, (int)(100 * furthest), now - started);
    return true;
}

uint32_t terminal_width(int descriptor)
{
    struct winsize size;
    uint64_t columns;
    if (span_to_number(span_of(getenv("COLUMNS")), &columns))
        return (uint32_t)MIN(columns, UINT32_MAX);
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool terminal_has_colour(void)
{
    return !span_of(getenv("NO_COLOR")).size && !span_is(span_of(getenv("TERM")), "dumb");
}

void console_clear(void)
{
    if (bar_is_shown && write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1) >= 0)
        bar_is_shown = false;
}

static void on_interrupt(int number)
{
    if (interruption >= 0 && !deferred_signal) {
        deferred_signal = number;
        if (write(interruption, &(eventfd_t){1}, sizeof(eventfd_t)) > 0)
            return;
    }
    if (has_doomed_file)
        unlink(doomed_file);
    console_clear();
    signal(number, SIG_DFL);
    raise(number);
}

int defer_interrupts(void)
{
    return interruption = eventfd(0, EFD_CLOEXEC);
}

bool was_interrupted(void)
{
    return deferred_signal;
}

void end_if_interrupted(void)
{
    if (deferred_signal)
        on_interrupt(deferred_signal);
}

static void remove_on_interrupt(const char *path)
{
    has_doomed_file = false;
    has_doomed_file = snprintf(doomed_file, PATH_MAX, "%s", path) < PATH_MAX;
}

static void take_message(void *data, culprit_message_kind kind, const char *text)
{
    (void)data;
    if (kind == CULPRIT_NOTE)
        say_note("%s", text);
    else if (kind == CULPRIT_WARNING)
        say_warning("%s", text);
    else if (kind == CULPRIT_PROBLEM)
        say_error("%s", text);
    else if (kind == CULPRIT_PARTIAL_FILE)
        remove_on_interrupt(text);
}

void console_begin(culprit_options *options, bool quiet)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], on_interrupt) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, and says why */

    is_quiet = quiet;
    started = omp_get_wtime();
    if (!quiet && isatty(STDERR_FILENO) && !span_is(span_of(getenv("TERM")), "dumb"))
        options->on_progress = draw_progress;
    options->on_message = take_message;
}

/* The flag that the library calls by this name, or NULL. */
static const char *flag_named(struct span name)
{
    if (span_is(name, "cluster"))
        return "mpi";
    for (enum option option = OPTION_END + 1; option < OPTIONS; option++) {
        const char *flag = option_specs[option].name;
        size_t same = 0;
        while (same < name.size && flag[same] == (name.data[same] == '_' ? '-' : name.data[same]))
            same++;
        if (same == name.size && !flag[same])
            return flag;
    }
    return NULL;
}

/* The library writes an option as `fail_value`, which is --fail-value here. It is a word of its
 * own, unlike the same letters in a user's path or quoted name. */
static void name_flags(struct buffer *out, struct span text)
{
    for (struct span before; span_split(text, '`', &before, &text);) {
        buffer_append(out, before.data, before.size);
        struct span name, after;
        const bool is_word = (!out->size || out->data[out->size - 1] == ' ') &&
                             span_split(text, '`', &name, &after) &&
                             (!after.size || is_one_of(after.data[0], " ,;'"));
        const char *flag = is_word ? flag_named(name) : NULL;
        if (flag) {
            buffer_printf(out, "--%s", flag);
            text = after;
        } else {
            buffer_append_char(out, '`');
        }
    }
    buffer_append(out, text.data, text.size);
}

static void say(const char *kind, const char *format, va_list arguments)
{
    char text[2 * sizeof(culprit_error)];
    vsnprintf(text, sizeof text, format, arguments);
    SCOPED_BUFFER(with_flags);
    SCOPED_BUFFER(safe);
    name_flags(&with_flags, span_of(text));
    /* Our own second lines are indented; any other line break came from a name. */
    for (struct span rest = buffer_span(&with_flags); rest.size;) {
        escape_for_terminal(&safe, span_next_field(&rest, '\n'));
        if (rest.size)
            buffer_append_text(&safe, span_starts_with(rest, "    ") ? "\n" : "\\x0a");
    }
    console_clear();
    fprintf(stderr, "culprit: %s%s\n", kind,
            safe.failed || with_flags.failed ? "out of memory" : buffer_text(&safe));
}

void say_text(struct span text)
{
    enum { SHOWN_MAX = 64 * KIB };
    SCOPED_BUFFER(safe);
    escape_lines(&safe, span_from(text, text.size - MIN(text.size, SHOWN_MAX)));
    console_clear();
    fputs(buffer_text(&safe), stderr);
}

void say_details(struct span text)
{
    if (!is_quiet)
        say_text(text);
}

#define SAY(kind)                 \
    va_list arguments;            \
    va_start(arguments, format);  \
    say(kind, format, arguments); \
    va_end(arguments)

void say_error(const char *format, ...)
{
    SAY("error: ");
}

void say_warning(const char *format, ...)
{
    SAY("warning: ");
}

void say_note(const char *format, ...)
{
    if (is_quiet)
        return;
    SAY("");
}
