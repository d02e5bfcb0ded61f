/* Which of a build's files are the program, and which are its tests or other people's code. */
#pragma once

#include "base/names.h"

/* Each leaves out what those before it do. */
enum scope_kind {
    SCOPE_EVERYTHING,
    SCOPE_WITHOUT_FRAMEWORKS, /* test frameworks, and the files that use one */
    SCOPE_WITHOUT_TESTS,      /* files whose names or folders say that they are tests */
    SCOPE_PROJECT,            /* folders of third-party code, and whatever is outside the root */
};

struct scope {
    enum scope_kind kind;
    char *root;                      /* absolute; NULL for SCOPE_EVERYTHING */
    struct names included, excluded; /* the user's globs, which overrule the kind */
};

enum code_role { ROLE_PROGRAM, ROLE_TESTS, ROLE_THIRD_PARTY, ROLE_EXCLUDED, CODE_ROLES };

/* What an absolute path alone says of its file. */
enum code_role scope_role(const struct scope *scope, const char *path);

/* Why a file of that role is left out, or ROLE_PROGRAM if it is not. */
enum code_role scope_decide(const struct scope *scope, const char *path, enum code_role role);

/* A glob matches a path below the root, any folder above that, or its base name. */
bool scope_matches(const struct scope *scope, const char *glob, const char *path);

void scope_release(struct scope *scope);
