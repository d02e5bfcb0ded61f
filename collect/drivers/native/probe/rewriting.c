#include "collect/drivers/native/probe/rewriting.h"

#include "base/paths.h"
#include "collect/drivers/native/build/journal.h"
#include "collect/drivers/native/probe/frameworks.h"
#include "collect/drivers/native/probe/instrument.h"
#include "collect/drivers/native/probe/standard.h"
#include "collect/drivers/native/probe/test_functions.h"
#include "collect/drivers/native/runtime/overlay.h"
#include "collect/drivers/native/syntax/recovery.h"
#include "collect/process/programs.h"

#include <sys/stat.h>

static const char *source_of(const struct rewriting *rewriting)
{
    return rewriting->call->words[rewriting->word];
}

static bool is_cxx(const struct rewriting *rewriting)
{
    return rewriting->call->kinds[rewriting->word] == WORD_CXX_SOURCE;
}

bool add_optimization(struct names *words, const struct plan *plan,
                      const struct compiler_call *call)
{
    return plan->optimizes ? compiler_call_pick(words, call, KIND(WORD_OPTIMIZATION))
                           : add_words(words, "-O0");
}

/* Dependency files are written while preprocessing, but must name the real output. */
static bool add_dependency_words(struct names *words, const struct compiler_call *call,
                                 const char *source)
{
    SCOPED_FREE char *output = compiler_call_output(call, source);
    SCOPED_FREE char *file = output ? path_with_ending(output, ".d") : NULL;
    if (!file || !compiler_call_pick(words, call, KIND(WORD_DEPENDENCY)))
        return false;
    if (!call->wants_dependencies)
        return true;
    if (!call->names_dependency_file && !add_words(words, "-MF", file))
        return false;
    return call->names_dependency_target || add_words(words, "-MQ", output);
}

/* Begins a command in which each file of mutants is read in place of its original. */
static culprit_status add_overlay(struct names *words, const struct plan *plan,
                                  culprit_error *error)
{
    if (!names_count(&plan->originals))
        return CULPRIT_OK;
    SCOPED_FREE char *overlay = NULL;
    TRY(support_path(&overlay, "overlay.so", error));
    SCOPED_FREE char *folder = folder_of(overlay);
    TRY_MEMORY(folder, error);
    /* LD_PRELOAD itself cannot hold a path with a space. */
    TRY_MEMORY(add_words(words, "env", "LD_PRELOAD=overlay.so"), error);
    const char *libraries = getenv("LD_LIBRARY_PATH");
    TRY_MEMORY(names_add_printf(words, "LD_LIBRARY_PATH=%s%s%s", folder, libraries ? ":" : "",
                                span_of(libraries).data),
               error);
    for (size_t i = 0; i < names_count(&plan->originals); i++) {
        struct stat status;
        if (stat(names_at(&plan->originals, i), &status) == 0)
            TRY_MEMORY(names_add_printf(
                           words, OVERLAY_VARIABLE "=%s", (unsigned long long)status.st_dev,
                           (unsigned long long)status.st_ino, names_at(&plan->replacements, i)),
                       error);
    }
    return CULPRIT_OK;
}

static culprit_status preprocess(bool *succeeded, const struct rewriting *rewriting,
                                 const struct names *more_flags, culprit_error *error)
{
    const struct compiler_call *call = rewriting->call;
    const unsigned kept = KIND(WORD_FLAG) | KIND(WORD_PREPROCESSOR) | KIND(WORD_STANDARD);
    SCOPED_NAMES(words);
    TRY(add_overlay(&words, rewriting->plan, error));
    TRY_MEMORY(add_words(&words, rewriting->compiler), error);
    TRY_MEMORY(add_dependency_words(&words, call, source_of(rewriting)), error);
    TRY_MEMORY(compiler_call_pick(&words, call, kept), error);
    TRY_MEMORY(names_add_all(&words, more_flags), error);
    TRY_MEMORY(add_optimization(&words, rewriting->plan, call), error);
    TRY_MEMORY(
        add_words(&words, "-w", "-E", "-x", is_cxx(rewriting) ? "c++" : "c", source_of(rewriting)),
        error);
    /* Not with -o: GCC 14 removes a file that filled the disk, and misreports the cause. */
    int status;
    TRY(run_program(&status, &words, rewriting->path, true, error));
    *succeeded = status == 0;
    return CULPRIT_OK;
}

/* The unit stays empty if the source cannot be preprocessed. */
static culprit_status read_unit(struct unit *unit, const struct rewriting *rewriting,
                                culprit_error *error)
{
    SCOPED_NAMES(headers);
    for (int attempt = 0; attempt < 2; attempt++) {
        unit_release(unit);
        *unit = (struct unit){.plan = rewriting->plan, .is_cxx = is_cxx(rewriting)};
        bool succeeded;
        TRY(preprocess(&succeeded, rewriting, &headers, error));
        if (!succeeded)
            break;
        TRY(unit_read(unit, rewriting->path, error));
        assign_roles(unit);
        TRY_MEMORY(add_listeners_headers(&headers, unit), error);
        if (!names_count(&headers))
            break;
    }
    return CULPRIT_OK;
}

static void warn_of_syntax_errors(const struct rewriting *rewriting, const struct unit *unit)
{
    for (size_t i = 0; i < unit->syntax.errors.count; i++) {
        const struct syntax_error *found = &unit->syntax.errors.items[i];
        const struct source_line *line = source_line_at(&unit->source, found->offset);
        const char *path = names_at(&unit->source.files.names, line->file);
        const unsigned finer = ONLY(CRITERION_BRANCH) | ONLY(CRITERION_PREDICATE);
        if (unit->files[line->file].left_out_as ||
            (found->is_in_body && !(plan_criteria(unit->plan, path, NULL) & finer)))
            continue;
        buffer_printf(
            rewriting->events,
            EVENT_WARNING
            "\t%s:%u: code here may go without probes, since libclang cannot read it: %s\n",
            path, line->number, found->message);
        break;
    }
}

static culprit_status parse_unit(struct unit *unit, const struct rewriting *rewriting,
                                 culprit_error *error)
{
    SCOPED_FREE char *scratch = folder_of(rewriting->path);
    TRY_MEMORY(scratch, error);
    TRY(syntax_check_available(error));
    TRY_MEMORY(compiler_call_pick(&unit->flags, rewriting->call, KIND(WORD_STANDARD)), error);
    TRY(add_default_standard(&unit->flags, rewriting->compiler, unit->is_cxx, scratch, error));
    const struct parsing parsing = {
        .path = rewriting->path,
        .is_cxx = unit->is_cxx,
        .is_preprocessed = true,
        .flags = &unit->flags,
    };
    culprit_error problem;
    if (syntax_parse(&unit->syntax, &unit->source, &parsing, &problem) != CULPRIT_OK)
        buffer_printf(rewriting->events, EVENT_WARNING "\t%s goes without probes: %s\n",
                      source_of(rewriting), problem.message);
    else if (recover_statements(&unit->syntax))
        warn_of_syntax_errors(rewriting, unit);
    else
        rewriting->events->failed = true;
    return CULPRIT_OK;
}

static culprit_status note_unit(struct rewriting *rewriting, const struct unit *unit,
                                culprit_error *error)
{
    const struct compiler_call *call = rewriting->call;
    struct buffer *events = rewriting->events;
    SCOPED_FREE char *source = absolute_path(source_of(rewriting));
    SCOPED_FREE char *folder = absolute_path(".");
    TRY_MEMORY(source && folder, error);
    buffer_printf(events, EVENT_COMPILED "\t%s\t%s\t%s\t%s", source, source_of(rewriting),
                  is_cxx(rewriting) ? "c++" : "c", folder);
    for (size_t i = 0; i < call->count; i++)
        if (call->kinds[i] == WORD_PREPROCESSOR)
            buffer_printf(events, "\t%s", call->words[i]);
    for (size_t i = 0; i < names_count(&unit->flags); i++)
        buffer_printf(events, "\t%s", names_at(&unit->flags, i));
    buffer_append_char(events, '\n');

    for (size_t i = 0; unit->files && i < names_count(&unit->source.files.names); i++) {
        const char *path = names_at(&unit->source.files.names, i);
        const struct unit_file *file = &unit->files[i];
        buffer_printf(events, EVENT_READ "\t%s\n", path);
        if (file->left_out_as && file->has_functions)
            buffer_printf(events, EVENT_LEFT_OUT "\t%s\t%d\n", path, file->left_out_as);
        rewriting->has_mutants |= plan_replacement(rewriting->plan, path) != NULL;
    }
    return CULPRIT_OK;
}

static bool wants_test_functions(const struct unit *unit)
{
    bool has_framework = unit->uses_framework;
    for (size_t i = 0; i < names_count(&unit->source.files.names); i++)
        has_framework |= unit->files[i].is_framework;
    return unit->plan->cases == CASES_OF_ALL_TESTS || (unit->plan->cases && has_framework);
}

culprit_status rewrite_source(struct rewriting *rewriting, culprit_error *error)
{
    SCOPED(unit_release) struct unit unit = {0};
    TRY(read_unit(&unit, rewriting, error));
    if (unit.files && unit_needs_parsing(&unit))
        TRY(parse_unit(&unit, rewriting, error));
    TRY(note_unit(rewriting, &unit, error));
    if (!unit.files)
        return CULPRIT_OK;
    if (rewriting->has_mutants && !strstr(unit.source.text.data, "\"<culprit>\""))
        return fail_input(error, "%s did not read the mutants; it must be linked dynamically",
                          rewriting->compiler);

    if (unit.has_listened_cases && unit.plan->cases)
        TRY(add_listener(&unit, error));
    else if (wants_test_functions(&unit))
        TRY(mark_test_functions(&unit, error));
    SCOPED_BUFFER(probed);
    TRY(instrument(&probed, &unit, error));
    rewriting->is_rewritten = probed.size > 0;
    return rewriting->is_rewritten ? write_whole_file(rewriting->path, &probed, error) : CULPRIT_OK;
}
