#include "cli/source/sources.h"

#include "base/parallel.h"
#include "cli/source/python_file.h"
#include "cli/source/source_folder.h"
#include "model/summary_fields.h"

struct Sources {
    const SourceFolder *folder;
    pthread_mutex_t *lock;
    SourceLines all; /* guarded by the lock, and so is its arena */
};

/* The lines of one input. Each file is read once. */
typedef struct {
    Sources *sources;
    Arena *scratch;
    Interner paths;
    VEC(const PythonFile *) files; /* by path; NULL where no file matches */
    SourceLines *lines;
} Lookup;

Sources *sources_open(Arena *arena, const char *folder) {
    if (!folder) {
        return NULL;
    }
    Sources *sources = NEW(arena, Sources);
    *sources = (Sources){source_folder_open(arena, folder), lock_new(arena),
                         .all = {.names = {.arena = arena_new(arena)}}};
    return sources;
}

static Lookup lookup_begin(Sources *sources, Arena *arena) {
    SourceLines *lines = NEW(arena, SourceLines);
    lines->names.arena = arena;
    Arena *scratch = arena_new(arena);
    return (Lookup){sources, scratch, .paths = {.arena = scratch}, .lines = lines};
}

static void look_up(Lookup *lookup, Site site) {
    uint32_t id = intern_text(&lookup->paths, site.file);
    if (id == lookup->files.count) {
        const char *text = source_folder_read(lookup->scratch, lookup->sources->folder, site.file);
        VEC_PUSH(lookup->scratch, &lookup->files,
                 text ? python_file_parse(lookup->scratch, text) : NULL);
    }
    const PythonFile *file = lookup->files.items[id];
    source_lines_add(lookup->lines, site.text,
                     file ? python_line(lookup->scratch, file, site.line, site.function) : NULL);
}

static void share_lines(void *context) {
    const Lookup *lookup = context;
    const SourceLines *own = lookup->lines;
    for (uint32_t id = 0; id < own->lines.count; id++) {
        source_lines_add(&lookup->sources->all, interned_bytes(&own->names, id),
                         own->lines.items[id]);
    }
}

static const SourceLines *lookup_finish(Lookup *lookup) {
    with_lock(lookup->sources->lock, share_lines, lookup);
    arena_free(lookup->scratch);
    return lookup->lines;
}

const SourceLines *sources_add_study(Sources *sources, Arena *arena, const Study *study) {
    if (!sources) {
        return NULL;
    }
    const Symbols *symbols = &study->snapshot->symbols;
    Lookup lookup = lookup_begin(sources, arena);
    for (FrameId id = 0; id < interner_count(&symbols->frames); id++) {
        const FrameInfo *info = &study->attribution->frames[id];
        const Frame *frame = frame_of(symbols, id);
        if (is_python_role(info->role)) {
            look_up(&lookup, (Site){.text = label_text(study->attribution, info->label),
                                    .file = string_of(symbols, frame->file),
                                    .function = string_of(symbols, frame->function),
                                    .line = frame->line});
        }
    }
    return lookup_finish(&lookup);
}

static void look_up_record(Lookup *lookup, const Shape *shape, const char *record) {
    for (size_t i = 0; i < shape->field_count; i++) {
        const Field *field = &shape->fields[i];
        const void *place = record + field->offset;
        const Site *site = place;
        if (field->kind == FIELD_SITE && site->text && site->file && site->function) {
            look_up(lookup, *site);
        } else if (field->kind == FIELD_RECORD) {
            look_up_record(lookup, field->shape, place);
        } else if (field->kind == FIELD_LIST) {
            AnyVec list = any_vec_get(place);
            for (size_t item = 0; item < list.count; item++) {
                look_up_record(lookup, field->shape, list.items + item * field->shape->size);
            }
        }
    }
}

void sources_add_summary(Sources *sources, Arena *arena, const InputSummary *summary) {
    if (sources) {
        Lookup lookup = lookup_begin(sources, arena);
        look_up_record(&lookup, &input_summary_shape, (const char *)summary);
        lookup_finish(&lookup);
    }
}

const SourceLines *sources_found(const Sources *sources) {
    return sources ? &sources->all : NULL;
}

const char *sources_warning(const Sources *sources) {
    for (size_t i = 0; sources && i < sources->all.lines.count; i++) {
        if (sources->all.lines.items[i]) {
            return NULL;
        }
    }
    return sources ? "--source has no file that matches a recorded path and function" : NULL;
}
