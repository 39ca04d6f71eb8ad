/* The Debug Adapter Protocol's messages on standard input and output. */
#ifndef SB_CLI_DAP_STREAMS_WIRE_H
#define SB_CLI_DAP_STREAMS_WIRE_H

#include "os/process.h"
#include "os/streams.h"
#include "report/json_tree.h"

/* What was read and not yet used is bytes[start] to bytes[end]. The owner frees `bytes`. */
struct sb_dap_bytes {
    char *bytes;
    size_t start, end, capacity;
};
/* Reads once. False at the end of the input. */
bool sb_dap_read(struct sb_arena *arena, int file, struct sb_dap_bytes *input);

struct sb_dap_wire {
    struct sb_arena turn;
    SB_ARRAY(struct json_object *) trees; /* freed with the turn */
    struct sb_dap_bytes input;
    bool is_lost;   /* after a bad header, until the next good one */
    bool is_broken; /* nothing more can be written */
    uint64_t sequence;
};

void sb_dap_end_turn(struct sb_dap_wire *wire);
/* Both last for the turn. NULL if the text is not one JSON object. */
struct json_object *sb_dap_parse(struct sb_dap_wire *wire, const char *text, size_t size);
struct sb_json sb_dap_body(struct sb_dap_wire *wire);

/* The next whole message of `input`, or NULL. The editor is told of what is no message. */
struct json_object *sb_dap_next_message(struct sb_dap_wire *wire);

void sb_dap_send_event(struct sb_dap_wire *wire, const char *name, struct sb_json body);
/* With an `error`, the body is not sent. `is_loud` asks the editor to show that error. */
void sb_dap_respond(struct sb_dap_wire *wire, struct json_object *request, struct sb_json body,
                    const char *error, bool is_loud);
/* An output event with the text as it is. */
void sb_dap_output(struct sb_dap_wire *wire, const char *category, const char *text);
/* One with a line of our own, made printable. */
void sb_dap_say(struct sb_dap_wire *wire, const char *category, const char *format, ...)
    SB_PRINTF(3, 4);

#endif
