/* Puts a merged report in order, and compares it with a baseline. */
#include "base/table.h"
#include "cli/report/coverage.h"
#include "cli/report/sites.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int compare_devices(const struct sb_report_device *a, const struct sb_report_device *b)
{
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->driver, b->driver);
    order = order ? order : sb_compare_numbers(a->vendor_id, b->vendor_id);
    return order ? order : sb_compare_numbers(a->device_id, b->device_id);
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
    order = order ? order : sb_compare_numbers(a->line, b->line);
    order = order ? order : strcmp(a->kind->name, b->kind->name);
    return order ? order : strcmp(a->name, b->name);
}

static int urgency(const struct sb_report_site *site)
{
    if (site->devices[SB_FIRED])
        return 3 + site->is_new;
    return site->never_ran + (site->devices[SB_NEVER_RAN] > 0);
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
    SB_SORT(report->devices, by_device);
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
    return a && b && strcmp(a, b) == 0;
}

/* In the same place, unless the logs show that the line there is another. */
static bool stayed(const struct sb_report_site *old, const struct sb_report_site *site)
{
    if (old->line != site->line || old->kind != site->kind)
        return false;
    if (old->code.source && site->code.source)
        return sb_same_code(&old->code, &site->code);
    return (old->name == old->place && site->name == site->place) ||
           same_text(old->function, site->function);
}

static bool moved(const struct sb_report_site *old, const struct sb_report_site *site)
{
    return old->kind == site->kind && sb_same_code(&old->code, &site->code) &&
           same_text(old->function, site->function);
}

static bool fired_on_device_of(const struct sb_report_site *old, const struct sb_report_cell *cell)
{
    struct sb_report_cell *const *before = bsearch(&cell, old->cells.items, old->cells.count,
                                                   sizeof(struct sb_report_cell *), by_cell_device);
    return before && (*before)->outcome == SB_FIRED;
}

static void inherit(const struct sb_report_site *old, struct sb_report_site *site)
{
    site->fired_in_baseline = true;
    SB_EACH (cell, site->cells)
        (*cell)->is_new = (*cell)->outcome == SB_FIRED && !fired_on_device_of(old, *cell);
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

bool sb_seems_new_on_device(const struct sb_report *report, const struct sb_report_cell *cell)
{
    const struct sb_report *baseline = report->baseline;
    const struct sb_report_site *site = cell->site;
    if (!baseline)
        return false;
    const struct sb_report_site *elsewhere = NULL;
    for (size_t i = first_in_file(baseline, site); i < baseline->fired_sites; i++) {
        const struct sb_report_site *old = baseline->sites.items[i];
        if (compare_files(old, site) != 0)
            break;
        if (stayed(old, site))
            return !fired_on_device_of(old, cell);
        if (!elsewhere && moved(old, site))
            elsewhere = old;
    }
    return elsewhere && !fired_on_device_of(elsewhere, cell);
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
    struct sb_report_cell *cell = sb_find_cell(report, site, checking->device);
    cell->outcome = cell->outcome == SB_UNWATCHED ? SB_INCONCLUSIVE : cell->outcome;
    cell->runs = checking->runs[check] > cell->runs ? checking->runs[check] : cell->runs;
    if (cell->outcome == SB_INCONCLUSIVE && checking->clean_runs[check])
        cell->outcome = SB_QUIET;
}

static void count_outcomes(struct sb_report *report, struct sb_report_site *site)
{
    SB_SORT(site->cells, by_cell_device);
    bool was_covered = false;
    bool was_reached = false;
    SB_EACH (cell, site->cells) {
        site->devices[(*cell)->outcome]++;
        was_covered |= (*cell)->was_covered;
        was_reached |= (*cell)->was_reached;
    }
    site->never_ran = site->devices[SB_NEVER_RAN] && !was_reached;
    site->maybe_not_run = was_covered && !was_reached && !site->never_ran;
    report->fired_sites += site->devices[SB_FIRED] > 0;
    report->asserts.count += was_covered;
    report->asserts.maybe_not_run += site->maybe_not_run;
    report->asserts.never_ran += site->never_ran;
    report->asserts.partly_ran += site->devices[SB_NEVER_RAN] && was_reached;
}

void sb_report_finish(struct sb_report *report)
{
    sb_finish_sites(report);
    sb_finish_coverage(report);
    label_devices(report);
    give_lasting_names(report);
    SB_EACH (shader, report->checked_shaders)
        SB_EACH (site, (*shader)->sites)
            SB_EACH (checking, (*shader)->devices)
                add_checking(report, *site, *checking);
    SB_EACH (site, report->sites)
        count_outcomes(report, *site);
    SB_SORT(report->sites, by_position);
    if (report->baseline)
        compare_with(report, report->baseline);
    SB_SORT(report->sites, by_urgency);
}
