#include "findings/causes.h"

#include "workload/sampler.h"

/* A device that was nearly full anyway would have failed on the next larger batch, so less than
 * this part of what was allocated is not to blame. */
enum { LEAST_BLAMED_FRACTION = 20 };

/* By OOM: the change since the one before in what is kept beyond its round. */
typedef struct {
    int64_t *kept;
    int64_t *leaked; /* a part of that */
    KeyIds growing;  /* the stacks whose block is replaced by a larger one in each round */
} PileSteps;

static PileSteps find_pile_steps(Arena *arena, const Account *account, const OomVec *ooms) {
    const Run *run = account->program->run;
    Moment *moments = NEW_ARRAY(arena, Moment, ooms->count);
    for (size_t i = 0; i < ooms->count; i++) {
        moments[i] = (Moment)ooms->items[i].event;
    }
    Sampler sampler = {moments, ooms->count, 0};
    PileSteps steps = {NEW_ARRAY(arena, int64_t, ooms->count + 1),
                       NEW_ARRAY(arena, int64_t, ooms->count + 1),
                       {.arena = arena}};
    for (size_t i = 0; i < account->growths->kept.count; i++) {
        KeptBlock kept = account->growths->kept.items[i];
        const Request *request = request_at(run, kept.request);
        Moment first = kept.first_size > 0 ? request->born : kept.round_end;
        int64_t bytes = max_i64(block_of(run, kept.request).size - kept.first_size, 0);
        SampleRange seen = sampler_range(&sampler, first, (Moment)max_i64(first, request->freed));
        int64_t leaked = account->tensors.categories[kept.request] == CATEGORY_LEAK ? bytes : 0;
        if (kept.first_size > 0) {
            key_id(&steps.growing, request->stack);
        }
        steps.kept[seen.first] += bytes;
        steps.kept[seen.end] -= bytes;
        steps.leaked[seen.first] += leaked;
        steps.leaked[seen.end] -= leaked;
    }
    return steps;
}

/* `wanted` is what the request would have needed with no pile. */
static Cause cause_of(const Oom *oom, int64_t wanted, int64_t leaked, int64_t allocated) {
    if (oom->verdict == VERDICT_LIMIT || oom->is_probe) {
        return cause_of_verdict(oom->verdict);
    }
    if (oom->piled_up >= max_i64(wanted, allocated / LEAST_BLAMED_FRACTION)) {
        return leaked * 2 > oom->piled_up ? CAUSE_LEAK : CAUSE_PILE_UP;
    }
    bool needs_more = oom->reachable != UNKNOWN && oom->needed > oom->reachable;
    return needs_more ? CAUSE_CAPACITY : cause_of_verdict(oom->verdict);
}

void find_causes(Arena *arena, const Account *account, OomVec *ooms) {
    Arena *scratch = arena_new(arena);
    PileSteps steps = find_pile_steps(scratch, account, ooms);
    TotalsReader totals = {.run = account->program->run};
    const Workload *workload = &account->program->run->workload;
    int64_t kept = 0;
    int64_t leaked = 0;
    for (size_t i = 0; i < ooms->count; i++) {
        Oom *oom = &ooms->items[i];
        kept += steps.kept[i];
        leaked += steps.leaked[i];
        oom->piled_up = kept;
        StackId stack = workload->failures.items[failure_at(workload, (Moment)oom->event)].stack;
        int64_t wanted = key_is_known(&steps.growing, stack) ? 1 : oom->size;
        oom->cause =
            cause_of(oom, wanted, leaked, totals_read(&totals, (Moment)oom->event).allocated);
    }
    arena_free(scratch);
}
