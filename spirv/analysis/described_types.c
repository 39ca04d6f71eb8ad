/* Shapes from debug types. Their sizes and offsets are not used: glslang writes 0 for all. */
#include "spirv/analysis/value_type_building.h"

#include <string.h>

#define INFO(name) NonSemanticShaderDebugInfo100##name
#define DEBUG_TYPE_VECTOR_ID 109
#define DEBUG_TYPE_COOPERATIVE_MATRIX 110
#define MAX_ALIASES 32
#define MAX_TEMPLATE_PARAMETERS 8
#define FIRST_MEMBER 9
#define FIRST_ENUMERATOR 8

static struct sb_shape *build(struct sb_shapes *shapes, uint32_t id, uint32_t stored,
                              struct sb_room room);

static size_t operand_count(const struct sb_inst *inst)
{
    return inst->length - (size_t)SB_FIRST_DEBUG_OPERAND;
}

static bool has_literals(const struct sb_shapes *shapes, const struct sb_inst *inst)
{
    return sb_import_of(shapes->module, inst)->set == SB_SET_OPENCL_DEBUG_INFO;
}

/* DXC marks the names of opaque types with an @. */
static const char *own_name(const struct sb_shapes *shapes, const struct sb_inst *type,
                            const char *otherwise)
{
    const char *name = sb_debug_string(shapes->module, type, 0);
    return name && *name ? name + (*name == '@') : otherwise;
}

/* Enough of a type to name it, which is all that a pointer or a template needs. */
static const char *name_of(struct sb_shapes *shapes, uint32_t id, struct sb_room room)
{
    const struct sb_inst *type = sb_definition(shapes->module, id);
    if (sb_debug_op(shapes->module, type) == SB_DEBUG(TypeComposite))
        return own_name(shapes, type, "struct");
    /* Deep enough for a matrix, and too shallow for a chain of templates to multiply the work. */
    uint32_t depth = room.depth < SB_MAX_SHAPE_DEPTH - 4 ? SB_MAX_SHAPE_DEPTH - 3 : room.depth + 1;
    return build(shapes, id, 0, (struct sb_room){1, depth})->name;
}

/* A part of a stored struct, array, matrix or vector; 0 for any other type. */
static uint32_t stored_part(const struct sb_shapes *shapes, uint32_t stored, uint32_t index)
{
    const struct sb_inst *type = sb_definition(shapes->module, stored);
    if (type && type->op == SpvOpTypeStruct)
        return sb_word(type, 2 + (size_t)index);
    return type && (type->op == SpvOpTypeArray || type->op == SpvOpTypeMatrix ||
                    type->op == SpvOpTypeVector)
               ? type->words[2]
               : 0;
}

static struct sb_shape *basic(struct sb_shapes *shapes, const struct sb_inst *type, uint32_t stored,
                              struct sb_room room)
{
    uint32_t width = 0;
    sb_constant_value(shapes->constants, sb_debug_operand(type, 1), &width);
    struct sb_shape *shape = NULL;
    switch (sb_debug_number(shapes->module, type, 2)) {
    case INFO(Boolean):
        shape = sb_new_scalar(shapes, SB_BOOL, 32);
        break;
    case INFO(Float): /* the stored type says which encoding */
        shape = sb_new_scalar(shapes,
                              width == 64   ? SB_DOUBLE
                              : width == 32 ? SB_FLOAT
                                            : SB_HALF,
                              width);
        break;
    case INFO(Signed):
    case INFO(SignedChar):
        shape = sb_new_scalar(shapes, SB_SIGNED, width);
        break;
    case INFO(Unsigned):
    case INFO(UnsignedChar):
        shape = sb_new_scalar(shapes, SB_UNSIGNED, width);
        break;
    case INFO(Address):
        shape = sb_new_scalar(shapes, SB_ADDRESS, 64);
        break;
    default:
        shape = sb_build_stored(shapes, stored, room);
    }
    shape->name = own_name(shapes, type, shape->name);
    return shape;
}

static struct sb_shape *enumeration(struct sb_shapes *shapes, const struct sb_inst *type,
                                    uint32_t stored, struct sb_room room)
{
    const struct sb_module *module = shapes->module;
    struct sb_shape *shape = build(shapes, sb_debug_operand(type, 1), stored, sb_deeper(room));
    if (shape->form != SB_FORM_SCALAR)
        shape = sb_new_scalar(shapes, SB_SIGNED, 32);
    shape->name = own_name(shapes, type, "enum");
    shape->enumerators.count = 0;
    for (size_t i = FIRST_ENUMERATOR; i + 1 < operand_count(type); i += 2) {
        uint64_t value = sb_debug_operand(type, i);
        const struct sb_inst *constant = sb_definition_as(module, (uint32_t)value, SpvOpConstant);
        const char *name = sb_debug_string(module, type, i + 1);
        if (constant)
            value = (uint64_t)sb_word(constant, 4) << 32 | constant->words[3];
        if (constant && name)
            SB_PUSH(shapes->lasting, shape->enumerators, (struct sb_enumerator){value, name});
    }
    return shape;
}

static struct sb_shape *array(struct sb_shapes *shapes, const struct sb_inst *type,
                              size_t dimension, uint32_t stored, struct sb_room room)
{
    if (room.depth >= SB_MAX_SHAPE_DEPTH)
        return sb_new_opaque(shapes, "?", SB_TOO_DEEP);
    uint32_t length = 0;
    sb_constant_value(shapes->constants, sb_debug_operand(type, dimension), &length);
    /* Compilers disagree on the order of several dimensions. */
    const struct sb_inst *actual = sb_definition_as(shapes->module, stored, SpvOpTypeArray);
    if (actual && (!length || operand_count(type) > 2))
        sb_constant_value(shapes->constants, actual->words[3], &length);
    uint32_t inner = stored_part(shapes, stored, 0);
    const struct sb_shape *element =
        dimension + 1 < operand_count(type)
            ? array(shapes, type, dimension + 1, inner, sb_deeper(room))
            : build(shapes, sb_debug_operand(type, 0), inner, sb_deeper(room));
    return sb_new_array(shapes, element, length, room);
}

struct members {
    SB_ARRAY(const struct sb_inst *) list; /* base classes, then data members, as they are stored */
    uint32_t stored;
    bool *is_unique;
};

static struct sb_part described_member(struct sb_shapes *shapes, const void *context,
                                       uint32_t index, struct sb_room room)
{
    const struct members *members = context;
    const struct sb_inst *member = members->list.items[index];
    bool is_base = member->words[4] == SB_DEBUG(TypeInheritance);
    uint32_t type = sb_debug_operand(member, is_base ? has_literals(shapes, member) : 1);
    const struct sb_shape *shape =
        build(shapes, type, stored_part(shapes, members->stored, index), room);
    /* glslang 12 describes all members of one type by the last of them. */
    const char *name = is_base ? shape->name : sb_member_name(shapes, members->stored, index);
    if (!name && members->is_unique[index])
        name = own_name(shapes, member, NULL);
    return (struct sb_part){name ? name : sb_format(shapes->lasting, "_%u", index), .shape = shape};
}

static struct sb_shape *composite(struct sb_shapes *shapes, const struct sb_inst *type,
                                  uint32_t stored, struct sb_room room)
{
    const struct sb_module *module = shapes->module;
    const char *name = own_name(shapes, type, "struct");
    if (sb_debug_number(module, type, 1) == INFO(Union))
        return sb_new_opaque(shapes, name, "unions cannot be shown");
    struct members members = {.stored = stored};
    for (int bases = 1; bases >= 0; bases--) {
        for (size_t i = FIRST_MEMBER; i < operand_count(type); i++) {
            const struct sb_inst *member =
                sb_debug_definition(module, sb_debug_operand(type, i),
                                    bases ? SB_DEBUG(TypeInheritance) : SB_DEBUG(TypeMember));
            if (member &&
                (bases || !(sb_debug_number(module, member, 7 + has_literals(shapes, member)) &
                            INFO(FlagStaticMember))))
                SB_PUSH(shapes->scratch, members.list, member);
        }
    }
    /* A struct that is only declared has its members all the same. */
    if (!members.list.count && sb_definition_as(module, stored, SpvOpTypeStruct)) {
        struct sb_shape *shape = sb_build_stored(shapes, stored, room);
        shape->name = name;
        return shape;
    }
    struct sb_memo first_places = {0};
    members.is_unique = sb_alloc(shapes->scratch, members.list.count, sizeof(bool));
    for (size_t i = 0; i < members.list.count; i++) {
        bool **first = SB_MEMO(shapes->scratch, &first_places, bool *, members.list.items[i]->id);
        *first = *first ? *first : &members.is_unique[i];
        **first = *first == &members.is_unique[i];
    }
    return sb_new_struct(shapes, name, (uint32_t)members.list.count, room, described_member,
                         &members);
}

static const char *template_name(struct sb_shapes *shapes, const struct sb_inst *type,
                                 const char *name, struct sb_room room)
{
    if (strchr(name, '<') || operand_count(type) < 2)
        return name;
    for (size_t i = 1; i < operand_count(type) && i <= MAX_TEMPLATE_PARAMETERS; i++) {
        const struct sb_inst *parameter = sb_debug_definition(
            shapes->module, sb_debug_operand(type, i), SB_DEBUG(TypeTemplateParameter));
        uint32_t value = 0;
        const char *argument =
            !parameter ? "..."
            : sb_constant_value(shapes->constants, sb_debug_operand(parameter, 2), &value)
                ? sb_format(shapes->scratch, "%d", (int32_t)value)
                : name_of(shapes, sb_debug_operand(parameter, 1), room);
        name = sb_format(shapes->scratch, "%.400s%s%.200s", name, i == 1 ? "<" : ", ", argument);
    }
    return sb_format(shapes->lasting, "%s>", name);
}

static struct sb_shape *build_plain(struct sb_shapes *shapes, const struct sb_inst *type,
                                    uint32_t stored, struct sb_room room)
{
    uint32_t op = sb_debug_op(shapes->module, type);
    uint32_t base = op == SB_NOT_DEBUG ? 0 : sb_debug_operand(type, 0);
    uint32_t length = 0;
    struct sb_shape *shape = NULL;
    switch (op) {
    case SB_DEBUG(TypeBasic):
        return basic(shapes, type, stored, room);
    case SB_DEBUG(TypeEnum):
        return enumeration(shapes, type, stored, room);
    case SB_DEBUG(TypeArray):
        return array(shapes, type, 1, stored, room);
    case SB_DEBUG(TypeComposite):
        return composite(shapes, type, stored, room);
    case SB_DEBUG(TypePointer):
        shape = sb_new_scalar(shapes, SB_ADDRESS, 64);
        shape->name = sb_format(shapes->lasting, "%.200s*", name_of(shapes, base, room));
        return shape;
    case SB_DEBUG(TypeVector):
    case DEBUG_TYPE_VECTOR_ID:
    case SB_DEBUG(TypeMatrix):
        if (has_literals(shapes, type))
            length = sb_debug_operand(type, 1);
        else
            sb_constant_value(shapes->constants, sb_debug_operand(type, 1), &length);
        shape = build(shapes, base, stored_part(shapes, stored, 0), sb_deeper(room));
        return op == SB_DEBUG(TypeMatrix) ? sb_new_matrix(shapes, shape, length)
                                          : sb_new_vector(shapes, shape, length);
    case DEBUG_TYPE_COOPERATIVE_MATRIX:
        return sb_new_opaque(shapes, "cooperative matrix", NULL);
    default:
        return sb_build_stored(shapes, stored, room);
    }
}

/* The type that this one only renames or refers to, as `this` does; 0 for any other type. */
static uint32_t aliased(const struct sb_shapes *shapes, const struct sb_inst *type, uint32_t stored)
{
    uint32_t op = sb_debug_op(shapes->module, type);
    if (op == SB_DEBUG(Typedef))
        return sb_debug_operand(type, 1);
    bool is_reference =
        op == SB_DEBUG(TypePointer) &&
        !sb_definition_as(shapes->module, stored, SpvOpTypePointer) &&
        sb_debug_number(shapes->module, type, 1) != SpvStorageClassPhysicalStorageBuffer;
    return is_reference || op == SB_DEBUG(TypeQualifier) || op == SB_DEBUG(TypeTemplate)
               ? sb_debug_operand(type, 0)
               : 0;
}

static struct sb_shape *build(struct sb_shapes *shapes, uint32_t id, uint32_t stored,
                              struct sb_room room)
{
    if (room.depth >= SB_MAX_SHAPE_DEPTH)
        return sb_new_opaque(shapes, "?", SB_TOO_DEEP);
    const struct sb_inst *type = sb_definition(shapes->module, id);
    const struct sb_inst *naming = NULL;
    for (int i = 0; i < MAX_ALIASES && (id = aliased(shapes, type, stored)); i++) {
        if (!naming &&
            (type->words[4] == SB_DEBUG(Typedef) || type->words[4] == SB_DEBUG(TypeTemplate)))
            naming = type;
        type = sb_definition(shapes->module, id);
    }
    struct sb_shape *shape = build_plain(shapes, type, stored, room);
    if (naming)
        shape->name = naming->words[4] == SB_DEBUG(Typedef)
                          ? own_name(shapes, naming, shape->name)
                          : template_name(shapes, naming, shape->name, room);
    return shape;
}

const struct sb_shape *sb_described_shape(struct sb_shapes *shapes, uint32_t debug_type,
                                          uint32_t stored_type)
{
    const struct sb_shape **made =
        SB_MEMO(shapes->scratch, &shapes->made, const struct sb_shape *, debug_type, stored_type);
    if (!*made)
        *made = build(shapes, debug_type, stored_type, (struct sb_room){shapes->limits.leaves, 0});
    return *made;
}
