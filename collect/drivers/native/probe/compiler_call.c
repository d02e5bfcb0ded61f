#include "collect/drivers/native/probe/compiler_call.h"

#include "base/paths.h"
#include "collect/suite/words.h"

/* An option takes the next word if it is exactly one of `takes_value`. */
static const struct {
    enum word_kind kind;
    const char *takes_value, *prefixes;
} options[] = {
    {WORD_DEPENDENCY, "-MF -MT -MQ -MJ", "-M -Wp,-M"},
    {WORD_PREPROCESSOR, "-I -D -U -include -imacros -isystem -iquote -idirafter",
     "-I -D -U -include -imacros -isystem -iquote -idirafter"},
    {WORD_STANDARD, "", "-std= -ansi -fms-extensions -fchar8_t -fconcepts"},
    {WORD_LINKER, "-l -L -T -u -z -e -Xlinker", "-l -L -Wl,"},
    {WORD_OUTPUT, "-o", "-o"},
    {WORD_LANGUAGE, "-x", "-x"},
    {WORD_OPTIMIZATION, "", "-O"},
    {WORD_STRICTNESS, "", "-Werror -pedantic -flto"},
    {WORD_FLAG,
     "-B -Xclang -Xassembler -Xpreprocessor -isysroot -iprefix -target -arch -mllvm --param "
     "--sysroot -dumpbase -dumpdir -aux-info",
     "- @"},
};

bool is_cxx_path(const char *path)
{
    return is_among(path_ending(path), ".cc .cp .cpp .cxx .c++ .C .CPP");
}

/* WORD_INPUT if it is no option. */
static enum word_kind kind_of_option(const char *word, bool *takes_value)
{
    *takes_value = false;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        *takes_value = is_among(word, options[i].takes_value);
        bool matches = *takes_value;
        for (struct span rest = span_of(options[i].prefixes); rest.size && !matches;) {
            const struct span prefix = span_next_field(&rest, ' ');
            matches = strncmp(word, prefix.data, prefix.size) == 0;
        }
        if (!matches)
            continue;
        if (is_among(word, "-c -S"))
            return WORD_MODE;
        return strcmp(word, "-") == 0 ? WORD_INPUT : options[i].kind;
    }
    return WORD_INPUT;
}

static enum word_kind kind_of_input(const char *word, const char *language, bool compiler_is_cxx)
{
    if (strcmp(word, "-") == 0 || span_starts_with(span_of(word), "/dev/"))
        return WORD_INPUT;
    if (strcmp(language, "c") == 0)
        return WORD_C_SOURCE;
    if (strcmp(language, "c++") == 0)
        return WORD_CXX_SOURCE;
    if (strcmp(language, "none") != 0)
        return WORD_INPUT;
    if (strcmp(path_ending(word), ".c") == 0)
        return compiler_is_cxx ? WORD_CXX_SOURCE : WORD_C_SOURCE;
    return is_cxx_path(word) ? WORD_CXX_SOURCE : WORD_INPUT;
}

bool compiler_call_parse(struct compiler_call *call, bool compiler_is_cxx, char *const *words,
                         size_t count)
{
    *call = (struct compiler_call){.words = words, .count = count};
    call->kinds = allocate(count, sizeof *call->kinds);
    const char *language = "none";
    for (size_t i = 0; call->kinds && i < count; i++) {
        const char *word = words[i];
        bool takes_value;
        enum word_kind kind = kind_of_option(word, &takes_value);
        if (kind == WORD_INPUT) {
            kind = kind_of_input(word, language, compiler_is_cxx);
            call->has_inputs = true;
            call->makes_no_code |= span_ends_with(span_of(language), "-header") ||
                                   is_among(path_ending(word), ".h .hpp .hh .hxx");
        }
        /* CMake gives clang a precompiled header as two of these, each four words long. */
        if (strcmp(word, "-Xclang") == 0 && i + 3 < count &&
            is_among(words[i + 1], "-include -include-pch")) {
            const bool is_header = strcmp(words[i + 1], "-include") == 0;
            for (const size_t end = i + 4; i < end; i++)
                call->kinds[i] = is_header ? WORD_DEPENDENCY : WORD_STRICTNESS;
            i--;
            continue;
        }
        call->kinds[i] = kind;
        const char *value = word + MIN(strlen(word), 2);
        if (takes_value && i + 1 < count) {
            value = words[++i];
            call->kinds[i] = kind;
        }
        if (kind == WORD_LANGUAGE)
            language = value;
        else if (kind == WORD_OUTPUT)
            call->output = value;
        else if (kind == WORD_MODE)
            call->mode = word;
        call->has_inputs |= word[0] == '@';
        call->has_debug_flag |= span_starts_with(span_of(word), "-g") && strcmp(word, "-g0") != 0;
        call->makes_no_code |= is_among(word, "-E -M -MM -fsyntax-only -###");
        call->makes_library |= is_among(word, "-shared --shared");
        call->lacks_libc |= is_among(word, "-r -nostdlib -nodefaultlibs -nostartfiles -nolibc");
        call->wants_dependencies |= is_among(word, "-MD -MMD");
        call->names_dependency_file |= span_starts_with(span_of(word), "-MF");
        call->names_dependency_target |=
            span_starts_with(span_of(word), "-MT") || span_starts_with(span_of(word), "-MQ");
    }
    return call->kinds;
}

void compiler_call_release(struct compiler_call *call)
{
    free(call->kinds);
}

bool compiler_call_pick(struct names *out, const struct compiler_call *call, unsigned kinds)
{
    for (size_t i = 0; i < call->count; i++)
        if ((kinds & KIND(call->kinds[i])) && !names_add(out, span_of(call->words[i])))
            return false;
    return true;
}

char *compiler_call_output(const struct compiler_call *call, const char *source)
{
    if (call->output || !call->mode)
        return span_copy(span_of(call->output ? call->output : "a.out"));
    return path_with_ending(base_name(source), strcmp(call->mode, "-S") == 0 ? ".s" : ".o");
}
