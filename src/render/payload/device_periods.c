#include "render/payload/device_encoder.h"
#include "render/picture/palette.h"
#include "view/periods.h"

/* Beyond this many in a lane, a page has only the periods in which its cursor can stop. */
enum { MOST_PERIODS = 20000 };

static void describe_kinds(JsonWriter *json) {
    json_open(json, "periodKinds", '[');
    for (PeriodKind kind = 0; kind < PERIOD_KIND_COUNT; kind++) {
        json_open(json, NULL, '{');
        json_put_text(json, "name", period_name(kind));
        json_put_text(json, "color", color_hex((Color)period_category(kind)));
        json_put_bool(json, "hasOwnColor", period_category(kind) != CATEGORY_UNKNOWN);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_period(Encoder *encoder, const Period *period) {
    const Recording *recording = encoder->device->recording;
    Payload *payload = encoder->payload;
    Window moments = period->moments;
    Moment next = (Moment)min_i64(moments.last + 1, study_last_event(encoder->device));
    int64_t from = time_of_event(recording, moments.first);
    payload_put(payload, PERIOD_EVENT, moments.first);
    payload_put(payload, PERIOD_EVENTS, moments.last - moments.first + 1);
    payload_put(payload, PERIOD_TIME, from);
    payload_put(payload, PERIOD_DURATION, time_of_event(recording, next) - from);
    payload_put(payload, PERIOD_KIND, period->kind);
    payload_put(payload, PERIOD_NUMBER, period->number);
}

/* Returns how many it has written. */
static int64_t write_lane(Encoder *encoder, PeriodVec periods) {
    Sampler stops = encoder->stops;
    int64_t written = 0;
    for (size_t i = 0; i < periods.count; i++) {
        Window moments = periods.items[i].moments;
        SampleRange within = sampler_range(&stops, moments.first, moments.last + 1);
        if (periods.count <= MOST_PERIODS || within.first < within.end) {
            write_period(encoder, &periods.items[i]);
            written++;
        }
    }
    return written;
}

void device_periods_write(Encoder *encoder) {
    JsonWriter *json = &encoder->payload->json;
    describe_kinds(json);
    json_put_number(json, "stepCount",
                    write_lane(encoder, step_periods(encoder->arena, encoder->device)));
    write_lane(encoder, phase_periods(encoder->arena, encoder->device));
}
