#include "io/read/format.h"

extern const struct format format_gzoltar;

static const struct format *const formats[] = {
    &format_gzoltar,
};

const struct format *format_at(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index] : NULL;
}

const struct format *format_recognize(struct span head)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognize && formats[i]->recognize(head))
            return formats[i];
    return NULL;
}
