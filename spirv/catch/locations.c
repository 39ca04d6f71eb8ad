#include "spirv/catch/locations.h"

#include "base/strings.h"
#include "spirv/catch/operations.h"
#include "spirv/ir/operands.h"
#include <inttypes.h>

#define NEIGHBOURS 2
#define MAX_LISTED_OPERANDS 8
#define MAX_FRAMES 64
#define MAX_LINKS 64

static struct sb_cursor cursor_at(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_inst *first = inst;
    while (first > module->insts.items && first->op != SpvOpFunction)
        first--;
    struct sb_cursor cursor = {0};
    for (; first <= inst; first++)
        sb_cursor_step(module, &cursor, first);
    /* Nobody gives a phi a line, but the code that uses it has one. */
    while (inst->op == SpvOpPhi && !sb_cursor_line(module, &cursor).file &&
           !sb_ends_block(first - 1) && first < module->insts.items + module->insts.count)
        sb_cursor_step(module, &cursor, first++);
    return cursor;
}

/* NULL unless there is just one. `*is_called` tells none from several. */
static const struct sb_inst *only_call(const struct sb_module *module, uint32_t function,
                                       bool *is_called)
{
    const struct sb_inst *call = NULL;
    size_t count = 0;
    struct sb_insts code = sb_section(module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code) {
        if (inst->op == SpvOpFunctionCall && inst->words[3] == function) {
            call = inst;
            count++;
        }
    }
    *is_called = count;
    return count == 1 ? call : NULL;
}

static void add_frame(struct sb_arena *arena, struct sb_sample *callers, struct sb_position at)
{
    struct sb_decoded_frame frame = {.position = {sb_copy_string(arena, at.file), at.line,
                                                  .function = sb_copy_string(arena, at.function)}};
    SB_PUSH(arena, callers->stack, frame);
}

static struct sb_sample find_callers(struct sb_arena *arena, struct sb_outline *outline,
                                     const struct sb_inst *inst)
{
    const struct sb_module *module = outline->module;
    struct sb_sample callers = {0};
    while (inst && callers.stack.count < MAX_FRAMES) {
        struct sb_cursor cursor = cursor_at(module, inst);
        struct sb_position at = sb_outlined_position(outline, outline->arena, &cursor);
        add_frame(arena, &callers, at);
        uint32_t link = cursor.scope ? sb_debug_operand(cursor.scope, 1) : 0;
        while (callers.stack.count < MAX_FRAMES &&
               sb_inlined_call_position(module, link).function) {
            add_frame(arena, &callers, sb_inlined_call_position(module, link));
            link = sb_debug_operand(sb_definition(module, link), 2);
        }
        callers.stack_is_cut = true;
        inst = at.is_from_unknown_call || !cursor.function
                   ? NULL
                   : only_call(module, cursor.function->id, &callers.stack_is_cut);
    }
    sb_drop_wrapper(&callers);
    return callers;
}

static const char *name_of(struct sb_arena *arena, const struct sb_module *module, uint32_t id)
{
    uint32_t value = 0;
    if (sb_constant_u32(module, id, &value))
        return sb_format(arena, "%" PRIu32, value);
    const char *name = sb_name(module, id);
    return name && *name ? sb_format(arena, "%%%.80s", name) : sb_format(arena, "%%%" PRIu32, id);
}

const char *sb_sketch(struct sb_arena *arena, const struct sb_module *module,
                      const struct sb_inst *inst)
{
    struct sb_string text = {.arena = arena};
    sb_append(&text, sb_operation_name(module, inst));
    uint8_t *roles = sb_alloc(arena, inst->length, 1);
    sb_word_roles(module, inst, roles);
    uint32_t first = inst->op == SpvOpExtInst ? 5 : inst->id ? 3 : 1;
    for (uint32_t word = first; word < inst->length && word < first + MAX_LISTED_OPERANDS; word++)
        if (roles[word] == SB_ROLE_ID)
            sb_append(&text, sb_format(arena, " %s", name_of(arena, module, inst->words[word])));
    return text.bytes.items;
}

static const char *listed(struct sb_arena *arena, const struct sb_shader *shader,
                          const struct sb_inst *inst, bool is_marked)
{
    const struct sb_module *module = &shader->module;
    return sb_format(arena, "%c%5" PRIu32 " | %s%s%s", is_marked ? '>' : ' ',
                     sb_own_offset(shader, inst), inst->id ? name_of(arena, module, inst->id) : "",
                     inst->id ? " = " : "", sb_sketch(arena, module, inst));
}

struct sb_location sb_locate(struct sb_arena *arena, const struct sb_shader *shader,
                             const struct sb_inst *inst)
{
    const struct sb_module *module = &shader->module;
    struct sb_outline outline = {arena, module, .sources = &shader->sources};
    struct sb_location location = {.word = sb_own_offset(shader, inst),
                                   sb_operation_name(module, inst),
                                   .callers = find_callers(arena, &outline, inst)};
    const struct sb_position *at = &location.callers.stack.items->position;
    location.position = *at;
    const char *text =
        at->file ? sb_embedded_text(arena, module, &shader->sources, at->file) : NULL;
    location.source = text ? sb_source_line(arena, text, at->file, at->line) : NULL;
    location.excerpt = sb_find_excerpt(arena, text, at->file, at->line);
    struct sb_insts code = sb_section(module, SB_SECTION_FUNCTIONS);
    ptrdiff_t own = inst - code.items;
    for (ptrdiff_t i = own - NEIGHBOURS; !at->file && i <= own + NEIGHBOURS; i++)
        if (i >= 0 && (size_t)i < code.count)
            SB_PUSH(arena, location.listing, listed(arena, shader, code.items + i, i == own));
    return location;
}

static const char *member_name(const struct sb_module *module, uint32_t type, uint32_t member)
{
    struct sb_insts names = sb_section(module, SB_SECTION_DEBUG);
    SB_EACH (inst, names)
        if (inst->op == SpvOpMemberName && inst->words[1] == type && inst->words[2] == member)
            return sb_literal_string(inst, 3);
    return NULL;
}

static const char *variable_name(const struct sb_module *module, uint32_t variable)
{
    SB_EACH (inst, module->insts) {
        uint32_t op = sb_name(module, variable) ? SB_NOT_DEBUG : sb_debug_op(module, inst);
        if (op == SB_DEBUG(GlobalVariable) && sb_debug_operand(inst, 7) == variable)
            return sb_debug_string(module, inst, 0);
        const struct sb_inst *local =
            op == SB_DEBUG(Declare) && sb_debug_operand(inst, 1) == variable
                ? sb_definition(module, sb_debug_operand(inst, 0))
                : NULL;
        if (local)
            return sb_debug_string(module, local, 0);
    }
    return sb_name(module, variable);
}

static void append_name(struct sb_string *path, const char *name)
{
    if (name && *name)
        sb_append(path, sb_format(path->arena, "%s%.200s", path->bytes.count ? "." : "", name));
}

static const char *kind_of(const struct sb_module *module, SpvStorageClass storage,
                           const struct sb_inst *type)
{
    while (type && (type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray) &&
           sb_definition(module, type->words[2]) < type)
        type = sb_definition(module, type->words[2]);
    switch (storage) {
    case SpvStorageClassInput:
        return "input";
    case SpvStorageClassOutput:
        return "output";
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassShaderRecordBufferKHR:
        return "buffer";
    case SpvStorageClassPushConstant:
        return "push constant";
    case SpvStorageClassWorkgroup:
        return "shared memory";
    case SpvStorageClassUniformConstant:
        return type && type->op == SpvOpTypeImage && type->words[7] == 2 ? "image"
               : type && type->op == SpvOpTypeSampler                    ? "sampler"
                                                                         : "texture";
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        return "variable";
    default:
        return "payload";
    }
}

static void find_numbers(const struct sb_module *module, uint32_t variable,
                         struct sb_resource *resource)
{
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations) {
        uint32_t decoration =
            inst->op == SpvOpDecorate && inst->words[1] == variable ? inst->words[2] : 0;
        resource->has_binding |= decoration == SpvDecorationBinding;
        resource->has_location |= decoration == SpvDecorationLocation;
        if (decoration == SpvDecorationBinding)
            resource->binding = sb_word(inst, 3);
        else if (decoration == SpvDecorationDescriptorSet)
            resource->set = sb_word(inst, 3);
        else if (decoration == SpvDecorationLocation)
            resource->location = sb_word(inst, 3);
    }
}

static bool leads_on(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_inst *type = sb_type_of(module, inst->id);
    if (inst->op == SpvOpLoad || inst->op == SpvOpBitcast || inst->op == SpvOpCompositeExtract)
        return type && type->op != SpvOpTypePointer;
    return inst->op == SpvOpAccessChain || inst->op == SpvOpInBoundsAccessChain ||
           inst->op == SpvOpCopyObject || inst->op == SpvOpSampledImage || inst->op == SpvOpImage ||
           inst->op == SpvOpImageTexelPointer;
}

struct sb_resource sb_resource_of(struct sb_arena *arena, const struct sb_module *module,
                                  uint32_t id)
{
    const struct sb_inst *links[MAX_LINKS];
    size_t count = 0;
    const struct sb_inst *root = sb_definition(module, id);
    for (; root && count < MAX_LINKS && leads_on(module, root);
         root = sb_definition(module, root->words[3]))
        links[count++] = root;
    const struct sb_inst *pointer = root ? sb_type_of(module, root->id) : NULL;
    if (!pointer || pointer->op != SpvOpTypePointer)
        return (struct sb_resource){0};

    const struct sb_inst *type = sb_definition(module, pointer->words[3]);
    struct sb_resource resource = {.kind = kind_of(module, pointer->words[2], type)};
    find_numbers(module, root->id, &resource);
    struct sb_string path = {.arena = arena};
    append_name(&path, variable_name(module, root->op == SpvOpLoad ? root->words[3] : root->id));
    while (count--) {
        const struct sb_inst *link = links[count];
        bool is_chain = link->op == SpvOpAccessChain || link->op == SpvOpInBoundsAccessChain;
        for (uint32_t word = 4; is_chain && type && word < link->length; word++) {
            uint32_t member = 0;
            if (type->op == SpvOpTypeStruct && sb_constant_u32(module, link->words[word], &member))
                append_name(&path, member_name(module, type->id, member));
            type = sb_definition(module, sb_word(type, 2 + (size_t)member));
        }
    }
    resource.name = path.bytes.items;
    return resource;
}
