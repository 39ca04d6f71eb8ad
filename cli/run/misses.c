#include "cli/run/misses.h"

#include "base/paths.h"
#include "base/strings.h"
#include "base/table.h"
#include "cli/common/json_read.h"
#include "report/event.h"

#include <ctype.h>
#include <string.h>

#define MAX_LISTED_NAMES 8

/* A breakpoint, a glob or a trace that the settings of some process had. */
struct sb_wish {
    const char *text;
    const char *why_idle; /* of a trace */
    bool is_glob, is_trace, has_matched;
    bool was_refused; /* the layer has said why */
};

struct sb_seen_module {
    const char *hash;
    struct sb_sentences entries, files;
    bool has_lines, is_chosen;
    size_t number, likeness;
};

static struct sb_wish *wish_for(struct sb_run_misses *misses, const char *text, struct sb_wish kind)
{
    struct sb_arena *arena = misses->arena;
    struct sb_table **table = kind.is_glob    ? &misses->globs_by_text
                              : kind.is_trace ? &misses->traces_by_text
                                              : &misses->breakpoints_by_text;
    void **known = sb_table_slot(arena, table, text, strlen(text));
    if (!*known) {
        struct sb_wish wish = {sb_copy_string(arena, text), .is_glob = kind.is_glob, kind.is_trace};
        *known = sb_copy(arena, &wish, 1, sizeof wish);
        SB_PUSH(arena, misses->wishes, *known);
    }
    return *known;
}

/* `news` is what the event tells of the wish, whose text may be NULL. */
static void note_wish(struct sb_run_misses *misses, const char *text, struct sb_wish news)
{
    if (!text)
        return;
    struct sb_wish *wish = wish_for(misses, text, news);
    wish->has_matched |= news.has_matched;
    wish->was_refused |= news.was_refused;
    if (!wish->why_idle)
        wish->why_idle = sb_copy_string(misses->arena, news.why_idle);
}

static void note_wishes(struct sb_run_misses *misses, struct json_object *texts,
                        struct sb_wish news)
{
    for (size_t i = 0; i < sb_array_length(texts); i++)
        note_wish(misses, json_object_get_string(sb_array_item(texts, i)), news);
}

static void note_module(struct sb_run_misses *misses, const struct sb_log_event *event)
{
    struct sb_arena *arena = misses->arena;
    const char *hash = sb_log_string(event, "shader");
    note_wishes(misses, sb_log_tree(event, "globs"),
                (struct sb_wish){.is_glob = true, .has_matched = true});
    if (!hash)
        return;
    void **known = sb_table_slot(arena, &misses->modules_by_hash, hash, strlen(hash));
    if (*known)
        return;
    struct sb_seen_module module = {
        sb_copy_string(arena, hash), .has_lines = sb_log_bool(event, "has_lines"),
        .is_chosen = sb_log_bool(event, "chosen"), .number = misses->modules.count};
    struct json_object *files = sb_log_tree(event, "files");
    for (size_t i = 0; i < sb_array_length(files); i++) {
        const char *file = json_object_get_string(sb_array_item(files, i));
        if (file)
            SB_PUSH(arena, module.files, sb_copy_string(arena, file));
    }
    struct json_object *entries = sb_log_tree(event, "entries");
    for (size_t i = 0; i < sb_array_length(entries); i++) {
        const char *stage = sb_member_string(sb_array_item(entries, i), "stage");
        const char *entry = sb_member_string(sb_array_item(entries, i), "entry");
        if (stage && entry)
            SB_PUSH(arena, module.entries, sb_format(arena, "%s, %s", stage, entry));
    }
    *known = sb_copy(arena, &module, 1, sizeof module);
    SB_PUSH(arena, misses->modules, *known);
}

void sb_note_for_misses(struct sb_run_misses *misses, const struct sb_log_event *event)
{
    const struct sb_wish matched = {.has_matched = true};
    if (strcmp(event->name, "device") == 0) {
        note_wishes(misses, sb_log_tree(event, "break_at"), (struct sb_wish){0});
        note_wishes(misses, sb_log_tree(event, "bad_break_at"),
                    (struct sb_wish){.was_refused = true});
        note_wishes(misses, sb_log_tree(event, "shaders"), (struct sb_wish){.is_glob = true});
    } else if (strcmp(event->name, "module") == 0) {
        note_module(misses, event);
    } else if (strcmp(event->name, "shader") == 0) {
        struct json_object *sites = sb_log_tree(event, "sites");
        for (size_t i = 0; i < sb_array_length(sites); i++)
            note_wish(misses, sb_member_string(sb_array_item(sites, i), "breakpoint"), matched);
    } else if (strcmp(event->name, "hit") == 0) {
        note_wish(misses, sb_log_string(event, "breakpoint"), matched);
    } else if (strcmp(event->name, "trace") == 0 || strcmp(event->name, "setting") == 0) {
        note_wish(misses, sb_log_string(event, "trace"),
                  (struct sb_wish){.why_idle = sb_log_string(event, "message"),
                                   .is_trace = true,
                                   .has_matched = strcmp(event->name, "trace") == 0});
    } else if (strcmp(event->name, "breakpoint") == 0) {
        bool is_placed = sb_log_bool(event, "watched");
        note_wish(misses, sb_log_string(event, "breakpoint"),
                  (struct sb_wish){.has_matched = is_placed,
                                   .was_refused = !is_placed && sb_log_string(event, "shader")});
    }
}

static bool is_same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* How many letters two files' names share at their starts and ends, which a typo leaves alone. */
static size_t likeness_of(const char *left, const char *right)
{
    left = sb_file_name(left);
    right = sb_file_name(right);
    size_t shared = 0;
    for (; *left && is_same_letter(*left, *right); left++, right++)
        shared++;
    for (size_t l = strlen(left), r = strlen(right);
         l && r && is_same_letter(left[l - 1], right[r - 1]); l--, r--)
        shared++;
    return shared;
}

static void rate_modules(struct sb_run_misses *misses, const char *name)
{
    SB_EACH (module, misses->modules) {
        SB_EACH (file, (*module)->files) {
            size_t likeness = likeness_of(name, *file);
            if (likeness > (*module)->likeness)
                (*module)->likeness = likeness;
        }
    }
}

static const char *why_unmatched(struct sb_run_misses *misses, const char *text)
{
    struct sb_arena *arena = misses->arena;
    struct sb_breakpoint breakpoint;
    const char *fault = sb_parse_breakpoint(arena, text, &breakpoint);
    if (fault)
        return fault;
    if (breakpoint.place.function)
        return sb_format(arena, "no pipeline had code of a function %s", breakpoint.place.function);
    if (sb_is_like_hash(&breakpoint.place))
        return "no pipeline had a shader with that hash, or the setting shaders leaves it out";
    rate_modules(misses, breakpoint.place.file);
    const char *why = sb_format(arena, "none has lines of a file %s", breakpoint.place.file);
    SB_EACH (module, misses->modules) {
        SB_EACH (file, (*module)->files) {
            if (!(*module)->has_lines || !sb_paths_match(breakpoint.place.file, *file))
                continue;
            if ((*module)->is_chosen)
                return sb_format(arena, "no pipeline had code for line %u of %s",
                                 breakpoint.place.line, *file);
            why = sb_format(arena, "the setting shaders leaves out those with %s", *file);
        }
    }
    return why;
}

static const char *joined(struct sb_arena *arena, struct sb_sentences names, const char *between)
{
    struct sb_string text = {.arena = arena};
    sb_append(&text, "");
    for (size_t i = 0; i < names.count && i < MAX_LISTED_NAMES; i++) {
        sb_append(&text, i ? between : "");
        sb_append(&text, names.items[i]);
    }
    if (names.count > MAX_LISTED_NAMES)
        sb_append(&text, sb_format(arena, " and %zu more", names.count - MAX_LISTED_NAMES));
    return text.bytes.items;
}

static const char *describe(struct sb_arena *arena, const struct sb_seen_module *module)
{
    return sb_format(arena, "%s%sshader %s (%s)%s", joined(arena, module->files, ", "),
                     module->files.count ? ", " : "", module->hash,
                     joined(arena, module->entries, "; "),
                     module->has_lines ? "" : ": no source lines");
}

static int likest_first(const void *a, const void *b)
{
    const struct sb_seen_module *left = *(struct sb_seen_module *const *)a;
    const struct sb_seen_module *right = *(struct sb_seen_module *const *)b;
    if (left->likeness != right->likeness)
        return left->likeness > right->likeness ? -1 : 1;
    return (left->number > right->number) - (left->number < right->number);
}

static void judge_wish(struct sb_run_misses *misses, const struct sb_wish *wish,
                       struct sb_miss_verdict *verdict)
{
    struct sb_arena *arena = misses->arena;
    if (wish->is_trace) {
        if (!wish->has_matched && wish->why_idle)
            SB_PUSH(arena, verdict->idle_traces, wish->why_idle);
        return;
    }
    verdict->breakpoints += !wish->is_glob && (wish->was_refused || !wish->has_matched);
    if (wish->has_matched || wish->was_refused)
        return;
    if (!wish->is_glob) {
        SB_PUSH(arena, verdict->unmatched,
                sb_format(arena, "the breakpoint \"%s\" has matched no shader: %s", wish->text,
                          why_unmatched(misses, wish->text)));
        return;
    }
    /* An exclusion that matches nothing leaves nothing unwatched. */
    verdict->globs += *wish->text != '!';
    rate_modules(misses, wish->text + (*wish->text == '!'));
    SB_PUSH(arena, verdict->unmatched, sb_format(arena, SB_UNMATCHED_GLOB_FORMAT, wish->text));
}

struct sb_miss_verdict sb_judge_misses(struct sb_run_misses *misses)
{
    struct sb_miss_verdict verdict = {0};
    SB_EACH (wish, misses->wishes)
        judge_wish(misses, *wish, &verdict);
    if (misses->modules.count)
        qsort(misses->modules.items, misses->modules.count, sizeof(struct sb_seen_module *),
              likest_first);
    SB_EACH (module, misses->modules) {
        verdict.without_lines += !(*module)->has_lines;
        SB_PUSH(misses->arena, verdict.modules, describe(misses->arena, *module));
    }
    return verdict;
}
