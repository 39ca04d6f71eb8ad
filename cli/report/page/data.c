#include "cli/report/page/data.h"

#include "base/table.h"
#include "cli/report/coverage.h"
#include "cli/report/example.h"
#include "report/event.h"

#include <inttypes.h>

/* A farm has 100,000 cells, and few that differ. So a cell is a number: its place in `states`, from
 * 1, or 0 for a device that does not have the site. */
struct page {
    const struct sb_report *report;
    FILE *out;
    struct sb_table *numbers;
    SB_ARRAY(const struct sb_report_cell *) states;
};

struct item {
    struct page *page;
    const void *subject;
};

static const char *state_text(struct sb_arena *arena, const struct sb_report_cell *cell)
{
    char buffer[SB_CELL_TEXT_SIZE];
    bool has_reason = cell->outcome == SB_UNWATCHED && cell->reason;
    return sb_format(arena, "%s%s%s", sb_cell_text(cell, buffer), has_reason ? ": " : "",
                     has_reason ? cell->reason : "");
}

static uint32_t state_of(struct page *page, struct sb_arena *scratch,
                         const struct sb_report_cell *cell)
{
    struct sb_arena *arena = page->report->arena;
    const char *text = state_text(scratch, cell);
    void **known = sb_table_slot(arena, &page->numbers, text, strlen(text));
    if (!*known) {
        SB_PUSH(arena, page->states, cell);
        uint32_t number = (uint32_t)page->states.count;
        *known = sb_copy(arena, &number, 1, sizeof number);
    }
    return *(uint32_t *)*known;
}

static void put_state(struct sb_json to, const void *context)
{
    static const char *const outcomes[] = {"fired", "quiet", "never", "inconclusive", "unwatched"};
    const struct sb_report_cell *cell = ((const struct item *)context)->subject;
    sb_json_string(to, "outcome", outcomes[cell->outcome]);
    sb_json_string(to, "text", state_text(to.arena, cell));
    if (cell->outcome != SB_FIRED)
        return;
    /* A script's numbers have only 53 bits. */
    sb_json_string(to, "hits", sb_format(to.arena, "%" PRIu64, cell->hits));
    sb_json_string(
        to, "signs",
        sb_format(to.arena, "%s%s", cell->is_minimum ? "+" : "", cell->may_repeat ? "*" : ""));
    sb_json_bool(to, "isNew", cell->is_new);
}

static void put_device(struct sb_json to, const void *context)
{
    const struct sb_report_device *device = ((const struct item *)context)->subject;
    sb_json_string(to, "name", device->name);
    sb_json_string(to, "driver", device->driver);
    sb_json_string(to, "label", device->label);
    sb_json_uint(to, "vendorId", device->vendor_id);
    sb_json_uint(to, "runs", device->runs);
    sb_json_uint(to, "broken", device->lost_runs + device->unfinished_runs);
}

static void put_lines(struct sb_json parent, const char *key, struct sb_report_lines lines)
{
    struct sb_json to = sb_json_object(parent, key);
    sb_json_uint(to, "first", lines.first);
    struct sb_json list = sb_json_array(to, "lines");
    SB_EACH (line, lines)
        sb_json_string(list, NULL, *line);
}

static void put_example(struct sb_json to, const struct sb_report_cell *cell)
{
    sb_json_uint(to, "device", cell->device->number - 1);
    sb_json_string(to, "text", cell->example.text);
    struct sb_json samples = sb_json_array(to, "samples");
    SB_EACH (sample, cell->example.samples) {
        struct sb_json row = sb_json_array(samples, NULL);
        sb_json_string(row, NULL, sample->invocation);
        sb_json_string(row, NULL, sample->stack);
        SB_EACH (value, sample->values) {
            struct sb_json parts = sb_json_array(row, NULL);
            sb_json_string(parts, NULL, value->name);
            sb_json_string(parts, NULL, value->text);
            if (value->scope)
                sb_json_string(parts, NULL, value->scope);
        }
    }
}

static void put_cells(struct sb_json to, struct page *page, const struct sb_report_site *site)
{
    size_t count = page->report->devices.count;
    uint32_t *states = sb_alloc(to.arena, count, sizeof *states);
    struct sb_json examples = sb_json_array(to, "examples");
    SB_EACH (cell, site->cells) {
        states[(*cell)->device->number - 1] = state_of(page, to.arena, *cell);
        if ((*cell)->example.text)
            put_example(sb_json_object(examples, NULL), *cell);
    }
    sb_json_numbers(to, "cells", states, count);
}

static void put_site(struct sb_json to, const void *context)
{
    const struct item *item = context;
    const struct sb_report *report = item->page->report;
    const struct sb_report_site *site = item->subject;
    sb_json_string(to, "id", sb_site_label(to.arena, site));
    sb_json_string(to, "place", site->place);
    sb_json_string(to, "file", sb_report_string(report, site->raw_file));
    sb_json_uint(to, "line", site->line);
    sb_json_string(to, "kind", site->kind == &sb_break_sites ? NULL : site->kind->title);
    sb_json_string(to, "function", site->function);
    sb_json_string(to, "headline", sb_site_headline(report, site));
    sb_json_string(to, "message", site->message);
    sb_json_string(to, "change", sb_site_change(report, site));
    sb_json_bool(to, "neverRan", site->never_ran);
    sb_json_uint(to, "builds", site->shaders.count);
    sb_json_string(to, "brief", site->code.brief);
    put_lines(to, "statement", site->code.statement);
    put_lines(to, "excerpt", site->excerpt);
    put_cells(to, item->page, site);
    struct sb_json points = sb_json_array(to, "points");
    SB_EACH (point, site->points)
        sb_json_number(
            points, NULL,
            sb_format(to.arena, "%.9g,%.9g,%zu", point->x, point->y, point->device->number - 1));
}

static void put_file(struct sb_json to, const void *context)
{
    const struct item *item = context;
    const struct sb_report *report = item->page->report;
    const struct sb_covered_file *file = item->subject;
    sb_json_string(to, "name", file->name);
    sb_json_string(to, "file", sb_report_string(report, file->raw_file));
    sb_json_bool(to, "isFromDisk", file->is_from_disk);
    put_lines(to, "text", sb_report_lines(report, file->raw_text, 1));
    struct sb_json lines = sb_json_array(to, "lines");
    SB_EACH (line, file->lines) {
        struct sb_json parts = sb_json_array(lines, NULL);
        sb_json_uint(parts, NULL, (*line)->number);
        sb_json_uint(parts, NULL, (*line)->is_reached);
        sb_json_uint(parts, NULL, (*line)->taken);
        sb_json_uint(parts, NULL, (*line)->ways);
    }
}

/* With no `<`, nothing in it can end the element or start a comment. */
static void write_item(struct page *page, bool is_first, void (*fill)(struct sb_json, const void *),
                       const void *subject)
{
    struct sb_arena scratch = {.serves = page->report->arena};
    (void)fputs(is_first ? "" : ",", page->out);
    for (const char *text = sb_json_line(&scratch, fill, &(struct item){page, subject}); *text;) {
        size_t plain = strcspn(text, "<");
        (void)fwrite(text, 1, plain, page->out);
        (void)fputs(text[plain] ? "\\u003c" : "", page->out);
        text += plain + (text[plain] != 0);
    }
    sb_arena_free(&scratch);
}

void sb_write_page_data(const struct sb_report *report, FILE *out)
{
    struct page page = {report, .out = out};
    (void)fprintf(out, "{\"hasBaseline\":%s,\"devices\":[",
                  report->has_baseline ? "true" : "false");
    SB_EACH (device, report->devices)
        write_item(&page, device == report->devices.items, put_device, *device);
    (void)fputs("],\"sites\":[", out);
    SB_EACH (site, report->sites)
        write_item(&page, site == report->sites.items, put_site, *site);
    (void)fputs("],\"states\":[{\"outcome\":\"absent\",\"text\":\"absent: no pipeline had it\"}",
                out);
    SB_EACH (cell, page.states)
        write_item(&page, false, put_state, *cell);
    (void)fputs("],\"files\":[", out);
    SB_EACH (file, report->coverage.files)
        write_item(&page, file == report->coverage.files.items, put_file, *file);
    (void)fputs("]}", out);
}
