/* printf's conversions, with every piece of text escaped and no regard for the locale. */
#include "render/write/out.h"

#include "base/numbers.h"
#include "base/text.h"
#include "base/units.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { NO_PRECISION = -1, DEFAULT_DECIMALS = 6, MOST_DECIMALS = 9 };

typedef struct {
    bool pads_right;
    bool pads_with_zeros;
    bool shows_plus;
    int width;
    int precision;
    char length; /* 'l', 'L' for "ll", 'z', or 0 */
    char letter;
} Conversion;

static int read_count(const char **at, va_list *arguments) {
    if (**at == '*') {
        ++*at;
        return va_arg(*arguments, int);
    }
    int count = 0;
    for (; is_digit(**at); ++*at) {
        count = count * 10 + (**at - '0');
    }
    return count;
}

/* `at` is just past the percent sign, and ends up past the letter. */
static Conversion read_conversion(const char **at, va_list *arguments) {
    Conversion conversion = {.precision = NO_PRECISION};
    for (; **at == '-' || **at == '0' || **at == '+'; ++*at) {
        conversion.pads_right |= **at == '-';
        conversion.pads_with_zeros |= **at == '0';
        conversion.shows_plus |= **at == '+';
    }
    int width = read_count(at, arguments);
    conversion.pads_right |= width < 0;
    conversion.width = abs(width);
    if (**at == '.') {
        ++*at;
        conversion.precision = (int)max_i64(read_count(at, arguments), NO_PRECISION);
    }
    for (; **at == 'l' || **at == 'z'; ++*at) {
        conversion.length = conversion.length ? 'L' : **at;
    }
    conversion.letter = *(*at)++;
    return conversion;
}

static size_t padding_for(const Conversion *conversion, size_t length) {
    return (size_t)conversion->width > length ? (size_t)conversion->width - length : 0;
}

static void write_text(Out *out, const Conversion *conversion, const char *text) {
    Arena *scratch = NULL;
    if (conversion->precision != NO_PRECISION) {
        scratch = arena_new(out->arena);
        text = arena_printf(scratch, "%.*s", conversion->precision, text);
    }
    size_t padding = conversion->width > 0 ? padding_for(conversion, utf8_count(text)) : 0;
    out_spaces(out, conversion->pads_right ? 0 : padding);
    out_text(out, text);
    out_spaces(out, conversion->pads_right ? padding : 0);
    arena_free(scratch);
}

static void write_number(Out *out, const Conversion *conversion, bool is_negative,
                         const char *digits) {
    const char *sign = is_negative ? "-" : conversion->shows_plus ? "+" : "";
    size_t padding = padding_for(conversion, strlen(sign) + strlen(digits));
    bool has_zeros = conversion->pads_with_zeros && !conversion->pads_right;
    out_spaces(out, conversion->pads_right || has_zeros ? 0 : padding);
    out_raw(out, sign);
    for (size_t i = 0; has_zeros && i < padding; i++) {
        out_raw(out, "0");
    }
    out_raw(out, digits);
    out_spaces(out, conversion->pads_right ? padding : 0);
}

static void write_integer(Out *out, const Conversion *conversion, bool is_negative,
                          uint64_t magnitude) {
    unsigned base = conversion->letter == 'x' ? 16 : 10;
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    do {
        *--first = "0123456789abcdef"[magnitude % base];
        magnitude /= base;
    } while (magnitude > 0);
    write_number(out, conversion, is_negative, first);
}

/* NOLINTBEGIN(bugprone-branch-clone): the types differ, though their sizes may not */
static int64_t signed_argument(char length, va_list *arguments) {
    switch (length) {
    case 'l':
        return va_arg(*arguments, long);
    case 'L':
        return va_arg(*arguments, long long);
    case 'z':
        return va_arg(*arguments, ptrdiff_t);
    default:
        return va_arg(*arguments, int);
    }
}

static uint64_t unsigned_argument(char length, va_list *arguments) {
    switch (length) {
    case 'l':
        return va_arg(*arguments, unsigned long);
    case 'L':
        return va_arg(*arguments, unsigned long long);
    case 'z':
        return va_arg(*arguments, size_t);
    default:
        return va_arg(*arguments, unsigned);
    }
}
/* NOLINTEND(bugprone-branch-clone) */

static void write_real(Out *out, const Conversion *conversion, double value) {
    int decimals = conversion->precision == NO_PRECISION ? DEFAULT_DECIMALS : conversion->precision;
    ShortText number =
        conversion->letter == 'g' ? decimal_text(value, 1) : fixed_text(value, decimals);
    bool is_negative = number.text[0] == '-';
    write_number(out, conversion, is_negative, number.text + is_negative);
}

static bool is_supported(const Conversion *conversion) {
    if (conversion->precision == NO_PRECISION) {
        return conversion->letter != '\0' && strchr("scduxfg%", conversion->letter);
    }
    return conversion->letter == 's' ||
           (conversion->letter == 'f' && conversion->precision <= MOST_DECIMALS);
}

static void convert(Out *out, const Conversion *conversion, va_list *arguments) {
    char letter = conversion->letter;
    if (letter == 's') {
        write_text(out, conversion, va_arg(*arguments, const char *));
    } else if (letter == 'c') {
        write_text(out, conversion, (char[]){(char)va_arg(*arguments, int), '\0'});
    } else if (letter == 'd') {
        int64_t value = signed_argument(conversion->length, arguments);
        write_integer(out, conversion, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value);
    } else if (letter == 'u' || letter == 'x') {
        write_integer(out, conversion, false, unsigned_argument(conversion->length, arguments));
    } else if (letter == 'f' || letter == 'g') {
        write_real(out, conversion, va_arg(*arguments, double));
    } else {
        out_raw(out, "%");
    }
}

void out_format(Out *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *percent; (percent = strchr(format, '%')) != NULL;) {
        out_bytes(out, format, (size_t)(percent - format));
        format = percent + 1;
        Conversion conversion = read_conversion(&format, &arguments);
        if (!is_supported(&conversion)) {
            abort(); /* a programming error, and every later argument would be misread */
        }
        convert(out, &conversion, &arguments);
    }
    va_end(arguments);
    out_raw(out, format);
}
