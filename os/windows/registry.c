#include "os/registry.h"

#include "os/windows/win32.h"

#include <stdio.h>
#include <stdlib.h>

/* The loader's limit too. */
#define MAX_NAME_UNITS 2048

bool sb_os_is_administrator(void)
{
    HANDLE token = NULL;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return true;
    struct {
        TOKEN_MANDATORY_LABEL label;
        BYTE sid[SECURITY_MAX_SID_SIZE];
    } integrity;
    TOKEN_ELEVATION_TYPE type = TokenElevationTypeFull;
    DWORD size = 0;
    GetTokenInformation(token, TokenElevationType, &type, sizeof type, &size);
    /* Without UAC, only the level tells, by which the loader goes. */
    bool is_high =
        type == TokenElevationTypeDefault &&
        GetTokenInformation(token, TokenIntegrityLevel, &integrity, sizeof integrity, &size) &&
        *GetSidSubAuthority(integrity.label.Label.Sid, 0) >= SECURITY_MANDATORY_HIGH_RID;
    CloseHandle(token);
    return type == TokenElevationTypeFull || is_high;
}

/* The machine's hive has another such key for 32-bit programs, which are never shown this one. */
static LSTATUS open_key(enum sb_hive hive, const char *name, REGSAM access, HKEY *key)
{
    char path[128];
    (void)snprintf(path, sizeof path, "SOFTWARE\\Khronos\\Vulkan\\%s", name);
    HKEY root = hive == SB_HIVE_MACHINE ? HKEY_LOCAL_MACHINE : HKEY_CURRENT_USER;
    return access == KEY_QUERY_VALUE
               ? RegOpenKeyExA(root, path, 0, access, key)
               : RegCreateKeyExA(root, path, 0, NULL, 0, access, NULL, key, NULL);
}

struct sb_registration sb_os_registered(struct sb_arena *arena, enum sb_hive hive, const char *key,
                                        uint32_t index)
{
    HKEY opened = NULL;
    if (open_key(hive, key, KEY_QUERY_VALUE, &opened))
        return (struct sb_registration){0};
    wchar_t name[MAX_NAME_UNITS];
    DWORD units = MAX_NAME_UNITS;
    DWORD type = 0;
    DWORD off = 1;
    DWORD size = sizeof off;
    LSTATUS status = RegEnumValueW(opened, index, name, &units, NULL, &type, (BYTE *)&off, &size);
    RegCloseKey(opened);
    if (status)
        return (struct sb_registration){status == ERROR_MORE_DATA ? "" : NULL, false};
    return (struct sb_registration){sb_to_utf8(arena, name), type == REG_DWORD && !off};
}

static int change(enum sb_hive hive, const char *key, const char *path, bool is_wanted)
{
    static const DWORD on = 0;
    HKEY opened = NULL;
    wchar_t *name = sb_to_utf16(path);
    LSTATUS status = name ? open_key(hive, key, KEY_SET_VALUE, &opened) : ERROR_NOT_ENOUGH_MEMORY;
    if (!status) {
        status = is_wanted
                     ? RegSetValueExW(opened, name, 0, REG_DWORD, (const BYTE *)&on, sizeof on)
                     : RegDeleteValueW(opened, name);
        RegCloseKey(opened);
    }
    free(name);
    return status ? sb_errno_of((DWORD)status) : 0;
}

int sb_os_register(enum sb_hive hive, const char *key, const char *path)
{
    return change(hive, key, path, true);
}

int sb_os_unregister(enum sb_hive hive, const char *key, const char *path)
{
    return change(hive, key, path, false);
}
