#include "load/wrappings.h"

#include "load/archives.h"
#include "load/json/json_splitter.h"

#include <inttypes.h>

/* The last is "segments" with the length that a pickle puts before it. */
#define SNAPSHOT_WORDS "device_traces", "segment_type", "active_allocated", "\010segments"

enum { NEARBY = 4096 };

const char *const snapshot_words[] = {SNAPSHOT_WORDS, NULL};

static void decode_with(Stream *stream, Source *source) {
    if (stream->count == COUNT_OF(stream->layers)) {
        fail(STATUS_BAD_INPUT, "passes the limit of %d nested wrappings", MOST_WRAPPINGS);
    }
    const LoadOptions *options = &stream->options;
    stream->layers[stream->count].reader =
        reader_new(stream->arena, source, options->chunk_size, options->max_input);
    stream->count++;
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
    Reader *reader = stream_content(stream)->reader;
    if (consume(reader, "\xff\xfe") || has_zeros_from(reader, 1)) {
        decode_with(stream, utf16_source(stream->arena, reader, false));
        return true;
    }
    if (consume(reader, "\xfe\xff") || has_zeros_from(reader, 0)) {
        decode_with(stream, utf16_source(stream->arena, reader, true));
        return true;
    }
    consume(reader, "\xef\xbb\xbf");
    json_skip_space(reader);
    if (reader_starts_with(reader, "<")) {
        decode_with(stream, page_source(stream->arena, reader));
        stream->container = "pytorch page";
        return true;
    }
    return false;
}

/* It starts with the length of a JSON header, whose low bytes can look like any other format. */
static bool is_safetensors(Reader *reader) {
    return reader_fill(reader, 10) >= 10 && memcmp(reader->at + 4, "\0\0\0\0{\"", 6) == 0;
}

/* Takes off one wrapping, if there is one. */
static bool unwrap(Stream *stream) {
    Layer *layer = stream_content(stream);
    Reader *reader = layer->reader;
    if (is_safetensors(reader)) {
        refuse(REFUSAL_UNRELATED, "not a memory snapshot, but weights in the safetensors format");
    }
    if (reader_starts_with(reader, "\x1f\x8b")) {
        decode_with(stream, gzip_source(stream->arena, reader));
        return true;
    }
    if (reader_starts_with(reader, ZIP_SIGNATURE)) {
        layer->tail = TAIL_ZIP;
        if (zip_find_pickle(stream->arena, reader, &layer->zip_folder)) {
            decode_with(stream, deflate_source(stream->arena, reader));
        }
        stream->container = "torch.save";
        return false;
    }
    refuse_other_packing(reader);
    return unwrap_text(stream);
}

void stream_unwrap(Stream *stream, Source *source) {
    decode_with(stream, source);
    while (unwrap(stream)) {
    }
}

static _Noreturn void fail_appended(const Reader *reader) {
    fail(STATUS_BAD_INPUT,
         "more data follows the snapshot, near byte %" PRId64
         ", in a form that cannot be appended; save each snapshot in a file of its own",
         reader_offset(reader));
}

/* Zeros may pad the content, but among text they mean UTF-16. Compressed data soon has a control
 * character, and any other form of a snapshot one of its words. */
static void finish_text(Reader *reader) {
    static const char *const signs[] = {SNAPSHOT_WORDS, "\"base64\"", "\001", "\002",
                                        "\003",         "\004",       "\037", NULL};
    while (reader_fill(reader, 1) > 0 && *reader->at == 0) {
        reader->at++;
    }
    size_t nearby = min_size(reader_fill(reader, NEARBY), NEARBY);
    if (memchr(reader->at, 0, nearby) || reader_skip_to_any(reader, signs)) {
        fail_appended(reader);
    }
}

static void finish_zip(const Layer *layer) {
    while (reader_skip_to_any(layer->reader, (const char *[]){ZIP_SIGNATURE, ZIP_END, NULL})) {
        if (reader_starts_with(layer->reader, ZIP_SIGNATURE)) {
            zip_check_member(layer->reader, layer->zip_folder);
        } else if (zip_pass_end(layer->reader)) {
            finish_text(layer->reader);
        }
    }
}

/* From the inside out, so that a thread which reads ahead is done with the outer layers. */
void stream_finish(Stream *stream) {
    for (size_t i = stream->count; i-- > 0;) {
        const Layer *layer = &stream->layers[i];
        if (layer->tail == TAIL_TEXT) {
            finish_text(layer->reader);
        } else if (layer->tail == TAIL_ZIP) {
            finish_zip(layer);
        } else if (reader_skip_to_any(layer->reader, snapshot_words)) {
            fail_appended(layer->reader);
        }
    }
}
