#include "collect/drivers/native/build/staleness.h"

#include "base/paths.h"
#include "collect/collector/plan.h"

#include <fcntl.h>
#include <sys/stat.h>

/* In nanoseconds; 0 if the file is missing. */
static int64_t date_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec
                                    : 0;
}

/* Returns the rest of a plan's text, and adds the files that it replaces by mutants. */
static struct span take_replaced(struct name_set *replaced, struct span plan, bool *failed)
{
    static const char start[] = "\n" PLAN_REPLACE "\t";
    const char *first = memmem(plan.data, plan.size, start, strlen(start));
    const size_t size = first ? (size_t)(first + 1 - plan.data) : plan.size;
    for (struct span rest = span_from(plan, size); rest.size;) {
        struct span fields = span_next_field(&rest, '\n');
        span_next_field(&fields, '\t');
        *failed |= name_set_add(replaced, first_field(fields)) == NAME_NOT_FOUND;
    }
    return span_before(plan, size);
}

culprit_status touch_stale_sources(const struct staleness *staleness, culprit_error *error)
{
    SCOPED_NAME_SET(replaced);
    SCOPED_NAME_SET(stale);
    bool failed = false;
    const struct span rules = take_replaced(&replaced, staleness->plan, &failed);
    const bool has_new_rules =
        !span_equal(rules, take_replaced(&replaced, staleness->earlier_plan, &failed));
    SCOPED_FREE char *makefile = path_join(staleness->copy, "Makefile");
    SCOPED_FREE char *generator = path_join(staleness->copy, "Makefile.in");
    SCOPED_FREE char *cache = path_join(staleness->copy, "CMakeCache.txt");
    TRY_MEMORY(!failed && makefile && generator && cache, error);
    /* A hand-written Makefile holds the flags. */
    const int64_t flags_date = date_of(generator) || date_of(cache) ? 0 : date_of(makefile);

    int64_t output_date = 0;
    for (struct event event = {0}; journal_next(&event, staleness->journal);) {
        if (!span_is(event.name, EVENT_CALL) && !span_is(event.name, EVENT_READ))
            continue;
        SCOPED_FREE char *path = span_copy(event.fields);
        TRY_MEMORY(path, error);
        if (span_is(event.name, EVENT_CALL))
            output_date = date_of(path);
        else if (has_new_rules || name_set_find(&replaced, event.fields) != NAME_NOT_FOUND ||
                 (output_date && MAX(date_of(path), flags_date) > output_date))
            TRY_MEMORY(name_set_add(&stale, first_field(event.compiled)) != NAME_NOT_FOUND, error);
    }
    for (size_t i = 0; i < names_count(&stale.names); i++)
        if (path_below(names_at(&stale.names, i), staleness->copy))
            utimensat(AT_FDCWD, names_at(&stale.names, i), NULL, 0);
    return CULPRIT_OK;
}
