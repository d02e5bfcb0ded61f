#include "base/library.h"

#include <dlfcn.h>

culprit_status library_load(void *pointers, const char *path,
                            const struct library_function *functions, size_t count,
                            const char *remedy, culprit_error *error)
{
    void *library = dlopen(path, RTLD_LAZY);
    for (size_t i = 0; i < count; i++) {
        void *address = library ? dlsym(library, functions[i].name) : NULL;
        if (!address)
            return fail(error, CULPRIT_IO_FAILED, "cannot load a library (%s); %s", dlerror(),
                        remedy);
        memcpy((char *)pointers + functions[i].offset, &address, sizeof address);
    }
    return CULPRIT_OK;
}
