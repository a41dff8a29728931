#include "load/pickle/pickle_text.h"

#include "base/text.h"
#include "load/limits.h"
#include "load/schema/decimal.h"

typedef struct {
    const char *text; /* valid until the reader moves on */
    size_t length;
} Line;

static Line take_line(Machine *machine) {
    Reader *reader = machine->reader;
    for (size_t searched = 0;;) {
        size_t available = reader_fill(reader, min_size(searched * 2, MAX_RECORD_SIZE) + 1);
        if (available <= searched) {
            reader_fail_truncated(reader, "pickle");
        }
        const uint8_t *end = memchr(reader->at + searched, '\n', available - searched);
        searched = end ? (size_t)(end - reader->at) : available;
        if (searched > MAX_RECORD_SIZE) {
            fail_too_long("a string", reader_offset(reader));
        }
        if (end) {
            Line line = {(const char *)reader->at, searched};
            reader->at = end + 1;
            return line;
        }
    }
}

void pickle_skip_line(Machine *machine) {
    take_line(machine);
}

Value pickle_text_integer(Machine *machine) {
    Line line = take_line(machine);
    if (line.length == 2 && line.text[0] == '0' && (line.text[1] == '0' || line.text[1] == '1')) {
        return make_value(VALUE_BOOL, line.text[1] - '0');
    }
    if (line.length > 0 && line.text[line.length - 1] == 'L') {
        line.length--;
    }
    Value value;
    if (!decimal_integer(line.text, line.length, &value)) {
        machine_fail(machine, "an integer is not made of digits");
    }
    return value;
}

Value pickle_text_float(Machine *machine) {
    Line line = take_line(machine);
    return float_value(decimal_float(line.text, line.length));
}

/* The text is Latin-1 with \uXXXX and \UXXXXXXXX escapes. */
Value pickle_text_unicode(Machine *machine) {
    Line line = take_line(machine);
    CharVec *text = &machine->store->text;
    text->count = 0;
    for (size_t i = 0; i < line.length; i++) {
        uint32_t character = (unsigned char)line.text[i];
        bool is_escape =
            character == '\\' && i + 1 < line.length && (line.text[i + 1] | 0x20) == 'u';
        size_t digits = is_escape && line.text[i + 1] == 'u' ? 4 : 8;
        uint32_t escaped = 0;
        if (is_escape && i + 1 + digits < line.length &&
            parse_hex(line.text + i + 2, digits, &escaped)) {
            character = escaped;
            i += 1 + digits;
        }
        utf8_append(machine->store->arena, text, character);
    }
    return store_string(machine->store, text->items, text->count);
}

Value pickle_text_string(Machine *machine) {
    Line line = take_line(machine);
    if (line.length < 2 || line.text[0] != line.text[line.length - 1]) {
        machine_fail(machine, "a string lacks its quotes");
    }
    return store_string(machine->store, line.text + 1, line.length - 2);
}
