#include "io/read/supplement/places.h"

void put_place_key(struct buffer *key, struct source_location where)
{
    key->size = 0;
    span_skip_prefix(&where.file, "./");
    if (where.file.size && where.line)
        buffer_printf(key, "%.*s\n%u", (int)where.file.size, where.file.data, where.line);
}

uint32_t find_place_key(const struct name_set *keys, const culprit_spectrum *spectrum,
                        size_t component, struct buffer spares[2])
{
    if (spectrum->has_groups_for_components)
        return NAME_NOT_FOUND;
    put_place_key(&spares[1], spectrum_locate(spectrum, component, &spares[0]));
    for (struct span key = buffer_span(&spares[1]); key.size; span_next_field(&key, '/')) {
        const uint32_t number = name_set_find(keys, key);
        if (number != NAME_NOT_FOUND)
            return number;
    }
    return NAME_NOT_FOUND;
}
