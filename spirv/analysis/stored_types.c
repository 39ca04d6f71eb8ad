/* Shapes from SPIR-V's own types and names. */
#include "spirv/analysis/value_type_building.h"

static bool is_like_hlsl(uint32_t language)
{
    return language == SpvSourceLanguageHLSL || language == SpvSourceLanguageSlang;
}

void sb_shapes_init(struct sb_shapes *shapes)
{
    const struct sb_module *module = shapes->module;
    struct sb_insts header = {module->insts.items, module->section_end[SB_SECTION_GLOBALS]};
    SB_EACH (inst, header) {
        if (inst->op == SpvOpSource)
            shapes->spells_like_hlsl |= is_like_hlsl(inst->words[1]);
        else if (sb_debug_op(module, inst) == SB_DEBUG(CompilationUnit))
            shapes->spells_like_hlsl |= is_like_hlsl(sb_debug_number(module, inst, 3));
        else if (inst->op == SpvOpMemberName)
            *SB_MEMO(shapes->scratch, &shapes->member_names, const char *, inst->words[1],
                     inst->words[2]) = sb_literal_string(inst, 3);
    }
}

static struct sb_shape *integer(struct sb_shapes *shapes, const struct sb_inst *type)
{
    uint32_t width = type->words[2];
    struct sb_shape *shape = sb_new_scalar(shapes, type->words[3] ? SB_SIGNED : SB_UNSIGNED, width);
    shape->only_stored =
        width < 32 &&
        !sb_has_capability(shapes->module, width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16);
    return shape;
}

static struct sb_shape *floating(struct sb_shapes *shapes, const struct sb_inst *type)
{
    static const struct {
        uint32_t width, encoding;
        enum sb_scalar scalar;
    } formats[] = {
        {32, SpvFPEncodingMax, SB_FLOAT},
        {64, SpvFPEncodingMax, SB_DOUBLE},
        {16, SpvFPEncodingMax, SB_HALF},
        {16, SpvFPEncodingBFloat16KHR, SB_BFLOAT},
        {8, SpvFPEncodingFloat8E4M3EXT, SB_FLOAT_E4M3},
        {8, SpvFPEncodingFloat8E5M2EXT, SB_FLOAT_E5M2},
    };
    uint32_t encoding = type->length > 3 ? type->words[3] : SpvFPEncodingMax;
    for (size_t i = 0; i < SB_COUNT(formats); i++) {
        if (formats[i].width != type->words[2] || formats[i].encoding != encoding)
            continue;
        struct sb_shape *shape = sb_new_scalar(shapes, formats[i].scalar, formats[i].width);
        shape->only_stored =
            shape->scalar == SB_HALF && !sb_has_capability(shapes->module, SpvCapabilityFloat16);
        return shape;
    }
    return sb_new_opaque(shapes, "float", "its encoding is not known");
}

static struct sb_shape *pointer(struct sb_shapes *shapes, const struct sb_inst *type)
{
    if (type->words[2] != SpvStorageClassPhysicalStorageBuffer)
        return sb_new_opaque(shapes, "pointer", NULL);
    struct sb_shape *shape = sb_new_scalar(shapes, SB_ADDRESS, 64);
    const char *pointee = sb_name(shapes->module, sb_word(type, 3));
    if (pointee)
        shape->name = sb_format(shapes->lasting, "%.200s*", pointee);
    return shape;
}

const char *sb_member_name(struct sb_shapes *shapes, uint32_t type, uint32_t index)
{
    const char *name = *SB_MEMO(shapes->scratch, &shapes->member_names, const char *, type, index);
    return name && *name ? name : NULL;
}

static struct sb_part stored_member(struct sb_shapes *shapes, const void *context, uint32_t index,
                                    struct sb_room room)
{
    const struct sb_inst *type = context;
    const char *name = sb_member_name(shapes, type->id, index);
    return (struct sb_part){name ? name : sb_format(shapes->lasting, "_%u", index),
                            .shape = sb_build_stored(shapes, type->words[2 + index], room)};
}

static const char *handle_name(SpvOp op)
{
    switch (op) {
    case SpvOpTypeImage:
        return "image";
    case SpvOpTypeSampler:
        return "sampler";
    case SpvOpTypeSampledImage:
        return "sampled image";
    case SpvOpTypeAccelerationStructureKHR:
        return "acceleration structure";
    case SpvOpTypeRayQueryKHR:
        return "ray query";
    case SpvOpTypeCooperativeMatrixKHR:
        return "cooperative matrix";
    default:
        return "opaque";
    }
}

static struct sb_shape *build(struct sb_shapes *shapes, const struct sb_inst *type,
                              struct sb_room room)
{
    const char *name = sb_name(shapes->module, type->id);
    uint32_t length = 0;
    switch (type->op) {
    case SpvOpTypeBool:
        return sb_new_scalar(shapes, SB_BOOL, 32);
    case SpvOpTypeInt:
        return integer(shapes, type);
    case SpvOpTypeFloat:
        return floating(shapes, type);
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
        return pointer(shapes, type);
    case SpvOpTypeVector:
        return sb_new_vector(shapes, sb_build_stored(shapes, type->words[2], sb_deeper(room)),
                             type->words[3]);
    case SpvOpTypeVectorIdEXT:
        sb_constant_value(shapes->constants, type->words[3], &length);
        return sb_new_vector(shapes, sb_build_stored(shapes, type->words[2], sb_deeper(room)),
                             length);
    case SpvOpTypeMatrix:
        return sb_new_matrix(shapes, sb_build_stored(shapes, type->words[2], sb_deeper(room)),
                             type->words[3]);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        sb_constant_value(shapes->constants, sb_word(type, 3), &length);
        return sb_new_array(shapes, sb_build_stored(shapes, type->words[2], sb_deeper(room)),
                            length, room);
    case SpvOpTypeStruct:
        return sb_new_struct(shapes, name ? name : "struct", type->length - 2U, room, stored_member,
                             type);
    default:
        return sb_new_opaque(shapes, name ? name : handle_name(type->op), NULL);
    }
}

struct sb_shape *sb_build_stored(struct sb_shapes *shapes, uint32_t type, struct sb_room room)
{
    const struct sb_inst *inst = sb_definition(shapes->module, type);
    struct sb_shape *shape = !inst ? sb_new_opaque(shapes, "?", "its type is not known")
                             : room.depth >= SB_MAX_SHAPE_DEPTH
                                 ? sb_new_opaque(shapes, "?", SB_TOO_DEEP)
                                 : build(shapes, inst, room);
    shape->type = type;
    return shape;
}

const struct sb_shape *sb_stored_shape(struct sb_shapes *shapes, uint32_t type)
{
    const struct sb_shape **made =
        SB_MEMO(shapes->scratch, &shapes->made, const struct sb_shape *, 0, type);
    if (!*made)
        *made = sb_build_stored(shapes, type, (struct sb_room){shapes->limits.leaves, 0});
    return *made;
}
