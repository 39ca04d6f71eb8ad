/* What the control thread needs from the operating system. One file per platform. A process has one
 * port, and no call but sb_port_wait waits. A `fault` gets a sentence when the call fails. */
#ifndef SB_OS_SERVER_H
#define SB_OS_SERVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SB_MAX_CLIENTS 16
#define SB_LINK_ENDED (-1)
/* Windows cancels the pending write of a thread that ends. */
#ifdef _WIN32
#define SB_ANY_THREAD_MAY_WRITE false
#else
#define SB_ANY_THREAD_MAY_WRITE true
#endif

/* A connection to a process of the same user. There may be one more than SB_MAX_CLIENTS. */
struct sb_link;

/* Makes waiting and waking work. `in_child` runs after a fork, where the port and its links are
 * gone and must not be used or closed; it is the same function each time. */
bool sb_port_open(void (*in_child)(void), char fault[512]);
void sb_port_close(void);
bool sb_port_listen(char fault[512]);
/* Takes away the name that clients find, where it would outlive the process. Thread-safe. */
void sb_port_remove_name(void);
/* NULL if nobody is calling, or if the caller was turned away. */
struct sb_link *sb_port_accept(void);
struct sb_link *sb_port_call(const char *address, char fault[512]);

struct sb_interest {
    struct sb_link *link;
    bool reading, writing; /* the last try at that moved no bytes */
};
/* Until a link can go on, somebody calls, or a wake; it may return early. UINT32_MAX is for ever.
 */
void sb_port_wait(const struct sb_interest *interests, size_t count, uint32_t milliseconds);
/* Thread-safe. */
void sb_port_wake(void);

/* The count of bytes moved, which may be 0, or SB_LINK_ENDED. Bytes that a write did not count
 * must be offered again. */
ptrdiff_t sb_link_read(struct sb_link *link, char *bytes, size_t size);
ptrdiff_t sb_link_write(struct sb_link *link, const char *bytes, size_t size);
void sb_link_close(struct sb_link *link);

#endif
