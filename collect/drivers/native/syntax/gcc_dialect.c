#include "collect/drivers/native/syntax/gcc_dialect.h"

/* gcc's __integer_pack(n)... stands for 0 to n - 1. clang has only a builtin that makes the whole
 * type, so libstdc++'s two uses of it are rewritten to these. */
static const char integer_packs[] =
    "template <class T, T... I> struct __culprit_pack\n"
    "{ template <template <T...> class S> using of = S<I...>; };\n"
    "template <template <__SIZE_TYPE__...> class S, __SIZE_TYPE__ N> using __cpk =\n"
    "typename __make_integer_seq<__culprit_pack, __SIZE_TYPE__, N>::template of<S>;\n";

static const struct {
    const char *theirs, *ours;
} rewrites[] = {
    {"_Index_tuple<__integer_pack(_Num)...>", "__cpk<_Index_tuple, _Num>"},
    {"integer_sequence<_Tp, __integer_pack(_Num)...>",
     "__make_integer_seq<integer_sequence,_Tp,_Num>"},
    {"integer_sequence<_Tp, __integer_pack(_Tp(_Num))...>",
     "__make_integer_seq<integer_sequence,_Tp,_Num>"},
};

static bool rewrite_integer_packs(struct dialect *dialect, const struct source *source)
{
    if (!strstr(source->text.data, "__integer_pack("))
        return true;
    dialect->text = allocate_copy(source->text.data, source->text.size + 1, 1);
    for (size_t i = 0; dialect->text && i < COUNT_OF(rewrites); i++) {
        char *at = strstr(dialect->text, rewrites[i].theirs);
        if (!at)
            continue;
        memset(at, ' ', strlen(rewrites[i].theirs));
        for (const char *ours = rewrites[i].ours; *ours; ours++)
            *at++ = *ours;
    }
    dialect->header = integer_packs;
    return dialect->text && add_words(&dialect->flags, "-include", DIALECT_HEADER,
                                      "-D__SIZE_TYPE__=decltype(sizeof 0)");
}

bool dialect_adapt(struct dialect *dialect, const struct source *source, bool is_cxx)
{
    if (!add_words(&dialect->flags, "-undef", "-D_Float128=__float128",
                   "-D__malloc__(...)=__malloc__"))
        return false;
    /* To gcc these are keywords. Under any other compiler, glibc defines them itself. */
    const bool lacks_floats =
        strstr(source->code, "_Float32") && !strstr(source->code, "typedef float _Float32;");
    if (lacks_floats && !is_cxx &&
        !add_words(&dialect->flags, "-D_Float32=float", "-D_Float64=double", "-D_Float32x=double",
                   "-D_Float64x=long double"))
        return false;
    return !is_cxx || rewrite_integer_packs(dialect, source);
}

void dialect_release(struct dialect *dialect)
{
    names_release(&dialect->flags);
    free(dialect->text);
}
