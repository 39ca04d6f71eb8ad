/* Value types from debug types. Their sizes and offsets are not used: glslang writes 0 for all. */
#include "spirv/analysis/value_type_building.h"

#include <string.h>

#define INFO(name) NonSemanticShaderDebugInfo100##name
#define DEBUG_TYPE_VECTOR_ID 109
#define DEBUG_TYPE_COOPERATIVE_MATRIX 110
#define MAX_ALIASES 32
#define MAX_TEMPLATE_PARAMETERS 8
#define FIRST_MEMBER 9
#define FIRST_ENUMERATOR 8

static struct sb_value_type *build(struct sb_value_types *value_types, uint32_t id, uint32_t stored,
                                   struct sb_room room);

static size_t operand_count(const struct sb_inst *inst)
{
    return inst->length - (size_t)SB_FIRST_DEBUG_OPERAND;
}

static bool has_literals(const struct sb_value_types *value_types, const struct sb_inst *inst)
{
    return sb_import_of(value_types->module, inst)->set == SB_SET_OPENCL_DEBUG_INFO;
}

/* DXC marks the names of opaque types with an @. */
static const char *own_name(const struct sb_value_types *value_types, const struct sb_inst *type,
                            const char *otherwise)
{
    const char *name = sb_debug_string(value_types->module, type, 0);
    return name && *name ? name + (*name == '@') : otherwise;
}

/* Enough of a type to name it, which is all that a pointer or a template needs. */
static const char *name_of(struct sb_value_types *value_types, uint32_t id, struct sb_room room)
{
    const struct sb_inst *type = sb_definition(value_types->module, id);
    if (sb_debug_op(value_types->module, type) == SB_DEBUG(TypeComposite))
        return own_name(value_types, type, "struct");
    /* Deep enough for a matrix, and too shallow for a chain of templates to multiply the work. */
    uint32_t depth =
        room.depth < SB_MAX_VALUE_TYPE_DEPTH - 4 ? SB_MAX_VALUE_TYPE_DEPTH - 3 : room.depth + 1;
    return build(value_types, id, 0, (struct sb_room){1, depth})->name;
}

/* A part of a stored struct, array, matrix or vector; 0 for any other type. */
static uint32_t stored_part(const struct sb_value_types *value_types, uint32_t stored,
                            uint32_t index)
{
    const struct sb_inst *type = sb_definition(value_types->module, stored);
    if (type && type->op == SpvOpTypeStruct)
        return sb_word(type, 2 + (size_t)index);
    return type && (type->op == SpvOpTypeArray || type->op == SpvOpTypeMatrix ||
                    type->op == SpvOpTypeVector)
               ? type->words[2]
               : 0;
}

static struct sb_value_type *basic(struct sb_value_types *value_types, const struct sb_inst *type,
                                   uint32_t stored, struct sb_room room)
{
    uint32_t width = 0;
    sb_constant_value(value_types->constants, sb_debug_operand(type, 1), &width);
    struct sb_value_type *value_type = NULL;
    switch (sb_debug_number(value_types->module, type, 2)) {
    case INFO(Boolean):
        value_type = sb_new_scalar(value_types, SB_BOOL, 32);
        break;
    case INFO(Float): /* the stored type says which encoding */
        value_type = sb_new_scalar(value_types,
                                   width == 64   ? SB_DOUBLE
                                   : width == 32 ? SB_FLOAT
                                                 : SB_HALF,
                                   width);
        break;
    case INFO(Signed):
    case INFO(SignedChar):
        value_type = sb_new_scalar(value_types, SB_SIGNED, width);
        break;
    case INFO(Unsigned):
    case INFO(UnsignedChar):
        value_type = sb_new_scalar(value_types, SB_UNSIGNED, width);
        break;
    case INFO(Address):
        value_type = sb_new_scalar(value_types, SB_ADDRESS, 64);
        break;
    default:
        value_type = sb_build_stored(value_types, stored, room);
    }
    value_type->name = own_name(value_types, type, value_type->name);
    return value_type;
}

static struct sb_value_type *enumeration(struct sb_value_types *value_types,
                                         const struct sb_inst *type, uint32_t stored,
                                         struct sb_room room)
{
    const struct sb_module *module = value_types->module;
    struct sb_value_type *value_type =
        build(value_types, sb_debug_operand(type, 1), stored, sb_deeper(room));
    if (value_type->form != SB_FORM_SCALAR)
        value_type = sb_new_scalar(value_types, SB_SIGNED, 32);
    value_type->name = own_name(value_types, type, "enum");
    value_type->enumerators.count = 0;
    for (size_t i = FIRST_ENUMERATOR; i + 1 < operand_count(type); i += 2) {
        uint64_t value = sb_debug_operand(type, i);
        const struct sb_inst *constant = sb_definition_as(module, (uint32_t)value, SpvOpConstant);
        const char *name = sb_debug_string(module, type, i + 1);
        if (constant)
            value = (uint64_t)sb_word(constant, 4) << 32 | constant->words[3];
        if (constant && name)
            SB_PUSH(value_types->lasting, value_type->enumerators,
                    (struct sb_enumerator){value, name});
    }
    return value_type;
}

static struct sb_value_type *array(struct sb_value_types *value_types, const struct sb_inst *type,
                                   size_t dimension, uint32_t stored, struct sb_room room)
{
    if (room.depth >= SB_MAX_VALUE_TYPE_DEPTH)
        return sb_new_opaque(value_types, "?", SB_TOO_DEEP);
    uint32_t length = 0;
    sb_constant_value(value_types->constants, sb_debug_operand(type, dimension), &length);
    /* Compilers disagree on the order of several dimensions. */
    const struct sb_inst *actual = sb_definition_as(value_types->module, stored, SpvOpTypeArray);
    if (actual && (!length || operand_count(type) > 2))
        sb_constant_value(value_types->constants, actual->words[3], &length);
    uint32_t inner = stored_part(value_types, stored, 0);
    const struct sb_value_type *element =
        dimension + 1 < operand_count(type)
            ? array(value_types, type, dimension + 1, inner, sb_deeper(room))
            : build(value_types, sb_debug_operand(type, 0), inner, sb_deeper(room));
    return sb_new_array(value_types, element, length, room);
}

struct members {
    SB_ARRAY(const struct sb_inst *) list; /* base classes, then data members, as they are stored */
    uint32_t stored;
    bool *is_unique;
};

static struct sb_part described_member(struct sb_value_types *value_types, const void *context,
                                       uint32_t index, struct sb_room room)
{
    const struct members *members = context;
    const struct sb_inst *member = members->list.items[index];
    bool is_base = member->words[4] == SB_DEBUG(TypeInheritance);
    uint32_t type = sb_debug_operand(member, is_base ? has_literals(value_types, member) : 1);
    const struct sb_value_type *value_type =
        build(value_types, type, stored_part(value_types, members->stored, index), room);
    /* glslang 12 describes all members of one type by the last of them. */
    const char *name =
        is_base ? value_type->name : sb_member_name(value_types, members->stored, index);
    if (!name && members->is_unique[index])
        name = own_name(value_types, member, NULL);
    return (struct sb_part){name ? name : sb_format(value_types->lasting, "_%u", index),
                            .value_type = value_type};
}

static struct sb_value_type *composite(struct sb_value_types *value_types,
                                       const struct sb_inst *type, uint32_t stored,
                                       struct sb_room room)
{
    const struct sb_module *module = value_types->module;
    const char *name = own_name(value_types, type, "struct");
    if (sb_debug_number(module, type, 1) == INFO(Union))
        return sb_new_opaque(value_types, name, "unions cannot be shown");
    struct members members = {.stored = stored};
    for (int bases = 1; bases >= 0; bases--) {
        for (size_t i = FIRST_MEMBER; i < operand_count(type); i++) {
            const struct sb_inst *member =
                sb_debug_definition(module, sb_debug_operand(type, i),
                                    bases ? SB_DEBUG(TypeInheritance) : SB_DEBUG(TypeMember));
            if (member &&
                (bases || !(sb_debug_number(module, member, 7 + has_literals(value_types, member)) &
                            INFO(FlagStaticMember))))
                SB_PUSH(value_types->scratch, members.list, member);
        }
    }
    /* A struct that is only declared has its members all the same. */
    if (!members.list.count && sb_definition_as(module, stored, SpvOpTypeStruct)) {
        struct sb_value_type *value_type = sb_build_stored(value_types, stored, room);
        value_type->name = name;
        return value_type;
    }
    struct sb_memo first_places = {0};
    members.is_unique = sb_alloc(value_types->scratch, members.list.count, sizeof(bool));
    for (size_t i = 0; i < members.list.count; i++) {
        bool **first =
            SB_MEMO(value_types->scratch, &first_places, bool *, members.list.items[i]->id);
        *first = *first ? *first : &members.is_unique[i];
        **first = *first == &members.is_unique[i];
    }
    return sb_new_struct(value_types, name, (uint32_t)members.list.count, room, described_member,
                         &members);
}

static const char *template_name(struct sb_value_types *value_types, const struct sb_inst *type,
                                 const char *name, struct sb_room room)
{
    if (strchr(name, '<') || operand_count(type) < 2)
        return name;
    for (size_t i = 1; i < operand_count(type) && i <= MAX_TEMPLATE_PARAMETERS; i++) {
        const struct sb_inst *parameter = sb_debug_definition(
            value_types->module, sb_debug_operand(type, i), SB_DEBUG(TypeTemplateParameter));
        uint32_t value = 0;
        const char *argument =
            !parameter ? "..."
            : sb_constant_value(value_types->constants, sb_debug_operand(parameter, 2), &value)
                ? sb_format(value_types->scratch, "%d", (int32_t)value)
                : name_of(value_types, sb_debug_operand(parameter, 1), room);
        name =
            sb_format(value_types->scratch, "%.400s%s%.200s", name, i == 1 ? "<" : ", ", argument);
    }
    return sb_format(value_types->lasting, "%s>", name);
}

static struct sb_value_type *build_plain(struct sb_value_types *value_types,
                                         const struct sb_inst *type, uint32_t stored,
                                         struct sb_room room)
{
    uint32_t op = sb_debug_op(value_types->module, type);
    uint32_t base = op == SB_NOT_DEBUG ? 0 : sb_debug_operand(type, 0);
    uint32_t length = 0;
    struct sb_value_type *value_type = NULL;
    switch (op) {
    case SB_DEBUG(TypeBasic):
        return basic(value_types, type, stored, room);
    case SB_DEBUG(TypeEnum):
        return enumeration(value_types, type, stored, room);
    case SB_DEBUG(TypeArray):
        return array(value_types, type, 1, stored, room);
    case SB_DEBUG(TypeComposite):
        return composite(value_types, type, stored, room);
    case SB_DEBUG(TypePointer):
        value_type = sb_new_scalar(value_types, SB_ADDRESS, 64);
        value_type->name =
            sb_format(value_types->lasting, "%.200s*", name_of(value_types, base, room));
        return value_type;
    case SB_DEBUG(TypeVector):
    case DEBUG_TYPE_VECTOR_ID:
    case SB_DEBUG(TypeMatrix):
        if (has_literals(value_types, type))
            length = sb_debug_operand(type, 1);
        else
            sb_constant_value(value_types->constants, sb_debug_operand(type, 1), &length);
        value_type = build(value_types, base, stored_part(value_types, stored, 0), sb_deeper(room));
        return op == SB_DEBUG(TypeMatrix) ? sb_new_matrix(value_types, value_type, length)
                                          : sb_new_vector(value_types, value_type, length);
    case DEBUG_TYPE_COOPERATIVE_MATRIX:
        return sb_new_opaque(value_types, "cooperative matrix", NULL);
    default:
        return sb_build_stored(value_types, stored, room);
    }
}

/* The type that this one only renames or refers to, as `this` does; 0 for any other type. */
static uint32_t aliased(const struct sb_value_types *value_types, const struct sb_inst *type,
                        uint32_t stored)
{
    uint32_t op = sb_debug_op(value_types->module, type);
    if (op == SB_DEBUG(Typedef))
        return sb_debug_operand(type, 1);
    bool is_reference =
        op == SB_DEBUG(TypePointer) &&
        !sb_definition_as(value_types->module, stored, SpvOpTypePointer) &&
        sb_debug_number(value_types->module, type, 1) != SpvStorageClassPhysicalStorageBuffer;
    return is_reference || op == SB_DEBUG(TypeQualifier) || op == SB_DEBUG(TypeTemplate)
               ? sb_debug_operand(type, 0)
               : 0;
}

static struct sb_value_type *build(struct sb_value_types *value_types, uint32_t id, uint32_t stored,
                                   struct sb_room room)
{
    if (room.depth >= SB_MAX_VALUE_TYPE_DEPTH)
        return sb_new_opaque(value_types, "?", SB_TOO_DEEP);
    const struct sb_inst *type = sb_definition(value_types->module, id);
    const struct sb_inst *naming = NULL;
    for (int i = 0; i < MAX_ALIASES && (id = aliased(value_types, type, stored)); i++) {
        if (!naming &&
            (type->words[4] == SB_DEBUG(Typedef) || type->words[4] == SB_DEBUG(TypeTemplate)))
            naming = type;
        type = sb_definition(value_types->module, id);
    }
    struct sb_value_type *value_type = build_plain(value_types, type, stored, room);
    if (naming)
        value_type->name = naming->words[4] == SB_DEBUG(Typedef)
                               ? own_name(value_types, naming, value_type->name)
                               : template_name(value_types, naming, value_type->name, room);
    return value_type;
}

const struct sb_value_type *sb_described_value_type(struct sb_value_types *value_types,
                                                    uint32_t debug_type, uint32_t stored_type)
{
    const struct sb_value_type **made =
        SB_MEMO(value_types->scratch, &value_types->made, const struct sb_value_type *, debug_type,
                stored_type);
    if (!*made)
        *made = build(value_types, debug_type, stored_type,
                      (struct sb_room){value_types->limits.scalars, 0});
    return *made;
}
