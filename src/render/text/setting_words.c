#include "render/text/setting_words.h"

#include "allocator/platform.h"
#include "base/text.h"
#include "render/text/prose.h"

const char *setting_action(Arena *arena, const Snapshot *snapshot, const SettingOption *option) {
    const char *variable = allocator_variable(snapshot);
    if (!*option->conf) {
        return arena_printf(arena, "Remove %s from %s", option->key, variable);
    }
    return arena_printf(arena, "Set %s=%s%s", variable, shell_word(arena, option->conf),
                        option->value ? "" : arena_printf(arena, " (without %s)", option->key));
}

const char *setting_aim(Arena *arena, const SettingOption *option) {
    if (!option->value) {
        return arena_printf(arena, "Remove the allocator's setting %s", option->key);
    }
    if (text_equal(option->key, "max_split_size_mb")) {
        return "Keep the allocator from splitting large blocks";
    }
    return text_equal(option->key, "expandable_segments") ? "Turn on expandable segments"
                                                          : "Have the allocator round sizes up";
}

const char *setting_line(Arena *arena, const Snapshot *snapshot, const char *conf) {
    const char *variable = allocator_variable(snapshot);
    if (is_from_windows(snapshot)) {
        return arena_printf(arena, "set %s=%s", variable, *conf ? shell_word(arena, conf) : "");
    }
    return *conf ? arena_printf(arena, "export %s=%s", variable, shell_word(arena, conf))
                 : arena_printf(arena, "unset %s", variable);
}

const char *setting_price(const SettingOption *option) {
    if (!option->value) {
        return "free";
    }
    if (text_equal(option->key, "max_split_size_mb")) {
        return "more cudaMalloc and cudaFree calls";
    }
    return text_equal(option->key, "expandable_segments") ? "slower to grow; may hinder CUDA IPC"
                                                          : "larger blocks";
}
