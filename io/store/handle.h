/* An open store, as the files of this folder see it. */
#pragma once

#include "io/files/tree.h"
#include "io/store/container.h"

#include <sys/stat.h>

struct store {
    struct store_cache *cache;
    const struct file *file;
    culprit_context *context;
    uint64_t page_owner;
    unsigned format;
    struct dataset_shape shapes[DATASETS];

    /* The cache's lock guards these. */
    struct container *container; /* NULL while it is closed */
    uint64_t last_use;
    struct stat first_seen; /* the file on disk, as it was when first opened */
};
