/* Marks how a program ends: with which status, or with which signal and stack. It changes neither,
 * since a signal goes on to the handler that was there before. */
#include "collect/drivers/native/runtime/station.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

enum { FRAMES_MAX = 48, SIGNAL_STACK_BYTES = 1 << 17 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
static struct sigaction earlier_actions[NSIG];
static bool has_crashed;

/* glibc's other name for sigaction, which a test is unlikely to mock. */
int set_action(int number, const struct sigaction *action,
               struct sigaction *earlier) __asm__("__sigaction");

struct stack_walk {
    struct short_text text;
    uintptr_t address;
    unsigned frames;
};

static int put_if_in_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct stack_walk *walk = data;
    const uintptr_t address = walk->address - module->dlpi_addr;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || address - segment->p_vaddr >= segment->p_memsz)
            continue;
        if (*module->dlpi_name)
            culprit_append(&walk->text, module->dlpi_name);
        else
            culprit_append_link(&walk->text, "/proc/self/exe");
        culprit_append(&walk->text, "\t");
        culprit_append_number(&walk->text, address, 16, 0);
        culprit_append(&walk->text, "\n");
        return 1;
    }
    return 0;
}

static _Unwind_Reason_Code put_frame(struct _Unwind_Context *context, void *data)
{
    struct stack_walk *walk = data;
    int is_exact;
    walk->address = _Unwind_GetIPInfo(context, &is_exact);
    /* A return address may belong to the line after the call. */
    walk->address -= !is_exact;
    dl_iterate_phdr(put_if_in_module, walk);
    return ++walk->frames < FRAMES_MAX ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void on_fatal_signal(int number, siginfo_t *information, void *context)
{
    (void)context;
    const int saved = errno;
    const struct station *station = culprit_station();
    /* A framework's handler may hand the signal back to us. */
    set_action(number,
               has_crashed ? &(struct sigaction){.sa_handler = SIG_DFL} : &earlier_actions[number],
               NULL);
    if (!has_crashed && !station->is_part_of_case) {
        struct stack_walk walk = {0};
        if (station->log->wants_stacks)
            _Unwind_Backtrace(put_frame, &walk);
        culprit_put_mark(MARK_CRASH, walk.text.data, walk.text.size, number);
    }
    has_crashed = true;
    /* A fault happens again by itself, when this returns. */
    if (information->si_code <= 0 || number == SIGTRAP)
        syscall(SYS_tgkill, syscall(SYS_getpid), syscall(SYS_gettid), number);
    errno = saved;
}

static void watch_signals(bool replaces_handlers)
{
    const struct sigaction ours = {.sa_sigaction = on_fatal_signal,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK};
    has_crashed = false;
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        struct sigaction present;
        set_action(fatal_signals[i], NULL, &present);
        if (present.sa_handler == SIG_DFL || (replaces_handlers && present.sa_handler != SIG_IGN &&
                                              present.sa_sigaction != on_fatal_signal))
            set_action(fatal_signals[i], &ours, &earlier_actions[fatal_signals[i]]);
    }
}

void culprit_watch_signals(void)
{
    if (culprit_station()->log->wants_stacks)
        watch_signals(true);
}

static void on_exiting(int status, void *data)
{
    struct recording *recording = data;
    if (recording->process != syscall(SYS_getpid))
        return;
    culprit_put_mark(MARK_EXIT, NULL, 0, status & 0xff);
    recording->process = 0;
}

__attribute__((constructor(101))) static void begin_watching(void)
{
    static char signal_stack[SIGNAL_STACK_BYTES];
    const struct station *station = culprit_station();
    if (!station || !station->log || !(station->recording || station->log->wants_stacks))
        return;
    /* Without a stack of its own, the handler could not report that the usual one overflowed. */
    stack_t present;
    if (syscall(SYS_sigaltstack, NULL, &present) == 0 && (present.ss_flags & SS_DISABLE))
        syscall(SYS_sigaltstack, &(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack},
                NULL);
    watch_signals(false);
    if (station->recording)
        on_exit(on_exiting, station->recording);
}
