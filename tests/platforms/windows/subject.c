/* A program for `run` and `dap` to start: subject STEP...
 *   echo WORD...  prints each further argument as UTF-16 in hex, split as the C library does
 *   pid           prints its id
 *   exit=N        ends with that status, which may be an exception's
 *   leave         runs the further steps in a child that waits for this process to end
 *   screen        runs the rest as a command on the console, and prints what that then shows
 *   after=PID     that wait
 *   interrupt     presses Ctrl+C
 *   deaf          from now on Ctrl+C is only acknowledged, on stdout
 *   window        makes a window
 *   wait          until the window is closed, or for ever
 *   break         runs crash-spin.spv, whose assert fires
 *   abandon       the same, but is killed while the shader spins after that
 * Under another name it is a tool: it adds its arguments to NAME.args, and prints NAME.txt. */
#include "tests/support/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static HANDLE has_heard;

static void print_words(FILE *file, wchar_t **words)
{
    for (; *words; words++) {
        for (const wchar_t *at = *words; *at; at++)
            (void)fprintf(file, "%04x", *at);
        (void)fputc(',', file);
    }
    (void)fputc('\n', file);
}

static int be_tool(const wchar_t *name, wchar_t **words)
{
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%ls.args", name);
    FILE *file = fopen(path, "a");
    if (!file)
        return 1;
    print_words(file, words);
    (void)snprintf(path, sizeof path, "%ls.txt", name);
    (void)fputs(read_file(path).data, stdout);
    return fclose(file);
}

static void leave(const wchar_t *program)
{
    wchar_t line[1024];
    (void)swprintf(line, sizeof line / sizeof *line, L"\"%ls\" after=%lu%ls", program,
                   GetCurrentProcessId(), wcsstr(GetCommandLineW(), L" leave") + wcslen(L" leave"));
    STARTUPINFOW start = {.cb = sizeof start};
    PROCESS_INFORMATION child;
    exit(!CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child));
}

static void show_screen(void)
{
    SECURITY_ATTRIBUTES shared = {sizeof shared, NULL, TRUE};
    HANDLE screen = CreateFileA("CONOUT$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_WRITE, &shared,
                                OPEN_EXISTING, 0, NULL);
    STARTUPINFOW start = {
        .cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = screen, screen};
    PROCESS_INFORMATION child;
    UINT code_page = GetConsoleOutputCP();
    if (!CreateProcessW(NULL, wcsstr(GetCommandLineW(), L" screen ") + wcslen(L" screen "), NULL,
                        NULL, TRUE, 0, NULL, NULL, &start, &child))
        die("cannot start it");
    WaitForSingleObject(child.hProcess, INFINITE);
    static wchar_t shown[4000];
    DWORD count = 0;
    ReadConsoleOutputCharacterW(screen, shown, 3999, (COORD){0}, &count);
    print_words(stdout, (wchar_t *[]){shown, NULL});
    exit(GetConsoleOutputCP() != code_page);
}

static BOOL WINAPI acknowledge(DWORD event)
{
    (void)event;
    (void)puts("heard");
    (void)fflush(stdout);
    return SetEvent(has_heard);
}

static void interrupt(void)
{
    GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    if (has_heard)
        WaitForSingleObject(has_heard, INFINITE);
}

static void wait_for(HWND window)
{
    for (MSG message; (!window || IsWindow(window)) && GetMessageA(&message, NULL, 0, 0);)
        DispatchMessageA(&message);
    (void)puts("closed");
}

static void use_gpu(bool abandons)
{
    struct gpu gpu;
    struct gpu_options options = {.api_version = VK_API_VERSION_1_3};
    gpu_load_vulkan(NULL);
    if (!gpu_open_instance(&gpu, &options))
        die("There is no Vulkan device.");
    gpu_open_device(&gpu, &options);
    memset(gpu.data, 0, GPU_DATA_WORDS * sizeof *gpu.data);
    gpu.data[0] = 0xbad;
    gpu.data[65] = !abandons;
    VkPipeline pipeline =
        gpu_compute_with(&gpu, gpu_module_from(&gpu, load_shader("crash-spin")), NULL);
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_dispatch(commands, pipeline, 1);
    gpu_end(commands);
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    VK_OK(vkQueueSubmit(gpu.queue, 1, &submit, NULL));
    if (abandons) {
        while (!((volatile uint32_t *)gpu.data)[64])
            Sleep(1);
        TerminateProcess(GetCurrentProcess(), 9);
    }
    VK_OK(vkQueueWaitIdle(gpu.queue));
    vkDestroyPipeline(gpu.device, pipeline, NULL);
    gpu_close_device(&gpu);
    gpu_close_instance(&gpu);
}

int wmain(int argc, wchar_t **argv);
int wmain(int argc, wchar_t **argv)
{
    if (!wcsstr(*argv, L"subject"))
        return be_tool(*argv, argv + 1);
    HWND window = NULL;
    for (wchar_t **step = argv + 1; step < argv + argc; step++) {
        if (wcscmp(*step, L"echo") == 0) {
            print_words(stdout, step + 1);
            break;
        }
        if (wcsncmp(*step, L"exit=", 5) == 0)
            ExitProcess(wcstoul(*step + 5, NULL, 0));
        if (wcsncmp(*step, L"after=", 6) == 0) {
            HANDLE parent = OpenProcess(SYNCHRONIZE, FALSE, wcstoul(*step + 6, NULL, 0));
            WaitForSingleObject(parent, parent ? INFINITE : 0);
        }
        if (wcscmp(*step, L"pid") == 0) {
            (void)printf("%lu\n", GetCurrentProcessId());
            (void)fflush(stdout);
        }
        if (wcscmp(*step, L"leave") == 0)
            leave(*argv);
        if (wcscmp(*step, L"screen") == 0)
            show_screen();
        if (wcscmp(*step, L"deaf") == 0) {
            has_heard = CreateEventA(NULL, FALSE, FALSE, NULL);
            SetConsoleCtrlHandler(acknowledge, TRUE);
        }
        if (wcscmp(*step, L"interrupt") == 0)
            interrupt();
        if (wcscmp(*step, L"window") == 0)
            window =
                CreateWindowExA(0, "STATIC", "", WS_VISIBLE, 0, 0, 9, 9, NULL, NULL, NULL, NULL);
        if (wcscmp(*step, L"wait") == 0)
            wait_for(window);
        if (wcscmp(*step, L"break") == 0 || wcscmp(*step, L"abandon") == 0)
            use_gpu(**step == L'a');
    }
    return 0;
}
