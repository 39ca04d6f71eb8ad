#include "os/pipe.h"

#include <stdio.h>
#include <string.h>

struct user {
    TOKEN_USER token;
    BYTE sid[SECURITY_MAX_SID_SIZE];
};

static bool user_of(HANDLE process, struct user *user)
{
    HANDLE token = NULL;
    if (!OpenProcessToken(process, TOKEN_QUERY, &token))
        return false;
    DWORD size = 0;
    bool found = GetTokenInformation(token, TokenUser, user, sizeof *user, &size);
    CloseHandle(token);
    return found;
}

static bool is_ours(ULONG pid)
{
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    if (!process)
        return false;
    struct user we;
    struct user they;
    bool same = user_of(GetCurrentProcess(), &we) && user_of(process, &they) &&
                EqualSid(we.token.User.Sid, they.token.User.Sid);
    CloseHandle(process);
    return same;
}

HANDLE sb_pipe_create(bool is_first)
{
    struct user user;
    union {
        ACL list;
        DWORD room[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / 4];
    } access;
    SECURITY_DESCRIPTOR descriptor;
    if (!user_of(GetCurrentProcess(), &user) ||
        !InitializeAcl(&access.list, sizeof access, ACL_REVISION) ||
        !AddAccessAllowedAce(&access.list, ACL_REVISION, FILE_ALL_ACCESS, user.token.User.Sid) ||
        !InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION) ||
        !SetSecurityDescriptorDacl(&descriptor, TRUE, &access.list, FALSE))
        return NULL;
    SECURITY_ATTRIBUTES security = {sizeof security, &descriptor, FALSE};
    char name[64];
    (void)snprintf(name, sizeof name, SB_PIPE_NAME, (unsigned)GetCurrentProcessId());
    HANDLE pipe = CreateNamedPipeA(name,
                                   PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED |
                                       (is_first ? FILE_FLAG_FIRST_PIPE_INSTANCE : 0),
                                   PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES,
                                   SB_PIPE_BYTES, SB_PIPE_BYTES, 0, &security);
    return pipe == INVALID_HANDLE_VALUE ? NULL : pipe;
}

bool sb_pipe_client_is_ours(HANDLE pipe)
{
    ULONG pid = 0;
    return GetNamedPipeClientProcessId(pipe, &pid) && is_ours(pid);
}

HANDLE sb_pipe_connect(const char *name, ULONG *server)
{
    static const char local[] = "\\\\.\\pipe\\";
    if (strncmp(name, local, strlen(local)) != 0 || strstr(name, "..")) {
        SetLastError(ERROR_INVALID_NAME);
        return NULL;
    }
    /* With these flags, a server that is not who it should be cannot act as us. */
    HANDLE pipe =
        CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                    FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, NULL);
    if (pipe == INVALID_HANDLE_VALUE)
        return NULL;
    if (GetNamedPipeServerProcessId(pipe, server) && is_ours(*server))
        return pipe;
    CloseHandle(pipe);
    SetLastError(ERROR_ACCESS_DENIED);
    return NULL;
}

void sb_pipe_cancel(HANDLE pipe, OVERLAPPED *operation)
{
    DWORD count = 0;
    CancelIoEx(pipe, operation);
    GetOverlappedResult(pipe, operation, &count, TRUE);
}
