/* A report's coverage as an lcov tracefile. The layer counts nothing, so each count is 0 or 1. */
#include "cli/report/coverage.h"
#include "cli/report/repository.h"
#include "os/files.h"
#include "os/os.h"
#include "spirv/debuginfo/sources.h"

#include <inttypes.h>

#define MAX_SOURCE_FILE_BYTES ((size_t)16 << 20)

enum likeness {
    UNKNOWN,
    SAME,
    DIFFERENT
};

static enum likeness compare_with_disk(struct sb_arena *arena, struct sb_repository repository,
                                       const char *path, const struct sb_covered_file *file)
{
    if (!file->raw_text)
        return UNKNOWN;
    struct sb_arena scratch = {.serves = arena};
    const char *text = sb_os_read_file(&scratch, sb_path_on_disk(&scratch, repository, path),
                                       MAX_SOURCE_FILE_BYTES)
                           .bytes;
    text = text ? sb_numbered_text(&scratch, text, file->raw_file) : NULL;
    enum likeness likeness =
        sb_same_source_text(text ? text : "", file->raw_text) ? SAME : DIFFERENT;
    sb_arena_free(&scratch);
    return text ? likeness : UNKNOWN;
}

/* The text picks among files of one name, which a path alone cannot. */
static void locate(struct sb_arena *arena, struct sb_repository repository,
                   struct sb_covered_file *file)
{
    const char *path = sb_path_in_repository(repository, file->raw_file);
    enum likeness likeness = compare_with_disk(arena, repository, path, file);
    struct sb_tracked_paths others = sb_paths_that_fit(arena, repository, file->raw_file);
    const char *match = NULL;
    size_t matches = 0;
    SB_EACH (other, others) {
        if (likeness != SAME && compare_with_disk(arena, repository, *other, file) == SAME) {
            match = *other;
            matches++;
        }
    }
    if (likeness == DIFFERENT && matches != 1)
        (void)sb_complain("warning: %s is not the text that was compiled, so its lines may not fit",
                          path);
    file->raw_file = matches == 1 ? match : path;
    file->is_on_disk = matches == 1 || likeness == SAME;
}

static void write_branches(const struct sb_covered_line *line, FILE *out)
{
    size_t block = 0;
    SB_EACH (shape, line->shapes) {
        for (const char *ways = *shape; *ways; ways = strchr(ways, ',') + 1, block++)
            for (size_t way = 0; ways[way] != ','; way++)
                (void)fprintf(out, "BRDA:%" PRIu64 ",%zu,%zu,%c\n", line->number, block, way,
                              line->is_reached ? ways[way] : '-');
    }
}

static void write_file(const struct sb_covered_file *file, FILE *out)
{
    (void)fprintf(out, "TN:\nSF:%s\n", file->name);
    SB_EACH (line, file->lines)
        write_branches(*line, out);
    (void)fprintf(out, "BRF:%zu\nBRH:%zu\n", file->totals.ways, file->totals.taken);
    SB_EACH (line, file->lines)
        (void)fprintf(out, "DA:%" PRIu64 ",%d\n", (*line)->number, (*line)->is_reached);
    (void)fprintf(out, "LF:%zu\nLH:%zu\nend_of_record\n", file->totals.lines, file->totals.reached);
}

/* genhtml stops at the first of them. */
static void warn_of_absent_files(struct sb_arena *arena, struct sb_repository repository,
                                 struct sb_covered_files files)
{
    const char *first = NULL;
    size_t count = 0;
    SB_EACH (file, files)
        if (!(*file)->has_namesake &&
            !sb_os_status(sb_path_on_disk(arena, repository, (*file)->raw_file)).is_file &&
            !count++)
            first = (*file)->name;
    if (count)
        (void)sb_complain("warning: cannot find %zu source file%s, such as %s; run this in the "
                          "checkout, or give genhtml --ignore-errors source",
                          count, sb_plural(count), first);
}

/* The format has no place for these. */
static void warn_of_gaps(const struct sb_report *report)
{
    size_t left_out = report->coverage.without_lines.count;
    if (left_out)
        (void)sb_complain("warning: left out %zu shader%s with no source lines", left_out,
                          sb_plural(left_out));
    size_t broken = report->broken_runs.count;
    if (broken)
        (void)sb_complain("warning: %zu run%s crashed or lost the device, so lines that ran may "
                          "show as missed",
                          broken, sb_plural(broken));
    bool has_unwatched = false;
    SB_EACH (note, report->notes)
        has_unwatched |= strcmp((*note)->rule, "unwatched") == 0;
    if (has_unwatched)
        (void)sb_complain("warning: shaders that were not watched are left out; --format text "
                          "names them");
}

void sb_write_lcov_report(const struct sb_report *report, FILE *out)
{
    struct sb_arena *arena = report->arena;
    struct sb_repository repository = sb_open_repository(arena);
    struct sb_covered_files files = {0};
    SB_EACH (file, report->coverage.files) {
        struct sb_covered_file *copy = sb_copy(arena, *file, 1, sizeof *copy);
        locate(arena, repository, copy);
        SB_PUSH(arena, files, copy);
    }
    files = sb_merge_covered_files(report, files);
    SB_EACH (file, files) {
        if ((*file)->has_namesake && !(*file)->is_on_disk)
            (void)sb_complain(
                "warning: different files are named %s; one that is not found here is "
                "written as %s, and needs genhtml --ignore-errors source",
                (*file)->raw_file, (*file)->name);
        write_file(*file, out);
    }
    warn_of_absent_files(arena, repository, files);
    warn_of_gaps(report);
}
