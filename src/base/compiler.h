/* Optional compiler features. Each has a plain C11 meaning when it is missing. */
#ifndef SNAPVIZ_BASE_COMPILER_H
#define SNAPVIZ_BASE_COMPILER_H

#ifdef __GNUC__
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define NEVER_NULL __attribute__((returns_nonnull))
#else
#define PRINTF_LIKE(format_at, first_at)
#define NEVER_NULL
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
