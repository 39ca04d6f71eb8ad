#include "spirv/breakpoints.h"

#include "spirv/condition.h"
#include "spirv/loops.h"
#include "spirv/memo.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t"

const char *sb_parse_breakpoint(struct sb_arena *arena, const char *text,
                                struct sb_breakpoint *breakpoint)
{
    /* The file's name may have colons of its own. */
    for (const char *colon = text; (colon = strchr(colon, ':')); colon++) {
        const char *digits = colon + 1 + strspn(colon + 1, SPACES);
        size_t count = strspn(digits, "0123456789");
        if (!count || !strchr(SPACES, digits[count]))
            continue;
        int length = (int)(colon - text);
        while (length && strchr(SPACES, text[length - 1]))
            length--;
        *breakpoint = (struct sb_breakpoint){
            sb_copy_string(arena, text), sb_format(arena, "%.*s", length, text),
            count <= 9 ? (uint32_t)strtoul(digits, NULL, 10) : 0, NULL};
        const char *rest = digits + count + strspn(digits + count, SPACES);
        if (!length)
            return "the file's name is missing";
        if (!breakpoint->line)
            return "a line's number runs from 1 to 999999999";
        if (!*rest)
            return NULL;
        if (strncasecmp(rest, "if", 2) != 0 || isalnum((unsigned char)rest[2]))
            return "only `if` and a condition may follow the line's number";
        return sb_parse_condition(arena, rest + 2, &breakpoint->condition);
    }
    return "it is not of the form file:line or file:line if condition";
}

static int folded(char letter)
{
    return letter == '\\' ? '/' : letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static const char *without_leading_dots(const char *path)
{
    for (size_t dots; (dots = strspn(path, ".")) && dots <= 2 && folded(path[dots]) == '/';)
        path += dots + 1;
    return path;
}

bool sb_paths_match(const char *left, const char *right)
{
    left = without_leading_dots(left);
    right = without_leading_dots(right);
    size_t l = strlen(left);
    size_t r = strlen(right);
    if (!l || !r)
        return false;
    for (; l && r; l--, r--)
        if (folded(left[l - 1]) != folded(right[r - 1]))
            return false;
    return (!l && !r) || folded(*(l ? left + l - 1 : right + r - 1)) == '/' ||
           folded(*(l ? right : left)) == '/';
}

bool sb_has_file_of(const struct sb_shader *shader, struct sb_breakpoints breakpoints)
{
    SB_EACH (breakpoint, breakpoints)
        SB_EACH (source, shader->sources.list)
            if (sb_paths_match(breakpoint->file, source->file))
                return true;
    return false;
}

/* Compilers leave a stale line on branches, and optimizers drop scopes, so only the best of a
 * line's instructions in a function count. */
enum rank {
    NOT_CODE,
    BRANCH,
    UNSCOPED,
    SCOPED,
};

static enum rank rank_of(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_cursor *cursor = sb_cursor_at(flow, inst);
    const struct sb_import *import = sb_import_of(flow->module, inst);
    if (!cursor->block || (import && SB_DEBUG_INFO_SETS & 1U << import->set))
        return NOT_CODE;
    switch (inst->op) {
    case SpvOpNop:
    case SpvOpUndef:
    case SpvOpLabel:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpPhi:
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpUnreachable:
        return NOT_CODE;
    case SpvOpBranch:
    case SpvOpReturn:
        return BRANCH;
    default:
        return cursor->scope ? SCOPED : UNSCOPED;
    }
}

struct search {
    struct sb_flow *flow;
    const struct sb_breakpoint *breakpoint;
    uint32_t line;
    struct sb_stops stops;
};

/* 0 unless the instruction is in the breakpoint's file. */
static uint32_t line_of(const struct search *search, const struct sb_inst *inst)
{
    struct sb_position at = sb_cursor_line(search->flow->module, sb_cursor_at(search->flow, inst));
    return at.file && sb_paths_match(search->breakpoint->file, at.file) ? at.line : 0;
}

static bool describes_line(const struct search *search, const struct sb_inst *inst)
{
    const struct sb_module *module = search->flow->module;
    const struct sb_inst *local = sb_definition(module, sb_debug_operand(inst, 0));
    bool is_parameter = local && sb_debug_operand(local, 7);
    return line_of(search, inst) == search->line && !is_parameter &&
           !sb_definition_as(module, sb_debug_operand(inst, 1), SpvOpPhi);
}

/* Nothing may come between a merge and its branch. And what the debug info says of the line's own
 * assignments, which may have no code left, must come after the stop. */
static const struct sb_inst *place_before(const struct search *search, const struct sb_inst *code)
{
    const struct sb_inst *before = code;
    for (const struct sb_inst *inst = code - 1;; inst--) {
        uint32_t op = sb_debug_op(search->flow->module, inst);
        if (inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge ||
            ((op == SB_DEBUG(Declare) || op == SB_DEBUG(Value)) && describes_line(search, inst)))
            before = inst;
        else if (op != SB_DEBUG(Line) && op != SB_DEBUG(NoLine) && op != SB_DEBUG(Scope) &&
                 op != SB_DEBUG(NoScope) && inst->op != SpvOpLine && inst->op != SpvOpNoLine)
            return before;
    }
}

static bool follows_mark(const struct sb_flow *flow, const struct sb_block *block)
{
    for (const struct sb_edge *edge = block->predecessors; edge; edge = edge->next_predecessor)
        if (edge->from->mark == flow->mark)
            return true;
    return false;
}

/* An instruction enters the line unless an earlier one of the line leads to it. */
static void add_entries(struct search *search, const struct sb_inst_list *code, enum rank rank)
{
    struct sb_flow *flow = search->flow;
    struct sb_block *swept = sb_block_of(flow->dominators, code->items[0]);
    flow->mark++;
    for (size_t i = 0; i < (rank == BRANCH ? 1 : code->count); i++) {
        const struct sb_inst *inst = code->items[i];
        struct sb_block *block = sb_block_of(flow->dominators, inst);
        for (; swept <= block; swept++)
            if (follows_mark(flow, swept))
                swept->mark = flow->mark;
        if (block->mark != flow->mark && block->order)
            SB_PUSH(flow->arena, search->stops, (struct sb_stop){inst, place_before(search, inst)});
        block->mark = flow->mark;
    }
}

/* A `for` whose first clause has no code left would stop at its test, in every round. The
 * DebugValue of that clause, just before the branch into the loop, stands in for it. */
static const struct sb_inst *first_clause(const struct search *search, const struct sb_inst *test)
{
    const struct sb_block *header = sb_block_of(search->flow->dominators, test);
    const struct sb_block *before = header->immediate;
    if (!before || !before->terminator || sb_loop_after(search->flow, before->label) != header)
        return NULL;
    const struct sb_inst *branch = before->terminator;
    return line_of(search, branch) == search->line && place_before(search, branch) != branch
               ? branch
               : NULL;
}

static void search_function(struct search *search, const struct sb_function *function)
{
    struct sb_flow *flow = search->flow;
    enum rank best = BRANCH;
    for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++)
        if (rank_of(flow, inst) > best && line_of(search, inst) == search->line)
            best = rank_of(flow, inst);

    struct sb_memo by_copy = {0};
    SB_ARRAY(const struct sb_inst_list *) copies = {0};
    for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++) {
        if (rank_of(flow, inst) != best || line_of(search, inst) != search->line)
            continue;
        const struct sb_inst *scope = sb_cursor_at(flow, inst)->scope;
        struct sb_inst_list *code = SB_MEMO(flow->arena, &by_copy, struct sb_inst_list,
                                            scope ? sb_debug_operand(scope, 1) : 0);
        const struct sb_inst *clause = code->count ? NULL : first_clause(search, inst);
        if (!code->count)
            SB_PUSH(flow->arena, copies, code);
        SB_PUSH(flow->arena, *code, clause ? clause : inst);
    }
    SB_EACH (code, copies)
        add_entries(search, *code, best);
}

struct sb_stops sb_find_stops(struct sb_flow *flow, const struct sb_breakpoint *breakpoint)
{
    struct search search = {flow, breakpoint, .line = UINT32_MAX};
    struct sb_insts code = sb_section(flow->module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code) {
        uint32_t line = rank_of(flow, inst) ? line_of(&search, inst) : 0;
        if (line >= breakpoint->line && line < search.line)
            search.line = line;
    }
    SB_EACH (function, flow->functions)
        if ((*function)->reached && search.line != UINT32_MAX)
            search_function(&search, *function);
    return search.stops;
}
