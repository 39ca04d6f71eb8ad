/* Chains that must end: a scope cannot lie within itself, nor a type hold itself by value. A type
 * may well reach itself through a pointer or a method, so those operands are not followed. */
#include "spirv/check/checker.h"

#define ON_PATH UINT32_MAX

struct step {
    const struct sb_inst *inst;
    const struct sb_operand_spec *operand; /* the last one that was looked at */
    uint32_t word;
    uint32_t depth; /* of the longest chain from here so far */
};

struct search {
    struct sb_checker *c;
    enum sb_operand_trait link;
    uint32_t *depths; /* by id: 0 before the visit, ON_PATH during it */
    SB_ARRAY(struct step) path;
};

static void enter(struct search *search, const struct sb_inst *inst)
{
    search->depths[inst->id] = ON_PATH;
    SB_PUSH(search->c->arena, search->path, (struct step){inst, NULL, SB_FIRST_DEBUG_OPERAND, 1});
}

static bool is_static_member(const struct sb_module *module, const struct sb_inst *inst)
{
    uint32_t flags = 0;
    return inst->words[4] == SB_DEBUG(TypeMember) &&
           sb_operand_number(module, inst, SB_KIND_FLAGS, &flags) &&
           flags & NonSemanticShaderDebugInfo100FlagStaticMember;
}

static const struct sb_inst *next_link(const struct search *search, struct step *step)
{
    const struct sb_module *module = search->c->module;
    enum sb_set set = sb_import_of(module, step->inst)->set;
    const struct sb_debug_spec *spec = sb_debug_spec(set, step->inst->words[4]);
    while (step->word < step->inst->length) {
        step->operand = sb_next_operand(spec, set, step->operand);
        if (!step->operand)
            break;
        uint32_t id = step->inst->words[step->word++];
        const struct sb_inst *named =
            step->operand->traits & search->link ? sb_definition(module, id) : NULL;
        if (named && sb_spec_of(module, named) && !is_static_member(module, named))
            return named;
    }
    return NULL;
}

static void report_cycle(struct search *search, const struct step *step,
                         const struct sb_inst *named)
{
    sb_set_subject(search->c, step->inst);
    sb_fault(search->c, SB_RULE_CYCLE, "%s is %s, which leads back here; %s", step->operand->name,
             sb_describe(search->c->module, named).text,
             search->link == SB_NESTS_IN
                 ? "a scope or inlined call cannot lie within itself"
                 : "a type can refer to itself only through a DebugTypePointer or a method");
}

static void leave(struct search *search)
{
    const struct step *step = &search->path.items[--search->path.count];
    search->depths[step->inst->id] = step->depth;
    if (search->link == SB_NESTS_IN && step->depth == SB_MAX_NESTING + 1) {
        sb_set_subject(search->c, step->inst);
        sb_fault(search->c, SB_RULE_LIMIT, "it is nested more than the limit of %d deep",
                 SB_MAX_NESTING);
    }
}

static void deepen(struct step *step, uint32_t depth_of_link)
{
    if (depth_of_link >= step->depth)
        step->depth = depth_of_link + 1;
}

static void search_from(struct search *search, const struct sb_inst *start)
{
    enter(search, start);
    while (search->path.count) {
        struct step *step = &search->path.items[search->path.count - 1];
        const struct sb_inst *named = next_link(search, step);
        if (!named) {
            leave(search);
            if (search->path.count)
                deepen(step - 1, step->depth);
        } else if (search->depths[named->id] == ON_PATH) {
            report_cycle(search, step, named);
        } else if (search->depths[named->id]) {
            deepen(step, search->depths[named->id]);
        } else {
            enter(search, named);
        }
    }
}

static void search_all(struct sb_checker *c, enum sb_operand_trait link)
{
    struct search search = {.c = c, .link = link};
    search.depths = sb_alloc_by_id(c->arena, c->module, sizeof *search.depths);
    struct sb_insts globals = sb_section(c->module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals)
        if (sb_spec_of(c->module, inst) && !search.depths[inst->id])
            search_from(&search, inst);
}

void sb_check_cycles(struct sb_checker *c)
{
    search_all(c, SB_NESTS_IN);
    if (c->has_forward_references)
        search_all(c, SB_CONTAINS);
}
