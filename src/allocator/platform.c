#include "allocator/platform.h"

#include "base/text.h"

#include <string.h>

#define CUDA_VARIABLE "PYTORCH_CUDA_ALLOC_CONF"

static bool is_at_least(const Snapshot *snapshot, const char *release) {
    const char *version = snapshot->recorder.torch_version;
    return version && natural_order(version, release) >= 0;
}

/* "6.3" for "2.7.1+rocm6.3", or NULL. */
static const char *rocm_release(const Snapshot *snapshot) {
    const char *version = snapshot->recorder.torch_version;
    const char *rocm = version ? strstr(version, "rocm") : NULL;
    return rocm ? rocm + strlen("rocm") : NULL;
}

static bool is_from_rocm(const Snapshot *snapshot) {
    const Symbols *symbols = &snapshot->symbols;
    for (FrameId id = 0; id < interner_count(&symbols->frames); id++) {
        if (starts_with(string_of(symbols, frame_of(symbols, id)->function), "c10::hip::")) {
            return true;
        }
    }
    return rocm_release(snapshot) != NULL;
}

bool is_from_windows(const Snapshot *snapshot) {
    const Symbols *symbols = &snapshot->symbols;
    for (FrameId id = 0; id < interner_count(&symbols->frames); id++) {
        const char *file = string_of(symbols, frame_of(symbols, id)->file);
        if (file[0] != '\0' && starts_with(file + 1, ":\\")) {
            return true;
        }
    }
    return false;
}

/* CUDA's builds have read the other two only since 2.10. */
static bool is_read(const Snapshot *snapshot, const char *variable) {
    bool is_recent = is_at_least(snapshot, "2.10");
    if (text_equal(variable, "PYTORCH_HIP_ALLOC_CONF")) {
        return is_recent || is_from_rocm(snapshot);
    }
    return text_equal(variable, CUDA_VARIABLE) ||
           (text_equal(variable, "PYTORCH_ALLOC_CONF") && is_recent);
}

/* PyTorch reads only the first that is set. */
static const Setting *variable_in_force(const Snapshot *snapshot) {
    const SettingVec *variables = &snapshot->recorder.variables;
    for (size_t i = 0; i < variables->count; i++) {
        if (is_read(snapshot, variables->items[i].name)) {
            return &variables->items[i];
        }
    }
    return NULL;
}

const char *allocator_variable(const Snapshot *snapshot) {
    const Setting *variable = variable_in_force(snapshot);
    if (variable) {
        return variable->name;
    }
    /* A variable that the file does not show would win over ROCm's own. */
    return snapshot->recorder.knows_variables && is_from_rocm(snapshot) ? "PYTORCH_HIP_ALLOC_CONF"
                                                                        : CUDA_VARIABLE;
}

/* ROCm has had expandable segments only since its release 7 and PyTorch 2.12. */
static bool rocm_can_expand(const Snapshot *snapshot) {
    const char *release = rocm_release(snapshot);
    return is_at_least(snapshot, "2.12") && (!release || natural_order(release, "7") >= 0);
}

bool platform_can_expand(const Snapshot *snapshot, const Settings *recorded) {
    if (recorded->expandable_segments) {
        return true;
    }
    if (snapshot->rules.conf && strstr(snapshot->rules.conf, "expandable_segments:True")) {
        return false;
    }
    return !is_from_windows(snapshot) && (!is_from_rocm(snapshot) || rocm_can_expand(snapshot));
}
