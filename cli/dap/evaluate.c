/* Hovers, watches and the console: a name with members, indexes and swizzles. */
#include "base/strings.h"
#include "cli/dap/stops.h"
#include "spirv/expr/expression.h"
#include "spirv/ir/stages.h"

#include <inttypes.h>
#include <string.h>

#define MAX_SWIZZLE 4

struct evaluation {
    struct sb_arena *arena; /* the turn's */
    struct sb_dap_place at;
    const char *fault;
};

SB_PRINTF(2, 3) static struct sb_dap_value *refuse(struct evaluation *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    e->fault = sb_vformat(e->arena, format, arguments);
    va_end(arguments);
    return NULL;
}

static struct sb_dap_value *part_named(const struct sb_dap_value *whole, const char *name)
{
    SB_EACH (part, whole->parts)
        if (strcmp(part->name, name) == 0)
            return part;
    return NULL;
}

static const char *key_of_id(const char *name)
{
    /* Between them, these have every id. */
    static const SpvExecutionModel models[] = {
        SpvExecutionModelVertex,        SpvExecutionModelTessellationControl,
        SpvExecutionModelGeometry,      SpvExecutionModelTessellationEvaluation,
        SpvExecutionModelFragment,      SpvExecutionModelGLCompute,
        SpvExecutionModelClosestHitKHR,
    };
    for (size_t i = 0; i < SB_COUNT(models); i++)
        SB_EACH (id, sb_stage(models[i])->ids)
            if (sb_names_id(name, id))
                return id->key;
    return name;
}

/* The layer has left out each variable that another hides. */
static struct sb_dap_value *look_up(struct evaluation *e, const char *name)
{
    struct sb_dap_value *value = part_named(&e->at.frame->locals, name);
    if (!value)
        value = part_named(&e->at.thread->ids, key_of_id(name));
    return value ? value : refuse(e, "%s was not recorded in this frame.", name);
}

static const char *called(const struct sb_dap_value *value)
{
    return value->expression ? value->expression : value->name;
}

static struct sb_dap_value *swizzle(struct evaluation *e, const struct sb_dap_value *vector,
                                    const char *letters)
{
    static const char names[] = "xyzwrgbastpq";
    size_t count = strlen(letters);
    struct sb_dap_value *chosen[MAX_SWIZZLE] = {0};
    for (size_t i = 0; i < count; i++) {
        const char *found = i < MAX_SWIZZLE ? strchr(names, letters[i]) : NULL;
        if (!found || (size_t)(found - names) % 4 >= vector->parts.count)
            return refuse(e, "A vector of %zu components has no .%s.", vector->parts.count,
                          letters);
        chosen[i] = &vector->parts.items[(found - names) % 4];
    }
    if (count == 1)
        return *chosen;

    struct sb_arena *arena = &e->at.stop->arena;
    struct sb_dap_value *result = sb_alloc(arena, 1, sizeof *result);
    result->name = result->expression = sb_format(arena, "%s.%s", called(vector), letters);
    result->is_vector = true;
    result->kind = SB_DAP_NO_INTEGER;
    /* vec3 and float3 alike end in their length. */
    int stem = vector->type ? (int)strlen(vector->type) - 1 : 0;
    if (stem > 0 && strchr("234", vector->type[stem]))
        result->type = sb_format(arena, "%.*s%zu", stem, vector->type, count);
    struct sb_string text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        SB_PUSH(arena, result->parts, *chosen[i]);
        result->parts.items[i].name = sb_format(arena, "%c", names[i]);
        sb_append(&text, i ? ", " : "(");
        sb_append(&text, chosen[i]->text);
    }
    sb_append(&text, ")");
    result->text = text.bytes.items;
    return result;
}

static struct sb_dap_value *member(struct evaluation *e, const struct sb_dap_value *whole,
                                   const char *name)
{
    if (whole->is_vector)
        return swizzle(e, whole, name);
    struct sb_dap_value *part = part_named(whole, name);
    return part ? part
                : refuse(e, "%s has no member %s%s.", called(whole), name,
                         whole->cut ? " among those that were recorded" : "");
}

static struct sb_dap_value *evaluate(struct evaluation *e, const struct sb_expression *node);

/* Small enough that no arithmetic on two of them overflows, here or in the shader. */
static bool read_index(struct evaluation *e, const struct sb_expression *node, int64_t *index)
{
    int64_t left = 0;
    int64_t right = 0;
    if (node->op == SB_LITERAL &&
        (node->number.kind == SB_SIGNED || node->number.kind == SB_UNSIGNED)) {
        *index = node->number.bits > INT32_MAX ? INT64_MAX : (int64_t)node->number.bits;
    } else if (node->op == SB_ADD || node->op == SB_SUBTRACT || node->op == SB_MULTIPLY) {
        if (!read_index(e, node->left, &left) || !read_index(e, node->right, &right))
            return false;
        *index = node->op == SB_ADD        ? left + right
                 : node->op == SB_SUBTRACT ? left - right
                                           : left * right;
    } else if (node->op == SB_NAME || node->op == SB_MEMBER || node->op == SB_INDEX) {
        const struct sb_dap_value *value = evaluate(e, node);
        if (!value)
            return false;
        *index = value->integer;
        if (value->kind == SB_DAP_UNTOLD)
            return refuse(e, "The program's layer is too old for a variable to be an index.");
        if (value->kind != SB_DAP_INTEGER)
            return refuse(e, "The index %s is %s, not an integer.", called(value), value->text);
    } else {
        return refuse(e, "An index is made of integers, variables, +, - and *.");
    }
    return (*index >= INT32_MIN && *index <= INT32_MAX) || refuse(e, "The index is out of range.");
}

static struct sb_dap_value *element(struct evaluation *e, const struct sb_dap_value *whole,
                                    const struct sb_expression *node)
{
    int64_t index = 0;
    if (!whole->is_array && !whole->is_vector)
        return refuse(e, "%s is not an array, a matrix or a vector.", called(whole));
    if (!read_index(e, node, &index))
        return NULL;
    if (index < 0 || (uint64_t)index >= whole->parts.count + whole->cut)
        return refuse(e, "%s has no element %" PRId64 "; it has %" PRIu64 ".", called(whole), index,
                      whole->parts.count + whole->cut);
    if ((uint64_t)index >= whole->parts.count)
        return refuse(e, "Only the first %zu elements of %s were recorded.", whole->parts.count,
                      called(whole));
    return &whole->parts.items[index];
}

static struct sb_dap_value *evaluate(struct evaluation *e, const struct sb_expression *node)
{
    if (node->op == SB_NAME)
        return look_up(e, node->text);
    if (node->op != SB_MEMBER && node->op != SB_INDEX)
        return refuse(e, "Only names with members, indexes and swizzles can be evaluated.");
    const struct sb_dap_value *whole = evaluate(e, node->left);
    if (!whole)
        return NULL;
    if (whole->is_unavailable)
        return refuse(e, "%s is %s.", called(whole), whole->text);
    return node->op == SB_MEMBER ? member(e, whole, node->text) : element(e, whole, node->right);
}

const char *sb_dap_evaluate(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    const char *text = sb_member_string(arguments, "expression");
    if (!text)
        return "`expression` must be a string.";
    if (!dap->stops)
        return "Nothing has stopped, so there are no variables.";
    uint64_t frame = sb_member(arguments, "frameId") ? sb_member_uint(arguments, "frameId")
                                                     : dap->stops->threads.items->frames.items->id;
    struct evaluation e = {body.arena, sb_dap_find_frame(dap, frame), NULL};
    if (!e.at.frame)
        return "There is no such frame. Frames last only until you continue.";
    const struct sb_expression *tree = NULL;
    const char *fault = sb_parse_condition(body.arena, text, &tree);
    if (fault)
        return sb_format(body.arena, "That is not an expression: %s.", fault);
    struct sb_dap_value *value = evaluate(&e, tree);
    if (!value)
        return e.fault;
    sb_json_string(body, "result", value->text);
    sb_dap_put_value(dap, e.at.stop, body, value);
    return NULL;
}
