#include "render/text/growth_remedies.h"

#include "base/units.h"

static const char graph_remedy[] =
    "A loss or output that is kept holds its whole autograd graph. Keep .item() or .detach() "
    "instead, or run under torch.no_grad().";

/* What the stack of one of a site's kept blocks says. */
static StackCues cues_of_growth(const DeviceStudy *device, const Growth *growth) {
    const Attribution *attribution = device->study->attribution;
    for (size_t i = 0; i < device->growths->kept.count; i++) {
        const Request *request = request_at(device->run, device->growths->kept.items[i].request);
        if (site_at(attribution, site_of(attribution, request)).text == growth->site.text) {
            return device->study->cues.of_stack[request->stack];
        }
    }
    return (StackCues){0};
}

/* NULL unless it is a library that keeps the blocks, out of the user's sight. */
static const char *library_remedy(const DeviceStudy *device, const Finding *finding) {
    const Growth *growth = finding->growth.sites.items;
    StackCues cues = cues_of_growth(device, growth);
    if (uses_framework(cues.frameworks, FRAMEWORK_TORCHMETRICS)) {
        return finding->kind == FINDING_GARBAGE
                   ? "This metric stores all that update() is given, until reset(). Make it with "
                     "compute_on_cpu=True to store that on the host."
                   : "This metric stores all that update() is given. Call its reset() after each "
                     "compute(), or make it with compute_on_cpu=True to store that on the host.";
    }
    if (uses_framework(cues.frameworks, FRAMEWORK_TRAINER) && finding->kind == FINDING_GARBAGE &&
        growth->stage == STAGE_EVALUATION && cues.phase == PHASE_OTHER) {
        return "Trainer keeps every batch's predictions on the GPU. Set eval_accumulation_steps=1 "
               "in TrainingArguments to move them to the host as it goes.";
    }
    if (cues.cues & CUE_STATE) {
        return "Each new optimizer makes state of its own, and the old ones are still kept. Drop "
               "an optimizer, and its scheduler, once it is done with.";
    }
    return NULL;
}

static const char *holder_remedy(Arena *arena, Holder holder) {
    if (holder.is_traceback) {
        return arena_printf(arena,
                            "%s keeps exceptions, and each holds the variables of the calls that "
                            "it ended. Keep str(error) instead.",
                            holder.path);
    }
    if (holder.keeps_graph) {
        return arena_printf(arena,
                            "Each tensor in %s holds its autograd graph. Unless a backward pass "
                            "is still to use it, keep .item() or .detach() there instead.",
                            holder.path);
    }
    if (holder.is_small_view) {
        return arena_printf(
            arena, "%s keeps small views, and each holds a whole large tensor. Keep a .clone().",
            holder.path);
    }
    if (holder.is_bounded) {
        return arena_printf(arena,
                            "%s drops old items once it is full, so this will level off. Lower its "
                            "limit if that is too late, or excuse it with `check --allow-leak`.",
                            holder.path);
    }
    return arena_printf(arena,
                        "Keep .item() or .detach().cpu() in %s instead, or empty it as you go.",
                        holder.path);
}

static const char *leak_remedy(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    const Program *program = device->program;
    if (finding->growth.sites.items[0].holder.path && !finding->growth.retains_graph) {
        return holder_remedy(arena, finding->growth.sites.items[0].holder);
    }
    if (program->has_stacks && program->main_loop && program->main_loop->kind == LOOP_PLAIN) {
        return "No model is seen to run in this loop, so it may be filling a list on purpose. If "
               "not, look for a list or dict that keeps this tensor.";
    }
    if (finding->growth.retains_graph) {
        return "Each step's graph outlives its backward pass. Call .detach() on any state or loss "
               "that goes on to the next step, and drop retain_graph.";
    }
    return finding->growth.holds_graph
               ? graph_remedy
               : "Look for a list, dict or running total that keeps this tensor from one round to "
                 "the next. Store .item() or .detach().cpu() instead, or bound the container.";
}

static const char *garbage_remedy(const Finding *finding) {
    const Growth *growth = finding->growth.sites.items;
    if (finding->growth.holds_graph) {
        return graph_remedy;
    }
    if (growth->stage == STAGE_EVALUATION) {
        return "Move each batch's results to the host with .cpu(), or keep only what the metric "
               "needs of them.";
    }
    return growth->end == GROWTH_ENDS_WITH_LOOP
               ? NULL
               : "Look for a list or running total that keeps it until then. If there is none, a "
                 "reference cycle may hold it until Python's garbage collector runs; "
                 "torch.utils.viz._cycles.warn_tensor_cycles() finds those.";
}

static const char *action_for(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    const Growth *growth = finding->growth.sites.items;
    if (finding->kind == FINDING_SUSPECT) {
        bool is_early =
            growth->end == GROWTH_ENDS_AS_USUAL && growth->steps < FEWEST_ROUNDS_OF_A_LEAK;
        return is_early || growth->end == GROWTH_ENDS_IN_PAUSE ? "Record more steps to tell."
                                                               : NULL;
    }
    const char *remedy = library_remedy(device, finding);
    return remedy                          ? remedy
           : finding->kind == FINDING_LEAK ? leak_remedy(arena, device, finding)
                                           : garbage_remedy(finding);
}

const char *growth_remedy(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    const char *action = action_for(arena, device, finding);
    if (!action || finding->growth.peak_after == UNKNOWN) {
        return action;
    }
    const char *premise = finding->kind == FINDING_LEAK
                              ? "With that memory freed after each round"
                              : "If that memory can be freed after each round";
    return arena_printf(arena, "%s %s, the peak falls from %s to %s.", action, premise,
                        size_text(device->summary->peak.bytes[MEASURE_ALLOCATED]).text,
                        size_text(finding->growth.peak_after).text);
}
