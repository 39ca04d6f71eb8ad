/* A report as JUnit XML: a suite for each device, and in it a case for each site. */
#include "cli/report/model.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <libxml/xmlwriter.h>
#include <string.h>

#define XML_FUNCTIONS(X)                                                                           \
    X(xmlFreeTextWriter)                                                                           \
    X(xmlNewTextWriter)                                                                            \
    X(xmlOutputBufferClose)                                                                        \
    X(xmlOutputBufferCreateIO)                                                                     \
    X(xmlTextWriterEndDocument)                                                                    \
    X(xmlTextWriterEndElement)                                                                     \
    X(xmlTextWriterSetIndent)                                                                      \
    X(xmlTextWriterStartDocument)                                                                  \
    X(xmlTextWriterStartElement)                                                                   \
    X(xmlTextWriterWriteAttribute)                                                                 \
    X(xmlTextWriterWriteFormatAttribute)                                                           \
    X(xmlTextWriterWriteString)

/* Loaded here and not linked, so that the other commands start on a machine without libxml2. */
static struct {
#define DECLARE(name) SB_TYPEOF(name) * name;
    XML_FUNCTIONS(DECLARE)
} xml;

static bool load_libxml2(void)
{
    void *library = dlopen("libxml2.so.2", RTLD_NOW);
    if (!library)
        library = dlopen("libxml2.so.16", RTLD_NOW);
    bool is_whole = library != NULL;
#define LOAD(name) is_whole = is_whole && (*(void **)&xml.name = dlsym(library, #name));
    XML_FUNCTIONS(LOAD)
    return is_whole;
}

struct junit {
    const struct sb_report *report;
    xmlTextWriterPtr writer;
    bool failed;
};

struct totals {
    size_t tests, failures, errors, skipped;
};

static void note_result(struct junit *junit, int result)
{
    junit->failed |= result < 0;
}

static void start(struct junit *junit, const char *element)
{
    note_result(junit, xml.xmlTextWriterStartElement(junit->writer, BAD_CAST element));
}

static void end(struct junit *junit)
{
    note_result(junit, xml.xmlTextWriterEndElement(junit->writer));
}

static void attribute(struct junit *junit, const char *name, const char *value)
{
    note_result(junit,
                xml.xmlTextWriterWriteAttribute(junit->writer, BAD_CAST name, BAD_CAST value));
}

static void content(struct junit *junit, const char *text, const char *after)
{
    if (!text)
        return;
    note_result(junit, xml.xmlTextWriterWriteString(junit->writer, BAD_CAST text));
    note_result(junit, xml.xmlTextWriterWriteString(junit->writer, BAD_CAST after));
}

static void start_suite(struct junit *junit, const char *name, struct totals totals)
{
    static const char *const names[] = {"tests", "failures", "errors", "skipped"};
    const size_t counts[] = {totals.tests, totals.failures, totals.errors, totals.skipped};
    start(junit, "testsuite");
    attribute(junit, "name", name);
    for (size_t i = 0; i < SB_COUNT(names); i++)
        note_result(junit, xml.xmlTextWriterWriteFormatAttribute(junit->writer, BAD_CAST names[i],
                                                                 "%zu", counts[i]));
}

static void start_case(struct junit *junit, const char *suite, const char *name)
{
    start(junit, "testcase");
    attribute(junit, "classname", suite);
    attribute(junit, "name", name);
}

static void write_cell(struct junit *junit, const struct sb_report_cell *cell)
{
    const struct sb_report_site *site = cell->site;
    struct sb_arena scratch = {.serves = junit->report->arena};
    char buffer[SB_CELL_TEXT_SIZE];
    const char *text = sb_cell_text(cell, buffer);
    start_case(junit, cell->device->label,
               sb_format(&scratch, "%s%s", site->place, site->is_breakpoint ? " breakpoint" : ""));
    if (cell->outcome == SB_FIRED) {
        const char *change = sb_site_change(junit->report, site);
        start(junit, "failure");
        attribute(junit, "type", site->is_breakpoint ? "breakpoint" : "DebugBreak");
        attribute(junit, "message", change ? sb_format(&scratch, "%s [%s]", text, change) : text);
        content(junit,
                sb_format(&scratch, "%s: fired on %zu device%s, quiet on %zu", site->place,
                          site->devices[SB_FIRED], sb_plural(site->devices[SB_FIRED]),
                          site->devices[SB_QUIET]),
                "\n");
        content(junit, site->source, "\n");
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
    start_suite(junit, device->label, totals);
    start_case(junit, device->label, "every run finishes");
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

/* The stream keeps its error for the caller, who has the better message. */
static int write_bytes(void *out, const char *bytes, int size)
{
    (void)fwrite(bytes, 1, (size_t)size, out);
    return size;
}

bool sb_write_junit_report(const struct sb_report *report, FILE *out)
{
    if (!load_libxml2()) {
        sb_complain("the format junit needs the library libxml2; install it");
        return false;
    }
    size_t *next = sb_alloc(report->arena, report->sites.count, sizeof *next);
    xmlOutputBufferPtr buffer = xml.xmlOutputBufferCreateIO(write_bytes, NULL, out, NULL);
    struct junit junit = {report, buffer ? xml.xmlNewTextWriter(buffer) : NULL, false};
    if (!junit.writer) {
        xml.xmlOutputBufferClose(buffer);
        sb_arena_fail(report->arena, "out of memory");
    }
    note_result(&junit, xml.xmlTextWriterSetIndent(junit.writer, 1));
    note_result(&junit, xml.xmlTextWriterStartDocument(junit.writer, NULL, "UTF-8", NULL));
    start(&junit, "testsuites");
    attribute(&junit, "name", "shaderbreak");
    SB_EACH (device, report->devices)
        write_device(&junit, *device, next);
    if (report->notes.count)
        write_notes(&junit);
    note_result(&junit, xml.xmlTextWriterEndDocument(junit.writer));
    xml.xmlFreeTextWriter(junit.writer);
    if (junit.failed)
        sb_arena_fail(report->arena, "out of memory");
    return true;
}
