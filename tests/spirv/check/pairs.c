#include "tests/spirv/check/pairs.h"

#define HEADING "\n== "

struct assembly {
    char *items;
    size_t count, capacity;
};

static void append(struct assembly *to, const char *bytes, size_t count)
{
    SB_RESERVE(&arena, *to, count + 1);
    memcpy(to->items + to->count, bytes, count);
    to->count += count;
    to->items[to->count] = 0;
}

/* AddressSanitizer makes strcspn read to the text's end, which is slow on long ones. */
static const char *next_line(const char *line)
{
    while (*line && *line != '\n')
        line++;
    return line + (*line == '\n');
}

/* Spells out "= Debug", and takes one side of each {fires|quiet}. */
static void append_line(struct assembly *to, const char *at, bool fires)
{
    static const char spelled_out[] = " OpExtInst %void %dbg ";
    bool is_skipped = false;
    bool is_after_equals = false;
    for (; *at && *at != '\n'; at++) {
        if (*at == '{' || *at == '|' || *at == '}') {
            is_skipped = *at != '}' && (*at == '{') != fires;
        } else if (!is_skipped) {
            if (is_after_equals && (*at == 'D' || *at == '!'))
                append(to, spelled_out, strlen(spelled_out));
            is_after_equals = *at == '=' || (is_after_equals && *at == ' ');
            append(to, at, 1);
        }
    }
    append(to, "\n", 1);
}

static const char *fill(const char *base, const char *lines, bool fires)
{
    struct assembly assembly = {0};
    size_t unused = 0;
    for (const char *given = lines; *given; given = next_line(given))
        unused += *given == '@';
    for (const char *line = base; *line; line = next_line(line)) {
        size_t slot = *line == '@' ? strcspn(line, " \n") : 0;
        size_t unused_before = unused;
        for (const char *given = lines; slot && *given; given = next_line(given)) {
            if (strncmp(given, line, slot) == 0 && given[slot] == ' ') {
                append_line(&assembly, given + slot, fires);
                unused--;
            }
        }
        if (unused == unused_before)
            append_line(&assembly, line + slot, fires);
    }
    if (unused)
        FAIL("the base has no slot for a line of:\n%s", lines);
    return assembly.items;
}

/* Ends the text at its next heading, and returns what follows the mark, or NULL. */
static char *cut(char *part)
{
    char *heading = strstr(part, HEADING);
    if (!heading)
        return NULL;
    *heading = 0;
    return heading + strlen(HEADING);
}

static char *content_of(const char *file)
{
    return file_at(text("%s/tests/spirv/check/pairs/%s.txt", SOURCE_FOLDER, file)).data;
}

struct pairs read_pairs(const char *file)
{
    struct pairs pairs = {0};
    char *base = content_of(file);
    for (char *entry = cut(base), *next; entry; entry = next) {
        next = cut(entry);
        const char *lines = next_line(entry);
        entry[strcspn(entry, "\n")] = 0;
        char *colon = strstr(entry, ": ");
        REQUIRE(colon);
        *colon = 0;
        SB_PUSH(&arena, pairs,
                (struct pair){entry, colon + 2, fill(base, lines, true), fill(base, lines, false)});
    }
    REQUIRE(pairs.count);
    return pairs;
}

struct blob variant_of(const char *file, const char *lines)
{
    char *base = content_of(file);
    cut(base);
    return assemble(fill(base, lines, true));
}
