/* A report as one page that loads nothing. Text from logs is only ever escaped content: it is in
 * no script, style or address. */
#include "cli/report/model.h"
#include "report/event.h"

#include <inttypes.h>
#include <string.h>

#define DEVICE_COLORS 6

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<meta name=viewport content=\"width=device-width\">\n<title>shaderbreak report</title>\n"
    "<style>\n"
    ":root{color-scheme:light dark;--line:#8885;--bad:#e5484d33;--good:#30a46c26;--odd:#f5a62333}\n"
    "body{font:14px/1.45 system-ui,sans-serif;margin:1.5em;overflow-wrap:anywhere}\n"
    "h1{font-size:1.4em;margin:0}h2{font-size:1.15em}h3{font-size:1em;margin:.2em 0}\n"
    "input{font:inherit;padding:.3em .5em}#filter{width:22em;max-width:90%}\n"
    ".scroll{overflow-x:auto;margin:.8em 0}table{border-collapse:collapse}\n"
    "th,td{border:1px solid var(--line);padding:.25em .6em;text-align:center;"
    "overflow-wrap:normal}\n"
    "th{font-weight:600}th:first-child{text-align:left}small{display:block;font-weight:400}\n"
    ".fired,.broken{background:var(--bad)}td.fired{font-weight:600}.quiet{background:var(--good)}\n"
    ".inconclusive,.unwatched{background:var(--odd)}p.broken{padding:.4em .7em;margin:.3em 0}\n"
    "mark{border-radius:.3em;padding:0 .4em;margin-left:.4em;font-weight:600}\n"
    "section{border-top:1px solid var(--line);padding:.7em 0;display:flow-root}\n"
    "pre{background:#8881;padding:.5em;margin:.4em 0;overflow-x:auto}\n"
    "section p{margin:.2em 0}summary{cursor:pointer}\n"
    "figure{float:right;width:220px;margin:0 0 0 1em;font-size:.85em}\n"
    "svg{border:1px solid var(--line)}circle{fill:currentColor;opacity:.65}\n"
    ".d0{color:#b8860b}.d1{color:#0072b2}.d2{color:#d55e00}.d3{color:#009e73}.d4{color:#cc79a7}"
    ".d5{color:#56b4e9}\n"
    ".trace input{width:min(40em,70%);vertical-align:middle}\n"
    ".panes{display:grid;grid-template-columns:3fr 2fr;gap:.6em}.panes "
    "pre{height:22em;overflow:auto}\n"
    ".code{position:relative;counter-reset:n}.code "
    "span{display:block}.here{background:var(--odd)}\n"
    ".code "
    "span:before{counter-increment:n;content:counter(n);display:inline-block;width:3em;opacity:.6}"
    "\n"
    "[hidden]{display:none!important}\n"
    "</style>\n<h1>shaderbreak report</h1>\n";

/* A site matches by its row, and by what its section says of where it fired. */
static const char script[] =
    "<script>\n"
    "const filter = document.getElementById('filter'), only = document.getElementById('only');\n"
    "const sites = [...document.querySelectorAll('tbody tr')].map((row, i) => {\n"
    "  const section = document.getElementById('site' + i);\n"
    "  const parts = section ? section.querySelectorAll('h3, .source, details') : [];\n"
    "  const text = [row.cells[0], ...parts].map(part => part.textContent).join(' ');\n"
    "  return {row, section, text: text.toLowerCase()};\n"
    "});\n"
    "function apply() {\n"
    "  const words = filter.value.toLowerCase().split(/\\s+/);\n"
    "  for (const {row, section, text} of sites) {\n"
    "    row.hidden = (only.checked && !section) || !words.every(word => text.includes(word));\n"
    "    if (section) section.hidden = row.hidden;\n"
    "  }\n"
    "  document.getElementById('shown').textContent =\n"
    "    sites.filter(site => !site.row.hidden).length + ' of ' + sites.length + ' shown';\n"
    "}\n"
    "filter.oninput = only.onchange = apply;\n"
    "apply();\n"
    "for (const trace of document.querySelectorAll('.trace')) {\n"
    "  const slider = trace.querySelector('input'), steps = trace.querySelectorAll('.step');\n"
    "  const files = trace.querySelectorAll('.code');\n"
    "  if (!slider) continue;\n"
    "  slider.oninput = () => {\n"
    "    const step = steps[slider.value], file = files[step.dataset.file];\n"
    "    const line = file?.children[step.dataset.line - 1];\n"
    "    for (const each of [...steps, ...files]) each.hidden = each != step && each != file;\n"
    "    trace.querySelector('.here')?.classList.remove('here');\n"
    "    line?.classList.add('here');\n"
    "    if (line) file.scrollTop = line.offsetTop - file.clientHeight / 2;\n"
    "  };\n"
    "  slider.oninput();\n"
    "}\n"
    "</script>\n</html>\n";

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

static void write_change(const struct sb_report *report, const struct sb_report_site *site,
                         FILE *out)
{
    const char *change = sb_site_change(report, site);
    if (change && (site->is_new || !site->devices[SB_FIRED]))
        put(out, " <mark>%s</mark>", change);
}

static void write_cell(const struct sb_report_cell *cell, FILE *out)
{
    if (cell->outcome == SB_FIRED)
        (void)fprintf(out, "<td class=fired>%" PRIu64 "%s%s%s", cell->hits,
                      cell->is_minimum ? "<abbr title=\"" SB_MINIMUM_NOTE "\">+</abbr>" : "",
                      cell->may_repeat ? "<abbr title=\"" SB_MAY_REPEAT_NOTE "\">*</abbr>" : "",
                      cell->is_new ? " <mark>new</mark>" : "");
    else if (cell->outcome == SB_QUIET)
        put(out, "<td class=quiet>quiet");
    else if (cell->outcome == SB_INCONCLUSIVE)
        put(out, "<td class=inconclusive>inconclusive");
    else
        put(out, "<td class=unwatched title=\"%s\">not watched", cell->reason ? cell->reason : "");
}

static void write_table(const struct sb_report *report, FILE *out)
{
    put(out, "<div class=scroll><table>\n<thead><tr><th>Site");
    SB_EACH (entry, report->devices) {
        const struct sb_report_device *device = *entry;
        size_t broken = (size_t)(device->lost_runs + device->unfinished_runs);
        put(out, "<th title=\"%s\"><span class=d%zu>&#9679;</span> %s<small>%s</small>",
            device->label, device->number % DEVICE_COLORS, device->name, device->driver);
        if (broken)
            put(out, "<small class=broken>%zu of %zu run%s broken</small>", broken,
                (size_t)device->runs, sb_plural(device->runs));
    }
    put(out, "\n<tbody>");
    for (size_t i = 0; i < report->sites.count; i++) {
        const struct sb_report_site *site = report->sites.items[i];
        if (i < report->fired_sites)
            put(out, "<tr><th><a href=#site%zu>%s</a>", i, site->place);
        else
            put(out, "<tr><th>%s", site->place);
        write_change(report, site, out);
        size_t next = 0;
        SB_EACH (device, report->devices) {
            if (next < site->cells.count && site->cells.items[next]->device == *device)
                write_cell(site->cells.items[next++], out);
            else
                put(out, "<td>absent");
        }
        put(out, "\n");
    }
    put(out, "</table></div>\n");
}

/* The log does not have the framebuffer's size, so the plot runs from the origin past the farthest
 * sample. */
static void write_plot(const struct sb_report_site *site, FILE *out)
{
    double width = 8;
    double height = 8;
    SB_EACH (point, site->points) {
        while (point->x >= width)
            width *= 2;
        while (point->y >= height || height * 4 < width)
            height *= 2;
    }
    width = width > height ? width : height;
    (void)fprintf(out,
                  "<figure><svg role=img aria-label=\"Where the samples lie\" "
                  "viewBox=\"0 0 %.0f %.0f\">",
                  width, height);
    SB_EACH (point, site->points) {
        (void)fprintf(out, "<circle class=d%zu cx=%g cy=%g r=%g><title>(%g, %g) on ",
                      point->device->number % DEVICE_COLORS, point->x, point->y, width / 60,
                      point->x, point->y);
        put(out, "%s</title></circle>", point->device->label);
    }
    put(out,
        "</svg><figcaption>%zu sample%s, in pixels from (0, 0) at the top left to (%zu, %zu)"
        "</figcaption></figure>\n",
        site->points.count, sb_plural(site->points.count), (size_t)width, (size_t)height);
}

static void write_site(const struct sb_report *report, size_t index, FILE *out)
{
    const struct sb_report_site *site = report->sites.items[index];
    put(out, "<section id=site%zu>", index);
    if (site->points.count)
        write_plot(site, out);
    put(out, "<h3>%s: %s", site->place, sb_site_headline(report, site));
    write_change(report, site, out);
    put(out, "</h3>\n");
    if (site->source)
        put(out, "<pre class=source>%zu | %s</pre>\n", (size_t)site->line, site->source);
    if (site->shaders.count > 1)
        put(out, "<p>In %zu shaders or builds.</p>\n", site->shaders.count);
    bool is_first = true;
    SB_EACH (entry, site->cells) {
        const struct sb_report_cell *cell = *entry;
        char buffer[SB_CELL_TEXT_SIZE];
        if (cell->outcome != SB_FIRED)
            continue;
        put(out, "<details%s><summary>%s: %s</summary><pre>%s</pre></details>\n",
            is_first && cell->example.text ? " open" : "", cell->device->label,
            sb_cell_text(cell, buffer),
            cell->example.text ? cell->example.text : "The samples are in this device's logs.");
        is_first &= !cell->example.text;
    }
    put(out, "</section>\n");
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
    put(out, "<h2>Traces</h2>\n");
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
}

void sb_write_html_report(const struct sb_report *report, FILE *out)
{
    (void)fputs(head, out);
    put(out, "<p id=headline>%s.</p>\n", sb_report_headline(report));
    SB_EACH (run, report->broken_runs)
        put(out, "<p class=broken><b>%s</b> on %s<br>%s</p>\n",
            run->lost ? "Device lost" : "Did not finish", run->device->label, run->text);
    SB_EACH (note, report->notes)
        if (!strcmp((*note)->rule, "log") && !strcmp((*note)->level, "error"))
            put(out, "<p class=broken>%s</p>\n", (*note)->text);
    put(out, "<p><input id=filter type=search aria-label=Filter "
             "placeholder=\"Filter by file, device, variable or value\"> "
             "<label><input id=only type=checkbox> Only sites that fired</label> &middot; "
             "<output id=shown></output></p>\n");
    write_table(report, out);
    for (size_t i = 0; i < report->fired_sites; i++)
        write_site(report, i, out);
    if (report->trace_count)
        write_traces(report, out);
    if (report->notes.count) {
        put(out, "<h2>Messages</h2>\n<ul>");
        SB_EACH (note, report->notes)
            put(out, "<li><b>%s</b>: %s [%s]\n", (*note)->level, (*note)->text, (*note)->rule);
        if (report->omitted_notes)
            put(out, "<li>%zu more are in the logs.\n", (size_t)report->omitted_notes);
        put(out, "</ul>\n");
    }
    (void)fputs(script, out);
}
