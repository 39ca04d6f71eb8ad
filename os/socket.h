/* Unix sockets between processes of one user, for the layer and the CLI. Descriptors are
 * non-blocking, close-on-exec and above 2. A `fault` gets a sentence when the call fails.
 * An address is a path, or `@` and an abstract name. Windows has only the calls that listen and
 * accept, and there an address is the name of a pipe. */
#ifndef SB_OS_SOCKET_H
#define SB_OS_SOCKET_H

#include <stdbool.h>
#include <stdint.h>

#define SB_ADDRESS_BYTES 108

/* The address in the user's folder that is named by `prefix` and a process id. False if the folder
 * cannot be trusted, or is to be made and cannot be. */
bool sb_socket_address(const char *prefix, uint32_t pid, bool make_folder,
                       char address[SB_ADDRESS_BYTES], char fault[512]);
/* Replaces a socket that nobody listens on. -1 on failure. */
int sb_socket_listen(const char *address, char fault[512]);
void sb_socket_remove(const char *address);
/* -1 and errno on failure; EPERM if the caller was another user. `pid` may be NULL. */
int sb_socket_accept(int listener, uint32_t *pid);
/* -1 and errno on failure; EPERM if another user listens there. */
int sb_socket_connect(const char *address);

#endif
