#include "spirv/catch/workgroup.h"

#include "spirv/ir/built_ins.h"

struct sb_workgroup sb_workgroup_of(const struct sb_module *module,
                                    const struct sb_entry_point *entry,
                                    const struct sb_constants *constants)
{
    const struct sb_inst *source = sb_workgroup_size_source(module, entry);
    struct sb_workgroup workgroup = {0};
    bool are_ids =
        source && (source->op == SpvOpExecutionModeId || source->op == SpvOpConstantComposite ||
                   source->op == SpvOpSpecConstantComposite);
    for (uint32_t axis = 0; source && axis < SB_WORKGROUP_AXES; axis++) {
        uint32_t size = sb_word(source, 3 + axis);
        if (are_ids ? sb_constant_value(constants, size, &size) : source->op == SpvOpExecutionMode)
            workgroup.sizes[axis] = size;
    }
    return workgroup;
}
