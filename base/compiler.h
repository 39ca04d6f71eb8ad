/* Everything beyond ISO C that is asked of the compiler. */
#ifndef SB_BASE_COMPILER_H
#define SB_BASE_COMPILER_H

/* To MinGW's GCC, `printf` means Microsoft's formats; the functions that we call take C99's. */
#if defined(__MINGW32__) && !defined(__clang__)
#define SB_PRINTF(at, arguments) __attribute__((format(gnu_printf, at, arguments)))
#else
#define SB_PRINTF(at, arguments) __attribute__((format(printf, at, arguments)))
#endif

#define SB_NOINLINE __attribute__((noinline))
#define SB_ALWAYS_INLINE inline __attribute__((always_inline))
#define SB_AT_LOAD __attribute__((constructor))
#define SB_AT_UNLOAD __attribute__((destructor))
/* The platform's list of exports must name the function too. */
#define SB_EXPORT __attribute__((visibility("default")))

#define SB_TYPEOF __typeof__

/* Of 32 bits. For the first, at least one must be set. */
#define SB_LOWEST_BIT __builtin_ctz
#define SB_BIT_COUNT __builtin_popcount
#define SB_SWAP_BYTES __builtin_bswap32

#endif
