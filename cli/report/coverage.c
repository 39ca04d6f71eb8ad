#include "cli/report/coverage.h"

#include "base/strings.h"
#include "cli/report/example.h"
#include "cli/report/sites.h"
#include "spirv/debuginfo/sources.h"

#include <inttypes.h>
#include <xxhash.h>

static struct sb_covered_line *find_line(struct sb_arena *arena, struct sb_covered_file *file,
                                         uint64_t number)
{
    void **known = sb_table_slot(arena, &file->by_number, &number, sizeof number);
    if (!*known) {
        *known = sb_copy(arena, &(struct sb_covered_line){.number = number}, 1,
                         sizeof(struct sb_covered_line));
        SB_PUSH(arena, file->lines, *known);
    }
    return *known;
}

static bool same_shape(const char *a, const char *b)
{
    while (*a && *b && (*a == ',') == (*b == ',')) {
        a++;
        b++;
    }
    return !*a && !*b;
}

/* Another compiler or another #define can give a line other branches, and then nothing says which
 * of them are the same. */
static void add_branches(struct sb_arena *arena, struct sb_covered_line *line, const char *ways)
{
    line->is_reached |= strchr(ways, '1') != NULL;
    SB_EACH (known, line->shapes) {
        if (!same_shape(*known, ways))
            continue;
        for (size_t i = 0; ways[i]; i++)
            if (ways[i] == '1')
                (*known)[i] = '1';
        return;
    }
    SB_PUSH(arena, line->shapes, sb_format(arena, "%s", ways));
}

static void read_lines(struct sb_arena *arena, struct sb_covered_file *file,
                       struct json_object *list, bool are_reached)
{
    for (size_t i = 0; i < sb_array_length(list); i++) {
        uint64_t number = json_object_get_uint64(sb_array_item(list, i));
        if (number)
            find_line(arena, file, number)->is_reached |= are_reached;
    }
}

/* The branches of one line need not be neighbours in the list. */
static void read_branches(struct sb_merging *merging, struct sb_covered_file *file,
                          struct json_object *list)
{
    struct sb_arena *arena = &merging->arena;
    struct ways {
        uint64_t line;
        struct sb_string text;
    };
    SB_ARRAY(struct ways *) lines = {0};
    struct sb_table *by_line = NULL;
    for (size_t i = 0; i < sb_array_length(list); i++) {
        uint64_t line = sb_member_uint(sb_array_item(list, i), "line");
        struct json_object *taken = json_object_object_get(sb_array_item(list, i), "taken");
        if (!line || !sb_array_length(taken))
            continue;
        void **known = sb_table_slot(arena, &by_line, &line, sizeof line);
        if (!*known) {
            *known = sb_copy(arena, &(struct ways){line, {.arena = arena}}, 1, sizeof(struct ways));
            SB_PUSH(arena, lines, *known);
        }
        struct ways *ways = *known;
        for (size_t way = 0; way < sb_array_length(taken); way++)
            sb_append(&ways->text, json_object_get_boolean(sb_array_item(taken, way)) ? "1" : "0");
        sb_append(&ways->text, ",");
    }
    arena = merging->report->arena;
    SB_EACH (ways, lines)
        add_branches(arena, find_line(arena, file, (*ways)->line), (*ways)->text.bytes.items);
}

/* A farm's runs mostly repeat each other, and a hash is far quicker than a tree. */
static bool is_news(struct sb_merging *merging, const struct sb_covered_file *file,
                    const struct sb_log_event *event)
{
    static const char *const keys[] = {"reached", "missed", "branches"};
    uint64_t hash = 0;
    for (size_t i = 0; i < SB_COUNT(keys); i++) {
        size_t size = 0;
        const char *spelling = sb_log_spelling(event, keys[i], &size);
        hash = XXH3_64bits_withSeed(spelling, size, hash);
    }
    sb_start_key(merging, 'e', (uintptr_t)file, hash);
    void **known = sb_report_slot(merging);
    bool is_new = !*known;
    *known = merging->report;
    return is_new;
}

static const char **text_with_hash(struct sb_report *report, const char *hash)
{
    return (const char **)sb_table_slot(report->arena, &report->coverage.texts, hash, strlen(hash));
}

static void add_file(struct sb_merging *merging, const struct sb_log_event *event, const char *name)
{
    struct sb_report *report = merging->report;
    struct sb_arena *arena = report->arena;
    const char *hash = sb_log_string(event, "text_hash");
    const char *path = sb_source_path(merging, name);
    sb_start_key(merging, 'v', 0, 0);
    sb_key_string(merging, path);
    sb_key_string(merging, hash);
    void **known = sb_report_slot(merging);
    if (!*known) {
        struct sb_covered_file file = {.raw_file = sb_copy_string(arena, path),
                                       .hash = sb_report_string(report, hash)};
        *known = sb_copy(arena, &file, 1, sizeof file);
        SB_PUSH(arena, report->coverage.files, *known);
    }
    struct sb_covered_file *file = *known;
    const char **text = file->hash ? text_with_hash(report, file->hash) : NULL;
    const char *given = text && !*text ? sb_log_string(event, "text") : NULL;
    if (given)
        *text = sb_copy_string(arena, sb_numbered_text(&merging->arena, given, name));
    file->is_from_disk |= sb_log_bool(event, "source_from_disk");
    if (!is_news(merging, file, event))
        return;
    read_lines(arena, file, sb_log_tree(event, "reached"), true);
    read_lines(arena, file, sb_log_tree(event, "missed"), false);
    read_branches(merging, file, sb_log_tree(event, "branches"));
}

/* The log does not say which blocks, so runs cannot be added up. */
static void add_blocks(struct sb_merging *merging, const struct sb_log_event *event)
{
    struct sb_report *report = merging->report;
    static const char *const keys[] = {"shader", "stage", "entry"};
    const char *names[SB_COUNT(keys)];
    sb_start_key(merging, 'b', 0, 0);
    for (size_t i = 0; i < SB_COUNT(keys); i++) {
        names[i] = sb_log_string(event, keys[i]) ? sb_log_string(event, keys[i]) : "?";
        sb_key_string(merging, names[i]);
    }
    void **known = sb_report_slot(merging);
    if (!*known) {
        const char *name =
            sb_format(&merging->arena, "shader %s (%s, %s)", names[0], names[1], names[2]);
        struct sb_covered_blocks blocks = {sb_report_string(report, name),
                                           .count = sb_log_uint(event, "blocks")};
        *known = sb_copy(report->arena, &blocks, 1, sizeof blocks);
        SB_PUSH(report->arena, report->coverage.without_lines, *known);
    }
    struct sb_covered_blocks *blocks = *known;
    if (sb_log_uint(event, "blocks_reached") > blocks->reached)
        blocks->reached = sb_log_uint(event, "blocks_reached");
}

static void add_assert(struct sb_merging *merging, const struct sb_run *run, struct sb_mention at,
                       struct json_object *item)
{
    at.line = sb_member_uint(item, "line");
    at.word = sb_member_uint(item, "word");
    if ((at.file && at.line) || at.word)
        sb_sight(merging, run, at)->seen |=
            SB_SEEN_COVERED | (sb_member_bool(item, "reached") ? SB_SEEN_REACHED : 0);
}

void sb_add_coverage(struct sb_merging *merging, const struct sb_run *run,
                     const struct sb_log_event *event)
{
    struct sb_mention at = {&sb_break_sites, sb_log_string(event, "file"),
                            .shader = sb_log_string(event, "shader")};
    merging->report->has_coverage = true;
    struct json_object *asserts = sb_log_tree(event, "asserts");
    for (size_t i = 0; i < sb_array_length(asserts); i++)
        add_assert(merging, run, at, sb_array_item(asserts, i));
    if (at.file)
        add_file(merging, event, at.file);
    else
        add_blocks(merging, event);
    asserts = sb_log_tree(event, "unplaced_asserts");
    for (size_t i = 0; i < sb_array_length(asserts); i++) {
        at.file = sb_member_string(sb_array_item(asserts, i), "file");
        add_assert(merging, run, at, sb_array_item(asserts, i));
    }
}

bool sb_same_source_text(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "\r");
        b += strspn(b, "\r");
        if (*a != *b || !*a)
            return !a[strspn(a, "\r\n")] && !b[strspn(b, "\r\n")];
    }
}

static int compare_hashes(const struct sb_covered_file *a, const struct sb_covered_file *b)
{
    return strcmp(a->hash ? a->hash : "", b->hash ? b->hash : "");
}

static int by_path(const void *first, const void *second)
{
    const struct sb_covered_file *a = *(struct sb_covered_file *const *)first;
    const struct sb_covered_file *b = *(struct sb_covered_file *const *)second;
    int order = strcmp(a->raw_file, b->raw_file);
    return order ? order : compare_hashes(a, b);
}

static int by_number(const void *a, const void *b)
{
    return sb_compare_numbers((*(struct sb_covered_line *const *)a)->number,
                              (*(struct sb_covered_line *const *)b)->number);
}

static int by_shape(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_up(struct sb_covered_file *file)
{
    SB_SORT(file->lines, by_number);
    SB_EACH (entry, file->lines) {
        struct sb_covered_line *line = *entry;
        SB_SORT(line->shapes, by_shape);
        SB_EACH (shape, line->shapes) {
            for (const char *way = *shape; *way; way++) {
                line->ways += *way != ',';
                line->taken += *way == '1';
            }
        }
        file->totals.lines++;
        file->totals.reached += line->is_reached;
        file->totals.ways += line->ways;
        file->totals.taken += line->taken;
    }
}

/* Those of its path are the last ones. */
static struct sb_covered_file *find_merged(struct sb_arena *arena, struct sb_covered_files *merged,
                                           const struct sb_covered_file *file)
{
    for (size_t i = merged->count; i-- && !strcmp(merged->items[i]->raw_file, file->raw_file);) {
        struct sb_covered_file *other = merged->items[i];
        if (compare_hashes(file, other) == 0 ||
            (file->raw_text && other->raw_text &&
             sb_same_source_text(file->raw_text, other->raw_text)))
            return other;
    }
    struct sb_covered_file empty = {file->raw_file, file->raw_text, file->hash,
                                    .is_on_disk = file->is_on_disk};
    SB_PUSH(arena, *merged, sb_copy(arena, &empty, 1, sizeof empty));
    return merged->items[merged->count - 1];
}

struct sb_covered_files sb_merge_covered_files(const struct sb_report *report,
                                               struct sb_covered_files files)
{
    struct sb_arena *arena = report->arena;
    struct sb_covered_files merged = {0};
    SB_SORT(files, by_path);
    SB_EACH (file, files) {
        if (!(*file)->lines.count)
            continue;
        struct sb_covered_file *into = find_merged(arena, &merged, *file);
        into->is_from_disk |= (*file)->is_from_disk;
        SB_EACH (line, (*file)->lines) {
            struct sb_covered_line *same = find_line(arena, into, (*line)->number);
            same->is_reached |= (*line)->is_reached;
            SB_EACH (shape, (*line)->shapes)
                add_branches(arena, same, *shape);
        }
    }
    for (size_t i = 0; i < merged.count; i++) {
        struct sb_covered_file *file = merged.items[i];
        file->has_namesake =
            (i && !strcmp(merged.items[i - 1]->raw_file, file->raw_file)) ||
            (i + 1 < merged.count && !strcmp(merged.items[i + 1]->raw_file, file->raw_file));
        file->name = sb_report_string(report, file->raw_file);
        if (file->has_namesake && !file->is_on_disk)
            file->name = sb_format(arena, "%s@%s", file->name, file->hash ? file->hash : "no-text");
        add_up(file);
    }
    return merged;
}

void sb_finish_coverage(struct sb_report *report)
{
    SB_EACH (file, report->coverage.files)
        (*file)->raw_text = (*file)->hash ? *text_with_hash(report, (*file)->hash) : NULL;
    report->coverage.files = sb_merge_covered_files(report, report->coverage.files);
    struct sb_coverage_totals *all = &report->coverage.totals;
    SB_EACH (file, report->coverage.files) {
        all->lines += (*file)->totals.lines;
        all->reached += (*file)->totals.reached;
        all->ways += (*file)->totals.ways;
        all->taken += (*file)->totals.taken;
    }
}

const char *sb_coverage_text(struct sb_arena *arena, struct sb_coverage_totals totals)
{
    return sb_format(arena, "%zu of %zu line%s, %zu of %zu branch%s", totals.reached, totals.lines,
                     sb_plural(totals.lines), totals.taken, totals.ways,
                     totals.ways == 1 ? "" : "es");
}

const char *sb_blocks_text(struct sb_arena *arena, const struct sb_covered_blocks *blocks)
{
    return sb_format(arena,
                     "%s has no lines; its best run reached %" PRIu64 " of %" PRIu64 " block%s",
                     blocks->name, blocks->reached, blocks->count, sb_plural(blocks->count));
}
