/* A report as JUnit XML: a suite for each device, and in it a case for each site. */
#include "cli/report/model.h"

#include <inttypes.h>
#include <string.h>

struct junit {
    const struct sb_report *report;
    FILE *out;
    const char *open[4]; /* elements, outermost first */
    int depth;
    enum {
        IN_TAG,
        AFTER_TEXT,
        AFTER_ELEMENT
    } state;
};

struct totals {
    size_t tests, failures, errors, skipped;
};

/* The report's strings have only characters that XML 1.0 allows. A parser would turn the line ends
 * and tabs of an attribute into spaces. */
static void escape(FILE *out, const char *text, bool in_attribute)
{
    static const char *const names[] = {
        ['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",  ['"'] = "&quot;",
        ['\r'] = "&#13;", ['\n'] = "&#10;", ['\t'] = "&#9;",
    };
    for (;; text++) {
        size_t length = strcspn(text, in_attribute ? "&<>\"\r\n\t" : "&<>\"\r");
        (void)fwrite(text, 1, length, out);
        text += length;
        if (!*text)
            return;
        (void)fputs(names[(unsigned char)*text], out);
    }
}

static void start(struct junit *junit, const char *element)
{
    (void)fprintf(junit->out, "%s%*s<%s", junit->state == IN_TAG ? ">\n" : "", junit->depth, "",
                  element);
    junit->open[junit->depth++] = element;
    junit->state = IN_TAG;
}

static void end(struct junit *junit)
{
    const char *element = junit->open[--junit->depth];
    if (junit->state == IN_TAG)
        (void)fputs("/>\n", junit->out);
    else
        (void)fprintf(junit->out, "%*s</%s>\n", junit->state == AFTER_TEXT ? 0 : junit->depth, "",
                      element);
    junit->state = AFTER_ELEMENT;
}

static void attribute(struct junit *junit, const char *name, const char *value)
{
    (void)fprintf(junit->out, " %s=\"", name);
    escape(junit->out, value, true);
    (void)fputc('"', junit->out);
}

static void content(struct junit *junit, const char *text, const char *after)
{
    if (!text)
        return;
    (void)fputs(junit->state == IN_TAG ? ">" : "", junit->out);
    escape(junit->out, text, false);
    (void)fputs(after, junit->out);
    junit->state = AFTER_TEXT;
}

static void start_suite(struct junit *junit, const char *name, struct totals totals)
{
    start(junit, "testsuite");
    attribute(junit, "name", name);
    (void)fprintf(junit->out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\"",
                  totals.tests, totals.failures, totals.errors, totals.skipped);
}

static void start_case(struct junit *junit, const char *suite, const char *name)
{
    start(junit, "testcase");
    (void)fputs(" classname=\"shaderbreak.", junit->out);
    escape(junit->out, suite, true);
    (void)fputc('"', junit->out);
    attribute(junit, "name", name);
}

static void write_cell(struct junit *junit, const struct sb_report_cell *cell)
{
    const struct sb_report_site *site = cell->site;
    struct sb_arena scratch = {.serves = junit->report->arena};
    char buffer[SB_CELL_TEXT_SIZE];
    const char *text = sb_cell_text(cell, buffer);
    start_case(junit, cell->device->lasting_name, sb_site_label(&scratch, site));
    if (cell->outcome == SB_FIRED) {
        const char *change = sb_site_change(junit->report, site);
        start(junit, "failure");
        attribute(junit, "type", site->kind->title);
        attribute(junit, "message", change ? sb_format(&scratch, "%s [%s]", text, change) : text);
        content(junit,
                sb_format(&scratch, "%s: fired on %zu device%s, quiet on %zu", site->place,
                          site->devices[SB_FIRED], sb_plural(site->devices[SB_FIRED]),
                          site->devices[SB_QUIET]),
                "\n");
        content(junit, cell->device->label, "\n");
        SB_EACH (line, site->code.statement)
            content(junit, *line, "\n");
        content(junit, cell->example.text, "");
        end(junit);
    } else if (cell->outcome != SB_QUIET) {
        start(junit, "skipped");
        attribute(junit, "message",
                  cell->outcome == SB_UNWATCHED && cell->reason
                      ? sb_format(&scratch, "%s: %s", text, cell->reason)
                      : text);
        end(junit);
    }
    end(junit);
    sb_arena_free(&scratch);
}

static void write_property(struct junit *junit, const char *name, const char *value)
{
    start(junit, "property");
    attribute(junit, "name", name);
    attribute(junit, "value", value);
    end(junit);
}

/* Cells are in the order of the devices, so `next` has each site's first that is not written. */
static void write_device(struct junit *junit, const struct sb_report_device *device, size_t *next)
{
    const struct sb_report *report = junit->report;
    struct sb_arena scratch = {.serves = report->arena};
    SB_ARRAY(const struct sb_report_cell *) cells = {0};
    struct totals totals = {.tests = 1, .errors = device->lost_runs || device->unfinished_runs};
    for (size_t i = 0; i < report->sites.count; i++) {
        const struct sb_report_site *site = report->sites.items[i];
        if (next[i] == site->cells.count || site->cells.items[next[i]]->device != device)
            continue;
        const struct sb_report_cell *cell = site->cells.items[next[i]++];
        SB_PUSH(&scratch, cells, cell);
        totals.tests++;
        totals.failures += cell->outcome == SB_FIRED;
        totals.skipped += cell->outcome > SB_QUIET;
    }
    start_suite(junit, device->lasting_name, totals);
    start(junit, "properties");
    write_property(junit, "device", device->name);
    write_property(junit, "driver", device->driver);
    end(junit);
    start_case(junit, device->lasting_name, "every run finishes");
    if (totals.errors) {
        start(junit, "error");
        attribute(junit, "type", device->lost_runs ? "device-lost" : "unfinished");
        attribute(junit, "message",
                  sb_format(&scratch, "%" PRIu64 " lost the device, %" PRIu64 " did not finish",
                            device->lost_runs, device->unfinished_runs));
        SB_EACH (run, report->broken_runs)
            if (run->device == device)
                content(junit, run->text, "\n");
        end(junit);
    }
    end(junit);
    SB_EACH (cell, cells)
        write_cell(junit, *cell);
    end(junit);
    sb_arena_free(&scratch);
}

static bool is_error(const struct sb_report_note *note)
{
    return strcmp(note->level, "error") == 0;
}

static void write_notes(struct junit *junit)
{
    const struct sb_report *report = junit->report;
    struct totals totals = {0};
    SB_EACH (note, report->notes)
        totals.errors += is_error(*note);
    totals.tests = totals.errors;
    start_suite(junit, "messages", totals);
    SB_EACH (note, report->notes) {
        if (!is_error(*note))
            continue;
        start_case(junit, "messages", (*note)->text);
        start(junit, "error");
        attribute(junit, "type", (*note)->rule);
        attribute(junit, "message", (*note)->text);
        end(junit);
        end(junit);
    }
    start(junit, "system-out");
    SB_EACH (note, report->notes)
        content(junit, (*note)->text, "\n");
    if (report->omitted_notes)
        content(junit, "more messages are in the logs", "\n");
    end(junit);
    end(junit);
}

void sb_write_junit_report(const struct sb_report *report, FILE *out)
{
    size_t *next = sb_alloc(report->arena, report->sites.count, sizeof *next);
    struct junit junit = {report, out, .state = AFTER_ELEMENT};
    (void)fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
    start(&junit, "testsuites");
    attribute(&junit, "name", "shaderbreak");
    SB_EACH (device, report->devices)
        write_device(&junit, *device, next);
    if (report->notes.count)
        write_notes(&junit);
    end(&junit);
}
