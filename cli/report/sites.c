#include "cli/report/sites.h"

#include "cli/report/example.h"
#include "report/strings.h"

#include <inttypes.h>
#include <stdlib.h>

/* A kind of site on a line of any file of one name, or at a word of one shader. */
struct sb_place {
    const struct sb_site_kind *kind;
    const char *text, *raw_file;
    uint64_t line;
    size_t order;
    SB_ARRAY(struct sb_report_site *) sites;
};

/* What some runs of a device all saw at one place. */
struct sb_like_runs {
    const struct sb_report_device *device;
    bool are_clean;
    uint64_t runs;
    struct sb_sighting *items; /* without their `run` */
    size_t count;
};

static void start_place_key(struct sb_merging *merging, char letter, const struct sb_mention *at)
{
    sb_start_key(merging, letter, (uintptr_t)at->kind, at->file ? at->line : at->word);
    sb_key_string(merging, at->file);
}

static struct sb_place *find_place(struct sb_merging *merging, const struct sb_mention *at)
{
    struct sb_report *report = merging->report;
    start_place_key(merging, 'p', at);
    sb_key_string(merging, at->file ? NULL : at->shader);
    void **known = sb_report_slot(merging);
    if (!*known) {
        const char *text = at->file ? sb_format(&merging->arena, "%s:%" PRIu64, at->file, at->line)
                                    : sb_format(&merging->arena, "shader %s, word %" PRIu64,
                                                at->shader ? at->shader : "?", at->word);
        struct sb_place place = {at->kind, sb_report_string(report, text),
                                 sb_copy_string(report->arena, at->file), at->file ? at->line : 0,
                                 .order = report->shader_sites.count};
        *known = sb_copy(report->arena, &place, 1, sizeof place);
    }
    return *known;
}

static struct sb_shader_site *find_shader_site(struct sb_merging *merging, struct sb_mention at)
{
    struct sb_report *report = merging->report;
    at.file = at.line ? sb_source_path(merging, at.file) : NULL;
    start_place_key(merging, 'h', &at);
    sb_key_string(merging, at.shader);
    void **known = sb_report_slot(merging);
    if (!*known) {
        struct sb_shader_site made = {find_place(merging, &at), .raw_log = merging->log.path,
                                      .order = report->shader_sites.count};
        *known = sb_copy(report->arena, &made, 1, sizeof made);
        SB_PUSH(report->arena, report->shader_sites, *known);
    }
    struct sb_shader_site *of = *known;
    if (!of->function && at.function)
        of->function = sb_report_string(report, at.function);
    return of;
}

struct sb_sighting *sb_sight(struct sb_merging *merging, const struct sb_run *run,
                             struct sb_mention at)
{
    struct sb_sighting sighting = {run, .of = find_shader_site(merging, at)};
    sb_start_key(merging, 's', (uintptr_t)run, (uintptr_t)sighting.of);
    void **seen = sb_file_slot(merging);
    if (!*seen) {
        *seen = sb_copy(&merging->arena, &sighting, 1, sizeof sighting);
        SB_PUSH(&merging->arena, merging->sightings, *seen);
    }
    return *seen;
}

const char *sb_shared_string(struct sb_merging *merging, const char *raw)
{
    sb_start_key(merging, 'u', 0, 0);
    sb_key_string(merging, raw);
    void **known = sb_report_slot(merging);
    if (!*known)
        *known = (void *)sb_report_string(merging->report, raw);
    return *known;
}

static const char *one_line(const struct sb_report *report, const char *raw)
{
    size_t size = strlen(raw) + 1;
    return sb_report_string(report, sb_one_line(raw, sb_alloc(report->arena, size, 1), size));
}

static struct sb_report_code read_code(const struct sb_report *report, uint64_t line,
                                       struct sb_mentioned_code from)
{
    struct sb_report_code code = {0};
    if (!from.source)
        return code;
    code.source = sb_report_string(report, from.source);
    code.brief = code.brief_source = one_line(report, from.source);
    code.statement = sb_report_lines(report, from.statement, from.statement_line);
    if (sb_has_line(code.statement, line))
        code.brief = one_line(report, from.statement);
    else
        code.statement = (struct sb_report_lines){
            sb_copy(report->arena, &code.source, 1, sizeof(char *)), 1, line};
    return code;
}

/* An older log has only one line of a statement. */
bool sb_same_code(const struct sb_report_code *a, const struct sb_report_code *b)
{
    return a->source && b->source && strcmp(a->brief_source, b->brief_source) == 0 &&
           (a->statement.count == 1 || b->statement.count == 1 || strcmp(a->brief, b->brief) == 0);
}

/* Without the code, it takes no side between two sites that could both be it. */
static struct sb_report_site *match(const struct sb_shader_site *of,
                                    const struct sb_report_code *code)
{
    struct sb_report_site *without_code = NULL;
    struct sb_report_site *with_code = NULL;
    size_t choices = 0;
    SB_EACH (entry, of->place->sites) {
        struct sb_report_site *site = *entry;
        if (sb_same_code(&site->code, code))
            return site;
        if (site->function && of->function && strcmp(site->function, of->function) != 0)
            continue;
        choices++;
        *(site->code.source ? &with_code : &without_code) = site;
    }
    if (code->source)
        return choices == 1 ? without_code : NULL;
    return without_code || choices > 1 ? without_code : with_code;
}

void sb_identify_site(struct sb_report *report, struct sb_shader_site *of,
                      struct sb_mentioned_code from)
{
    struct sb_place *place = of->place;
    if (of->site && (!from.source || (of->site->code.source &&
                                      (!from.statement || of->site->code.statement.count > 1))))
        return;
    struct sb_report_code code = read_code(report, place->line, from);
    of->site = of->site ? of->site : match(of, &code);
    if (!of->site) {
        struct sb_report_site site = {.place = place->text,
                                      .name = place->text,
                                      .raw_file = place->raw_file,
                                      .function = of->function,
                                      .raw_log = of->raw_log,
                                      .line = place->line,
                                      .kind = place->kind};
        of->site = sb_copy(report->arena, &site, 1, sizeof site);
        SB_PUSH(report->arena, place->sites, of->site);
        SB_PUSH(report->arena, report->sites, of->site);
    }
    if (code.statement.count > of->site->code.statement.count)
        of->site->code = code;
}

struct sb_report_cell *sb_find_cell(struct sb_report *report, struct sb_report_site *site,
                                    const struct sb_report_device *device)
{
    const uint64_t key[] = {'c', (uintptr_t)site, (uintptr_t)device};
    void **known = sb_table_slot(report->arena, &report->index, key, sizeof key);
    if (!*known) {
        struct sb_report_cell cell = {site, device, .outcome = SB_UNWATCHED};
        *known = sb_copy(report->arena, &cell, 1, sizeof cell);
        SB_PUSH(report->arena, site->cells, *known);
    }
    return *known;
}

static void count_runs(struct sb_report_cell *cell, const struct sb_like_runs *like, unsigned seen)
{
    bool is_whole = like->are_clean && !(seen & SB_SEEN_LIVE);
    enum sb_outcome outcome = is_whole ? SB_QUIET : SB_INCONCLUSIVE;
    if (seen & SB_SEEN_FIRED)
        outcome = SB_FIRED;
    else if (seen & SB_SEEN_UNWATCHED)
        outcome = SB_UNWATCHED;
    cell->runs += outcome != SB_UNWATCHED ? like->runs : 0;
    cell->fired_runs += outcome == SB_FIRED ? like->runs : 0;
    cell->was_live |= (seen & SB_SEEN_LIVE) != 0;
    cell->was_covered |= (seen & SB_SEEN_COVERED) != 0;
    cell->was_reached |= (seen & (SB_SEEN_REACHED | SB_SEEN_FIRED)) != 0;
    if (outcome == SB_QUIET && seen & SB_SEEN_REACHED)
        cell->has_passed = true;
    else if (outcome == SB_QUIET && seen & SB_SEEN_COVERED)
        cell->missed_runs += like->runs;
    if (outcome < cell->outcome)
        cell->outcome = outcome;
}

/* A run counts once for a site, however many of its shaders have that. */
static void add_runs(struct sb_report *report, const struct sb_like_runs *like)
{
    SB_EACH (site, like->items->of->place->sites) {
        struct sb_report_cell *cell = NULL;
        unsigned seen = 0;
        SB_EACH (sighting, *like) {
            if (sighting->of->site != *site)
                continue;
            cell = cell ? cell : sb_find_cell(report, *site, like->device);
            cell->reason = cell->reason ? cell->reason : sighting->reason;
            seen |= sighting->seen;
        }
        if (cell)
            count_runs(cell, like, seen);
    }
}

static void add_or_put_off(struct sb_merging *merging, struct sb_like_runs like)
{
    struct sb_report *report = merging->report;
    bool is_known = true;
    sb_start_key(merging, 'l', (uintptr_t)like.device, like.are_clean);
    SB_EACH (sighting, like) {
        const uint64_t parts[] = {sighting->of->order, sighting->seen, (uintptr_t)sighting->reason};
        sb_key_bytes(merging, parts, sizeof parts);
        is_known &= sighting->of->site != NULL;
    }
    if (is_known) {
        add_runs(report, &like);
        return;
    }
    void **known = sb_report_slot(merging);
    if (*known) {
        ((struct sb_like_runs *)*known)->runs++;
        return;
    }
    like.items = sb_copy(report->arena, like.items, like.count, sizeof *like.items);
    *known = sb_copy(report->arena, &like, 1, sizeof like);
    SB_PUSH(report->arena, report->uncounted_runs, *known);
}

static int by_run_and_place(const void *first, const void *second)
{
    const struct sb_sighting *a = *(struct sb_sighting *const *)first;
    const struct sb_sighting *b = *(struct sb_sighting *const *)second;
    int order = sb_compare_numbers(a->run->order, b->run->order);
    order = order ? order : sb_compare_numbers(a->of->place->order, b->of->place->order);
    return order ? order : sb_compare_numbers(a->of->order, b->of->order);
}

void sb_close_sightings(struct sb_merging *merging)
{
    SB_SORT(merging->sightings, by_run_and_place);
    SB_ARRAY(struct sb_sighting) group = {0};
    for (size_t i = 0; i < merging->sightings.count; i++) {
        struct sb_sighting sighting = *merging->sightings.items[i];
        const struct sb_run *run = sighting.run;
        sighting.run = NULL;
        /* Coverage goes on where breaks are not reported, and there a failure would be silent. */
        if (sighting.seen & SB_SEEN_REACHED &&
            !(sighting.seen & (SB_SEEN_LISTED | SB_SEEN_FIRED))) {
            sighting.seen |= SB_SEEN_UNWATCHED;
            sighting.reason = "it ran, but breaks were not reported";
        }
        SB_PUSH(&merging->arena, group, sighting);
        const struct sb_sighting *next =
            i + 1 < merging->sightings.count ? merging->sightings.items[i + 1] : NULL;
        if (next && next->run == run && next->of->place == sighting.of->place)
            continue;
        add_or_put_off(merging, (struct sb_like_runs){run->device, run->ended && !run->lost, 1,
                                                      group.items, group.count});
        group.count = 0;
    }
}

void sb_finish_sites(struct sb_report *report)
{
    SB_EACH (of, report->shader_sites)
        sb_identify_site(report, *of, (struct sb_mentioned_code){0});
    SB_EACH (like, report->uncounted_runs)
        add_runs(report, *like);
    SB_EACH (of, report->shader_sites) {
        struct sb_report_site *site = (*of)->site;
        if ((*of)->place->sites.count > 1 && site->name == site->place)
            site->name = site->code.source
                             ? sb_format(report->arena, "%s (%s)", site->place, site->code.brief)
                             : sb_format(report->arena, "%s (in %s)", site->place,
                                         site->function ? site->function : "?");
    }
    SB_EACH (site, report->sites)
        SB_EACH (cell, (*site)->cells)
            if ((*cell)->outcome == SB_QUIET && (*cell)->missed_runs && !(*cell)->has_passed)
                (*cell)->outcome = (*cell)->was_reached ? SB_INCONCLUSIVE : SB_NEVER_RAN;
}
