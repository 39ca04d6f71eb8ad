#include "layer/settings/filters.h"

#include "layer/settings/trace_requests.h"
#include "os/os.h"
#include "spirv/sites/planner.h"
#include <stdlib.h>

#define MAX_DIGITS 18

static const char *parse_check(struct sb_settings *settings, const char *text)
{
    settings->checks |= sb_checks_named(text);
    return sb_checks_named(text) ? NULL : "the choices are " SB_CHECK_NAMES;
}

static const char *parse_ignored(struct sb_settings *settings, const char *text)
{
    struct sb_arena *arena = &settings->arena;
    const char *at = strchr(text, '@');
    struct sb_ignored ignored = {
        .checks = at ? sb_checks_named(sb_trimmed(arena, text, (size_t)(at - text))) : 0};
    const char *place = ignored.checks ? sb_trimmed(arena, at + 1, strlen(at + 1)) : text;
    const char *fault = sb_parse_place(arena, place, &ignored.place);
    if (!fault)
        SB_PUSH(arena, settings->ignored, ignored);
    return fault;
}

static const char *take_number(const char *text, uint64_t *number)
{
    text += strspn(text, " \t");
    size_t digits = strspn(text, "0123456789");
    if (!digits || digits > MAX_DIGITS)
        return NULL;
    *number = strtoull(text, NULL, 10);
    return text + digits + strspn(text + digits, " \t");
}

static const char *parse_frames(struct sb_settings *settings, const char *text)
{
    struct sb_frame_range range = {0};
    const char *rest = take_number(text, &range.first);
    range.last = rest && *rest == '-' ? UINT64_MAX : range.first;
    if (rest && *rest == '-' && *++rest)
        rest = take_number(rest, &range.last);
    if (!rest || *rest || range.last < range.first)
        return "it takes frames such as 120, 100-200 or 300-";
    SB_PUSH(&settings->arena, settings->frames, range);
    return NULL;
}

static void parse_list(struct sb_settings *settings, enum sb_setting setting,
                       const char *(*parse)(struct sb_settings *, const char *))
{
    const struct sb_setting_value *value = &settings->values[setting];
    SB_EACH (text, value->list) {
        const char *fault = parse(settings, *text);
        if (fault)
            sb_warn_of_setting(settings, "%s: \"%.200s\" of the setting %s is left out: %s",
                               value->origin, *text, sb_setting_table[setting].key, fault);
    }
}

void sb_parse_filters(struct sb_settings *settings)
{
    parse_list(settings, SB_SETTING_CATCH, parse_check);
    parse_list(settings, SB_SETTING_IGNORE, parse_ignored);
    parse_list(settings, SB_SETTING_FRAMES, parse_frames);
    parse_list(settings, SB_SETTING_TRACE, sb_parse_trace_item);
    sb_finish_trace_requests(settings);
}

bool sb_wants_frame(const struct sb_settings *settings, uint64_t frame)
{
    SB_EACH (range, settings->frames)
        if (range->first <= frame && frame <= range->last)
            return true;
    return !settings->frames.count;
}

bool sb_wants_labels(const struct sb_settings *settings, const struct sb_label *labels,
                     size_t count)
{
    SB_EACH (glob, settings->values[SB_SETTING_LABELS].list)
        for (size_t i = 0; i < count; i++)
            if (sb_os_glob_matches(*glob, labels[i].name))
                return true;
    return !settings->values[SB_SETTING_LABELS].list.count;
}

bool sb_is_ignored(const struct sb_settings *settings, const struct sb_hit *hit)
{
    SB_EACH (ignored, settings->ignored)
        if ((!ignored->checks || (hit->fault && ignored->checks >> hit->fault->check & 1)) &&
            sb_is_at_place(&ignored->place, hit->shader, &hit->position, hit->word))
            return true;
    return false;
}
