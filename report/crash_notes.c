/* One walk over a note's fields both writes and reads it. */
#include "report/crash_notes.h"

#include <string.h>

#define FORMAT 0x53420001U

struct walk {
    struct sb_arena *arena;
    struct sb_string written;
    const char *unread; /* NULL when writing */
    size_t left;
};

static void require(const struct walk *walk, bool condition)
{
    if (!condition)
        sb_arena_fail(walk->arena, "it is damaged, or from another version of the layer");
}

static void pass(struct walk *walk, void *bytes, size_t size)
{
    if (!size)
        return;
    if (!walk->unread) {
        SB_RESERVE(walk->arena, walk->written.bytes, size);
        memcpy(walk->written.bytes.items + walk->written.bytes.count, bytes, size);
        walk->written.bytes.count += size;
        return;
    }
    require(walk, size <= walk->left);
    memcpy(bytes, walk->unread, size);
    walk->unread += size;
    walk->left -= size;
}
#define PASS(walk, field) pass(walk, &(field), sizeof(field))

static void pass_flag(struct walk *walk, bool *flag)
{
    uint8_t byte = *flag;
    PASS(walk, byte);
    *flag = byte;
}

static size_t pass_count(struct walk *walk, size_t count)
{
    uint32_t word = (uint32_t)count;
    PASS(walk, word);
    require(walk, !walk->unread || word <= walk->left);
    return word;
}

/* What is read has zeroes after it. */
static void *pass_array(struct walk *walk, const void *items, size_t *count, size_t size)
{
    *count = pass_count(walk, *count);
    void *passed = walk->unread ? sb_alloc(walk->arena, *count + 1, size) : (void *)items;
    pass(walk, passed, *count * size);
    return passed;
}

static void pass_breakpoints(struct walk *walk, struct sb_plan_options *options)
{
    size_t count = pass_count(walk, options->breakpoints.count);
    require(walk, count <= SB_MAX_BREAKPOINTS);
    struct sb_breakpoint *items =
        walk->unread ? sb_alloc(walk->arena, count, sizeof *items) : options->breakpoints.items;
    bool *left_out = sb_alloc(walk->arena, count, sizeof *left_out);
    for (size_t i = 0; i < count; i++) {
        size_t length = walk->unread ? 0 : strlen(items[i].text);
        const char *text = pass_array(walk, items[i].text, &length, 1);
        require(walk, !walk->unread || !sb_parse_breakpoint(walk->arena, text, &items[i]));
        left_out[i] = options->left_out && options->left_out[i];
        pass_flag(walk, &left_out[i]);
    }
    options->breakpoints = (struct sb_breakpoints){items, .count = count};
    options->left_out = left_out;
}

/* Those that decide the sites, and what their records mean. */
static void pass_options(struct walk *walk, struct sb_plan_options *options)
{
    bool *flags[] = {&options->breaks,
                     &options->prints,
                     &options->locals,
                     &options->is_lazy,
                     &options->needs_uniform_lengths,
                     &options->may_test_early,
                     &options->constant_rule.any_name,
                     &options->catching.suspects_all};
    for (size_t i = 0; i < SB_COUNT(flags); i++)
        pass_flag(walk, flags[i]);
    PASS(walk, options->samples);
    PASS(walk, options->constant_rule.spec_id);
    require(walk, options->samples <= SB_MAX_SAMPLES);
    struct sb_specialization *values = &options->specialization;
    values->items = pass_array(walk, values->items, &values->count, sizeof *values->items);
    pass_breakpoints(walk, options);
    PASS(walk, options->catching.checks);
    PASS(walk, options->catching.robustness);
    struct sb_descriptor_counts *counts = &options->catching.descriptors;
    counts->items = pass_array(walk, counts->items, &counts->count, sizeof *counts->items);
}

static void pass_note(struct walk *walk, struct sb_crash_note *note)
{
    uint32_t format = FORMAT;
    PASS(walk, format);
    require(walk, format == FORMAT);
    PASS(walk, note->pid);
    PASS(walk, note->device);
    PASS(walk, note->shader);
    PASS(walk, note->pipeline);
    pass_flag(walk, &note->is_shader_object);
    PASS(walk, note->entry);
    PASS(walk, note->parts);
    pass_options(walk, &note->options);
    note->sites.items =
        pass_array(walk, note->sites.items, &note->sites.count, sizeof *note->sites.items);
}

struct sb_string sb_write_crash_note(struct sb_arena *arena, const struct sb_crash_note *note)
{
    struct walk walk = {arena, .written.arena = arena};
    struct sb_crash_note copy = *note;
    pass_note(&walk, &copy);
    return walk.written;
}

struct sb_crash_note sb_read_crash_note(struct sb_arena *arena, const char *bytes, size_t size)
{
    struct walk walk = {arena, .unread = bytes, size};
    struct sb_crash_note note = {0};
    pass_note(&walk, &note);
    require(&walk, !walk.left);
    return note;
}
