#include "base/units.h"

#include "base/numbers.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int64_t power_of_ten(int exponent) {
    int64_t power = 1;
    while (exponent-- > 0) {
        power *= 10;
    }
    return power;
}

ShortText fixed_text(double value, int decimals) {
    int64_t scale = power_of_ten(decimals);
    int64_t scaled = llround(fmin(fabs(value) * (double)scale, 9e18));
    const char *sign = value < 0 && scaled != 0 ? "-" : "";
    ShortText result;
    if (decimals == 0) {
        snprintf(result.text, sizeof result.text, "%s%" PRId64, sign, scaled);
    } else {
        snprintf(result.text, sizeof result.text, "%s%" PRId64 ".%0*d", sign, scaled / scale,
                 decimals % 10, (int)(scaled % scale));
    }
    return result;
}

static ShortText joined(const char *first, const char *second, const char *third) {
    ShortText result;
    snprintf(result.text, sizeof result.text, "%.26s%.2s%.18s", first, second, third);
    return result;
}

ShortText decimal_text(double value, int decimals) {
    ShortText result = fixed_text(value, decimals);
    if (decimals > 0) {
        char *last = result.text + strlen(result.text) - 1;
        while (*last == '0') {
            *last-- = '\0';
        }
        if (*last == '.') {
            *last = '\0';
        }
    }
    return result;
}

/* Scales a number of bytes to its unit, and returns the unit. */
static const char *binary_unit(double *value) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; fabs(*value) >= 1023.5; unit++) {
        *value /= 1024;
    }
    return units[unit];
}

ShortText size_text(int64_t bytes) {
    if (bytes == UNKNOWN) {
        return (ShortText){"not recorded"};
    }
    double value = (double)bytes;
    const char *unit = binary_unit(&value);
    int decimals = llabs(bytes) < KIB ? 0 : (fabs(value) < 9.995) + (fabs(value) < 99.95);
    return joined(fixed_text(value, decimals).text, " ", unit);
}

int64_t size_rounded_up(int64_t bytes) {
    /* No digit that is printed is worth less than a thousandth of the size, so none is skipped. */
    int64_t stride = bytes / 2000 + 1;
    int64_t printed = bytes;
    for (int64_t larger = bytes; parse_size(size_text(larger).text, &printed) && printed < bytes;) {
        larger += stride;
    }
    return printed;
}

ShortText tick_size_text(int64_t bytes) {
    double value = (double)bytes;
    const char *unit = binary_unit(&value);
    return bytes == 0 ? (ShortText){"0"} : joined(decimal_text(value, 3).text, " ", unit);
}

ShortText change_text(int64_t bytes) {
    return joined(bytes > 0 ? "+" : "", "", size_text(bytes).text);
}

ShortText count_text(int64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    ShortText result = {{0}};
    char *next = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && is_digit(digits[i - 1]) && (length - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return result;
}

ShortText counted(int64_t count, const char *noun) {
    return joined(count_text(count).text, " ", joined(noun, count == 1 ? "" : "s", "").text);
}

ShortText percent_text(int64_t part, int64_t whole) {
    double percent = whole == 0 ? 0 : 100 * (double)part / (double)whole;
    if (percent > 0 && percent < 0.05) {
        return (ShortText){"<0.1%"};
    }
    return joined(decimal_text(percent, fabs(percent) < 9.95).text, "%", "");
}

ShortText duration_text(int64_t microseconds) {
    if (microseconds < 1000) {
        return joined(count_text(microseconds).text, " ", "µs");
    }
    if (microseconds < 1000000) {
        return joined(decimal_text((double)microseconds / 1e3, 3).text, " ", "ms");
    }
    return joined(decimal_text((double)microseconds / 1e6, 3).text, " ", "s");
}

/* A number such as 12.5, kept as integers so that whole sizes stay exact. */
typedef struct {
    int64_t whole;
    int64_t fraction;
    int64_t fraction_scale;
} Decimal;

static bool read_decimal(const char **at, Decimal *number) {
    *number = (Decimal){.fraction_scale = 1};
    bool any_digit = false;
    for (; is_digit(**at); (*at)++, any_digit = true) {
        if (number->whole > (INT64_MAX - 9) / 10) {
            return false;
        }
        number->whole = number->whole * 10 + (**at - '0');
    }
    if (**at != '.') {
        return any_digit;
    }
    for ((*at)++; is_digit(**at); (*at)++, any_digit = true) {
        if (number->fraction_scale < power_of_ten(15)) {
            number->fraction = number->fraction * 10 + (**at - '0');
            number->fraction_scale *= 10;
        }
    }
    return any_digit;
}

/* Zero when `suffix` is no unit. */
static int64_t unit_size(const char *suffix) {
    static const char prefixes[] = "kmgtp";
    if (*suffix == '\0' || strcasecmp(suffix, "b") == 0) {
        return 1;
    }
    const char *prefix = strchr(prefixes, *suffix | 0x20);
    if (!prefix) {
        return 0;
    }
    int power = (int)(prefix - prefixes) + 1;
    const char *rest = suffix + 1;
    if (strcasecmp(rest, "b") == 0) {
        return power_of_ten(3 * power);
    }
    bool binary = *rest == '\0' || strcasecmp(rest, "ib") == 0 || strcasecmp(rest, "i") == 0;
    return binary ? (int64_t)1 << (10 * power) : 0;
}

bool parse_size(const char *text, int64_t *bytes) {
    Decimal number;
    if (!read_decimal(&text, &number)) {
        return false;
    }
    int64_t unit = unit_size(text + strspn(text, " "));
    if (unit == 0 || number.whole >= INT64_MAX / unit || (unit == 1 && number.fraction != 0)) {
        return false;
    }
    double fraction = (double)number.fraction * (double)unit / (double)number.fraction_scale;
    *bytes = number.whole * unit + (int64_t)fraction;
    return true;
}

static bool parse_with_suffix(const char *text, const char *suffix, double *value) {
    Decimal number;
    if (!read_decimal(&text, &number) || !text_equal(text, suffix)) {
        return false;
    }
    *value = (double)number.whole + (double)number.fraction / (double)number.fraction_scale;
    return true;
}

bool parse_percent(const char *text, double *percent) {
    return parse_with_suffix(text, "%", percent);
}

bool parse_decimal(const char *text, double *value) {
    return parse_with_suffix(text, "", value);
}

bool parse_integer(const char *text, int64_t *value) {
    bool negative = *text == '-';
    text += negative;
    Decimal number;
    if (strchr(text, '.') || !read_decimal(&text, &number) || *text != '\0') {
        return false;
    }
    *value = negative ? -number.whole : number.whole;
    return true;
}
