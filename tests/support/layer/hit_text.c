/* Picks stacks and variables out of the text of a hit. */
#include "tests/support/layer/fixture.h"

#define FRAME "\n    #"
#define VARIABLE "\n         "

const char *hit_at(const char *place)
{
    for (unsigned i = inbox.count; i--;)
        if (strncmp(inbox.messages[i].text, text("%s: ", place), strlen(place) + 2) == 0 &&
            strcmp(inbox.messages[i].id, "SHADERBREAK-hit") == 0)
            return inbox.messages[i].text;
    FAIL("no hit at %s among %u messages; the first is %s", place, inbox.count,
         inbox.messages->text);
}

const char *frames_of(const char *hit)
{
    const char *frames = "";
    for (int number = 0;
         (hit = strstr(hit, FRAME)) && strtol(hit + strlen(FRAME), NULL, 10) == number; number++) {
        const char *name = strchr(hit + strlen(FRAME), ' ') + 1;
        hit = name + strcspn(name, "\n");
        const char *line = memchr(name, ':', (size_t)(hit - name));
        frames = text("%s%s%.*s%.*s", frames, number ? " " : "", (int)strcspn(name, " \n"), name,
                      line ? (int)(hit - line) : 0, line ? line : "");
    }
    return frames;
}

/* The start of the next variable's name after this line, or NULL. */
static const char *next_variable(const char *at)
{
    at = strchr(at, '\n');
    return at && strncmp(at, VARIABLE, strlen(VARIABLE)) == 0 ? at + strlen(VARIABLE) : NULL;
}

static const char *first_variable(const char *hit, int frame)
{
    const char *at = strstr(hit, text(FRAME "%d ", frame));
    if (!at)
        FAIL("no frame %d in %s", frame, hit);
    return next_variable(at + 1);
}

const char *names_in(const char *hit, int frame)
{
    const char *names = "";
    for (const char *at = first_variable(hit, frame); at; at = next_variable(at))
        names = text("%s%s%.*s", names, *names ? " " : "", (int)strcspn(at, " "), at);
    return names;
}

/* NULL if the list that starts there does not have it. */
static const char *value_among(const char *at, const char *name)
{
    for (; at; at = next_variable(at)) {
        const char *value = at + strlen(name);
        if (strncmp(at, name, strlen(name)) == 0 && *value == ' ' &&
            strchr("=(", value[strspn(value, " ")])) {
            value = strstr(value, " = ") + strlen(" = ");
            return text("%.*s", (int)strcspn(value, "\n"), value);
        }
    }
    return NULL;
}

const char *value_in(const char *hit, int frame, const char *name)
{
    const char *value = value_among(first_variable(hit, frame), name);
    if (!value)
        FAIL("no %s in frame %d of %s", name, frame, hit);
    return value;
}

const char *listed_in(const char *hit, const char *heading, const char *name)
{
    const char *at = strstr(hit, text("\n    %s\n", heading));
    const char *value = at ? value_among(next_variable(at + 1), name) : NULL;
    if (!value)
        FAIL("no %s among the %s of %s", name, heading, hit);
    return value;
}
