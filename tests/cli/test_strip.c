/* `shaderbreak strip`, as a build system runs it. */
#include "spirv/passes/strip.h"
#include "tests/support/tools.h"
#include "tests/support/unit.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORK built("symbols-work")

static bool is_valid(const char *path)
{
    return TOOL(SPIRV_VAL, "--target-env", "vulkan1.3", path) == 0;
}

static bool has_debug_constant(const char *path)
{
    struct blob code = read_file(path);
    struct sb_shader *shader = sb_shader_read(code.data, code.size);
    REQUIRE(shader);
    bool has = sb_has_debug_constant(shader, (struct sb_constant_rule){.spec_id = 2039});
    sb_shader_free(shader);
    free(code.data);
    return has;
}

UNIT_TEST(the_module_loses_its_source_and_the_debug_module_keeps_it)
{
    enter_new_folder();
    assert_int_equal(STRIP(WORK, "out.spv", "new/folder"), 0);
    assert_string_equal(printed, "");
    const char *filed = sb_copy_string(&arena, only_file("new/folder"));
    assert_true(same_files(filed, WORK));
    assert_contains(disassembly(filed), "secret_value");

    const char *shipped = disassembly("out.spv");
    const char *const gone[] = {"secret", "work.comp", "OpName", "OpSource", "OpLine", "DebugLine"};
    for (size_t i = 0; i < COUNT(gone); i++)
        assert_lacks(shipped, gone[i]);
    assert_contains(shipped, "NonSemantic.DebugBreak");
    assert_contains(shipped, "DebugBuildIdentifier");
    assert_int_equal(count_occurrences(shipped, "OpString"), 1);
    assert_string_equal(filed,
                        text("new/folder/v1/%.32s.spv", strstr(shipped, "OpString \"") + 10));
    assert_int_equal(TOOL(SHADERBREAK, "check", "--pedantic", "out.spv"), 0);
    assert_string_equal(printed, "");
}

/* Folders that exist already depend on this value: it is XXH3-128 of no bytes. */
UNIT_TEST(the_identifier_of_format_1_never_changes)
{
    struct sb_digest digest = sb_content_identifier(&(struct sb_module){0});
    assert_string_equal(digest.text, "99aa06d3014798d86001c324468d497f");
}

UNIT_TEST(every_valid_test_shader_strips_to_a_valid_module)
{
    enter_new_folder();
    glob_t found;
    REQUIRE(glob(tree_path("shaders/*.spv"), 0, NULL, &found) == 0);
    size_t stripped = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *input = found.gl_pathv[i];
        if (!is_valid(input))
            continue;
        if (STRIP(input, "out.spv", "symbols") || !is_valid("out.spv"))
            FAIL("%s: %s", input, printed);
        stripped++;
    }
    globfree(&found);
    assert_true(stripped > 100);
}

UNIT_TEST(a_print_keeps_its_format)
{
    enter_new_folder();
    assert_int_equal(STRIP(built("symbols-print"), "out.spv", "symbols"), 0);
    const char *shipped = disassembly("out.spv");
    assert_contains(shipped, "NonSemantic.DebugPrintf");
    assert_contains(shipped, "OpString \"value is %u\"");
    assert_lacks(shipped, "secret");
}

UNIT_TEST(the_constant_is_recognised_exactly_if_it_was_before)
{
    static const struct {
        const char *shader;
        bool ours;
        size_t names;
    } cases[] = {{"symbols-work", true, 0},
                 {"constant-bool-IsDebuggingEnabled-7", true, 1},
                 {"constant-int-IsDebuggingEnabled-7", true, 1},
                 {"constant-bool-Shadows-2039", false, 1}};
    enter_new_folder();
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(STRIP(built(cases[i].shader), "out.spv", "symbols"), 0);
        assert_int_equal(has_debug_constant("out.spv"), cases[i].ours);
        assert_int_equal(count_occurrences(disassembly("out.spv"), "OpName"), cases[i].names);
        assert_lacks(printed, "Shadows");
    }
}

UNIT_TEST(a_module_that_needed_no_extension_still_needs_none)
{
    enter_new_folder();
    assert_int_equal(STRIP(built("plain-opline"), "out.spv", "symbols"), 0);
    assert_lacks(disassembly("out.spv"), "OpExtension");
    assert_lacks(printed, "NonSemantic");
    assert_contains(printed, "OpString \"shaderbreak.build=");
}

UNIT_TEST(stripping_in_place_and_twice_loses_nothing)
{
    const char *const shaders[] = {"symbols-work", "symbols-work-id7", "plain-opline",
                                   "triangle-frag", "constant-bool-Shadows-2039"};
    for (size_t i = 0; i < COUNT(shaders); i++) {
        enter_new_folder();
        copy(built(shaders[i]), "a.spv");
        REQUIRE(chmod("a.spv", 0640) == 0);
        assert_int_equal(STRIP("a.spv", "a.spv", "symbols"), 0);
        assert_false(same_files("a.spv", built(shaders[i])));
        copy("a.spv", "once.spv");
        assert_int_equal(STRIP("a.spv", "a.spv", "symbols"), 0);
        assert_contains(printed, "no debug module was filed");
        assert_true(same_files("a.spv", "once.spv"));
        assert_int_equal(STRIP(built(shaders[i]), "again.spv", "symbols"), 0);
        assert_true(same_files("again.spv", "once.spv"));
        assert_true(same_files(only_file("symbols"), built(shaders[i])));
        struct stat status;
        REQUIRE(stat("a.spv", &status) == 0);
        assert_int_equal(status.st_mode & 0777, 0640);
    }
}

UNIT_TEST(a_debug_module_that_cannot_be_written_leaves_the_input)
{
    enter_new_folder();
    copy(WORK, "a.spv");
    write_file("taken", "", 0);
    assert_int_equal(STRIP("a.spv", "a.spv", "taken"), 2);
    assert_contains(printed, "taken/v1: Not a directory");
    /* Room for the stripped module and the complaint, but not for the debug module. */
    assert_int_equal(TOOL("prlimit", "--fsize=3000", SHADERBREAK, "strip", "a.spv", "-o", "a.spv",
                          "--symbols", "symbols"),
                     2);
    assert_contains(printed, "File too large");
    assert_true(same_files("a.spv", WORK));
    assert_int_equal(count_files("."), 2);
}

UNIT_TEST(an_output_that_cannot_be_written_leaves_the_old_one)
{
    enter_new_folder();
    assert_int_equal(STRIP(WORK, "missing/out.spv", "symbols"), 2);
    assert_contains(printed, "cannot write missing/out.spv");
    assert_int_equal(STRIP(WORK, "symbols", "symbols"), 2);
    assert_contains(printed, "Is a directory");
    copy(WORK, "a.spv");
    assert_int_equal(TOOL("prlimit", "--fsize=500", SHADERBREAK, "strip", "a.spv", "-o", "a.spv",
                          "--symbols", "symbols"),
                     2);
    assert_contains(printed, "cannot write a.spv");
    assert_true(same_files("a.spv", WORK));
    assert_int_equal(count_files("."), 2);
}

UNIT_TEST(a_debug_module_is_never_overwritten)
{
    enter_new_folder();
    assert_int_equal(STRIP(WORK, "out.spv", "symbols"), 0);
    const char *filed = sb_copy_string(&arena, only_file("symbols"));
    REQUIRE(symlink(filed, "link.spv") == 0);
    assert_int_equal(STRIP(filed, filed, "symbols"), 2);
    assert_int_equal(STRIP(WORK, "link.spv", "symbols"), 2);
    assert_contains(printed, "only for debug modules");
    assert_true(same_files(filed, WORK));

    /* A link in the debug module's place is no copy: it would lead to the stripped module. */
    copy(WORK, "a.spv");
    REQUIRE(unlink(filed) == 0 && symlink("../../a.spv", filed) == 0);
    assert_int_equal(STRIP("a.spv", "a.spv", "symbols"), 2);
    assert_contains(printed, "a different file has that name");
    assert_true(same_files("a.spv", WORK));
}

UNIT_TEST(the_compilers_identifier_stays_while_it_is_unique)
{
    enter_new_folder();
    SPLIT("first.spv", IDENTIFIER, .storage_path = "some/where.spv");
    assert_int_equal(STRIP("first.spv", "out.spv", "symbols"), 0);
    assert_contains(disassembly("out.spv"), IDENTIFIER);
    assert_contains(printed, "some/where.spv");

    const struct split others[] = {{IDENTIFIER, .other_line = true},
                                   {OTHER_IDENTIFIER, .possible_duplicates = true},
                                   {.identifier = "../../../not/a/name/for/any/of/our/files"}};
    for (size_t i = 0; i < COUNT(others); i++) {
        write_split("other.spv", others[i]);
        assert_int_equal(STRIP("other.spv", "out.spv", "symbols"), 0);
        assert_lacks(disassembly("out.spv"), others[i].identifier);
        assert_int_equal(count_files("symbols/v1"), i + 2);
    }
    assert_true(same_files("symbols/v1/" IDENTIFIER ".spv", "first.spv"));
}

UNIT_TEST(bad_input_and_bad_usage_write_nothing)
{
    enter_new_folder();
    write_file("text.spv", "#version 450\n", 13);
    assert_int_equal(STRIP("text.spv", "out.spv", "symbols"), 2);
    assert_contains(printed, "not SPIR-V");
    copy(WORK, "cut.spv");
    REQUIRE(truncate("cut.spv", 400) == 0);
    assert_int_equal(STRIP("cut.spv", "out.spv", "symbols"), 1);
    assert_contains(printed, "cut short");
    assert_int_equal(
        STRIP(built("check-case-operands-semantic-use-of-debug-result"), "out.spv", "symbols"), 1);
    assert_contains(printed, "uses the result of a debug instruction");
    assert_int_equal(STRIP("\x1b[2J.spv", "out.spv", "symbols"), 2);
    assert_contains(printed, "cannot read \\x1b[2J.spv");

    assert_int_equal(TOOL(SHADERBREAK, "strip", WORK, "-o", "out.spv"), 2);
    assert_contains(printed, "--symbols");
    assert_int_equal(TOOL(SHADERBREAK, "strip", WORK, "--symbols", "symbols"), 2);
    assert_contains(printed, "with -o");
    assert_int_equal(TOOL(SHADERBREAK, "strip", "-o", "out.spv", "--symbols", "symbols"), 2);
    assert_contains(printed, "one file");
    assert_int_equal(count_files("."), 2);
}
