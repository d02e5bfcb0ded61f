#include "collect/compiler.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/drivers/native/build/stand_ins.h"
#include "collect/drivers/native/probe/compiler_call.h"
#include "collect/drivers/native/probe/wrapper.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"

#include <sys/auxv.h>
#include <unistd.h>

enum { EXIT_NOT_FOUND = 127 };

static bool names_compiler(const char *word)
{
    const char *name = base_name(word);
    const bool is_input =
        is_among(path_ending(name), ".c .o .a .so .s .S .i .ii") || is_cxx_path(name);
    return word[0] != '-' && !is_input &&
           (strstr(name, "cc") || strstr(name, "++") || strstr(name, "clang"));
}

/* Or a compiler that is itself a wrapper, such as ccache, would come back to us. */
static bool drop_stand_ins_from_path(void)
{
    SCOPED_BUFFER(path);
    for (struct span rest = span_of(getenv("PATH")); rest.size;) {
        const struct span folder = span_next_field(&rest, ':');
        SCOPED_FREE char *compiler = text_printf("%.*s/cc", (int)folder.size, folder.data);
        if (!is_same_file(compiler, "/proc/self/exe"))
            buffer_printf(&path, "%s%.*s", path.size ? ":" : "", (int)folder.size, folder.data);
    }
    return setenv("PATH", buffer_text(&path), 1) == 0 && !path.failed;
}

static culprit_status find_compiler(char **out, struct compilation *result, const char *name,
                                    culprit_error *error)
{
    const bool is_found = drop_stand_ins_from_path() && find_program(out, name) && *out;
    result->exit_status = is_found ? EXIT_FAILURE : EXIT_NOT_FOUND;
    if (!is_found)
        return fail(error, CULPRIT_IO_FAILED,
                    "cannot find the compiler '%s'; install it, or put it on the PATH", name);
    return CULPRIT_OK;
}

/* They go last, as libraries must, but do not override the build's choice of a standard. */
static bool add_planned_flags(struct names *words, const struct names *flags)
{
    bool has_standard = false;
    for (size_t i = 0; i < names_count(words); i++)
        has_standard |= span_starts_with(names_span(words, i), "-std=");
    for (size_t i = 0; i < names_count(flags); i++) {
        const struct span flag = names_span(flags, i);
        if (!(has_standard && span_starts_with(flag, "-std=")) && !names_add(words, flag))
            return false;
    }
    return true;
}

static culprit_status wrap(struct compilation *result, const char *compiler, const char *plan_path,
                           int count, char **words, culprit_error *error)
{
    SCOPED_PLAN(plan);
    TRY(plan_read(&plan, plan_path, error));
    SCOPED_NAMES(all);
    for (int i = 0; i < count; i++)
        TRY_MEMORY(add_words(&all, words[i]), error);
    TRY_MEMORY(add_planned_flags(&all, &plan.flags), error);
    SCOPED_FREE char **vector = argument_vector(&all);
    TRY_MEMORY(vector, error);
    struct wrapping wrapping = {
        .plan = &plan, .compiler = compiler, .words = vector, .count = names_count(&all)};
    const culprit_status status = wrap_compiler(&wrapping, error);
    result->warnings = wrapping.warnings;
    if (status == CULPRIT_OK)
        result->exit_status = wrapping.exit_status;
    return status;
}

bool is_stand_in(const char *path)
{
    return is_compiler_name(base_name(path));
}

/* The plan beside the link that this process was started by, or else that of the variable. *path
 * stays NULL if there is neither. */
static bool find_plan(char **path)
{
    const char *link = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    SCOPED_FREE char *folder = folder_of(link ? link : "");
    SCOPED_FREE char *beside = folder ? path_join(folder, PLAN_BESIDE_STAND_INS) : NULL;
    if (!beside)
        return false;
    const char *found = strcmp(base_name(folder), STAND_INS) == 0 && access(beside, F_OK) == 0
                            ? beside
                            : getenv(PLAN_VARIABLE);
    *path = found ? span_copy(span_of(found)) : NULL;
    return *path || !found;
}

culprit_status compile_as_stand_in(struct compilation *result, int count, char **words,
                                   culprit_error *error)
{
    SCOPED_FREE char *compiler = NULL;
    TRY(find_compiler(&compiler, result, base_name(words[0]), error));
    SCOPED_FREE char *plan_path = NULL;
    TRY_MEMORY(find_plan(&plan_path), error);
    if (plan_path)
        return wrap(result, compiler, plan_path, count - 1, words + 1, error);
    /* CMake remembers a stand-in's path, so it is called by the user's own builds too. */
    words[0] = compiler;
    execv(compiler, words);
    return fail_system(error, "run", compiler);
}

culprit_status compile_with_probes(struct compilation *result, const char *plan_path, int count,
                                   char **words, culprit_error *error)
{
    /* A cache cannot see all that the probes depend on, so it is left out. */
    while (count && names_compiler(words[0]) && strstr(base_name(words[0]), "ccache")) {
        words++;
        count--;
    }
    const char *name = "cc";
    if (count && names_compiler(words[0])) {
        name = words[0];
        words++;
        count--;
    }
    SCOPED_FREE char *compiler = NULL;
    TRY(find_compiler(&compiler, result, name, error));
    SCOPED_FREE char *builds_plan = NULL;
    TRY_MEMORY(find_plan(&builds_plan), error);
    return wrap(result, compiler, plan_path ? plan_path : builds_plan, count, words, error);
}
