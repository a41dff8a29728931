#include "load/load.h"

#include "base/text.h"
#include "load/json/json_document.h"
#include "load/json/json_splitter.h"
#include "load/limits.h"
#include "load/names.h"
#include "load/pickle/pickle.h"
#include "load/wrappings.h"

#include <unistd.h>

enum {
    DEFAULT_CHUNK_SIZE = 256 << 10,
    /* In torch.save's form from before ZIP, this many pickles precede the data. */
    LEGACY_SAVE_PREAMBLE = 3,
    /* A pickle has not shown its first key before this byte. */
    FIRST_TELLING_BYTE = 14,
    SNIFF_DISTANCE = 4096,
};

typedef struct {
    Arena *arena;
    Source *source;
    int64_t size; /* of the file; may be UNKNOWN */
    Stream stream;
    Harvest harvest;
    bool is_json;
    bool has_pickle_header;
    bool has_snapshot_words;
    bool has_summary_words;
    Loaded loaded;
} Load;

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

/* At those protocols a tuple or an object starts like ordinary text, so it takes a pickled key. */
static bool looks_like_old_wrapper(Reader *reader) {
    return (reader_starts_with(reader, "(") || reader_starts_with(reader, "c")) &&
           (reader_sees(reader, "Vsegments\n", SNIFF_DISTANCE) ||
            reader_sees(reader, "segmentsq", SNIFF_DISTANCE));
}

static _Noreturn void fail_unrecognised(Reader *reader) {
    if (reader_fill(reader, 1) == 0) {
        refuse(REFUSAL_UNRECOGNISED,
               "the file is empty; was the process killed before it could write?");
    }
    if (reader_starts_with(reader, "version https://git-lfs")) {
        refuse(REFUSAL_UNRECOGNISED, "a Git LFS pointer, not the file itself; run `git lfs pull`");
    }
    refuse(REFUSAL_UNRECOGNISED,
           "not a memory snapshot: it is neither a pickle nor JSON; write one with "
           "torch.cuda.memory._dump_snapshot()");
}

static void read_pickle(Load *load) {
    static const char legacy_save_magic[] = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
    Harvest *harvest = &load->harvest;
    Layer *layer = stream_content(&load->stream);
    harvest_open_document(harvest);
    bool is_legacy_save = reader_sees(layer->reader, legacy_save_magic, 32);
    for (int i = 0; is_legacy_save && i < LEGACY_SAVE_PREAMBLE; i++) {
        harvest->format = "torch.save";
        pickle_read(harvest->store, layer->reader, true);
    }
    harvest_value(harvest, pickle_read(harvest->store, layer->reader, load->stream.options.plain));
    /* The last pickle of that form lists the tensors that follow it. */
    if (is_legacy_save && !is_empty_list(pickle_read(harvest->store, layer->reader, true))) {
        layer->tail = TAIL_TENSORS;
    }
    harvest_close_document(harvest);
}

static void read_pickles(Load *load) {
    const Layer *layer = stream_content(&load->stream);
    do {
        read_pickle(load);
    } while (layer->tail == TAIL_TEXT && json_skip_space(layer->reader) &&
             looks_like_pickle(layer->reader));
}

static void look_for_words(Load *load, const Reader *reader) {
    for (size_t i = 0; snapshot_words[i]; i++) {
        load->has_snapshot_words |= reader_has_at_hand(reader, snapshot_words[i]);
    }
    load->has_summary_words = load->is_json && reader_has_at_hand(reader, "\"peak_event\"");
}

static void open_content(Load *load) {
    Stream *stream = &load->stream;
    stream_unwrap(stream, load->source);
    Reader *reader = stream_content(stream)->reader;
    load->is_json = reader_starts_with(reader, "{") || reader_starts_with(reader, "[");
    load->has_pickle_header = reader_starts_with(reader, "\x80");
    look_for_words(load, reader);
    if (!load->is_json && !looks_like_pickle(reader) && !looks_like_old_wrapper(reader)) {
        fail_unrecognised(reader);
    }
    const char *pickle_format = stream->container ? stream->container : "pickle";
    load->harvest = (Harvest){load->arena, stream->arena, reader,
                              .format = load->is_json ? "json" : pickle_format};
}

static void read_content(void *context) {
    Load *load = context;
    const LoadOptions *options = &load->stream.options;
    open_content(load);
    Reader *reader = load->harvest.reader;
    if (load->size > options->max_input) {
        fail_input_too_large(options->max_input);
    }
    if (options->read_ahead) {
        feed_read_ahead(reader->feed, load->stream.arena);
    }
    if (load->is_json) {
        json_read_documents(&load->harvest, options->plain);
    } else {
        read_pickles(load);
    }
    load->loaded = harvest_finish(&load->harvest);
    stream_finish(&load->stream); /* only now: a checkpoint's tensors are not worth reading */
}

/* Many files start like JSON or like a pickle, and their faults are no damage to a recording. */
static Refusal judge_failure(const Load *load, Refusal refusal) {
    const Reader *reader = load->harvest.reader;
    if (harvest_is_certain(&load->harvest)) {
        return REFUSAL_DAMAGED;
    }
    if (!reader || refusal == REFUSAL_UNRELATED) {
        return refusal;
    }
    bool is_too_early = !load->is_json && reader_offset(reader) < FIRST_TELLING_BYTE;
    bool is_truncated = refusal == REFUSAL_UNRECOGNISED;
    if (load->has_snapshot_words || load->has_summary_words ||
        (is_too_early && is_truncated && load->has_pickle_header)) {
        return REFUSAL_DAMAGED;
    }
    return is_truncated || is_too_early ? REFUSAL_UNRECOGNISED : REFUSAL_UNRELATED;
}

static bool run_load(Load *load, LoadOptions options, Error *error) {
    options.chunk_size = options.chunk_size ? options.chunk_size : DEFAULT_CHUNK_SIZE;
    options.max_input = options.max_input ? options.max_input : DEFAULT_MAX_INPUT;
    load->stream = (Stream){.arena = arena_new(load->arena), .options = options};
    bool succeeded = attempt(read_content, load, error);
    if (!succeeded) {
        error->refusal = judge_failure(load, error->refusal);
    }
    arena_free(load->stream.arena);
    return succeeded;
}

static Loaded load_or_fail(Load *load, LoadOptions options) {
    Error error;
    if (!run_load(load, options, &error)) {
        fail_again(&error);
    }
    return load->loaded;
}

Loaded load_source(Arena *arena, Source *source, LoadOptions options) {
    return load_or_fail(&(Load){arena, source, UNKNOWN}, options);
}

/* `path` without the place of a snapshot in the file, if it has one. */
static const char *file_part(Arena *arena, const char *path) {
    char *file = arena_copy_text(arena, path);
    while (ends_with(file, "]") && access(file, F_OK) != 0 && strchr(file, '[')) {
        *strrchr(file, '[') = '\0';
    }
    return access(file, F_OK) == 0 ? file : path;
}

static void keep_only_place(Loaded *loaded, const char *place) {
    size_t kept = 0;
    for (size_t i = 0; i < loaded->snapshots.count; i++) {
        Snapshot *snapshot = loaded->snapshots.items[i];
        if (starts_with(snapshot->path, place)) {
            loaded->snapshots.items[kept++] = snapshot;
        } else {
            arena_free(snapshot->arena);
        }
    }
    if (kept == 0) {
        fail(STATUS_BAD_INPUT, "the file has no snapshot at %s; `snapviz summary` names them",
             place);
    }
    loaded->snapshots.count = kept;
    loaded->summaries.count = 0;
}

Loaded load_file(Arena *arena, const char *path, LoadOptions options) {
    Arena *file_arena = arena_new(arena);
    const char *file_path = file_part(file_arena, path);
    OpenFile file = file_source(file_arena, file_path, options.progress);
    /* A thread blocked on a pipe could not be stopped, and a small file is not worth one. */
    options.read_ahead &= file.size > DEFAULT_CHUNK_SIZE;
    Loaded loaded = load_or_fail(&(Load){arena, file.source, file.size}, options);
    if (!text_equal(file_path, path)) {
        keep_only_place(&loaded, path + strlen(file_path));
    }
    for (size_t i = 0; i < loaded.snapshots.count; i++) {
        Snapshot *snapshot = loaded.snapshots.items[i];
        bool needs_name = text_equal(file_path, "-") && *snapshot->path;
        snapshot->path = arena_printf(snapshot->arena, "%s%s",
                                      needs_name ? "standard input" : file_path, snapshot->path);
    }
    arena_free(file_arena);
    return loaded;
}

typedef struct {
    const char *path;
    Arena *arena;
    Content content;
} Probe;

static bool is_damaged_recording(const Load *load, const Error *error, const char *path) {
    if (!load->harvest.reader) { /* an archive, or some other content that cannot be got at */
        return error->refusal == REFUSAL_DAMAGED ||
               (error->refusal == REFUSAL_PACKED && is_named_like_recording(path));
    }
    return error->refusal == REFUSAL_DAMAGED && !load->has_summary_words;
}

static void probe_file(void *context) {
    Probe *probe = context;
    probe->arena = arena_new(NULL);
    OpenFile file = file_source(probe->arena, probe->path, NULL);
    Load load = {probe->arena, file.source, UNKNOWN};
    Error error;
    if (!run_load(&load, (LoadOptions){0}, &error)) {
        probe->content =
            is_damaged_recording(&load, &error, probe->path) ? CONTENT_RECORDING : CONTENT_OTHER;
        return;
    }
    for (size_t i = 0; i < load.loaded.snapshots.count && !load.loaded.is_doubtful; i++) {
        bool has_amounts = load.loaded.snapshots.items[i]->origin == ORIGIN_PROFILE_TIMELINE;
        probe->content = has_amounts && i == 0 ? CONTENT_AMOUNTS : CONTENT_RECORDING;
    }
}

Content load_probe(const char *path) {
    Probe probe = {.path = path};
    Error error;
    attempt(probe_file, &probe, &error);
    arena_free(probe.arena);
    return probe.content;
}
