/* Preloaded into a preprocessor, so that it reads a file of mutants wherever it would read their
 * original. gcc has no option for that, and the user's file must not be changed. */
#include "collect/drivers/native/runtime/overlay.h"

#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) int open(const char *path, int flags, ...);
__attribute__((visibility("default"), alias("open"))) int open64(const char *path, int flags, ...);

static const char *replacement_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    char name[OVERLAY_NAME_BYTES];
    snprintf(name, sizeof name, OVERLAY_VARIABLE, (unsigned long long)status.st_dev,
             (unsigned long long)status.st_ino);
    return getenv(name);
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const unsigned mode = flags & (O_CREAT | __O_TMPFILE) ? va_arg(arguments, unsigned) : 0;
    va_end(arguments);
    const char *replacement = (flags & O_ACCMODE) == O_RDONLY ? replacement_of(path) : NULL;
    return (int)syscall(SYS_openat, AT_FDCWD, replacement ? replacement : path, flags, mode);
}
