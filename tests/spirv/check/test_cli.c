/* `shaderbreak check` and `shaderbreak info`, as a user runs them. */
#include "tests/spirv/check/pairs.h"

#include <json.h>
#include <sys/stat.h>
#include <unistd.h>

#define CASE(name) tree_path("shaders/check-case-" name ".spv")
#define VALID CASE("break-with-debug-info")
#define NOTE CASE("operands-declare-parameter")
#define WARNING CASE("version-103")
#define ERROR CASE("operands-line-end-before-start")

/* Runs the command, checks its exit status, and returns stdout and stderr together. */
#define RUN(status, ...) run(status, (const char *[]){SHADERBREAK, __VA_ARGS__, NULL})

static const char *run(int status, const char *const *arguments)
{
    struct blob output;
    int actual = run_program(arguments, &output);
    const char *said = sb_copy_string(&arena, output.data);
    free(output.data);
    if (actual != status)
        FAIL("the exit status is %d, not %d:\n%s", actual, status, said);
    return said;
}

/* A value of the first line by JSON pointer. Strings come unquoted. */
static const char *field(const char *line, const char *pointer)
{
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *root = json_tokener_parse_ex(tokener, line, (int)strcspn(line, "\n"));
    json_tokener_free(tokener);
    json_object *value = NULL;
    if (!root || json_pointer_get(root, pointer, &value))
        FAIL("no %s in %s", pointer, line);
    const char *copy = sb_copy_string(&arena, value ? json_object_get_string(value) : "null");
    json_object_put(root);
    return copy;
}

static const char *place(const char *name, struct blob content)
{
    const char *path = sb_copy_string(&arena, scratch_path(name));
    write_file(path, content.data, content.size);
    return path;
}

static const char *folder(const char *name)
{
    const char *path = sb_copy_string(&arena, scratch_path(name));
    REQUIRE(mkdir(path, 0700) == 0);
    return path;
}

UNIT_TEST(only_an_error_fails_and_notes_need_pedantic)
{
    assert_string_equal(RUN(0, "check", "--pedantic", VALID), "");
    assert_string_equal(RUN(0, "check", NOTE), "");
    assert_contains(RUN(0, "check", NOTE, "--pedantic"), ": note: DebugDeclare");
    assert_contains(RUN(0, "check", WARNING), ": warning: the import");
    const char *said = RUN(1, "check", ERROR, VALID);
    assert_contains(said, text("%s, word ", ERROR));
    assert_contains(said, "): error: DebugLine %");
    assert_int_equal(count_occurrences(said, "\n"), 1);
}

UNIT_TEST(unreadable_input_is_status_2_and_stops_nothing)
{
    const char *said = RUN(2, "check", scratch_path("absent.spv"), ERROR);
    assert_contains(said, "absent.spv: No such file");
    assert_contains(said, "[line-order]");
    assert_contains(RUN(2, "check", "/dev/null"), "it is empty [not-spirv]");
    assert_contains(RUN(2, "info", text("%s/shaders/particles.comp", SOURCE_FOLDER)), "GLSL");
    assert_contains(RUN(2, "info", SHADER_FOLDER), "Is a directory");

    struct blob cut = file_at(VALID);
    cut.size /= 2;
    const char *path = place("cut.spv", cut);
    assert_contains(RUN(1, "check", path), "[malformed]");
    assert_contains(RUN(2, "info", path), "cut short");
    REQUIRE(truncate(path, SB_MAX_MODULE_BYTES + 1) == 0);
    assert_contains(RUN(2, "check", path), "larger than the limit of 256 MiB");
}

UNIT_TEST(bad_usage_is_status_2_and_points_to_the_help)
{
    assert_contains(run(2, (const char *[]){SHADERBREAK, NULL}), "Try 'shaderbreak --help'");
    assert_contains(RUN(2, "chekc"), "there is no command 'chekc'");
    assert_contains(RUN(2, "check"), "Try 'shaderbreak check --help'");
    assert_contains(RUN(2, "check", "--fast", VALID), "there is no option '--fast'");
    assert_contains(RUN(2, "check", "--json", "-xy", VALID), "there is no option '-x'");
    assert_contains(RUN(2, "info", VALID, VALID), "name one file");
    assert_contains(RUN(0, "--help"), "  info ");
    assert_contains(RUN(0, "check", "--help"), "--pedantic");
    assert_contains(RUN(0, "info", "-h"), "Usage: shaderbreak info");
}

UNIT_TEST(a_pipe_is_read_and_a_full_disk_is_told)
{
    const char *large = tree_path("shaders/check-glslang-features-gVS.spv");
    assert_contains(run(0, (const char *[]){"sh", "-c", "cat \"$1\" | \"$0\" info /dev/stdin",
                                            SHADERBREAK, large, NULL}),
                    checked(file_at(large))->hash);
    assert_contains(run(2, (const char *[]){"sh", "-c", "\"$0\" check \"$1\" >/dev/full",
                                            SHADERBREAK, WARNING, NULL}),
                    "cannot write the output");
}

UNIT_TEST(json_is_a_finding_event_on_each_line)
{
    const char *said = RUN(1, "check", "--json", ERROR, WARNING);
    const struct sb_shader *shader = checked(file_at(ERROR));
    const struct sb_finding *finding = shader->findings.list.items;
    assert_int_equal(count_occurrences(said, "\n"), 2);
    assert_string_equal(field(said, "/format"), "1");
    assert_string_equal(field(said, "/event"), "finding");
    assert_string_equal(field(said, "/severity"), "error");
    assert_string_equal(field(said, "/rule"), "line-order");
    assert_string_equal(field(said, "/path"), ERROR);
    assert_string_equal(field(said, "/file"), "a.comp");
    assert_string_equal(field(said, "/shader"), shader->hash);
    assert_string_equal(field(said, "/message"), finding->message);
    assert_string_equal(field(said, "/word"), text("%u", finding->word));
    assert_string_equal(field(strchr(said, '\n') + 1, "/rule"), "version-newer");
}

UNIT_TEST(the_other_byte_order_is_checked_and_hashed_as_it_is)
{
    struct blob code = file_at(ERROR);
    uint32_t *words = code.data;
    for (size_t i = 0; i < code.size / sizeof *words; i++)
        words[i] = __builtin_bswap32(words[i]);
    const char *said = RUN(1, "check", "--json", place("swapped.spv", code));
    assert_string_equal(field(said, "/rule"), "line-order");
    assert_string_equal(field(said, "/shader"), checked(code)->hash);
}

UNIT_TEST(a_folder_is_searched_in_order_for_spv_files_alone)
{
    const char *top = folder("top");
    assert_contains(RUN(2, "check", top), "there is no .spv file");
    folder("top/a.spv");
    place("top/b.spv", file_at(WARNING));
    place("top/a.spv/deep.spv", file_at(WARNING));
    place("top/ignored.bin", file_at(ERROR));
    REQUIRE(mkfifo(scratch_path("top/pipe.spv"), 0600) == 0);
    REQUIRE(symlink(top, scratch_path("top/loop")) == 0);
    REQUIRE(symlink(WARNING, scratch_path("top/link.spv")) == 0);
    const char *said = RUN(0, "check", top);
    assert_int_equal(count_occurrences(said, "\n"), 3);
    const char *deep = strstr(said, "/deep.spv, ");
    assert_contains(deep, "/b.spv, ");
    assert_contains(deep, "/link.spv, ");
    assert_contains(RUN(0, "check", scratch_path("top/loop")), "/loop/b.spv, ");

    REQUIRE(symlink("nowhere", scratch_path("top/dangling.spv")) == 0);
    assert_contains(RUN(2, "check", top), "dangling.spv: No such file");
}

UNIT_TEST(info_tells_versions_compiler_sources_sites_and_the_constant)
{
    const char *path = tree_path("shaders/check-glslang-linked-gVS.spv");
    const char *said = RUN(0, "info", path);
    assert_contains(said, "SPIR-V       1.3\n");
    assert_contains(said, "compiler     glslang");
    assert_contains(said, "import       NonSemantic.Shader.DebugInfo.10");
    assert_contains(said, "entry point  main (compute)\n");
    assert_contains(said, "source       linked.comp (text embedded)\n");
    assert_contains(said, "site         linked.comp:12 in main()\n");
    assert_contains(said, "constant     IsDebuggingEnabled, bool, SpecId 2039, default 0\n");
    assert_lacks(said, "shielded");

    said = RUN(0, "info", "--json", path);
    assert_string_equal(field(said, "/spirv_version"), "1.3");
    assert_string_equal(field(said, "/sites/0/line"), "12");
    assert_string_equal(field(said, "/constants/0/spec_id"), "2039");
    assert_string_equal(field(said, "/shielded"), "false");

    said = RUN(0, "info", ERROR);
    assert_contains(said, "site         none\nconstant     none\n");
    assert_contains(said, "errors 1, warnings 0, notes 0\nshielded ");
    said = RUN(0, "info", "--json", ERROR);
    assert_string_equal(field(said, "/imports/0/version"), "100");
    assert_string_equal(field(said, "/findings/error"), "1");
    assert_string_equal(field(said, "/compiler"), "null");
    assert_string_equal(field(said, "/shielded"), "true");
}

/* An escape sequence, a carriage return, DEL, an 8-bit CSI, a bidi override and a stray byte. */
#define NASTY "\x1b[2J\r\x7f\xc2\x9b\xe2\x80\xae\xff" /* NOLINT(misc-misleading-bidirectional) */

static void assert_harmless(const char *said)
{
    assert_contains(said, "[2J");
    for (; *said; said++)
        if ((*said < ' ' || *said > '~') && *said != '\n' && !strchr("\xef\xbf\xbd", *said))
            FAIL("the byte 0x%02x reaches the terminal", (unsigned char)*said);
}

UNIT_TEST(control_characters_never_reach_the_terminal)
{
    const char *path = place(
        NASTY ".spv",
        variant_of("shader", "@imports %odd = OpExtInstImport \"NonSemantic.Shader.DebugInfo." NASTY
                             "\"\n@imports %brk = OpExtInstImport \"NonSemantic.DebugBreak\"\n"
                             "@strings %nasty = OpString \"" NASTY "\"\n"
                             "@source %src = DebugSource %nasty\n"
                             "@globals %b = DebugBuildIdentifier %nasty %u0\n"
                             "@globals %e = DebugEntryPoint %f_main %unit %nasty %nasty %nasty\n"
                             "@body %l = DebugLine %src %u2 %u1 %u0 %u0\n"
                             "@body %stop = OpExtInst %void %brk 1\n"));
    assert_harmless(RUN(1, "check", path));
    assert_harmless(RUN(1, "check", "--json", path));
    assert_harmless(RUN(0, "info", path));
    assert_harmless(RUN(0, "info", "--json", path));
    assert_harmless(RUN(2, "check", NASTY));
    assert_harmless(RUN(2, NASTY));
}
