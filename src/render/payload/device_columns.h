/* The columns of a device's payload. src/web/model/model.js says what each one means. */
#ifndef SNAPVIZ_RENDER_PAYLOAD_DEVICE_COLUMNS_H
#define SNAPVIZ_RENDER_PAYLOAD_DEVICE_COLUMNS_H

#include "render/payload/payload.h"
#include "view/bands.h"

typedef enum {
    STOP_EVENT,
    STOP_TIME,
    STOP_ACTION,
    STOP_MERGED_ALLOCATED,
    STOP_MERGED_ACTIVE,
    STOP_MERGED_REQUESTED,
    STOP_RESERVED,

    BLOCK_BORN,
    BLOCK_LIFE,
    BLOCK_WAIT,
    BLOCK_KIND,
    BLOCK_ADDRESS,

    KIND_SIZE,
    KIND_ROUNDING,
    KIND_STACK,
    KIND_FREE_STACK,
    KIND_CONTEXT,
    KIND_SITE,
    KIND_IS_AMOUNT,
    KIND_FIRST_BAND, /* then one for each of the other BAND_GROUPINGS */

    STACK_FIRST_LEAF =
        KIND_FIRST_BAND + BAND_GROUPINGS, /* then one for each of the other FramesModes */
    NODE_PARENT = STACK_FIRST_LEAF + FRAMES_MODE_COUNT,
    NODE_LABEL,
    LABEL_FILE,
    LABEL_IS_USERS,

    ADDRESS_HIGH,
    ADDRESS_LOW,

    SPAN_BORN,
    SPAN_FREED,
    SPAN_ADDRESS,
    SPAN_SIZE,
    SPAN_LANE,

    EXTRA_STOP,
    EXTRA_SIZE,
    EXTRA_ADDRESS,
    EXTRA_SITE,
    EXTRA_CONTEXT,
    EXTRA_BLOCK,

    GAP_STOP,
    GAP_ALLOCATED,
    GAP_RESERVED,

    FAMILY_KIND,
    FAMILY_COUNT,
    BUNDLE_BORN,
    BUNDLE_LIFE,
    BUNDLE_FAMILY,
    BUNDLE_BYTES,
    BUNDLE_COUNT,

    FAILURE_STOP,
    FAILURE_KIND,
    FAILURE_DEVICE_FREE,
    FAILURE_CACHED_FREE,
    FAILURE_LARGEST_FREE,
    FAILURE_VERDICT,

    DEVICE_COLUMN_COUNT,
} DeviceColumn;

extern const ColumnSpec device_columns[DEVICE_COLUMN_COUNT];

#endif
