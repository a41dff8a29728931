#include "load/schema/decimal.h"

#include "base/text.h"

#include <cJSON.h>

bool decimal_integer(const char *text, size_t length, Value *value) {
    bool negative = length > 0 && text[0] == '-';
    bool fits = true;
    uint64_t magnitude = 0;
    for (size_t i = negative; i < length; i++) {
        if (!is_digit(text[i])) {
            return false;
        }
        uint64_t digit = (uint64_t)(text[i] - '0');
        fits &= magnitude <= (UINT64_MAX - digit) / 10;
        magnitude = magnitude * 10 + digit;
    }
    if (!fits || (negative && magnitude > (uint64_t)INT64_MAX + 1)) {
        *value = make_value(VALUE_OPAQUE, 0);
    } else {
        *value = negative ? make_value(VALUE_INT, (int64_t)-magnitude) : unsigned_value(magnitude);
    }
    return length > (size_t)negative;
}

/* Python's finite floats are valid JSON, and unlike strtod cJSON takes a point in any locale. */
double decimal_float(const char *text, size_t length) {
    char copy[64] = {0};
    if (length == 0 || length >= sizeof copy || !(is_digit(text[0]) || text[0] == '-')) {
        return NAN;
    }
    memcpy(copy, text, length);
    cJSON *number = cJSON_Parse(copy);
    double value = cJSON_IsNumber(number) ? number->valuedouble : NAN;
    cJSON_Delete(number);
    return value;
}
