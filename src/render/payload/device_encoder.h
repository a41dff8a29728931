/* The state of writing one device's payload, which the device_*.c files share. */
#ifndef SNAPVIZ_RENDER_PAYLOAD_DEVICE_ENCODER_H
#define SNAPVIZ_RENDER_PAYLOAD_DEVICE_ENCODER_H

#include "render/payload/device_columns.h"
#include "render/payload/payload_stacks.h"
#include "view/excerpt.h"

/* In a column: nothing, never, or not recorded. */
enum { ABSENT = -1 };

typedef struct {
    Arena *arena;
    const DeviceStudy *device;
    const Bands *bands; /* BAND_GROUPINGS of them */
    Excerpt excerpt;
    Sampler stops;
    Payload *payload;
    PayloadStacks stacks;
    Interner kinds;
    KeyIds addresses;
    uint32_t *address_ranks;
    Totals *kept_change; /* by stop */
    size_t module_limit; /* only the first so many modules are listed */
} Encoder;

/* The first stop at or after a moment. */
static inline int64_t stop_of(Encoder *encoder, Moment moment) {
    if (encoder->excerpt.checkpoints.count == 0) {
        return clamp_i64((int64_t)moment - encoder->device->window.first, 0,
                         (int64_t)encoder->stops.count);
    }
    return (int64_t)sampler_find(&encoder->stops, moment);
}

static inline int64_t address_rank(const Encoder *encoder, uint64_t address) {
    return encoder->address_ranks[key_lookup(&encoder->addresses, address)];
}

/* Writes the kept allocations, the bundles of merged ones, the failed requests, and their kinds.
 * It fills `kept_change`. */
void device_blocks_write(Encoder *encoder);
/* The steps and then the phases. */
void device_periods_write(Encoder *encoder);
void device_forecasts_write(Encoder *encoder);
/* What a run that died would have gone on to do, if that is known. */
void device_completion_write(Encoder *encoder);
/* The names, shapes and holders of the kept blocks that the recorder saw. */
void device_tensors_write(Encoder *encoder);
/* The modules, and the columns of the model's table. */
void device_modules_write(Encoder *encoder);
/* The module itself, or else the nearest one around it that is listed. */
ModuleId listed_module(const Encoder *encoder, ModuleId module);

#endif
