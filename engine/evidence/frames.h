/* Tells the frames of a stack from the rest of a failure's text. It knows these forms:
 *
 *     at shop.Cart.add(Cart.java:12)            Java
 *     at add (/app/cart.js:12:5)                JavaScript
 *     File "cart.py", line 12, in add           Python
 *     #1 0x4011 in add (n=2) at cart.c:12       gdb, the sanitizers, and our own collectors
 *     cart.c:12: add: Assertion failed          assert, pytest, Go and UBSan */
#pragma once

#include "base/names.h"

struct stack_line {
    struct span file;
    uint32_t line;           /* 0 unless it names a place */
    bool begins_stack;       /* any frames before it are of another, such as a cause's effect */
    bool is_outermost_first; /* as Python's stacks are */
};

/* The file may be built in `spare`. */
struct stack_line read_stack_line(struct span text, struct buffer *spare);

/* Which of the files a frame's path means, or NAME_NOT_FOUND. If several could be meant, it is the
 * one whose length is nearest. */
uint32_t find_frame_file(const struct names *files, struct span path);
