#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Trap {
    jmp_buf resume;
    Error *error;
    struct Trap *outer;
} Trap;

static _Thread_local Trap *innermost;

bool attempt(void (*work)(void *context), void *context, Error *error) {
    Trap trap = {.error = error, .outer = innermost};
    innermost = &trap;
    if (setjmp(trap.resume) != 0) {
        innermost = trap.outer;
        return false;
    }
    work(context);
    innermost = trap.outer;
    return true;
}

void fail_again(const Error *error) {
    if (!innermost) {
        abort(); /* a programming error: every entry point runs inside attempt() */
    }
    *innermost->error = *error;
    longjmp(innermost->resume, 1);
}

void fail(Status status, const char *format, ...) {
    Error error = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    fail_again(&error);
}

void refuse(Refusal refusal, const char *message) {
    Error error = {.status = STATUS_BAD_INPUT, .refusal = refusal};
    snprintf(error.message, sizeof error.message, "%s", message);
    fail_again(&error);
}

void fail_out_of_memory(void) {
    fail(STATUS_BAD_INPUT, "out of memory; allow about 60 bytes for each event, or lower --jobs");
}

void fail_system(Status status, const char *what, int error_number) {
    char reason[128];
    if (strerror_r(error_number, reason, sizeof reason) != 0) {
        snprintf(reason, sizeof reason, "error %d", error_number);
    }
    fail(status, "%s: %s", what, reason);
}
