/* Many strings in one block, each ended by a NUL: the form in which a store holds them. */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

struct names {
    struct buffer text;
    VECTOR(size_t) starts;
};

static inline size_t names_count(const struct names *names)
{
    return names->starts.count;
}

static inline const char *names_at(const struct names *names, size_t index)
{
    return names->text.data + names->starts.items[index];
}

static inline struct span names_span(const struct names *names, size_t index)
{
    const bool last = index + 1 == names->starts.count;
    const size_t end = last ? names->text.size : names->starts.items[index + 1];
    return (struct span){names_at(names, index), end - names->starts.items[index] - 1};
}

/* A `name` that holds a NUL can be read back only by names_span(). False if memory ran out. */
MUST_CHECK bool names_add(struct names *names, struct span name);
MUST_CHECK bool names_add_printf(struct names *names, const char *format, ...) PRINTF_LIKE(2, 3);
MUST_CHECK bool names_add_all(struct names *names, const struct names *more);

/* Finds the strings in a `text` that was filled directly. Bytes after the last NUL are dropped. */
MUST_CHECK bool names_index(struct names *names);

static inline void names_clear(struct names *names)
{
    names->text.size = names->starts.count = 0;
}

void names_release(struct names *names);

#define SCOPED_NAMES(name) SCOPED(names_release) struct names name = {0}

/* Names without repeats, numbered in order of arrival. */
struct name_set {
    struct names names;
    uint32_t *slots; /* open addressing; a name's number + 1, or 0 */
    size_t slot_count;
};

#define NAME_NOT_FOUND UINT32_MAX

uint32_t name_set_find(const struct name_set *set, struct span name);

/* Returns the name's number, new or old; NAME_NOT_FOUND if memory ran out. */
MUST_CHECK uint32_t name_set_add(struct name_set *set, struct span name);

/* Likewise, but first tries the number after `previous`. That spares the hashing when names come
 * in the same order again. */
MUST_CHECK static inline uint32_t name_set_add_after(struct name_set *set, uint32_t previous,
                                                     struct span name)
{
    const uint32_t next = previous + 1;
    if (next >= names_count(&set->names))
        return name_set_add(set, name);
    const struct span guess = names_span(&set->names, next);
    const bool is_right = guess.size == name.size && memcmp(guess.data, name.data, name.size) == 0;
    return is_right ? next : name_set_add(set, name);
}

void name_set_release(struct name_set *set);

#define SCOPED_NAME_SET(name) SCOPED(name_set_release) struct name_set name = {0}
