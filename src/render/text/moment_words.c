#include "render/text/moment_words.h"

#include "base/units.h"
#include "findings/findings.h"
#include "render/text/compare_phrases.h"
#include "render/text/prose.h"

/* Below this part of what is allocated, some category of memory is likely to be larger. */
enum { LEADING_FRACTION = 4 };

const char *window_clause(Arena *arena, const DeviceSummary *summary) {
    return summary->events == summary->total_events
               ? ""
               : arena_printf(arena, " in %s", window_phrase(arena, summary));
}

/* "step 2", or NULL. */
static const char *step_phrase(Arena *arena, const Program *program, Moment moment) {
    int64_t step = step_of_moment(program, moment);
    if (step == UNKNOWN || program->main_loop->kind == LOOP_PLAIN) {
        return NULL;
    }
    return arena_printf(arena, "%sstep %s", program->history == HISTORY_WHOLE ? "" : "recorded ",
                        count_text(step).text);
}

const char *stage_phrase(Arena *arena, const DeviceStudy *device, Moment moment) {
    static const char *const phases[PHASE_NEVER] = {
        [PHASE_SETUP] = "the setting up of the model", [PHASE_DATA] = "the loading of data",
        [PHASE_FORWARD] = "the forward pass",          [PHASE_BACKWARD] = "the backward pass",
        [PHASE_OPTIMIZER] = "the optimizer's update",
    };
    if (stage_of_moment(device->program, moment) == STAGE_EVALUATION) {
        return "the evaluation";
    }
    const char *phase = phases[phase_of_moment(device->program, moment)];
    const char *step = step_phrase(arena, device->program, moment);
    return phase && step ? arena_printf(arena, "%s of %s", phase, step) : phase ? phase : step;
}

const char *stage_clause(Arena *arena, const DeviceStudy *device, Moment moment) {
    const char *stage = stage_phrase(arena, device, moment);
    return stage ? arena_printf(arena, " in %s", stage) : "";
}

const char *requester_phrase(Arena *arena, const DeviceStudy *device, StackId stack) {
    const Attribution *attribution = device->study->attribution;
    const ModuleTree *modules = &attribution->modules;
    const SiteInfo *site = &attribution->sites.items[attribution->site_of_stack[stack]];
    if (!site->site.function) {
        return "a call with no stack";
    }
    ModuleId module =
        has_modules(modules) && site->package ? attribution->module_of_stack[stack] : 0;
    return module_phrase(
        arena, module != 0 ? fold_at(modules, part_of_module(modules, module))->brief : NULL,
        site->site);
}

void describe_logits(Arena *arena, const DeviceStudy *device, Moment moment, Statement *statement) {
    int64_t bytes = logits_at(device, moment);
    if (bytes > run_totals(device->run, moment).allocated / LEADING_FRACTION) {
        bool has_gradients = phase_of_moment(device->program, moment) == PHASE_BACKWARD;
        ADD_EVIDENCE(arena, statement,
                     "%s of that is the logits%s, which have a value for every token and every "
                     "word of the vocabulary.",
                     size_text(bytes).text, has_gradients ? " and their gradients" : "");
    }
}
