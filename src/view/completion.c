#include "view/completion.h"

#include "changes/edit/evaluator.h"
#include "findings/incidents.h"

static void fill_curve(const Edit *edit, Window window, int64_t *curve) {
    Moment starts[COMPLETION_COLUMNS + 1];
    for (int64_t i = 0; i <= COMPLETION_COLUMNS; i++) {
        starts[i] =
            (Moment)(window.first + (window.last + 1 - window.first) * i / COMPLETION_COLUMNS);
    }
    Evaluator evaluator = evaluator_new(edit->arena, edit->run, window);
    evaluate_stretches(&evaluator, edit, (Sampler){starts, COUNT_OF(starts), 0}, curve);
    /* A column of nothing but frees has no height of its own, and lies between its neighbours'. */
    for (size_t i = COMPLETION_COLUMNS - 1; i-- > 0;) {
        curve[i] = curve[i] > 0 ? curve[i] : curve[i + 1];
    }
    for (size_t i = 1; i < COMPLETION_COLUMNS; i++) {
        curve[i] = curve[i] > 0 ? curve[i] : curve[i - 1];
    }
}

static Window window_past_cut(const Account *account) {
    return (Window){account->cut, account->program->run->workload.end};
}

void completion_curve(Arena *arena, const DeviceStudy *device, const Plan *plan,
                      int64_t curve[COMPLETION_COLUMNS]) {
    const Account *account = &device->completion->account;
    Arena *scratch = arena_new(arena);
    fill_curve(plan_edit(scratch, plan, account), window_past_cut(account), curve);
    arena_free(scratch);
}

const CompletionView *completion_view(Arena *arena, const DeviceStudy *device) {
    const Completion *completion = device->completion;
    if (!completion) {
        return NULL;
    }
    const Incident *crash = fatal_incident(device);
    const Account *account = &completion->account;
    Window window = window_past_cut(account);
    CompletionView *view = NEW(arena, CompletionView);
    *view = (CompletionView){window.first, window.last - window.first, completion->peak.bytes,
                             completion->basis == COMPLETED_IN_PART, crash->capacity};
    Arena *scratch = arena_new(arena);
    fill_curve(edit_new(scratch, account), window, view->allocated);
    if (leads_with_plan(crash) && crash->plan->changes.count > 0) {
        view->plan = crash->plan;
        completion_curve(arena, device, crash->plan, view->planned);
    }
    arena_free(scratch);
    return view;
}
