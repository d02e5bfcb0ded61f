/* Finds the versions and stores in the inputs, and names the versions. */
#include "io/corpus_private.h"
#include "io/files/archive.h"
#include "io/files/publish.h"
#include "io/store/container.h"
#include "io/version_name.h"

#include <sys/stat.h>

/* Text shrinks about this much, which is all that can be known without unpacking it. */
enum { TYPICAL_EXPANSION = 50 };

struct walk {
    culprit_corpus *corpus;
    struct buffer place; /* the path below the input */
    unsigned archive_depth;
    culprit_error *error;
};

static culprit_status walk_folder(struct walk *walk, const struct folder *folder);

static size_t enter(struct walk *walk, struct span name)
{
    const size_t size = walk->place.size;
    if (size && name.size)
        buffer_append_char(&walk->place, '/');
    buffer_append(&walk->place, name.data, name.size);
    return size;
}

/* Its name is its place for now; name_origins() completes it. */
static culprit_status add_origin(struct walk *walk, const struct format *format,
                                 const struct folder *folder, const struct file *file)
{
    const bool packed = without_compression_suffix(span_of(file->name)).size != strlen(file->name);
    SCOPED_FREE char *name = span_copy(without_report_folders(span_of(buffer_text(&walk->place))));
    const struct origin origin = {.name = name,
                                  .format = format,
                                  .folder = folder,
                                  .file = file,
                                  .bytes = file->size * (packed ? TYPICAL_EXPANSION : 1),
                                  .is_plain = !packed && !file->spool};
    TRY_MEMORY(name && !walk->place.failed && vector_push(&walk->corpus->origins, origin),
               walk->error);
    name = NULL;
    return CULPRIT_OK;
}

static culprit_status add_store(struct walk *walk, struct stream *stream)
{
    culprit_corpus *corpus = walk->corpus;
    SCOPED(local_file_release) struct local_file local = {0};
    SCOPED(store_drop) struct store *store = NULL;
    TRY(stream_to_local_file(stream, &local, walk->error));
    TRY(store_open(&store, corpus->context, local.path, stream->file->path, walk->error));
    TRY_MEMORY(vector_push(&corpus->stores, store), walk->error);
    store = NULL;
    return CULPRIT_OK;
}

/* An archive stands for a folder of this name. */
static culprit_status walk_archive(struct walk *walk, struct stream *stream, struct span name)
{
    if (walk->archive_depth == ARCHIVE_DEPTH_MAX)
        return fail_limit(walk->error,
                          "%s: archives nest deeper than the limit of %d; unpack it first",
                          stream->file->path, ARCHIVE_DEPTH_MAX);
    struct tree *tree = &walk->corpus->tree;
    struct folder *root = tree_add_folder(tree, NULL, name, stream->file->path);
    TRY_MEMORY(root, walk->error);
    TRY(archive_unpack(tree, stream, root, walk->error));
    const size_t outside = enter(walk, name);
    walk->archive_depth++;
    const culprit_status status = walk_folder(walk, root);
    walk->archive_depth--;
    walk->place.size = outside;
    return status;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return a && b && stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

/* Other things are zip files too, such as jars and spreadsheets, so in a folder the name decides.
 */
static bool is_named_as_archive(const struct file *file)
{
    const struct span name = span_of(file->name);
    return archive_stem(name).size < without_compression_suffix(name).size;
}

static culprit_status walk_file(struct walk *walk, const struct folder *folder,
                                const struct file *file, bool folder_is_version)
{
    SCOPED_STREAM(stream);
    struct span head;
    TRY(stream_open(&stream, walk->corpus->context, file, walk->error));
    TRY(stream_peek(stream, HEAD_BYTES, &head, walk->error));
    if (looks_like_hdf5(head))
        return is_same_file(file->path, walk->corpus->options.output_path)
                   ? CULPRIT_OK
                   : add_store(walk, stream);
    if (looks_like_archive(head) && is_named_as_archive(file))
        return walk_archive(walk, stream, archive_stem(span_of(file->name)));
    const struct format *format = folder_is_version ? NULL : format_recognize(head);
    return format && file_has_stem(file, "matrix") ? add_origin(walk, format, folder, file)
                                                   : CULPRIT_OK;
}

/* Opening these would cost a tree of small versions as much again as reading them. */
static bool is_beside_version(const struct file *file)
{
    static const char *const stems[] = {"matrix", "spectra", "tests", "faults", "source_lines"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (file_has_stem(file, stems[i]))
            return true;
    return false;
}

static culprit_status walk_folder(struct walk *walk, const struct folder *folder)
{
    const struct file *main_file = NULL;
    for (size_t i = 0; format_at(i) && !main_file; i++) {
        main_file = format_at(i)->find_in_folder ? format_at(i)->find_in_folder(folder) : NULL;
        if (main_file)
            TRY(add_origin(walk, format_at(i), folder, main_file));
    }
    for (size_t i = 0; i < folder->files.count; i++) {
        const struct file *file = folder->files.items[i];
        if (file->size && !is_partial_file_name(file->name) &&
            !(main_file && is_beside_version(file)))
            TRY(corpus_excuse(walk->corpus, NULL, walk_file(walk, folder, file, main_file),
                              walk->error));
    }
    for (size_t i = 0; i < folder->folders.count; i++) {
        const size_t outside = enter(walk, span_of(folder->folders.items[i]->name));
        TRY(walk_folder(walk, folder->folders.items[i]));
        walk->place.size = outside;
    }
    return CULPRIT_OK;
}

/* The input's own path, in full, without what is only packaging. Its last part names it. */
struct input_name {
    char *path;
    struct span own;
    size_t first_origin, end_origin;
};

/* Resolves the path only if it ends in dots, so that a symbolic link keeps its own name. */
static culprit_status name_input(struct input_name *name, const char *path, bool is_archive,
                                 culprit_error *error)
{
    struct span trimmed = span_of(path);
    while (trimmed.size > 1 && span_skip_suffix(&trimmed, "/"))
        continue;
    SCOPED_FREE char *here = path[0] == '/' ? NULL : realpath(".", NULL);
    name->path =
        here ? text_printf("%s/%.*s", here, (int)trimmed.size, trimmed.data) : span_copy(trimmed);
    TRY_MEMORY(name->path, error);
    const struct span last = last_part(without_report_folders(span_of(name->path)));
    char *resolved = !last.size || last.data[0] == '.' ? realpath(name->path, NULL) : NULL;
    if (resolved) {
        free(name->path);
        name->path = resolved;
    }
    name->own = without_report_folders(span_of(name->path));
    if (is_archive)
        name->own = archive_stem(name->own);
    return CULPRIT_OK;
}

static culprit_status fail_unknown(const char *path, const char *problem, culprit_error *error)
{
    return fail_input(error, "%s: %s; 'culprit help inputs' lists what can be read", path, problem);
}

static culprit_status walk_named_file(struct walk *walk, const char *path, struct input_name *name)
{
    culprit_corpus *corpus = walk->corpus;
    culprit_error *error = walk->error;
    struct file *file;
    SCOPED_STREAM(stream);
    struct span head;
    TRY(tree_take_file(&file, &corpus->tree, path, error));
    TRY(stream_open(&stream, corpus->context, file, error));
    TRY(stream_peek(stream, HEAD_BYTES, &head, error));
    if (looks_like_hdf5(head))
        return add_store(walk, stream);
    if (looks_like_archive(head)) {
        TRY(name_input(name, file->path, true, error));
        return walk_archive(walk, stream, span_of(""));
    }
    SCOPED_FREE char *folder_path =
        span_copy((struct span){file->path, (size_t)(file->name - file->path)});
    struct folder *folder;
    TRY_MEMORY(folder_path, error);
    if (file->spool)
        TRY_MEMORY(folder = tree_add_folder(&corpus->tree, NULL, span_of(""), ""), error);
    else
        TRY(tree_scan(&folder, &corpus->tree, folder_path, 0, error));

    /* A damaged matrix is not recognized, but deserves its reader's message. */
    const struct format *format = format_recognize(head);
    for (size_t i = 0; format_at(i) && !format; i++) {
        const struct file *main_file =
            format_at(i)->find_in_folder ? format_at(i)->find_in_folder(folder) : NULL;
        if (main_file && strcmp(main_file->name, file->name) == 0)
            format = format_at(i);
    }
    if (!format)
        return fail_unknown(file->path,
                            head.size ? "not a store or a known kind of coverage file"
                                      : "the file is empty",
                            error);
    TRY(name_input(name, folder_path, false, error));
    return add_origin(walk, format, folder, file);
}

static culprit_status walk_input(culprit_corpus *corpus, const char *path, struct input_name *name,
                                 culprit_error *error)
{
    const size_t known = corpus->origins.count + corpus->stores.count;
    struct walk walk = {.corpus = corpus, .error = error};
    struct stat status;
    struct folder *folder;
    culprit_status result;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        result = walk_named_file(&walk, path, name);
    else if ((result = name_input(name, path, false, error)) == CULPRIT_OK &&
             (result = tree_scan(&folder, &corpus->tree, path, FOLDER_DEPTH_MAX, error)) ==
                 CULPRIT_OK)
        result = walk_folder(&walk, folder);
    buffer_release(&walk.place);
    TRY(result);
    if (corpus->origins.count + corpus->stores.count == known)
        return fail_unknown(path, "no store or coverage is in it", error);
    return CULPRIT_OK;
}

static culprit_status name_origins(culprit_corpus *corpus, const struct input_name *input,
                                   bool with_prefix, culprit_error *error)
{
    struct span above = span_of(""), base = input->own;
    span_split_last(input->own, '/', &above, &base);
    if (!base.size)
        base = span_of("root");
    for (size_t i = input->first_origin; i < input->end_origin; i++) {
        struct origin *origin = &corpus->origins.items[i];
        const bool is_input_itself = !origin->name[0];
        if (is_input_itself || with_prefix) {
            SCOPED_FREE char *place = origin->name;
            origin->name = text_printf("%.*s%s%s", (int)base.size, base.data,
                                       is_input_itself ? "" : "/", place);
            TRY_MEMORY(origin->name, error);
        }
        const struct span parent = is_input_itself ? last_part(above) : base;
        origin->program = span_copy(program_of_version(span_of(origin->name), parent));
        TRY_MEMORY(origin->program, error);
    }
    return CULPRIT_OK;
}

culprit_status corpus_discover(culprit_corpus *corpus, const char *const *paths, size_t count,
                               culprit_error *error)
{
    SCOPED_FREE struct input_name *names = allocate_zeroed(count, sizeof *names);
    TRY_MEMORY(names, error);
    culprit_status status = CULPRIT_OK;
    size_t trees = 0;
    for (size_t i = 0; i < count && status == CULPRIT_OK; i++) {
        names[i].first_origin = corpus->origins.count;
        status = corpus_excuse(corpus, NULL, walk_input(corpus, paths[i], &names[i], error), error);
        names[i].end_origin = corpus->origins.count;
        trees += names[i].end_origin > names[i].first_origin;
    }
    for (size_t i = 0; i < count; i++) {
        if (status == CULPRIT_OK)
            status = name_origins(corpus, &names[i], trees > 1, error);
        free(names[i].path);
    }
    return status;
}
