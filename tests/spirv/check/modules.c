#include "tests/spirv/check/modules.h"

#include "report/event.h"
#include "spirv/sites/planner.h"

#include <glob.h>

struct names paths_like(const char *pattern)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found))
        FAIL("nothing matches %s", pattern);
    struct names paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        SB_PUSH(&arena, paths, sb_copy_string(&arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static struct blob into_arena(struct blob blob)
{
    struct blob copy = {sb_copy(&arena, blob.data, blob.size + 1, 1), blob.size};
    free(blob.data);
    return copy;
}

struct blob file_at(const char *path)
{
    return into_arena(read_file(path));
}

struct blob built(const char *name)
{
    return into_arena(load_shader(name));
}

/* NULL if the tool succeeds, else what it says. */
static const char *complaint_of(const char *const *arguments)
{
    struct blob output;
    int status = run_program(arguments, &output);
    const char *said = into_arena(output).data;
    return status ? said : NULL;
}

struct blob assemble(const char *assembly)
{
    const char *source = scratch_path("module.spvasm");
    const char *module = scratch_path("module.spv");
    write_file(source, assembly, strlen(assembly));
    const char *complaint = complaint_of(
        (const char *[]){SPIRV_AS, "--target-env", "vulkan1.2", source, "-o", module, NULL});
    if (complaint)
        FAIL("spirv-as: %s", complaint);
    return file_at(module);
}

struct blob blob_of(struct sb_words words)
{
    return (struct blob){words.items, words.count * sizeof *words.items};
}

const struct sb_shader *checked(struct blob code)
{
    static struct sb_shader *last;
    struct sb_shader *shader = sb_shader_read(code.data, code.size);
    REQUIRE(shader);
    sb_shader_free(last);
    return last = shader;
}

const char *listing(const struct sb_shader *shader)
{
    const char *lines = "";
    SB_EACH (finding, shader->findings.list) {
        struct sb_event event = {SB_EVENT_FINDING, .finding = {shader->hash, finding, "module"}};
        lines = sb_format(&arena, "%s%s\n", lines, sb_event_text(&arena, &event));
    }
    return lines;
}

const struct sb_finding *worst_finding(const struct sb_shader *shader)
{
    const struct sb_finding *worst = NULL;
    SB_EACH (finding, shader->findings.list)
        if (!worst || sb_rule_severity(finding->rule) > sb_rule_severity(worst->rule))
            worst = finding;
    return worst;
}

static struct blob rewritten(const struct sb_shader *shader, struct sb_rewrite_options options)
{
    const struct sb_module *module = &shader->module;
    REQUIRE(shader->readable);
    struct sb_words words = sb_rewrite(&arena, shader, &options);
    if (words.count)
        return blob_of(words);
    size_t size = module->word_count * sizeof *module->words;
    return (struct blob){sb_copy(&arena, module->words, size, 1), size};
}

struct blob for_driver(const struct sb_shader *shader, bool watched)
{
    struct sb_plan plan = {0};
    if (watched)
        sb_make_plan(&arena, shader, shader->module.entry_points.items,
                     &(struct sb_plan_options){.breaks = true,
                                               .prints = true,
                                               .locals = true,
                                               .covers = shader->sites.count,
                                               .samples = 2,
                                               .printf_lines = 2},
                     &plan);
    struct blob code =
        rewritten(shader, (struct sb_rewrite_options){
                              .constant = SB_CONSTANT_TRUE,
                              .constant_rule = {.spec_id = SB_DEFAULT_CONSTANT_ID},
                              .remove_breaks = shader->findings.invalid_breaks,
                              .remove_debug_info = sb_has_invalid_debug_info(&shader->findings),
                              .plan = sb_has_work(&plan) && !plan.obstacle ? &plan : NULL,
                          });
    sb_arena_free(&plan.arena);
    return code;
}

struct blob without_debug_info(const struct sb_shader *shader)
{
    return rewritten(shader, (struct sb_rewrite_options){.remove_debug_info = true});
}

const char *objection_to(struct blob code)
{
    const char *path = scratch_path("judged.spv");
    write_file(path, code.data, code.size);
    return complaint_of((const char *[]){SPIRV_VAL, "--target-env", "vulkan1.3", path, NULL});
}

void assert_accepted(const char *label, struct blob code)
{
    const char *objection = objection_to(code);
    if (objection)
        FAIL("%s: spirv-val says %s", label, objection);
}
