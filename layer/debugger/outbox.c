#include "layer/debugger/outbox.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps a fast reader of a long queue from holding up the thread. */
#define WRITES_AT_ONCE 8

void sb_outbox_free(struct sb_outbox *outbox)
{
    free(outbox->bytes);
    *outbox = (struct sb_outbox){0};
}

static void break_outbox(struct sb_outbox *outbox)
{
    sb_outbox_free(outbox);
    outbox->is_broken = true;
}

static bool append(struct sb_outbox *outbox, const char *line)
{
    size_t length = strlen(line);
    if (!outbox->bytes || outbox->start + outbox->count + length > outbox->capacity) {
        size_t capacity = 2 * outbox->count + length + 4096;
        char *bytes = malloc(capacity);
        if (!bytes)
            return false;
        if (outbox->bytes)
            memcpy(bytes, outbox->bytes + outbox->start, outbox->count);
        free(outbox->bytes);
        outbox->bytes = bytes;
        outbox->start = 0;
        outbox->capacity = capacity;
    }
    /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): these are bytes, with a count. */
    memcpy(outbox->bytes + outbox->start + outbox->count, line, length);
    outbox->count += length;
    return true;
}

static void own_up_to_drops(struct sb_outbox *outbox)
{
    if (!outbox->dropped)
        return;
    char line[64];
    (void)snprintf(line, sizeof line, "{\"event\":\"lagged\",\"count\":%" PRIu64 "}\n",
                   outbox->dropped);
    if (append(outbox, line))
        outbox->dropped = 0;
}

void sb_outbox_put(struct sb_outbox *outbox, const char *line, bool droppable)
{
    if (outbox->is_broken)
        return;
    if (outbox->count <= (droppable ? SB_OUTBOX_LAGGING : SB_OUTBOX_LIMIT)) {
        own_up_to_drops(outbox);
        if (append(outbox, line))
            return;
    }
    if (droppable)
        outbox->dropped++;
    else
        break_outbox(outbox);
}

void sb_outbox_send(struct sb_outbox *outbox, struct sb_link *link)
{
    for (int i = 0; i < WRITES_AT_ONCE && outbox->count; i++) {
        ptrdiff_t sent = sb_link_write(link, outbox->bytes + outbox->start, outbox->count);
        if (sent == SB_LINK_ENDED)
            break_outbox(outbox);
        if (sent <= 0)
            return;
        outbox->count -= (size_t)sent;
        outbox->start = outbox->count ? outbox->start + (size_t)sent : 0;
        if (outbox->count <= SB_OUTBOX_LAGGING)
            own_up_to_drops(outbox);
    }
    if (!outbox->count && !outbox->dropped && !outbox->is_broken &&
        outbox->capacity > SB_OUTBOX_LAGGING)
        sb_outbox_free(outbox);
}
