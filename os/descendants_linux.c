#include "os/descendants.h"

#include <elf.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PATH_BYTES 64

/* Calls `visit` for each part of a file in /proc, whose size is never known. */
static void visit_parts(const char *path, char separator, void (*visit)(void *, const char *),
                        void *context)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *part = NULL;
    size_t room = 0;
    for (ssize_t length; (length = getdelim(&part, &room, separator, file)) > 0;) {
        if (part[length - 1] == separator)
            part[length - 1] = '\0';
        visit(context, part);
    }
    free(part);
    (void)fclose(file);
}

struct family {
    struct sb_arena *arena;
    struct sb_pids pids;
    const char *child;
};

static void push_child(void *context)
{
    struct family *family = context;
    SB_PUSH(family->arena, family->pids, (uint32_t)strtoul(family->child, NULL, 10));
}

/* A job of its own, since a file is open. */
static void add_child(void *context, const char *child)
{
    struct family *family = context;
    family->child = child;
    sb_arena_run(family->arena, push_child, family);
}

struct sb_pids sb_os_descendants(struct sb_arena *arena)
{
    struct family family = {.arena = arena};
    for (size_t i = 0; i <= family.pids.count; i++) {
        char pattern[PATH_BYTES];
        (void)snprintf(pattern, sizeof pattern, "/proc/%u/task/*/children",
                       i ? family.pids.items[i - 1] : (uint32_t)getpid());
        glob_t threads = {0};
        (void)glob(pattern, GLOB_NOSORT, NULL, &threads);
        for (size_t thread = 0; thread < threads.gl_pathc; thread++)
            visit_parts(threads.gl_pathv[thread], ' ', add_child, &family);
        globfree(&threads);
    }
    return family.pids;
}

struct visitor {
    void (*visit)(void *context, const char *name);
    void *context;
};

static void visit_mapping(void *context, const char *line)
{
    const struct visitor *visitor = context;
    const char *slash = strrchr(line, '/');
    if (slash)
        visitor->visit(visitor->context, slash + 1);
}

void sb_os_visit_libraries(uint32_t pid, void (*visit)(void *context, const char *name),
                           void *context)
{
    char path[PATH_BYTES];
    (void)snprintf(path, sizeof path, "/proc/%u/maps", pid);
    visit_parts(path, '\n', visit_mapping, &(struct visitor){visit, context});
}

struct assignment {
    const char *start, *part;
    bool has_any, is_found;
};

static void visit_assignment(void *context, const char *text)
{
    struct assignment *wanted = context;
    wanted->has_any = true;
    wanted->is_found |=
        strncmp(text, wanted->start, strlen(wanted->start)) == 0 && strstr(text, wanted->part);
}

/* Zeroed where the file has less. */
static char *start_of(struct sb_arena *arena, uint32_t pid, const char *name, size_t size)
{
    char *bytes = sb_alloc(arena, size + 1, 1);
    FILE *file = fopen(sb_format(arena, "/proc/%u/%s", pid, name), "re");
    if (file) {
        bytes[fread(bytes, 1, size, file)] = '\0';
        (void)fclose(file);
    }
    return bytes;
}

struct sb_process_facts sb_os_process_facts(struct sb_arena *arena, uint32_t pid, const char *file,
                                            const char *variable, const char *part)
{
    struct assignment wanted = {sb_format(arena, "%s=", variable), .part = part};
    visit_parts(sb_format(arena, "/proc/%u/environ", pid), '\0', visit_assignment, &wanted);
    char *name = start_of(arena, pid, "comm", PATH_BYTES);
    name[strcspn(name, "\n")] = '\0';
    const char *root = sb_format(arena, "/proc/%u/root/", pid);
    return (struct sb_process_facts){
        .name = name,
        .is_32_bit = start_of(arena, pid, "exe", EI_NIDENT)[EI_CLASS] == ELFCLASS32,
        .lacks_file = access(sb_format(arena, "%s%s", root, file), F_OK) && errno == ENOENT &&
                      !access(root, F_OK),
        .lacks_assignment = wanted.has_any && !wanted.is_found};
}
