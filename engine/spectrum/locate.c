/* Reads a file, function and line out of a component's name, for spectra that store none. */
#include "engine/spectrum/spectrum.h"

static bool take_line(struct span *name, char separator, uint32_t *line)
{
    struct span before, digits;
    uint64_t number;
    if (!span_split_last(*name, separator, &before, &digits) || !span_to_number(digits, &number) ||
        number > UINT32_MAX)
        return false;
    *name = before;
    *line = (uint32_t)number;
    return true;
}

/* Java classes start with a capital, and the endings of source files do not. */
static bool is_file_name(struct span name)
{
    struct span ending;
    if (span_contains(name, "/"))
        return true;
    if (!span_split_last(name, '.', NULL, &ending) || ending.size < 1 || ending.size > 5)
        return false;
    for (size_t i = 0; i < ending.size; i++)
        if (to_lower(ending.data[i]) != ending.data[i] || ending.data[i] == '$')
            return false;
    return true;
}

/* shop.Cart$Item is in shop/Cart.java. */
static struct span java_file(struct span package, struct span class_name, struct buffer *spare)
{
    span_split(class_name, '$', &class_name, NULL);
    spare->size = 0;
    buffer_append(spare, package.data, package.size);
    if (package.size)
        buffer_append_char(spare, '.');
    buffer_append(spare, class_name.data, class_name.size);
    for (size_t i = 0; i < spare->size; i++)
        if (spare->data[i] == '.')
            spare->data[i] = '/';
    buffer_append_text(spare, ".java");
    return span_of(buffer_text(spare));
}

struct source_location locate_by_name(struct span name, struct buffer *spare)
{
    struct source_location where = {span_of(""), span_of(""), 0};
    const bool has_line = take_line(&name, '#', &where.line) || take_line(&name, ':', &where.line);
    const struct span no_package = span_of("");
    struct span owner, package, class_name;
    if (span_ends_with(name, ")") &&
        (span_split(name, '#', &owner, NULL) || span_split(name, ':', &owner, NULL))) {
        /* GZoltar 1.7 ends the package with the first $, and TCM writes shop.Cart:add(int). */
        where.function = name;
        if (name.data[owner.size] == '#' && span_split(owner, '$', &package, &class_name))
            where.file = java_file(package, class_name, spare);
        else
            where.file = is_file_name(owner) ? owner : java_file(no_package, owner, spare);
    } else if (has_line) {
        where.file = is_file_name(name) ? name : java_file(no_package, name, spare);
    }
    return where;
}

static struct span location_name(const culprit_spectrum *spectrum, uint32_t index)
{
    return index == NO_INDEX ? span_of("") : names_span(&spectrum->location_names, index);
}

struct source_location spectrum_locate(const culprit_spectrum *spectrum, size_t component,
                                       struct buffer *spare)
{
    if (!spectrum->locations.count)
        return locate_by_name(span_of(culprit_spectrum_component_name(spectrum, component)), spare);
    const struct location *location = &spectrum->locations.items[component];
    return (struct source_location){location_name(spectrum, location->file),
                                    location_name(spectrum, location->function), location->line};
}
