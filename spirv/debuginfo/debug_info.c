#include "spirv/debuginfo/debug_info.h"

#include "base/strings.h"

#include <string.h>

#define MAX_SEARCHED_NAME 256

uint32_t sb_debug_op(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_import *import = inst ? sb_import_of(module, inst) : NULL;
    bool readable = import && (import->set == SB_SET_SHADER_DEBUG_INFO ||
                               import->set == SB_SET_OPENCL_DEBUG_INFO);
    return readable ? inst->words[4] : SB_NOT_DEBUG;
}

const struct sb_inst *sb_debug_definition(const struct sb_module *module, uint32_t id, uint32_t op)
{
    const struct sb_inst *inst = sb_definition(module, id);
    return sb_debug_op(module, inst) == op ? inst : NULL;
}

uint32_t sb_debug_number(const struct sb_module *module, const struct sb_inst *inst, size_t index)
{
    uint32_t value = sb_debug_operand(inst, index);
    if (sb_import_of(module, inst)->set != SB_SET_SHADER_DEBUG_INFO)
        return value;
    return sb_constant_u32(module, value, &value) ? value : 0;
}

const char *sb_debug_string(const struct sb_module *module, const struct sb_inst *inst,
                            size_t index)
{
    return inst ? sb_string(module, sb_debug_operand(inst, index)) : NULL;
}

const struct sb_inst *sb_enclosing_scope(const struct sb_module *module,
                                         const struct sb_inst *scope)
{
    uint32_t op = sb_debug_op(module, scope);
    if (op != SB_DEBUG(LexicalBlock) && op != SB_DEBUG(LexicalBlockDiscriminator))
        return NULL;
    return sb_definition(module, sb_debug_operand(scope, op == SB_DEBUG(LexicalBlock) ? 3 : 2));
}

const struct sb_inst *sb_debug_function_of(const struct sb_module *module, uint32_t scope)
{
    const struct sb_inst *inst = sb_definition(module, scope);
    for (int depth = 0; inst && depth < SB_MAX_NESTING; depth++) {
        if (sb_debug_op(module, inst) == SB_DEBUG(Function))
            return inst;
        inst = sb_enclosing_scope(module, inst);
    }
    return NULL;
}

const char *sb_debug_file(const struct sb_module *module, uint32_t source)
{
    return sb_debug_string(module, sb_debug_definition(module, source, SB_DEBUG(Source)), 0);
}

/* HLSL compilers call the entry point from a wrapper, which takes its name. */
static const char *without_wrapped_mark(const char *name)
{
    return name + (strncmp(name, "src.", 4) == 0 ? 4 : *name == '@');
}

const char *sb_debug_function_name(const struct sb_module *module, const struct sb_inst *function)
{
    const char *name = sb_debug_string(module, function, 0);
    return name && *name ? without_wrapped_mark(name) : NULL;
}

SpvSourceLanguage sb_source_language(const struct sb_module *module)
{
    SpvSourceLanguage language = SpvSourceLanguageUnknown;
    struct sb_insts header = {module->insts.items, module->section_end[SB_SECTION_GLOBALS]};
    SB_EACH (inst, header) {
        if (inst->op == SpvOpSource)
            language = inst->words[1];
        else if (sb_debug_op(module, inst) == SB_DEBUG(CompilationUnit))
            language = sb_debug_number(module, inst, 3);
    }
    return language;
}

const char *sb_scope_file(const struct sb_module *module, const struct sb_inst *scope)
{
    size_t source = sb_debug_op(module, scope) == SB_DEBUG(Function) ? 2 : 0;
    return scope ? sb_debug_file(module, sb_debug_operand(scope, source)) : NULL;
}

struct sb_position sb_inlined_call_position(const struct sb_module *module, uint32_t inlined_at)
{
    const struct sb_inst *call = sb_debug_definition(module, inlined_at, SB_DEBUG(InlinedAt));
    uint32_t scope = call ? sb_debug_operand(call, 1) : 0;
    const struct sb_inst *function = sb_debug_function_of(module, scope);
    if (!function)
        return (struct sb_position){0};
    /* An inlined call has no file of its own. */
    uint32_t line = sb_debug_number(module, call, 0);
    const char *name = sb_debug_function_name(module, function);
    return (struct sb_position){line ? sb_scope_file(module, sb_definition(module, scope)) : NULL,
                                line, .function = name ? name : "?"};
}

void sb_cursor_step(const struct sb_module *module, struct sb_cursor *cursor,
                    const struct sb_inst *inst)
{
    if (cursor->block_ended)
        *cursor =
            (struct sb_cursor){.function = cursor->function, .definition = cursor->definition};
    cursor->block_ended = sb_ends_block(inst);

    if (inst->op == SpvOpFunction)
        *cursor = (struct sb_cursor){.function = inst, .line = cursor->line};
    else if (inst->op == SpvOpFunctionEnd)
        *cursor = (struct sb_cursor){0};
    else if (inst->op == SpvOpLabel)
        cursor->block = inst;
    else if (inst->op == SpvOpLine || inst->op == SpvOpNoLine)
        cursor->line = inst->op == SpvOpLine ? inst : NULL;

    uint32_t op = sb_debug_op(module, inst);
    if (op == SB_DEBUG(Scope) || op == SB_DEBUG(NoScope))
        cursor->scope = op == SB_DEBUG(Scope) ? inst : NULL;
    else if (op == SB_DEBUG(Line) || op == SB_DEBUG(NoLine))
        cursor->debug_line = op == SB_DEBUG(Line) ? inst : NULL;
    else if (op == SB_DEBUG(FunctionDefinition) && cursor->function &&
             sb_debug_operand(inst, 1) == cursor->function->id)
        cursor->definition = inst;
}

static const char *function_name(struct sb_arena *arena, const struct sb_module *module,
                                 const struct sb_cursor *cursor)
{
    const struct sb_inst *described = NULL;
    if (cursor->scope)
        described = sb_debug_function_of(module, sb_debug_operand(cursor->scope, 0));
    if (!described && cursor->definition)
        described = sb_debug_function_of(module, sb_debug_operand(cursor->definition, 0));
    const char *name = sb_debug_function_name(module, described);
    if (name)
        return name;
    if (!cursor->function)
        return NULL;

    name = sb_name(module, cursor->function->id);
    if (name) {
        name = without_wrapped_mark(name);
        /* glslang appends the parameter types: "integrate(f1;". A name too long to search is not
         * copied either, since every site would have its own copy. */
        const char *types = memchr(name, '(', sb_length_within(name, MAX_SEARCHED_NAME));
        return types ? sb_format(arena, "%.*s", (int)(types - name), name) : name;
    }
    SB_EACH (entry, module->entry_points)
        if (entry->function == cursor->function->id)
            return entry->name;
    return sb_format(arena, "%%%u", cursor->function->id);
}

struct sb_position sb_cursor_line(const struct sb_module *module, const struct sb_cursor *cursor)
{
    if (cursor->debug_line) {
        const char *file = sb_debug_file(module, sb_debug_operand(cursor->debug_line, 0));
        uint32_t line = sb_debug_number(module, cursor->debug_line, 1);
        if (file && line)
            return (struct sb_position){file, .line = line};
    }
    const char *file = cursor->line ? sb_string(module, cursor->line->words[1]) : NULL;
    if (file && cursor->line->words[2])
        return (struct sb_position){file, .line = cursor->line->words[2]};
    return (struct sb_position){0};
}

struct sb_position sb_cursor_position(struct sb_arena *arena, const struct sb_module *module,
                                      const struct sb_cursor *cursor)
{
    struct sb_position position = sb_cursor_line(module, cursor);
    position.function = function_name(arena, module, cursor);
    return position;
}
