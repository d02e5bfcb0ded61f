#include "io/read/syntax/xml_plain.h"

/* Where the name at `at` ends. That is `at` itself if there is none. */
static char *skip_name(char *at)
{
    if (is_letter(*at))
        while (is_letter(*at) || *at == '-')
            at++;
    return at;
}

static bool is_plain_in_value(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '<' && c != '&';
}

static bool is_repeated(const char *const *attributes, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i += 2)
        if (attributes[i][0] == name[0] && attributes[i][1] == name[1] &&
            strcmp(attributes[i], name) == 0)
            return true;
    return false;
}

bool take_plain_tag(struct plain_tag *tag, struct span *rest)
{
    const char *end = memchr(rest->data, '>', MIN(rest->size, sizeof tag->text - 1));
    if (!end || rest->data[0] != '<' || end[-1] != '/')
        return false;
    const size_t size = (size_t)(end + 1 - rest->data);
    memcpy(tag->text, rest->data, size);
    tag->text[size] = '\0';

    char *at = skip_name(tag->text + 1);
    tag->name = (struct span){tag->text + 1, (size_t)(at - tag->text - 1)};
    size_t count = 0;
    while (*at == ' ' && at[1] != '/') {
        char *name = at + 1;
        at = skip_name(name);
        if (at == name || at[0] != '=' || at[1] != '"' || count + 1 == COUNT_OF(tag->attributes))
            return false;
        *at = '\0';
        char *value = at += 2;
        while (is_plain_in_value(*at))
            at++;
        if (*at != '"' || is_repeated(tag->attributes, count, name))
            return false;
        *at++ = '\0';
        tag->attributes[count++] = name;
        tag->attributes[count++] = value;
    }
    tag->attributes[count] = NULL;
    at += *at == ' ';
    if (!tag->name.size || at != tag->text + size - 2)
        return false;
    *rest = span_from(*rest, size);
    return true;
}
