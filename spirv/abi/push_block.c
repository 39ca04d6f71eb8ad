#include "spirv/abi/push_block.h"

#define UNKNOWN_SIZE ((uint64_t)UINT32_MAX)
#define MAX_TYPE_DEPTH 32
#define MAX_MEMBERS_VISITED 4096

static bool is_push_variable(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *inst = sb_definition(module, id);
    return sb_is_variable(inst) && sb_word(inst, 3) == SpvStorageClassPushConstant;
}

static const struct sb_inst *struct_of(const struct sb_module *module, uint32_t variable)
{
    const struct sb_inst *pointer = sb_type_of(module, variable);
    return pointer && pointer->op == SpvOpTypePointer
               ? sb_definition_as(module, sb_word(pointer, 3), SpvOpTypeStruct)
               : NULL;
}

static bool is_member_chain(SpvOp op, uint32_t length)
{
    return (op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain) && length > 4;
}

struct measuring {
    const struct sb_flow *flow;
    uint32_t members_visited;
};

struct member_layout {
    uint64_t offset, matrix_stride;
    bool row_major;
};

static struct member_layout layout_of(const struct sb_module *module, uint32_t type,
                                      uint32_t member)
{
    struct member_layout layout = {UNKNOWN_SIZE, UNKNOWN_SIZE, false};
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations) {
        if (inst->op != SpvOpMemberDecorate || sb_word(inst, 1) != type ||
            sb_word(inst, 2) != member)
            continue;
        if (sb_word(inst, 3) == SpvDecorationOffset)
            layout.offset = sb_word(inst, 4);
        if (sb_word(inst, 3) == SpvDecorationMatrixStride)
            layout.matrix_stride = sb_word(inst, 4);
        layout.row_major |= sb_word(inst, 3) == SpvDecorationRowMajor;
    }
    return layout;
}

static uint64_t array_stride(const struct sb_module *module, uint32_t type)
{
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations)
        if (inst->op == SpvOpDecorate && sb_word(inst, 1) == type &&
            sb_word(inst, 2) == SpvDecorationArrayStride)
            return sb_word(inst, 3);
    return UNKNOWN_SIZE;
}

/* In bytes, with the padding after which another member may start. At most UNKNOWN_SIZE. */
static uint64_t size_of(struct measuring *measuring, uint32_t id, struct member_layout within,
                        uint32_t depth)
{
    const struct sb_module *module = measuring->flow->module;
    const struct sb_inst *type = sb_definition(module, id);
    if (!type || depth > MAX_TYPE_DEPTH)
        return UNKNOWN_SIZE;
    uint64_t size = UNKNOWN_SIZE;
    uint32_t length = 0;
    if (type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat) {
        size = sb_word(type, 2) / 8;
    } else if (type->op == SpvOpTypePointer) {
        size = sizeof(uint64_t);
    } else if (type->op == SpvOpTypeVector) {
        size = sb_word(type, 3) * size_of(measuring, sb_word(type, 2), within, depth + 1);
    } else if (type->op == SpvOpTypeMatrix) {
        const struct sb_inst *column = sb_definition_as(module, sb_word(type, 2), SpvOpTypeVector);
        if (column)
            size = within.matrix_stride * sb_word(within.row_major ? column : type, 3);
    } else if (type->op == SpvOpTypeArray) {
        if (sb_constant_value(measuring->flow->constants, sb_word(type, 3), &length))
            size = length * array_stride(module, id);
    } else if (type->op == SpvOpTypeStruct) {
        size = 0;
        for (uint32_t member = 0; member + 2U < type->length; member++) {
            if (++measuring->members_visited > MAX_MEMBERS_VISITED)
                return UNKNOWN_SIZE;
            struct member_layout layout = layout_of(module, id, member);
            uint64_t end =
                layout.offset + size_of(measuring, type->words[member + 2], layout, depth + 1);
            size = end > size ? end : size;
        }
    }
    /* The strictest rules round an aggregate up to 16 bytes. */
    if (depth && (type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray) && size < UNKNOWN_SIZE)
        size = (size + 15) & ~(uint64_t)15;
    return size < UNKNOWN_SIZE ? size : UNKNOWN_SIZE;
}

/* A whole block is put together from its members, which small types may not allow. */
static bool can_redirect(const struct sb_module *module, const struct sb_inst *inst)
{
    return is_member_chain(inst->op, inst->length) ||
           (inst->op == SpvOpLoad &&
            !sb_has_capability(module, SpvCapabilityStoragePushConstant16) &&
            !sb_has_capability(module, SpvCapabilityStoragePushConstant8));
}

const char *sb_find_push_block(const struct sb_flow *flow, uint32_t offset, uint32_t *variable)
{
    static const char unusual[] = "a shader uses its push constants in a way that shaderbreak "
                                  "cannot add to";
    const struct sb_module *module = flow->module;
    *variable = 0;
    if (module->has_unknown_opcodes)
        return "a shader has instructions that are newer than shaderbreak";
    SB_EACH (function, flow->functions) {
        for (const struct sb_inst *inst = (*function)->inst;
             (*function)->reached && inst < (*function)->end; inst++) {
            struct sb_uses uses = sb_uses_of(inst);
            for (uint32_t id; sb_next_use(&uses, &id);) {
                if (!is_push_variable(module, id))
                    continue;
                if ((*variable && *variable != id) || !struct_of(module, id) ||
                    !can_redirect(module, inst))
                    return unusual;
                *variable = id;
            }
        }
    }
    if (*variable && size_of(&(struct measuring){flow, 0}, struct_of(module, *variable)->id,
                             (struct member_layout){0}, 0) > offset)
        return "a shader's push constant block may reach the top 8 bytes";
    return NULL;
}

static uint32_t load_member(struct sb_builder *b, uint32_t variable, uint32_t type, uint32_t member)
{
    uint32_t pointer_type = SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPushConstant, type);
    return SB_VALUE(b, SpvOpLoad, type,
                    SB_VALUE(b, SpvOpAccessChain, pointer_type, variable, sb_uint(b, member)));
}

static void split_whole_loads(struct sb_builder *b, const struct sb_push_block *block,
                              const struct sb_inst *type)
{
    struct sb_insts code = sb_section(b->module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code) {
        if (inst->op != SpvOpLoad || sb_word(inst, 3) != block->original)
            continue;
        sb_replace(b, inst);
        struct sb_words operands = {0};
        SB_PUSH(b->arena, operands, type->id);
        SB_PUSH(b->arena, operands, inst->id);
        for (uint32_t member = 0; member < block->first_added; member++)
            SB_PUSH(b->arena, operands,
                    load_member(b, block->variable, type->words[member + 2], member));
        sb_emit(b, SpvOpCompositeConstruct, operands.items, operands.count);
    }
}

static void copy_member_decorations(struct sb_builder *b, uint32_t from, uint32_t to)
{
    struct sb_insts annotations = sb_section(b->module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations) {
        if (inst->op != SpvOpMemberDecorate || sb_word(inst, 1) != from)
            continue;
        uint32_t *operands = sb_copy(b->arena, inst->words + 1, inst->length - 1U, sizeof to);
        operands[0] = to;
        sb_declare(b, SB_SECTION_ANNOTATIONS, SpvOpMemberDecorate, operands, inst->length - 1U);
    }
}

struct sb_push_block sb_extend_push_block(struct sb_entry_inputs *inputs, uint32_t original,
                                          uint32_t offset)
{
    struct sb_builder *b = inputs->b;
    const struct sb_inst *type = original ? struct_of(b->module, original) : NULL;
    struct sb_push_block block = {original, sb_new_id(b), type ? type->length - 2U : 0};
    uint32_t longer = sb_new_id(b);
    struct sb_words operands = {0};
    SB_PUSH(b->arena, operands, longer);
    for (uint32_t member = 0; type && member < block.first_added; member++)
        SB_PUSH(b->arena, operands, type->words[member + 2]);
    for (uint32_t half = 0; half < 2; half++) {
        SB_PUSH(b->arena, operands, sb_uint_type(b));
        SB_DECLARE(b, SB_SECTION_ANNOTATIONS, SpvOpMemberDecorate, longer, block.first_added + half,
                   SpvDecorationOffset, offset + 4 * half);
    }
    sb_declare(b, SB_SECTION_GLOBALS, SpvOpTypeStruct, operands.items, operands.count);
    SB_DECORATE(b, longer, SpvDecorationBlock);
    SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpVariable,
               SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPushConstant, longer), block.variable,
               SpvStorageClassPushConstant);
    if (type) {
        copy_member_decorations(b, type->id, longer);
        split_whole_loads(b, &block, type);
    }

    bool lists_one = false;
    const struct sb_inst *entry = inputs->entry->inst;
    for (uint32_t word = inputs->entry->first_interface_word; word < entry->length; word++)
        lists_one |= is_push_variable(b->module, entry->words[word]);
    if (b->module->version >= SB_SPIRV_1_4 && !lists_one)
        SB_PUSH(b->arena, inputs->added, block.variable);
    return block;
}

uint32_t sb_load_pushed_word(struct sb_builder *b, const struct sb_push_block *block, uint32_t half)
{
    return load_member(b, block->variable, sb_uint_type(b), block->first_added + half);
}

void sb_switch_push_block(const struct sb_push_block *block, const struct sb_module *source,
                          struct sb_words written)
{
    for (size_t at = SB_HEADER_WORDS, length = 0; block->variable && at < written.count;
         at += length) {
        uint32_t *words = written.items + at;
        SpvOp op = words[0] & SpvOpCodeMask;
        length = words[0] >> SpvWordCountShift;
        if (is_member_chain(op, (uint32_t)length) && words[3] == block->original)
            words[3] = block->variable;
        if (op != SpvOpEntryPoint)
            continue;
        /* Ours also takes the place of a block that is listed and never used. */
        for (size_t word = 4 + strlen((const char *)&words[3]) / 4; word < length; word++)
            if (is_push_variable(source, words[word]))
                words[word] = block->variable;
    }
}
