#include "collect/project/redirect.h"

#include "collect/suite/words.h"

/* Where a text next has the path of this folder, or of something in it. NULL if it has none. */
static const char *find_mention(struct span text, const char *folder)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), folder, strlen(folder)));
         at++) {
        const char *after = at + strlen(folder);
        const bool is_in_longer_path =
            at > text.data + 2 && is_name_character(at[-1]) && at[-2] != '-';
        if (!is_in_longer_path &&
            (after == end || !(is_name_character(*after) || is_one_of(*after, "-."))))
            return at;
    }
    return NULL;
}

void put_redirected(struct buffer *out, struct span text, const char *from, const char *to)
{
    for (const char *at; from[1] && (at = find_mention(text, from));) {
        buffer_append(out, text.data, (size_t)(at - text.data));
        buffer_append_text(out, to);
        text = span_from(text, (size_t)(at - text.data) + strlen(from));
    }
    buffer_append(out, text.data, text.size);
}

void put_relative_to(struct buffer *out, struct span text, const char *folder)
{
    for (const char *at; folder[1] && (at = find_mention(text, folder));) {
        buffer_append(out, text.data, (size_t)(at - text.data));
        text = span_from(text, (size_t)(at - text.data) + strlen(folder));
        if (!span_skip_prefix(&text, "/"))
            buffer_append_char(out, '.');
    }
    buffer_append(out, text.data, text.size);
}
