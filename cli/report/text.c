/* A report for a terminal. Sites read like a compiler's diagnostics, so editors link them. */
#include "cli/report/coverage.h"

#include <inttypes.h>
#include <string.h>

static void write_indented(FILE *out, const char *lines)
{
    for (const char *end; lines && (end = strchr(lines, '\n')); lines = end + 1)
        (void)fprintf(out, "    %.*s\n", (int)(end - lines), lines);
}

static void write_fired_site(const struct sb_report *report, const struct sb_report_site *site,
                             FILE *out)
{
    const char *change = sb_site_change(report, site);
    (void)fprintf(out, "\n%s: %s", site->place, sb_site_headline(report, site));
    if (change)
        (void)fprintf(out, " [%s]", change);
    (void)fputc('\n', out);
    const struct sb_report_lines *lines = &site->code.statement;
    for (size_t i = 0; i < lines->count; i++)
        (void)fprintf(out, "  %3" PRIu64 " | %s\n", lines->first + i, lines->items[i]);
    if (site->shaders.count > 1)
        (void)fprintf(out, "  in %zu shaders or builds\n", site->shaders.count);
    for (enum sb_outcome outcome = SB_FIRED; outcome <= SB_UNWATCHED; outcome++) {
        SB_EACH (cell, site->cells) {
            char buffer[SB_CELL_TEXT_SIZE];
            if ((*cell)->outcome != outcome)
                continue;
            (void)fprintf(out, "  %s: %s\n", (*cell)->device->label, sb_cell_text(*cell, buffer));
            write_indented(out, (*cell)->example.text);
        }
    }
}

static void write_silent_sites(const struct sb_report *report, FILE *out)
{
    if (report->sites.count > report->fired_sites)
        (void)fputs("\nSites that did not fire:\n", out);
    for (size_t i = report->fired_sites; i < report->sites.count; i++) {
        const struct sb_report_site *site = report->sites.items[i];
        const char *change = sb_site_change(report, site);
        (void)fprintf(out, "  %s: %s", site->name, sb_silent_site_text(report, site));
        if (change)
            (void)fprintf(out, " [%s]", change);
        (void)fputc('\n', out);
        SB_EACH (cell, site->cells)
            if ((*cell)->outcome == SB_NEVER_RAN && site->devices[SB_NEVER_RAN] < site->cells.count)
                (void)fprintf(out, "    never ran on %s\n", (*cell)->device->label);
    }
}

static void write_coverage(const struct sb_report *report, FILE *out)
{
    struct sb_arena *arena = report->arena;
    (void)fprintf(out, "\nCoverage: %s\n", sb_coverage_text(arena, report->coverage.totals));
    SB_EACH (file, report->coverage.files)
        (void)fprintf(out, "  %s: %s\n", (*file)->name, sb_coverage_text(arena, (*file)->totals));
    SB_EACH (blocks, report->coverage.without_lines)
        (void)fprintf(out, "  %s\n", sb_blocks_text(arena, *blocks));
}

void sb_write_text_report(const struct sb_report *report, FILE *out)
{
    (void)fprintf(out, "%s.\n", sb_report_headline(report));
    SB_EACH (device, report->devices)
        (void)fprintf(out, "  %s: %" PRIu64 " run%s\n", (*device)->label, (*device)->runs,
                      sb_plural((*device)->runs));
    if (report->broken_runs.count)
        (void)fputc('\n', out);
    SB_EACH (run, report->broken_runs)
        (void)fprintf(out, "%s on %s\n  %s\n", run->lost ? "DEVICE LOST" : "DID NOT FINISH",
                      run->device->label, run->text);
    for (size_t i = 0; i < report->fired_sites; i++)
        write_fired_site(report, report->sites.items[i], out);
    write_silent_sites(report, out);
    if (report->has_coverage)
        write_coverage(report, out);
    if (report->notes.count || report->printed_lines)
        (void)fputc('\n', out);
    SB_EACH (note, report->notes)
        (void)fprintf(out, "%s: %s [%s]\n", (*note)->level, (*note)->text, (*note)->rule);
    if (report->omitted_notes)
        (void)fprintf(out, "note: %" PRIu64 " more messages are in the logs\n",
                      report->omitted_notes);
    if (report->printed_lines)
        (void)fprintf(out, "note: the logs also hold %" PRIu64 " printed line%s\n",
                      report->printed_lines, sb_plural(report->printed_lines));
}
