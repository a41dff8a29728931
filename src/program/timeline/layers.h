/* The repeated blocks of a model, such as a transformer's layers. They are called layers here,
 * since a block is a piece of memory. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_LAYERS_H
#define SNAPVIZ_PROGRAM_TIMELINE_LAYERS_H

#include "program/timeline/program.h"

typedef struct {
    RequestRange requests;
    uint32_t stack; /* layers that repeat each other have the same number */
} Layer;

typedef VEC(Layer) LayerVec;

/* Holds what is needed to look at one pass after another. */
typedef struct {
    Arena *arena;
    const Program *program;
    const ModuleId *modules; /* by request; may be NULL */
    ModuleId *block_of;      /* by module: the repeated block that it lies in, or 0 */
    uint32_t *last_request;  /* by line: its last request so far */
    LayerVec layers;
} LayerFinder;

/* With the module of each request, the layers are the recorder's repeated blocks. */
LayerFinder layer_finder_new(Arena *arena, const Program *program, const ModuleId *modules);
/* In order. The result lasts until the next call. */
const LayerVec *layers_of_pass(LayerFinder *finder, const Pass *pass);

#endif
