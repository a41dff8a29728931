#include "load/load.h"

#include "load/bytes/zip.h"
#include "load/finish.h"
#include "load/json/json_document.h"
#include "load/json/json_splitter.h"
#include "load/limits.h"
#include "load/pickle/pickle.h"
#include "load/schema/schema.h"

enum {
    DEFAULT_CHUNK_SIZE = 256 << 10,
    MOST_WRAPPINGS = 8,
    /* In torch.save's form from before ZIP, this many pickles precede the data. */
    LEGACY_SAVE_PREAMBLE = 3,
};

typedef struct {
    Arena *arena;
    LoadOptions options;
    Reader *reader;
    Reader *checksummed;   /* the outermost decompressed stream, if any */
    const char *container; /* names the format when the pickle is inside something */
} Stream;

static void decode_with(Stream *stream, Source *source) {
    stream->reader =
        reader_new(stream->arena, source, stream->options.chunk_size, stream->options.max_input);
}

static bool consume(Reader *reader, const char *prefix) {
    return reader_starts_with(reader, prefix) && reader_skip(reader, strlen(prefix));
}

/* JSON starts with ASCII, so without a byte order mark UTF-16 shows by its zero bytes. */
static bool has_zeros_from(Reader *reader, size_t first) {
    return reader_fill(reader, 4) >= 4 && reader->at[first] == 0 && reader->at[first + 2] == 0 &&
           reader->at[1 - first] >= '\t' && reader->at[1 - first] <= '{';
}

static bool unwrap_text(Stream *stream) {
    Reader *reader = stream->reader;
    if (consume(reader, "\xff\xfe") || has_zeros_from(reader, 1)) {
        decode_with(stream, utf16_source(stream->arena, reader, false));
        return true;
    }
    if (consume(reader, "\xfe\xff") || has_zeros_from(reader, 0)) {
        decode_with(stream, utf16_source(stream->arena, reader, true));
        return true;
    }
    consume(reader, "\xef\xbb\xbf");
    while (reader_fill(reader, 1) > 0 && is_json_space(*reader->at)) {
        reader->at++;
    }
    if (reader_starts_with(reader, "<")) {
        decode_with(stream, page_source(stream->arena, reader));
        stream->container = "pytorch page";
        return true;
    }
    return false;
}

/* Takes off one wrapping, if there is one. */
static bool unwrap(Stream *stream) {
    Reader *reader = stream->reader;
    if (reader_starts_with(reader, "\x1f\x8b")) {
        decode_with(stream, gzip_source(stream->arena, reader));
        stream->checksummed = stream->checksummed ? stream->checksummed : stream->reader;
        return true;
    }
    if (reader_starts_with(reader, "PK\x03\x04")) {
        if (zip_find_pickle(reader)) {
            decode_with(stream, deflate_source(stream->arena, reader));
        }
        stream->container = "torch.save";
        return true;
    }
    return unwrap_text(stream);
}

static bool looks_like_pickle(Reader *reader) {
    /* Before protocol 2 there is no header, only the start of the root value. */
    static const char *const openings[] = {"\x80", "(d", "(l", "}", "]", "ccollections\n", "ccopy"};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (reader_starts_with(reader, openings[i])) {
            return true;
        }
    }
    return false;
}

static _Noreturn void fail_unrecognised(Reader *reader) {
    static const struct {
        const char *opening;
        const char *message;
    } known[] = {
        {"version https://git-lfs", "a Git LFS pointer, not the file itself; run `git lfs pull`"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it in: zstd -dc FILE | snapviz -"},
        {"\xfd"
         "7zXZ",
         "compressed with xz; pipe it in: xz -dc FILE | snapviz -"},
        {"BZh", "compressed with bzip2; pipe it in: bzip2 -dc FILE | snapviz -"},
    };
    if (reader_fill(reader, 1) == 0) {
        refuse(REFUSAL_UNRECOGNISED,
               "the file is empty; was the process killed before it could write?");
    }
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (reader_starts_with(reader, known[i].opening)) {
            refuse(REFUSAL_UNRECOGNISED, known[i].message);
        }
    }
    refuse(REFUSAL_UNRECOGNISED,
           "not a memory snapshot: it is neither a pickle nor JSON; write one with "
           "torch.cuda.memory._dump_snapshot()");
}

static Loaded read_pickle(const Stream *stream, Store *store) {
    static const char legacy_save_magic[] = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    Reader *reader = stream->reader;
    store->snapshot->format = stream->container ? stream->container : "pickle";
    if (reader_sees(reader, legacy_save_magic, 32)) {
        store->snapshot->format = "torch.save";
        for (int i = 0; i < LEGACY_SAVE_PREAMBLE; i++) {
            pickle_read(store, reader, true);
        }
    }
    schema_read_snapshot(store, pickle_read(store, reader, stream->options.plain));
    if (stream->checksummed == reader) {
        reader_skip(reader, UINT64_MAX); /* gzip's checksum comes after the pickle's end */
    }
    return (Loaded){.snapshot = store->snapshot};
}

Loaded load_source(Arena *arena, Source *source, LoadOptions options) {
    options.chunk_size = options.chunk_size ? options.chunk_size : DEFAULT_CHUNK_SIZE;
    options.max_input = options.max_input ? options.max_input : DEFAULT_MAX_INPUT;
    Stream stream = {.arena = arena_new(arena), .options = options};
    decode_with(&stream, source);
    for (int wrappings = 0; unwrap(&stream); wrappings++) {
        if (wrappings == MOST_WRAPPINGS) {
            fail(STATUS_BAD_INPUT, "passes the limit of %d nested wrappings", MOST_WRAPPINGS);
        }
    }
    Reader *reader = stream.reader;
    bool is_json = reader_starts_with(reader, "{") || reader_starts_with(reader, "[");
    if (!is_json && !looks_like_pickle(reader)) {
        fail_unrecognised(reader);
    }
    if (options.read_ahead) {
        feed_read_ahead(reader->feed, stream.arena);
    }
    Store *store = store_new(stream.arena, snapshot_new(arena), reader);
    Loaded loaded =
        is_json ? json_document_read(store, reader, options.plain) : read_pickle(&stream, store);
    if (loaded.snapshot) {
        snapshot_finish(store->snapshot);
    }
    arena_free(stream.arena);
    return loaded;
}

Loaded load_file(Arena *arena, const char *path, LoadOptions options) {
    Arena *file_arena = arena_new(arena);
    OpenFile file = file_source(file_arena, path, options.progress);
    int64_t max_input = options.max_input ? options.max_input : DEFAULT_MAX_INPUT;
    if (file.size > max_input) {
        fail_input_too_large(max_input);
    }
    /* A thread blocked on a pipe could not be stopped, and a small file is not worth one. */
    options.read_ahead &= file.size > DEFAULT_CHUNK_SIZE;
    Loaded loaded = load_source(arena, file.source, options);
    arena_free(file_arena);
    return loaded;
}
