/* The layout is in chapter 4 of the Java Virtual Machine Specification. */
#include "io/read/formats/class_probes.h"

enum { TAG_TEXT = 1, TAG_LONG = 5, TAG_DOUBLE = 6 };
enum { IS_BRIDGE = 0x40, IS_SYNTHETIC = 0x1000, IS_ENUM = 0x4000 };

struct class_reader {
    struct span rest;
    struct span *constants; /* the bytes of each */
    uint32_t constant_count, flags;
    struct span owner;
    struct name_set probes;
    bool failed;
};

/* Past the end, these give nothing and zeros. */
static struct span take(struct span *rest, size_t size)
{
    const struct span taken = span_before(*rest, MIN(size, rest->size));
    *rest = span_from(*rest, taken.size);
    return taken;
}

static uint32_t take_number(struct span *rest, size_t size)
{
    const struct span bytes = take(rest, size);
    uint32_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number = number << 8 | (uint8_t)bytes.data[i];
    return number;
}

static struct span take_constant(const struct class_reader *reader, struct span *rest)
{
    const uint32_t index = take_number(rest, 2);
    return index < reader->constant_count && reader->constants[index].data
               ? reader->constants[index]
               : span_of("");
}

static void read_constants(struct class_reader *reader)
{
    static const uint8_t sizes[] = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    for (uint32_t i = 1; i < reader->constant_count; i++) {
        const uint32_t tag = take_number(&reader->rest, 1);
        const size_t size = tag == TAG_TEXT         ? take_number(&reader->rest, 2)
                            : tag < COUNT_OF(sizes) ? sizes[tag]
                                                    : 0;
        reader->constants[i] = take(&reader->rest, size);
        i += tag == TAG_LONG || tag == TAG_DOUBLE;
    }
}

/* Passes over a list of attributes, and returns the one of that name. */
static struct span find_attribute(const struct class_reader *reader, struct span *rest,
                                  const char *name)
{
    struct span found = span_of("");
    for (uint32_t left = take_number(rest, 2); left && rest->size; left--) {
        const bool is_wanted = span_is(take_constant(reader, rest), name);
        const struct span content = take(rest, take_number(rest, 4));
        found = is_wanted ? content : found;
    }
    return found;
}

/* (I[Ljava/lang/String;)V becomes (int,java.lang.String[]). */
static void put_parameters(struct buffer *out, struct span descriptor)
{
    static const char codes[] = "BCDFIJSZ";
    static const char *const types[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    span_skip_prefix(&descriptor, "(");
    buffer_append_char(out, '(');
    for (bool is_first = true; descriptor.size && descriptor.data[0] != ')'; is_first = false) {
        size_t dimensions = 0;
        while (span_skip_prefix(&descriptor, "["))
            dimensions++;
        buffer_append_text(out, is_first ? "" : ",");
        const char code = (char)take_number(&descriptor, 1);
        if (is_one_of(code, codes))
            buffer_append_text(out, types[strchr(codes, code) - codes]);
        const struct span name = code == 'L' ? span_next_field(&descriptor, ';') : span_of("");
        for (size_t i = 0; i < name.size; i++)
            buffer_append_char(out, (char)(name.data[i] == '/' ? '.' : name.data[i]));
        while (dimensions--)
            buffer_append_text(out, "[]");
    }
    buffer_append_char(out, ')');
}

static bool is_anonymous(struct span owner)
{
    return span_split_last(owner, '$', NULL, &owner) && owner.size && is_digit(owner.data[0]);
}

static bool has_probes(const struct class_reader *reader, uint32_t flags, struct span name,
                       struct span descriptor)
{
    const bool is_enum_method =
        (span_is(name, "values") && span_starts_with(descriptor, "()")) ||
        (span_is(name, "valueOf") && span_starts_with(descriptor, "(Ljava/lang/String;)"));
    if (flags & (IS_BRIDGE | IS_SYNTHETIC))
        return span_starts_with(name, "lambda$");
    return !(reader->flags & IS_ENUM && is_enum_method) &&
           !(span_is(name, "<init>") && is_anonymous(reader->owner));
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void add_lines(struct class_reader *reader, struct buffer *name, struct span table)
{
    const size_t count = take_number(&table, 2), prefix = name->size;
    SCOPED_FREE uint32_t *entries =
        allocate(count, sizeof *entries); /* an offset, and then a line */
    reader->failed |= !entries;
    for (size_t i = 0; entries && i < count; i++)
        entries[i] = take_number(&table, 4);
    sort_array(entries, entries ? count : 0, sizeof *entries, compare_numbers);
    for (size_t i = 0; entries && i < count; i++) {
        name->size = prefix;
        buffer_printf(name, ":%u", entries[i] & 0xffff);
        reader->failed |=
            name->failed || name_set_add(&reader->probes, buffer_span(name)) == NAME_NOT_FOUND;
    }
}

static void read_method(struct class_reader *reader)
{
    const uint32_t flags = take_number(&reader->rest, 2);
    struct span name = take_constant(reader, &reader->rest);
    const struct span descriptor = take_constant(reader, &reader->rest);
    struct span body = find_attribute(reader, &reader->rest, "Code");
    take(&body, 4);
    take(&body, take_number(&body, 4));
    take(&body, (size_t)8 * take_number(&body, 2));
    if (!has_probes(reader, flags, name, descriptor))
        return;
    if (span_is(name, "<init>") && span_split(reader->owner, '$', NULL, &name))
        span_skip_suffix(&name, "#");
    SCOPED_BUFFER(text);
    buffer_append(&text, reader->owner.data, reader->owner.size);
    buffer_append(&text, name.data, name.size);
    put_parameters(&text, descriptor);
    add_lines(reader, &text, find_attribute(reader, &body, "LineNumberTable"));
}

culprit_status list_class_probes(struct names *probes, struct span class_file, struct span owner,
                                 culprit_error *error)
{
    struct class_reader reader = {.rest = class_file, .owner = owner};
    if (take_number(&reader.rest, 4) != 0xcafebabe)
        return CULPRIT_OK;
    take(&reader.rest, 4);
    reader.constant_count = take_number(&reader.rest, 2);
    SCOPED_FREE struct span *constants = reader.constants =
        allocate_zeroed(reader.constant_count, sizeof *constants);
    TRY_MEMORY(constants, error);
    read_constants(&reader);
    reader.flags = take_number(&reader.rest, 2);
    take(&reader.rest, 4);
    take(&reader.rest, (size_t)2 * take_number(&reader.rest, 2));
    for (uint32_t fields = take_number(&reader.rest, 2); fields; fields--) {
        take(&reader.rest, 6);
        find_attribute(&reader, &reader.rest, "");
    }
    for (uint32_t methods = take_number(&reader.rest, 2); methods && reader.rest.size; methods--)
        read_method(&reader);
    const bool is_added = !reader.failed && names_add_all(probes, &reader.probes.names);
    name_set_release(&reader.probes);
    TRY_MEMORY(is_added, error);
    return CULPRIT_OK;
}
