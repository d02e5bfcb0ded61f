#include "collect/drivers/native/build/build.h"

#include "base/paths.h"
#include "base/system.h"
#include "collect/drivers/native/build/project_build.h"
#include "collect/drivers/native/build/stand_ins.h"
#include "collect/drivers/native/build/step.h"
#include "collect/drivers/native/probe/compiler_call.h"
#include "collect/drivers/native/probe/wrapper.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static culprit_status make_registry(struct target *target, culprit_error *error)
{
    SCOPED_FREE char *path = path_join(target->folder, "registry");
    TRY_MEMORY(path, error);
    SCOPED(close_descriptor) int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return fail_system(error, "create", path);
    /* Touching a hole in a mapped file raises SIGBUS if the disk is full, so it gets no holes. */
    errno = posix_fallocate(descriptor, 0, sizeof *target->registry);
    if (errno)
        return fail_system(error, "create", path);
    void *registry =
        mmap(NULL, sizeof *target->registry, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (registry == MAP_FAILED)
        return fail_system(error, "map", path);
    target->registry = registry;
    return CULPRIT_OK;
}

/* The wrapper learns of the plan through a variable, and reports back through the journal. */
static culprit_status write_plan(struct native_build *build, const struct plan *plan,
                                 culprit_error *error)
{
    const char *folder = build->target.folder;
    build->plan_path = path_join(folder, "plan");
    build->journal_path = path_join(folder, "journal");
    TRY_MEMORY(build->plan_path && build->journal_path, error);
    TRY_MEMORY(names_add_printf(&build->variables, PLAN_VARIABLE "=%s", build->plan_path), error);
    TRY_MEMORY(names_add_printf(&build->variables, "TMPDIR=%s", folder), error);
    TRY_MEMORY(add_words(&build->variables, "CCACHE_DISABLE=1"), error);

    /* Or a program that prints __TIME__ would differ from each later build of itself. */
    if (!getenv("SOURCE_DATE_EPOCH"))
        TRY_MEMORY(names_add_printf(&build->variables, "SOURCE_DATE_EPOCH=%lld",
                                    (long long)build->base.collector->session->began),
                   error);
    SCOPED_BUFFER(text);
    put_builds_plan(&text, build, plan);
    return write_whole_file(build->plan_path, &text, error);
}

static culprit_status compile_sources(struct native_build *build, culprit_error *error)
{
    const struct recipe *recipe = build->base.recipe;
    const struct names *sources = &recipe->sources;
    bool any_is_cxx = false;
    for (size_t i = 0; i < names_count(sources); i++) {
        if (access(names_at(sources, i), R_OK) != 0)
            return fail_system(error, "read", names_at(sources, i));
        any_is_cxx |= is_cxx_path(names_at(sources, i));
    }
    SCOPED_FREE char *self = absolute_path("/proc/self/exe");
    build->base.name = path_with_ending(base_name(names_at(sources, 0)), "");
    build->target.program = path_join(build->target.folder, "program");
    TRY_MEMORY(self && build->base.name && build->target.program, error);

    SCOPED_NAMES(words);
    TRY_MEMORY(add_words(&words, self, "cc"), error);
    TRY(add_compiler(&words, any_is_cxx, error));
    TRY_MEMORY(add_words(&words, "-o", build->target.program), error);
    for (size_t i = 0; i < names_count(sources); i++) {
        const char *source = names_at(sources, i);
        const bool is_c = strcmp(path_ending(source), ".c") == 0;
        const bool looks_like_option = is_one_of(*source, "-@");
        TRY_MEMORY(add_words(&words, is_c ? "-xc" : "-xnone"), error);
        TRY_MEMORY(names_add_printf(&words, "%s%s", looks_like_option ? "./" : "", source), error);
    }
    TRY_MEMORY(add_words(&words, "-xnone"), error);
    TRY_MEMORY(names_add_all(&words, &recipe->flags), error);
    TRY_MEMORY(add_words(&words, "-lm"), error);
    return step_run(build, &words, ".", names_at(sources, 0), error);
}

/* Links on the PATH catch the usual compilers, even where a Makefile names one outright. */
static culprit_status redirect_compilers(struct native_build *build, culprit_error *error)
{
    SCOPED_FREE char *stand_ins = NULL;
    TRY(support_path(&stand_ins, STAND_INS, error));
    SCOPED_FREE char *self = absolute_path("/proc/self/exe");
    SCOPED_FREE char *link = path_join(build->base.collector->session->folder, "culprit");
    TRY_MEMORY(self && link, error);
    /* No quoting of $CC suits both Make and CMake. */
    const bool needs_link = strpbrk(self, " \t'\"$;&()");
    if (needs_link && symlink(self, link) != 0 && errno != EEXIST)
        return fail_system(error, "create", link);
    const char *const compilers[] = {getenv("CC"), getenv("CXX")};
    TRY_MEMORY(add_redirection(&build->variables, stand_ins, needs_link ? link : self, compilers),
               error);
    return CULPRIT_OK;
}

/* SIR's Makefiles add .exe to the name of the program. */
static const char *const program_endings[] = {".exe", ""};

/* One that was shipped with the sources would pass for up to date. */
static culprit_status remove_private_programs(const struct recipe *recipe, culprit_error *error)
{
    for (size_t i = 0; i < COUNT_OF(program_endings); i++) {
        SCOPED_FREE char *path =
            text_printf("%s/%s%s", recipe->private_folder, recipe->program, program_endings[i]);
        SCOPED_FREE char *folder = path ? folder_of(path) : NULL;
        SCOPED_FREE char *real = folder ? absolute_path(folder) : NULL;
        TRY_MEMORY(real, error);
        if (path_below(real, recipe->private_folder))
            unlink(path);
    }
    return CULPRIT_OK;
}

static culprit_status find_private_program(struct native_build *build, const struct recipe *recipe,
                                           culprit_error *error)
{
    for (size_t i = 0; i < COUNT_OF(program_endings); i++) {
        SCOPED_FREE char *path =
            text_printf("%s/%s%s", recipe->private_folder, recipe->program, program_endings[i]);
        TRY_MEMORY(path, error);
        if (access(path, X_OK) == 0 && !is_folder(path)) {
            build->target.program = TAKE(path);
            return CULPRIT_OK;
        }
    }
    return fail_input(error,
                      "'%.500s' made neither %s nor %s.exe; name the program that it makes with "
                      "--program",
                      recipe->command, recipe->program, recipe->program);
}

static culprit_status outdate_products(struct native_build *build, culprit_error *error)
{
    const struct recipe *recipe = build->base.recipe;
    struct worker_pool *pool = pool_of(build->base.collector);
    if (recipe->private_folder) {
        TRY_MEMORY(backdate_products(recipe->private_folder), error);
        return remove_private_programs(recipe, error);
    }
    /* Before the build changes the user's files itself. */
    worker_pool_report_changed_files(pool);
    pool->generation++;
    SCOPED_NAMES(folders);
    TRY_MEMORY(add_words(&folders, ".", recipe->build_folder), error);
    return backdater_begin(&build->backdater, &folders, recipe->program, build->journal_path,
                           error);
}

static culprit_status run_command(struct native_build *build, culprit_error *error)
{
    const struct recipe *recipe = build->base.recipe;
    SCOPED_NAMES(words);
    TRY_MEMORY(add_words(&words, "/bin/sh", "-c", recipe->command), error);
    TRY(redirect_compilers(build, error));
    TRY(outdate_products(build, error));
    const culprit_status status =
        step_run(build, &words, recipe->private_folder ? recipe->private_folder : ".",
                 recipe->command, error);
    backdater_end_build(&build->backdater);
    return status;
}

static culprit_status find_named_program(struct native_build *build, const char *name,
                                         culprit_error *error)
{
    SCOPED_FREE char *path = NULL;
    if (access(name, F_OK) != 0)
        TRY_MEMORY(find_program(&path, name), error);
    if (access(path ? path : name, X_OK) != 0 || is_folder(name))
        return fail_input(
            error,
            "%s is not a program that can be run; check its path, and that the build makes it",
            name);
    SCOPED_FREE char *here = absolute_path(".");
    TRY_MEMORY(here, error);
    TRY_MEMORY(build->target.program = path_join(here, path ? path : name), error);
    TRY_MEMORY(build->base.name = span_copy(span_of(build->target.program)), error);
    return CULPRIT_OK;
}

static culprit_status examine_program(struct native_build *build, culprit_error *error)
{
    struct target *target = &build->target;
    SCOPED_BUFFER(bytes);
    if (read_whole_file(&bytes, target->program, GIB, NULL) != CULPRIT_OK)
        return CULPRIT_OK;
    const struct span program = buffer_span(&bytes);
    target->can_serve = span_starts_with(program, "\177ELF") &&
                        span_contains(program, SERVER_VARIABLE) &&
                        !span_contains(program, NEEDS_SPAWNING);
    /* One that is compiled from sources is nowhere that its name leads to. */
    target->is_on_path = names_count(&build->base.recipe->sources) &&
                         (span_contains(program, "execvp") || span_contains(program, "execlp"));
    if (!target->is_on_path)
        return CULPRIT_OK;
    SCOPED_FREE char *folder = path_join(target->folder, PROGRAM_LINKS);
    SCOPED_FREE char *link = folder ? path_join(folder, build->base.name) : NULL;
    TRY_MEMORY(link, error);
    TRY(make_folders(folder, error));
    return symlink(target->program, link) == 0 ? CULPRIT_OK : fail_system(error, "create", link);
}

static const char *probing_advice(const struct recipe *recipe)
{
    if (recipe->project)
        return "the build must call its compiler through the PATH, as cc, gcc or clang, and "
               "--include "
               "brings back code that was left out";
    if (names_count(&recipe->sources))
        return "check that the sources define functions, and that --probes matches them";
    if (recipe->command)
        return "the build must call cc, gcc or clang from the PATH, or be given CC='culprit cc "
               "COMPILER'; CMake needs a fresh build folder";
    return "add --build with the command that builds it, or build it with CC='culprit cc'";
}

culprit_status native_build(struct build **out, struct collector *collector,
                            const struct recipe *recipe, const struct plan *plan,
                            culprit_error *error)
{
    struct native_build *build = allocate_zeroed(1, sizeof *build);
    TRY_MEMORY(build, error);
    build->base = (struct build){
        .collector = collector, .recipe = recipe, .probing_advice = probing_advice(recipe)};
    *out = &build->base;

    TRY(session_new_folder(collector->session, &build->target.folder, &build->target.number,
                           error));
    TRY(make_registry(&build->target, error));
    if (recipe->project) {
        TRY(build_project(build, plan, error));
        return take_journal(build, error);
    }
    if (names_count(&recipe->sources) || recipe->command) {
        TRY(write_plan(build, plan, error));
        TRY(recipe->command ? run_command(build, error) : compile_sources(build, error));
        TRY(take_journal(build, error));
    }
    if (recipe->private_folder)
        TRY(find_private_program(build, recipe, error));
    else if (recipe->program)
        TRY(find_named_program(build, recipe->program, error));
    return build->target.program ? examine_program(build, error) : CULPRIT_OK;
}
