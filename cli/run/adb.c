#include "cli/run/adb.h"

#include "os/process.h"

#include <errno.h>
#include <string.h>

struct sb_adb_result sb_adb(struct sb_arena *arena, const char *const *words)
{
    SB_ARRAY(const char *) command = {0};
    SB_PUSH(arena, command, "adb");
    do
        SB_PUSH(arena, command, *words);
    while (*words++);
    struct sb_string output = {.arena = arena};
    struct sb_ending ending = sb_os_capture((char *const *)command.items, &output);
    char *text = output.bytes.items;
    for (size_t end = strlen(text); end && strchr("\r\n", text[end - 1]);)
        text[--end] = 0;
    return (struct sb_adb_result){
        !ending.error && !ending.status && !ending.signal,
        ending.error == ENOENT ? "adb is not on the PATH; it comes with Android's platform tools"
        : ending.error         ? strerror(ending.error)
                               : text,
        sb_os_command_line(arena, command.items)};
}

struct sb_adb_result sb_adb_shell(struct sb_arena *arena, const char *const *words)
{
    return SB_ADB(arena, "shell", sb_shell_line(arena, words));
}
