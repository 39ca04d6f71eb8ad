/* A merged report in the words that its formats share. */
#include "cli/report/model.h"

#include "report/event.h"

#include <inttypes.h>

const char *sb_never_ran_text(const struct sb_report *report)
{
    struct sb_arena *arena = report->arena;
    size_t count = report->asserts.count;
    const char *text = sb_format(arena, "%zu of %zu assert%s never ran", report->asserts.never_ran,
                                 count, sb_plural(count));
    if (report->asserts.maybe_not_run)
        text = sb_format(arena, "%s, %zu may not have run", text, report->asserts.maybe_not_run);
    if (report->asserts.partly_ran)
        text =
            sb_format(arena, "%s, %zu ran on only some devices", text, report->asserts.partly_ran);
    return count ? text : NULL;
}

const char *sb_report_headline(const struct sb_report *report)
{
    const char *asserts = sb_never_ran_text(report);
    const char *news =
        report->has_baseline ? sb_format(report->arena, " (%zu new)", report->new_sites) : "";
    return sb_format(report->arena,
                     "%zu of %zu site%s fired%s in %" PRIu64 " run%s on %zu device%s, from %" PRIu64
                     " log%s; %zu run%s crashed or lost the device%s%s%s",
                     report->fired_sites, report->sites.count, sb_plural(report->sites.count), news,
                     report->runs, sb_plural(report->runs), report->devices.count,
                     sb_plural(report->devices.count), report->logs, sb_plural(report->logs),
                     report->broken_runs.count, sb_plural(report->broken_runs.count),
                     asserts ? "; " : "", asserts ? asserts : "",
                     report->runs && !report->sites.count && !report->checked_shaders.count
                         ? "; no shader had a break or a breakpoint to watch"
                         : "");
}

const char *sb_site_headline(const struct sb_report *report, const struct sb_report_site *site)
{
    struct sb_arena *arena = report->arena;
    size_t fired = site->devices[SB_FIRED];
    if (!fired)
        return sb_format(arena, "%s in %s(), %s", site->kind->title,
                         site->function ? site->function : "?", sb_silent_site_text(report, site));
    const char *where = sb_format(arena, "on %zu device%s", fired, sb_plural(fired));
    SB_EACH (cell, site->cells)
        if (fired == 1 && (*cell)->outcome == SB_FIRED)
            where = sb_format(arena, "%son %s", site->devices[SB_QUIET] ? "only " : "",
                              (*cell)->device->label);
    if (site->devices[SB_QUIET])
        where = sb_format(arena, "%s; quiet on %zu", where, site->devices[SB_QUIET]);
    if (site->devices[SB_NEVER_RAN])
        where = sb_format(arena, "%s; never ran on %zu", where, site->devices[SB_NEVER_RAN]);
    return sb_format(arena, "%s in %s(), hit %" PRIu64 " time%s %s", site->kind->title,
                     site->function ? site->function : "?", site->hits, sb_plural(site->hits),
                     where);
}

const char *sb_silent_site_text(const struct sb_report *report, const struct sb_report_site *site)
{
    static const enum sb_outcome order[] = {SB_NEVER_RAN, SB_QUIET, SB_INCONCLUSIVE, SB_UNWATCHED};
    static const char *const words[] = {"never ran", "quiet", "inconclusive", "not watched"};
    const char *text = NULL;
    for (size_t i = 0; i < SB_COUNT(order); i++) {
        size_t count = site->devices[order[i]];
        if (count && text)
            text = sb_format(report->arena, "%s, %s on %zu", text, words[i], count);
        else if (count || (!text && order[i] == SB_QUIET))
            text =
                sb_format(report->arena, "%s on %zu device%s", words[i], count, sb_plural(count));
    }
    return text;
}

const char *sb_site_label(struct sb_arena *arena, const struct sb_report_site *site)
{
    return site->kind == &sb_break_sites ? site->name
                                         : sb_format(arena, "%s %s", site->name, site->kind->title);
}

const char *sb_site_change(const struct sb_report *report, const struct sb_report_site *site)
{
    if (report->has_baseline && site->devices[SB_FIRED])
        return site->is_new ? "new" : "known";
    return site->fired_in_baseline && site->devices[SB_QUIET] ? "no longer fires" : NULL;
}

const char *sb_cell_text(const struct sb_report_cell *cell, char buffer[SB_CELL_TEXT_SIZE])
{
    if (cell->outcome == SB_FIRED)
        (void)snprintf(buffer, SB_CELL_TEXT_SIZE,
                       "fired %" PRIu64 " time%s in %" PRIu64 " of %" PRIu64 " run%s%s%s%s",
                       cell->hits, sb_plural(cell->hits), cell->fired_runs, cell->runs,
                       sb_plural(cell->runs), cell->is_new ? ", new on this device" : "",
                       cell->may_repeat ? "; " SB_MAY_REPEAT_NOTE : "",
                       cell->is_minimum ? "; " SB_MINIMUM_NOTE : "");
    else if (cell->outcome == SB_NEVER_RAN)
        (void)snprintf(buffer, SB_CELL_TEXT_SIZE, "never ran in %" PRIu64 " run%s with coverage",
                       cell->missed_runs, sb_plural(cell->missed_runs));
    else if (cell->outcome == SB_QUIET && cell->missed_runs)
        (void)snprintf(buffer, SB_CELL_TEXT_SIZE,
                       "quiet in %" PRIu64 " runs, and did not run in %" PRIu64 " of them",
                       cell->runs, cell->missed_runs);
    else if (cell->outcome == SB_QUIET)
        (void)snprintf(buffer, SB_CELL_TEXT_SIZE, "quiet in %" PRIu64 " run%s", cell->runs,
                       sb_plural(cell->runs));
    else if (cell->outcome == SB_UNWATCHED)
        return "not watched";
    else if (cell->was_covered && !cell->was_reached)
        return cell->was_live ? "inconclusive: not seen to run, and debugging may have been off"
                              : "inconclusive: not seen to run, and no run ended cleanly";
    else if (cell->missed_runs)
        return "inconclusive: it ran only where a hit could have been lost";
    else
        return cell->was_live ? "inconclusive: debugging was live, and may have been off"
                              : "inconclusive: no run ended cleanly";
    return buffer;
}
