/* Lines and columns: their order, and whether the embedded text has them. */
#include "spirv/check/checker.h"

#include <string.h>

/* Only sources that share their strings can hold more text than the module does. */
#define TEXT_BYTES_PER_MODULE_WORD 8

static bool is_line_directive(const char *line)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return false;
    line += 1 + strspn(line + 1, " \t");
    return strncmp(line, "line", strlen("line")) == 0 || (*line >= '0' && *line <= '9');
}

/* Lines end in LF, CRLF or CR. `is_open` says that the part before ended within a line. */
static void measure_part(struct sb_checker *c, struct sb_text *text, const char *at, bool *is_open)
{
    while (*at) {
        size_t length = strcspn(at, "\r\n");
        c->has_line_directives |= is_line_directive(at);
        if (!*is_open)
            SB_PUSH(c->arena, text->line_lengths, 0);
        text->line_lengths.items[text->line_lengths.count - 1] += (uint32_t)length;
        at += length;
        *is_open = !*at;
        if (*at)
            at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    }
}

void sb_measure_texts(struct sb_checker *c)
{
    const struct sb_module *module = c->module;
    size_t budget = module->word_count * TEXT_BYTES_PER_MODULE_WORD;
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    const struct sb_inst *source = NULL;
    bool is_open = false;
    SB_EACH (inst, globals) {
        uint32_t op = sb_debug_op(module, inst);
        if (op != SB_DEBUG(SourceContinued))
            source = op == SB_DEBUG(Source) ? inst : NULL;
        const char *part = source ? sb_debug_string(module, inst, inst == source) : NULL;
        if (!part)
            continue;
        size_t length = strlen(part);
        if (length > budget) {
            c->ids[source->id].text = 0;
            c->findings->first_shielded = source;
            return;
        }
        budget -= length;
        if (!c->ids[source->id].text) {
            SB_PUSH(c->arena, c->texts, (struct sb_text){{0}});
            c->ids[source->id].text = (uint32_t)c->texts.count;
            is_open = false;
        }
        measure_part(c, &c->texts.items[c->texts.count - 1], part, &is_open);
    }
}

struct point {
    const char *line_name, *column_name;
    uint32_t line, column;
};

/* False if it is a finding. */
static bool check_point(struct sb_checker *c, uint32_t source, struct point point)
{
    uint32_t after =
        sb_debug_definition(c->module, source, SB_DEBUG(Source)) ? c->ids[source].text : 0;
    const struct sb_text *text = after ? &c->texts.items[after - 1] : NULL;
    if (!text || !text->line_lengths.count || !point.line)
        return true;
    size_t lines = text->line_lengths.count;
    if (point.line > lines) {
        /* #line renumbers the text, and glslang may give a declaration the wrong file. */
        bool is_explained = c->has_line_directives || !c->subject.spec->in_block;
        sb_shield(c);
        sb_fault(c, is_explained ? SB_RULE_POSITION_INEXACT : SB_RULE_LINE_PAST_TEXT,
                 "%s is %u, but the text of its Source ends with line %zu", point.line_name,
                 point.line, lines);
        return false;
    }
    uint32_t length = text->line_lengths.items[point.line - 1];
    if (point.column > length + 1) {
        sb_shield(c);
        sb_fault(c, SB_RULE_POSITION_INEXACT, "%s is %u, but line %u of its Source has %u bytes",
                 point.column_name, point.column, point.line, length);
        return false;
    }
    return true;
}

static void check_line(struct sb_checker *c)
{
    const struct sb_inst *inst = c->subject.inst;
    uint32_t numbers[4] = {0};
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        if (!sb_constant_u32(c->module, sb_debug_operand(inst, i + 1), &numbers[i]))
            return;
    struct point start = {"Line Start", "Column Start", numbers[0], numbers[2]};
    struct point end = {"Line End", "Column End", numbers[1], numbers[3]};
    /* The specification allows line 0, and spirv-val does not. */
    if (start.line == 0)
        sb_shield(c);
    if (end.line < start.line)
        sb_fault(c, SB_RULE_LINE_ORDER, "Line End is %u; it must not be less than Line Start, %u",
                 end.line, start.line);
    else if (end.line == start.line && end.column < start.column)
        sb_fault(c, SB_RULE_LINE_ORDER,
                 "Column End is %u; on one line it must not be less than Column Start, %u",
                 end.column, start.column);
    else if (check_point(c, sb_debug_operand(inst, 0), start))
        check_point(c, sb_debug_operand(inst, 0), end);
}

void sb_check_position(struct sb_checker *c)
{
    const struct sb_inst *inst = c->subject.inst;
    if (inst->words[4] == SB_DEBUG(Line)) {
        check_line(c);
        return;
    }
    struct point point = {.line_name = "Line", .column_name = "Column"};
    if (c->texts.count && !c->subject.spec->in_block &&
        sb_operand_number(c->module, inst, SB_KIND_LINE, &point.line) &&
        sb_operand_number(c->module, inst, SB_KIND_COLUMN, &point.column))
        check_point(c, inst->words[sb_find_operand(c->module, inst, SB_KIND_SOURCE)], point);
}
