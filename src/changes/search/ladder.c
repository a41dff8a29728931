#include "changes/search/ladder.h"

#include <math.h>

/* A batch that is not known may be small, and nobody can be told to use less than one sample. */
enum { MOST_PARTS_OF_UNKNOWN_BATCH = 8 };
/* No change takes a larger count. */
enum { MOST_PARTS = 1024 };

/* A library's fused loss may run only while the model trains, so a plan does not count on more. */
static void leave_evaluation_out(Edit *edit) {
    for (size_t i = 0; i < edit->revisions.count; i++) {
        Revision *revision = &edit->revisions.items[i];
        if (scales_with(edit->account, revision->tensor, SCALES_WITH_EVAL_BATCH)) {
            revision->factor = 1;
        }
    }
}

Candidate candidate_of(Bench bench, Change change) {
    Plan plan = {0};
    Edit *edit = plan_add(bench.arena, bench.arena, &plan, bench.account, change, bench.moment);
    if (change.kind == CHANGE_CHUNKED_LOSS) {
        leave_evaluation_out(edit);
    }
    Advice advice = *plan.changes.items;
    return (Candidate){advice, advice.has_effect && !advice.clues.is_withheld ? edit : NULL};
}

/* Micro-batches of one size give the same results as the whole, so their number divides it. Any
 * other batch may have any size; of a large one, those that are about a sixteenth apart will do. */
static void add_divisors(Ladder *ladder, int64_t batch) {
    enum { FINEST_FRACTION = 16 };
    for (int64_t size = batch - 1; size >= max_i64(batch / MOST_PARTS, 1); size--) {
        double divisor = (double)batch / (double)size;
        double last = ladder->divisors.count > 0 ? VEC_LAST(&ladder->divisors) : 1;
        bool is_rung = ladder->kind == CHANGE_BATCH
                           ? size == 1 || divisor >= last + last / FINEST_FRACTION
                           : batch % size == 0;
        if (is_rung) {
            VEC_PUSH(ladder->bench.arena, &ladder->divisors, divisor);
        }
    }
}

Ladder ladder_new(Bench bench, ChangeKind kind) {
    enum { LARGEST_BATCH = 1 << 20 };
    const Setup *setup = &bench.account->program->recording->snapshot->facts.setup;
    int64_t batch = kind == CHANGE_EVAL_BATCH ? setup->eval_batch : setup->batch;
    Ladder ladder = {bench, kind};
    if (batch > 0 && batch <= LARGEST_BATCH) {
        add_divisors(&ladder, batch);
    }
    for (int parts = 2;
         (batch == 0 || batch > LARGEST_BATCH) && parts <= MOST_PARTS_OF_UNKNOWN_BATCH;
         parts *= 2) {
        VEC_PUSH(bench.arena, &ladder.divisors, parts);
    }
    ladder.rungs = NEW_ARRAY(bench.arena, Candidate, ladder.divisors.count + 1);
    if (ladder.divisors.count > 0 && !ladder_rung(&ladder, 1)->edit) {
        ladder.divisors.count = 0;
    }
    return ladder;
}

const Candidate *ladder_rung(Ladder *ladder, size_t rung) {
    if (rung == 0) {
        return NULL;
    }
    if (ladder->rungs[rung].advice.change.value == 0) {
        double divisor = ladder->divisors.items[rung - 1];
        bool is_count = change_rows[ladder->kind].parameter == PARAMETER_COUNT;
        ladder->rungs[rung] =
            candidate_of(ladder->bench, (Change){ladder->kind, is_count ? divisor : 1 / divisor});
    }
    return &ladder->rungs[rung];
}

double ladder_halvings(const Ladder *ladder, size_t rung) {
    return rung == 0 ? 0 : log2(ladder->divisors.items[rung - 1]);
}
