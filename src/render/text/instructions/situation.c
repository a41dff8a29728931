#include "render/text/instructions/situation.h"

#include "base/text.h"
#include "program/timeline/layers.h"

#include <string.h>

/* A model has one or two kinds of repeated block, and a longer list would not fit a line. */
enum { MOST_BLOCK_CLASSES = 4 };

bool is_dotted_name(const char *text) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    for (;; text++) {
        size_t length = strspn(text, letters);
        if (length == 0 || is_digit(*text)) {
            return false;
        }
        text += length;
        if (*text != '.') {
            return *text == '\0';
        }
    }
}

/* None if the classes do not tell the blocks from other modules, as a Sequential's does not. */
static TextVec block_classes(Arena *arena, const Account *account) {
    const ProgramFacts *facts = &account->attribution->snapshot->facts;
    Arena *scratch = arena_new(arena);
    const ModuleId *block_of =
        layer_finder_new(scratch, account->program, account->tensors.modules).block_of;
    TextVec classes = {0};
    bool is_usable = block_of != NULL;
    for (ModuleId id = 1; id < facts->modules.count && is_usable; id++) {
        const char *name = facts->modules.items[id].class_name;
        if (block_of[id] == id && !(name && texts_hold(&classes, name))) {
            is_usable = name && is_dotted_name(name) && !text_equal(name, "Sequential") &&
                        classes.count < MOST_BLOCK_CLASSES;
            VEC_PUSH(arena, &classes, name);
        }
    }
    arena_free(scratch);
    return is_usable ? classes : (TextVec){0};
}

static void find_library_model(Situation *situation, const Study *study) {
    static const char models[] = "transformers/models/";
    const Symbols *symbols = &study->snapshot->symbols;
    const FrameInfo *frames = study->attribution->frames;
    for (FrameId id = 0; id < interner_count(&symbols->frames) && !situation->model_path; id++) {
        if (starts_with(frames[id].package_path, models) &&
            text_equal(string_of(symbols, frame_of(symbols, id)->function), "forward")) {
            situation->model_path = frames[id].package_path + strlen(models);
        }
    }
    for (StackId id = 0; situation->model_path && id < interner_count(&symbols->stacks); id++) {
        const StackCues *cues = &study->cues.of_stack[id];
        situation->wraps_model |= uses_framework(cues->frameworks, FRAMEWORK_TRANSFORMERS) &&
                                  cues->forward != 0 && !*frames[cues->forward].package_path;
    }
}

Situation situation_new(Arena *arena, const DeviceStudy *device, const Plan *plan) {
    const DeviceSummary *summary = device->summary;
    const GrowthVec *growth = summary->leaks.count > 0 ? &summary->leaks : &summary->garbage;
    Situation situation = {arena, plan, plan->changes.items, &device->study->snapshot->facts,
                           .holder = growth->count > 0 ? growth->items->holder.path : NULL};
    situation.evaluates = situation.facts->setup.evaluates == ANSWER_YES ||
                          summary->stages.bytes[STAGE_EVALUATION] != UNKNOWN;
    if (plan_change(plan, CHANGE_CHECKPOINT) || plan_change(plan, CHANGE_CHUNKED_LOSS)) {
        situation.block_classes = block_classes(arena, &device->account);
        find_library_model(&situation, device->study);
    }
    return situation;
}

const char *lines_to_change(const Situation *situation) {
    const char *first = situation->advice->site.text;
    const char *second = situation->advice->clues.second_line.text;
    return first && second ? arena_printf(situation->arena, "%s and %s", first, second) : first;
}

const char *at_line(const Situation *situation, const char *text) {
    const char *lines = lines_to_change(situation);
    return lines ? arena_printf(situation->arena, "%s at %s", text, lines) : text;
}

bool has_checkpointing_switch(const Situation *situation, Framework library) {
    return is_under(situation, library) && way_of(situation) == WAY_USUAL &&
           !situation->advice->clues.is_withheld;
}

bool chunks_with_liger(const Situation *situation) {
    static const char *const families[] = {"llama/", "mistral/", "mixtral/", "gemma",    "qwen2/",
                                           "qwen3/", "phi3/",    "olmo2/",   "granite/", "glm4/"};
    const Advice *advice = plan_change(situation->plan, CHANGE_CHUNKED_LOSS);
    if (!advice || !uses_framework(advice->clues.frameworks, FRAMEWORK_TRAINER) ||
        !situation->model_path || situation->wraps_model) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (starts_with(situation->model_path, families[i])) {
            return true;
        }
    }
    return false;
}
