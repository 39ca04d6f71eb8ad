#include "cli/run/adb.h"

#include "os/process.h"

#include <errno.h>
#include <string.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"

static const char *quoted(struct sb_arena *arena, const char *const *words)
{
    struct sb_string line = {.arena = arena};
    for (const char *const *word = words; *word; word++) {
        sb_append(&line, word == words ? "" : " ");
        if (**word && !(*word)[strspn(*word, PLAIN)]) {
            sb_append(&line, *word);
            continue;
        }
        sb_append(&line, "'");
        for (const char *at = *word; *at; at++)
            sb_append(&line, *at == '\'' ? "'\\''" : (char[]){*at, 0});
        sb_append(&line, "'");
    }
    return line.bytes.items;
}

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
        quoted(arena, command.items)};
}

struct sb_adb_result sb_adb_shell(struct sb_arena *arena, const char *const *words)
{
    return SB_ADB(arena, "shell", quoted(arena, words));
}
