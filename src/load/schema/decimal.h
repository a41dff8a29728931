/* Numbers written in decimal, read exactly and without regard to the locale. */
#ifndef SNAPVIZ_LOAD_SCHEMA_DECIMAL_H
#define SNAPVIZ_LOAD_SCHEMA_DECIMAL_H

#include "load/schema/value.h"

/* Returns false unless the text is digits after an optional minus. Beyond 64 bits the value is
 * VALUE_OPAQUE. */
bool decimal_integer(const char *text, size_t length, Value *value);
/* NaN for anything but a finite number. */
double decimal_float(const char *text, size_t length);

#endif
