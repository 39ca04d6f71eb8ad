/* The table of debug instructions against Khronos's grammars. */
#include "spirv/debuginfo/debug_table.h"
#include "tests/spirv/check/modules.h"

#include <json.h>
#include <unistd.h>

static const char *string_of(json_object *object, const char *key)
{
    const char *value = json_object_get_string(json_object_object_get(object, key));
    return value ? value : "";
}

/* A letter for each operand: i an id, l a literal; upper case if it may be left out. */
static char letter(bool is_id, bool is_optional)
{
    return "liLI"[is_id + 2 * is_optional];
}

static const char *shape_in_grammar(json_object *instruction)
{
    json_object *operands = json_object_object_get(instruction, "operands");
    const char *shape = "";
    for (size_t i = 0; operands && i < json_object_array_length(operands); i++) {
        json_object *operand = json_object_array_get_idx(operands, i);
        const char *kind = string_of(operand, "kind");
        const char *quantifier = string_of(operand, "quantifier");
        shape = sb_format(&arena, "%s%c%s", shape, letter(strstr(kind, "IdRef"), *quantifier),
                          strstr(kind, "Pair") ? "2"
                          : *quantifier == '*' ? "*"
                                               : "");
    }
    return shape;
}

static const char *shape_in_table(const struct sb_debug_spec *spec, enum sb_set set,
                                  uint32_t version)
{
    const char *shape = "";
    for (const struct sb_operand_spec *operand = sb_next_operand(spec, set, NULL);
         operand && operand->since <= version; operand = sb_next_operand(spec, set, operand)) {
        if (operand->traits & SB_ENDS_PAIR)
            return sb_format(&arena, "%s2", shape);
        bool is_id = set == SB_SET_SHADER_DEBUG_INFO || operand->kind > SB_LAST_NUMBER_KIND;
        shape = sb_format(&arena, "%s%c", shape, letter(is_id, operand->traits & SB_OPTIONAL));
        if (operand->traits & SB_REPEATS)
            return sb_format(&arena, "%s*", shape);
    }
    return shape;
}

static void compare(const char *grammar_name, enum sb_set set)
{
    json_object *grammar =
        json_object_from_file(text("%s/extinst.%s.grammar.json", GRAMMAR_FOLDER, grammar_name));
    REQUIRE(grammar);
    uint32_t version = (uint32_t)json_object_get_int(json_object_object_get(grammar, "version"));
    json_object *instructions = json_object_object_get(grammar, "instructions");
    const char *differences = "";
    for (size_t i = 0; i < json_object_array_length(instructions); i++) {
        json_object *instruction = json_object_array_get_idx(instructions, i);
        const struct sb_debug_spec *spec = sb_debug_spec(
            set, (uint32_t)json_object_get_int(json_object_object_get(instruction, "opcode")));
        REQUIRE(spec && spec->since <= version);
        assert_string_equal(spec->name, string_of(instruction, "opname"));
        const char *ours = shape_in_table(spec, set, version);
        const char *theirs = shape_in_grammar(instruction);
        /* The grammars would let an array have no count at all. */
        if (strcmp(spec->name, "DebugTypeArray") == 0)
            theirs = sb_format(&arena, "i%s", theirs);
        if (strcmp(ours, theirs) != 0)
            differences =
                sb_format(&arena, "%s%s is %s, not %s\n", differences, spec->name, ours, theirs);
    }
    size_t rows = 0;
    for (uint32_t number = 0; number < UINT16_MAX; number++)
        rows += sb_debug_spec(set, number) && sb_debug_spec(set, number)->since <= version;
    assert_int_equal(rows, json_object_array_length(instructions));
    json_object_put(grammar);
    assert_string_equal(differences, "");
}

UNIT_TEST(version_100_matches_its_grammar)
{
    compare("nonsemantic.shader.debuginfo.100", SB_SET_SHADER_DEBUG_INFO);
}

UNIT_TEST(the_newest_version_in_the_headers_matches_its_grammar)
{
    if (access(GRAMMAR_FOLDER "/extinst.nonsemantic.shader.debuginfo.grammar.json", F_OK))
        SKIP("these SPIR-V headers have only version 100 of the debug info");
    compare("nonsemantic.shader.debuginfo", SB_SET_SHADER_DEBUG_INFO);
}

UNIT_TEST(the_older_sets_match_their_grammars)
{
    compare("opencl.debuginfo.100", SB_SET_OPENCL_DEBUG_INFO);
    compare("debuginfo", SB_SET_OLD_DEBUG_INFO);
}
