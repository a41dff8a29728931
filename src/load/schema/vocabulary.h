/* The strings that snapshots are made of. A store interns them first and in this order, so a Word
 * is its own id there and recognising a key costs nothing. */
#ifndef SNAPVIZ_LOAD_SCHEMA_VOCABULARY_H
#define SNAPVIZ_LOAD_SCHEMA_VOCABULARY_H

#include "model/snapshot.h"

typedef enum {
    WORD_EMPTY,

    KEY_SEGMENTS,
    KEY_DEVICE_TRACES,
    KEY_TRACES,
    KEY_ALLOCATOR_SETTINGS,
    KEY_EXTERNAL_ANNOTATIONS,
    KEY_SNAPVIZ,
    KEY_HOST_SEGMENTS,
    KEY_HOST_TRACES,
    KEY_LAST_OF_ROOT = KEY_HOST_TRACES,

    KEY_ACTION,
    KEY_ADDR,
    KEY_SIZE,
    KEY_STREAM,
    KEY_TIME_US,
    KEY_FRAMES,
    KEY_DEVICE_FREE,
    KEY_COMPILE_CONTEXT,
    KEY_USER_METADATA,
    KEY_POOL_ID,
    KEY_FORWARD_FRAMES,
    KEY_CATEGORY,

    KEY_DEVICE,
    KEY_ADDRESS,
    KEY_TOTAL_SIZE,
    KEY_SEGMENT_TYPE,
    KEY_SEGMENT_POOL_ID,
    KEY_IS_EXPANDABLE,
    KEY_BLOCKS,
    KEY_STATE,
    KEY_REQUESTED_SIZE,
    KEY_HISTORY,
    KEY_REAL_SIZE,

    KEY_FILENAME,
    KEY_LINE,
    KEY_NAME,
    KEY_FX_NODE_OP,
    KEY_FX_NODE_NAME,
    KEY_FX_NODE_TARGET,
    KEY_FX_ORIGINAL_TRACE,
    KEY_STAGE,
    KEY_COUNT,

    WORD_ACTIVE_ALLOCATED = KEY_COUNT,
    WORD_ACTIVE_PENDING_FREE,
    WORD_ACTIVE_AWAITING_FREE,
    WORD_INACTIVE,
    WORD_SMALL,
    WORD_START,
    WORD_NOT_APPLICABLE,
    WORD_NONE,
    WORD_FIRST_ACTION, /* then every known Action, in order */
} Word;

static inline bool is_root_key(int64_t word) {
    return word >= KEY_SEGMENTS && word <= KEY_LAST_OF_ROOT;
}

/* `strings` must be empty. */
void vocabulary_intern(Interner *strings);

#endif
