/* What expressions mean, on the host. The layer's suite holds a shader's code to the same. */
#include "report/values.h"
#include "spirv/expr/evaluate.h"
#include "tests/spirv/expr/random_expressions.h"
#include "tests/support/unit.h"

static struct sb_datum scalar(const char *name, const char *type, struct sb_number number)
{
    return (struct sb_datum){name, SB_FORM_SCALAR, type, .number = number};
}

static struct sb_datum computed(const char *name, const char *expression, struct sb_names names)
{
    const struct sb_expression *tree = NULL;
    assert_null(sb_parse_condition(&arena, expression, &tree));
    struct sb_datum datum = *sb_evaluate(&arena, tree, names).value;
    datum.name = name;
    return datum;
}

static struct sb_names names(void)
{
    static struct sb_datum items[9];
    static const struct sb_data data = {items, COUNT(items)};
    static const struct sb_data *lists[] = {&data, NULL};
    struct sb_names all = {sb_find_in_lists, (void *)lists};
    items[0] = scalar("i", "int", (struct sb_number){SB_SIGNED, 32, (uint32_t)-7});
    items[1] = scalar("tiny", "int8_t", (struct sb_number){SB_SIGNED, 8, 0xfe});
    items[2] = scalar("h", "float16_t", (struct sb_number){SB_HALF, 16, 0x3e00});
    items[3] =
        (struct sb_datum){"unset", SB_FORM_SCALAR, "int", .unavailable = "it has not been set yet"};
    items[4] =
        (struct sb_datum){"lost", SB_FORM_STRUCT, "Body", .unavailable = "it was optimized out"};
    items[5] = computed("frag_coord", "vec4(160.5, 7.5, 0, 1)", all);
    items[6] = computed("list", "ivec3(5, 6, 7)", all);
    items[6].form = SB_FORM_ARRAY;
    items[6].type = "int[9]";
    items[6].cut = 6;
    items[7] = computed("in.var.COLOR", "float2(3, 4)", all);
    items[8] = scalar("old", "int", (struct sb_number){SB_SIGNED, 32, 1});
    items[8].may_be_stale = true;
    return all;
}

static const char *result_of(const char *expression)
{
    const struct sb_expression *tree = NULL;
    const char *fault = sb_parse_condition(&arena, expression, &tree);
    if (fault)
        return fault;
    struct sb_evaluation result = sb_evaluate(&arena, tree, names());
    return result.fault ? result.fault
                        : text("%s %s", result.value->type, sb_datum_text(&arena, result.value));
}

UNIT_TEST(operators_and_functions_give_what_the_languages_do)
{
    static const char *const cases[][2] = {
        {"1 + 2 * 3 << 1 | 1", "int 15"},
        {"6 & 3 ^ 1 | 8", "int 11"},
        {"uint64_t(i + 8) << 40 == 1ul << 40", "bool true"},
        {"010 + 0x010", "int 26"}, /* a leading 0 only pads, as released settings may */
        {"i / 2", "int -3"},
        {"i % 2", "int -1"},
        {"i >> 1", "int -4"},
        {"uint(i) >> 28", "uint 15"},
        {"i + 1u", "uint 4294967290"},
        {"~0x80000000", "uint 2147483647"},
        {"~i", "int 6"},
        {"i / 2.0", "float -3.5"},
        {"tiny * 100", "int -200"},
        {"h * 2", "float 3"},
        {"true ^^ i < 0", "bool false"},
        {"false ? 1 : true ? 2.5 : 3", "float 2.5"},
        {"double(1) / 3", "double 0.3333333333333333"},
        {"(int)-2.9 + (1)", "int -1"},
        {"int64_t(1) << 40", "int64_t 1099511627776"},
        {"vec4(1, ivec2(2, 3), true).wzx", "vec3 (1, 3, 1)"},
        {"float3(2) * float3(1, 2, 3)", "float3 (2, 4, 6)"},
        {"vec2f(1).x.xxx", "vec3<f32> (1, 1, 1)"},
        {"vec2(1, 2) == vec2(1, 3)", "bool false"},
        {"any(vec2(1, 2) == vec2(1, 3))", "bool true"},
        {"!(vec2(1, 2) == vec2(1, 3))", "bool true"},
        {"vec2(1, 2) < 2", "bvec2 (true, false)"},
        {"isnan(vec2(0, 1) / 0)", "bvec2 (true, false)"},
        {"isnan(vec2(0, 1) / 0) && true", "bool true"},
        {"all(isnan(vec2(0, 1) / 0))", "bool false"},
        {"int2(1, 2) > 1 ? 5 : int2(6, 7)", "int2 (6, 5)"},
        {"mat2(1, 2, 3, 4) * vec2(1, 10)", "vec2 (31, 42)"},
        {"vec2(1, 10) * mat2(1, 2, 3, 4)", "vec2 (21, 43)"},
        {"mat2(1, 2, 3, 4) * mat2(0, 1, 2, 0)", "mat2 [(3, 4), (2, 4)]"},
        {"mul(float2x2(1, 2, 3, 4), float2(1, 10))", "float2 (21, 43)"},
        {"float2x2(1, 2, 3, 4) * float2x2(2)", "float2x2 [(2, 4), (6, 8)]"},
        {"mat2(mat3(5))", "mat2 [(5, 0), (0, 5)]"},
        {"transpose(mat2x3(1, 2, 3, 4, 5, 6))", "mat3x2 [(1, 4), (2, 5), (3, 6)]"},
        {"abs(i)", "int 7"},
        {"sign(-0.5)", "float -1"},
        {"min(i, 2.5)", "float -7"},
        {"max(ivec2(1, 9), 4)", "ivec2 (4, 9)"},
        {"clamp(i, -2, 2)", "int -2"},
        {"saturate(h)", "float 1"},
        {"floor(-h)", "float -2"},
        {"ceil(h)", "float 2"},
        {"round(2.5)", "float 2"},
        {"fract(-0.25)", "float 0.75"},
        {"mod(i, 3)", "float 2"},
        {"fmod(i, 3)", "float -1"},
        {"mix(2, 4, 0.25)", "float 2.5"},
        {"mix(ivec2(1), ivec2(2), bvec2(1, 0))", "ivec2 (2, 1)"},
        {"step(1, vec2(0.5, 1))", "vec2 (0, 1)"},
        {"smoothstep(0, 4, 1)", "float 0.15625"},
        {"pow(2, 10)", "float 1024"},
        {"rsqrt(4)", "float 0.5"},
        {"degrees(atan2(1, 0))", "float 90"},
        {"dot(ivec2(1, 2), ivec2(3, 4))", "int 11"},
        {"length(in.var.COLOR)", "float 5"},
        {"distance(vec2(1), vec2(4, 5))", "float 5"},
        {"normalize(vec2(0, 2))", "vec2 (0, 1)"},
        {"cross(vec3(1, 0, 0), vec3(0, 1, 0))", "vec3 (0, 0, 1)"},
        {"reflect(vec2(1, -1), vec2(0, 1))", "vec2 (1, 1)"},
        {"asuint(1.0)", "uint 1065353216"},
        {"bitCount(i)", "int 30"},
        {"findMSB(i)", "int 2"},
        {"findLSB(0)", "int -1"},
        {"countbits(7)", "uint 3"},
        {"list.length()", "int 9"},
        {"list[i + 9]", "int 7"},
        {"pixel(160, 7)", "bool true"},
        {"pixel(160, 8)", "bool false"},
        {"sv_position.y", "float 7.5"},
        {"i < 0 || unset > 0", "bool true"},
        {"i < 0 ? 1 : 1 / 0", "int 1"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        if (strcmp(result_of(cases[i][0]), cases[i][1]) != 0)
            FAIL("%s gives %s", cases[i][0], result_of(cases[i][0]));
}

UNIT_TEST(what_has_no_value_says_why)
{
    static const char *const cases[][2] = {
        {"1 / (i + 7)", "division is undefined"},
        {"1 << i", "shift is out of range"},
        {"uint(-1.5)", "does not fit in its integer"},
        {"int(0.0 / 0)", "does not fit in its integer"},
        {"list[i]", "index is out of range"},
        {"list[-i]", "only the first 3 parts of list"},
        {"unset + 1", "unset is unavailable: it has not been set yet"},
        {"lost.mass", "lost is unavailable: it was optimized out"},
        {"old + 1", "may have hidden a later assignment"},
        {"nope", "nope was not recorded"},
        {"list + 1", "list gives a int[9]"},
        {"h & 1", "& cannot take a float"},
        {"true + 1", "+ cannot take a bool"},
        {"vec2(1) + vec3(1)", "cannot take a vec2 with a vec3"},
        {"vec3(1, 2)", "needs 3 components, and has 2"},
        {"vec2(1, 2, 3)", "too many arguments"},
        {"half(1)", "has no half()"},
        {"vec2(1) > 0 && true", "use any(), all()"},
        {"cross(vec2(1), vec2(1))", "cross() cannot take these arguments"},
        {"sin(double(1))", "cannot take a double"},
        {"min(1)", "min takes 2 arguments"},
        {"shade(1)", "no function shade"},
        {"i ? 1 : 2", "needs one bool"},
        {"true ? 1", "expected : at"},
        {"i == 1 << 40", "a number does not fit in 32 bits"},
        {"i.q", "has no members"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_contains(result_of(cases[i][0]), cases[i][1]);
}

UNIT_TEST(a_condition_with_no_value_is_false_and_a_wrong_one_is_a_fault)
{
    static const struct {
        const char *text;
        bool holds, is_wrong;
    } cases[] = {{"i < 0", true, false},
                 {"isnan(vec2(0, 1) / 0)", true, false},
                 {"!(unset > 0)", false, false},
                 {"lost.mass > 0", false, false},
                 {"i", false, true},
                 {"nope > 0", false, true}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct sb_expression *tree = NULL;
        assert_null(sb_parse_condition(&arena, cases[i].text, &tree));
        struct sb_evaluation result = sb_evaluate_condition(&arena, tree, names());
        assert_int_equal(!result.fault && result.value->number.bits, cases[i].holds);
        assert_int_equal(result.fault && !result.depends_on_values, cases[i].is_wrong);
    }
}

UNIT_TEST(any_splice_of_expressions_gives_a_value_or_a_reason)
{
    uint64_t random = 1;
    const struct sb_data variables = random_variables(&arena, &random);
    const struct sb_data *lists[] = {&variables, NULL};
    size_t values = 0;
    for (int round = 0; round < 4000; round++) {
        struct sb_arena own = {.serves = &arena};
        const char *whole = random_splice(&own, &random);
        const struct sb_expression *tree = NULL;
        if (!sb_parse_condition(&own, whole, &tree)) {
            struct sb_evaluation result =
                sb_evaluate(&own, tree, (struct sb_names){sb_find_in_lists, (void *)lists});
            assert_true(result.fault ? *result.fault : *sb_datum_text(&own, result.value));
            values += !result.fault;
        }
        sb_arena_free(&own);
    }
    assert_true(values > 400);
}
