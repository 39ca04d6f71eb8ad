#include "spirv/variables/externals.h"

#include "spirv/analysis/value_type_building.h"
#include "spirv/ir/stages.h"
#include "spirv/variables/viewer.h"

#include <string.h>

struct indexing {
    struct sb_viewer *viewer;
    struct sb_externals *all;
    SpvExecutionModel model;
    struct sb_memo described; /* by variable or constant: its DebugGlobalVariable */
};

static bool starts_with(const char *text, const char *start)
{
    return text && strncmp(text, start, strlen(start)) == 0;
}

const struct sb_inst *sb_block_type(const struct sb_module *module, uint32_t type)
{
    const struct sb_inst *inst = sb_definition(module, type);
    if (inst && (inst->op == SpvOpTypeArray || inst->op == SpvOpTypeRuntimeArray))
        inst = sb_definition(module, inst->words[2]);
    return inst && inst->op == SpvOpTypeStruct ? inst : NULL;
}

bool sb_names_member(const struct sb_flow *flow, uint32_t variable, uint32_t depth, uint32_t member)
{
    struct sb_accesses accesses = sb_accesses_of(flow, variable);
    SB_EACH (access, accesses) {
        struct sb_path path = sb_path_of(flow->module, access->pointer);
        uint32_t index = 0;
        bool is_named =
            path.depth > depth
                ? sb_constant_value(flow->constants, path.indexes[depth], &index) && index == member
                : access->inst->op == SpvOpArrayLength && sb_word(access->inst, 4) == member;
        if (is_named)
            return true;
    }
    return false;
}

static const struct sb_built_in *built_in_of(const struct indexing *x, uint32_t id, uint32_t member)
{
    uint32_t built_in = 0;
    return sb_find_decoration(x->all->decorations, id, member, SpvDecorationBuiltIn, &built_in)
               ? sb_built_in_row(built_in)
               : NULL;
}

const char *sb_made_up_name(struct sb_arena *arena, struct sb_decorations decorations,
                            const struct sb_inst *inst)
{
    uint32_t id = inst->id;
    uint32_t first = 0;
    uint32_t second = 0;
    if (sb_find_decoration(decorations, id, SB_NO_MEMBER, SpvDecorationSpecId, &first))
        return sb_format(arena, "constant%u", first);
    if (sb_find_decoration(decorations, id, SB_NO_MEMBER, SpvDecorationDescriptorSet, &first) &&
        sb_find_decoration(decorations, id, SB_NO_MEMBER, SpvDecorationBinding, &second))
        return sb_format(arena, "set%u_binding%u", first, second);
    if (!sb_find_decoration(decorations, id, SB_NO_MEMBER, SpvDecorationLocation, &first))
        return NULL;
    sb_find_decoration(decorations, id, SB_NO_MEMBER, SpvDecorationComponent, &second);
    return sb_format(arena, "%s%u%s%.0u", sb_word(inst, 3) == SpvStorageClassInput ? "in" : "out",
                     first, second ? "_" : "", second);
}

static void add(const struct indexing *x, struct sb_external external)
{
    if (!external.name && external.built_in)
        external.name = external.built_in->built_in == SpvBuiltInSampleMask &&
                                external.storage == SpvStorageClassOutput
                            ? "gl_SampleMask"
                            : external.built_in->names[1];
    if (!external.name && external.member == SB_NO_MEMBER)
        external.name = sb_made_up_name(x->viewer->scratch, x->all->decorations, external.inst);
    if (!external.name)
        return;
    /* DXC names them after their semantics. */
    if (starts_with(external.name, "in.var.") || starts_with(external.name, "out.var."))
        external.alias = strstr(external.name, ".var.") + strlen(".var.");
    if (external.storage == SpvStorageClassOutput && external.built_in &&
        external.built_in->built_in == SpvBuiltInPosition)
        external.alias = "SV_Position";
    /* A sample has its invocation's ids already. */
    SB_EACH (id, sb_stage(x->model)->ids)
        if (external.storage == SpvStorageClassInput && external.built_in &&
            external.built_in->built_in == id->builtin)
            external.is_listed = false;
    SB_PUSH(x->viewer->scratch, *x->all, external);
}

static const char *member_name(const struct indexing *x, const struct sb_external *external,
                               uint32_t member)
{
    const char *name = sb_member_name(x->all->value_types, external->type, member);
    const struct sb_value_type *described = external->described;
    bool is_described = described && described->members && member < described->shown &&
                        *described->members[member].name != '_';
    return name ? name : is_described ? described->members[member].name : NULL;
}

/* GLSL's blocks with no name of their own, and HLSL's cbuffers. */
static bool has_loose_members(const struct indexing *x, const struct sb_external *external)
{
    const char *type = sb_name(x->viewer->module, external->type);
    if (!external->name)
        return member_name(x, external, 0) || built_in_of(x, external->type, 0);
    return starts_with(type, "SLANG_ParameterGroup_") || starts_with(type, "GlobalParams") ||
           starts_with(type, "EntryPointParams") ||
           (starts_with(type, "type.") && strcmp(type + strlen("type."), external->name) == 0);
}

static void add_members(const struct indexing *x, const struct sb_external *whole, uint32_t count)
{
    bool is_interface =
        whole->storage == SpvStorageClassInput || whole->storage == SpvStorageClassOutput;
    bool is_used_whole = false;
    struct sb_accesses accesses = sb_accesses_of(x->all->flow, whole->inst->id);
    SB_EACH (access, accesses)
        is_used_whole |= access->pointer == whole->inst->id && access->inst->op != SpvOpArrayLength;
    for (uint32_t i = 0; i < count && i < SB_MAX_FRAME_VARIABLES; i++) {
        struct sb_external member = *whole;
        member.member = i;
        member.name = member_name(x, whole, i);
        member.built_in = built_in_of(x, whole->type, i);
        member.is_listed = sb_names_member(x->all->flow, whole->inst->id, 0, i) ||
                           (is_used_whole && !member.built_in);
        if (is_interface && !member.is_listed && !member.unavailable)
            member.unavailable = "the shader never uses it";
        add(x, member);
    }
}

static struct sb_external describe(struct indexing *x, const struct sb_inst *inst, uint32_t type,
                                   SpvStorageClass storage)
{
    const struct sb_module *module = x->viewer->module;
    struct sb_external external = {sb_name(module, inst->id),
                                   .built_in = built_in_of(x, inst->id, SB_NO_MEMBER),
                                   inst,
                                   storage,
                                   type,
                                   SB_NO_MEMBER,
                                   .is_listed = true};
    const struct sb_inst *described =
        *SB_MEMO(x->viewer->scratch, &x->described, const struct sb_inst *, inst->id);
    if (described) {
        const char *name = sb_debug_string(module, described, 0);
        external.name = name && *name ? name : external.name;
        external.described =
            sb_described_value_type(x->all->value_types, sb_debug_operand(described, 1), type);
    }
    return external;
}

static bool is_external_storage(SpvStorageClass storage)
{
    static const SpvStorageClass classes[] = {SpvStorageClassInput,
                                              SpvStorageClassOutput,
                                              SpvStorageClassUniform,
                                              SpvStorageClassStorageBuffer,
                                              SpvStorageClassWorkgroup,
                                              SpvStorageClassTaskPayloadWorkgroupEXT,
                                              SpvStorageClassRayPayloadKHR,
                                              SpvStorageClassIncomingRayPayloadKHR,
                                              SpvStorageClassHitAttributeKHR,
                                              SpvStorageClassCallableDataKHR,
                                              SpvStorageClassIncomingCallableDataKHR,
                                              SpvStorageClassShaderRecordBufferKHR};
    for (size_t i = 0; i < SB_COUNT(classes); i++)
        if (classes[i] == storage)
            return true;
    return false;
}

static void add_variable(struct indexing *x, const struct sb_inst *inst)
{
    const struct sb_module *module = x->viewer->module;
    const struct sb_inst *pointer = sb_definition_as(module, inst->words[1], SpvOpTypePointer);
    if (!pointer || !is_external_storage(pointer->words[2]))
        return;
    struct sb_external external = describe(x, inst, pointer->words[3], pointer->words[2]);
    bool is_output = external.storage == SpvStorageClassOutput;
    /* The invocations of a patch share their outputs. */
    external.is_held = is_output && x->model != SpvExecutionModelTessellationControl;
    if (!sb_accesses_of(x->all->flow, inst->id).count) {
        external.is_listed = false;
        external.unavailable = is_output ? "the shader never writes it"
                                         : "the shader never uses it, so nothing need supply it";
    } else if (is_output &&
               (x->model == SpvExecutionModelMeshEXT || x->model == SpvExecutionModelMeshNV ||
                x->model == SpvExecutionModelTaskNV)) {
        external.is_listed = false;
        external.unavailable = "a mesh shader may not read its outputs";
    }
    const struct sb_inst *block = sb_definition_as(module, external.type, SpvOpTypeStruct);
    if (block && has_loose_members(x, &external)) {
        add_members(x, &external, block->length - 2U);
        external.is_listed = false;
    }
    add(x, external);
}

static bool is_constant(const struct sb_inst *inst)
{
    return inst && ((inst->op >= SpvOpConstantTrue && inst->op <= SpvOpSpecConstantOp &&
                     inst->op != SpvOpConstantSampler) ||
                    inst->op == SpvOpConstantCompositeReplicateEXT);
}

/* `described` may be NULL. Constants of one value are one id, so it may have several. */
static void add_constant(struct indexing *x, const struct sb_inst *inst,
                         const struct sb_inst *described)
{
    *SB_MEMO(x->viewer->scratch, &x->described, const struct sb_inst *, inst->id) = described;
    struct sb_external external = describe(x, inst, inst->words[1], SpvStorageClassMax);
    external.is_held = true;
    /* Of the plain ones that are bools or words, only IsDebuggingEnabled has no known value. */
    uint32_t value = 0;
    bool is_word =
        inst->op == SpvOpSpecConstantTrue || inst->op == SpvOpSpecConstantFalse ||
        (inst->op == SpvOpSpecConstant && sb_is_int32_type(x->viewer->module, inst->words[1]));
    external.is_listed = !external.built_in &&
                         (!is_word || sb_constant_value(x->all->flow->constants, inst->id, &value));
    add(x, external);
}

struct sb_externals *sb_externals_of(struct sb_viewer *viewer, SpvExecutionModel model)
{
    if (viewer->externals)
        return viewer->externals;
    const struct sb_module *module = viewer->module;
    struct sb_externals *all = viewer->externals = sb_alloc(viewer->scratch, 1, sizeof *all);
    *all = (struct sb_externals){.flow = viewer->flow,
                                 &viewer->value_types,
                                 sb_index_decorations(viewer->scratch, module),
                                 {.flow = viewer->flow}};
    struct indexing x = {viewer, all, .model = model};
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals)
        if (sb_debug_op(module, inst) == SB_DEBUG(GlobalVariable))
            *SB_MEMO(viewer->scratch, &x.described, const struct sb_inst *,
                     sb_debug_operand(inst, 7)) = inst;
    /* Of namesakes, as in a module with several entry points, the one that is used comes first. */
    SB_EACH (inst, globals)
        if (inst->op == SpvOpVariable && sb_accesses_of(viewer->flow, inst->id).count)
            add_variable(&x, inst);
    SB_EACH (inst, globals) {
        const struct sb_inst *named = sb_debug_op(module, inst) == SB_DEBUG(GlobalVariable)
                                          ? sb_definition(module, sb_debug_operand(inst, 7))
                                          : NULL;
        const struct sb_inst *described = inst;
        if (is_constant(named))
            add_constant(&x, named, described);
        else if (is_constant(inst) && inst->op >= SpvOpSpecConstantTrue &&
                 !*SB_MEMO(viewer->scratch, &x.described, const struct sb_inst *, inst->id))
            add_constant(&x, inst, NULL);
    }
    SB_EACH (inst, globals)
        if (inst->op == SpvOpVariable && !sb_accesses_of(viewer->flow, inst->id).count)
            add_variable(&x, inst);
    return all;
}

const struct sb_view *sb_view_external(struct sb_viewpoint *point,
                                       const struct sb_external *external)
{
    struct sb_viewer *viewer = point->viewer;
    struct sb_view *view = SB_MEMO(viewer->scratch, &point->views, struct sb_view,
                                   (uint32_t)(external - viewer->externals->items));
    if (view->frames.count)
        return view;
    sb_start_view(viewer, point->before);
    const struct sb_value_type *stored = sb_stored_value_type(&viewer->value_types, external->type);
    struct sb_holder holder = {external->inst->id, external->inst->words[1], stored,
                               external->storage, .is_global = true};
    const struct sb_value_type *shown = external->described &&
                                                external->described->length == stored->length &&
                                                external->described->form == stored->form
                                            ? external->described
                                            : stored;
    struct sb_part from = {.value_type = stored};
    if (external->member < stored->shown && external->member < shown->shown) {
        from = sb_part(stored, external->member);
        shown = sb_part(shown, external->member).value_type;
    } else if (external->member != SB_NO_MEMBER) {
        from.value_type = NULL;
    }
    struct sb_frame frame = {0};
    SB_PUSH(viewer->lasting, frame.variables,
            sb_held_variable(viewer, external->name, shown, &holder, from));
    SB_PUSH(viewer->lasting, viewer->view.frames, frame);
    *view = viewer->view;
    return view;
}
