#include "render/text/what_if_caveats.h"

#include "base/units.h"
#include "model/coverage.h"
#include "render/text/change_words.h"
#include "render/text/compare_phrases.h"

static const char *caveat_text(Arena *arena, const Grounds *grounds, Caveat caveat) {
    switch (caveat) {
    case CAVEAT_DIFFERS:
        return arena_printf(
            arena,
            "This is an estimate: under the recorded settings the replay leaves the recorded "
            "addresses at event %s, "
            "because of %s.",
            count_text(grounds->differs_at).text,
            grounds->caveats & CAVEAT_BEGAN_LATE
                ? "a start that is partly unknown, or something else that the file does not show"
                : "something that the file does not show, such as a cap, the size of the device, a "
                  "change of settings or "
                  "a private pool that has been deleted");
    case CAVEAT_OTHER_BACKEND:
        return "This is an estimate: the recording is of another backend, whose allocator differs "
               "from CUDA's.";
    case CAVEAT_BEGAN_LATE:
        return grounds->caveats & CAVEAT_AFRESH ? NULL
                                                : "The replay starts from the segments that were "
                                                  "there when the recording began, "
                                                  "and knows nothing of what came before.";
    case CAVEAT_AFRESH:
        return "This is an estimate: blocks older than the recording were packed anew, more "
               "tightly than a whole run might leave them.";
    case CAVEAT_ENDS_AT_OOM:
        return grounds->device->completion
                   ? "The recording ends at an out-of-memory error. What would have followed it is "
                     "an estimate."
                   : "The recording ends at an out-of-memory error, so the peaks are those up to "
                     "that request and the rest is unknown.";
    case CAVEAT_LOWER_BOUND:
        return arena_printf(arena, "The run %s, so its peaks are only lower bounds.",
                            shortfall_phrase(grounds->device->summary->coverage.shortfall));
    case CAVEAT_PEAK_LOST:
        return arena_printf(
            arena,
            "PyTorch counted a peak of %s, which the history misses, so no replay covers it.",
            size_text(process_peak(grounds->device->summary, MEASURE_ALLOCATED)).text);
    case CAVEAT_CAUGHT_OOMS:
        return "The program caught out-of-memory errors. The replay makes the requests that it "
               "made afterwards, whatever is free.";
    case CAVEAT_CAP_ASSUMED:
        return "This is an estimate: the recording met a limit below the device's size, which is "
               "taken to be the most that it reserved.";
    case CAVEAT_FRACTION_IDLE:
        return "per_process_memory_fraction has no effect without --capacity, which it is taken as "
               "a fraction of.";
    case CAVEAT_COLLECTION_IDLE:
        return "garbage_collection_threshold has no effect without per_process_memory_fraction.";
    case CAVEAT_CANNOT_EXPAND:
        return "On the recording's platform (Windows, or ROCm before 7 or PyTorch 2.12) "
               "expandable_segments has no effect.";
    case CAVEAT_PRIVATE_POOLS:
        return "A CUDA graph or MemPool is taken to keep its memory until the recording shows that "
               "released. If it was deleted before then, the run needs less.";
    default:
        return "Frees that wait for another stream complete when they did in the recording, or "
               "when a segment is released.";
    }
}

TextVec grounds_caveats(Arena *arena, const Grounds *grounds) {
    TextVec texts = {0};
    for (unsigned caveat = 1; caveat <= grounds->caveats; caveat *= 2) {
        const char *text =
            grounds->caveats & caveat ? caveat_text(arena, grounds, (Caveat)caveat) : NULL;
        if (text) {
            VEC_PUSH(arena, &texts, text);
        }
    }
    return texts;
}

TextVec prediction_caveats(Arena *arena, const Prediction *prediction) {
    TextVec texts = grounds_caveats(arena, &prediction->grounds);
    for (size_t i = 0; i < prediction->plan.changes.count; i++) {
        const Advice *advice = &prediction->plan.changes.items[i];
        const char *name = change_name(arena, advice->change);
        if (!advice->has_effect) {
            VEC_PUSH(arena, &texts,
                     arena_printf(arena, "%s finds nothing to change in this recording.", name));
        } else if (advice_assumption(advice)) {
            VEC_PUSH(arena, &texts,
                     arena_printf(arena, "The figure for %s assumes that %s.", name,
                                  advice_assumption(advice)));
        }
    }
    return texts;
}
