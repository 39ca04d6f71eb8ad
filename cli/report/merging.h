/* What the files that add one log to a report share. */
#ifndef SB_CLI_REPORT_MERGING_H
#define SB_CLI_REPORT_MERGING_H

#include "base/table.h"
#include "cli/report/paths.h"

#include <string.h>

/* One VkDevice in one log. */
struct sb_run {
    struct sb_report_device *device;
    const char *application; /* raw */
    uint64_t pid, number;
    size_t order; /* in its log */
    bool lost, ended;
};

struct sb_merging {
    struct sb_report *report;
    struct sb_report_log log;
    struct sb_log_reading reading;

    struct sb_arena arena; /* for what ends with the file */
    struct sb_table *index;
    SB_ARRAY(struct sb_run *) runs;
    SB_ARRAY(struct sb_sighting *) sightings;
    SB_ARRAY(struct sb_checking *) checkings;
    SB_ARRAY(char) key;
    SB_ARRAY(char) path_buffer;
    bool has_findings; /* those of `check --json` need no device */
};

/* A key is a letter for what it names, then numbers and strings. */
static inline void sb_key_bytes(struct sb_merging *merging, const void *bytes, size_t size)
{
    SB_RESERVE(&merging->arena, merging->key, size);
    memcpy(merging->key.items + merging->key.count, bytes, size);
    merging->key.count += size;
}

static inline void sb_start_key(struct sb_merging *merging, char letter, uint64_t first,
                                uint64_t second)
{
    merging->key.count = 0;
    sb_key_bytes(merging, (uint64_t[]){(uint64_t)letter, first, second}, 3 * sizeof first);
}

static inline void sb_key_string(struct sb_merging *merging, const char *text)
{
    sb_key_bytes(merging, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* The key's place in the table that lasts as long as the report, or as the file. */
static inline void **sb_report_slot(struct sb_merging *merging)
{
    return sb_table_slot(merging->report->arena, &merging->report->index, merging->key.items,
                         merging->key.count);
}

static inline void **sb_file_slot(struct sb_merging *merging)
{
    return sb_table_slot(&merging->arena, &merging->index, merging->key.items, merging->key.count);
}

/* It lasts until the next call. NULL stays NULL. */
static inline const char *sb_source_path(struct sb_merging *merging, const char *file)
{
    if (!file)
        return NULL;
    SB_RESERVE(&merging->arena, merging->path_buffer, strlen(file) + 1);
    return sb_report_path(merging->report, file, merging->path_buffer.items);
}

#endif
