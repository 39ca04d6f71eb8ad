#include "spirv/debuginfo/sources.h"

#include "base/paths.h"
#include "spirv/debuginfo/debug_info.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NUMBERED_LINES 1000000
#define MAX_SHOWN_LINE_BYTES 500

void sb_find_sources(struct sb_arena *arena, const struct sb_module *module,
                     struct sb_sources *sources)
{
    bool *listed = sb_alloc(arena, module->id_count, sizeof *listed);
    SB_EACH (inst, module->insts) {
        uint32_t op = sb_debug_op(module, inst);
        if (op == SB_DEBUG(EntryPoint) && sb_import_of(module, inst)->version >= 102)
            sources->working_directory = sb_debug_string(module, inst, 4);

        uint32_t file = op == SB_DEBUG(Source)    ? sb_debug_operand(inst, 0)
                        : inst->op == SpvOpSource ? sb_word(inst, 3)
                        : inst->op == SpvOpLine   ? inst->words[1]
                                                  : 0;
        const char *name = sb_string(module, file);
        if (!name || (inst->op == SpvOpLine && listed[file]))
            continue;
        listed[file] = true;
        SB_PUSH(
            arena, sources->list,
            (struct sb_source){name, inst->op == SpvOpLine ? sb_definition(module, file) : inst});
    }
}

static const char *continuation(const struct sb_module *module, const struct sb_inst *inst)
{
    if (inst == module->insts.items + module->insts.count)
        return NULL;
    if (inst->op == SpvOpSourceContinued)
        return sb_literal_string(inst, 1);
    bool continues = sb_debug_op(module, inst) == SB_DEBUG(SourceContinued);
    return continues ? sb_debug_string(module, inst, 0) : NULL;
}

const char *sb_source_text(struct sb_arena *arena, const struct sb_module *module,
                           const struct sb_source *source)
{
    const struct sb_inst *inst = source->inst;
    const char *first = inst->op == SpvOpString   ? NULL
                        : inst->op == SpvOpSource ? sb_literal_string(inst, 4)
                                                  : sb_debug_string(module, inst, 1);
    if (!first || !continuation(module, inst + 1))
        return first && *first ? first : NULL;

    SB_ARRAY(char) text = {0};
    for (const char *part = first; part; part = continuation(module, ++inst)) {
        size_t length = strlen(part);
        /* Only a module that repeats one string can hold more text than its own size. */
        if (text.count + length > module->word_count * sizeof(uint32_t))
            return NULL;
        SB_RESERVE(arena, text, length + 1);
        memcpy(text.items + text.count, part, length + 1);
        text.count += length;
    }
    return text.items;
}

const char *sb_embedded_text(struct sb_arena *arena, const struct sb_module *module,
                             const struct sb_sources *sources, const char *file)
{
    SB_EACH (source, sources->list) {
        const char *text =
            strcmp(source->file, file) ? NULL : sb_source_text(arena, module, source);
        if (text)
            return text;
    }
    return NULL;
}

/* How a preprocessor numbers the lines that it reads. */
struct numbering {
    const char *file;
    uint64_t line;
    bool in_file, in_comment;
    unsigned conditionals;
};

static const char *after_word(const char *at, const char *word)
{
    at += strspn(at, " \t");
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

/* False if the numbering cannot be known without running the preprocessor. */
static bool follow_directive(struct numbering *numbering, const char *directive)
{
    if (after_word(directive, "if"))
        numbering->conditionals++;
    else if (after_word(directive, "endif") && numbering->conditionals)
        numbering->conditionals--;
    const char *at = after_word(directive, "line");
    if (!at)
        return true;

    at += strspn(at, " \t");
    if (numbering->conditionals || *at < '1' || *at > '9')
        return false;
    char *end = NULL;
    numbering->line = strtoull(at, &end, 10);
    const char *name = after_word(end, "\"");
    if (name) {
        size_t length = strlen(numbering->file);
        numbering->in_file = strncmp(name, numbering->file, length) == 0 && name[length] == '"';
        return true;
    }
    return strchr("\r\n/", end[strspn(end, " \t0123456789")]) != NULL;
}

static void follow_comments(struct numbering *numbering, const char *at, const char *end)
{
    for (; at + 1 < end; at++) {
        if (!numbering->in_comment && at[0] == '/' && at[1] == '/')
            return;
        if (memcmp(at, numbering->in_comment ? "*/" : "/*", 2) == 0) {
            numbering->in_comment = !numbering->in_comment;
            at++;
        }
    }
}

/* glslang puts its options before the text that it embeds, and ends them with "#line 1". */
static const char *skip_preamble(const char *text)
{
    static const char option[] = "// OpModuleProcessed ";
    static const char restart[] = "#line 1\n";
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *at = text;
    while (strncmp(at, option, strlen(option)) == 0 && strchr(at, '\n'))
        at = strchr(at, '\n') + 1;
    if (at != text && strncmp(at, restart, strlen(restart)) == 0)
        text = at + strlen(restart);
    bool marked = strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0;
    return marked ? text + strlen(byte_order_mark) : text;
}

const char *sb_source_line(struct sb_arena *arena, const char *text, const char *file,
                           uint32_t line)
{
    struct numbering numbering = {.file = file, .line = 1, .in_file = true};
    const char *found = NULL;
    for (const char *at = skip_preamble(text); *at;) {
        const char *end = at + strcspn(at, "\n");
        const char *directive = numbering.in_comment ? NULL : after_word(at, "#");
        bool matches = numbering.line++ == line && numbering.in_file;
        if (directive && !follow_directive(&numbering, directive))
            return NULL;
        if (matches && !directive) {
            if (found)
                return NULL;
            found = at;
        }
        follow_comments(&numbering, at, end);
        at = *end ? end + 1 : end;
    }
    return found ? sb_shown_line(arena, found) : NULL;
}

const char *sb_shown_line(struct sb_arena *arena, const char *start)
{
    size_t length = strcspn(start, "\r\n");
    if (length > MAX_SHOWN_LINE_BYTES)
        return sb_format(arena, "%.*s...", MAX_SHOWN_LINE_BYTES, start);
    return sb_format(arena, "%.*s", (int)length, start);
}

const char *sb_numbered_text(struct sb_arena *arena, const char *text, const char *file)
{
    struct numbering numbering = {.file = file, .line = 1, .in_file = true};
    SB_ARRAY(const char *) lines = {0};
    for (const char *at = skip_preamble(text); *at;) {
        const char *end = at + strcspn(at, "\n");
        const char *directive = numbering.in_comment ? NULL : after_word(at, "#");
        uint64_t number = numbering.line++;
        if (numbering.in_file && !(directive && after_word(directive, "line"))) {
            if (!number || number > MAX_NUMBERED_LINES)
                return NULL;
            while (lines.count < number)
                SB_PUSH(arena, lines, NULL);
            if (lines.items[number - 1])
                return NULL;
            lines.items[number - 1] = at;
        }
        if (directive && !follow_directive(&numbering, directive))
            return NULL;
        follow_comments(&numbering, at, end);
        at = *end ? end + 1 : end;
    }
    char *numbered = sb_alloc(arena, strlen(text) + lines.count + 1, 1);
    char *to = numbered;
    SB_EACH (line, lines) {
        for (const char *at = *line; at && *at && *at != '\n';)
            *to++ = *at++;
        *to++ = '\n';
    }
    return numbered;
}

bool sb_is_our_header(const char *file)
{
    static const char *const names[] = {"shaderbreak.glsl", "shaderbreak.hlsl",
                                        "shaderbreak.slang"};
    for (size_t i = 0; file && i < SB_COUNT(names); i++)
        if (strcmp(sb_file_name(file), names[i]) == 0)
            return true;
    return false;
}

bool sb_is_in_our_header(const struct sb_module *module, uint32_t scope)
{
    return sb_is_our_header(sb_scope_file(module, sb_debug_function_of(module, scope)));
}
