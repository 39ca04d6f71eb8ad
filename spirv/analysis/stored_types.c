/* Value types from SPIR-V's own types and names. */
#include "spirv/analysis/flow.h"
#include "spirv/analysis/value_type_building.h"

struct sb_value_types sb_new_value_types(const struct sb_flow *flow, struct sb_arena *lasting,
                                         struct sb_value_type_limits limits)
{
    const struct sb_module *module = flow->module;
    struct sb_value_types value_types = {flow->arena, lasting,
                                         module,      flow->constants,
                                         limits,      .language = sb_source_language(module)};
    struct sb_insts header = {module->insts.items, module->section_end[SB_SECTION_GLOBALS]};
    SB_EACH (inst, header)
        if (inst->op == SpvOpMemberName)
            *SB_MEMO(flow->arena, &value_types.member_names, const char *, inst->words[1],
                     inst->words[2]) = sb_literal_string(inst, 3);
    return value_types;
}

static struct sb_value_type *integer(struct sb_value_types *value_types, const struct sb_inst *type)
{
    uint32_t width = type->words[2];
    struct sb_value_type *value_type =
        sb_new_scalar(value_types, type->words[3] ? SB_SIGNED : SB_UNSIGNED, width);
    value_type->only_stored =
        width < 32 && !sb_has_capability(value_types->module,
                                         width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16);
    return value_type;
}

static struct sb_value_type *floating(struct sb_value_types *value_types,
                                      const struct sb_inst *type)
{
    static const struct {
        uint32_t width, encoding;
        enum sb_scalar_kind kind;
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
        struct sb_value_type *value_type =
            sb_new_scalar(value_types, formats[i].kind, formats[i].width);
        value_type->only_stored = value_type->kind == SB_HALF &&
                                  !sb_has_capability(value_types->module, SpvCapabilityFloat16);
        return value_type;
    }
    return sb_new_opaque(value_types, "float", "its encoding is not known");
}

static struct sb_value_type *pointer(struct sb_value_types *value_types, const struct sb_inst *type)
{
    if (type->words[2] != SpvStorageClassPhysicalStorageBuffer)
        return sb_new_opaque(value_types, "pointer", NULL);
    struct sb_value_type *value_type = sb_new_scalar(value_types, SB_ADDRESS, 64);
    const char *pointee = sb_name(value_types->module, sb_word(type, 3));
    if (pointee)
        value_type->name = sb_format(value_types->lasting, "%.200s*", pointee);
    return value_type;
}

const char *sb_member_name(struct sb_value_types *value_types, uint32_t type, uint32_t index)
{
    const char *name =
        *SB_MEMO(value_types->scratch, &value_types->member_names, const char *, type, index);
    return name && *name ? name : NULL;
}

static struct sb_part stored_member(struct sb_value_types *value_types, const void *context,
                                    uint32_t index, struct sb_room room)
{
    const struct sb_inst *type = context;
    const char *name = sb_member_name(value_types, type->id, index);
    return (struct sb_part){name ? name : sb_format(value_types->lasting, "_%u", index),
                            .value_type =
                                sb_build_stored(value_types, type->words[2 + index], room)};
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

static struct sb_value_type *build(struct sb_value_types *value_types, const struct sb_inst *type,
                                   struct sb_room room)
{
    const char *name = sb_name(value_types->module, type->id);
    uint32_t length = 0;
    switch (type->op) {
    case SpvOpTypeBool:
        return sb_new_scalar(value_types, SB_BOOL, 32);
    case SpvOpTypeInt:
        return integer(value_types, type);
    case SpvOpTypeFloat:
        return floating(value_types, type);
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
        return pointer(value_types, type);
    case SpvOpTypeVector:
        return sb_new_vector(value_types,
                             sb_build_stored(value_types, type->words[2], sb_deeper(room)),
                             type->words[3]);
    case SpvOpTypeVectorIdEXT:
        sb_constant_value(value_types->constants, type->words[3], &length);
        return sb_new_vector(value_types,
                             sb_build_stored(value_types, type->words[2], sb_deeper(room)), length);
    case SpvOpTypeMatrix:
        return sb_new_matrix(value_types,
                             sb_build_stored(value_types, type->words[2], sb_deeper(room)),
                             type->words[3]);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        sb_constant_value(value_types->constants, sb_word(type, 3), &length);
        return sb_new_array(value_types,
                            sb_build_stored(value_types, type->words[2], sb_deeper(room)), length,
                            room);
    case SpvOpTypeStruct:
        return sb_new_struct(value_types, name ? name : "struct", type->length - 2U, room,
                             stored_member, type);
    default:
        return sb_new_opaque(value_types, name ? name : handle_name(type->op), NULL);
    }
}

struct sb_value_type *sb_build_stored(struct sb_value_types *value_types, uint32_t type,
                                      struct sb_room room)
{
    const struct sb_inst *inst = sb_definition(value_types->module, type);
    struct sb_value_type *value_type =
        !inst ? sb_new_opaque(value_types, "?", "its type is not known")
        : room.depth >= SB_MAX_VALUE_TYPE_DEPTH ? sb_new_opaque(value_types, "?", SB_TOO_DEEP)
                                                : build(value_types, inst, room);
    value_type->type = type;
    return value_type;
}

const struct sb_value_type *sb_stored_value_type(struct sb_value_types *value_types, uint32_t type)
{
    const struct sb_value_type **made =
        SB_MEMO(value_types->scratch, &value_types->made, const struct sb_value_type *, 0, type);
    if (!*made)
        *made =
            sb_build_stored(value_types, type, (struct sb_room){value_types->limits.scalars, 0});
    return *made;
}
