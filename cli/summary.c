#include "cli/summary.h"

#include "spirv/check/generators.h"

#include <stdlib.h>
#include <string.h>

static const char *generator_name(struct sb_arena *arena, uint32_t generator)
{
    const char *tool = sb_generator_name(generator);
    return tool ? sb_format(arena, "%s, revision %u", tool, generator & 0xffff)
                : sb_format(arena, "tool %u, revision %u", generator >> 16, generator & 0xffff);
}

static bool has_text(const struct sb_module *module, const struct sb_inst *inst)
{
    const char *text = inst->op == SpvOpString   ? NULL
                       : inst->op == SpvOpSource ? sb_literal_string(inst, 4)
                                                 : sb_debug_string(module, inst, 1);
    return text && *text;
}

static int by_file(const void *a, const void *b)
{
    const char *left = ((const struct sb_source_summary *)a)->file;
    const char *right = ((const struct sb_source_summary *)b)->file;
    return left == right ? 0 : strcmp(left, right);
}

static void list_sources(struct sb_arena *arena, struct sb_summary *summary)
{
    const struct sb_shader *shader = summary->shader;
    SB_ARRAY(struct sb_source_summary) all = {0};
    SB_EACH (source, shader->sources.list)
        SB_PUSH(arena, all,
                (struct sb_source_summary){source->file, has_text(&shader->module, source->inst)});
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_file);
    SB_EACH (source, all) {
        if (source == all.items || by_file(source - 1, source))
            SB_PUSH(arena, summary->sources, *source);
        summary->sources.items[summary->sources.count - 1].has_text |= source->has_text;
    }
}

static void list_constants(struct sb_arena *arena, struct sb_summary *summary)
{
    const struct sb_shader *shader = summary->shader;
    SB_EACH (constant, shader->spec_constants) {
        if (!sb_is_debug_constant(shader, constant,
                                  (struct sb_constant_rule){.spec_id = SB_DEFAULT_CONSTANT_ID}))
            continue;
        const struct sb_inst *inst = constant->inst;
        bool is_integer = inst->op == SpvOpSpecConstant;
        SB_PUSH(arena, summary->constants,
                (struct sb_constant_summary){
                    .name = constant->name,
                    .type = is_integer ? "integer" : "bool",
                    .has_spec_id = constant->decoration != NULL,
                    .spec_id = constant->decoration ? constant->decoration->words[3] : 0,
                    .value = is_integer ? inst->words[3] : inst->op == SpvOpSpecConstantTrue});
    }
}

struct sb_summary sb_summarize(struct sb_arena *arena, const struct sb_shader *shader)
{
    const struct sb_module *module = &shader->module;
    struct sb_summary summary = {
        .shader = shader,
        .version = sb_format(arena, "%u.%u", module->version >> 16, module->version >> 8 & 0xff),
        .generator = generator_name(arena, module->generator),
    };
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals) {
        uint32_t op = sb_debug_op(module, inst);
        if (op == SB_DEBUG(EntryPoint) && !summary.compiler) {
            summary.compiler = sb_debug_string(module, inst, 2);
            summary.arguments = sb_debug_string(module, inst, 3);
        } else if (op == SB_DEBUG(BuildIdentifier)) {
            summary.build_identifier = sb_debug_string(module, inst, 0);
        }
    }
    for (int rule = 0; rule < SB_RULE_COUNT; rule++)
        summary.findings[sb_rule_severity(rule)] += shader->findings.seen[rule];
    list_sources(arena, &summary);
    list_constants(arena, &summary);
    return summary;
}
