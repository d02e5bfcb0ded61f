/* A command line for gcc or clang, with each word's part in it worked out. */
#pragma once

#include "base/names.h"

enum word_kind {
    WORD_FLAG,         /* for every step */
    WORD_PREPROCESSOR, /* -I, -D and their like, which libclang needs for raw source */
    WORD_STANDARD,     /* which libclang always needs */
    WORD_DEPENDENCY,   /* -MD and its like: for preprocessing alone */
    WORD_LINKER,
    WORD_OUTPUT,
    WORD_MODE, /* -c or -S */
    WORD_LANGUAGE,
    WORD_OPTIMIZATION,
    WORD_STRICTNESS, /* what probed code cannot be compiled with, such as -Werror */
    WORD_C_SOURCE,
    WORD_CXX_SOURCE,
    WORD_INPUT, /* an object, a library, assembly */
};

#define KIND(kind) (1u << (kind))

struct compiler_call {
    char *const *words; /* after the compiler */
    size_t count;
    enum word_kind *kinds; /* an option's value has the option's kind */
    const char *output;    /* NULL if it is implied */
    const char *mode;      /* NULL when linking */
    bool makes_no_code, makes_library, lacks_libc, has_inputs, has_debug_flag;
    bool wants_dependencies, names_dependency_file, names_dependency_target;
};

MUST_CHECK bool compiler_call_parse(struct compiler_call *call, bool compiler_is_cxx,
                                    char *const *words, size_t count);
void compiler_call_release(struct compiler_call *call);

/* Appends the words of a set of kinds. */
MUST_CHECK bool compiler_call_pick(struct names *out, const struct compiler_call *call,
                                   unsigned kinds);

/* The file that it makes of a source. NULL if memory ran out. */
MUST_CHECK char *compiler_call_output(const struct compiler_call *call, const char *source);

static inline bool is_source_word(enum word_kind kind)
{
    return kind == WORD_C_SOURCE || kind == WORD_CXX_SOURCE;
}

bool is_cxx_path(const char *path);
