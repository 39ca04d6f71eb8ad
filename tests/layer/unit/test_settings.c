/* Reading settings as people write them, and keeping their three descriptions in step. */
#include "layer/settings/filters.h"
#include "layer/settings/policy.h"
#include "layer/settings/sources.h"
#include "tests/support/unit.h"

#include <json.h>
#include <sys/stat.h>
#include <unistd.h>

static struct sb_settings settings;

static void load_with(const void *instance_next)
{
    sb_arena_free(&settings.arena);
    settings = (struct sb_settings){0};
    setenv("XDG_DATA_HOME", scratch_path("data"), 1);
    REQUIRE(chdir(scratch_path("")) == 0);
    assert_true(sb_load_settings(&settings, &(VkInstanceCreateInfo){.pNext = instance_next}));
    clearenv();
}

static void load(void)
{
    load_with(NULL);
}

static void load_bytes(const char *bytes, size_t size)
{
    write_file(scratch_path("settings.txt"), bytes, size);
    setenv("VK_LAYER_SETTINGS_PATH", scratch_path("settings.txt"), 1);
    load();
}

static void load_file(const char *content)
{
    load_bytes(content, strlen(content));
}

static void assert_one_warning(const char *part)
{
    assert_int_equal(settings.warnings.count, 1);
    assert_contains(settings.warnings.items[0], part);
}

UNIT_TEST(lists_of_checks_places_and_frames_read_as_they_are_typed)
{
    load_file("nsdi_shaderbreak.catch =  NaN ,, Div\r\n"
              "nsdi_shaderbreak.frames = 7 , 10 - 12,20- \r\n"
              "nsdi_shaderbreak.ignore = Inf @ me@work/a.frag:3, me@work/a.frag:4\r\n");
    assert_int_equal(settings.warnings.count, 0);
    assert_int_equal(settings.checks, 1U << SB_CATCH_NAN | 1U << SB_CATCH_DIV);
    for (uint64_t frame = 0; frame < 30; frame++)
        assert_int_equal(sb_wants_frame(&settings, frame),
                         frame == 7 || (frame >= 10 && frame <= 12) || frame >= 20);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(settings.ignored.items[i].checks, i ? 0 : 1U << SB_CATCH_INF);
        assert_string_equal(settings.ignored.items[i].place.file, "me@work/a.frag");
    }
}

UNIT_TEST(each_random_item_of_those_lists_is_taken_or_named)
{
    const char *const pieces[] = {
        "nan", "all", "@",      ":",        "-", "0",    "12", "99999999999999999999",
        "()",  "f",   "a.frag", "deadbeef", " ", "\xff", "%s", "+"};
    uint64_t seed = 1;
    size_t refused = 0;
    enum {
        ROUNDS = 1000
    };
    for (int round = 0; round < ROUNDS; round++) {
        const char *item = pieces[next_random(&seed) % 12];
        for (uint32_t count = next_random(&seed) % 5; count; count--)
            item = text("%s%s", item, pieces[next_random(&seed) % COUNT(pieces)]);
        setenv("VK_SHADERBREAK_CATCH", item, 1);
        setenv("VK_SHADERBREAK_IGNORE", item, 1);
        setenv("VK_SHADERBREAK_FRAMES", item, 1);
        load();
        assert_int_equal(settings.warnings.count + !!settings.checks + settings.ignored.count +
                             settings.frames.count,
                         3);
        refused += settings.warnings.count;
    }
    assert_in_range(refused, ROUNDS, 3 * ROUNDS - 1);
}

UNIT_TEST(a_file_reads_the_same_however_it_was_saved)
{
    const char *const files[] = {
        "nsdi_shaderbreak.debugging = app\nnsdi_shaderbreak.log = a b.jsonl\n",
        "nsdi_shaderbreak.debugging = app\r\nnsdi_shaderbreak.log = a b.jsonl\r\n",
        "nsdi_shaderbreak.debugging = app\rnsdi_shaderbreak.log = a b.jsonl",
        "\xef\xbb\xbfnsdi_shaderbreak.debugging=app\n\n\nnsdi_shaderbreak.log=a b.jsonl",
        "\tNSDI_ShaderBreak.Debugging =  APP  # why\n  nsdi_shaderbreak.log = \"a b.jsonl\" \n",
        ("# nsdi_shaderbreak.samples = 9\nkhronos_validation.log = x\nnsdi_shaderbreak.debugging = "
         "off\n"
         "nsdi_shaderbreak.samples =\nnsdi_shaderbreak.debugging = app\nnsdi_shaderbreak.log = a "
         "b.jsonl"),
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        load_file(files[i]);
        assert_int_equal(settings.warnings.count, 0);
        assert_int_equal(sb_setting(&settings, SB_SETTING_DEBUGGING), SB_DEBUGGING_APP);
        assert_int_equal(sb_setting(&settings, SB_SETTING_SAMPLES), 4);
        assert_string_equal(settings.values[SB_SETTING_LOG].text, "a b.jsonl");
    }
}

UNIT_TEST(a_file_that_cannot_be_followed_says_why)
{
    load_file("\r\nnsdi_shaderbreak.sample = 9\n");
    assert_one_warning("settings.txt:2: there is no setting \"sample\"");
    load_file("nsdi_shaderbreak.samples 9\n");
    assert_one_warning("nsdi_shaderbreak.<key> = <value>");
    load_file("shaderbreak.samples = 9\n");
    assert_one_warning("nsdi_shaderbreak.<key> = <value>");
    load_bytes("\xff\xfen\0s\0", 6);
    assert_one_warning("save it as UTF-8");
    load_file(sb_format(&arena, "%2000000s", "#"));
    assert_one_warning("larger than 1 MiB");
    setenv("VK_LAYER_SETTINGS_PATH", "absent.txt", 1);
    load();
    assert_one_warning("absent.txt is not read");
}

UNIT_TEST(warnings_stop_and_the_rest_of_the_file_still_counts)
{
    const char *file = "nsdi_shaderbreak.samples = 9\n";
    for (int i = 0; i < 15; i++)
        file = sb_format(&arena, "nsdi_shaderbreak.odd = 1\nnsdi_shaderbreak.odd\n%s", file);
    load_file(file);
    assert_int_equal(settings.warnings.count, 20);
    assert_int_equal(sb_setting(&settings, SB_SETTING_SAMPLES), 9);
}

UNIT_TEST(the_first_file_found_is_the_one_read)
{
    const char *const folders[] = {"", "named", "data", "data/vulkan", "data/vulkan/settings.d"};
    for (uint32_t i = 0; i < COUNT(folders); i++) {
        mkdir(scratch_path(folders[i]), 0700);
        const char *line = text("nsdi_shaderbreak.samples = %u", 10 + i);
        write_file(scratch_path(text("%s/vk_layer_settings.txt", folders[i])), line, strlen(line));
        if (i)
            setenv("VK_LAYER_SETTINGS_PATH", scratch_path("named"), 1);
        load();
        assert_int_equal(sb_setting(&settings, SB_SETTING_SAMPLES), i == 2 || i == 3 ? 11 : 10 + i);
    }
    for (size_t i = 0; i < COUNT(folders); i++)
        unlink(scratch_path(text("%s/vk_layer_settings.txt", folders[i])));
}

UNIT_TEST(values_are_taken_or_refused_whole)
{
    const char *const bad[] = {"-1", "1025", "4x", "4.5", "4,5", "99999999999999999999999", "0x"};
    for (size_t i = 0; i < COUNT(bad); i++) {
        setenv("VK_SHADERBREAK_SAMPLES", bad[i], 1);
        load();
        assert_one_warning("from 0 to 1024");
        assert_int_equal(sb_setting(&settings, SB_SETTING_SAMPLES), 4);
    }
    setenv("VK_SHADERBREAK_SAMPLES", " 010 ", 1);
    setenv("VK_SHADERBREAK_DEBUGGING", "False", 1);
    setenv("VK_SHADERBREAK_SHADERS", " a:b , ,!c ", 1);
    setenv("VK_SHADERBREAK_ENABLE", "1", 1);
    load();
    assert_int_equal(settings.warnings.count, 0);
    assert_int_equal(sb_setting(&settings, SB_SETTING_SAMPLES), 10);
    assert_int_equal(sb_setting(&settings, SB_SETTING_DEBUGGING), SB_DEBUGGING_OFF);
    assert_int_equal(settings.values[SB_SETTING_SHADERS].list.count, 2);
    assert_string_equal(settings.values[SB_SETTING_SHADERS].list.items[0], "a:b");
    assert_string_equal(settings.values[SB_SETTING_SHADERS].list.items[1], "!c");
}

static const char *items_of(enum sb_setting setting)
{
    const char *all = "";
    SB_EACH (item, settings.values[setting].list)
        all = sb_format(&arena, "%s<%s>", all, *item);
    return all;
}

static void load_strings(const char *key, const char *const *values, uint32_t count)
{
    const VkLayerSettingEXT setting = {SB_LAYER_NAME, key, VK_LAYER_SETTING_TYPE_STRING_EXT, count,
                                       values};
    const VkLayerSettingsCreateInfoEXT list = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                               NULL, 1, &setting};
    load_with(&list);
}

UNIT_TEST(a_list_splits_on_commas_outside_brackets_by_every_route)
{
    static const char *const cases[][2] = {
        {"a:9 if dot(a, b) > 0, b:1", "<a:9 if dot(a, b) > 0><b:1>"},
        {"f(g(1, 2), m[3, 4]),{5, 6},,[a,b]*", "<f(g(1, 2), m[3, 4])><{5, 6}><[a,b]*>"},
        {"C:\\Files (x86)\\a, b", "<C:\\Files (x86)\\a><b>"},
        {"a(1, b", "<a(1><b>"},
        {"a), b(, c", "<a)><b(><c>"},
        {"a:1 if (x, b:2 if (y, z)", "<a:1 if (x><b:2 if (y, z)>"},
        {"*[(]*, *[)]*", "<*[(]*><*[)]*>"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        setenv("VK_SHADERBREAK_BREAK_AT", cases[i][0], 1);
        load();
        assert_string_equal(items_of(SB_SETTING_BREAK_AT), cases[i][1]);
        load_file(text("nsdi_shaderbreak.shaders = %s\r\n", cases[i][0]));
        assert_string_equal(items_of(SB_SETTING_SHADERS), cases[i][1]);
        load_strings("symbols", cases[i], 1);
        assert_string_equal(items_of(SB_SETTING_SYMBOLS), cases[i][1]);
    }
    load_strings("symbols", (const char *const[]){"a(", NULL, "b), c"}, 3);
    assert_string_equal(items_of(SB_SETTING_SYMBOLS), "<a(><b)><c>");
}

UNIT_TEST(a_no_break_space_is_a_space_except_inside_a_name)
{
    load_file("nsdi_shaderbreak.break_at\u00a0=\u00a0a.comp:1\u00a0if\u00a0x,\u00a0b\u00a0c.comp:"
              "2\u00a0\n");
    assert_int_equal(settings.warnings.count, 0);
    assert_string_equal(items_of(SB_SETTING_BREAK_AT), "<a.comp:1 if x><b\u00a0c.comp:2>");
}

UNIT_TEST(splitting_any_text_loses_only_commas)
{
    uint32_t state = 1;
    for (int round = 0; round < 2000; round++) {
        char value[16] = "a";
        for (size_t i = 1; i < sizeof value - 1; i++) {
            state = state * 1664525 + 1013904223;
            value[i] = "()[]{},,a"[(state >> 16) % 9];
        }
        load_strings("symbols", (const char *const[]){value}, 1);
        const char *rest = value;
        SB_EACH (item, settings.values[SB_SETTING_SYMBOLS].list) {
            assert_memory_equal(rest, *item, strlen(*item));
            rest += strlen(*item);
            assert_true(!*rest || *rest == ',');
            rest += strspn(rest, ",");
        }
        assert_string_equal(rest, "");
    }
}

UNIT_TEST(a_timeout_is_in_seconds)
{
    const struct {
        const char *text;
        uint32_t milliseconds;
    } cases[] = {
        {"2", 2000},
        {" 0.25 S", 250},
        {".5", 500},
        {"1.0019", 1001},
        {"40ms", 40},
        {"86400", 86400000},
        {"0", 0},
        {"-1", 0},
        {"1,5", 0},
        {"86400.5", 0},
        {"2 min", 0},
        {".", 0},
        {"18446744073709552", 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        setenv("VK_SHADERBREAK_PAUSE_TIMEOUT", cases[i].text, 1);
        load();
        assert_int_equal(sb_setting(&settings, SB_SETTING_PAUSE_TIMEOUT), cases[i].milliseconds);
        if (cases[i].milliseconds)
            assert_int_equal(settings.warnings.count, 0);
        else
            assert_one_warning("seconds from 0.001 to 86400");
    }
}

UNIT_TEST(a_debugger_needs_a_socket)
{
    setenv("VK_SHADERBREAK_DEBUGGER", "/nowhere", 1);
    load();
    assert_one_warning("needs on_hit=pause");
    setenv("VK_SHADERBREAK_ON_HIT", "pause", 1);
    load();
    assert_int_equal(settings.warnings.count, 0);
}

static const char *string_at(json_object *root, const char *pointer)
{
    json_object *value = NULL;
    return json_pointer_get(root, pointer, &value) ? "(absent)" : json_object_get_string(value);
}

#define MANIFEST BUILD_FOLDER "/share/vulkan/implicit_layer.d/VkLayer_shaderbreak.json"

static bool has_number(const struct sb_setting_definition *setting)
{
    return setting->type == SB_NUMBER && !setting->is_optional;
}

/* As Vulkan Configurator does. */
UNIT_TEST(writing_out_the_manifests_defaults_changes_nothing)
{
    json_object *manifest = json_object_from_file(MANIFEST);
    const char *file = "";
    for (size_t i = 0; i < SB_SETTING_COUNT; i++)
        file = sb_format(&arena, "%snsdi_shaderbreak.%s = %s\n", file,
                         string_at(manifest, text("/layer/features/settings/%zu/key", i)),
                         string_at(manifest, text("/layer/features/settings/%zu/default", i)));
    json_object_put(manifest);
    load();
    const struct sb_settings unset = settings;
    const struct sb_constant_rule rule = sb_constant_rule(&unset);
    load_file(file);
    assert_int_equal(settings.warnings.count, 0);
    assert_true(settings.values[SB_SETTING_SAMPLES].given);
    for (size_t i = 0; i < SB_SETTING_COUNT; i++) {
        assert_int_equal(settings.values[i].number, unset.values[i].number);
        assert_null(settings.values[i].text);
        assert_int_equal(settings.values[i].list.count, 0);
    }
    assert_int_equal(sb_constant_rule(&settings).any_name, rule.any_name);
    load_file("nsdi_shaderbreak.constant_id = 2039");
    assert_int_not_equal(sb_constant_rule(&settings).any_name, rule.any_name);
}

UNIT_TEST(the_manifest_describes_the_table)
{
    json_object *manifest = json_object_from_file(MANIFEST);
    json_object *listed = NULL;
    assert_int_equal(json_pointer_get(manifest, "/layer/features/settings", &listed), 0);
    assert_int_equal(json_object_array_length(listed), SB_SETTING_COUNT);
    for (size_t i = 0; i < SB_SETTING_COUNT; i++) {
        const struct sb_setting_definition *setting = &sb_setting_table[i];
        json_object *entry = json_object_array_get_idx(listed, i);
        assert_string_equal(string_at(entry, "/key"), setting->key);
        assert_int_equal(sb_find_setting(string_at(entry, "/env") + strlen("VK_SHADERBREAK_")), i);
        const char *initial = setting->choices[0] ? setting->choices[0] : "";
        if (setting->type == SB_SWITCH)
            initial = setting->initial ? "true" : "false";
        assert_string_equal(string_at(entry, "/default"),
                            has_number(setting) ? text("%u", setting->initial) : initial);
        for (size_t n = 0; setting->type == SB_KEYWORD && n < COUNT(setting->choices); n++)
            assert_string_equal(string_at(entry, text("/flags/%zu/key", n)),
                                setting->choices[n] ? setting->choices[n] : "(absent)");
    }
    json_object_put(manifest);
}

UNIT_TEST(the_manual_describes_the_table)
{
    struct blob manual = read_file(tree_path("source/docs/settings.md"));
    for (size_t i = 0; i < SB_SETTING_COUNT; i++) {
        const struct sb_setting_definition *setting = &sb_setting_table[i];
        const char *row = text("\n| `%s` | ", setting->key);
        for (size_t n = 0; setting->choices[n]; n++)
            row = text("%s`%s`%s", row, setting->choices[n], setting->choices[n + 1] ? ", " : " |");
        assert_contains(manual.data,
                        has_number(setting) ? text("%s`%u`", row, setting->initial) : row);
    }
    free(manual.data);
}
