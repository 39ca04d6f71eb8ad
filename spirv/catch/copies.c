#include "spirv/catch/copies.h"

bool sb_shares_outputs(SpvExecutionModel model)
{
    return model != SpvExecutionModelVertex && model != SpvExecutionModelFragment &&
           model != SpvExecutionModelTessellationEvaluation && model != SpvExecutionModelGeometry;
}

uint32_t sb_pointee_of(const struct sb_module *module, uint32_t pointer)
{
    const struct sb_inst *type = sb_type_of(module, pointer);
    return type && type->op == SpvOpTypePointer ? type->words[3] : 0;
}

bool sb_can_load_again(const struct sb_module *module, struct sb_decorations decorations,
                       SpvExecutionModel model, uint32_t pointer)
{
    struct sb_path path = sb_path_of(module, pointer);
    if (!path.root || path.root->op != SpvOpVariable)
        return false;
    for (uint32_t i = 0, index = 0; i < path.depth; i++)
        if (!sb_constant_u32(module, path.indexes[i], &index))
            return false;
    switch (path.type->words[2]) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassInput:
    case SpvStorageClassPushConstant:
        return true;
    case SpvStorageClassOutput:
        return !sb_shares_outputs(model);
    case SpvStorageClassUniform:
        return sb_is_decorated(decorations, path.type->words[3], SpvDecorationBlock);
    default:
        return false;
    }
}
