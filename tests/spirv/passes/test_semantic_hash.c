/* The hash that proves a debug module: blind to debug info and to ids, and to nothing else. */
#include "spirv/passes/strip.h"
#include "tests/support/tools.h"
#include "tests/support/unit.h"

static const char *hash_of(const char *path)
{
    struct blob code = read_file(path);
    struct sb_words words = {sb_copy(&arena, code.data, code.size, 1), code.size / 4, 0};
    free(code.data);
    struct sb_module module = sb_reparse(&arena, words);
    struct sb_digest hash = sb_semantic_hash(&arena, &module).code;
    return sb_copy_string(&arena, hash.text);
}

UNIT_TEST(builds_of_one_source_agree_and_an_edit_does_not)
{
    const char *hash = hash_of(built("symbols-work"));
    const char *const same[] = {"opline", "names", "release", "moved"};
    for (size_t i = 0; i < COUNT(same); i++)
        assert_string_equal(hash_of(built(text("symbols-work-%s", same[i]))), hash);
    const char *const different[] = {"edited", "optimized", "id7"};
    for (size_t i = 0; i < COUNT(different); i++)
        assert_string_not_equal(hash_of(built(text("symbols-work-%s", different[i]))), hash);
}

UNIT_TEST(a_release_build_agrees_though_its_variables_come_in_another_order)
{
    assert_string_equal(hash_of(built("symbols-ordered-release")),
                        hash_of(built("symbols-ordered")));
}

UNIT_TEST(other_tools_may_strip_and_renumber)
{
    enter_new_folder();
    const char *const names[] = {"features", "transform", "textured", "linked", "cooperative"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *debug = sb_copy_string(&arena, built(text("check-glslang-%s-g", names[i])));
        MUST(SPIRV_OPT, "--strip-debug", "--compact-ids", debug, "-o", "small.spv");
        assert_false(same_files(debug, "small.spv"));
        assert_string_equal(hash_of("small.spv"), hash_of(debug));
    }
}

static const char original[] = "OpCapability Shader\n"
                               "OpCapability Int64\n"
                               "OpExtension \"SPV_KHR_non_semantic_info\"\n"
                               "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                               "%breaks = OpExtInstImport \"NonSemantic.DebugBreak\"\n"
                               "%prints = OpExtInstImport \"NonSemantic.DebugPrintf\"\n"
                               "OpMemoryModel Logical GLSL450\n"
                               "OpEntryPoint GLCompute %main \"main\" %x %y\n"
                               "OpExecutionMode %main LocalSize 1 1 1\n"
                               "%format = OpString \"x is %u\"\n"
                               "OpName %x \"x\"\n"
                               "OpDecorate %spec SpecId 3\n"
                               "OpDecorate %x DescriptorSet 0\n"
                               "OpDecorate %y DescriptorSet 1\n"
                               "OpDecorate %idle_a Binding 1\n"
                               "OpDecorate %idle_b Binding 2\n"
                               "OpDecorate %wide ArrayStride 8\n"
                               "OpDecorate %narrow ArrayStride 4\n"
                               "%void = OpTypeVoid\n"
                               "%type = OpTypeFunction %void\n"
                               "%uint = OpTypeInt 32 0\n"
                               "%long = OpTypeInt 64 0\n"
                               "%one = OpConstant %uint 1\n"
                               "%two = OpConstant %uint 2\n"
                               "%big = OpConstant %long 7\n"
                               "%spec = OpSpecConstant %uint 9\n"
                               "%sum = OpSpecConstantOp %uint IAdd %spec %one\n"
                               "%wide = OpTypeArray %uint %two\n"
                               "%narrow = OpTypeArray %uint %two\n"
                               "%null = OpConstantNull %wide\n"
                               "%pointer = OpTypePointer Private %uint\n"
                               "%x = OpVariable %pointer Private\n"
                               "%y = OpVariable %pointer Private\n"
                               "%idle_a = OpVariable %pointer Private\n"
                               "%idle_b = OpVariable %pointer Private\n"
                               "%local = OpTypePointer Function %uint\n"
                               "%main = OpFunction %void None %type\n"
                               "%entry = OpLabel\n"
                               "%a = OpVariable %local Function\n"
                               "%b = OpVariable %local Function %one\n"
                               "OpCopyMemory %a %b\n"
                               "%value = OpLoad %uint %x Aligned 4\n"
                               "%least = OpExtInst %uint %glsl UMin %value %two\n"
                               "%part = OpCompositeExtract %uint %null 0\n"
                               "%print = OpExtInst %void %prints 1 %format %value\n"
                               "OpSelectionMerge %end None\n"
                               "OpSwitch %big %end 1 %case 2 %end\n"
                               "%case = OpLabel\n"
                               "%break = OpExtInst %void %breaks 1\n"
                               "OpStore %y %least\n"
                               "OpBranch %end\n"
                               "%end = OpLabel\n"
                               "OpReturn\n"
                               "OpFunctionEnd\n";

static const char *hash_after(const char *from, const char *to)
{
    char *assembly = replaced(original, from, to);
    assemble(assembly, "edited.spv");
    free(assembly);
    return hash_of("edited.spv");
}

UNIT_TEST(every_change_to_what_runs_counts)
{
    static const char *const edits[][2] = {
        {"LocalSize 1", "LocalSize 2"},
        {"\"main\"", "\"other\""},
        {"x is %u", "x is %d"},
        {"%format %value", "%format %least"},
        {"%break = OpExtInst %void %breaks 1\n", ""},
        {"%break = OpExtInst %void %breaks 1\nOpStore %y %least",
         "OpStore %y %least\n%break = OpExtInst %void %breaks 1"},
        {"%x DescriptorSet 0\nOpDecorate %y", "%y DescriptorSet 0\nOpDecorate %x"},
        {"\"main\" %x %y", "\"main\" %x"},
        {"OpCopyMemory %a %b", "OpCopyMemory %b %a"},
        {"OpCopyMemory %a %b", "OpCopyMemory %a %a"},
        {"Function %one", "Function %two"},
        {"OpDecorate %spec", "OpDecorate %a RelaxedPrecision\nOpDecorate %spec"},
        {"Binding 2", "Binding 3"},
        {"ArrayStride 8", "ArrayStride 16"},
        {"SpecId 3", "SpecId 4"},
        {"%uint 9", "%uint 8"},
        {"%long 7", "%long 4294967303"},
        {"IAdd %spec %one", "IAdd %spec %two"},
        {"OpConstantNull %wide", "OpConstantNull %narrow"},
        {"OpLoad %uint %x", "OpLoad %uint %y"},
        {"Aligned 4", "Aligned 8"},
        {"UMin %value %two", "UMin %value %one"},
        {"UMin", "UMax"},
        {"%null 0", "%null 1"},
        {"1 %case 2 %end", "1 %end 2 %case"},
        {"2 %end", "3 %end"},
    };
    enter_new_folder();
    const char *hash = hash_after("", "");
    for (size_t i = 0; i < COUNT(edits); i++)
        if (strcmp(hash_after(edits[i][0], edits[i][1]), hash) == 0)
            FAIL("the hash missed the change from %s to %s", edits[i][0], edits[i][1]);
}

UNIT_TEST(no_other_change_counts)
{
    static const char *const edits[][2] = {
        {"OpName %x \"x\"", "OpName %end \"first\"\nOpName %two \"second\""},
        {"%format =", "%unused = OpString \"text\"\n%format ="},
        {"%one =", "%unused = OpConstant %uint 77\n%one ="},
        {"%one = OpConstant %uint 1\n%two = OpConstant %uint 2",
         "%two = OpConstant %uint 2\n%one = OpConstant %uint 1"},
        {"%x = OpVariable %pointer Private\n%y =", "%y = OpVariable %pointer Private\n%x ="},
        {"\"main\" %x %y", "\"main\" %y %x"},
        {"%a = OpVariable %local Function\n%b = OpVariable %local Function %one",
         "%b = OpVariable %local Function %one\n%a = OpVariable %local Function"},
        {"%a =", "%unused = OpVariable %local Function\n%a ="},
        {"%idle_a = OpVariable %pointer Private\n%idle_b =",
         "%idle_b = OpVariable %pointer Private\n%idle_a ="},
        {"%value =", "OpLine %format 3 4\n%value ="},
    };
    enter_new_folder();
    const char *hash = hash_after("", "");
    for (size_t i = 0; i < COUNT(edits); i++)
        if (strcmp(hash_after(edits[i][0], edits[i][1]), hash) != 0)
            FAIL("the hash changed with %s", edits[i][1]);
}

/* The words of an opcode from the future may be ids, so the same numbers must mean the same. */
UNIT_TEST(an_unknown_instruction_is_compared_by_words_and_by_meaning)
{
    const char *hashes[3];
    enter_new_folder();
    for (size_t i = 0; i < COUNT(hashes); i++) {
        assemble(text("OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
                      "%%uint = OpTypeInt 32 0\n%%operand = OpConstant %%uint %d\n"
                      "!0x0002fff0 %%operand\n",
                      i == 2 ? 6 : 5),
                 "future.spv");
        hashes[i] = hash_of("future.spv");
    }
    assert_string_equal(hashes[0], hashes[1]);
    assert_string_not_equal(hashes[0], hashes[2]);
}
