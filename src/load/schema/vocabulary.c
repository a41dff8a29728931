#include "load/schema/vocabulary.h"

static const char *const words[WORD_FIRST_ACTION] = {
    [WORD_EMPTY] = "",
    [KEY_SEGMENTS] = "segments",
    [KEY_DEVICE_TRACES] = "device_traces",
    [KEY_TRACES] = "traces",
    [KEY_ALLOCATOR_SETTINGS] = "allocator_settings",
    [KEY_EXTERNAL_ANNOTATIONS] = "external_annotations",
    [KEY_SNAPVIZ] = "snapviz",
    [KEY_HOST_SEGMENTS] = "host_segments",
    [KEY_HOST_TRACES] = "host_traces",
    [KEY_ACTION] = "action",
    [KEY_ADDR] = "addr",
    [KEY_SIZE] = "size",
    [KEY_STREAM] = "stream",
    [KEY_TIME_US] = "time_us",
    [KEY_FRAMES] = "frames",
    [KEY_DEVICE_FREE] = "device_free",
    [KEY_COMPILE_CONTEXT] = "compile_context",
    [KEY_USER_METADATA] = "user_metadata",
    [KEY_POOL_ID] = "pool_id",
    [KEY_FORWARD_FRAMES] = "forward_frames",
    [KEY_CATEGORY] = "category",
    [KEY_DEVICE] = "device",
    [KEY_ADDRESS] = "address",
    [KEY_TOTAL_SIZE] = "total_size",
    [KEY_SEGMENT_TYPE] = "segment_type",
    [KEY_SEGMENT_POOL_ID] = "segment_pool_id",
    [KEY_IS_EXPANDABLE] = "is_expandable",
    [KEY_BLOCKS] = "blocks",
    [KEY_STATE] = "state",
    [KEY_REQUESTED_SIZE] = "requested_size",
    [KEY_HISTORY] = "history",
    [KEY_REAL_SIZE] = "real_size",
    [KEY_FILENAME] = "filename",
    [KEY_LINE] = "line",
    [KEY_NAME] = "name",
    [KEY_FX_NODE_OP] = "fx_node_op",
    [KEY_FX_NODE_NAME] = "fx_node_name",
    [KEY_FX_NODE_TARGET] = "fx_node_target",
    [KEY_FX_ORIGINAL_TRACE] = "fx_original_trace",
    [KEY_STAGE] = "stage",
    [WORD_ACTIVE_ALLOCATED] = "active_allocated",
    [WORD_ACTIVE_PENDING_FREE] = "active_pending_free",
    [WORD_ACTIVE_AWAITING_FREE] = "active_awaiting_free",
    [WORD_INACTIVE] = "inactive",
    [WORD_SMALL] = "small",
    [WORD_START] = "START",
    [WORD_NOT_APPLICABLE] = "N/A",
    [WORD_NONE] = "none",
};

void vocabulary_intern(Interner *strings) {
    for (size_t word = 0; word < COUNT_OF(words); word++) {
        intern_text(strings, words[word]);
    }
    for (Action action = 0; action < ACTION_UNKNOWN; action++) {
        intern_text(strings, action_name(action));
    }
}
