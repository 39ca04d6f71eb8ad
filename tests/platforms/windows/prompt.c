/* prompt COMMAND...: as at a prompt that is not elevated, with a console of its own. Wine starts
 * every program elevated. Since Linux keeps 8 bits of a status, a larger one is printed. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(void)
{
    wchar_t folder[MAX_PATH];
    /* Wine sets TMP itself. */
    if (GetEnvironmentVariableW(L"TEMPORARY", folder, MAX_PATH))
        SetEnvironmentVariableW(L"TMP", folder);
    HANDLE token = NULL;
    TOKEN_LINKED_TOKEN plain = {0};
    DWORD size = 0;
    DWORD status = 1;
    PROCESS_INFORMATION child = {0};
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    /* Wine puts this program's name in quotes. */
    wchar_t *command = GetCommandLineW();
    command += 1 + wcscspn(command + 1, L"\"") + 2;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) ||
        !GetTokenInformation(token, TokenLinkedToken, &plain, sizeof plain, &size) ||
        !CreateProcessAsUserW(plain.LinkedToken, NULL, command, NULL, NULL, TRUE, CREATE_NO_WINDOW,
                              NULL, NULL, &start, &child)) {
        (void)fprintf(stderr, "prompt: error %lu\n", GetLastError());
        return 99;
    }
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    if (status > 255)
        (void)fprintf(stderr, "prompt: status 0x%lX\n", status);
    return status > 255 ? 255 : (int)status;
}
