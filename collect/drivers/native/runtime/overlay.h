/* What the compiler wrapper tells overlay.c. */
#pragma once

/* A format for a variable's name, from a file's device and inode. Its value is the path of the file
 * to read instead. */
#define OVERLAY_VARIABLE "CULPRIT_OVERLAY_%llx_%llx"

enum { OVERLAY_NAME_BYTES = 64 };
