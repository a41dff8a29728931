#include "render/text/headroom.h"

#include "base/units.h"

Headroom headroom_of(Arena *arena, const DeviceSummary *device) {
    const DeviceFacts *facts = &device->facts;
    if (!device->has_facts || facts->total_memory == UNKNOWN) {
        return (Headroom){.bytes = UNKNOWN};
    }
    int64_t reserved = max_i64(facts->peak_reserved, device->peak.bytes[MEASURE_RESERVED]);
    return (Headroom){
        .bytes = max_i64(facts->total_memory - reserved - max_i64(facts->outside, 0), 0),
        .device = arena_printf(arena, "%s on %s", size_text(facts->total_memory).text,
                               facts->name ? facts->name : "the device"),
        .ran_out = device_crash(device) != NULL,
    };
}

const char *headroom_sentence(Arena *arena, const InputSummary *input,
                              const DeviceSummary *device) {
    Headroom headroom = headroom_of(arena, device);
    if (headroom.bytes == UNKNOWN) {
        return NULL;
    }
    const char *where = input->torch_version ? arena_printf(arena, "%s (PyTorch %s)",
                                                            headroom.device, input->torch_version)
                                             : headroom.device;
    if (headroom.ran_out) {
        return arena_printf(arena, "Headroom: none, of %s.", where);
    }
    if (device->facts.outside > 0) {
        return arena_printf(
            arena, "Headroom: %s of %s, besides the %s that is in use outside PyTorch.",
            size_text(headroom.bytes).text, where, size_text(device->facts.outside).text);
    }
    if (device->facts.outside == 0) {
        return arena_printf(arena, "Headroom: %s of %s.", size_text(headroom.bytes).text, where);
    }
    return arena_printf(arena,
                        "Headroom: PyTorch never reserved %s of %s. The CUDA context and other "
                        "processes take part of that.",
                        size_text(headroom.bytes).text, where);
}
