#include "collect/drivers/native/build/stand_ins.h"

#include "base/paths.h"
#include "collect/suite/words.h"

#include <errno.h>
#include <sys/utsname.h>
#include <unistd.h>

bool is_compiler_name(const char *name)
{
    struct span rest = span_of(name), stem, last, prefix = span_of("");
    if (span_split_last(rest, '-', &stem, &last) && last.size && is_digit(last.data[0]))
        rest = stem;
    span_split_last(rest, '-', &prefix, &rest);
    struct utsname system;
    if (prefix.size && (uname(&system) != 0 || !span_starts_with(prefix, system.machine) ||
                        !span_contains(prefix, "linux")))
        return false;
    return is_among_caseless(rest, STAND_IN_NAMES) && rest.data[0] != 'C';
}

static culprit_status link_to_self(const char *folder, const char *name, const char *self,
                                   culprit_error *error)
{
    SCOPED_FREE char *path = path_join(folder, name);
    TRY_MEMORY(path, error);
    if (symlink(self, path) != 0 && errno != EEXIST)
        return fail_system(error, "create", path);
    return CULPRIT_OK;
}

culprit_status make_stand_ins(char *folder, culprit_error *error)
{
    SCOPED_FREE char *self = absolute_path("/proc/self/exe");
    TRY_MEMORY(self, error);
    TRY(make_folders(folder, error));
    TRY(link_to_self(folder, "culprit", self, error));
    TRY(link_to_self(folder, "cc", self, error));
    for (struct span rest = span_of(getenv("PATH")); rest.size;) {
        SCOPED_FREE char *place = span_copy(span_next_field(&rest, ':'));
        SCOPED_NAMES(programs);
        TRY_MEMORY(place && list_folder(&programs, place, "*[cg][cl+]*"), error);
        for (size_t i = 0; i < names_count(&programs); i++)
            if (is_compiler_name(base_name(names_at(&programs, i))))
                TRY(link_to_self(folder, base_name(names_at(&programs, i)), self, error));
    }
    return CULPRIT_OK;
}

bool add_redirection(struct names *variables, const char *stand_ins, const char *self,
                     const char *const compilers[2])
{
    static const char *const names[] = {"CC", "CXX"};
    /* A cache cannot see all that the probes depend on. */
    bool added =
        names_add_printf(variables, "PATH=%s:%s", stand_ins, span_of(getenv("PATH")).data) &&
        add_words(variables, "CCACHE_DISABLE=1");
    for (size_t i = 0; added && i < COUNT_OF(names); i++) {
        const char *chosen = compilers[i];
        if (!chosen || !*chosen || strstr(chosen, "culprit cc"))
            continue;
        SCOPED_FREE char *link = path_join(stand_ins, chosen);
        if (link && !strchr(chosen, '/') && access(link, X_OK) == 0)
            added = names_add_printf(variables, "%s=%s", names[i], chosen);
        else
            added = link && names_add_printf(variables, "%s=%s cc %s", names[i], self, chosen);
    }
    return added;
}
