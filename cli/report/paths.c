#include "cli/report/paths.h"

#include "os/os.h"

#include <string.h>

#define SLASHES "/\\"

/* Compilers name an included file by the way to it, as in lighting/../common.glsl. */
static char *normalize(const char *raw, char *path)
{
    size_t lead = strspn(raw, SLASHES);
    char *start = (char *)memset(path, '/', lead) + lead;
    char *end = start;
    size_t depth = 0;
    for (raw += lead; *raw; raw += strspn(raw, SLASHES)) {
        size_t length = strcspn(raw, SLASHES);
        bool is_up = length == 2 && raw[0] == '.' && raw[1] == '.';
        if (is_up && depth) {
            char *slash = memrchr(start, '/', (size_t)(end - start));
            end = slash ? slash : start;
            depth--;
        } else if (length > 1 || *raw != '.') {
            if (end > start)
                *end++ = '/';
            end = mempcpy(end, raw, length);
            depth += !is_up;
        }
        raw += length;
    }
    *end = 0;
    return path;
}

void sb_add_source_root(struct sb_report *report, const char *folder)
{
    const char *names[] = {folder, sb_os_real_path(report->arena, folder)};
    for (size_t i = 0; i < SB_COUNT(names) && names[i]; i++) {
        const char *root = normalize(names[i], sb_alloc(report->arena, strlen(names[i]) + 1, 1));
        if (*root && root[strlen(root) - 1] != '/')
            root = sb_format(report->arena, "%s/", root);
        SB_PUSH(report->arena, report->roots, root);
    }
}

const char *sb_report_path(const struct sb_report *report, const char *raw, char *buffer)
{
    const char *path = normalize(raw, buffer);
    size_t longest = 0;
    SB_EACH (root, report->roots) {
        size_t length = strlen(*root);
        if (length > longest && strncmp(path, *root, length) == 0)
            longest = length;
    }
    return path + longest;
}
