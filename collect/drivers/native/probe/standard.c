#include "collect/drivers/native/probe/standard.h"

#include "base/paths.h"
#include "collect/process/programs.h"
#include "collect/suite/words.h"

struct standard {
    long after; /* its macro is greater than this, even in a draft */
    const char *flag;
};

static const struct standard c_standards[] = {
    {201710, "gnu2x"}, {201112, "gnu17"}, {199901, "gnu11"}, {199409, "gnu99"}, {-1, "gnu89"}};
static const struct standard cxx_standards[] = {
    {202302, "gnu++2c"}, {202002, "gnu++2b"}, {201703, "gnu++20"}, {201402, "gnu++17"},
    {201103, "gnu++14"}, {199711, "gnu++11"}, {-1, "gnu++98"}};

culprit_status add_default_standard(struct names *flags, const char *compiler, bool is_cxx,
                                    const char *scratch, culprit_error *error)
{
    for (size_t i = 0; i < names_count(flags); i++)
        if (span_starts_with(names_span(flags, i), "-std=") ||
            span_is(names_span(flags, i), "-ansi"))
            return CULPRIT_OK;
    SCOPED_FREE char *path = path_join(scratch, "macros");
    SCOPED_NAMES(words);
    SCOPED_BUFFER(macros);
    TRY_MEMORY(path, error);
    TRY_MEMORY(add_words(&words, compiler, "-dM", "-E", "-nostdinc", "-x", is_cxx ? "c++" : "c",
                         "/dev/null"),
               error);
    int status;
    TRY(run_program(&status, &words, path, true, error));
    TRY(read_whole_file(&macros, path, 16 * MIB, error));
    if (status)
        return CULPRIT_OK;
    const char *name = is_cxx ? " __cplusplus " : " __STDC_VERSION__ ";
    const char *definition = strstr(buffer_text(&macros), name);
    const long version = definition ? labs(strtol(definition + strlen(name), NULL, 10)) : 0;
    const struct standard *standard = is_cxx ? cxx_standards : c_standards;
    while (version <= standard->after)
        standard++;
    TRY_MEMORY(names_add_printf(flags, "-std=%s", standard->flag), error);
    return CULPRIT_OK;
}
