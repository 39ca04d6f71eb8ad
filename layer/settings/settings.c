#include "layer/settings/settings.h"

#include "base/strings.h"
#include "spirv/sites/plan.h"

#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0" /* what text that is copied from a web page may have */
#define OPENERS "([{"
#define CLOSERS ")]}"

const struct sb_setting_definition sb_setting_table[SB_SETTING_COUNT] = {
    [SB_SETTING_DEBUGGING] = {"debugging", SB_KEYWORD, .choices = {"on", "off", "app", "live"}},
    [SB_SETTING_BREAKS] = {"breaks", SB_KEYWORD, .choices = {"auto", "always", "never"}},
    [SB_SETTING_SHADERS] = {"shaders", .type = SB_LIST},
    [SB_SETTING_CONSTANT_ID] = {"constant_id", SB_NUMBER, .initial = SB_DEFAULT_CONSTANT_ID,
                                .most = UINT32_MAX, .is_optional = true},
    [SB_SETTING_SAMPLES] = {"samples", SB_NUMBER, .initial = 4, .most = SB_MAX_SAMPLES},
    [SB_SETTING_LOCALS] = {"locals", SB_KEYWORD, .choices = {"true", "false", "lazy"}},
    [SB_SETTING_BREAK_AT] = {"break_at", .type = SB_LIST},
    [SB_SETTING_CATCH] = {"catch", .type = SB_LIST},
    [SB_SETTING_ORIGINS] = {"origins", SB_KEYWORD, .choices = {"auto", "all"}},
    [SB_SETTING_IGNORE] = {"ignore", .type = SB_LIST},
    [SB_SETTING_FRAMES] = {"frames", .type = SB_LIST},
    [SB_SETTING_LABELS] = {"labels", .type = SB_LIST},
    [SB_SETTING_TRACE] = {"trace", .type = SB_LIST},
    [SB_SETTING_TRACE_STEPS] = {"trace_steps", SB_NUMBER, .initial = 65536,
                                .most = SB_MAX_TRACE_STEPS},
    [SB_SETTING_COVERAGE] = {"coverage", .type = SB_SWITCH},
    [SB_SETTING_DUMP] = {"dump", .type = SB_TEXT},
    [SB_SETTING_REPLACE] = {"replace", .type = SB_TEXT},
    [SB_SETTING_PRINTF] = {"printf", SB_SWITCH, .initial = true},
    [SB_SETTING_PRINTF_LINES] = {"printf_lines", SB_NUMBER, .initial = 1024,
                                 .most = SB_MAX_PRINTF_LINES},
    [SB_SETTING_ATTRIBUTION] = {"attribution", SB_KEYWORD, .choices = {"pipeline", "command"}},
    [SB_SETTING_ADDRESSING] = {"addressing", SB_KEYWORD, .choices = {"baked", "pushed"}},
    [SB_SETTING_ON_HIT] = {"on_hit", SB_KEYWORD,
                           .choices = {"report", "trap", "abort", "pause", "once"}},
    [SB_SETTING_PAUSE_TIMEOUT] = {"pause_timeout", SB_SECONDS, .most = 86400000},
    [SB_SETTING_DEBUGGER] = {"debugger", .type = SB_TEXT},
    [SB_SETTING_CHECK] = {"check", SB_KEYWORD, .choices = {"warning", "error", "note", "off"}},
    [SB_SETTING_HANG_MS] = {"hang_ms", SB_NUMBER, .initial = 1000, .most = 3600000},
    [SB_SETTING_SYMBOLS] = {"symbols", .type = SB_LIST},
    [SB_SETTING_DRIVER_DEBUG_INFO] = {"driver_debug_info", SB_KEYWORD,
                                      .choices = {"auto", "keep", "strip", "inject"}},
    [SB_SETTING_IGNORE_TOOLS] = {"ignore_tools", .type = SB_LIST},
    [SB_SETTING_LOG] = {"log", .type = SB_TEXT},
    [SB_SETTING_RUN_ID] = {"run_id", .type = SB_TEXT},
    [SB_SETTING_CRASH_FOLDER] = {"crash_folder", .type = SB_TEXT},
    [SB_SETTING_STDERR] = {"stderr", SB_KEYWORD, .choices = {"auto", "always", "never"}},
};

void sb_settings_init(struct sb_settings *settings)
{
    for (int i = 0; i < SB_SETTING_COUNT; i++)
        settings->values[i].number = sb_setting_table[i].initial;
}

enum sb_setting sb_find_setting(const char *key)
{
    enum sb_setting setting = 0;
    while (setting < SB_SETTING_COUNT && !sb_equal_in_any_case(key, sb_setting_table[setting].key))
        setting++;
    return setting;
}

void sb_warn_of_setting(struct sb_settings *settings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = sb_vformat(&settings->arena, format, arguments);
    va_end(arguments);
    SB_PUSH(&settings->arena, settings->warnings, warning);
}

static bool is_space(const char *bytes, size_t length)
{
    return length == 1 ? strchr(" \t\r\n", *bytes) != NULL : memcmp(bytes, NO_BREAK_SPACE, 2) == 0;
}

/* The bytes of the one space, if any, at the start or the end of a text. */
static size_t space_at(const char *text, size_t length, bool at_end)
{
    for (size_t size = 1; size <= 2 && size <= length; size++)
        if (is_space(at_end ? text + length - size : text, size))
            return size;
    return 0;
}

char *sb_trimmed(struct sb_arena *arena, const char *text, size_t length)
{
    for (size_t size; (size = space_at(text, length, false)); length -= size)
        text += size;
    for (size_t size; (size = space_at(text, length, true));)
        length -= size;
    return sb_format(arena, "%.*s", (int)length, text);
}

static const char *as_switch(const char *text)
{
    if (strcmp(text, "1") == 0 || sb_equal_in_any_case(text, "true"))
        return "on";
    return strcmp(text, "0") == 0 || sb_equal_in_any_case(text, "false") ? "off" : text;
}

static bool parse_keyword(const struct sb_setting_definition *definition, const char *text,
                          uint32_t *index)
{
    for (uint32_t i = 0; definition->choices[i]; i++) {
        if (sb_equal_in_any_case(as_switch(text), as_switch(definition->choices[i]))) {
            *index = i;
            return true;
        }
    }
    return false;
}

static bool parse_switch(const char *text, uint32_t *value)
{
    static const struct sb_setting_definition as_keyword = {.choices = {"off", "on"}};
    return parse_keyword(&as_keyword, text, value);
}

static bool parse_number(const struct sb_setting_definition *definition, const char *text,
                         uint32_t *number)
{
    char *end = NULL;
    unsigned long long value = strtoull(text, &end, sb_starts_in_any_case(text, "0x") ? 16 : 10);
    if (*end || *text == '-' || value > definition->most)
        return false;
    *number = (uint32_t)value;
    return true;
}

/* By hand, since strtod's decimal point is that of the application's locale. */
static bool parse_seconds(const struct sb_setting_definition *definition, const char *text,
                          uint32_t *milliseconds)
{
    static const char digits[] = "0123456789";
    size_t whole = strspn(text, digits);
    const char *fraction = text + whole + (text[whole] == '.');
    size_t places = strspn(fraction, digits);
    const char *unit = fraction + places + strspn(fraction + places, " ");
    bool is_ms = sb_equal_in_any_case(unit, "ms");
    if (whole > 9 || (*unit && !is_ms && !sb_equal_in_any_case(unit, "s")))
        return false;
    uint64_t value = strtoull(text, NULL, 10);
    for (size_t i = 0; !is_ms && i < 3; i++)
        value = value * 10 + (i < places ? (uint64_t)(fraction[i] - '0') : 0);
    if (!value || value > definition->most)
        return false;
    *milliseconds = (uint32_t)value;
    return true;
}

/* A bracket that is never closed, as in the path `a(1`, holds no commas. */
static void split_list(struct sb_arena *arena, const char *text, struct sb_setting_value *value)
{
    SB_ARRAY(const char *) open = {0};
    SB_ARRAY(const char *) ends = {0};
    for (const char *at = text; *at; at++) {
        if (*at == ',') {
            SB_PUSH(arena, ends, at);
        } else if (strchr(OPENERS, *at)) {
            SB_PUSH(arena, open, at);
        } else if (strchr(CLOSERS, *at) && open.count) {
            const char *opener = open.items[--open.count];
            bool pairs = *at == CLOSERS[strcspn(OPENERS, (char[]){*opener, 0})];
            while (pairs && ends.count && ends.items[ends.count - 1] > opener)
                ends.count--;
            open.count = pairs ? open.count : 0;
        }
    }
    SB_PUSH(arena, ends, text + strlen(text));
    SB_EACH (end, ends) {
        const char *item = sb_trimmed(arena, text, (size_t)(*end - text));
        if (*item)
            SB_PUSH(arena, value->list, item);
        text = *end + 1;
    }
}

/* From the line's number on; in the file's name a no-break space is itself. */
static const char *with_plain_spaces(struct sb_arena *arena, const char *breakpoint)
{
    char *copy = sb_format(arena, "%s", breakpoint);
    char *to = copy;
    bool is_past_name = false;
    for (const char *at = breakpoint; *at; at++) {
        is_past_name |= at[0] == ':' && at[1] >= '0' && at[1] <= '9';
        if (is_past_name && strncmp(at, NO_BREAK_SPACE, 2) == 0) {
            *to++ = ' ';
            at++;
        } else {
            *to++ = *at;
        }
    }
    *to = 0;
    return copy;
}

static void parse_breakpoints(struct sb_settings *settings, const char *origin)
{
    SB_EACH (text, settings->values[SB_SETTING_BREAK_AT].list) {
        size_t place = (size_t)(text - settings->values[SB_SETTING_BREAK_AT].list.items);
        if (place == SB_MAX_BREAKPOINTS) {
            sb_warn_of_setting(settings, "%s: only the first %d breakpoints are set", origin,
                               SB_MAX_BREAKPOINTS);
            return;
        }
        *text = with_plain_spaces(&settings->arena, *text);
        bool is_repeated = false;
        SB_EACH (earlier, settings->breakpoints)
            is_repeated |= strcmp(earlier->text, *text) == 0;
        struct sb_breakpoint breakpoint;
        const char *fault = sb_parse_breakpoint(&settings->arena, *text, &breakpoint);
        if (fault)
            sb_warn_of_setting(settings, "%s: the breakpoint \"%.200s\" of break_at is not set: %s",
                               origin, *text, fault);
        else if (!is_repeated)
            SB_PUSH(&settings->arena, settings->breakpoints, breakpoint);
    }
}

static const char *expectation(struct sb_arena *arena,
                               const struct sb_setting_definition *definition)
{
    if (definition->type == SB_SWITCH)
        return sb_format(arena, "the choices are true, false; using %s",
                         definition->initial ? "true" : "false");
    if (definition->is_optional)
        return sb_format(arena, "it takes a whole number from 0 to %u; leaving it unset",
                         definition->most);
    if (definition->type == SB_NUMBER)
        return sb_format(arena, "it takes a whole number from 0 to %u; using %u", definition->most,
                         definition->initial);
    if (definition->type == SB_SECONDS)
        return sb_format(arena, "it takes seconds from 0.001 to %u; using the device's default",
                         definition->most / 1000);
    const char *choices = definition->choices[0];
    for (int i = 1; definition->choices[i]; i++)
        choices = sb_format(arena, "%s, %s", choices, definition->choices[i]);
    return sb_format(arena, "the choices are %s; using %s", choices, definition->choices[0]);
}

static const char *all_keys(struct sb_arena *arena)
{
    const char *keys = sb_setting_table[0].key;
    for (int i = 1; i < SB_SETTING_COUNT; i++)
        keys = sb_format(arena, "%s, %s", keys, sb_setting_table[i].key);
    return keys;
}

void sb_offer_setting(struct sb_settings *settings, const char *key, const char *value,
                      const char *origin)
{
    sb_offer_values(settings, key, &value, 1, origin);
}

void sb_offer_values(struct sb_settings *settings, const char *key, const char *const *values,
                     size_t count, const char *origin)
{
    struct sb_arena *arena = &settings->arena;
    struct sb_string joined = {.arena = arena};
    sb_append(&joined, "");
    for (size_t i = 0; i < count; i++) {
        sb_append(&joined, i ? "," : "");
        sb_append(&joined, values[i]);
    }
    const char *text = sb_trimmed(arena, joined.bytes.items, strlen(joined.bytes.items));
    if (!*text)
        return;
    enum sb_setting setting = sb_find_setting(key);
    if (setting == SB_SETTING_COUNT) {
        sb_warn_of_setting(settings, "%s: there is no setting \"%.80s\"; the settings are %s",
                           origin, key, all_keys(arena));
        return;
    }
    const struct sb_setting_definition *definition = &sb_setting_table[setting];
    struct sb_setting_value *slot = &settings->values[setting];
    if (slot->offered)
        return;

    slot->offered = slot->given = true;
    slot->origin = sb_copy_string(arena, origin);
    if (definition->type == SB_KEYWORD)
        slot->given = parse_keyword(definition, text, &slot->number);
    else if (definition->type == SB_SWITCH)
        slot->given = parse_switch(text, &slot->number);
    else if (definition->type == SB_NUMBER)
        slot->given = parse_number(definition, text, &slot->number);
    else if (definition->type == SB_SECONDS)
        slot->given = parse_seconds(definition, text, &slot->number);
    else if (definition->type == SB_LIST)
        for (size_t i = 0; i < count; i++)
            split_list(arena, values[i], slot);
    else
        slot->text = text;
    if (setting == SB_SETTING_BREAK_AT)
        parse_breakpoints(settings, origin);
    if (!slot->given)
        sb_warn_of_setting(settings, "%s: \"%.80s\" is not a value of the setting %s; %s", origin,
                           text, definition->key, expectation(arena, definition));
}

void sb_finish_settings(struct sb_settings *settings)
{
    settings->settled_globs =
        sb_alloc(&settings->arena, settings->values[SB_SETTING_SHADERS].list.count,
                 sizeof *settings->settled_globs);
    /* Counts by pipeline mix the frames in flight, and a pipeline's passes. */
    if (settings->frames.count || settings->values[SB_SETTING_LABELS].list.count)
        settings->values[SB_SETTING_ATTRIBUTION].number = SB_BY_COMMAND;
    /* Room for a debugger's breakpoints, so that the array never moves. */
    if (sb_is_controlled(settings))
        SB_RESERVE(&settings->arena, settings->breakpoints,
                   SB_MAX_BREAKPOINTS - settings->breakpoints.count);
    else if (settings->values[SB_SETTING_DEBUGGER].text)
        sb_warn_of_setting(settings, "the setting debugger needs on_hit=pause or debugging=live");
}
