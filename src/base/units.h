/* Numbers as people read and type them. None of this depends on the locale.
 *
 * Results are returned by value, so `size_text(n).text` can be passed straight to a function. The
 * pointer must not be kept beyond that statement. */
#ifndef SNAPVIZ_BASE_UNITS_H
#define SNAPVIZ_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char text[48];
} ShortText;

/* "21.7 GiB"; UNKNOWN gives "not recorded". */
ShortText size_text(int64_t bytes);
/* The least size from `bytes` up that size_text() prints without rounding, so that parse_size()
 * gives it back. */
int64_t size_rounded_up(int64_t bytes);
/* A round size for an axis, with no padding zeros: "0", "512 MiB", "1.5 GiB". */
ShortText tick_size_text(int64_t bytes);
/* "+1.50 MiB", "-512 B" or "0 B". */
ShortText change_text(int64_t bytes);
/* "19,464" */
ShortText count_text(int64_t count);
/* "1 block", "2,048 blocks" */
ShortText counted(int64_t count, const char *noun);
/* "34%", "2.5%" or "<0.1%". */
ShortText percent_text(int64_t part, int64_t whole);
/* `value` with at most `decimals` digits after the point and no trailing zeros. */
ShortText decimal_text(double value, int decimals);
/* The same with exactly that many digits, up to 9. */
ShortText fixed_text(double value, int decimals);
/* "250 µs", "1.25 ms" or "3 s". */
ShortText duration_text(int64_t microseconds);

/* Takes "40GiB" and "40G" (binary), "40GB" (decimal), "1.5g" or plain bytes. */
bool parse_size(const char *text, int64_t *bytes);
/* Takes "5%" or "2.5%". */
bool parse_percent(const char *text, double *percent);
/* Takes "0.5" or "2", and no sign. */
bool parse_decimal(const char *text, double *value);
bool parse_integer(const char *text, int64_t *value);

#endif
