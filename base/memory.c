#include "base/memory.h"

#include <sys/mman.h>

enum { CACHE_LINE = 64 };
#define HUGE_PAGE (2 * MIB)

void *allocate(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    return malloc(MAX(bytes, 1));
}

void *allocate_zeroed(size_t count, size_t size)
{
    return calloc(MAX(count, 1), MAX(size, 1));
}

void *allocate_copy(const void *items, size_t count, size_t size)
{
    void *copy = allocate(count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

void *allocate_aligned(size_t bytes)
{
    /* Aligning costs more than a small block can lose by straddling cache lines. */
    if (bytes < 4 * KIB)
        return allocate(bytes, 1);
    const size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    if (bytes > SIZE_MAX - alignment)
        return NULL;
    bytes = round_up(MAX(bytes, 1), alignment);
    void *block = aligned_alloc(alignment, bytes);
    if (block && alignment == HUGE_PAGE)
        madvise(block, bytes, MADV_HUGEPAGE);
    return block;
}

void expect_writes(void *start, size_t bytes)
{
    enum {
        PAGE = 4096,
        WORTH_A_CALL = 8 * PAGE,
        POPULATE_WRITE = 23 /* Linux 5.14's, or refused */
    };
    const size_t skipped = -(uintptr_t)start % PAGE;
    if (bytes >= WORTH_A_CALL)
        madvise((char *)start + skipped, (bytes - skipped) / PAGE * PAGE, POPULATE_WRITE);
}

bool grow_array(void *items_variable, size_t *capacity, size_t needed, size_t size)
{
    const size_t count = MAX(needed, *capacity + *capacity / 2 + 8);
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return false;
    void *items;
    memcpy(&items, items_variable, sizeof items);
    items = realloc(items, bytes);
    if (!items)
        return false;
    memcpy(items_variable, &items, sizeof items);
    *capacity = count;
    return true;
}

void sort_array(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
