/* Where a hit's position and source line come from, and the GLSL header under both compilers. */
#include "tests/support/layer/fixture.h"

#include <stdio.h>

#define SOURCE "   12 |     DebugAssert(value != 0xbad);\n"

static const char *hit_text(const char *shader)
{
    START(0);
    run_assert(shader);
    return only_message("hit")->text;
}

LAYER_TEST(debug_info_and_op_line_give_the_same_place_and_text)
{
    const char *const shaders[] = {"assert", "assert-old", "assert-opline", "assert-optimized"};
    for (size_t i = 0; i < COUNT(shaders); i++) {
        const char *said = hit_text(shaders[i]);
        assert_contains(said, "assert.comp:12: DebugBreak in scramble(), hit 1 time\n" SOURCE);
        assert_lacks(said, "disk");
    }
}

LAYER_TEST(without_lines_the_function_and_the_offset_stand_in)
{
    const char *said = hit_text("assert-names");
    json_object *hits = logged("hit");
    assert_json(hits, "/0/file", "null");
    assert_json(hits, "/0/line", "null");
    assert_json(hits, "/0/source", "null");
    assert_contains(said, text("shader %s, word %s: DebugBreak in scramble()",
                               at(hits, "/0/shader"), at(hits, "/0/word")));
    struct blob code = load_shader("assert-names");
    const uint32_t ext_inst_of_five_words = 5 << 16 | 12;
    assert_int_equal(((uint32_t *)code.data)[strtoul(at(hits, "/0/word"), NULL, 10)],
                     ext_inst_of_five_words);
    free(code.data);
    assert_contains(hit_text("assert-stripped"), ": DebugBreak in %");
}

LAYER_TEST(without_embedded_text_the_file_is_read_from_the_compilers_folder)
{
    /* Compiled now, since the module names the folder. */
    const char *script =
        "cd \"$1/tests/shaders\" && \"$2\" --quiet -V -gV -I../../shaders assert.comp -o \"$3\"";
    assert_int_equal(run_program(NAMES("sh", "-c", script, "sh", SOURCE_FOLDER, GLSLANG,
                                       scratch_path("no-text.spv")),
                                 NULL),
                     0);
    START(0);
    struct blob code = read_file(scratch_path("no-text.spv"));
    gpu.data[0] = BAD;
    run(compute_from(code), 1, 0, 0);
    free(code.data);
    const char *said = only_message("hit")->text;
    assert_contains(said, SOURCE);
    assert_contains(said, "from the file on disk");
    assert_json(logged("hit"), "/0/source_from_disk", "true");
}

LAYER_TEST(or_else_from_the_working_directory)
{
    START(0);
    run(compute("version"), 1, 0, 0);
    assert_lacks(only_message("hit")->text, " | ");

    static const char source[] = "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\nseven \x1b[2J\xff\r\n";
    write_file("version.comp", source, strlen(source));
    START(0);
    run(compute("version"), 1, 0, 0);
    assert_int_equal(remove("version.comp"), 0);
    assert_contains(only_message("hit")->text, "    7 | seven \\x1b[2J\xef\xbf\xbd\n");
    assert_json(logged("hit"), "/0/source", "seven \x1b[2J\xef\xbf\xbd");
}

LAYER_TEST(includes_and_line_directives_show_the_right_text)
{
    const char *const shaders[] = {"lines", "lines-old", "lines-opline"};
    for (size_t i = 0; i < COUNT(shaders); i++) {
        START(0);
        run(compute(shaders[i]), 1, 0, 0);
        assert_int_equal(inbox.count, 2);
        assert_contains(inbox.messages[0].text, "lines.comp:500: DebugBreak in main(), hit 1 time\n"
                                                "  500 |     DebugBreak(); // renumbered\n");
        assert_contains(inbox.messages[1].text,
                        "included.glsl:3: DebugBreak in from_include(), hit 1 time\n"
                        "    3 |     DebugBreak(); // in the included file\n");
    }
}

LAYER_TEST(the_header_evaluates_an_assert_once_and_names_the_callers_line)
{
    const char *const shaders[] = {"header", "header-old"};
    for (size_t i = 0; i < COUNT(shaders); i++) {
        START(0);
        run(compute(shaders[i]), 1, 1, 0);
        assert_int_equal(inbox.count, 2);
        assert_contains(inbox.messages[0].text, place_of("header.comp", "DebugAssert"));
        assert_contains(inbox.messages[1].text, place_of("header.comp", "// always"));
        assert_memory_equal(gpu.data, ((uint32_t[]){1, 0, 1}), 12);
    }
}

LAYER_TEST(the_header_does_nothing_without_the_layer)
{
    START(.activation = NOT_AT_ALL, .gpu.api_version = VK_API_VERSION_1_3);
    VkPipeline pipeline = compute("header-opline");
    run(pipeline, 1, 1, 0);
    assert_memory_equal(gpu.data, ((uint32_t[]){0, 0, 0}), 12);
    run(pipeline, 1, 0, 0);
    assert_int_equal(gpu.data[1], 5);
}

LAYER_TEST(the_header_can_be_compiled_out)
{
    const char *const shaders[] = {"header-disabled", "header-disabled-old"};
    for (size_t i = 0; i < COUNT(shaders); i++) {
        START(0);
        run(compute(shaders[i]), 1, 1, 0);
        assert_memory_equal(gpu.data, ((uint32_t[]){0, 0, 0}), 12);
        assert_length(logged("shader"), 0);
    }
}
