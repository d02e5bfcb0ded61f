#include "collect/drivers/native/probe/wrapper.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/drivers/native/build/journal.h"
#include "collect/drivers/native/probe/kept_outputs.h"
#include "collect/drivers/native/probe/rewriting.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"

#include <fcntl.h>
#include <sys/stat.h>

struct wrapper {
    struct wrapping *wrapping;
    const struct plan *plan;
    struct compiler_call call;
    char *scratch;
    struct names probed; /* for each word: the file with probes to compile instead, or "" */
    bool has_probes, has_mutants, is_trial;
    struct buffer events;
    culprit_error *error;
};

static void wrapper_release(struct wrapper *wrapper)
{
    compiler_call_release(&wrapper->call);
    scratch_folder_remove(&wrapper->scratch);
    names_release(&wrapper->probed);
    buffer_release(&wrapper->events);
}

static void note_path(struct wrapper *wrapper, const char *event, const char *path)
{
    SCOPED_FREE char *absolute = absolute_path(path);
    wrapper->events.failed |= !absolute;
    buffer_printf(&wrapper->events, "%s\t%s\n", event, absolute ? absolute : "");
}

/* The file keeps its base name, from which the compiler may make the output's. */
static culprit_status probe_source(struct wrapper *wrapper, size_t word)
{
    const struct compiler_call *call = &wrapper->call;
    culprit_error *error = wrapper->error;
    if (!wrapper->scratch)
        TRY(scratch_folder_new(&wrapper->scratch, error));
    SCOPED_FREE char *folder = text_printf("%s/%zu", wrapper->scratch, word);
    SCOPED_FREE char *name = path_with_ending(base_name(call->words[word]),
                                              call->kinds[word] == WORD_CXX_SOURCE ? ".ii" : ".i");
    SCOPED_FREE char *path = folder && name ? path_join(folder, name) : NULL;
    TRY_MEMORY(path, error);
    if (mkdir(folder, S_IRWXU) != 0)
        return fail_system(error, "create", folder);
    struct rewriting rewriting = {
        .plan = wrapper->plan,
        .compiler = wrapper->wrapping->compiler,
        .call = call,
        .word = word,
        .path = path,
        .events = &wrapper->events,
    };
    TRY(rewrite_source(&rewriting, error));
    wrapper->has_probes |= rewriting.is_rewritten;
    wrapper->has_mutants |= rewriting.has_mutants;
    TRY_MEMORY(add_words(&wrapper->probed, rewriting.is_rewritten ? path : ""), error);
    SCOPED_FREE char *output = compiler_call_output(call, call->words[word]);
    TRY_MEMORY(output, error);
    if (call->mode)
        note_path(wrapper, EVENT_MADE, output);
    return CULPRIT_OK;
}

static culprit_status add_support(struct names *words, const char *name, culprit_error *error)
{
    SCOPED_FREE char *path = NULL;
    TRY(support_path(&path, name, error));
    TRY_MEMORY(add_words(words, path), error);
    return CULPRIT_OK;
}

/* It goes first, so that a main in a static library is still pulled in. */
static culprit_status add_runtime(struct names *words, const struct wrapper *wrapper)
{
    const struct compiler_call *call = &wrapper->call;
    if (call->mode || call->lacks_libc)
        return CULPRIT_OK;
    culprit_error *error = wrapper->error;
    TRY(add_support(words, "station.o", error));
    TRY(add_support(words, "attach.o", error));
    TRY(add_support(words, "marks.o", error));
    if (call->makes_library)
        return CULPRIT_OK;
    if (wrapper->plan->records_stacks || wrapper->plan->cases)
        TRY(add_support(words, "watch.o", error));
    if (wrapper->plan->has_no_server)
        return CULPRIT_OK;
    TRY(add_support(words, "server.o", error));
    TRY(add_support(words, "rewind.o", error));
    /* Symbols that are bound before the fork need not be bound in every test. */
    TRY_MEMORY(add_words(words, "-Wl,--wrap=main,-z,now"), error);
    return CULPRIT_OK;
}

/* A probed file is preprocessed already, which the compiler sees from its ending. */
static bool add_source_words(struct names *words, const struct wrapper *wrapper, size_t word)
{
    const struct compiler_call *call = &wrapper->call;
    const char *probed = names_at(&wrapper->probed, word);
    const char *language = call->kinds[word] == WORD_C_SOURCE ? "c" : "c++";
    const bool added = *probed ? add_words(words, "-x", "none", probed)
                               : add_words(words, "-x", language, call->words[word]);
    return added && (word + 1 == call->count || add_words(words, "-x", "none"));
}

static bool add_probed_words(struct names *words, const struct wrapper *wrapper)
{
    const struct compiler_call *call = &wrapper->call;
    bool added = true;
    for (size_t i = 0; added && i < call->count; i++) {
        const enum word_kind kind = call->kinds[i];
        if (is_source_word(kind))
            added = add_source_words(words, wrapper, i);
        else if (kind != WORD_DEPENDENCY && kind != WORD_STRICTNESS && kind != WORD_OPTIMIZATION)
            added = add_words(words, call->words[i]);
    }
    /* Line tables alone, which a stack needs. */
    if (wrapper->plan->records_stacks && !call->has_debug_flag)
        added = added && add_words(words, "-g1");
    return added && add_optimization(words, wrapper->plan, call) && add_words(words, "-w");
}

static culprit_status compile(struct wrapper *wrapper, bool with_probes)
{
    const struct compiler_call *call = &wrapper->call;
    SCOPED_NAMES(words);
    TRY_MEMORY(add_words(&words, wrapper->wrapping->compiler), wrapper->error);
    if (call->has_inputs && !call->makes_no_code && !wrapper->is_trial)
        TRY(add_runtime(&words, wrapper));
    TRY_MEMORY(with_probes ? add_probed_words(&words, wrapper)
                           : compiler_call_pick(&words, call, ~0u),
               wrapper->error);
    return run_program(&wrapper->wrapping->exit_status, &words, NULL,
                       with_probes && !wrapper->has_mutants, wrapper->error);
}

/* If probed code fails, the plain command either shows the user's own error or gets by without. */
static culprit_status compile_with_fallback(struct wrapper *wrapper)
{
    int *status = &wrapper->wrapping->exit_status;
    TRY(compile(wrapper, wrapper->has_probes));
    if (!*status || !wrapper->has_probes || wrapper->has_mutants)
        return CULPRIT_OK;
    TRY(compile(wrapper, false));
    for (size_t i = 0; !*status && i < wrapper->call.count; i++)
        if (*names_at(&wrapper->probed, i))
            buffer_printf(&wrapper->events,
                          EVENT_WARNING "\t%s goes without probes, since it does not compile with "
                                        "them; if it needs its -O flags, add --optimize\n",
                          wrapper->call.words[i]);
    return CULPRIT_OK;
}

/* One write, so that parallel compilers do not mix their lines. */
static culprit_status write_journal(struct wrapper *wrapper)
{
    const char *path = wrapper->plan->journal;
    TRY_MEMORY(!wrapper->events.failed, wrapper->error);
    SCOPED(close_descriptor)
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0 || !write_all(descriptor, wrapper->events.data, wrapper->events.size))
        return fail_system(wrapper->error, "write", path);
    return CULPRIT_OK;
}

/* With no journal, the warnings are the wrapper's own to give. */
static culprit_status hand_over_warnings(struct wrapper *wrapper)
{
    const struct journal journal = {.text = wrapper->events};
    for (struct event event = {0}; journal_next(&event, &journal);)
        if (span_is(event.name, EVENT_WARNING))
            TRY_MEMORY(names_add(&wrapper->wrapping->warnings, event.fields), wrapper->error);
    return CULPRIT_OK;
}

static void note_input(struct wrapper *wrapper, size_t word)
{
    const struct compiler_call *call = &wrapper->call;
    const char *text = call->words[word];
    const bool is_input = call->kinds[word] == WORD_INPUT;
    const char *unseen = NULL;
    if (text[0] == '@' && (call->mode || call->count == 1))
        unseen = "a source in a response file";
    else if (is_input && strcmp(text, "-") == 0)
        unseen = "standard input";
    /* Builds try out flags on standard input, which would make this a false alarm. */
    if (unseen && !wrapper->plan->journal)
        buffer_printf(&wrapper->events,
                      EVENT_WARNING "\t%s goes without probes; name sources on the command line\n",
                      unseen);
    if (is_input && is_among(path_ending(text), ".o .a"))
        note_path(wrapper, EVENT_LINKED, text);
}

static char *first_output(const struct compiler_call *call)
{
    size_t word = 0;
    while (word + 1 < call->count && !is_source_word(call->kinds[word]))
        word++;
    SCOPED_FREE char *output = compiler_call_output(call, call->words[word]);
    return output ? absolute_path(output) : NULL;
}

static bool is_trial(const struct compiler_call *call, const char *output)
{
    for (size_t i = 0; i < call->count; i++)
        if (is_among(call->words[i], "conftest.c conftest.cpp"))
            return true;
    return is_about_a_trial(span_of(output));
}

culprit_status wrap_compiler(struct wrapping *wrapping, culprit_error *error)
{
    SCOPED(wrapper_release)
    struct wrapper wrapper = {.wrapping = wrapping, .plan = wrapping->plan, .error = error};
    const struct compiler_call *call = &wrapper.call;
    TRY_MEMORY(compiler_call_parse(&wrapper.call, strstr(base_name(wrapping->compiler), "++"),
                                   wrapping->words, wrapping->count),
               error);
    if (call->makes_no_code || !call->has_inputs)
        return compile(&wrapper, false);
    SCOPED_FREE char *output = first_output(call);
    TRY_MEMORY(output, error);
    /* Configuration must see just what the compiler makes of its trials. */
    wrapper.is_trial = wrapper.plan->journal && is_trial(call, output);
    if (wrapper.is_trial)
        return compile(&wrapper, false);

    SCOPED_FREE char *kept = kept_output_path(wrapper.plan, wrapping->compiler, call);
    if (kept && copy_output(output, kept))
        return CULPRIT_OK;

    buffer_printf(&wrapper.events, EVENT_CALL "\t%s\n", output);
    for (size_t i = 0; i < call->count; i++) {
        if (is_source_word(call->kinds[i]))
            TRY(probe_source(&wrapper, i));
        else
            TRY_MEMORY(add_words(&wrapper.probed, ""), error);
        note_input(&wrapper, i);
    }
    if (wrapper.has_mutants && !wrapper.has_probes)
        return fail_input(error, "the mutants could not be probed");
    TRY(compile_with_fallback(&wrapper));
    if (kept && !wrapping->exit_status)
        copy_output(kept, output);
    if (!call->mode || call->output)
        note_path(&wrapper, EVENT_MADE, output);
    if (!call->mode && !call->makes_library && !call->lacks_libc)
        note_path(&wrapper, EVENT_PROGRAM, output);
    if (wrapping->exit_status)
        note_path(&wrapper, EVENT_FAILED, output);
    if (wrapper.plan->journal)
        return write_journal(&wrapper);
    return wrapping->exit_status ? CULPRIT_OK : hand_over_warnings(&wrapper);
}
