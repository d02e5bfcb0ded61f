/* Puts back the statements that libclang has dropped.
 *
 * gcc accepts some code that clang does not, and clang leaves a statement with an error out of its
 * tree, with all the statements inside it. Their lines would then be missing from the ranking. But
 * the code has compiled, so its punctuation alone shows where each statement is. Those that are
 * found in this way have no expressions in the tree, so they get line probes but no branches. */
#pragma once

#include "collect/drivers/native/syntax/syntax.h"

/* For preprocessed source. It sets `is_in_body` in the errors. False if memory ran out. */
MUST_CHECK bool recover_statements(struct syntax *syntax);
