#include "layer/shaders/symbol_folders.h"

#include "base/paths.h"
#include "layer/common/locks.h"
#include "spirv/passes/strip.h"

#include <errno.h>
#include <string.h>

#define uthash_malloc(size) sb_alloc(&index->arena, 1, size)
#define uthash_free(pointer, size) ((void)(pointer))
#include <uthash.h>

const char *sb_path_in_folder(struct sb_arena *arena, const char *folder, const char *path)
{
    const char *wanted = sb_forward_slashes(arena, path);
    if (strstr(sb_format(arena, "/%s/", wanted), "/../"))
        return NULL;
    if (*wanted == '/' || (*wanted && wanted[1] == ':'))
        return sb_path_under(folder, wanted) ? wanted : NULL;
    return sb_format(arena, "%s/%s", folder, wanted);
}

struct sb_file sb_read_in_folders(struct sb_arena *arena, const struct sb_folders *folders,
                                  const char *path)
{
    sb_assert_may_be_slow("reading symbols");
    const char *real = sb_os_real_path(arena, path);
    if (!real)
        return (struct sb_file){.error = errno};
    SB_EACH (folder, *folders)
        if (sb_path_under(*folder, real))
            return sb_os_read_file(arena, real, SB_MAX_MODULE_BYTES);
    return (struct sb_file){.error = SB_OUTSIDE_FOLDER};
}

struct index_key {
    struct sb_digest code, identifier;
};

struct indexed_file {
    const char *path;
    const char *folder;
    enum sb_detail detail;
    struct sb_digest contents;
};

struct sb_index_entry {
    struct index_key key;
    const struct indexed_file *best, *rival;
    UT_hash_handle hh;
};

static struct index_key key_of(const struct sb_digest *code, const char *identifier)
{
    struct index_key key = {0};
    if (code)
        key.code = *code;
    if (identifier)
        key.identifier = sb_digest_of(identifier, strlen(identifier));
    return key;
}

static struct sb_index_entry *find(const struct sb_symbol_index *index, struct index_key key)
{
    struct sb_index_entry *entry = NULL;
    HASH_FIND(hh, index->entries, &key, sizeof key, entry);
    return entry;
}

static void enter(struct sb_symbol_index *index, struct index_key key,
                  const struct indexed_file *file)
{
    struct sb_index_entry *entry = find(index, key);
    if (!entry) {
        entry = sb_alloc(&index->arena, 1, sizeof *entry);
        *entry = (struct sb_index_entry){.key = key, .best = file};
        HASH_ADD(hh, index->entries, key, sizeof key, entry);
    } else if (file->detail > entry->best->detail) {
        entry->best = file;
        entry->rival = NULL;
    } else if (file->detail == entry->best->detail && file->folder == entry->best->folder &&
               strcmp(file->contents.text, entry->best->contents.text) != 0) {
        entry->rival = file;
    }
}

struct indexing {
    struct sb_symbol_index *index;
    const struct sb_folders *folders;
    bool out_of_memory;

    struct sb_arena scratch; /* of one file, as are the rest */
    struct indexed_file file;
    struct sb_semantic_hash hash;
    const char *identifier;
    int error;
};

static void examine_file(void *context)
{
    struct indexing *job = context;
    struct sb_file file = sb_read_in_folders(&job->scratch, job->folders, job->file.path);
    struct sb_module module = {0};
    struct sb_findings findings = {0};
    job->error = file.error;
    if (!file.bytes || !sb_module_parse(&job->scratch, file.bytes, file.size, &module, &findings))
        return;
    enum sb_detail detail = sb_detail_of(&module);
    if (detail == SB_DETAIL_NONE)
        return;
    job->hash = sb_semantic_hash(&job->scratch, &module);
    job->identifier = sb_build_id_of(&module).identifier;
    job->file.contents = sb_content_identifier(&module);
    job->file.detail = detail;
}

static void enter_file(void *context)
{
    struct indexing *job = context;
    struct sb_symbol_index *index = job->index;
    struct indexed_file *file = sb_copy(&index->arena, &job->file, 1, sizeof *file);
    file->path = sb_copy_string(&index->arena, file->path);
    const struct sb_digest *codes[] = {&job->hash.code, &job->hash.with_locals};
    for (size_t i = 0; i < SB_COUNT(codes); i++) {
        enter(index, key_of(codes[i], NULL), file);
        enter(index, key_of(codes[i], file->contents.text), file);
        if (job->identifier)
            enter(index, key_of(codes[i], job->identifier), file);
    }
    if (job->identifier)
        enter(index, key_of(NULL, job->identifier), file);
}

static void note_trouble(void *context)
{
    struct indexing *job = context;
    if (!job->index->trouble)
        job->index->trouble =
            sb_format(&job->index->arena, "%s could not be read in full: %s", job->file.path,
                      job->error == SB_OUTSIDE_FOLDER ? "it is a link out of the symbol folders"
                                                      : strerror(job->error));
}

static void visit(const char *path, void *context)
{
    struct indexing *job = context;
    const char *suffix = strrchr(path, '.');
    if (job->out_of_memory || !suffix || strcmp(suffix, ".spv") != 0)
        return;
    job->file = (struct indexed_file){.path = path, .folder = job->file.folder};
    job->error = 0;
    /* A module that cannot be stripped is no debug module, and nor is a file that is no module. */
    if (sb_arena_run(&job->scratch, examine_file, job) && job->file.detail != SB_DETAIL_NONE)
        job->out_of_memory = !sb_arena_run(&job->index->arena, enter_file, job);
    if (job->error)
        sb_arena_run(&job->index->arena, note_trouble, job);
    sb_arena_free(&job->scratch);
}

void sb_build_symbol_index(struct sb_symbol_index *index, const struct sb_folders *folders)
{
    struct indexing job = {.index = index, .folders = folders};
    SB_EACH (folder, *folders) {
        job.file.folder = *folder;
        job.error = sb_os_walk(*folder, visit, &job);
        job.file.path = *folder;
        if (job.error)
            sb_arena_run(&index->arena, note_trouble, &job);
    }
    /* The table may be half grown, and a rival may be missing from it. */
    if (job.out_of_memory) {
        index->entries = NULL;
        index->trouble = "there was no memory to search them";
    }
}

struct sb_index_match sb_search_symbol_index(const struct sb_symbol_index *index,
                                             const struct sb_digest *code, const char *identifier)
{
    const struct sb_index_entry *entry = find(index, key_of(code, identifier));
    if (!entry)
        return (struct sb_index_match){0};
    return (struct sb_index_match){entry->best->path, entry->rival ? entry->rival->path : NULL};
}
