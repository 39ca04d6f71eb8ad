/* The fuzz targets for conditions and records, on seeded input. */
#include "tests/spirv/variables/fuzz.h"
#include "tests/support/unit.h"

static const char *one_of(uint64_t *random, const char *const *choices, size_t count)
{
    return choices[next_random(random) % count];
}
#define ONE_OF(random, ...)                                                                        \
    one_of(random, (const char *const[]){__VA_ARGS__}, COUNT(((const char *const[]){__VA_ARGS__})))

static const char *number(uint64_t *random, int depth)
{
    if (!depth)
        return ONE_OF(random, "id", "data[centred]", "local_index", "centred", "ratio", "body.at.z",
                      "body.mass[id]", "body.at[centred]", "push.first", "global_id.x", "0", "-1",
                      "3u", "2.5", "1e3", "0x7fffffff");
    const char *left = number(random, depth - 1);
    const char *op = ONE_OF(random, "+", "- -", "*", "/", "%");
    return sb_format(&arena, "(%s %s %s)", left, op,
                     number(random, (int)(next_random(random) % (unsigned)depth)));
}

UNIT_TEST(well_formed_conditions_give_valid_modules)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        uint64_t random = seed;
        const char *condition = number(&random, 2);
        const char *comparison = ONE_OF(&random, "<", "<=", ">", ">=", "==", "!=");
        condition = sb_format(&arena, "%s %s %s", condition, comparison, number(&random, 1));
        condition = sb_format(&arena, "%s %s", condition,
                              ONE_OF(&random, "", "&& !even", "|| isnan(body.at * ratio)",
                                     "== true", "|| body.at.zx != global_id.xy"));
        struct sb_words words = module_with_condition(&arena, condition);
        if (!words.count)
            FAIL("%s was refused", condition);
        assert_valid_spirv(words.items, words.count * sizeof *words.items);
    }
}

UNIT_TEST(any_run_of_tokens_is_taken_or_refused)
{
    uint64_t random = 1;
    for (int round = 0; round < 3000; round++) {
        const char *input = "";
        for (unsigned count = next_random(&random) % 9; count--;)
            input = sb_format(&arena, "%s%s", input,
                              ONE_OF(&random, "id", "body", ".at", ".mass", ".xyzw", ".x", "[", "]",
                                     "(", ")", "even", "1", "-", "!", "<", "==", "&&", "/", ".5",
                                     "e", "isnan(", "true", ":3", " if ", "99999999999", "data",
                                     " show ", ";", ",", "?", ":", "<<", "&", "~", "vec3(", "min(",
                                     "(int)", ".length()", "local_id", "\xff"));
        fuzz_condition((const uint8_t *)input, strlen(input));
    }
}

UNIT_TEST(any_bytes_decode_to_a_safe_report)
{
    uint64_t random = 1;
    for (int round = 0; round < 800; round++) {
        static const char likely[] = "%%%v3lud.-0#fgaxps9\n\x1b\xff\1\0\0\0";
        uint8_t bytes[64];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = round % 2 ? (uint8_t)next_random(&random)
                                 : (uint8_t)likely[next_random(&random) % sizeof likely];
        fuzz_record(bytes, next_random(&random) % sizeof bytes);
    }
}
