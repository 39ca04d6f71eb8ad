/* Where Android differs from Linux. */
#include "os/os.h"

#include <android/log.h>
#include <string.h>
#include <sys/system_properties.h>
#include <unistd.h>

/* Logcat cuts an entry short at 4068 bytes, with its tag. */
#define MAX_ENTRY_BYTES 4000

struct listing {
    struct sb_arena *arena;
    SB_ARRAY(char *) entries;
    const char *name, *value;
    bool failed;
};

static void add_entry(void *context)
{
    struct listing *listing = context;
    char *entry = sb_format(listing->arena, "%s=%s", listing->name, listing->value);
    SB_PUSH(listing->arena, listing->entries, entry);
}

static void take_property(void *context, const char *name, const char *value, uint32_t serial)
{
    static const char prefix[] = "debug.vulkan.";
    struct listing *listing = context;
    (void)serial;
    listing->name = name;
    listing->value = value;
    /* A job of its own, since a failure must not jump out through the C library. */
    if (strncmp(name, prefix, strlen(prefix)) == 0)
        listing->failed |= !sb_arena_run(listing->arena, add_entry, listing);
}

static void read_property(const prop_info *property, void *context)
{
    __system_property_read_callback(property, take_property, context);
}

char *const *sb_os_properties(struct sb_arena *arena)
{
    struct listing listing = {.arena = arena};
    (void)__system_property_foreach(read_property, &listing);
    if (listing.failed)
        sb_arena_fail(arena, arena->failure);
    SB_PUSH(arena, listing.entries, NULL);
    return listing.entries.items;
}

/* AT_SECURE is no guide: a change of SELinux domain sets it too, and applications inherit it. */
bool sb_os_is_elevated(void)
{
    return getuid() != geteuid() || getgid() != getegid();
}

/* Whole lines if any fit, and else whole characters. */
static size_t entry_length(const char *text)
{
    size_t length = strnlen(text, MAX_ENTRY_BYTES);
    if (!text[length])
        return length;
    const char *line_end = memrchr(text, '\n', length);
    if (line_end)
        return (size_t)(line_end - text) + 1;
    while (length > MAX_ENTRY_BYTES - 3 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

void sb_os_print(const char *text)
{
    while (*text) {
        char entry[MAX_ENTRY_BYTES + 1];
        size_t length = entry_length(text);
        memcpy(entry, text, length);
        entry[length - (text[length - 1] == '\n')] = 0;
        (void)__android_log_write(ANDROID_LOG_WARN, "shaderbreak", entry);
        text += length;
    }
}
