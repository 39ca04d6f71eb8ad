/* A fault in words, and as keys of the log. */
#include "report/faults.h"

#include "report/short_paths.h"
#include "report/strings.h"
#include "report/values.h"
#include <inttypes.h>

static const char *place_text(struct sb_arena *arena, const struct sb_hit *hit,
                              const struct sb_location *at)
{
    if (!at->position.file)
        return sb_format(arena, "word %" PRIu32, at->word);
    return sb_format(arena, "%s:%" PRIu32,
                     sb_short_path(arena, hit->working_folder, at->position.file),
                     at->position.line);
}

static const char *resource_text(struct sb_arena *arena, const struct sb_resource *resource,
                                 bool with_kind)
{
    const char *kind = resource->kind ? resource->kind : "value";
    const char *text = !resource->name
                           ? sb_format(arena, "%s %s", strchr("aeiou", *kind) ? "an" : "a", kind)
                       : with_kind ? sb_format(arena, "%s %s", kind, resource->name)
                                   : resource->name;
    if (resource->has_binding && (with_kind || !resource->name))
        return sb_format(arena, "%s (set %" PRIu32 ", binding %" PRIu32 ")", text, resource->set,
                         resource->binding);
    if (resource->has_location && (with_kind || !resource->name))
        return sb_format(arena, "%s (location %" PRIu32 ")", text, resource->location);
    return text;
}

static const char *operator_of(const char *operation)
{
    static const char *const operators[][2] = {{"FAdd", "+"},
                                               {"FSub", "-"},
                                               {"FMul", "*"},
                                               {"FDiv", "/"},
                                               {"SDiv", "/"},
                                               {"UDiv", "/"},
                                               {"UMod", "%"},
                                               {"SMod", "%"},
                                               {"SRem", "%"},
                                               {"VectorTimesScalar", "*"},
                                               {"ShiftLeftLogical", "<<"},
                                               {"ShiftRightLogical", ">>"},
                                               {"ShiftRightArithmetic", ">>"}};
    for (size_t i = 0; i < SB_COUNT(operators); i++)
        if (strcmp(operators[i][0], operation) == 0)
            return operators[i][1];
    return NULL;
}

/* As the shading languages spell it, where they have one word for it. */
static const char *function_of(struct sb_arena *arena, const char *operation)
{
    static const char *const words[] = {
        "Normalize", "Pow",    "Sqrt",   "InverseSqrt", "Log",    "Log2",  "Exp",        "Exp2",
        "Sin",       "Cos",    "Tan",    "Asin",        "Acos",   "Atan2", "SmoothStep", "Dot",
        "Length",    "FClamp", "NClamp", "SClamp",      "UClamp", "FMod",  "FMix"};
    for (size_t i = 0; i < SB_COUNT(words); i++) {
        if (strcmp(words[i], operation) != 0)
            continue;
        char *name = sb_format(arena, "%s", operation + (operation[1] < 'a'));
        for (char *letter = name; *letter; letter++)
            *letter = (char)sb_lower_case(*letter);
        return name;
    }
    return operation;
}

const char *sb_operands_text(struct sb_arena *arena, const struct sb_fault *fault,
                             const struct sb_sample *sample)
{
    if (!sample || !sample->operands.count)
        return NULL;
    const struct sb_datum *operands = sample->operands.items;
    const char *first = sb_datum_text(arena, operands);
    const char *second = sample->operands.count == 2 ? sb_datum_text(arena, operands + 1) : NULL;
    if (fault->suspicion == SB_FOLLOWS_ADDRESS)
        return sb_format(arena, "%s bytes at %s", second, sb_number_text(arena, operands->number));
    if (fault->suspicion == SB_NAMES_TEXEL)
        return sb_format(arena, "texel %s, size %s", first, second);
    if (fault->suspicion != SB_COMPUTES)
        return sb_format(arena, "index %s, length %s", first, second);
    if (second && operator_of(fault->operation))
        return sb_format(arena, "%s %s %s", first, operator_of(fault->operation), second);
    for (size_t i = 1; i < sample->operands.count; i++)
        first = sb_format(arena, "%s, %s", first, sb_datum_text(arena, operands + i));
    return sb_format(arena, "%s(%s)", function_of(arena, fault->operation), first);
}

static const char *access_text(struct sb_arena *arena, const struct sb_hit *hit,
                               const char *operands)
{
    const struct sb_fault *fault = hit->fault;
    const char *what =
        fault->suspicion == SB_INDEXES_DESCRIPTORS ? "descriptor out of bounds" : hit->kind->title;
    const char *text = sb_format(arena, "%s in %s of %s", what, fault->operation,
                                 resource_text(arena, &fault->resource, true));
    if (operands)
        text = sb_format(arena, "%s: %s", text, operands);
    const struct sb_near_buffer *buffer = &fault->buffer;
    if (!buffer->handle || !operands)
        return text;
    const char *name = buffer->name ? sb_format(arena, "\"%s\"", buffer->name)
                                    : sb_format(arena, "0x%" PRIx64, buffer->handle);
    uint64_t address = hit->samples.items->operands.items->number.bits;
    return sb_format(arena, "%s, at offset %" PRId64 " of the %s buffer, %s, of %" PRIu64 " bytes",
                     text, (int64_t)(address - buffer->address),
                     buffer->is_destroyed ? "destroyed" : "nearest", name, buffer->size);
}

static const char *origin_text(struct sb_arena *arena, const struct sb_hit *hit)
{
    const struct sb_fault *fault = hit->fault;
    const char *title = hit->kind->title;
    if (!fault->origin)
        return sb_format(arena, "%s from %s", title,
                         fault->candidate_count ? "one of several operations"
                                                : "an origin that is not known");
    const char *operands =
        sb_operands_text(arena, fault, hit->samples.count ? hit->samples.items : NULL);
    const char *operation = operands ? operands : function_of(arena, fault->operation);
    const char *through = fault->was_infinite ? " from an infinity" : "";
    switch (fault->suspicion) {
    case SB_COMPUTES:
        if (fault->check == SB_CATCH_DIV)
            return sb_format(arena, "%s %s", title, operation);
        return sb_format(arena, "%s%s %s %s", title, through,
                         fault->candidate_count ? "passed on by" : "made by", operation);
    case SB_BRINGS_IN:
    case SB_BRINGS_IN_EITHER:
        if (fault->suspicion == SB_BRINGS_IN_EITHER && fault->check == SB_CATCH_NAN)
            through = " from a NaN or an infinity";
        return sb_format(arena, "%s%s that came in by %s", title, through,
                         fault->resource.kind ? resource_text(arena, &fault->resource, true)
                                              : fault->operation);
    case SB_USES_CONSTANT:
        return sb_format(arena, "%s that is a constant", title);
    case SB_READS_UNSET:
        return sb_format(arena, "%s read from %s, which was never set", title,
                         resource_text(arena, &fault->resource, false));
    case SB_USES_UNDEF:
        return sb_format(arena, "%s of a variable that was never set", title);
    default:
        return access_text(arena, hit, operands);
    }
}

const char *sb_fault_text(struct sb_arena *arena, const struct sb_hit *hit)
{
    const struct sb_fault *fault = hit->fault;
    const char *origin = origin_text(arena, hit);
    if (!fault->escape)
        return origin;
    const char *target = resource_text(arena, &fault->target, false);
    const char *use =
        fault->use == SB_BRANCHED_ON
            ? "branched on"
            : sb_format(arena, "%s %s", fault->use == SB_WRITTEN ? "written to" : "used to address",
                        target);
    return sb_format(arena, "%s, %s at %s", origin, use, place_text(arena, hit, fault->escape));
}

struct sb_texts sb_fault_notes(struct sb_arena *arena, const struct sb_hit *hit)
{
    const struct sb_fault *fault = hit->fault;
    SB_ARRAY(const char *) notes = {0};
    struct sb_string list = {.arena = arena};
    for (size_t i = 0; i < fault->candidate_count; i++)
        sb_append(&list,
                  sb_format(arena, "%s%s at %s", i ? ", " : "", fault->candidates[i]->operation,
                            place_text(arena, hit, fault->candidates[i])));
    if (fault->candidate_count)
        SB_PUSH(arena, notes,
                sb_format(arena, "the origin could be %s%s", list.bytes.items,
                          fault->has_more_candidates ? ", or others" : ""));
    if (fault->origins > 1)
        SB_PUSH(arena, notes,
                sb_format(arena, "several origins lead there; each of the %zu has a report",
                          fault->origins));
    if (fault->is_unwatched || fault->was_infinite)
        SB_PUSH(arena, notes,
                "the setting origins=all watches plain arithmetic too, and gives its operands");
    else if (fault->origin && hit->samples.count && hit->samples.items->lacks_operands)
        SB_PUSH(arena, notes,
                "there was no room for the operands, as an earlier fault may have taken it");
    if (sb_family_of(fault->check) == SB_ACCESSES)
        SB_PUSH(arena, notes, "the access was left out; a read gave zero");
    return (struct sb_texts){notes.items, notes.count};
}

static void put_location(struct sb_json to, const struct sb_location *at)
{
    sb_put_position(to, &at->position);
    sb_json_uint(to, "word", at->word);
    sb_json_string(to, "operation", at->operation);
}

static void put_resource(struct sb_json parent, const char *key, const struct sb_resource *resource)
{
    if (!resource->kind)
        return;
    struct sb_json to = sb_json_object(parent, key);
    sb_json_string(to, "kind", resource->kind);
    sb_json_string(to, "name", resource->name);
    if (resource->has_binding) {
        sb_json_uint(to, "set", resource->set);
        sb_json_uint(to, "binding", resource->binding);
    }
    if (resource->has_location)
        sb_json_uint(to, "location", resource->location);
}

void sb_put_fault(struct sb_json to, const struct sb_hit *hit)
{
    const struct sb_fault *fault = hit->fault;
    sb_json_string(to, "check", hit->kind->name);
    sb_json_string(to, "operation", fault->operation);
    sb_json_string(to, "message", sb_fault_text(to.arena, hit));
    put_resource(to, "resource", &fault->resource);
    if (fault->escape) {
        struct sb_json escape = sb_json_object(to, "escape");
        put_location(escape, fault->escape);
        put_resource(escape, "resource", &fault->target);
    } else {
        sb_json_null(to, "escape");
    }
    if (fault->origins > 1)
        sb_json_uint(to, "origins", fault->origins);
    struct sb_json candidates = fault->candidate_count ? sb_json_array(to, "candidates") : to;
    for (size_t i = 0; i < fault->candidate_count; i++)
        put_location(sb_json_object(candidates, NULL), fault->candidates[i]);
    if (fault->buffer.handle) {
        struct sb_json buffer = sb_json_object(to, "nearest_buffer");
        sb_json_string(buffer, "name", fault->buffer.name);
        sb_json_string(buffer, "address", sb_format(to.arena, "0x%" PRIx64, fault->buffer.address));
        sb_json_uint(buffer, "size", fault->buffer.size);
        sb_json_bool(buffer, "destroyed", fault->buffer.is_destroyed);
    }
    struct sb_texts notes = sb_fault_notes(to.arena, hit);
    struct sb_json list = notes.count ? sb_json_array(to, "notes") : to;
    SB_EACH (note, notes)
        sb_json_string(list, NULL, *note);
}
