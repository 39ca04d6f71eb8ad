#include "spirv/ir/builder.h"

#include "spirv/ir/findings.h"

#include <string.h>

#define uthash_malloc(size) sb_alloc(b->arena, 1, size)
#define uthash_free(pointer, size) ((void)(pointer))
#include <uthash.h>

enum side {
    BEFORE,
    AFTER,
    SIDES
};

struct sb_interned {
    const uint32_t *key; /* the opcode, then the operands without the result */
    uint32_t id;
    UT_hash_handle hh;
};

/* The entry's id is 0 if it is new. */
static struct sb_interned *intern(struct sb_builder *b, SpvOp op, const uint32_t *operands,
                                  size_t count)
{
    b->key.count = 0;
    SB_PUSH(b->arena, b->key, op);
    for (size_t i = 0; i < count; i++)
        SB_PUSH(b->arena, b->key, operands[i]);
    size_t key_bytes = b->key.count * sizeof(uint32_t);
    struct sb_interned *entry = NULL;
    HASH_FIND(hh, b->interned, b->key.items, key_bytes, entry);
    if (!entry) {
        entry = sb_alloc(b->arena, 1, sizeof *entry);
        entry->key = sb_copy(b->arena, b->key.items, key_bytes, 1);
        HASH_ADD_KEYPTR(hh, b->interned, entry->key, key_bytes, entry);
    }
    return entry;
}

static bool must_be_unique(SpvOp op)
{
    return op == SpvOpTypeVoid || op == SpvOpTypeBool || op == SpvOpTypeInt ||
           op == SpvOpTypeFloat || op == SpvOpTypeVector || op == SpvOpTypeFunction;
}

void sb_builder_init(struct sb_builder *b, struct sb_arena *arena, const struct sb_module *module)
{
    *b = (struct sb_builder){.arena = arena, .module = module, .bound = module->bound};
    b->replacements = sb_alloc(arena, module->insts.count, sizeof(struct sb_words *));
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals)
        if (must_be_unique(inst->op))
            intern(b, inst->op, inst->words + 2, inst->length - 2U)->id = inst->id;
}

static void append(struct sb_builder *b, struct sb_words *to, const uint32_t *words, size_t count)
{
    if (!count)
        return;
    SB_RESERVE(b->arena, *to, count);
    memcpy(to->items + to->count, words, count * sizeof *words);
    to->count += count;
}

static bool describes_removed(const struct sb_builder *b, const struct sb_inst *inst)
{
    if (inst->op != SpvOpName && inst->op != SpvOpDecorate && inst->op != SpvOpDecorateString)
        return false;
    const struct sb_inst *target = sb_definition(b->module, inst->words[1]);
    return target && sb_is_removed(b, target);
}

static void append_inserted(struct sb_builder *b, struct sb_words *to, size_t index, enum side side)
{
    const struct sb_words *inserted = b->insertions ? b->insertions[SIDES * index + side] : NULL;
    if (inserted)
        append(b, to, inserted->items, inserted->count);
}

struct sb_words sb_builder_write(struct sb_builder *b)
{
    const struct sb_module *module = b->module;
    struct sb_words out = {0};
    SB_RESERVE(b->arena, out, module->word_count);
    const uint32_t header[] = {SpvMagicNumber, module->version, module->generator, b->bound,
                               module->words[4]};
    append(b, &out, header, SB_COUNT(header));
    for (int section = 0; section < SB_SECTION_COUNT; section++) {
        struct sb_insts insts = sb_section(module, section);
        SB_EACH (inst, insts) {
            size_t index = (size_t)(inst - module->insts.items);
            const struct sb_words *replacement = b->replacements[index];
            append_inserted(b, &out, index, BEFORE);
            if (replacement)
                append(b, &out, replacement->items, replacement->count);
            else if (!describes_removed(b, inst))
                append(b, &out, inst->words, inst->length);
            append_inserted(b, &out, index, AFTER);
        }
        append(b, &out, b->added[section].items, b->added[section].count);
    }
    return out;
}

struct sb_module sb_reparse(struct sb_arena *arena, struct sb_words words)
{
    struct sb_module module = {0};
    struct sb_findings findings = {0};
    if (!sb_module_parse_in_place(arena, words.items, words.count * sizeof *words.items, &module,
                                  &findings))
        sb_arena_fail(arena, findings.list.items->message);
    return module;
}

uint32_t sb_new_id(struct sb_builder *b)
{
    if (b->bound >= SB_MAX_ID_BOUND)
        sb_arena_fail(b->arena, "the module has no ids left for new code");
    return b->bound++;
}

void sb_remove(struct sb_builder *b, const struct sb_inst *inst)
{
    b->replacements[inst - b->module->insts.items] = sb_alloc(b->arena, 1, sizeof(struct sb_words));
    b->changed = true;
}

bool sb_is_removed(const struct sb_builder *b, const struct sb_inst *inst)
{
    const struct sb_words *replacement = b->replacements[inst - b->module->insts.items];
    return replacement && !replacement->count;
}

void sb_replace(struct sb_builder *b, const struct sb_inst *inst)
{
    sb_remove(b, inst);
    b->cursor = b->replacements[inst - b->module->insts.items];
}

static void insert_at(struct sb_builder *b, const struct sb_inst *inst, enum side side)
{
    if (!b->insertions)
        b->insertions =
            sb_alloc(b->arena, SIDES * b->module->insts.count, sizeof(struct sb_words *));
    struct sb_words **inserted = &b->insertions[SIDES * (inst - b->module->insts.items) + side];
    if (!*inserted)
        *inserted = sb_alloc(b->arena, 1, sizeof **inserted);
    b->cursor = *inserted;
}

void sb_insert_before(struct sb_builder *b, const struct sb_inst *inst)
{
    insert_at(b, inst, BEFORE);
}

void sb_insert_after(struct sb_builder *b, const struct sb_inst *inst)
{
    insert_at(b, inst, AFTER);
}

void sb_append_to(struct sb_builder *b, enum sb_section section)
{
    b->cursor = &b->added[section];
}

static void start_instruction(struct sb_builder *b, struct sb_words *to, SpvOp op, size_t operands)
{
    if (operands >= UINT16_MAX)
        sb_arena_fail(b->arena, "an instruction would grow past 65,535 words");
    SB_PUSH(b->arena, *to, (uint32_t)(operands + 1) << SpvWordCountShift | op);
    b->changed = true;
}

void sb_emit(struct sb_builder *b, SpvOp op, const uint32_t *operands, size_t count)
{
    start_instruction(b, b->cursor, op, count);
    append(b, b->cursor, operands, count);
}

uint32_t sb_value(struct sb_builder *b, SpvOp op, uint32_t type, const uint32_t *operands,
                  size_t count)
{
    uint32_t id = sb_new_id(b);
    start_instruction(b, b->cursor, op, count + 2);
    append(b, b->cursor, SB_OPERANDS(type, id));
    append(b, b->cursor, operands, count);
    return id;
}

uint32_t sb_test(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t right)
{
    return SB_VALUE(b, op, sb_bool_type(b), left, right);
}

uint32_t sb_compute(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t right)
{
    return SB_VALUE(b, op, sb_uint_type(b), left, right);
}

uint32_t sb_with_literal(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t literal)
{
    return sb_compute(b, op, left, sb_uint(b, literal));
}

uint32_t sb_choose(struct sb_builder *b, uint32_t condition, uint32_t yes, uint32_t no)
{
    return SB_VALUE(b, SpvOpSelect, sb_uint_type(b), condition, yes, no);
}

void sb_declare(struct sb_builder *b, enum sb_section section, SpvOp op, const uint32_t *operands,
                size_t count)
{
    start_instruction(b, &b->added[section], op, count);
    append(b, &b->added[section], operands, count);
}

void sb_require_capability(struct sb_builder *b, SpvCapability capability)
{
    struct sb_interned *entry = intern(b, SpvOpCapability, SB_OPERANDS(capability));
    if (!entry->id++ && !sb_has_capability(b->module, capability))
        SB_DECLARE(b, SB_SECTION_CAPABILITIES, SpvOpCapability, capability);
}

void sb_require_extension(struct sb_builder *b, const char *name)
{
    if (sb_has_extension(b->module, name))
        return;
    size_t count = strlen(name) / 4 + 1;
    uint32_t *words = sb_alloc(b->arena, count, sizeof *words);
    memcpy(words, name, strlen(name) + 1);
    sb_declare(b, SB_SECTION_EXTENSIONS, SpvOpExtension, words, count);
}

uint32_t sb_type(struct sb_builder *b, SpvOp op, const uint32_t *operands, size_t count)
{
    struct sb_interned *entry = intern(b, op, operands, count);
    if (!entry->id) {
        struct sb_words *globals = &b->added[SB_SECTION_GLOBALS];
        entry->id = sb_new_id(b);
        start_instruction(b, globals, op, count + 1);
        append(b, globals, &entry->id, 1);
        append(b, globals, operands, count);
    }
    return entry->id;
}

uint32_t sb_void_type(struct sb_builder *b)
{
    return sb_type(b, SpvOpTypeVoid, NULL, 0);
}

uint32_t sb_bool_type(struct sb_builder *b)
{
    return sb_type(b, SpvOpTypeBool, NULL, 0);
}

uint32_t sb_uint_type(struct sb_builder *b)
{
    return SB_TYPE(b, SpvOpTypeInt, 32, 0);
}

/* `operands` starts with the result type. */
static uint32_t global_value(struct sb_builder *b, SpvOp op, const uint32_t *operands, size_t count)
{
    struct sb_interned *entry = intern(b, op, operands, count);
    if (!entry->id) {
        struct sb_words *cursor = b->cursor;
        sb_append_to(b, SB_SECTION_GLOBALS);
        entry->id = sb_value(b, op, operands[0], operands + 1, count - 1);
        b->cursor = cursor;
    }
    return entry->id;
}

uint32_t sb_constant(struct sb_builder *b, uint32_t type, uint32_t width, uint64_t bits)
{
    const uint32_t operands[] = {type, (uint32_t)bits, (uint32_t)(bits >> 32)};
    return global_value(b, SpvOpConstant, operands, width > 32 ? 3 : 2);
}

uint32_t sb_uint(struct sb_builder *b, uint32_t value)
{
    return sb_constant(b, sb_uint_type(b), 32, value);
}

uint32_t sb_true(struct sb_builder *b)
{
    uint32_t type = sb_bool_type(b);
    return global_value(b, SpvOpConstantTrue, &type, 1);
}

uint32_t sb_null(struct sb_builder *b, uint32_t type)
{
    return global_value(b, SpvOpConstantNull, &type, 1);
}

uint32_t sb_undefined(struct sb_builder *b, uint32_t type)
{
    return global_value(b, SpvOpUndef, &type, 1);
}

void sb_label(struct sb_builder *b, uint32_t label)
{
    SB_EMIT(b, SpvOpLabel, label);
    b->block = label;
}

uint32_t sb_begin_function(struct sb_builder *b, uint32_t result_type, uint32_t *parameters,
                           size_t count)
{
    struct sb_words signature = {0};
    append(b, &signature, &result_type, 1);
    append(b, &signature, parameters, count);
    uint32_t type = sb_type(b, SpvOpTypeFunction, signature.items, signature.count);
    sb_append_to(b, SB_SECTION_FUNCTIONS);
    uint32_t function = SB_VALUE(b, SpvOpFunction, result_type, SpvFunctionControlMaskNone, type);
    for (size_t i = 0; i < count; i++)
        parameters[i] = sb_value(b, SpvOpFunctionParameter, parameters[i], NULL, 0);
    sb_label(b, sb_new_id(b));
    return function;
}

void sb_end_function(struct sb_builder *b, uint32_t value)
{
    sb_emit(b, value ? SpvOpReturnValue : SpvOpReturn, &value, value != 0);
    sb_emit(b, SpvOpFunctionEnd, NULL, 0);
}

static uint32_t open_if(struct sb_builder *b, uint32_t condition, bool is_rare)
{
    uint32_t body = sb_new_id(b);
    uint32_t merge = sb_new_id(b);
    SB_EMIT(b, SpvOpSelectionMerge, merge, SpvSelectionControlDontFlattenMask);
    if (is_rare)
        SB_EMIT(b, SpvOpBranchConditional, condition, body, merge, SB_RARE_WEIGHT, SB_USUAL_WEIGHT);
    else
        SB_EMIT(b, SpvOpBranchConditional, condition, body, merge);
    sb_label(b, body);
    return merge;
}

uint32_t sb_if(struct sb_builder *b, uint32_t condition)
{
    return open_if(b, condition, false);
}

uint32_t sb_if_rarely(struct sb_builder *b, uint32_t condition)
{
    return open_if(b, condition, true);
}

void sb_end_if(struct sb_builder *b, uint32_t merge)
{
    SB_EMIT(b, SpvOpBranch, merge);
    sb_label(b, merge);
}

struct sb_loop sb_do(struct sb_builder *b)
{
    struct sb_loop loop = {.entry = b->block};
    loop.body = sb_new_id(b);
    loop.merge = sb_new_id(b);
    SB_EMIT(b, SpvOpBranch, loop.body);
    sb_label(b, loop.body);
    return loop;
}

void sb_while(struct sb_builder *b, struct sb_loop loop, uint32_t condition)
{
    SB_EMIT(b, SpvOpLoopMerge, loop.merge, loop.body, SpvLoopControlDontUnrollMask);
    SB_EMIT(b, SpvOpBranchConditional, condition, loop.body, loop.merge);
    sb_label(b, loop.merge);
}
