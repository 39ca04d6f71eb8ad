/* What is no module, past a limit, or newer than we are. */
#include "tests/spirv/check/pairs.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define BOUND_WORD 3
#define UNKNOWN_OPCODE 0xfff0U

static void assert_refused(struct blob code, enum sb_rule rule, const char *message)
{
    const struct sb_shader *shader = checked(code);
    assert_false(shader->readable);
    assert_int_equal(shader->findings.list.count, 1);
    assert_int_equal(shader->findings.list.items->rule, rule);
    assert_contains(shader->findings.list.items->message, message);
}

UNIT_TEST(both_byte_orders_get_the_same_findings)
{
    struct names paths = paths_like(tree_path("shaders/check-*.spv"));
    SB_EACH (path, paths) {
        struct blob code = file_at(*path);
        const char *expected = listing(checked(code));
        uint32_t *words = code.data;
        for (size_t i = 0; i < code.size / sizeof *words; i++)
            words[i] = __builtin_bswap32(words[i]);
        assert_string_equal(listing(checked(code)), expected);
    }
}

UNIT_TEST(what_is_not_spirv_is_named_for_what_it_seems)
{
    static char dxil[] = "DXBC\x12\0\x34\0DXIL";
    static char picture[] = "\x89PNG\r\n\x1a\n\0\0";
    assert_refused((struct blob){dxil, 0}, SB_RULE_NOT_SPIRV, "it is empty");
    assert_refused((struct blob){dxil, sizeof dxil}, SB_RULE_NOT_SPIRV, "DXIL");
    assert_refused((struct blob){picture, sizeof picture}, SB_RULE_NOT_SPIRV, "magic number");
    static const char *const sources[][2] = {
        {"shaders/features.comp", "GLSL source"},
        {"shaders/lit.frag.hlsl", "seems to be text"},
        {"cases/break/plain.spvasm", "assemble it with spirv-as"},
    };
    for (size_t i = 0; i < COUNT(sources); i++)
        assert_refused(file_at(text("%s/tests/spirv/check/%s", SOURCE_FOLDER, sources[i][0])),
                       SB_RULE_NOT_SPIRV, sources[i][1]);
}

UNIT_TEST(a_module_cut_anywhere_is_refused)
{
    struct blob code = built("check-case-break-with-debug-info");
    while (code.size--) {
        /* A block of its own, so that AddressSanitizer sees a read past the cut. */
        struct blob cut = {sb_copy(&arena, code.data, code.size, 1), code.size};
        assert_refused(cut, code.size < 4 ? SB_RULE_NOT_SPIRV : SB_RULE_MALFORMED, "");
    }
}

/* The arena's blocks may stay untouched, so this counts address space and not resident memory. */
static size_t mapped_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char pages[32] = "";
    REQUIRE(file && fgets(pages, sizeof pages, file) && fclose(file) == 0);
    return strtoull(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

UNIT_TEST(nothing_is_allocated_for_ids_that_the_header_only_claims)
{
    struct blob code = built("check-case-break-with-debug-info");
    uint32_t *words = code.data;
    uint32_t real_bound = words[BOUND_WORD];
    size_t before = mapped_bytes();
    words[BOUND_WORD] = UINT32_MAX;
    assert_refused(code, SB_RULE_LIMIT, "the id bound 4294967295 is past the limit of 4194303");
    assert_true(mapped_bytes() < before + SB_MAX_ID_BOUND);
    words[BOUND_WORD] = SB_MAX_ID_BOUND + 1;
    assert_refused(code, SB_RULE_LIMIT, "the id bound");

    words[BOUND_WORD] = SB_MAX_ID_BOUND;
    const struct sb_shader *shader = checked(code);
    assert_string_equal(listing(shader), "");
    assert_int_equal(shader->module.id_count, real_bound);
}

UNIT_TEST(a_module_past_the_size_limit_is_refused_unread)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = SB_MAX_MODULE_BYTES + page;
    uint32_t *words = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(words != MAP_FAILED && mprotect(words, page, PROT_READ | PROT_WRITE) == 0);
    words[0] = SpvMagicNumber;
    struct sb_findings findings = {0};
    assert_false(sb_module_parse(&arena, words, size, &(struct sb_module){0}, &findings));
    assert_int_equal(findings.seen[SB_RULE_LIMIT], 1);
    munmap(words, size);
}

/* `link` makes %n<i> from %n<i - 1>, and `ends` makes %n0 and uses %last. */
static const struct sb_shader *chain(int length, const char *link, const char *ends)
{
    char *lines = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&lines, &size);
    REQUIRE(stream);
    (void)fprintf(stream, ends, length, length);
    for (int i = 1; i <= length; i++)
        (void)fprintf(stream, link, i, i - 1);
    REQUIRE(fclose(stream) == 0);
    struct blob code = variant_of("shader", lines);
    free(lines);
    return checked(code);
}

#define BLOCK "@globals %%n%d = DebugLexicalBlock %%src %%u1 %%u1 %%n%d\n"
#define BREAK_IN_LAST                                                                              \
    "@imports %%brk = OpExtInstImport \"NonSemantic.DebugBreak\"\n"                                \
    "@body %%scope = DebugScope %%n%d\n"                                                           \
    "@body %%stop = OpExtInst %%void %%brk 1\n"
#define RELAXED "@extensions OpExtension \"SPV_KHR_relaxed_extended_instruction\"\n"
#define AHEAD "@globals %%n0 = OpExtInstWithForwardRefsKHR %%void %%dbg "
#define LONG_CHAIN 100000

UNIT_TEST(scopes_may_nest_up_to_the_limit)
{
    static const char ends[] =
        BREAK_IN_LAST "@globals %%n0 = DebugLexicalBlock %%src %%u1 %%u1 %%f_main\n";
    /* The unit, the function and %n0 count too. */
    assert_string_equal(listing(chain(SB_MAX_NESTING - 3, BLOCK, ends)), "");
    assert_contains(listing(chain(SB_MAX_NESTING - 2, BLOCK, ends)), "1024 deep [limit]");
    const struct sb_shader *shader = chain(LONG_CHAIN, BLOCK, ends);
    assert_int_equal(shader->findings.list.count, 1);
    assert_int_equal(shader->sites.count, 1);
    assert_accepted("deep nesting", for_driver(shader, true));
}

UNIT_TEST(long_cycles_are_found_without_recursion)
{
    const struct sb_shader *shader = chain(
        LONG_CHAIN, BLOCK, RELAXED BREAK_IN_LAST AHEAD "DebugLexicalBlock %%src %%u1 %%u1 %%n%d\n");
    assert_int_equal(shader->findings.seen[SB_RULE_CYCLE], 1);
    assert_int_equal(shader->sites.count, 1);

    shader = chain(LONG_CHAIN, "@globals %%n%d = DebugTypeQualifier %%n%d %%u0\n",
                   RELAXED AHEAD "DebugTypeQualifier %%n%d %%u0\n"
                                 "@globals %%v = DebugLocalVariable %%name %%n0 %%src %%u1 %%u1 "
                                 "%%f_main %%u4\n"
                                 "@body %%value = DebugValue %%v %%u1 %%expr\n");
    assert_int_equal(shader->findings.list.count, 1);
    assert_int_equal(shader->findings.seen[SB_RULE_CYCLE], 1);
}

UNIT_TEST(sites_do_not_each_copy_a_long_function_name)
{
    const struct sb_shader *shader = checked(variant_of(
        "shader", sb_format(&arena,
                            "@imports %%brk = OpExtInstImport \"NonSemantic.DebugBreak\"\n"
                            "@strings OpName %%other \"f%060000d(\"\n"
                            "@other %%first = OpExtInst %%void %%brk 1\n"
                            "@other %%second = OpExtInst %%void %%brk 1\n",
                            0)));
    assert_int_equal(shader->sites.count, 2);
    assert_contains(shader->sites.items[0].position.function, "f000");
    assert_ptr_equal(shader->sites.items[0].position.function,
                     shader->sites.items[1].position.function);
}

UNIT_TEST(an_opcode_newer_than_the_headers_is_no_error_and_survives_a_rewrite)
{
    const uint32_t first_word = 3U << SpvWordCountShift | UNKNOWN_OPCODE;
    const struct sb_shader *shader =
        checked(variant_of("shader", sb_format(&arena,
                                               "@body OpNop\n@body !%u %%uint %%new\n"
                                               "@body %%copy = OpCopyObject %%uint %%new\n"
                                               "@body %%value = DebugValue %%v_uint %%new %%expr\n",
                                               first_word)));
    assert_true(shader->module.has_unknown_opcodes);
    assert_string_equal(listing(shader), "");
    struct blob stripped = without_debug_info(shader);
    assert_non_null(memmem(stripped.data, stripped.size, &first_word, sizeof first_word));
    assert_false(sb_imports_any(&checked(stripped)->module, SB_DEBUG_INFO_SETS));
}
