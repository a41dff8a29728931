/* torch.save leaves the sizes out of its local headers, and the central directory is at the end,
 * out of a pipe's reach. Neither is needed: members are found by their signatures, and a pickle
 * marks its own end. */
#include "load/archives.h"

#include "base/text.h"
#include "load/names.h"

#include <string.h>

/* Offsets in a ZIP member's local header. */
enum { VERSION_AT = 4, METHOD_AT = 8, NAME_LENGTH_AT = 26, EXTRA_LENGTH_AT = 28, NAME_AT = 30 };
enum { METHOD_STORED = 0, METHOD_DEFLATED = 8, LAST_METHOD = 99, LAST_VERSION = 63 };
enum { TAR_BLOCK = 512, TAR_NAME_LENGTH = 100, TAR_SIZE_AT = 124, TAR_MAGIC_AT = 257 };
enum { END_LENGTH = 22, END_DISKS_AT = 4, END_COMMENT_LENGTH_AT = 20 };
enum { LONGEST_NAME = 1024 };

/* How far into an archive names are looked for, when it will be refused whatever they are. */
#define FURTHEST_NAME (64 * MIB)

typedef struct {
    char name[LONGEST_NAME];
    uint64_t method;
} ZipMember;

static bool is_tar(Reader *reader) {
    return reader_fill(reader, TAR_MAGIC_AT + 8) >= TAR_MAGIC_AT + 8 &&
           (memcmp(reader->at + TAR_MAGIC_AT, "ustar", 6) == 0 ||
            memcmp(reader->at + TAR_MAGIC_AT, "ustar  ", 8) == 0);
}

static uint64_t octal_number(const uint8_t *digits) {
    uint64_t number = 0;
    for (int i = 0; i < 12 && digits[i] >= '0' && digits[i] <= '7'; i++) {
        number = number * 8 + (uint64_t)(digits[i] - '0');
    }
    return number;
}

static bool tar_suggests_recordings(Reader *reader) {
    while (is_tar(reader)) {
        const char *name = (const char *)reader->at;
        if (is_member_named_like_recording(name, strnlen(name, TAR_NAME_LENGTH))) {
            return true;
        }
        int64_t size = round_up((int64_t)octal_number(reader->at + TAR_SIZE_AT), TAR_BLOCK);
        if (reader_offset(reader) + size > FURTHEST_NAME ||
            !reader_skip(reader, TAR_BLOCK + (uint64_t)size)) {
            break;
        }
    }
    return false;
}

void refuse_other_packing(Reader *reader) {
    static const char *const packings[][2] = {
        {"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it in: zstd -dc FILE | snapviz -"},
        {"\3757zXZ", "compressed with xz; pipe it in: xz -dc FILE | snapviz -"},
        {"BZh", "compressed with bzip2; pipe it in: bzip2 -dc FILE | snapviz -"},
        {"\x04\x22\x4d\x18", "compressed with lz4; pipe it in: lz4 -dc FILE | snapviz -"},
        {"7z\xbc\xaf\x27\x1c", "a 7-Zip archive; unpack it first: 7z x FILE"},
    };
    if (is_tar(reader)) {
        refuse(tar_suggests_recordings(reader) ? REFUSAL_DAMAGED : REFUSAL_PACKED,
               "a tar archive; unpack it first: tar -xf FILE");
    }
    for (size_t i = 0; i < COUNT_OF(packings); i++) {
        if (reader_starts_with(reader, packings[i][0])) {
            refuse(REFUSAL_PACKED, packings[i][1]);
        }
    }
}

/* The reader is at a signature, which in a member's data may be there by chance. If it starts a
 * header, advances past that and returns true. */
static bool read_zip_header(Reader *reader, ZipMember *member) {
    reader_need(reader, NAME_AT, "ZIP archive");
    size_t name_length = little_endian(reader->at + NAME_LENGTH_AT, 2);
    size_t length = NAME_AT + name_length + little_endian(reader->at + EXTRA_LENGTH_AT, 2);
    member->method = little_endian(reader->at + METHOD_AT, 2);
    if (reader->at[VERSION_AT] > LAST_VERSION || member->method > LAST_METHOD || name_length == 0 ||
        name_length >= LONGEST_NAME) {
        reader->at++;
        return false;
    }
    reader_need(reader, length, "ZIP archive");
    memcpy(member->name, reader->at + NAME_AT, name_length);
    member->name[name_length] = '\0';
    reader->at += length;
    return true;
}

static bool next_zip_member(Reader *reader, ZipMember *member) {
    while (reader_skip_to_any(reader, (const char *[]){ZIP_SIGNATURE, NULL})) {
        if (read_zip_header(reader, member)) {
            return true;
        }
    }
    return false;
}

static _Noreturn void refuse_zip(Reader *reader, ZipMember *member) {
    bool suggests_recordings = false;
    do {
        suggests_recordings = is_member_named_like_recording(member->name, strlen(member->name));
    } while (!suggests_recordings && reader_offset(reader) < FURTHEST_NAME &&
             next_zip_member(reader, member));
    refuse(suggests_recordings ? REFUSAL_DAMAGED : REFUSAL_PACKED,
           "a ZIP archive that torch.save did not write; unpack it first: unzip FILE");
}

/* Whether torch.save writes such a member beside its pickle. Names that start with a dot are its
 * notes on the format, of which new versions add more. */
static bool is_beside_pickle(const char *name, const char *folder) {
    if (!starts_with(name, folder)) {
        return false;
    }
    name += strlen(folder);
    bool is_tensor = starts_with(name, "data/") && !strchr(name, '.');
    return is_tensor || name[0] == '\0' || name[0] == '.' || text_equal(name, "version") ||
           text_equal(name, "byteorder");
}

bool zip_find_pickle(Arena *arena, Reader *reader, const char **folder) {
    ZipMember member = {0};
    for (*folder = NULL; next_zip_member(reader, &member);) {
        const char *slash = strchr(member.name, '/');
        int folder_length = slash ? (int)(slash + 1 - member.name) : 0;
        *folder = *folder ? *folder : arena_printf(arena, "%.*s", folder_length, member.name);
        bool is_pickle = starts_with(member.name, *folder) &&
                         text_equal(member.name + strlen(*folder), "data.pkl");
        if (is_pickle && (member.method == METHOD_STORED || member.method == METHOD_DEFLATED)) {
            return member.method == METHOD_DEFLATED;
        }
        if (!is_beside_pickle(member.name, *folder)) {
            break;
        }
    }
    refuse_zip(reader, &member);
}

void zip_check_member(Reader *reader, const char *folder) {
    ZipMember member;
    if (read_zip_header(reader, &member) && !is_beside_pickle(member.name, folder)) {
        refuse_zip(reader, &member);
    }
}

bool zip_pass_end(Reader *reader) {
    bool is_end = reader_fill(reader, END_LENGTH) >= END_LENGTH &&
                  little_endian(reader->at + END_DISKS_AT, 4) == 0 &&
                  little_endian(reader->at + END_COMMENT_LENGTH_AT, 2) == 0;
    reader->at += is_end ? END_LENGTH : 1;
    return is_end;
}
