#include "spirv/catch/workgroup.h"

static struct sb_workgroup read_sizes(const struct sb_constants *constants,
                                      const struct sb_inst *inst, bool are_ids)
{
    struct sb_workgroup workgroup = {0};
    for (uint32_t axis = 0; axis < SB_WORKGROUP_AXES; axis++) {
        uint32_t size = sb_word(inst, 3 + axis);
        if (!are_ids || sb_constant_value(constants, size, &size))
            workgroup.sizes[axis] = size;
    }
    return workgroup;
}

struct sb_workgroup sb_workgroup_of(const struct sb_module *module,
                                    const struct sb_entry_point *entry,
                                    const struct sb_constants *constants)
{
    /* The built-in constant outranks the execution mode. */
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations) {
        if (inst->op != SpvOpDecorate || sb_word(inst, 2) != SpvDecorationBuiltIn ||
            sb_word(inst, 3) != SpvBuiltInWorkgroupSize)
            continue;
        const struct sb_inst *sizes = sb_definition(module, inst->words[1]);
        bool is_composite = sizes && (sizes->op == SpvOpConstantComposite ||
                                      sizes->op == SpvOpSpecConstantComposite);
        return is_composite ? read_sizes(constants, sizes, true) : (struct sb_workgroup){0};
    }
    struct sb_insts modes = sb_section(module, SB_SECTION_EXECUTION_MODES);
    SB_EACH (inst, modes) {
        uint32_t mode = sb_word(inst, 2);
        if (sb_word(inst, 1) == entry->function &&
            (mode == SpvExecutionModeLocalSize || mode == SpvExecutionModeLocalSizeId))
            return read_sizes(constants, inst, mode == SpvExecutionModeLocalSizeId);
    }
    return (struct sb_workgroup){0};
}
