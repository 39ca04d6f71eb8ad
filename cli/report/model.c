/* Puts a merged report in order, compares it with a baseline, and sums it up in words. */
#include "cli/report/model.h"

#include "base/table.h"
#include "report/event.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SORT(array, compare)                                                                       \
    ((array).count ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_devices(const struct sb_report_device *a, const struct sb_report_device *b)
{
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->driver, b->driver);
    order = order ? order : compare_numbers(a->vendor_id, b->vendor_id);
    return order ? order : compare_numbers(a->device_id, b->device_id);
}

static int by_device(const void *a, const void *b)
{
    return compare_devices(*(struct sb_report_device *const *)a,
                           *(struct sb_report_device *const *)b);
}

static int by_cell_device(const void *a, const void *b)
{
    return compare_devices((*(struct sb_report_cell *const *)a)->device,
                           (*(struct sb_report_cell *const *)b)->device);
}

static int compare_files(const struct sb_report_site *a, const struct sb_report_site *b)
{
    return strcmp(a->raw_file ? a->raw_file : a->place, b->raw_file ? b->raw_file : b->place);
}

static int by_position(const void *first, const void *second)
{
    const struct sb_report_site *a = *(struct sb_report_site *const *)first;
    const struct sb_report_site *b = *(struct sb_report_site *const *)second;
    int order = compare_files(a, b);
    order = order ? order : compare_numbers(a->line, b->line);
    return order ? order : strcmp(a->kind->name, b->kind->name);
}

static int urgency(const struct sb_report_site *site)
{
    return site->is_new + (site->devices[SB_FIRED] > 0);
}

static int by_urgency(const void *a, const void *b)
{
    int order =
        urgency(*(struct sb_report_site *const *)b) - urgency(*(struct sb_report_site *const *)a);
    return order ? order : by_position(a, b);
}

/* Such as "llvmpipe (LLVM, 256 bits)". Jenkins takes a dot for the end of a package's name. */
static const char *without_versions(struct sb_arena *arena, const char *name)
{
    char *lasting = sb_alloc(arena, strlen(name) + 1, 1);
    char *out = lasting;
    while (*name) {
        size_t digits = strspn(name, "0123456789");
        if (digits && name[digits] == '.' && strspn(name + digits + 1, "0123456789")) {
            name += strcspn(name, " ,)");
            out -= out > lasting && out[-1] == ' ';
        } else {
            *out++ = (char)(*name == '.' ? '_' : *name);
            name++;
        }
    }
    *out = 0;
    return lasting;
}

/* Of the devices that are left with one name, all but the first get a number. */
static void give_lasting_names(struct sb_report *report)
{
    struct sb_arena *arena = report->arena;
    struct sb_table *taken = NULL;
    SB_EACH (device, report->devices) {
        const char *name = without_versions(arena, (*device)->name);
        void **slot = sb_table_slot(arena, &taken, name, strlen(name));
        size_t *count = *slot = *slot ? *slot : sb_alloc(arena, 1, sizeof *count);
        (*device)->lasting_name = ++*count == 1 ? name : sb_format(arena, "%s #%zu", name, *count);
    }
}

static void label_devices(struct sb_report *report)
{
    SORT(report->devices, by_device);
    for (size_t i = 0; i < report->devices.count; i++) {
        struct sb_report_device *device = report->devices.items[i];
        bool has_namesake = false;
        SB_EACH (other, report->devices)
            has_namesake |= *other != device && !strcmp((*other)->name, device->name) &&
                            !strcmp((*other)->driver, device->driver);
        device->number = i + 1;
        device->label = sb_format(report->arena, "%s, %s", device->name, device->driver);
        if (has_namesake)
            device->label = sb_format(report->arena, "%s [%04" PRIx64 ":%04" PRIx64 "]",
                                      device->label, device->vendor_id, device->device_id);
    }
}

static bool same_text(const char *a, const char *b)
{
    return a && b && strcmp(a + strspn(a, " \t"), b + strspn(b, " \t")) == 0;
}

/* In the same place, unless the logs show that the line there is another. */
static bool stayed(const struct sb_report_site *old, const struct sb_report_site *site)
{
    return old->line == site->line && by_position(&old, &site) == 0 &&
           (!old->source || !site->source || same_text(old->source, site->source));
}

static bool moved(const struct sb_report_site *old, const struct sb_report_site *site)
{
    return old->kind == site->kind && same_text(old->source, site->source) &&
           same_text(old->function, site->function);
}

static void inherit(const struct sb_report_site *old, struct sb_report_site *site)
{
    site->fired_in_baseline = true;
    SB_EACH (cell, site->cells) {
        struct sb_report_cell *const *before =
            bsearch(cell, old->cells.items, old->cells.count, sizeof *cell, by_cell_device);
        (*cell)->is_new =
            (*cell)->outcome == SB_FIRED && (!before || (*before)->outcome != SB_FIRED);
    }
}

/* The first of the sites that fired whose file is not before this one's. */
static size_t first_in_file(const struct sb_report *baseline, const struct sb_report_site *site)
{
    size_t low = 0;
    for (size_t high = baseline->fired_sites; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_files(baseline->sites.items[middle], site) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Each site that fired in the baseline accounts for one site at most, so that a copy of a known
 * assert is still new. An edit above an assert moves it, and another may take its line. */
static void compare_with(struct sb_report *report, const struct sb_report *baseline)
{
    bool *is_taken = sb_alloc(report->arena, baseline->fired_sites, sizeof *is_taken);
    for (int pass = 0; pass < 3; pass++) {
        SB_EACH (entry, report->sites) {
            struct sb_report_site *site = *entry;
            if ((site->devices[SB_FIRED] > 0) != (pass < 2))
                continue;
            for (size_t i = first_in_file(baseline, site); i < baseline->fired_sites; i++) {
                const struct sb_report_site *old = baseline->sites.items[i];
                if (site->fired_in_baseline || compare_files(old, site) != 0)
                    break;
                if (!is_taken[i] && (pass == 1 ? moved(old, site) : stayed(old, site))) {
                    is_taken[i] = true;
                    inherit(old, site);
                }
            }
        }
    }
    SB_EACH (site, report->sites) {
        (*site)->is_new = (*site)->devices[SB_FIRED] && !(*site)->fired_in_baseline;
        report->new_sites += (*site)->is_new;
    }
    report->has_baseline = true;
}

static void add_checking(struct sb_report *report, struct sb_report_site *site,
                         const struct sb_checking_device *checking)
{
    size_t check = (size_t)(site->kind - sb_fault_kinds);
    if (site->kind == &sb_tally_sites || !checking->runs[check])
        return;
    struct sb_report_cell *cell = NULL;
    SB_EACH (known, site->cells)
        cell = (*known)->device == checking->device ? *known : cell;
    if (!cell) {
        cell = sb_copy(report->arena,
                       &(struct sb_report_cell){site, checking->device, .outcome = SB_INCONCLUSIVE},
                       1, sizeof *cell);
        SB_PUSH(report->arena, site->cells, cell);
    }
    cell->runs = checking->runs[check] > cell->runs ? checking->runs[check] : cell->runs;
    if (cell->outcome == SB_INCONCLUSIVE && checking->clean_runs[check])
        cell->outcome = SB_QUIET;
}

void sb_report_finish(struct sb_report *report, const struct sb_report *baseline)
{
    label_devices(report);
    give_lasting_names(report);
    SB_EACH (shader, report->checked_shaders)
        SB_EACH (site, (*shader)->sites)
            SB_EACH (checking, (*shader)->devices)
                add_checking(report, *site, *checking);
    SB_EACH (site, report->sites) {
        SORT((*site)->cells, by_cell_device);
        SB_EACH (cell, (*site)->cells)
            (*site)->devices[(*cell)->outcome]++;
        report->fired_sites += (*site)->devices[SB_FIRED] > 0;
    }
    SORT(report->sites, by_position);
    if (baseline)
        compare_with(report, baseline);
    SORT(report->sites, by_urgency);
}

const char *sb_report_headline(const struct sb_report *report)
{
    const char *news =
        report->has_baseline ? sb_format(report->arena, " (%zu new)", report->new_sites) : "";
    return sb_format(report->arena,
                     "%zu of %zu site%s fired%s in %" PRIu64 " run%s on %zu device%s, from %" PRIu64
                     " log%s; %zu run%s crashed or lost the device%s",
                     report->fired_sites, report->sites.count, sb_plural(report->sites.count), news,
                     report->runs, sb_plural(report->runs), report->devices.count,
                     sb_plural(report->devices.count), report->logs, sb_plural(report->logs),
                     report->broken_runs.count, sb_plural(report->broken_runs.count),
                     report->runs && !report->sites.count && !report->checked_shaders.count
                         ? "; no shader had a break or a breakpoint to watch"
                         : "");
}

const char *sb_site_headline(const struct sb_report *report, const struct sb_report_site *site)
{
    struct sb_arena *arena = report->arena;
    size_t fired = site->devices[SB_FIRED];
    const char *where = sb_format(arena, "on %zu device%s", fired, sb_plural(fired));
    SB_EACH (cell, site->cells)
        if (fired == 1 && (*cell)->outcome == SB_FIRED)
            where = sb_format(arena, "%son %s", site->devices[SB_QUIET] ? "only " : "",
                              (*cell)->device->label);
    if (site->devices[SB_QUIET])
        where = sb_format(arena, "%s; quiet on %zu", where, site->devices[SB_QUIET]);
    return sb_format(arena, "%s in %s(), hit %" PRIu64 " time%s %s", site->kind->title,
                     site->function ? site->function : "?", site->hits, sb_plural(site->hits),
                     where);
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
    else if (cell->outcome == SB_QUIET)
        (void)snprintf(buffer, SB_CELL_TEXT_SIZE, "quiet in %" PRIu64 " run%s", cell->runs,
                       sb_plural(cell->runs));
    else if (cell->outcome == SB_UNWATCHED)
        return "not watched";
    else
        return cell->was_live ? "inconclusive: debugging was live, and may have been off"
                              : "inconclusive: no run ended cleanly";
    return buffer;
}
