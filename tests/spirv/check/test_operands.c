/* Tries each sort of id in each operand of each instruction. Debug info that the checker would let
 * through to the driver must pass spirv-val. */
#include "spirv/check/checker.h"
#include "tests/spirv/check/pairs.h"

#include <stdio.h>

/* Instructions are of one sort if they differ only in their operands. */
static bool is_last_of_its_sort(const struct sb_module *module, const struct sb_inst *inst)
{
    for (const struct sb_inst *later = inst + 1; later < module->insts.items + module->insts.count;
         later++) {
        bool has_type = inst->length > 2 && inst->words[2] == inst->id;
        if (later->op == inst->op && (!has_type || later->words[1] == inst->words[1]) &&
            sb_spec_of(module, later) == sb_spec_of(module, inst))
            return false;
    }
    return true;
}

/* A global is repeated after the others, so that it can name any of them. */
static struct blob with_operand(const struct sb_module *module, const struct sb_inst *inst,
                                size_t word, uint32_t id)
{
    struct sb_builder b;
    sb_builder_init(&b, &arena, module);
    uint32_t *words = sb_copy(&arena, inst->words, inst->length, sizeof *words);
    words[word] = id;
    if (sb_spec_of(module, inst)->in_block) {
        sb_replace(&b, inst);
    } else {
        words[2] = sb_new_id(&b);
        sb_append_to(&b, SB_SECTION_GLOBALS);
    }
    sb_emit(&b, inst->op, words + 1, inst->length - 1U);
    return blob_of(sb_builder_write(&b));
}

struct tally {
    size_t kept, shielded;
    const char *objections;
};

static void try_operand(struct tally *tally, const struct sb_module *module,
                        const struct sb_inst *inst, size_t word)
{
    SB_EACH (named, module->insts) {
        if (!named->id || !is_last_of_its_sort(module, named))
            continue;
        struct blob code = with_operand(module, inst, word, named->id);
        if (sb_has_invalid_debug_info(&checked(code)->findings)) {
            tally->shielded++;
            continue;
        }
        tally->kept++;
        const char *objection = objection_to(code);
        if (objection)
            tally->objections = sb_format(&arena, "%swith %s: %.*s\n", tally->objections,
                                          sb_describe(module, named).text,
                                          (int)strcspn(objection, "\n"), objection);
    }
}

static void try_all(const char *file)
{
    struct pairs pairs = read_pairs(file);
    struct blob code = {0};
    SB_EACH (pair, pairs)
        if (strcmp(pair->message, "every instruction") == 0)
            code = assemble(pair->quiet);
    struct sb_module module = {0};
    REQUIRE(sb_module_parse(&arena, code.data, code.size, &module, &(struct sb_findings){0}));

    struct tally tally = {.objections = ""};
    SB_EACH (inst, module.insts) {
        if (!sb_spec_of(&module, inst) || !is_last_of_its_sort(&module, inst))
            continue;
        enum sb_set set = sb_import_of(&module, inst)->set;
        const struct sb_operand_spec *operand = NULL;
        for (size_t word = SB_FIRST_DEBUG_OPERAND; word < inst->length; word++) {
            operand = sb_next_operand(sb_spec_of(&module, inst), set, operand);
            if (set == SB_SET_SHADER_DEBUG_INFO || operand->kind > SB_LAST_NUMBER_KIND)
                try_operand(&tally, &module, inst, word);
        }
    }
    (void)fputs(tally.objections, stdout);
    assert_int_equal(count_occurrences(tally.objections, "\n"), 0);
    assert_true(tally.kept > 0 && tally.shielded > 0);
}

UNIT_TEST(kept_shader_debug_info_passes_spirv_val)
{
    try_all("shader");
}

UNIT_TEST(kept_opencl_debug_info_passes_spirv_val)
{
    try_all("opencl");
}
