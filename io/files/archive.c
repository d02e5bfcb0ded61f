#include "io/files/archive.h"

#include "base/library.h"
#include "base/names.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#define BLOCK_BYTES (128 * KIB)

/* clang-format off */
#define ARCHIVE_FUNCTIONS(X) \
    X(entry_filetype) X(entry_hardlink) X(entry_pathname) \
    X(error_string) X(read_data) X(read_free) \
    X(read_new) X(read_next_header) X(read_open) \
    X(read_support_format_tar) X(read_support_format_zip_streamable)
/* clang-format on */

struct libarchive {
#define DECLARE(name) __typeof__(archive_##name) *name; /* NOLINT */
    ARCHIVE_FUNCTIONS(DECLARE)
};

static culprit_status load_libarchive(struct libarchive *out, culprit_error *error)
{
#define LIST(name) {"archive_" #name, offsetof(struct libarchive, name)},
    static const struct library_function functions[] = {ARCHIVE_FUNCTIONS(LIST)};
    return library_load(out, LIBARCHIVE_PATH, functions, COUNT_OF(functions),
                        "install libarchive, or unpack the archive first", error);
}

struct unpacking {
    struct tree *tree;
    struct stream *stream;
    struct libarchive library;
    struct archive *archive;
    struct folder *root;

    /* Paths seen so far, and what each is. */
    struct name_set folder_paths, file_paths;
    VECTOR(struct folder *) folders;
    VECTOR(struct file *) files;

    uint64_t expanded;
    culprit_status stream_status; /* libarchive's callbacks cannot return ours */
    culprit_error *error;
};

bool looks_like_archive(struct span head)
{
    enum { TAR_MAGIC_OFFSET = 257 };
    return span_starts_with(head, "PK\3\4") ||
           (head.size > TAR_MAGIC_OFFSET && memchr(head.data, '\0', TAR_MAGIC_OFFSET) &&
            span_starts_with(span_from(head, TAR_MAGIC_OFFSET), "ustar"));
}

struct span archive_stem(struct span name)
{
    static const char *const suffixes[] = {".tar", ".tgz", ".tzst", ".txz", ".zip"};
    struct span stem = without_compression_suffix(name);
    for (size_t i = 0; i < COUNT_OF(suffixes) && !span_skip_suffix(&stem, suffixes[i]);)
        i++;
    return stem.size ? stem : name;
}

static la_ssize_t supply_bytes(struct archive *archive, void *data, const void **bytes)
{
    (void)archive;
    struct unpacking *job = data;
    struct span next = {0};
    if (job->stream_status == CULPRIT_OK)
        job->stream_status = stream_next(job->stream, &next, job->error);
    *bytes = next.data;
    return job->stream_status == CULPRIT_OK ? (la_ssize_t)next.size : ARCHIVE_FATAL;
}

static culprit_status archive_failure(const struct unpacking *job, const char *place)
{
    if (job->stream_status != CULPRIT_OK)
        return job->stream_status;
    const char *reason = job->library.error_string(job->archive);
    return fail_input(job->error, "%s: damaged archive: %s; get a fresh copy", place,
                      reason ? reason : "it is cut short");
}

/* Joins a path's parts, less empty ones and dots. False if it is inside a hidden folder. */
static bool normalize(const char *member, struct buffer *path, size_t *depth)
{
    path->size = *depth = 0;
    for (struct span rest = span_of(member); rest.size;) {
        const struct span part = span_next_field(&rest, '/');
        if (!part.size || span_is(part, ".") || span_is(part, ".."))
            continue;
        if (rest.size && (part.data[0] == '.' || span_is(part, "__MACOSX")))
            return false;
        if ((*depth)++)
            buffer_append_char(path, '/');
        buffer_append(path, part.data, part.size);
    }
    return path->size > 0;
}

/* The folder that holds `path`, made if need be. NULL if memory ran out. */
static struct folder *parent_of(struct unpacking *job, struct span path)
{
    struct span folder_path, name;
    if (!span_split_last(path, '/', &folder_path, NULL))
        return job->root;
    const uint32_t known = name_set_find(&job->folder_paths, folder_path);
    if (known != NAME_NOT_FOUND)
        return job->folders.items[known];
    struct folder *above = parent_of(job, folder_path);
    if (!span_split_last(folder_path, '/', NULL, &name))
        name = folder_path;
    SCOPED_FREE char *shown =
        text_printf("%s/%.*s", job->root->path, (int)folder_path.size, folder_path.data);
    struct folder *folder = above && shown ? tree_add_folder(job->tree, above, name, shown) : NULL;
    return folder && vector_push(&job->folders, folder) &&
                   name_set_add(&job->folder_paths, folder_path) != NAME_NOT_FOUND
               ? folder
               : NULL;
}

/* A path that comes again replaces the earlier member, as it would when unpacked. */
static struct file *file_at(struct unpacking *job, struct span path)
{
    const uint32_t known = name_set_find(&job->file_paths, path);
    if (known != NAME_NOT_FOUND) {
        struct file *file = job->files.items[known];
        file->size = file->blocks.count = 0;
        return file;
    }
    struct folder *parent = parent_of(job, path);
    SCOPED_FREE char *shown = text_printf("%s/%.*s", job->root->path, (int)path.size, path.data);
    struct file *file = parent && shown ? tree_add_file(job->tree, parent, shown) : NULL;
    if (!file || !vector_push(&job->files, file) ||
        name_set_add(&job->file_paths, path) == NAME_NOT_FOUND)
        return NULL;
    file->spool = &job->tree->spool;
    return file;
}

static culprit_status copy_member(struct unpacking *job, struct file *file, char *block)
{
    for (;;) {
        const la_ssize_t got = job->library.read_data(job->archive, block, BLOCK_BYTES);
        if (got <= 0)
            return got == 0 ? CULPRIT_OK : archive_failure(job, file->path);
        job->expanded += (uint64_t)got;
        TRY(stream_check_expansion(job->stream, job->expanded, job->error));
        TRY(tree_spool(job->tree, file, (struct span){block, (size_t)got}, job->error));
    }
}

/* tar stores a file with several names once, and links the later names to the first. */
static culprit_status copy_link(struct unpacking *job, struct file *file, const char *target)
{
    SCOPED_BUFFER(path);
    size_t depth;
    const uint32_t known = normalize(target, &path, &depth)
                               ? name_set_find(&job->file_paths, span_of(buffer_text(&path)))
                               : NAME_NOT_FOUND;
    if (known == NAME_NOT_FOUND)
        return fail_input(job->error,
                          "%s: a link to %s, which is not there; pack it with tar "
                          "--hard-dereference",
                          file->path, target);
    const struct file *original = job->files.items[known];
    job->expanded += original->size;
    TRY(stream_check_expansion(job->stream, job->expanded, job->error));
    for (size_t i = 0, count = original->blocks.count; i < count; i++)
        TRY_MEMORY(vector_push(&file->blocks, original->blocks.items[i]), job->error);
    file->size = original->size;
    return CULPRIT_OK;
}

static culprit_status unpack_members(struct unpacking *job)
{
    culprit_error *error = job->error;
    const char *place = job->root->path;
    SCOPED_BUFFER(path);
    SCOPED_FREE char *block = allocate(BLOCK_BYTES, 1);
    TRY_MEMORY(block && job->archive, error);
    job->library.read_support_format_tar(job->archive);
    job->library.read_support_format_zip_streamable(job->archive);
    if (job->library.read_open(job->archive, job, NULL, supply_bytes, NULL) != ARCHIVE_OK)
        return archive_failure(job, place);

    struct archive_entry *entry;
    for (int result;
         (result = job->library.read_next_header(job->archive, &entry)) != ARCHIVE_EOF;) {
        if (result < ARCHIVE_WARN || !job->library.entry_pathname(entry))
            return archive_failure(job, place);
        stream_report_progress(job->stream);
        const char *target = job->library.entry_hardlink(entry);
        size_t depth;
        if ((job->library.entry_filetype(entry) != AE_IFREG && !target) ||
            !normalize(job->library.entry_pathname(entry), &path, &depth))
            continue;
        if (depth > FOLDER_DEPTH_MAX || path.size > 4 * KIB ||
            job->tree->files.count + job->tree->folders.count >= TREE_FILES_MAX)
            return fail_limit(error, "%s: past the limit of %d files, %d deep, in 4096-byte paths",
                              place, TREE_FILES_MAX, FOLDER_DEPTH_MAX);
        struct file *file = path.failed ? NULL : file_at(job, span_of(buffer_text(&path)));
        TRY_MEMORY(file, error);
        TRY(target ? copy_link(job, file, target) : copy_member(job, file, block));
    }
    /* A compressed archive's checksum comes after its last member. */
    for (struct span rest = span_of("."); rest.size;)
        TRY(stream_next(job->stream, &rest, error));
    return CULPRIT_OK;
}

culprit_status archive_unpack(struct tree *tree, struct stream *stream, struct folder *root,
                              culprit_error *error)
{
    struct unpacking job = {.tree = tree, .stream = stream, .root = root, .error = error};
    TRY(load_libarchive(&job.library, error));
    /* libarchive converts names to this thread's locale, and drops those that do not fit it. */
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t previous = utf8 ? uselocale(utf8) : (locale_t)0;
    job.archive = job.library.read_new();
    const culprit_status status = unpack_members(&job);
    job.library.read_free(job.archive);
    if (utf8) {
        uselocale(previous);
        freelocale(utf8);
    }
    folder_sort(root);
    for (size_t i = 0; i < job.folders.count; i++)
        folder_sort(job.folders.items[i]);
    name_set_release(&job.folder_paths);
    name_set_release(&job.file_paths);
    free(job.folders.items);
    free(job.files.items);
    return status;
}
