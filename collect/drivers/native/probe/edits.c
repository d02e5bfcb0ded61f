#include "collect/drivers/native/probe/edits.h"

#include <stdarg.h>
#include <stdio.h>

void edits_add(struct edits *edits, uint32_t offset, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    const struct edit edit = {.offset = offset, .text = (uint32_t)names_count(&edits->texts)};
    edits->failed |=
        size < 0 || !names_add(&edits->texts, span_of(text)) || !vector_push(&edits->all, edit);
    if (size >= 0)
        free(text);
}

static int compare_edits(const void *left, const void *right)
{
    const struct edit *a = left, *b = right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->text, b->text);
}

void edits_sort(struct edits *edits)
{
    sort_array(edits->all.items, edits->all.count, sizeof *edits->all.items, compare_edits);
}

void edits_release(struct edits *edits)
{
    free(edits->all.items);
    names_release(&edits->texts);
}
