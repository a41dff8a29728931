/* Takes the wrappings off a stream: gzip, torch.save's ZIP, UTF-16 and PyTorch's pages. Afterwards
 * it makes sure that nothing which could be a recording follows inside any of them. */
#ifndef SNAPVIZ_LOAD_WRAPPINGS_H
#define SNAPVIZ_LOAD_WRAPPINGS_H

#include "load/bytes/reader.h"
#include "load/load.h"

enum { MOST_WRAPPINGS = 8 };

/* What may come after the content of a layer. */
typedef enum {
    TAIL_TEXT,    /* padding, the rest of a page, or what a program printed after its snapshot */
    TAIL_ZIP,     /* the rest of a torch.save archive */
    TAIL_TENSORS, /* raw bytes, in torch.save's form from before ZIP */
} Tail;

typedef struct {
    Reader *reader;
    Tail tail;
    const char *zip_folder; /* NULL unless it is a torch.save archive */
} Layer;

typedef struct {
    Arena *arena;
    LoadOptions options;
    Layer layers[MOST_WRAPPINGS + 1]; /* from the outside in */
    size_t count;
    const char *container; /* names the format when the pickle is inside something */
} Stream;

/* The stream has its arena and options, and is otherwise zero. */
void stream_unwrap(Stream *stream, Source *source);
/* Reads every layer to its end. */
void stream_finish(Stream *stream);

static inline Layer *stream_content(Stream *stream) {
    return &stream->layers[stream->count - 1];
}

/* Words that a snapshot has near its start in any form, and other files hardly ever. They end with
 * NULL. */
extern const char *const snapshot_words[];

#endif
