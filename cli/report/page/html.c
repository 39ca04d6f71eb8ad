/* A report as one page that loads nothing. Its scripts make the sites and the coverage from
 * data.c's JSON, since a farm has too many for a browser to lay out at once. Text from logs is
 * never code. */
#include "cli/report/coverage.h"
#include "cli/report/page/data.h"

#include <string.h>

#define MAX_OPEN_ALERTS 2

static const unsigned char style[] = {
#include "generated/page_style.inc"
};
static const unsigned char script[] = {
#include "generated/page_script.inc"
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<meta name=viewport content=\"width=device-width\">\n<title>shaderbreak report</title>\n";

static const char frames[] =
    "<section id=sites hidden><div id=chips></div>\n<div id=search>"
    "<input id=filter type=search aria-label=Filter aria-keyshortcuts=/ "
    "placeholder=\"Filter by file, device, variable or value\"><output id=shown></output>"
    "<a id=clear href=#>Clear filters</a><div id=legend></div></div>\n"
    "<div class=scroll><table id=matrix></table><p id=none>No site matches.</p>"
    "<button id=more>More sites</button></div></section>\n<section id=site hidden></section>\n";

static void write_escaped(FILE *out, const char *text)
{
    for (;; text++) {
        size_t plain = strcspn(text, "<>&\"'");
        (void)fwrite(text, 1, plain, out);
        text += plain;
        if (!*text)
            return;
        (void)fprintf(out, "&#%d;", *text);
    }
}

/* Markup in which %s takes a string, which is escaped, and %zu a size_t. */
SB_PRINTF(2, 3) static void put(FILE *out, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (const char *mark; (mark = strchr(markup, '%'));) {
        (void)fwrite(markup, 1, (size_t)(mark - markup), out);
        if (mark[1] == 's')
            write_escaped(out, va_arg(arguments, const char *));
        else
            (void)fprintf(out, "%zu", va_arg(arguments, size_t));
        markup = mark + strlen(mark[1] == 's' ? "%s" : "%zu");
    }
    va_end(arguments);
    (void)fputs(markup, out);
}

static void write_steps(const struct sb_report *report, const struct sb_report_trace *trace,
                        FILE *out)
{
    put(out, "<p><label>Step <input type=range min=0 max=%zu value=0></label>",
        trace->steps.count - 1);
    if (trace->omitted_steps)
        put(out, " %zu more steps are only in the log.", trace->omitted_steps);
    put(out, "</p>\n<div class=panes><div>");
    SB_EACH (source, trace->sources) {
        put(out, "<pre class=code hidden>");
        for (const char *line = *source; *line; line = strchr(line, '\n') + 1)
            put(out, "<span>%s</span>",
                sb_format(report->arena, "%.*s", (int)strcspn(line, "\n"), line));
        put(out, "</pre>\n");
    }
    put(out, "</div><div>");
    SB_EACH (step, trace->steps)
        put(out, "<pre class=step data-file=%zu data-line=%zu hidden>%s</pre>\n", step->source,
            step->line, step->text);
    put(out, "</div></div>\n");
}

/* A text's first line is its title. */
static void write_titled(const struct sb_report *report, const char *text, bool is_heading,
                         FILE *out)
{
    const char *title = sb_format(report->arena, "%.*s", (int)strcspn(text, "\n"), text);
    if (is_heading)
        put(out, "<h3>%s</h3><pre>%s</pre>\n", title, text + strlen(title) + 1);
    else
        put(out, "<details><summary>%s</summary><pre>%s</pre></details>\n", title,
            text + strlen(title) + 1);
}

static void write_traces(const struct sb_report *report, FILE *out)
{
    put(out, "<section id=traces>\n");
    SB_EACH (trace, report->traces) {
        put(out, "<section class=trace>");
        write_titled(report, trace->heading, true, out);
        if (trace->steps.count)
            write_steps(report, trace, out);
        put(out,
            "<details><summary>all steps, with long loops "
            "folded</summary><pre>%s</pre></details>\n",
            trace->listing);
        SB_EACH (reasons, trace->reasons)
            write_titled(report, *reasons, false, out);
        put(out, "</section>\n");
    }
    if (report->trace_count > report->traces.count)
        put(out, "<p>%zu more are in the logs; <code>shaderbreak trace</code> shows them.</p>\n",
            report->trace_count - report->traces.count);
    put(out, "</section>\n");
}

static bool is_log_error(const struct sb_report_note *note)
{
    return !strcmp(note->rule, "log") && !strcmp(note->level, "error");
}

/* Many are folded, so that they leave the sites on the screen. */
static void write_alerts(const struct sb_report *report, FILE *out)
{
    size_t count = report->broken_runs.count;
    SB_EACH (note, report->notes)
        count += is_log_error(*note);
    if (count > MAX_OPEN_ALERTS)
        put(out,
            "<details class=broken><summary><b>%zu runs or logs are broken</b>, so hits may be "
            "missing</summary><div>\n",
            count);
    SB_EACH (run, report->broken_runs)
        put(out, "<p class=broken><b>%s</b> on %s<br>%s</p>\n",
            run->lost ? "Device lost" : "Did not finish", run->device->label, run->text);
    SB_EACH (note, report->notes)
        if (is_log_error(*note))
            put(out, "<p class=broken>%s</p>\n", (*note)->text);
    if (count > MAX_OPEN_ALERTS)
        put(out, "</div></details>\n");
}

static void write_tabs(const struct sb_report *report, FILE *out)
{
    put(out, "<nav hidden><a data-view=sites>Sites</a>");
    if (report->has_coverage)
        put(out, "<a data-view=coverage>Coverage</a>");
    if (report->trace_count)
        put(out, "<a data-view=traces>Traces (%zu)</a>", report->trace_count);
    if (report->notes.count)
        put(out, "<a data-view=messages>Messages (%zu)</a>",
            report->notes.count + (size_t)report->omitted_notes);
    put(out, "</nav>\n");
}

/* Jenkins, for one, serves a job's files with scripts blocked. The script takes this away. */
static void write_plain_sites(const struct sb_report *report, FILE *out)
{
    put(out,
        "<div id=plain><p>Where scripts may run, this page also has filters, source and samples."
        "</p>\n<ul>");
    SB_EACH (entry, report->sites) {
        const struct sb_report_site *site = *entry;
        const char *change = sb_site_change(report, site);
        if (site->devices[SB_FIRED] || site->devices[SB_NEVER_RAN])
            put(out, "<li><b>%s</b>: %s%s\n", site->name, sb_site_headline(report, site),
                change ? sb_format(report->arena, " [%s]", change) : "");
    }
    put(out, "</ul></div>\n");
}

static void write_coverage(const struct sb_report *report, FILE *out)
{
    put(out, "<section id=coverage><div id=summary><p>Reached on some device: %s.</p>\n",
        sb_coverage_text(report->arena, report->coverage.totals));
    SB_EACH (blocks, report->coverage.without_lines)
        put(out, "<p class=hint>%s.</p>\n", sb_blocks_text(report->arena, *blocks));
    put(out, "</div><div id=files></div></section>\n");
}

static void write_notes(const struct sb_report *report, FILE *out)
{
    put(out, "<section id=messages><ul>");
    SB_EACH (note, report->notes)
        put(out, "<li><b>%s</b>: %s [%s]\n", (*note)->level, (*note)->text, (*note)->rule);
    if (report->omitted_notes)
        put(out, "<li>%zu more are in the logs.\n", (size_t)report->omitted_notes);
    put(out, "</ul></section>\n");
}

void sb_write_html_report(const struct sb_report *report, FILE *out)
{
    (void)fprintf(out, "%s<style>\n%.*s</style>\n", head, (int)sizeof style, (const char *)style);
    put(out, "<header><h1>shaderbreak report</h1>\n<p id=headline>%s.</p>\n",
        sb_report_headline(report));
    write_alerts(report, out);
    write_tabs(report, out);
    (void)fprintf(out, "</header>\n<main>%s", frames);
    write_plain_sites(report, out);
    if (report->has_coverage)
        write_coverage(report, out);
    if (report->trace_count)
        write_traces(report, out);
    if (report->notes.count)
        write_notes(report, out);
    (void)fputs("</main>\n<script id=data type=application/json>", out);
    sb_write_page_data(report, out);
    (void)fprintf(out, "</script>\n<script>\n%.*s</script>\n</html>\n", (int)sizeof script,
                  (const char *)script);
}
