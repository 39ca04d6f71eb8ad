/* Plays Android's properties and logcat. FAKE_PROPERTIES holds NAME=VALUE words, and entries are
 * appended to the file FAKE_LOGCAT as <priority tag text>. */
#include <android/log.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/system_properties.h>

#define MAX_PAYLOAD 4068

struct prop_info {
    char name[128], value[92];
};

/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __system_property_foreach(void (*visit)(const prop_info *property, void *cookie), void *cookie)
{
    prop_info property;
    int used = 0;
    for (const char *rest = getenv("FAKE_PROPERTIES");
         rest && sscanf(rest, " %127[^=]=%91s%n", property.name, property.value, &used) == 2;
         rest += used)
        visit(&property, cookie);
    return 0;
}

void __system_property_read_callback(const prop_info *property,
                                     void (*take)(void *cookie, const char *name, const char *value,
                                                  uint32_t serial),
                                     void *cookie)
{
    take(cookie, property->name, property->value, 0);
}

int __android_log_write(int priority, const char *tag, const char *text)
{
    const char *path = getenv("FAKE_LOGCAT");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (!file)
        abort();
    /* Like the real one, it drops what does not fit beside the priority and two terminators. */
    (void)fprintf(file, "<%d %s %.*s>", priority, tag, (int)(MAX_PAYLOAD - 3 - strlen(tag)), text);
    return fclose(file) == 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */
