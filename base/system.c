#include "base/system.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

ssize_t read_at(int descriptor, void *bytes, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        const ssize_t got =
            pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            break;
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)done;
}

/* A negative offset means the descriptor's own position. */
static bool write_fully(int descriptor, const char *bytes, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        const ssize_t put =
            offset < 0 ? write(descriptor, bytes + done, size - done)
                       : pwrite(descriptor, bytes + done, size - done, offset + (off_t)done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool write_at(int descriptor, const void *bytes, size_t size, uint64_t offset)
{
    return write_fully(descriptor, bytes, size, (off_t)offset);
}

bool write_all(int descriptor, const void *bytes, size_t size)
{
    return write_fully(descriptor, bytes, size, -1);
}

culprit_status write_out(int descriptor, const char *path, struct buffer *text,
                         culprit_error *error)
{
    TRY_MEMORY(!text->failed, error);
    if (!write_all(descriptor, text->data, text->size))
        return fail_system(error, "write", path);
    text->size = 0;
    return CULPRIT_OK;
}

void close_descriptor(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

culprit_status temporary_file(int *descriptor, char **path, culprit_error *error)
{
    SCOPED_FREE char *name = text_printf("%s/culprit-XXXXXX", temporary_folder());
    TRY_MEMORY(name, error);
    *descriptor = mkostemp(name, O_CLOEXEC);
    if (*descriptor < 0)
        return fail_system(error, "create a temporary file (set TMPDIR) in", temporary_folder());
    if (path)
        *path = TAKE(name);
    else
        unlink(name);
    return CULPRIT_OK;
}

bool is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return a && b && stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

bool have_same_bytes(const char *left_path, const char *right_path)
{
    SCOPED(close_descriptor) int left = open(left_path, O_RDONLY | O_CLOEXEC);
    SCOPED(close_descriptor) int right = open(right_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char a[16 * KIB], b[sizeof a];
    for (uint64_t offset = 0;; offset += sizeof a) {
        const ssize_t size = read_at(left, a, sizeof a, offset);
        if (size < 0 || read_at(right, b, sizeof b, offset) != size ||
            memcmp(a, b, (size_t)size) != 0)
            return false;
        if (!size)
            return true;
    }
}

bool copy_contents(int to, int from, off_t size)
{
    if (ioctl(to, FICLONE, from) == 0)
        return true;
    ssize_t sent = 1;
    for (off_t left = size; left > 0 && sent > 0; left -= sent)
        sent = sendfile(to, from, NULL, (size_t)left);
    return sent >= 0;
}
