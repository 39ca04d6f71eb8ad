/* The steps of a trace as source lines with their values beside them. */
#include "base/table.h"
#include "cli/trace/trace_text.h"
#include "report/short_paths.h"
#include "report/strings.h"
#include "report/values.h"

#include <inttypes.h>

#define MAX_UNFOLDED_ROUNDS 4
#define FIRST_ROUNDS 2 /* these and the last are shown */
#define MAX_NESTING 32
#define MAX_SOURCE_COLUMNS 64
#define MAX_INDENTED_DEPTH 8

struct folding {
    struct sb_arena *arena;
    size_t *again; /* by step: the next at the same place, or SIZE_MAX */
    struct sb_passages passages;
};

static void add_passage(struct folding *f, struct sb_passage passage)
{
    struct sb_passage *last = f->passages.count ? &f->passages.items[f->passages.count - 1] : NULL;
    if (last && !last->rounds && !passage.rounds)
        last->end = passage.end;
    else
        SB_PUSH(f->arena, f->passages, passage);
}

/* A place that comes again starts the rounds of a loop. Places tell callers apart. */
static void fold(struct folding *f, size_t first, size_t end, int nesting)
{
    for (size_t step = first; step < end; step++) {
        size_t rounds = 0;
        for (size_t at = step; nesting < MAX_NESTING && f->again[at] < end; at = f->again[at])
            rounds++;
        for (size_t round = 0, start = step; round < rounds; round++, step = f->again[step]) {
            bool is_folded = rounds > MAX_UNFOLDED_ROUNDS && round >= FIRST_ROUNDS;
            start = round <= FIRST_ROUNDS ? step : start;
            if (!is_folded)
                fold(f, step, f->again[step], nesting + 1);
            else if (round + 1 == rounds)
                add_passage(f, (struct sb_passage){start, f->again[step], rounds - FIRST_ROUNDS});
        }
        add_passage(f, (struct sb_passage){step, step + 1, 0});
    }
}

struct sb_passages sb_fold_loops(const struct sb_shown_trace *shown)
{
    const struct sb_logged_trace *trace = &shown->trace;
    struct folding f = {shown->arena,
                        .again = sb_alloc(shown->arena, trace->steps.count, sizeof *f.again)};
    size_t *later = sb_alloc(shown->arena, trace->places.count, sizeof *later);
    for (size_t step = trace->steps.count; step--;) {
        size_t *next = &later[trace->steps.items[step].place];
        f.again[step] = *next ? *next : SIZE_MAX;
        *next = step;
    }
    size_t gap = trace->gap < trace->steps.count ? trace->gap : trace->steps.count;
    fold(&f, 0, gap, 0);
    fold(&f, gap, trace->steps.count, 0);
    return f.passages;
}

struct sb_datum sb_named_part(struct sb_arena *arena, const struct sb_datum *whole, size_t index)
{
    struct sb_datum part = whole->parts.items[index];
    part.name = part.name ? sb_format(arena, "%s.%s", whole->name, part.name)
                : whole->form == SB_FORM_VECTOR && index < 4
                    ? sb_format(arena, "%s.%c", whole->name, "xyzw"[index])
                    : sb_format(arena, "%s[%zu]", whole->name, index);
    return part;
}

static bool lacks_any(const struct sb_datum *datum)
{
    SB_EACH (part, datum->parts)
        if (lacks_any(part))
            return true;
    return datum->unavailable;
}

static void add_known_parts(struct sb_string *text, const struct sb_datum *datum)
{
    if (!lacks_any(datum)) {
        sb_append(text, sb_format(text->arena, "%s%s = %s", text->bytes.items ? ", " : "",
                                  datum->name, sb_datum_text(text->arena, datum)));
        return;
    }
    for (size_t i = 0; !datum->unavailable && i < datum->parts.count; i++) {
        struct sb_datum part = sb_named_part(text->arena, datum, i);
        add_known_parts(text, &part);
    }
}

const char *sb_input_text(struct sb_arena *arena, const struct sb_datum *datum)
{
    struct sb_string text = {.arena = arena};
    add_known_parts(&text, datum);
    return text.bytes.items ? text.bytes.items
                            : sb_format(arena, "%s = %s", datum->name, sb_datum_text(arena, datum));
}

static const char *value_text(const struct sb_shown_trace *shown,
                              const struct sb_logged_value *value)
{
    struct sb_arena *arena = shown->arena;
    struct sb_datum datum = sb_logged_datum(arena, &shown->trace, value);
    const char *text = sb_datum_text(arena, &datum);
    switch (value->role) {
    case SB_AS_RETURN:
        return sb_format(arena, "returns %s", text);
    case SB_AS_BRANCH:
        return sb_format(arena, "-> %s", text);
    case SB_AS_DISCARD:
        return "discards";
    case SB_AS_INPUT:
        return sb_input_text(arena, &datum);
    default:
        return sb_format(arena, "%s = %s", datum.name, text);
    }
}

/* The first two go beside its line, and the last after its function's name. */
enum {
    DONE,
    READ,
    PASSED,
    PARTS
};

static void list_values(const struct sb_shown_trace *shown, size_t step, const char *lists[PARTS])
{
    const struct sb_logged_step *own = &shown->trace.steps.items[step];
    struct sb_string parts[PARTS] = {
        {.arena = shown->arena}, {.arena = shown->arena}, {.arena = shown->arena}};
    struct sb_table *said = NULL;
    for (uint32_t i = 0; i < own->values; i++) {
        const struct sb_logged_value *value = &shown->trace.values.items[own->first_value + i];
        struct sb_string *part = &parts[value->role == SB_AS_INPUT ? READ
                                        : value->is_passed         ? PASSED
                                                                   : DONE];
        const char *text = value->role == SB_AS_HELD ? NULL : value_text(shown, value);
        if (!text)
            continue;
        if (value->role == SB_AS_INPUT) {
            void **known = sb_table_slot(shown->arena, &said, text, strlen(text));
            if (*known)
                continue;
            *known = part;
        }
        sb_append(part, part->bytes.items ? ", " : "");
        sb_append(part, text);
    }
    for (int i = 0; i < PARTS; i++)
        lists[i] = parts[i].bytes.items ? parts[i].bytes.items : "";
}

const char *sb_step_text(const struct sb_shown_trace *shown, size_t step)
{
    const char *lists[PARTS];
    list_values(shown, step, lists);
    return *lists[READ] ? sb_format(shown->arena, "%s%s[%s]", lists[DONE], *lists[DONE] ? "  " : "",
                                    lists[READ])
                        : lists[DONE];
}

/* Tabs would upset the column of values. */
static const char *source_at(const struct sb_shown_trace *shown, size_t step)
{
    const char *line = sb_code_of_step(shown, step);
    struct sb_string text = {.arena = shown->arena};
    sb_append(&text, "");
    for (; line && *line; line += *line == '\t') {
        size_t plain = strcspn(line, "\t");
        sb_append(&text,
                  sb_format(shown->arena, "%.*s%s", (int)plain, line, line[plain] ? "    " : ""));
        line += plain;
    }
    return text.bytes.items;
}

/* In characters, for comments that are not ASCII. */
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static int indent_of(const struct sb_trace_place *place)
{
    return 2 * (int)(place->depth < MAX_INDENTED_DEPTH ? place->depth : MAX_INDENTED_DEPTH);
}

static bool is_same_frame(const struct sb_trace_place *a, const struct sb_trace_place *b)
{
    const char *file = a->position.file && b->position.file ? a->position.file : NULL;
    return a->depth == b->depth && strcmp(a->position.function, b->position.function) == 0 &&
           (!file || strcmp(file, b->position.file) == 0);
}

static void add_step(struct sb_string *text, const struct sb_shown_trace *shown, size_t step,
                     size_t columns, bool names_frame)
{
    const struct sb_trace_place *place = sb_place_of_step(&shown->trace, step);
    const struct sb_position *at = &place->position;
    int indent = indent_of(place);
    const char *lists[PARTS];
    list_values(shown, step, lists);
    if (names_frame || *lists[PASSED])
        sb_add_line(text, "%*s%s(%s)%s%s", indent + 2, "", at->function, lists[PASSED],
                    at->file ? " in " : "",
                    at->file ? sb_short_path(shown->arena, shown->folder, at->file) : "");
    const char *values = sb_step_text(shown, step);
    const char *source = source_at(shown, step);
    int width = *values && (int)columns > indent ? (int)columns - indent : 0;
    sb_add_line(text, "%*s%5" PRIu32 " %c %s%*s%s%s", indent + 2, "",
                at->file ? at->line : shown->trace.steps.items[step].word, at->file ? '|' : ':',
                source, width > width_of(source) ? width - width_of(source) : 0, "",
                *values && (*source || width) ? "  " : "", values);
}

const char *sb_trace_listing(const struct sb_shown_trace *shown, bool folds)
{
    const struct sb_logged_trace *trace = &shown->trace;
    struct sb_passage all = {0, trace->steps.count, 0};
    struct sb_passages passages = folds ? sb_fold_loops(shown) : (struct sb_passages){&all, 1, 1};
    size_t columns = 0;
    SB_EACH (passage, passages) {
        for (size_t step = passage->first; !passage->rounds && step < passage->end; step++) {
            size_t length = (size_t)width_of(source_at(shown, step));
            length += length ? (size_t)indent_of(sb_place_of_step(trace, step)) : 0;
            columns = length > columns && length <= MAX_SOURCE_COLUMNS ? length : columns;
        }
    }
    struct sb_string text = {.arena = shown->arena};
    const struct sb_trace_place *last = NULL;
    SB_EACH (passage, passages) {
        if (passage->rounds)
            sb_add_line(&text, "%*s... %zu more rounds, steps %zu to %zu",
                        indent_of(sb_place_of_step(trace, passage->first)) + 4, "", passage->rounds,
                        passage->first + 1, passage->end);
        for (size_t step = passage->first; !passage->rounds && step < passage->end; step++) {
            const struct sb_trace_place *place = sb_place_of_step(trace, step);
            if (step == trace->gap)
                sb_add_line(&text, "    ... steps were cut out here");
            add_step(&text, shown, step, columns,
                     !last || step == trace->gap || !is_same_frame(last, place));
            last = place;
        }
    }
    sb_add_line(&text, "  at the end: %s", sb_outcome_text(shown));
    return text.bytes.items;
}
