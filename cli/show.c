/* shaderbreak show: a module as SPIRV-Tools or SPIRV-Cross writes it. */
#include "cli/common/cli.h"
#include "os/process.h"
#include "report/strings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define PLACE_WIDTH 15
#define PLACE_DIGITS 8

struct showing {
    struct sb_arena arena;
    const char *path;
    const struct sb_shader *shader;
    bool glsl;
    enum sb_status status;
};

/* NULL after a complaint. */
static char *output_of(struct showing *showing, const char *package, const char *const *command)
{
    struct sb_string output = {.arena = &showing->arena};
    struct sb_ending ending = sb_os_capture((char *const *)command, &output);
    if (ending.error == ENOENT)
        showing->status = sb_complain(
            "%s is not on the PATH; it comes with %s and with the Vulkan SDK", *command, package);
    else if (ending.error)
        showing->status = sb_complain("cannot run %s: %s", *command, strerror(ending.error));
    else if (ending.status || ending.signal)
        showing->status = sb_complain("%s cannot show %s: %.*s", *command, showing->path,
                                      (int)strcspn(output.bytes.items, "\n"), output.bytes.items);
    return showing->status ? NULL : output.bytes.items;
}

/* Takes it off the text. NULL at the end. */
static char *next_line(char **text)
{
    char *line = *text;
    if (!*line)
        return NULL;
    size_t length = strcspn(line, "\n");
    *text += length + (line[length] != 0);
    line[length] = 0;
    return line;
}

/* An instruction's last line ends with its offset in bytes. True if it has been cut off this one.
 */
static bool cut_offset(struct sb_arena *arena, char *line, uint32_t word)
{
    const char *comment = sb_format(arena, " ; 0x%08" PRIx32, word * (uint32_t)sizeof word);
    size_t length = strlen(line);
    if (length < strlen(comment) || strcmp(line + length - strlen(comment), comment) != 0)
        return false;
    for (length -= strlen(comment); length && line[length - 1] == ' ';)
        length--;
    line[length] = 0;
    return true;
}

static void list_instructions(struct showing *showing, char *text)
{
    struct sb_arena *arena = &showing->arena;
    const struct sb_shader *shader = showing->shader;
    const struct sb_module *module = &shader->module;
    (void)printf("; shader %s\n; break_at and ignore take the places on the left.\n", shader->hash);
    struct sb_cursor cursor = {0};
    struct sb_position last = {0};
    SB_EACH (inst, module->insts) {
        sb_cursor_step(module, &cursor, inst);
        uint32_t word = sb_offset(module, inst);
        bool is_code = cursor.block && sb_debug_op(module, inst) == SB_NOT_DEBUG &&
                       inst->op != SpvOpLine && inst->op != SpvOpFunctionEnd;
        struct sb_position at = sb_cursor_line(module, &cursor);
        if (is_code && at.file && (at.line != last.line || at.file != last.file))
            (void)printf("%s:%" PRIu32 "\n", sb_printable(arena, at.file), at.line);
        last = is_code ? at : last;
        const char *place =
            is_code ? sb_format(arena, "%.*s:%" PRIu32, PLACE_DIGITS, shader->hash, word)
                    : sb_format(arena, "%*s%" PRIu32, PLACE_DIGITS + 1, "", word);
        bool is_whole = false;
        for (char *line; !is_whole && (line = next_line(&text)); place = "") {
            is_whole = cut_offset(arena, line, word);
            (void)printf("%-*s | %s\n", PLACE_WIDTH, place, sb_printable(arena, line));
        }
    }
}

static void show(void *context)
{
    struct showing *showing = context;
    const char *path =
        *showing->path == '-' ? sb_format(&showing->arena, "./%s", showing->path) : showing->path;
    /* For an older version of GLSL it leaves out locations, which Vulkan needs. */
    char *text = showing->glsl
                     ? output_of(showing, "SPIRV-Cross",
                                 (const char *[]){"spirv-cross", "--vulkan-semantics", "--version",
                                                  "460", "--no-es", path, NULL})
                     : output_of(showing, "SPIRV-Tools",
                                 (const char *[]){"spirv-dis", "--offsets", "--no-header",
                                                  "--no-indent", "--no-color", path, NULL});
    if (text && !showing->glsl)
        list_instructions(showing, text);
    for (const char *line; text && showing->glsl && (line = next_line(&text));)
        (void)puts(sb_printable(&showing->arena, line));
}

static enum sb_status run(int argc, char **argv)
{
    static const struct sb_option options[] = {SB_HELP_OPTION, {"glsl", 'g', false}, {0}};
    struct showing showing = {0};
    while (sb_next_option(&sb_show_subcommand, argc, argv, options) != -1)
        showing.glsl = true;
    if (argc - sb_optind != 1)
        return sb_bad_usage(&sb_show_subcommand, "name one file");
    showing.path = argv[sb_optind];
    struct sb_shader *shader = sb_load_shader(showing.path);
    showing.shader = shader;
    if (!shader)
        return SB_STATUS_TROUBLE;
    if (!shader->readable)
        showing.status =
            sb_complain("%s: %s", showing.path, shader->findings.list.items[0].message);
    else if (!sb_arena_run(&showing.arena, show, &showing))
        showing.status = sb_complain("out of memory while showing %s", showing.path);
    sb_arena_free(&showing.arena);
    sb_shader_free(shader);
    return showing.status;
}

const struct sb_subcommand sb_show_subcommand = {
    .name = "show",
    .arguments = "[--glsl] FILE",
    .summary = "List a module, with the places that break_at accepts.",
    .details = "  --glsl  Print it as GLSL, to read or to edit.\n\n"
               "It runs spirv-dis, or with --glsl spirv-cross, from the PATH.\n"
               "Exit status: 0; 2 on unreadable input, a missing tool or bad usage.\n",
    .run = run,
};
