/* Says how to make an allocator setting, with the variable that the recording's platform reads. */
#ifndef SNAPVIZ_RENDER_TEXT_SETTING_WORDS_H
#define SNAPVIZ_RENDER_TEXT_SETTING_WORDS_H

#include "changes/search/setting_options.h"

/* "Set PYTORCH_CUDA_ALLOC_CONF=...", with no full stop. */
const char *setting_action(Arena *arena, const Snapshot *snapshot, const SettingOption *option);
/* "Turn on expandable segments": the same without what to type. */
const char *setting_aim(Arena *arena, const SettingOption *option);
/* The shell's command for the whole string `conf`. */
const char *setting_line(Arena *arena, const Snapshot *snapshot, const char *conf);
/* "free", or a few words on what the setting costs. */
const char *setting_price(const SettingOption *option);

#endif
