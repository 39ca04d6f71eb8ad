/* The bytes that wait for one client. It starts zeroed, and its owner does the locking. */
#ifndef SB_LAYER_DEBUGGER_OUTBOX_H
#define SB_LAYER_DEBUGGER_OUTBOX_H

#include "os/server.h"

/* With more than this waiting, droppable lines are dropped. */
#define SB_OUTBOX_LAGGING ((size_t)4 << 20)
/* With more than this waiting, any other line breaks the outbox. */
#define SB_OUTBOX_LIMIT ((size_t)64 << 20)

struct sb_outbox {
    char *bytes;
    size_t start, count, capacity;
    uint64_t dropped; /* lines that no `lagged` event has counted yet */
    bool is_broken;   /* something was lost that must not be; it stays empty from then on */
};

void sb_outbox_put(struct sb_outbox *outbox, const char *line, bool droppable);
/* Sends what the link takes now. */
void sb_outbox_send(struct sb_outbox *outbox, struct sb_link *link);
void sb_outbox_free(struct sb_outbox *outbox);

#endif
