#include "collect/drivers/native/probe/kept_outputs.h"

#include "base/paths.h"
#include "base/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* A script may write a source anew between two calls, so the inputs' dates are part of a call. */
char *kept_output_path(const struct plan *plan, const char *compiler,
                       const struct compiler_call *call)
{
    if (!names_count(&plan->replacements) || !call->output)
        return NULL;
    SCOPED_FREE char *folder = folder_of(names_at(&plan->replacements, 0));
    SCOPED_FREE char *here = absolute_path(".");
    SCOPED_BUFFER(key);
    buffer_printf(&key, "%s\n%s\n", span_of(here).data, compiler);
    for (size_t i = 0; i < call->count; i++) {
        struct stat status = {0};
        const bool is_input = is_source_word(call->kinds[i]) || call->kinds[i] == WORD_INPUT;
        if (is_input && stat(call->words[i], &status) != 0)
            return NULL;
        buffer_printf(&key, "%s\n%lld.%ld\n", call->words[i], (long long)status.st_mtim.tv_sec,
                      status.st_mtim.tv_nsec);
    }
    if (!folder || !here || key.failed)
        return NULL;
    return text_printf("%s/%016" PRIx64 ".kept", folder, (uint64_t)XXH3_64bits(key.data, key.size));
}

bool copy_output(const char *to, const char *from)
{
    struct stat status;
    SCOPED(close_descriptor) int source = open(from, O_RDONLY | O_CLOEXEC);
    SCOPED_FREE char *partial = text_printf("%s.%ld", to, (long)getpid());
    if (source < 0 || !partial || fstat(source, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    SCOPED(close_descriptor)
    int copy = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode);
    if (copy >= 0 && copy_contents(copy, source, status.st_size) && rename(partial, to) == 0)
        return true;
    unlink(partial);
    return false;
}
