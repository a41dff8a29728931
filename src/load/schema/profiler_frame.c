#include "load/schema/profiler_frame.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

static bool read_python_frame(Symbols *symbols, const char *text, Frame *frame) {
    const char *close = strstr(text, "): ");
    if (!close) {
        return false;
    }
    const char *digits = close;
    while (digits > text && is_digit(digits[-1])) {
        digits--;
    }
    if (digits == close || close - digits > 9 || digits == text || digits[-1] != '(') {
        return false;
    }
    frame->file = symbols_add_string(symbols, text, (size_t)(digits - 1 - text));
    frame->function = symbols_add_string(symbols, close + 3, strlen(close + 3));
    for (; digits < close; digits++) {
        frame->line = frame->line * 10 + (uint32_t)(*digits - '0');
    }
    return true;
}

/* The object's address is dropped too: it would make every call a frame of its own. */
static StringId built_in_name(Symbols *symbols, const char *text) {
    const char *name = strchr(text + strlen("<built-in "), ' ');
    name = name ? name + 1 : text;
    bool is_operator = strstr(name, " of type object") || strstr(name, " of Tensor object") ||
                       starts_with(text, "<built-in function");
    char spelling[256];
    snprintf(spelling, sizeof spelling, "%s%.*s", is_operator ? "aten::" : "",
             (int)strcspn(name, " >"), name);
    return symbols_add_string(symbols, spelling, strlen(spelling));
}

Frame profiler_frame(Symbols *symbols, const char *text) {
    Frame frame = {0};
    if (starts_with(text, "<built-in ")) {
        frame.function = built_in_name(symbols, text);
    } else if (!read_python_frame(symbols, text, &frame)) {
        frame.function = symbols_add_string(symbols, text, strlen(text));
    }
    return frame;
}
