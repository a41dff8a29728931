#include "base/text.h"
#include "render/payload/device_encoder.h"
#include "view/tensor_names.h"

static const char *holder_text(Arena *arena, const TensorLabel *label) {
    const Holder *holder = &label->holder;
    if (!holder->path) {
        return label->is_saved ? "autograd, for a backward pass" : "";
    }
    const char *how = holder->is_traceback    ? " (an exception's traceback)"
                      : holder->keeps_graph   ? " (which keeps its autograd graph)"
                      : holder->is_small_view ? " (a view of a small part of it)"
                                              : "";
    return arena_printf(arena, "%s%s", holder->path, how);
}

static void put_text(Encoder *encoder, Interner *texts, DeviceColumn column, const char *text) {
    payload_put(encoder->payload, column, intern_text(texts, text));
}

void device_tensors_write(Encoder *encoder) {
    Arena *arena = encoder->arena;
    const IndexVec *kept = &encoder->excerpt.allocations;
    Interner texts = {.arena = arena};
    for (size_t block = 0; block < kept->count; block++) {
        const TensorLabel *label = label_of(&encoder->device->account, kept->items[block]);
        if (label) {
            payload_put(encoder->payload, TENSOR_BLOCK, (int64_t)block);
            put_text(encoder, &texts, TENSOR_NAME, name_text(arena, label));
            put_text(encoder, &texts, TENSOR_SHAPE, shape_text(arena, &label->shape));
            put_text(encoder, &texts, TENSOR_HOLDER, holder_text(arena, label));
        }
    }
    JsonWriter *json = &encoder->payload->json;
    json_open(json, "tensorTexts", '[');
    for (uint32_t id = 0; id < interner_count(&texts); id++) {
        json_put_text(json, NULL, interned_bytes(&texts, id));
    }
    json_close(json, ']');
}
