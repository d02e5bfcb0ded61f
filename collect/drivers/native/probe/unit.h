/* A unit is one preprocessed source, on its way to having probes and marks. */
#pragma once

#include "collect/collector/plan.h"
#include "collect/drivers/native/probe/edits.h"
#include "collect/drivers/native/syntax/syntax.h"

struct unit_file {
    enum code_role role;
    enum code_role left_out_as; /* ROLE_PROGRAM if it is in the plan's scope */
    bool is_framework;
    bool has_functions; /* it may have */
};

struct unit {
    const struct plan *plan;
    bool is_cxx;
    struct names flags; /* with which libclang reads it as the compiler does */
    struct source source;
    struct unit_file *files; /* for each of the source's */
    struct syntax syntax;    /* empty if there was no need to parse it */

    bool uses_framework;
    bool registers_by_name;          /* its framework gives each case's name as a string */
    bool has_listened_cases;         /* a listener marks them, so its functions are left alone */
    struct edits marks;              /* the code that marks its cases */
    struct buffer listener;          /* code to go after all the rest */
    VECTOR(uint32_t) test_functions; /* where those start that are tests, in the program's files */
};

/* NULL in a system header. */
static inline const struct unit_file *unit_file_at(const struct unit *unit, uint32_t offset)
{
    const uint32_t file = source_line_at(&unit->source, offset)->file;
    return file == NO_FILE ? NULL : &unit->files[file];
}

/* Reads the source, and finds what each of its files is. The plan must have been set. */
MUST_CHECK culprit_status unit_read(struct unit *unit, const char *path, culprit_error *error);

/* Whether it has code to probe, or test functions to mark. Parsing takes a third of a build. */
bool unit_needs_parsing(const struct unit *unit);

void unit_release(struct unit *unit);
