/* Talks to an Android device through adb, which takes its choice of device from ANDROID_SERIAL. */
#ifndef SB_CLI_RUN_ADB_H
#define SB_CLI_RUN_ADB_H

#include "base/arena.h"

/* All in the arena. */
struct sb_adb_result {
    bool succeeded;
    const char *output;  /* with its complaints, and with no line end behind it */
    const char *command; /* as a user would type it */
};

/* The words end with NULL. */
struct sb_adb_result sb_adb(struct sb_arena *arena, const char *const *words);
/* Runs them in the device's shell, where each stays one word, whatever it holds. */
struct sb_adb_result sb_adb_shell(struct sb_arena *arena, const char *const *words);

#define SB_ADB(arena, ...) sb_adb(arena, (const char *const[]){__VA_ARGS__, NULL})
#define SB_ADB_SHELL(arena, ...) sb_adb_shell(arena, (const char *const[]){__VA_ARGS__, NULL})

#endif
