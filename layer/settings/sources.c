#include "layer/settings/sources.h"

#include "base/strings.h"
#include "layer/settings/filters.h"
#include "os/os.h"
#include "os/registry.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define MAX_FILE_BYTES (1U << 20)
#define MAX_FILE_WARNINGS 20

static void read_variables(struct sb_settings *settings, char *const *variables, const char *prefix)
{
    for (char *const *entry = variables; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || strncmp(*entry, prefix, strlen(prefix)) != 0)
            continue;
        const char *name = sb_trimmed(&settings->arena, *entry, (size_t)(equals - *entry));
        const char *key = name + strlen(prefix);
        /* These two are the loader's. */
        if (strcmp(key, "ENABLE") != 0 && strcmp(key, "DISABLE") != 0)
            sb_offer_setting(settings, key, equals + 1, name);
    }
}

static const char *unquoted(char *value)
{
    size_t length = strlen(value);
    if (length < 2 || !strchr("\"'", *value) || value[length - 1] != *value)
        return value;
    value[length - 1] = 0;
    return value + 1;
}

struct assignment {
    const char *key, *value, *origin;
};

static void read_file_text(struct sb_settings *settings, const char *path, const char *text)
{
    static const char prefix[] = "nsdi_shaderbreak.";
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct sb_arena *arena = &settings->arena;
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);

    /* As in other layers, the last line with a key is the one that counts. */
    struct assignment last[SB_SETTING_COUNT] = {0};
    for (unsigned number = 1; *text; number++) {
        char *line = sb_trimmed(arena, text, strcspn(text, "#\r\n"));
        text += strcspn(text, "\r\n");
        text += strncmp(text, "\r\n", 2) == 0 ? 2 : *text != 0;
        size_t name_length = strcspn(line, "=");
        char *name = sb_trimmed(arena, line, name_length);
        if (!sb_os_glob_matches("*shaderbreak.*", name))
            continue;

        bool may_warn = settings->warnings.count < MAX_FILE_WARNINGS;
        const char *origin = sb_format(arena, "%s:%u", path, number);
        if (!line[name_length] || !sb_starts_in_any_case(name, prefix)) {
            if (may_warn)
                sb_warn_of_setting(settings, "%s: \"%.80s\" is not of the form %s<key> = <value>",
                                   origin, line, prefix);
            continue;
        }
        const char *key = name + strlen(prefix);
        const char *rest = line + name_length + 1;
        const char *value = unquoted(sb_trimmed(arena, rest, strlen(rest)));
        enum sb_setting setting = sb_find_setting(key);
        if (setting != SB_SETTING_COUNT)
            last[setting] = (struct assignment){key, value, origin};
        else if (may_warn)
            sb_offer_setting(settings, key, value, origin);
    }
    for (int i = 0; i < SB_SETTING_COUNT; i++)
        if (last[i].key)
            sb_offer_setting(settings, last[i].key, last[i].value, last[i].origin);
}

/* False if there is no such file, and the next place should be tried. */
static bool read_file(struct sb_settings *settings, const char *path, bool must_exist)
{
    struct sb_file file = sb_os_read_file(&settings->arena, path, MAX_FILE_BYTES);
    bool absent = file.error == ENOENT || file.error == ENOTDIR;
    if (file.error == EFBIG)
        sb_warn_of_setting(settings, "%s is not read: it is larger than 1 MiB", path);
    else if (file.error && (must_exist || !absent))
        sb_warn_of_setting(settings, "%s is not read: %s", path, strerror(file.error));
    else if (file.bytes && strlen(file.bytes) != file.size)
        sb_warn_of_setting(settings, "%s is not read: it is not UTF-8 text; save it as UTF-8",
                           path);
    else if (file.bytes)
        read_file_text(settings, path, file.bytes);
    return !absent;
}

static bool read_folder(struct sb_settings *settings, const char *folder)
{
    return folder && sb_os_is_folder(folder) &&
           read_file(settings, sb_format(&settings->arena, "%s/vk_layer_settings.txt", folder),
                     false);
}

/* Any name will do there. */
static bool read_registered_file(struct sb_settings *settings)
{
    struct sb_registration entry;
    for (enum sb_hive hive = 0; hive < sb_os_trusted_hives(); hive++)
        for (uint32_t i = 0; (entry = sb_os_registered(&settings->arena, hive, "Settings", i)).path;
             i++)
            if (entry.is_on && !sb_os_is_folder(entry.path) &&
                read_file(settings, entry.path, false))
                return true;
    return false;
}

/* The file or folder that a variable names; `start` is its name and an equals sign. */
static bool read_named(struct sb_settings *settings, char *const *variables, const char *start)
{
    while (*variables && strncmp(*variables, start, strlen(start)) != 0)
        variables++;
    const char *path = *variables ? *variables + strlen(start) : "";
    return *path &&
           (sb_os_is_folder(path) ? read_folder(settings, path) : read_file(settings, path, true));
}

/* The order in which Vulkan-Utility-Libraries looks, and so the Khronos layers. On Android it has
 * that one property for every layer. */
static void read_first_file(struct sb_settings *settings, char *const *environment,
                            char *const *properties)
{
    if (!read_registered_file(settings) &&
        !read_folder(settings, sb_os_configurator_folder(&settings->arena)) &&
        !read_named(settings, properties, "debug.vulkan.khronos_profiles.settings_path=") &&
        !read_named(settings, environment, "VK_LAYER_SETTINGS_PATH="))
        read_folder(settings, ".");
}

static const char *value_text(struct sb_arena *arena, const VkLayerSettingEXT *setting, uint32_t i)
{
    const void *values = setting->pValues;
    switch (setting->type) {
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
        return ((const VkBool32 *)values)[i] ? "true" : "false";
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
        return sb_format(arena, "%" PRId32, ((const int32_t *)values)[i]);
    case VK_LAYER_SETTING_TYPE_INT64_EXT:
        return sb_format(arena, "%" PRId64, ((const int64_t *)values)[i]);
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        return sb_format(arena, "%" PRIu32, ((const uint32_t *)values)[i]);
    case VK_LAYER_SETTING_TYPE_UINT64_EXT:
        return sb_format(arena, "%" PRIu64, ((const uint64_t *)values)[i]);
    case VK_LAYER_SETTING_TYPE_FLOAT32_EXT:
        return sb_format(arena, "%.17g", (double)((const float *)values)[i]);
    case VK_LAYER_SETTING_TYPE_FLOAT64_EXT:
        return sb_format(arena, "%.17g", ((const double *)values)[i]);
    case VK_LAYER_SETTING_TYPE_STRING_EXT:
        return ((const char *const *)values)[i];
    default:
        return "a value of an unknown type";
    }
}

static void read_extension(struct sb_settings *settings, const VkLayerSettingsCreateInfoEXT *info)
{
    for (uint32_t i = 0; i < info->settingCount; i++) {
        const VkLayerSettingEXT *setting = &info->pSettings[i];
        /* The extension asks layers to ignore the keys that they do not know. */
        if (strcmp(setting->pLayerName, SB_LAYER_NAME) != 0 ||
            sb_find_setting(setting->pSettingName) == SB_SETTING_COUNT)
            continue;
        const char **texts = sb_alloc(&settings->arena, setting->valueCount, sizeof *texts);
        for (uint32_t n = 0; n < setting->valueCount; n++) {
            const char *text = value_text(&settings->arena, setting, n);
            texts[n] = text ? text : "";
        }
        sb_offer_values(settings, setting->pSettingName, texts, setting->valueCount,
                        "VK_EXT_layer_settings");
    }
}

/* A log that never appears explains nothing. */
static void warn_of_ignored_variables(struct sb_settings *settings)
{
    for (char *const *entry = sb_os_environment(&settings->arena); *entry; entry++) {
        const char *name = sb_trimmed(&settings->arena, *entry, strcspn(*entry, "="));
        for (int i = 0; i < SB_SETTING_COUNT; i++) {
            const char *key = sb_setting_table[i].key;
            if (sb_os_glob_matches(sb_format(&settings->arena, "VK_*SHADERBREAK_%s", key), name))
                sb_warn_of_setting(settings, "%.80s is ignored: the process is elevated", name);
        }
    }
}

struct loading {
    struct sb_settings *settings;
    const VkInstanceCreateInfo *info;
};

static void load(void *context)
{
    const struct loading *loading = context;
    if (!sb_os_is_elevated()) {
        char *const *environment = sb_os_environment(&loading->settings->arena);
        char *const *properties = sb_os_properties(&loading->settings->arena);
        read_variables(loading->settings, environment, "VK_SHADERBREAK_");
        read_variables(loading->settings, environment, "VK_NSDI_SHADERBREAK_");
        read_variables(loading->settings, properties, "debug.vulkan.shaderbreak.");
        read_variables(loading->settings, properties, "debug.vulkan.nsdi_shaderbreak.");
        read_first_file(loading->settings, environment, properties);
    } else if (SB_ON_WINDOWS) {
        read_registered_file(loading->settings);
        warn_of_ignored_variables(loading->settings);
    }
    for (const VkBaseInStructure *link = loading->info->pNext; link; link = link->pNext)
        if (link->sType == VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT)
            read_extension(loading->settings, (const VkLayerSettingsCreateInfoEXT *)link);
    sb_parse_filters(loading->settings);
    sb_finish_settings(loading->settings);
}

bool sb_load_settings(struct sb_settings *settings, const VkInstanceCreateInfo *info)
{
    sb_settings_init(settings);
    return sb_arena_run(&settings->arena, load, &(struct loading){settings, info});
}
