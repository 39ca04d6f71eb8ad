/* The modules of cases/, and what glslang writes. */
#include "tests/spirv/check/modules.h"

#define CASES "source/tests/spirv/check/cases/"

static const char *header(const char *assembly, const char *key)
{
    const char *value = strstr(assembly, text("; %s: ", key));
    value = value ? value + strlen(key) + strlen("; : ") : "";
    return sb_format(&arena, "%.*s", (int)strcspn(value, "\n"), value);
}

static const struct sb_shader *checked_case(const char *path)
{
    char *name = sb_format(&arena, "check-case-%s", path + strlen(tree_path(CASES)));
    *strchr(name, '/') = '-';
    *strrchr(name, '.') = 0;
    return checked(built(name));
}

UNIT_TEST(every_case_gets_its_verdict_by_its_rule)
{
    struct names paths = paths_like(tree_path(CASES "*/*.spvasm"));
    SB_EACH (path, paths) {
        const char *assembly = file_at(*path).data;
        const struct sb_shader *shader = checked_case(*path);
        const struct sb_finding *worst = worst_finding(shader);
        const char *verdict = worst ? sb_severity_name(sb_rule_severity(worst->rule)) : "valid";
        if (strcmp(verdict, header(assembly, "expect")) != 0 ||
            strcmp(worst ? sb_rule_name(worst->rule) : "", header(assembly, "rule")) != 0)
            FAIL("%s is judged %s:\n%s", *path, verdict, listing(shader));
    }
}

UNIT_TEST(the_driver_gets_a_valid_module_for_every_case_that_removal_can_mend)
{
    struct names paths = paths_like(tree_path(CASES "*/*.spvasm"));
    SB_EACH (path, paths) {
        const struct sb_shader *shader = checked_case(*path);
        struct blob code = for_driver(shader, true);
        /* The fault of these two is in the code that runs. */
        if (strstr(*path, "/semantic-use-") || strstr(*path, "/khr-semantic-set"))
            assert_memory_equal(code.data, shader->module.words, code.size);
        else
            assert_accepted(*path, code);
    }
}

UNIT_TEST(glslang_gets_no_finding_at_the_default_level)
{
    struct names paths = paths_like(tree_path("shaders/check-glslang-*.spv"));
    SB_EACH (path, paths) {
        const struct sb_shader *shader = checked(file_at(*path));
        const struct sb_finding *worst = worst_finding(shader);
        if (worst && sb_rule_severity(worst->rule) > SB_NOTE)
            FAIL("%s:\n%s", *path, listing(shader));
        assert_int_equal(sb_imports_any(&shader->module, SB_DEBUG_INFO_SETS),
                         strstr(*path, "-gV") != NULL);
    }
}

UNIT_TEST(the_debug_info_of_glslang_is_shielded_only_if_spirv_val_rejects_it)
{
    struct names paths = paths_like(tree_path("shaders/check-glslang-*-gV*.spv"));
    SB_EACH (path, paths) {
        struct blob code = file_at(*path);
        const char *objection = objection_to(code);
        if (sb_has_invalid_debug_info(&checked(code)->findings) != (objection != NULL))
            FAIL("%s: spirv-val says %s", *path, objection ? objection : "nothing");
    }
}
