/* Edits of one instruction, in any order. */
#include "spirv/ir/builder.h"
#include "spirv/ir/findings.h"
#include "tests/support/unit.h"

enum edit {
    BEFORE,
    AFTER,
    REPLACE
};

/* The capabilities, as digits, after each edit has added its own number plus one. */
static const char *after_edits(const enum edit *edits, size_t count)
{
    const uint32_t code[] = {SpvMagicNumber,
                             0x10000,
                             0,
                             1,
                             0,
                             2 << 16 | SpvOpCapability,
                             SpvCapabilityLinkage,
                             3 << 16 | SpvOpMemoryModel,
                             0,
                             0};
    struct sb_module module = {0};
    REQUIRE(sb_module_parse(&arena, code, sizeof code, &module, &(struct sb_findings){0}));
    struct sb_builder b;
    sb_builder_init(&b, &arena, &module);
    void (*const moves[])(struct sb_builder *,
                          const struct sb_inst *) = {sb_insert_before, sb_insert_after, sb_replace};
    for (size_t i = 0; i < count; i++) {
        moves[edits[i]](&b, module.insts.items);
        SB_EMIT(&b, SpvOpCapability, edits[i] + 1);
    }
    struct sb_words words = sb_builder_write(&b);
    const char *digits = "";
    for (size_t at = SB_HEADER_WORDS; (words.items[at] & SpvOpCodeMask) == SpvOpCapability; at += 2)
        digits = text("%s%u", digits, words.items[at + 1]);
    return digits;
}

UNIT_TEST(insertions_outlive_a_replacement)
{
    assert_string_equal(after_edits((enum edit[]){AFTER, BEFORE}, 2), "152");
    assert_string_equal(after_edits((enum edit[]){AFTER, BEFORE, REPLACE}, 3), "132");
    assert_string_equal(after_edits((enum edit[]){REPLACE, AFTER, BEFORE}, 3), "132");
}
