/* The device's side of the context (context.h): emits the code that counts and records a hit. */
#ifndef SB_SPIRV_TRANSPORT_H
#define SB_SPIRV_TRANSPORT_H

#include "spirv/builder.h"
#include "spirv/probe.h"

/* Apart from the first two, the fields are ids. So are `site` and the payload below. */
struct sb_transport {
    struct sb_builder *b;
    const struct sb_context_layout *layout;
    uint32_t scope;
    uint32_t address[2];
    uint32_t context; /* the pointer, from sb_emit_context on */
};

/* Declares what the module needs in order to write through a device address. */
void sb_transport_init(struct sb_transport *transport, struct sb_builder *b,
                       const struct sb_probe *probe, bool forbid_device_scope);

/* The rest emit at the builder's cursor. */
void sb_emit_context(struct sb_transport *transport);
void sb_emit_count(struct sb_transport *transport, uint32_t site);

/* Code between these two runs only in an invocation that has won a slot. */
struct sb_open_record {
    uint32_t site, ticket;
    uint32_t merges[2];
};
struct sb_open_record sb_begin_record(struct sb_transport *transport, uint32_t site);
void sb_end_record(struct sb_transport *transport, const struct sb_open_record *record,
                   const uint32_t *payload);

#endif
