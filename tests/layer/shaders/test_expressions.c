/* Expressions mean the same in a shader as on the host. Both get the variables of operands.comp. */
#include "base/strings.h"
#include "report/values.h"
#include "spirv/expr/evaluate.h"
#include "tests/spirv/expr/random_expressions.h"
#include "tests/support/layer/fixture.h"

#include <math.h>

#define INVOCATIONS 8
#define INVOCATION_WORDS 32
#define MAX_BREAKPOINT_BYTES 900

static struct sb_arena arena;
static struct sb_data variables[INVOCATIONS];

static const char *stop_place(void)
{
    return sb_copy_string(&arena, place_of("expressions/operands.comp", "// stop"));
}

static void put_words(const struct sb_datum *datum, uint32_t **words)
{
    SB_EACH (part, datum->parts)
        put_words(part, words);
    for (uint32_t bit = 0; bit < datum->number.width; bit += 32)
        *(*words)++ = (uint32_t)(datum->number.bits >> bit);
}

static void run_operands(const char *breakpoints, uint64_t seed)
{
    set("BREAK_AT", breakpoints);
    set("SAMPLES", text("%d", INVOCATIONS));
    set("LOCALS", "false");
    START(.gpu.features =
              &(VkPhysicalDeviceFeatures){.shaderFloat64 = VK_TRUE, .shaderInt64 = VK_TRUE});
    for (size_t i = 0; i < INVOCATIONS; i++) {
        variables[i] = random_variables(&arena, &seed);
        uint32_t *words = gpu.data + i * INVOCATION_WORDS;
        SB_EACH (variable, variables[i])
            put_words(variable, &words);
    }
    run(compute("operands"), INVOCATIONS, 0, 0);
}

static struct sb_names names_of(const struct sb_data *lists[2], size_t invocation)
{
    lists[0] = &variables[invocation];
    lists[1] = NULL;
    return (struct sb_names){sb_find_in_lists, (void *)lists};
}

static const struct sb_expression *parsed(const char *expression)
{
    const struct sb_expression *tree = NULL;
    const char *fault = sb_parse_condition(&arena, expression, &tree);
    if (fault)
        FAIL("%s: %s", expression, fault);
    return tree;
}

/* Vulkan need not keep the sign of a zero. */
static bool is_close(json_object *logged_value, const struct sb_datum *datum, double tolerance)
{
    if (datum->form != SB_FORM_SCALAR) {
        bool all = json_object_is_type(logged_value, json_type_array) &&
                   json_object_array_length(logged_value) == datum->parts.count;
        for (size_t i = 0; all && i < datum->parts.count; i++)
            all = is_close(json_object_array_get_idx(logged_value, i), &datum->parts.items[i],
                           tolerance);
        return all;
    }
    const char *spelled = logged_value ? json_object_get_string(logged_value) : "";
    if (strcmp(spelled, sb_datum_text(&arena, datum)) == 0)
        return true;
    double wanted = sb_as_double(datum->number);
    return sb_is_float(datum->number.kind) && *spelled &&
           fabs(strtod(spelled, NULL) - wanted) <= tolerance * (1 + fabs(wanted));
}

static void compare(json_object *shown, size_t invocation, double tolerance)
{
    const struct sb_data *lists[2];
    const char *expression = json_object_get_string(json_object_object_get(shown, "name"));
    struct sb_evaluation host =
        sb_evaluate(&arena, parsed(expression), names_of(lists, invocation));
    json_object *reason = json_object_object_get(shown, "unavailable");
    bool agree = host.fault
                     ? reason && strcmp(host.fault, json_object_get_string(reason)) == 0
                     : strcmp(host.value->type, at(shown, "/type")) == 0 &&
                           is_close(json_object_object_get(shown, "value"), host.value, tolerance);
    if (!agree)
        FAIL("%s\non the host: %s %s\nwith %s", at(shown, ""), host.fault ? "" : host.value->type,
             host.fault ? host.fault : sb_datum_text(&arena, host.value),
             sb_datum_text(&arena, &(struct sb_datum){.form = SB_FORM_STRUCT,
                                                      .parts = variables[invocation]}));
}

/* Gives how many values were there to compare. */
static size_t compare_shown(const char *const *expressions, size_t count, uint64_t seed,
                            double tolerance)
{
    const char *place = stop_place();
    struct sb_string all = {.arena = &arena};
    for (size_t i = 0, start = 0, taken = 0; i < count; i++, taken++) {
        if (!i || taken == SB_MAX_SHOWN ||
            all.bytes.count - start + strlen(expressions[i]) > MAX_BREAKPOINT_BYTES) {
            start = all.bytes.count;
            taken = 0;
            sb_append(&all, text(",%s show ", place));
        }
        sb_append(&all, text("%s;", expressions[i]));
    }
    run_operands(all.bytes.items, seed);
    json_object *hits = logged("hit");
    size_t compared = 0;
    size_t values = 0;
    for (size_t hit = 0; hit < json_object_array_length(hits); hit++) {
        json_object *samples =
            json_object_object_get(json_object_array_get_idx(hits, hit), "samples");
        for (size_t i = 0; i < json_object_array_length(samples); i++) {
            json_object *sample = json_object_array_get_idx(samples, i);
            json_object *shown = json_object_object_get(sample, "shown");
            for (size_t n = 0; n < json_object_array_length(shown); n++, compared++) {
                compare(json_object_array_get_idx(shown, n),
                        number_at(sample, "/invocation/global_id/0"), tolerance);
                values +=
                    !json_object_object_get(json_object_array_get_idx(shown, n), "unavailable");
            }
        }
    }
    assert_int_equal(compared, count * INVOCATIONS);
    return values;
}

/* SHADERBREAK_TEST_SEEDS asks for more. */
static uint64_t last_seed(void)
{
    const char *seeds = getenv("SHADERBREAK_TEST_SEEDS");
    return seeds ? strtoull(seeds, NULL, 10) : 2;
}

LAYER_TEST(random_expressions_have_the_same_values)
{
    for (uint64_t seed = 1; seed <= last_seed(); seed++) {
        uint64_t random = seed;
        const char *expressions[96];
        for (size_t i = 0; i < COUNT(expressions); i++)
            expressions[i] = random_expression(&arena, &random, false);
        assert_true(compare_shown(expressions, COUNT(expressions), seed, 0) >
                    COUNT(expressions) * INVOCATIONS / 2);
        sb_arena_free(&arena);
    }
}

LAYER_TEST(the_functions_that_a_device_may_round_come_close)
{
    static const char *const expressions[] = {
        "sin(fract(v / 7) * 6)",
        "cos(i % 3)",
        "tan(i % 2)",
        "asin(i % 8 / 8.0)",
        "acos(u % 8 / 8.0)",
        "atan(i)",
        "atan(i, 3)",
        "atan2(2, iv)",

        "exp(i % 5)",
        "exp2(iv % 9)",
        "log(u + 1.0)",
        "log2(uv + 0.5)",
        "pow(u % 9 + 1, i % 4)",
    };
    assert_int_equal(compare_shown(expressions, COUNT(expressions), 1, 1e-3),
                     COUNT(expressions) * INVOCATIONS);
    sb_arena_free(&arena);
}

LAYER_TEST(random_conditions_choose_the_same_invocations)
{
    for (uint64_t seed = 1; seed <= last_seed() / 2; seed++) {
        const char *place = stop_place();
        uint64_t random = seed;
        const char *conditions[24];
        const char *all = "";
        for (size_t i = 0; i < COUNT(conditions); i++) {
            conditions[i] = sb_format(&arena, "%s%*s", random_expression(&arena, &random, true),
                                      (int)i + 7, "&& true");
            all = sb_format(&arena, "%s,%s if %s", all, place, conditions[i]);
        }
        run_operands(all, seed);
        json_object *hits = logged("hit");
        size_t next = 0;
        for (size_t i = 0; i < COUNT(conditions); i++) {
            uint64_t count = 0;
            for (size_t invocation = 0; invocation < INVOCATIONS; invocation++) {
                const struct sb_data *lists[2];
                struct sb_evaluation host = sb_evaluate_condition(&arena, parsed(conditions[i]),
                                                                  names_of(lists, invocation));
                if (host.fault && !host.depends_on_values)
                    FAIL("%s: %s", conditions[i], host.fault);
                count += !host.fault && host.value->number.bits;
            }
            if (!count)
                continue;
            assert_json(hits, text("/%zu/breakpoint", next),
                        text("%s if %s", place, conditions[i]));
            assert_int_equal(number_at(hits, text("/%zu/count", next++)), count);
            /* A hint is never wrong. */
            assert_lacks(at(logged("breakpoint"), ""), conditions[i]);
        }
        assert_length(hits, next);
        assert_true(next > COUNT(conditions) / 4);
        sb_arena_free(&arena);
    }
}

LAYER_TEST(a_wrong_expression_is_named_and_costs_neither_the_hit_nor_the_others)
{
    run_operands(text("%s if global_id.x == 0 show nope + 1; v.w; list", stop_place()), 1);
    assert_contains(inbox.messages[0].text, "cannot show nope + 1: there is no nope here");
    assert_contains(inbox.messages[1].text, "cannot show v.w: a vector of 3 components has no .w");
    assert_contains(listed_in(inbox.messages[2].text, "shown", "nope + 1"),
                    "<unavailable: there is no nope");
    assert_string_equal(listed_in(inbox.messages[2].text, "shown", "list"),
                        sb_datum_text(&arena, &variables->items[2]));
    sb_arena_free(&arena);
}
