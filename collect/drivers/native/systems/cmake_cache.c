#include "collect/drivers/native/systems/cmake_cache.h"

#include "base/paths.h"
#include "collect/suite/words.h"

#include <unistd.h>

culprit_status cache_read(struct buffer *cache, const char *folder, culprit_error *error)
{
    SCOPED_FREE char *path = path_join(folder, "CMakeCache.txt");
    TRY_MEMORY(path, error);
    return access(path, F_OK) == 0 ? read_whole_file(cache, path, 256 * MIB, error) : CULPRIT_OK;
}

bool cache_next(struct cache_entry *entry, const struct buffer *cache)
{
    if (!entry->rest.data)
        entry->rest = buffer_span(cache);
    while (entry->rest.size) {
        entry->line = span_trim(span_next_field(&entry->rest, '\n'));
        if (entry->line.size && !is_one_of(entry->line.data[0], "#/") &&
            span_split(entry->line, '=', &entry->name, &entry->value) &&
            span_split_last(entry->name, ':', &entry->name, &entry->type))
            return true;
    }
    return false;
}

struct span cache_value(const struct buffer *cache, const char *name)
{
    for (struct cache_entry entry = {0}; cache_next(&entry, cache);)
        if (span_is(entry.name, name))
            return entry.value;
    return span_of("");
}

bool cache_is_true(struct span value)
{
    return is_among_caseless(value, "1 ON YES TRUE Y");
}
