/* Mutant schemata: many mutants in one source, so that one build serves them all.
 *
 * Compiling takes far longer than running a mutant's tests. So each mutant becomes a copy of the
 * function that it changes, placed after the original under another name. The original gains a
 * first statement that reads the variant, a number in the memory that it shares with its worker,
 * and hands the call to that variant's copy if it has one. Mutant i is variant i + 1, and variant 0
 * is the program as it was. #line directives give each copy the lines
 * of the original, so that its probes and __LINE__ are the same.
 *
 * A long function also has one copy that many mutants share (switches.h), and any function may have
 * one for the scout (scout.h). In C++ and in headers, nothing is copied: the switches go into the
 * function itself.
 *
 * One copy that does not compile would spoil the build for all. So libclang reads the source first,
 * and the copies that it finds errors in are left out. */
#pragma once

#include "collect/collector/collector.h"
#include "collect/drivers/native/mutate/c_file.h"

/* False if a mutant must be built alone. */
bool can_be_copied(const struct mutant *mutant);

/* Whether a mutant that can be copied needs no copy of its own. */
bool shares_a_copy(const struct mutant *mutant, bool probes_lines);

/* Marks the mutants that must be built alone, and those that can be scouted. */
void schema_choose_members(struct mutant_group *group);

/* Writes one file's schema to `path`. It corrects the marks by what libclang finds in it. */
MUST_CHECK culprit_status schema_write(const char *path, const struct c_file *file,
                                       struct mutant_group *group, culprit_error *error);

/* Writes the file with one mutant's changes made in place, as its diff has them. */
MUST_CHECK culprit_status schema_write_in_place(const char *path, const struct c_file *file,
                                                const struct mutant *mutant, culprit_error *error);
