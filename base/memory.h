/* Allocation with checked sizes, scoped clean-up, and growable arrays. */
#pragma once

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

static inline uint64_t divide_up(uint64_t value, uint64_t unit)
{
    return value / unit + (value % unit != 0);
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return divide_up(value, unit) * unit;
}

/* Calls release(&variable) when the variable leaves its scope. */
#define SCOPED(release) __attribute__((cleanup(release)))

/* Defines name_drop, with which a pointer that name_free frees can be SCOPED. */
#define DEFINE_DROP(name, type)                                                             \
    static inline void name##_drop(type **pointer) /* NOLINT(bugprone-macro-parentheses) */ \
    {                                                                                       \
        name##_free(*pointer);                                                              \
    }

/* Frees a pointer, or a VECTOR, when it leaves its scope. */
#define SCOPED_FREE SCOPED(free_first_member)

static inline void free_first_member(const void *variable)
{
    void *pointer;
    memcpy(&pointer, variable, sizeof pointer);
    free(pointer);
}

/* Moves a pointer out of a scoped variable. */
#define TAKE(pointer) ((__typeof__(pointer))take_pointer(&(pointer)))

static inline void *take_pointer(void *variable)
{
    void *pointer;
    memcpy(&pointer, variable, sizeof pointer);
    memset(variable, 0, sizeof pointer);
    return pointer;
}

/* All of these are released by free(), and return NULL only on failure, even for no items. */
MUST_CHECK void *allocate(size_t count, size_t size);
MUST_CHECK void *allocate_zeroed(size_t count, size_t size);
MUST_CHECK void *allocate_copy(const void *items, size_t count, size_t size);

/* For hot arrays. They start on a cache line unless small, and large ones ask for huge pages. */
MUST_CHECK void *allocate_aligned(size_t bytes);

/* Says that these bytes are about to be written. The system then maps their pages in one go, which
 * takes a third of the time that a fault for each does. */
void expect_writes(void *start, size_t bytes);

/* A growable array. It starts as {0}; free(vector.items) ends it. */
#define VECTOR(type)                                          \
    struct {                                                  \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity;                               \
    }

MUST_CHECK bool grow_array(void *items_variable, size_t *capacity, size_t needed, size_t size);

#define vector_reserve(vector, needed)                                                           \
    ((needed) <= (vector)->capacity || grow_array(&(vector)->items, &(vector)->capacity, needed, \
                                                  sizeof(__typeof__(*(vector)->items))))

/* False if memory ran out. */
#define vector_push(vector, ...)                    \
    (vector_reserve(vector, (vector)->count + 1) && \
     ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count))

/* qsort, which must not be given the NULL of an empty array. */
void sort_array(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
