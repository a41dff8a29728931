#include "load/schema/recorder_process.h"

#include "base/text.h"

#include <string.h>

static const char cuda_variable[] = "PYTORCH_CUDA_ALLOC_CONF";
static const char hip_variable[] = "PYTORCH_HIP_ALLOC_CONF";
static const char *const allocator_variables[] = {cuda_variable, hip_variable,
                                                  "PYTORCH_NPU_ALLOC_CONF", "PYTORCH_ALLOC_CONF"};

static const struct {
    const char *word;
    SnapshotReason reason;
} reasons[] = {
    {"exit", WRITTEN_AT_EXIT},        {"oom", WRITTEN_AT_OOM},
    {"after_oom", WRITTEN_AFTER_OOM}, {"sigterm", WRITTEN_ON_SIGNAL},
    {"signal", WRITTEN_ON_SIGNAL},    {"request", WRITTEN_ON_REQUEST},
    {"steps", WRITTEN_AFTER_STEPS},   {"turned_off", WRITTEN_WHEN_TURNED_OFF},
};

static const char *const ending_words[] = {
    [ENDED_UNKNOWN] = "",         [ENDED_BY_COMPLETION] = "completion",
    [ENDED_BY_STATUS] = "status", [ENDED_BY_EXCEPTION] = "exception",
    [ENDED_BY_SIGNAL] = "signal", [ENDED_BY_EXEC] = "exec",
};

static const char *text_in(const Store *store, Value dict, const char *key) {
    return store_text(store, store_lookup(store, dict, key));
}

static SnapshotReason reason_named(const char *word) {
    for (size_t i = 0; word && i < COUNT_OF(reasons); i++) {
        if (text_equal(word, reasons[i].word)) {
            return reasons[i].reason;
        }
    }
    return WRITTEN_FOR_UNKNOWN_REASON;
}

static ProcessEnd ending_named(const char *word) {
    for (size_t i = 0; word && i < COUNT_OF(ending_words); i++) {
        if (text_equal(word, ending_words[i])) {
            return (ProcessEnd)i;
        }
    }
    return ENDED_UNKNOWN;
}

static void read_variables(const Store *store, Value environment, Snapshot *snapshot) {
    snapshot->recorder.knows_variables = is_dict(environment);
    for (size_t i = 0; i < COUNT_OF(allocator_variables); i++) {
        const char *value = text_in(store, environment, allocator_variables[i]);
        if (value) {
            Setting variable = {allocator_variables[i], arena_copy_text(snapshot->arena, value),
                                SETTING_TEXT};
            VEC_PUSH(snapshot->arena, &snapshot->recorder.variables, variable);
        }
    }
}

/* The versions whose snapshots have no settings are older than PYTORCH_ALLOC_CONF, and ignore it.
 * Later ones list their string under CUDA's name, whichever variable it came from. */
static void take_settings_from_variables(Snapshot *snapshot) {
    const RecorderFacts *recorder = &snapshot->recorder;
    bool is_rocm = recorder->torch_version && strstr(recorder->torch_version, "rocm");
    for (size_t i = 0; i < recorder->variables.count && snapshot->settings.count == 0; i++) {
        Setting variable = recorder->variables.items[i];
        if (variable.name == cuda_variable || (is_rocm && variable.name == hip_variable)) {
            snapshot->rules.conf = variable.value;
            VEC_PUSH(snapshot->arena, &snapshot->settings,
                     (Setting){cuda_variable, variable.value, SETTING_TEXT});
        }
    }
}

void recorder_process_read(const Store *store, Value added, Snapshot *snapshot) {
    RecorderFacts *recorder = &snapshot->recorder;
    Value ending = store_lookup(store, added, "ending");
    const char *name = text_in(store, ending, "name");
    recorder->reason = reason_named(text_in(store, added, "reason"));
    recorder->ending = ending_named(text_in(store, ending, "by"));
    recorder->ended_by = name && *name ? arena_copy_text(snapshot->arena, name) : NULL;
    read_variables(store, store_lookup(store, added, "environment"), snapshot);
    take_settings_from_variables(snapshot);
}
