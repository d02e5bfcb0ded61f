/* The links to culprit that stand in for compilers on a build's PATH. */
#pragma once

#include "base/names.h"

/* An installed folder of them, and the names that it has. */
#define STAND_INS "compilers"
#define STAND_IN_NAMES "cc c++ gcc g++ clang clang++"

/* Such as gcc, clang++-19 or x86_64-linux-gnu-g++, but not a compiler for another machine. */
bool is_compiler_name(const char *name);

/* Fills a folder with a link for each compiler on the PATH, and one called culprit. Those that are
 * called from there take their plan from the file PLAN_BESIDE_STAND_INS, and so need no variable.
 */
MUST_CHECK culprit_status make_stand_ins(char *folder, culprit_error *error);

#define PLAN_BESIDE_STAND_INS ".plan"

/* Adds the PATH, and CC and CXX where those name a compiler that the PATH would not catch. `self`
 * is a path of culprit with no space in it. `compilers` are those for C and for C++, or NULL. */
MUST_CHECK bool add_redirection(struct names *variables, const char *stand_ins, const char *self,
                                const char *const compilers[2]);
