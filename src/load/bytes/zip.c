/* torch.save leaves the sizes out of its local headers, and the central directory is at the end,
 * out of a pipe's reach. Neither is needed: a pickle marks its own end. */
#include "load/bytes/zip.h"

#include <string.h>

/* Offsets in a local header, after its four-byte signature. */
enum { METHOD_AT = 4, NAME_LENGTH_AT = 22, EXTRA_LENGTH_AT = 24, NAME_AT = 26 };
enum { METHOD_STORED = 0, METHOD_DEFLATED = 8 };

static bool is_pickle_name(const uint8_t *name, size_t length) {
    static const char ending[] = "data.pkl";
    size_t ending_length = sizeof ending - 1;
    return length >= ending_length &&
           memcmp(name + length - ending_length, ending, ending_length) == 0;
}

bool zip_find_pickle(Reader *reader) {
    while (reader_skip_past(reader, "PK\x03\x04")) {
        reader_need(reader, NAME_AT, "ZIP archive");
        uint64_t method = little_endian(reader->at + METHOD_AT, 2);
        size_t name_length = little_endian(reader->at + NAME_LENGTH_AT, 2);
        size_t header_length =
            NAME_AT + name_length + little_endian(reader->at + EXTRA_LENGTH_AT, 2);
        reader_need(reader, header_length, "ZIP archive");
        bool found = is_pickle_name(reader->at + NAME_AT, name_length);
        reader->at += header_length;
        if (found && (method == METHOD_STORED || method == METHOD_DEFLATED)) {
            return method == METHOD_DEFLATED;
        }
    }
    refuse(REFUSAL_UNRELATED,
           "a ZIP archive with no data.pkl that torch.save wrote; unpack it first");
}
