/* Formats that do not fit their arguments: what is printed, and what the checker says. */
#include "report/printf.h"
#include "spirv/analysis/shader.h"
#include "tests/support/tools.h"
#include "tests/support/unit.h"

#include <stdlib.h>

/* Its arguments are 1, 2, 3 and so on. */
static const char *counted_out(const char *format, size_t count)
{
    struct sb_data arguments = {sb_alloc(&arena, count, sizeof(struct sb_datum)), count};
    for (size_t i = 0; i < count; i++)
        arguments.items[i] =
            (struct sb_datum){.form = SB_FORM_SCALAR, .number = {SB_SIGNED, 32, i + 1}};
    return sb_format_printf(&arena, format, arguments);
}

UNIT_TEST(what_is_not_understood_shifts_no_later_value)
{
    static const struct {
        const char *format;
        size_t arguments;
        const char *line;
    } cases[] = {
        {"tag %c count %d", 2, "tag <%c: 1> count 2"},
        {"%-8s|%zu|%n|%d", 4, "<%-8s: 1>|<%zu: 2>|<%n: 3>|4"},
        {"%*.*f %d", 4, "<%*.*f: 1, 2, 3> 4"},
        {"%v5d %vd %v3 %d", 4, "<%v5d: 1> <%vd: 2> <%v3: 3> 4"},
        {"%.3 %d", 2, "<%.3: 1> 2"},
        {"%c %d", 1, "<%c: 1> <missing argument>"},
        {"%d %s", 1, "1 %s"},
        {"50%, or %d", 1, "50%, or 1"},
        {"5%-6% of %d", 1, "5%-6% of 1"},
        {"100% sure of %d", 1, "100% sure of 1"},
        {"100% done with %d", 1, "100% done with 1"},
        {"[% d] %d", 2, "[ 1] 2"},
        {"%2$d %1$d", 2, "%2$d %1$d"},
        {"%d%% %d%", 2, "1% 2%"},
        {"", 0, ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(counted_out(cases[i].format, cases[i].arguments), cases[i].line);
}

UNIT_TEST(a_small_integer_keeps_its_width)
{
    static const struct {
        struct sb_number number;
        const char *line;
    } cases[] = {
        {{SB_SIGNED, 8, 0xfffffffe}, "fe FE 376 254 -2"},
        {{SB_SIGNED, 16, 0x8000}, "8000 8000 100000 32768 -32768"},
        {{SB_UNSIGNED, 8, 0xfe}, "fe FE 376 254 254"},
        {{SB_SIGNED, 32, 0xfffffffe}, "fffffffe FFFFFFFE 37777777776 4294967294 -2"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const size_t count = 5;
        struct sb_datum *same = sb_alloc(&arena, count, sizeof *same);
        for (size_t n = 0; n < count; n++)
            same[n] = (struct sb_datum){.form = SB_FORM_SCALAR, .number = cases[i].number};
        assert_string_equal(
            sb_format_printf(&arena, "%x %X %o %u %d", (struct sb_data){same, count}),
            cases[i].line);
    }
}

UNIT_TEST(any_format_leaves_the_first_and_last_values_in_their_places)
{
    static const char letters[] = "%%%%-0# +.*v234519hlzduxfpsc$\n\xff";
    uint32_t state = 1;
    for (int round = 0; round < 20000; round++) {
        char middle[12] = {0};
        for (size_t i = 0; i < (size_t)round % sizeof middle; i++) {
            state = state * 1664525 + 1013904223;
            middle[i] = letters[(state >> 16) % (sizeof letters - 1)];
        }
        /* With enough arguments of some number, the last directive gets the last. */
        const char *format = sb_format(&arena, "%%d|%s|%%d", middle);
        bool fits = false;
        for (size_t count = 2; !fits && count < 2 + sizeof middle; count++) {
            const char *line = counted_out(format, count);
            assert_memory_equal(line, "1|", 2);
            fits = strtoul(strrchr(line, '|') + 1, NULL, 10) == count;
        }
        if (!fits)
            FAIL("%s loses its last value", format);
    }
}

/* The checker's messages about one printf, whose arguments are named as in the module below. */
static const char *verdict_on(const char *format, const char *arguments)
{
    static const char module[] =
        "OpCapability Shader\nOpCapability Int64\nOpCapability Int16\nOpCapability Float64\n"
        "OpCapability PhysicalStorageBufferAddresses\n"
        "OpExtension \"SPV_KHR_non_semantic_info\"\n"
        "%%prints = OpExtInstImport \"NonSemantic.DebugPrintf\"\n"
        "OpMemoryModel PhysicalStorageBuffer64 GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\"\n"
        "%%format = OpString \"%s\"\n"
        "%%void = OpTypeVoid\n%%fn = OpTypeFunction %%void\n"
        "%%B = OpTypeBool\n%%bool = OpUndef %%B\n"
        "%%S = OpTypeInt 16 1\n%%short = OpUndef %%S\n"
        "%%I = OpTypeInt 32 1\n%%int = OpUndef %%I\n"
        "%%L = OpTypeInt 64 0\n%%long = OpUndef %%L\n"
        "%%F = OpTypeFloat 32\n%%float = OpUndef %%F\n"
        "%%D = OpTypeFloat 64\n%%double = OpUndef %%D\n"
        "%%V = OpTypeVector %%F 3\n%%vec3 = OpUndef %%V\n"
        "%%W = OpTypeVector %%I 2\n%%ivec2 = OpUndef %%W\n"
        "%%X = OpTypeVector %%L 2\n%%lvec2 = OpUndef %%X\n"
        "%%M = OpTypeMatrix %%V 3\n%%mat3 = OpUndef %%M\n"
        "%%P = OpTypePointer PhysicalStorageBuffer %%I\n%%address = OpUndef %%P\n"
        "%%main = OpFunction %%void None %%fn\n%%entry = OpLabel\n"
        "%%print = OpExtInst %%void %%prints 1 %%format %s\nOpReturn\nOpFunctionEnd\n";
    assemble(sb_format(&arena, module, format, arguments), "format.spv");
    struct blob code = read_file("format.spv");
    struct sb_shader *shader = sb_shader_read(code.data, code.size);
    free(code.data);
    assert_in_range(shader->findings.list.count, 0, 1);
    const char *message = "";
    SB_EACH (finding, shader->findings.list) {
        assert_int_equal(finding->rule, SB_RULE_PRINTF_FORMAT);
        message = sb_copy_string(&arena, finding->message);
    }
    sb_shader_free(shader);
    return message;
}

UNIT_TEST(each_kind_of_malformed_format_is_named)
{
    static const char *const cases[][3] = {
        {"%d", "", "takes 1 argument and is given 0"},
        {"%d %d", "%int", "takes 2 arguments and is given 1"},
        {"%d", "%int %int", "takes 1 argument and is given 2"},
        {"none", "%int", "takes 0 arguments and is given 1"},
        {"", "", "is empty"},
        {"100% sure", "", "a % that starts no directive"},
        {"100% done", "", "a % that starts no directive"},
        {"100%", "", "a % that starts no directive"},
        {"%\n", "", "a % that starts no directive"},
        {"%c", "%int", "unknown directive %c;"},
        {"%*d", "%int %int", "unknown directive %*d;"},
        {"%1.2l", "%float", "unknown directive %1.2l;"},
        {"%vf", "%vec3", "unknown directive %vf;"},
        {"%v1f", "%float", "unknown directive %v1f;"},
        {"%v5f", "%vec3", "unknown directive %v5f;"},
        {"%v3 f", "%vec3", "unknown directive %v3;"},
        {"%v3\n", "%vec3", "unknown directive %v3;"},
        {"%v3f", "%float", "for a vector of 3, but argument 1 is a scalar"},
        {"%d %f", "%int %vec3", "for a scalar, but argument 2 is a vector of 3"},
        {"%v2f", "%vec3", "for a vector of 2, but argument 1 is a vector of 3"},
        {"%v4f", "%vec3", "for a vector of 4, but argument 1 is a vector of 3"},
        {"%f", "%int", "for a float, but argument 1 is an integer"},
        {"%g", "%bool", "for a float, but argument 1 is a bool"},
        {"%x", "%float", "but argument 1 is a float"},
        {"%v2e", "%ivec2", "for a float, but argument 1 is an integer"},
        {"%v3u", "%vec3", "but argument 1 is a float"},
        {"%u", "%long", "up to 32 bits, but argument 1 is a 64-bit integer"},
        {"%v2x", "%lvec2", "up to 32 bits, but argument 1 is a 64-bit integer"},
        {"%lu", "%int", "for a 64-bit integer, but argument 1 is an integer of up"},
        {"%ul", "%int", "for a 64-bit integer, but argument 1 is an integer of up"},
        {"%v2lx", "%ivec2", "for a 64-bit integer, but argument 1 is an integer of up"},
        {"%lu", "%bool", "for a 64-bit integer, but argument 1 is a bool"},
        {"%p", "%long", "for a device address, but argument 1 is a 64-bit integer"},
        {"%lx", "%address", "but argument 1 is a device address"},
        {"%f", "%mat3", "but argument 1 is no number"},
    };
    enter_new_folder();
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_contains(verdict_on(cases[i][0], cases[i][1]), cases[i][2]);
}

UNIT_TEST(a_format_that_fits_is_left_alone)
{
    static const char *const cases[][2] = {
        {"100%% plain\n", ""},
        {"%d %+5i % d %#x %hu %u", "%int %int %int %short %short %bool"},
        {"%ld %llx %ul %v2lu %v2ul", "%long %long %long %lvec2 %lvec2"},
        {"%f %lf %.17g %A", "%float %double %double %float"},
        {"%1.2v3f %v3.2f %v2d", "%vec3 %vec3 %ivec2"},
        {"%p", "%address"},
    };
    enter_new_folder();
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_string_equal(verdict_on(cases[i][0], cases[i][1]), "");
}
