/* Streaming XML. No DTD is fetched, and a file that declares entities is refused. */
#pragma once

#include "io/files/stream.h"

struct xml_element {
    struct span name;        /* without any namespace prefix */
    const char **attributes; /* NULL at its end */
};

/* For a reader that can take an element by its bytes, if it has met them before. Such elements must
 * not nest. Whatever goes to `remember` was one whole element, and has been through the handlers.
 */
struct xml_shortcut {
    const char *const *elements; /* their names, ended by NULL */
    /* `depth` is how many elements are open. If it sets *is_known, it sets *line_breaks too. */
    culprit_status (*recall)(void *reader, struct span bytes, size_t depth, bool *is_known,
                             uint64_t *line_breaks);
    void (*remember)(void *reader, uint64_t line_breaks);
};

/* Any function may be NULL. Their messages get the file and line put before them. */
struct xml_handlers {
    culprit_status (*start)(void *reader, const struct xml_element *element, culprit_error *error);
    culprit_status (*end)(void *reader, const struct xml_element *element, culprit_error *error);
    culprit_status (*text)(void *reader, struct span text, culprit_error *error);
    bool allows_controls;                /* see xml_controls.h */
    const struct xml_shortcut *shortcut; /* may be NULL */
};

MUST_CHECK culprit_status xml_read(struct stream *stream, const struct xml_handlers *handlers,
                                   void *reader, culprit_error *error);

/* Empty if the element lacks it. */
struct span xml_attribute(const struct xml_element *element, const char *name);

/* The name of the root element, or nothing if this is not the start of XML. */
struct span xml_root(struct span head);
