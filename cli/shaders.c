/* shaderbreak shaders: the shaders that logs tell of. */
#include "base/table.h"
#include "cli/common/json_read.h"
#include "cli/common/log_reader.h"
#include "report/strings.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_NAMES 6
#define ROW "%-16s  %-23s  %5s  %6s  %10s  %-10s  %s\n"

/* One entry point of a module. */
struct row {
    const char *hash, *stage;
    SB_ARRAY(const char *) names;
    uint64_t sites, checks, hits;
    bool has_lines;
};

struct listing {
    struct sb_arena arena;
    int count;
    char **paths;
    SB_ARRAY(struct row *) rows;
    struct sb_table *by_key;
    enum sb_status status;
};

static void add_name(struct listing *listing, struct row *row, const char *name)
{
    SB_EACH (known, row->names)
        if (name && strcmp(*known, name) == 0)
            return;
    if (name && row->names.count < MAX_NAMES)
        SB_PUSH(&listing->arena, row->names, sb_copy_string(&listing->arena, name));
}

static struct row *row_for(struct listing *listing, const struct sb_log_event *event,
                           const char *stage, const char *entry)
{
    struct sb_arena *arena = &listing->arena;
    const char *hash = sb_log_string(event, "shader");
    char key[1024];
    (void)snprintf(key, sizeof key, "%s %s %s", hash, stage ? stage : "?", entry ? entry : "");
    void **known = sb_table_slot(arena, &listing->by_key, key, strlen(key));
    if (!*known) {
        struct row row = {sb_copy_string(arena, hash),
                          .stage = sb_copy_string(arena, stage ? stage : "?")};
        *known = sb_copy(arena, &row, 1, sizeof row);
        SB_PUSH(arena, listing->rows, *known);
    }
    struct row *row = *known;
    add_name(listing, row, entry);
    add_name(listing, row, json_object_get_string(sb_array_item(sb_log_tree(event, "files"), 0)));
    row->has_lines |= sb_log_bool(event, "has_lines") || sb_log_string(event, "file");
    return row;
}

static void add_event(const struct sb_log_event *event, void *context)
{
    struct listing *listing = context;
    if (!sb_log_string(event, "shader"))
        return;
    struct json_object *entries =
        strcmp(event->name, "module") == 0 ? sb_log_tree(event, "entries") : NULL;
    for (size_t i = 0; i < sb_array_length(entries); i++)
        row_for(listing, event, sb_member_string(sb_array_item(entries, i), "stage"),
                sb_member_string(sb_array_item(entries, i), "entry"));
    bool is_hit = sb_is_hit_event(event);
    if (!is_hit && strcmp(event->name, "shader") != 0)
        return;
    struct row *row =
        row_for(listing, event, sb_log_string(event, "stage"), sb_log_string(event, "entry"));
    struct json_object *sites = sb_log_tree(event, "sites");
    /* Older logs say no more than this of a shader's lines. */
    const char *file = sb_member_string(sb_array_item(sites, 0), "file");
    row->has_lines |= file != NULL;
    add_name(listing, row, file);
    add_name(listing, row, sb_log_string(event, "pipeline"));
    row->sites = sb_array_length(sites) > row->sites ? sb_array_length(sites) : row->sites;
    row->checks =
        sb_log_uint(event, "checks") > row->checks ? sb_log_uint(event, "checks") : row->checks;
    row->hits += is_hit ? sb_log_uint(event, "count") : 0;
}

static void list(void *context)
{
    struct listing *listing = context;
    struct sb_arena *arena = &listing->arena;
    for (int i = 0; i < listing->count; i++)
        sb_worsen(&listing->status, sb_read_log(listing->paths[i],
                                                &(struct sb_log_reading){
                                                    add_event, .context = listing, .jobs = arena}));
    if (!listing->rows.count && !listing->status)
        sb_complain("the log tells of no shader");
    if (listing->rows.count)
        (void)printf(ROW, "shader", "stage", "sites", "checks", "hits", "debug info", "names");
    SB_EACH (entry, listing->rows) {
        const struct row *row = *entry;
        struct sb_string names = {.arena = arena};
        sb_append(&names, "");
        SB_EACH (name, row->names)
            sb_append(&names,
                      sb_format(arena, "%s%s", name == row->names.items ? "" : ", ", *name));
        (void)printf(ROW, sb_printable(arena, row->hash), sb_printable(arena, row->stage),
                     sb_format(arena, "%" PRIu64, row->sites),
                     sb_format(arena, "%" PRIu64, row->checks),
                     sb_format(arena, "%" PRIu64, row->hits), row->has_lines ? "yes" : "no",
                     sb_printable(arena, names.bytes.items));
    }
}

static enum sb_status run(int argc, char **argv)
{
    static const struct sb_option options[] = {SB_HELP_OPTION, {0}};
    while (sb_next_option(&sb_shaders_subcommand, argc, argv, options) != -1)
        continue;
    if (sb_optind == argc)
        return sb_bad_usage(&sb_shaders_subcommand, "name a log");
    struct listing listing = {.count = argc - sb_optind, argv + sb_optind};
    if (!sb_arena_run(&listing.arena, list, &listing))
        listing.status = sb_complain("out of memory");
    sb_arena_free(&listing.arena);
    return listing.status;
}

const struct sb_subcommand sb_shaders_subcommand = {
    .name = "shaders",
    .arguments = "LOG...",
    .summary = "List the shaders of a run: hash, stage, sites, debug info and names.",
    .details = "Exit status: 0; 2 on unreadable input or bad usage.\n",
    .run = run,
};
