/* Hashes a bare module with each id replaced by what it stands for. A plain declaration stands for
 * its contents. Any other result gets a number of its own, in the order in which the functions
 * reach it, because debug info makes compilers declare things in another order. It also makes
 * them declare local variables that nothing uses, so those and their types do not count. */
#include "spirv/check/check.h"
#include "spirv/ir/operands.h"
#include "spirv/passes/strip.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum meaning_kind {
    UNDEFINED,
    BY_NUMBER,
    BY_CONTENTS,
};

struct meaning {
    enum meaning_kind kind;
    bool reached;
    uint32_t value[4];
};

struct hashing {
    struct sb_arena *arena;
    const struct sb_module *module;
    struct meaning *meanings; /* by id */
    uint8_t *roles;
    uint32_t numbers;
    struct sb_words reached; /* ids, in that order */
    size_t followed;         /* how many of them have had their operands reached */
    struct sb_words spelling;
    SB_ARRAY(XXH128_hash_t) hashes;
};

/* Decorations tell two declarations with the same contents apart. A pointer that is declared
 * forward may be part of its own contents. */
static void choose_kinds(struct hashing *h)
{
    const struct sb_module *module = h->module;
    SB_EACH (inst, module->insts)
        if (inst->id)
            h->meanings[inst->id].kind = sb_is_plain_declaration(inst) ? BY_CONTENTS : BY_NUMBER;
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, module->insts) {
        bool annotates = inst >= annotations.items && inst < annotations.items + annotations.count;
        if (!annotates && inst->op != SpvOpTypeForwardPointer)
            continue;
        bool lists_targets = inst->op == SpvOpGroupDecorate || inst->op == SpvOpGroupMemberDecorate;
        for (size_t word = 1; word < (lists_targets ? inst->length : 2U); word++)
            if (sb_definition(module, sb_word(inst, word)))
                h->meanings[inst->words[word]].kind = BY_NUMBER;
    }
}

static void reach(struct hashing *h, uint32_t id)
{
    if (!sb_definition(h->module, id) || h->meanings[id].reached)
        return;
    h->meanings[id].reached = true;
    if (h->meanings[id].kind == BY_NUMBER)
        h->meanings[id].value[0] = h->numbers++;
    SB_PUSH(h->arena, h->reached, id);
}

static void reach_operands(struct hashing *h, const struct sb_inst *inst)
{
    sb_word_roles(h->module, inst, h->roles);
    for (size_t word = 1; word < inst->length; word++)
        if (h->roles[word] != SB_ROLE_LITERAL)
            reach(h, inst->words[word]);
}

static void reach_all_from(struct hashing *h, const struct sb_inst *inst)
{
    reach_operands(h, inst);
    while (h->followed < h->reached.count)
        reach_operands(h, sb_definition(h->module, h->reached.items[h->followed++]));
}

/* What a decoration is of, or else the instruction's own result, or NULL. */
static const struct sb_inst *subject_of(const struct sb_module *module, const struct sb_inst *inst)
{
    bool decorates = inst->op == SpvOpDecorate || inst->op == SpvOpMemberDecorate ||
                     inst->op == SpvOpDecorateString || inst->op == SpvOpMemberDecorateString;
    return sb_definition(module, decorates ? sb_word(inst, 1) : inst->id);
}

static bool is_local(const struct sb_inst *inst)
{
    return sb_is_variable(inst) && sb_word(inst, 3) == SpvStorageClassFunction;
}

/* True for a declaration, or a decoration of one, that counts only if something else reaches it. */
static bool is_idle(const struct hashing *h, const struct sb_inst *inst)
{
    const struct sb_inst *subject = subject_of(h->module, inst);
    return subject && !h->meanings[subject->id].reached &&
           (is_local(subject) || subject->op == SpvOpTypeStruct || subject->op == SpvOpTypeArray);
}

static void number_from(struct hashing *h, enum sb_section section)
{
    struct sb_insts insts = sb_section(h->module, section);
    SB_EACH (inst, insts)
        if (h->meanings[inst->id].kind != BY_CONTENTS && !is_idle(h, inst))
            reach_all_from(h, inst);
}

/* A hash of a declaration and its decorations that needs no numbers. */
static uint64_t *find_likenesses(struct hashing *h)
{
    const struct sb_module *module = h->module;
    uint64_t *likenesses = sb_alloc(h->arena, module->id_count, sizeof *likenesses);
    SB_EACH (entry, module->entry_points)
        for (size_t word = entry->first_interface_word; word < entry->inst->length; word++)
            if (sb_definition(module, entry->inst->words[word]))
                likenesses[entry->inst->words[word]] +=
                    XXH3_64bits_withSeed(entry->name, strlen(entry->name), entry->model);
    for (int section = SB_SECTION_ANNOTATIONS; section <= SB_SECTION_GLOBALS; section++) {
        struct sb_insts insts = sb_section(module, section);
        SB_EACH (inst, insts) {
            const struct sb_inst *subject = subject_of(module, inst);
            uint64_t hash = 0;
            sb_word_roles(module, inst, h->roles);
            for (size_t word = 0; subject && word < inst->length; word++) {
                uint64_t part = inst->words[word];
                if (h->roles[word] != SB_ROLE_LITERAL)
                    part = part < module->id_count && part != subject->id ? likenesses[part] : 0;
                hash = XXH3_64bits_withSeed(&part, sizeof part, hash);
            }
            if (subject)
                likenesses[subject->id] += hash;
        }
    }
    return likenesses;
}

struct unused_global {
    uint64_t likeness;
    const struct sb_inst *inst;
};

static int by_likeness(const void *a, const void *b)
{
    const struct unused_global *left = a;
    const struct unused_global *right = b;
    if (left->likeness != right->likeness)
        return left->likeness < right->likeness ? -1 : 1;
    return (left->inst > right->inst) - (left->inst < right->inst);
}

/* No code gives these variables an order, and that of their declarations must not. */
static void number_unused_globals(struct hashing *h)
{
    const uint64_t *likenesses = find_likenesses(h);
    SB_ARRAY(struct unused_global) unused = {0};
    struct sb_insts globals = sb_section(h->module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals)
        if (sb_is_variable(inst) && !h->meanings[inst->id].reached)
            SB_PUSH(h->arena, unused, (struct unused_global){likenesses[inst->id], inst});
    if (unused.count)
        qsort(unused.items, unused.count, sizeof *unused.items, by_likeness);
    SB_EACH (global, unused)
        reach_all_from(h, global->inst);
}

static void spell_meaning(struct hashing *h, uint32_t id)
{
    struct meaning meaning = {UNDEFINED, .value = {id}};
    if (sb_definition(h->module, id))
        meaning = h->meanings[id];
    SB_PUSH(h->arena, h->spelling, meaning.kind);
    for (size_t i = 0; i < (meaning.kind == BY_CONTENTS ? SB_COUNT(meaning.value) : 1); i++)
        SB_PUSH(h->arena, h->spelling, meaning.value[i]);
}

static XXH128_hash_t hash_spelling(struct hashing *h)
{
    size_t bytes = h->spelling.count * sizeof *h->spelling.items;
    h->spelling.count = 0;
    return XXH3_128bits(h->spelling.items, bytes);
}

static XXH128_hash_t hash_words(struct hashing *h, const struct sb_inst *inst, size_t count)
{
    bool has_number = h->meanings[inst->id].kind == BY_NUMBER;
    sb_word_roles(h->module, inst, h->roles);
    for (size_t word = 0; word < count; word++) {
        uint8_t role = h->roles[word];
        if (role == SB_ROLE_LITERAL || role == SB_ROLE_UNKNOWN)
            SB_PUSH(h->arena, h->spelling, inst->words[word]);
        if (role == SB_ROLE_ID || role == SB_ROLE_UNKNOWN || (role == SB_ROLE_RESULT && has_number))
            spell_meaning(h, inst->words[word]);
    }
    return hash_spelling(h);
}

static void find_meanings(struct hashing *h)
{
    choose_kinds(h);
    number_from(h, SB_SECTION_FUNCTIONS);
    /* Then whatever no function uses. */
    number_unused_globals(h);
    for (int section = SB_SECTION_GLOBALS; section >= 0; section--)
        number_from(h, section);
    SB_EACH (inst, h->module->insts) {
        if (h->meanings[inst->id].kind != BY_CONTENTS)
            continue;
        XXH128_hash_t contents = hash_words(h, inst, inst->length);
        memcpy(h->meanings[inst->id].value, &contents, sizeof contents);
    }
}

/* An interface is a set, so each of its variables counts on its own. */
static void add_entry_points(struct hashing *h)
{
    SB_EACH (entry, h->module->entry_points) {
        XXH128_hash_t head = hash_words(h, entry->inst, entry->first_interface_word);
        SB_PUSH(h->arena, h->hashes, head);
        for (size_t word = entry->first_interface_word; word < entry->inst->length; word++) {
            spell_meaning(h, entry->inst->words[word]);
            XXH128_hash_t pair[] = {head, hash_spelling(h)};
            SB_PUSH(h->arena, h->hashes, XXH3_128bits(pair, sizeof pair));
        }
    }
}

static void add_instruction(struct hashing *h, const struct sb_inst *inst)
{
    XXH128_hash_t hash = hash_words(h, inst, inst->length);
    SB_PUSH(h->arena, h->hashes, hash);
}

static void add_locals(struct hashing *h, bool also_idle)
{
    struct sb_insts insts = sb_section(h->module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, insts)
        if (is_local(inst) && (also_idle || !is_idle(h, inst)))
            add_instruction(h, inst);
}

static struct sb_digest digest_so_far(const struct hashing *h)
{
    return sb_digest_of(h->hashes.items, h->hashes.count * sizeof *h->hashes.items);
}

static void add_section(struct hashing *h, enum sb_section section)
{
    struct sb_insts insts = sb_section(h->module, section);
    SB_EACH (inst, insts) {
        /* Under SPIR-V 1.6 a module may declare this extension or not. */
        bool optional = inst->op == SpvOpExtension &&
                        strcmp(sb_literal_string(inst, 1), SB_NON_SEMANTIC_EXTENSION) == 0;
        if (h->meanings[inst->id].kind != BY_CONTENTS && inst->op != SpvOpEntryPoint && !optional &&
            !is_local(inst) && !is_idle(h, inst))
            add_instruction(h, inst);
    }
}

struct sb_semantic_hash sb_semantic_hash(struct sb_arena *arena, const struct sb_module *module)
{
    struct sb_module bare = sb_bare_module(arena, module);
    /* An instruction without a result looks at the meaning of id 0, which stays undefined. */
    struct hashing h = {.arena = arena,
                        .module = &bare,
                        .meanings = sb_alloc(arena, bare.id_count + 1, sizeof *h.meanings),
                        .roles = sb_alloc(arena, SB_MAX_INSTRUCTION_WORDS, sizeof *h.roles)};
    find_meanings(&h);
    SB_PUSH(arena, h.hashes, (XXH128_hash_t){.low64 = bare.version});
    add_entry_points(&h);
    for (int section = 0; section < SB_SECTION_FUNCTIONS; section++)
        add_section(&h, section);
    add_locals(&h, false);
    /* Order matters only in the functions' code. */
    qsort(h.hashes.items, h.hashes.count, sizeof *h.hashes.items, XXH128_cmp);
    add_section(&h, SB_SECTION_FUNCTIONS);
    struct sb_digest code = digest_so_far(&h);
    add_locals(&h, true);
    return (struct sb_semantic_hash){code, digest_so_far(&h)};
}
