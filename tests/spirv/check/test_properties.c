/* What must hold of any module, tried on seeded changes to real ones. */
#include "tests/spirv/check/fuzz.h"
#include "tests/spirv/check/modules.h"
#include "tests/spirv/check/mutate.h"

#define SPARE_WORDS 64

/* SHADERBREAK_TEST_ROUNDS multiplies the rounds, for a longer search. */
static uint64_t rounds(uint64_t usual)
{
    const char *factor = getenv("SHADERBREAK_TEST_ROUNDS");
    return usual * (factor ? strtoull(factor, NULL, 10) : 1);
}

static struct sb_words with_room(struct blob code)
{
    size_t count = code.size / sizeof(uint32_t);
    struct sb_words words = {sb_alloc(&arena, count + SPARE_WORDS, sizeof(uint32_t)), count,
                             count + SPARE_WORDS};
    memcpy(words.items, code.data, code.size);
    return words;
}

UNIT_TEST(parse_then_write_gives_the_same_words)
{
    struct names paths = paths_like(tree_path("shaders/check-*.spv"));
    SB_EACH (path, paths) {
        struct blob code = file_at(*path);
        const struct sb_shader *shader = checked(code);
        REQUIRE(shader->readable);
        struct sb_builder b;
        sb_builder_init(&b, &arena, &shader->module);
        struct blob written = blob_of(sb_builder_write(&b));
        assert_int_equal(written.size, code.size);
        assert_memory_equal(written.data, code.data, code.size);
    }
}

UNIT_TEST(changed_modules_keep_the_promises_of_the_fuzz_target)
{
    struct names paths = paths_like(tree_path("shaders/check-*.spv"));
    uint64_t random = 1;
    size_t readable = 0;
    SB_EACH (path, paths) {
        struct blob code = file_at(*path);
        struct sb_words words = with_room(code);
        for (uint64_t round = 0; round < rounds(24); round++) {
            if (round % 3 == 0) {
                memcpy(words.items, code.data, code.size);
                words.count = code.size / sizeof *words.items;
            }
            words.count = mutate_instruction(words.items, words.count, words.capacity, &random);
            LLVMFuzzerTestOneInput((const uint8_t *)words.items, blob_of(words).size);
            readable += checked(blob_of(words))->readable;
        }
    }
    /* Otherwise little but the parser was tried. */
    assert_true(readable > paths.count * rounds(24) / 4);
}

UNIT_TEST(what_the_fuzzer_found_stays_fixed)
{
    struct names paths = paths_like(tree_path("source/tests/spirv/check/found/*.spvasm"));
    SB_EACH (path, paths) {
        struct blob code = assemble(file_at(*path).data);
        assert_non_null(worst_finding(checked(code)));
        LLVMFuzzerTestOneInput(code.data, code.size);
    }
}

UNIT_TEST(stripping_and_instrumenting_give_valid_modules)
{
    struct names paths = paths_like(tree_path("shaders/check-glslang-*-gVS*.spv"));
    size_t sites = 0;
    SB_EACH (path, paths) {
        const struct sb_shader *shader = checked(file_at(*path));
        size_t sites_before = shader->sites.count;
        struct blob watched = for_driver(shader, true);
        struct blob stripped = without_debug_info(shader);
        assert_accepted(*path, watched);
        assert_accepted(*path, stripped);
        assert_int_equal(checked(watched)->sites.count, 0);
        shader = checked(stripped);
        assert_false(sb_imports_any(&shader->module, SB_DEBUG_INFO_SETS));
        assert_int_equal(shader->sites.count, sites_before);
        sites += sites_before;
    }
    assert_true(sites > 0);
}

static const struct sb_inst *any_instruction(const struct sb_module *module, bool of_debug_info,
                                             uint64_t *random)
{
    for (;;) {
        const struct sb_inst *inst =
            &module->insts.items[next_random(random) % module->insts.count];
        const struct sb_import *import = sb_import_of(module, inst);
        if (of_debug_info ? import && SB_DEBUG_INFO_SETS & 1U << import->set
                          : inst >= sb_section(module, SB_SECTION_GLOBALS).items)
            return inst;
    }
}

/* Moves a debug instruction, repeats it somewhere, or changes its operands. The code that runs
 * stays as it is, so there is always a valid module to be had. */
static struct blob damage_debug_info(const struct sb_module *module, uint64_t *random)
{
    struct sb_builder b;
    sb_builder_init(&b, &arena, module);
    const struct sb_inst *victim = any_instruction(module, true, random);
    const struct sb_inst *other = any_instruction(module, false, random);
    size_t count = victim->length - 1U;
    struct sb_words operands = {sb_copy(&arena, victim->words + 1, count, sizeof(uint32_t)), count,
                                count};
    size_t changeable = victim->length - SB_FIRST_DEBUG_OPERAND;

    uint32_t change = next_random(random) % 8;
    if (change == 0)
        operands.items[1] = sb_new_id(&b);
    else
        sb_replace(&b, victim);
    if (change <= 1 && other != victim) {
        sb_replace(&b, other);
        sb_emit(&b, other->op, other->words + 1, other->length - 1U);
    } else if (change == 0) {
        sb_append_to(&b, SB_SECTION_FUNCTIONS);
    } else if (change == 2 || !changeable) {
        SB_PUSH(&arena, operands, other->id);
    } else if (change == 3) {
        operands.count--;
    } else {
        operands.items[operands.count - 1 - next_random(random) % changeable] = other->id;
    }
    sb_emit(&b, victim->op, operands.items, operands.count);
    return blob_of(sb_builder_write(&b));
}

UNIT_TEST(whatever_befalls_the_debug_info_the_driver_gets_a_valid_module)
{
    static const char *const originals[] = {
        "check-glslang-features-gVS",      "check-glslang-features-gVS-O",
        "check-glslang-textured-gVS-O",    "check-glslang-linked-gVS",
        "check-glslang-cooperative-gVS",   "check-glslang-lit-gVS",
        "check-case-forward-method-cycle", "check-case-layout-opencl-scope-before-variable",
    };
    size_t shielded = 0;
    for (uint64_t seed = 0; seed < rounds(160); seed++) {
        const char *name = originals[seed % COUNT(originals)];
        uint64_t random = seed;
        struct blob damaged = damage_debug_info(&checked(built(name))->module, &random);
        const struct sb_shader *shader = checked(damaged);
        shielded += sb_has_invalid_debug_info(&shader->findings);
        assert_accepted(sb_format(&arena, "%s, seed %u", name, (unsigned)seed),
                        for_driver(shader, true));
    }
    assert_in_range(shielded, 1, rounds(160) - 1);
}
