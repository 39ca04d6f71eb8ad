#include "report/coverage.h"

/* A line's marks are in a row, and any of them can reach it. */
static void put_lines(struct sb_json to, const struct sb_coverage_event *event)
{
    struct sb_json reached = sb_json_array(to, "reached");
    struct sb_json missed = sb_json_array(to, "missed");
    const struct sb_mark *marks = event->marks.items;
    bool is_reached = false;
    for (size_t i = 0; i < event->marks.count && marks[i].kind == SB_MARK_LINE; i++) {
        is_reached |= event->reached[marks[i].point];
        if (i + 1 < event->marks.count && marks[i + 1].kind == SB_MARK_LINE &&
            marks[i + 1].line == marks[i].line)
            continue;
        sb_json_uint(is_reached ? reached : missed, NULL, marks[i].line);
        is_reached = false;
    }
}

static void put_branches(struct sb_json list, const struct sb_coverage_event *event)
{
    SB_EACH (mark, event->marks) {
        if (mark->kind != SB_MARK_BRANCH)
            continue;
        struct sb_json branch = sb_json_object(list, NULL);
        sb_json_uint(branch, "line", mark->line);
        struct sb_json taken = sb_json_array(branch, "taken");
        for (uint32_t way = 0; way < mark->ways; way++)
            sb_json_bool(taken, NULL, event->reached[mark->point + way]);
    }
}

static void put_asserts(struct sb_json list, const struct sb_coverage_event *event)
{
    SB_EACH (mark, event->marks) {
        if (mark->kind != SB_MARK_ASSERT)
            continue;
        struct sb_json item = sb_json_object(list, NULL);
        sb_json_uint(item, "line", mark->line);
        sb_json_bool(item, "reached", event->reached[mark->point]);
    }
}

static void put_unplaced(struct sb_json list, const struct sb_coverage_event *event)
{
    SB_EACH (each, event->plan->coverage.unplaced) {
        struct sb_json item = sb_json_object(list, NULL);
        sb_json_string(item, "file", each->file);
        sb_json_uint(item, "line", each->line);
        sb_json_uint(item, "word", each->word);
        sb_json_bool(item, "reached", event->reached[each->point]);
    }
}

void sb_put_coverage(struct sb_json to, const struct sb_coverage_event *event)
{
    const struct sb_plan *plan = event->plan;
    sb_json_string(to, "shader", event->shader);
    sb_json_string(to, "stage", plan->stage->name);
    sb_json_string(to, "entry", plan->entry->name);
    sb_json_string(to, "file", event->marks.count ? event->marks.items->file : NULL);
    put_lines(to, event);
    put_branches(sb_json_array(to, "branches"), event);
    put_asserts(sb_json_array(to, "asserts"), event);
    if (plan->coverage.unplaced.count)
        put_unplaced(sb_json_array(to, "unplaced_asserts"), event);
    uint32_t reached = 0;
    for (uint32_t block = 0; block < plan->coverage.blocks; block++)
        reached += event->reached[block];
    sb_json_uint(to, "blocks", plan->coverage.blocks);
    sb_json_uint(to, "blocks_reached", reached);
    sb_json_string(to, "text", event->text);
    sb_json_string(to, "text_hash", event->text_hash);
    if (event->is_from_disk)
        sb_json_bool(to, "source_from_disk", true);
}
