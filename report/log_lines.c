#include "report/log_lines.h"

#include <string.h>

/* Where another writer's event starts behind a torn one, or NULL. A struct in a sample can start
 * with the same key, but is not followed by the key "event". */
static char *second_event(char *start)
{
    for (char *at = start; (at = strstr(at + 1, SB_EVENT_START));) {
        const char *digits = at + strlen(SB_EVENT_START);
        if (strncmp(digits + strspn(digits, "0123456789"), ",\"event\":\"", 10) == 0)
            return at;
    }
    return NULL;
}

struct sb_log_piece sb_first_log_piece(struct sb_arena *arena, char *start, char *end,
                                       sb_json_members *members)
{
    struct sb_log_piece piece = {sb_scan_json(arena, start, end, members), false, end};
    char *second = piece.scan == SB_JSON_WHOLE || !*start ? NULL : second_event(start);
    if (second) {
        *second = 0;
        piece = (struct sb_log_piece){sb_scan_json(arena, start, second, members), false, second};
        *second = *SB_EVENT_START;
    }
    size_t size = (size_t)(piece.end - start);
    size = size < strlen(SB_EVENT_START) ? size : strlen(SB_EVENT_START);
    piece.is_torn = piece.scan == SB_JSON_CUT && memcmp(start, SB_EVENT_START, size) == 0;
    return piece;
}

bool sb_is_torn_line(char *start, char *end)
{
    struct sb_log_piece piece = {.is_torn = true};
    for (; piece.is_torn && start < end; start = piece.end)
        piece = sb_first_log_piece(NULL, start, end, NULL);
    return piece.is_torn;
}

const char *sb_log_path(struct sb_arena *arena, const char *setting, uint32_t pid)
{
    const char *path = "";
    for (const char *mark; (mark = strstr(setting, "%p")); setting = mark + 2)
        path = sb_format(arena, "%s%.*s%u", path, (int)(mark - setting), setting, pid);
    return sb_format(arena, "%s%s", path, setting);
}

bool sb_is_log_path(const char *setting, const char *path)
{
    if (!*setting)
        return !*path;
    if (strncmp(setting, "%p", 2) != 0)
        return *setting == *path && sb_is_log_path(setting + 1, path + 1);
    for (size_t digits = strspn(path, "0123456789"); digits; digits--)
        if (sb_is_log_path(setting + 2, path + digits))
            return true;
    return false;
}
