#include "cli/report/paths.h"

#include "base/paths.h"
#include "os/os.h"

#include <string.h>

void sb_add_source_root(struct sb_report *report, const char *folder)
{
    const char *names[] = {folder, sb_os_real_path(report->arena, folder)};
    for (size_t i = 0; i < SB_COUNT(names) && names[i]; i++) {
        const char *root =
            sb_normalize_path(names[i], sb_alloc(report->arena, strlen(names[i]) + 1, 1));
        SB_PUSH(report->arena, report->roots, root);
    }
}

const char *sb_report_path(const struct sb_report *report, const char *raw, char *buffer)
{
    const char *path = sb_normalize_path(raw, buffer);
    const char *shortest = path;
    SB_EACH (root, report->roots) {
        const char *rest = sb_path_under(*root, path);
        if (rest && rest > shortest)
            shortest = rest;
    }
    return shortest;
}
