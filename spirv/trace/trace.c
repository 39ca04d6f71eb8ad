#include "spirv/trace/trace.h"

struct sb_datum sb_shaped_datum(struct sb_arena *arena, const struct sb_trace_shapes *shapes,
                                uint32_t shape, const char *name,
                                const struct sb_traced_scalar *scalars)
{
    const struct sb_trace_shape *own = &shapes->items[shape];
    struct sb_datum datum = {name, own->form, .type = own->type};
    if (own->form == SB_FORM_OPAQUE) {
        datum.unavailable = "its type is opaque";
    } else if (own->form == SB_FORM_SCALAR && scalars->unavailable) {
        datum.unavailable = scalars->unavailable;
    } else if (own->form == SB_FORM_SCALAR) {
        datum.number = scalars->number;
        datum.enumerator = scalars->enumerator;
        datum.may_be_stale = scalars->may_be_stale;
        datum.text = datum.may_be_stale ? NULL : scalars->text;
    } else {
        datum.parts = (struct sb_data){sb_alloc(arena, own->length, sizeof datum), own->length};
        datum.cut = own->cut;
        datum.may_be_stale = true;
        for (uint32_t i = 0; i < own->length; i++) {
            uint32_t part = sb_shape_of_part(own, i);
            datum.parts.items[i] = sb_shaped_datum(
                arena, shapes, part,
                own->form == SB_FORM_STRUCT ? own->members.items[i].name : NULL, scalars);
            datum.may_be_stale &= datum.parts.items[i].may_be_stale;
            scalars += shapes->items[part].scalars;
        }
        sb_fold_unavailable(&datum);
        datum.type = own->type;
    }
    return datum;
}
