/* Everything beyond ISO C that is asked of the compiler: GCC, Clang, or MSVC from 19.39 on. */
#ifndef SB_BASE_COMPILER_H
#define SB_BASE_COMPILER_H

#include <stddef.h>
#include <stdint.h>

#ifndef _MSC_VER

/* To MinGW's GCC, `printf` means Microsoft's formats; the functions that we call take C99's. */
#if defined(__MINGW32__) && !defined(__clang__)
#define SB_PRINTF(at, arguments) __attribute__((format(gnu_printf, at, arguments)))
#else
#define SB_PRINTF(at, arguments) __attribute__((format(printf, at, arguments)))
#endif

#define SB_NOINLINE __attribute__((noinline))
#define SB_ALWAYS_INLINE inline __attribute__((always_inline))
/* The body of the function follows. */
#define SB_AT_LOAD(name) __attribute__((constructor)) static void name(void)
#define SB_AT_UNLOAD(name) __attribute__((destructor)) static void name(void)
/* The platform's list of exports must name the function too. */
#define SB_EXPORT __attribute__((visibility("default")))

typedef max_align_t sb_max_align;

/* Of 32 bits. For the first, at least one must be set. */
#define SB_LOWEST_BIT __builtin_ctz
#define SB_BIT_COUNT __builtin_popcount
#define SB_SWAP_BYTES __builtin_bswap32

#else

#include <stdlib.h>

#define SB_PRINTF(at, arguments)
#define SB_NOINLINE __declspec(noinline)
#define SB_ALWAYS_INLINE __forceinline
/* The C library calls each pointer in this section, which only its name keeps from the linker. */
#pragma section(".CRT$XCU", read)
#define SB_AT_LOAD(name)                                                                           \
    static void name(void);                                                                        \
    __pragma(comment(linker, "/include:sb_" #name "_entry")) __declspec(                           \
        allocate(".CRT$XCU")) void (*const sb_##name##_entry)(void) = name;                        \
    static void name(void)
#define SB_AT_UNLOAD(name)                                                                         \
    static void name(void);                                                                        \
    SB_AT_LOAD(plan_##name)                                                                        \
    {                                                                                              \
        (void)atexit(name);                                                                        \
    }                                                                                              \
    static void name(void)
#define SB_EXPORT

/* Otherwise utlist and uthash take every node for a char pointer. */
#define LDECLTYPE(value) __typeof__(value)
#define DECLTYPE(value) (__typeof__(value))

typedef double sb_max_align;

static inline int SB_BIT_COUNT(uint32_t bits)
{
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}
static inline int SB_LOWEST_BIT(uint32_t bits)
{
    return SB_BIT_COUNT(~bits & (bits - 1));
}
#define SB_SWAP_BYTES _byteswap_ulong

#endif

#define SB_TYPEOF __typeof__

#endif
