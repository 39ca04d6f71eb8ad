/* The layer's Android code, on this machine, over a fake of the properties and of logcat. */
#include "layer/settings/sources.h"
#include "os/os.h"
#include "tests/support/unit.h"

#include <dlfcn.h>
#include <json.h>
#include <stdio.h>

/* The library stays loaded after it is closed. */
static PFN_vkVoidFunction exported(const char *name)
{
    void *library = dlopen(ANDROID_LAYER, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library);
    PFN_vkVoidFunction function = NULL;
    *(void **)&function = dlsym(library, name);
    dlclose(library);
    REQUIRE(function);
    return function;
}
#define CALL(name, ...) ((PFN_##name)exported(#name))(__VA_ARGS__)

static const char *in_manifest(const char *pointer)
{
    json_object *manifest = json_object_from_file(MANIFEST);
    json_object *found = NULL;
    bool absent = json_pointer_get(manifest, pointer, &found);
    const char *value = text("%s", absent ? "absent" : json_object_get_string(found));
    json_object_put(manifest);
    return value;
}

UNIT_TEST(instance_and_device_list_the_manifests_layer_byte_for_byte)
{
    VkLayerProperties of_instance[2];
    VkLayerProperties of_device[2];
    memset(of_instance, 1, sizeof of_instance);
    memset(of_device, 2, sizeof of_device);
    uint32_t count = 0;
    REQUIRE(CALL(vkEnumerateInstanceLayerProperties, &count, of_instance) == VK_INCOMPLETE);
    REQUIRE(count == 0 && of_instance->layerName[0] == 1);
    REQUIRE(CALL(vkEnumerateInstanceLayerProperties, &count, NULL) == VK_SUCCESS && count == 1);
    REQUIRE(CALL(vkEnumerateInstanceLayerProperties, &count, of_instance) == VK_SUCCESS);
    count = 2;
    REQUIRE(CALL(vkEnumerateDeviceLayerProperties, NULL, &count, of_device) == VK_SUCCESS);
    assert_int_equal(count, 1);
    assert_memory_equal(of_instance, of_device, sizeof *of_device);
    assert_string_equal(of_device->layerName, in_manifest("/layer/name"));
    assert_string_equal(of_device->description, in_manifest("/layer/description"));
}

static void assert_only_extension(const char *kind, const VkExtensionProperties *extension)
{
    assert_string_equal(extension->extensionName, in_manifest(text("/layer/%s/0/name", kind)));
    const char *version = in_manifest(text("/layer/%s/0/spec_version", kind));
    assert_string_equal(text("%u", extension->specVersion), version);
    assert_string_equal(in_manifest(text("/layer/%s/1", kind)), "absent");
}

UNIT_TEST(extensions_are_the_manifests_and_only_under_our_name)
{
    VkExtensionProperties found;
    uint32_t count = 1;
    REQUIRE(!CALL(vkEnumerateInstanceExtensionProperties, SB_LAYER_NAME, &count, &found));
    assert_only_extension("instance_extensions", &found);
    REQUIRE(!CALL(vkEnumerateDeviceExtensionProperties, NULL, SB_LAYER_NAME, &count, &found));
    assert_only_extension("device_extensions", &found);
    REQUIRE(CALL(vkEnumerateInstanceExtensionProperties, NULL, &count, NULL) ==
            VK_ERROR_LAYER_NOT_PRESENT);
    REQUIRE(CALL(vkEnumerateDeviceExtensionProperties, NULL, "VK_LAYER_other", &count, NULL) ==
            VK_ERROR_LAYER_NOT_PRESENT);
}

static struct sb_settings settings_from(const char *properties)
{
    struct sb_settings settings = {0};
    setenv("FAKE_PROPERTIES", properties, 1);
    REQUIRE(sb_load_settings(&settings, &(VkInstanceCreateInfo){0}));
    return settings;
}

UNIT_TEST(properties_are_settings_and_those_of_others_are_not)
{
    struct sb_settings settings =
        settings_from("debug.vulkan.nsdi_shaderbreak.samples=7 debug.vulkan.shaderbreak.samples=9 "
                      "debug.vulkan.nsdi_shaderbreak.hang_ms=5 debug.vulkan.printf_lines=3 "
                      "debug.vulkan.layers=other ro.shaderbreak.locals=0");
    assert_int_equal(sb_setting(&settings, SB_SETTING_SAMPLES), 9);
    assert_int_equal(sb_setting(&settings, SB_SETTING_HANG_MS), 5);
    assert_int_equal(sb_setting(&settings, SB_SETTING_PRINTF_LINES), 1024);
    assert_int_equal(sb_setting(&settings, SB_SETTING_LOCALS), SB_LOCALS_TRUE);
    assert_int_equal(settings.warnings.count, 0);
    sb_arena_free(&settings.arena);
}

UNIT_TEST(a_property_names_the_settings_file)
{
    static const char line[] = "nsdi_shaderbreak.samples = 6\n";
    write_file(scratch_path("mine.txt"), line, strlen(line));
    struct sb_settings settings = settings_from(
        text("debug.vulkan.khronos_profiles.settings_path=%s", scratch_path("mine.txt")));
    assert_int_equal(sb_setting(&settings, SB_SETTING_SAMPLES), 6);
    sb_arena_free(&settings.arena);
}

UNIT_TEST(a_wrong_property_is_named)
{
    struct sb_settings settings =
        settings_from("debug.vulkan.shaderbreak.smaples=9 debug.vulkan.shaderbreak.check=loud");
    REQUIRE(settings.warnings.count == 2);
    assert_contains(settings.warnings.items[0], "debug.vulkan.shaderbreak.smaples: there is no");
    assert_contains(settings.warnings.items[1], "debug.vulkan.shaderbreak.check: \"loud\"");
    sb_arena_free(&settings.arena);
}

static void assert_logged(const char *message, const char *first, const char *second)
{
    const char *path = scratch_path("logcat");
    write_file(path, "", 0);
    setenv("FAKE_LOGCAT", path, 1);
    sb_os_print(message);
    struct blob logcat = read_file(path);
    const char *logged = sb_copy_string(&arena, logcat.data);
    free(logcat.data);
    const char *rest = second ? sb_format(&arena, "<5 shaderbreak %s>", second) : "";
    assert_string_equal(logged, sb_format(&arena, "<5 shaderbreak %s>%s", first, rest));
}

UNIT_TEST(a_message_is_one_entry_of_logcat)
{
    assert_logged("100%s\n  two\n", "100%s\n  two", NULL);
}

UNIT_TEST(a_long_message_is_split_between_lines_or_characters)
{
    const char *line = sb_format(&arena, "%03998d", 1);
    assert_logged(sb_format(&arena, "%s\n%s\n", line, line), line, line);
    const char *euro = sb_format(&arena, "\xe2\x82\xac%0200d", 2);
    assert_logged(sb_format(&arena, "%s%s\n", line, euro), line, euro);
}
