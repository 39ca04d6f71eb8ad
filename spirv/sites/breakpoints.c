#include "spirv/sites/breakpoints.h"

#include "base/strings.h"
#include "spirv/expr/expression.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t"

#define LEAST_HASH_DIGITS 8

static const char *trimmed_start(struct sb_arena *arena, const char *text, const char *end)
{
    while (end > text && strchr(SPACES, end[-1]))
        end--;
    return sb_format(arena, "%.*s", (int)(end - text), text);
}

/* Moves the text past the place and the spaces after it. */
static const char *take_place(struct sb_arena *arena, const char **text,
                              struct sb_named_place *place)
{
    /* The file's name may have colons and brackets of its own. */
    for (const char *mark = *text; (mark = strpbrk(mark, ":(")); mark++) {
        const char *inside = mark + 1 + strspn(mark + 1, SPACES);
        size_t count = *mark == ':' ? strspn(inside, "0123456789") : *inside == ')';
        if (!count || !strchr(SPACES, inside[count]))
            continue;
        const char *name = trimmed_start(arena, *text, mark);
        *text = inside + count + strspn(inside + count, SPACES);
        if (*mark == '(') {
            *place = (struct sb_named_place){"", .function = name};
            return *name ? NULL : "the function's name is missing";
        }
        *place = (struct sb_named_place){
            name, .line = count <= 9 ? (uint32_t)strtoul(inside, NULL, 10) : 0};
        return !*name        ? "the file's name is missing"
               : place->line ? NULL
                             : "a line's number runs from 1 to 999999999";
    }
    return "it is not of the form file:line, function() or HASH:WORD";
}

const char *sb_parse_place(struct sb_arena *arena, const char *text, struct sb_named_place *place)
{
    const char *fault = take_place(arena, &text, place);
    return fault || !*text ? fault : "nothing may follow the place";
}

const char *sb_parse_breakpoint(struct sb_arena *arena, const char *text,
                                struct sb_breakpoint *breakpoint)
{
    *breakpoint = (struct sb_breakpoint){.text = sb_copy_string(arena, text)};
    breakpoint->never_pauses = strncmp(text, SB_LOGPOINT, strlen(SB_LOGPOINT)) == 0;
    const char *rest = breakpoint->never_pauses ? text + strlen(SB_LOGPOINT) : text;
    const char *fault = take_place(arena, &rest, &breakpoint->place);
    return fault ? fault
                 : sb_parse_clauses(arena, rest, &breakpoint->condition, &breakpoint->shown);
}

bool sb_is_like_hash(const struct sb_named_place *place)
{
    size_t digits = strspn(place->file, "0123456789abcdefABCDEF");
    return digits >= LEAST_HASH_DIGITS && !place->file[digits];
}

bool sb_names_hash(const struct sb_named_place *place, const char *hash)
{
    return sb_is_like_hash(place) && sb_starts_in_any_case(hash, place->file);
}

static bool has_file(const struct sb_shader *shader, const struct sb_named_place *place)
{
    SB_EACH (source, shader->sources.list)
        if (!place->function && sb_paths_match(place->file, source->file))
            return true;
    return false;
}

bool sb_is_word_of(const struct sb_shader *shader, const struct sb_named_place *place)
{
    return sb_names_hash(place, shader->hash) && !has_file(shader, place);
}

bool sb_is_at_place(const struct sb_named_place *place, const char *hash,
                    const struct sb_position *position, uint32_t word)
{
    if (place->function)
        return position->function && strcmp(place->function, position->function) == 0;
    if (position->file && sb_paths_match(place->file, position->file))
        return place->line == position->line;
    return sb_names_hash(place, hash) && place->line == word;
}

/* Compilers add to a function's name, so this only rules shaders out. */
static bool may_have_function(const struct sb_module *module, const char *function)
{
    struct sb_insts header = {module->insts.items, module->section_end[SB_SECTION_DEBUG]};
    SB_EACH (inst, header) {
        bool names =
            inst->op == SpvOpName || inst->op == SpvOpString || inst->op == SpvOpEntryPoint;
        const char *name =
            names ? sb_literal_string(inst, inst->op == SpvOpEntryPoint ? 3 : 2) : NULL;
        if (name && strstr(name, function))
            return true;
    }
    return *function == '%';
}

bool sb_has_place_of(const struct sb_shader *shader, struct sb_breakpoints breakpoints)
{
    SB_EACH (breakpoint, breakpoints) {
        const struct sb_named_place *place = &breakpoint->place;
        if (place->function ? may_have_function(&shader->module, place->function)
                            : has_file(shader, place) || sb_names_hash(place, shader->hash))
            return true;
    }
    return false;
}
