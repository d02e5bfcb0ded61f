/* Mistakes in naming an output, caught before any work is done or any file is lost. */
#include "base/paths.h"
#include "base/system.h"
#include "cli/command.h"
#include "io/read/sheet.h"

#include <unistd.h>

static const enum option outputs[] = {OPTION_OUTPUT, OPTION_OUTPUT_STORE, OPTION_OUTPUT_REPORT,
                                      OPTION_REPORT, OPTION_RESULTS};

static bool is_listed(const char *path, const text_list *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        if (is_same_file(path, paths->items[i]))
            return true;
    return false;
}

/* A store may replace one that it is made from, and results a plain sheet of just their tests. */
static bool replaces_input(const struct arguments *arguments, enum option output, const char *path)
{
    static const enum option inputs[] = {OPTION_VERDICTS, OPTION_FORMULA_FILE, OPTION_SOURCE,
                                         OPTION_PROGRAM,  OPTION_REFERENCE,    OPTION_PROBES,
                                         OPTION_KILLS};
    const struct span ending = span_of(path_ending(path));
    bool replaces = is_listed(path, &arguments->inputs) &&
                    !(output == OPTION_OUTPUT_STORE && title_is_among(ending, ".h5 .hdf5"));
    replaces |= is_listed(path, &arguments->texts[OPTION_TESTS]) &&
                !(output == OPTION_RESULTS && title_is_among(ending, ".csv .tsv") &&
                  !option_given(arguments, OPTION_ONLY));
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        replaces |= is_listed(path, &arguments->texts[inputs[i]]);
    return replaces;
}

culprit_status check_outputs(const struct arguments *arguments, culprit_error *error)
{
    SCOPED_NAME_SET(written);
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const char *path = option_text(arguments, outputs[i]),
                   *name = option_specs[outputs[i]].name;
        if (!path)
            continue;
        if (replaces_input(arguments, outputs[i], path))
            return fail_argument(
                error, "--%s would replace %s, which is an input; name another file", name, path);
        SCOPED_FREE char *absolute = absolute_path(path), *folder = folder_of(path);
        const size_t before = names_count(&written.names);
        TRY_MEMORY(absolute && folder &&
                       name_set_add(&written, span_of(absolute)) != NAME_NOT_FOUND,
                   error);
        if (names_count(&written.names) == before)
            return fail_argument(error, "%s is named for two outputs; give --%s another file", path,
                                 name);
        if (!option_given(arguments, OPTION_MPI) && access(folder, F_OK) != 0)
            return fail_system(error, "write", path);
    }
    return CULPRIT_OK;
}
