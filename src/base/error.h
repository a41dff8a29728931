/* Failure.
 *
 * Bad input and exhausted memory can surface at any depth, and the only response is to give up on
 * that input. So fail() unwinds to the nearest attempt() on the same thread, as libpng and Lua do.
 * Nothing leaks, because every allocation, file and thread belongs to an arena (arena.h) that the
 * caller of attempt() frees. */
#ifndef SNAPVIZ_BASE_ERROR_H
#define SNAPVIZ_BASE_ERROR_H

#include "base/compiler.h"

#include <stdbool.h>

/* The values are the program's exit statuses. */
typedef enum {
    STATUS_OK = 0,
    STATUS_RULE_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_BAD_INPUT = 3,
    STATUS_BAD_OUTPUT = 4,
} Status;

/* Why an input was refused. */
typedef enum {
    REFUSAL_DAMAGED,
    REFUSAL_UNRECOGNISED, /* its bytes could be anything */
    REFUSAL_PACKED,       /* so could the contents of this archive or compressed file */
    REFUSAL_UNRELATED,    /* it is a sound file of some other kind */
} Refusal;

typedef struct {
    Status status;
    Refusal refusal;
    char message[1024];
} Error;

/* Runs work(context). Returns false and fills `error` if it called fail(). */
bool attempt(void (*work)(void *context), void *context, Error *error);

_Noreturn void fail(Status status, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void refuse(Refusal refusal, const char *message);
_Noreturn void fail_out_of_memory(void);
/* Appends the system's text for `error_number` to `what`. */
_Noreturn void fail_system(Status status, const char *what, int error_number);
/* Passes on an error that an inner attempt() or another thread caught. */
_Noreturn void fail_again(const Error *error);

#endif
