#include "collect/drivers/native/syntax/libclang.h"

#include "base/library.h"

culprit_status libclang_load(struct libclang *out, culprit_error *error)
{
#define LIST(name) {"clang_" #name, offsetof(struct libclang, name)},
    static const struct library_function functions[] = {LIBCLANG_FUNCTIONS(LIST)};
    return library_load(out, LIBCLANG_PATH, functions, COUNT_OF(functions),
                        "probing needs libclang, so on Debian, install libclang-19-dev", error);
}
