#include "changes/search/batch_search.h"

#include <math.h>

#define SMALLEST_BATCH_TRIED (1 / LARGEST_BATCH_TRIED)

typedef struct {
    Arena *arena;
    const Replayer *replayer;
    Scenario scenario;
    Edit edit;
    const double *failure_halves; /* below 1 for the failed requests that follow the batch */
} Search;

static bool gets_through_at(const Search *search, double factor) {
    Arena *scratch = arena_new(search->arena);
    const Workload *workload = &search->edit.recording->run.workload;
    Edit edit = search->edit;
    edit.batch_factor = factor;
    edit.failure_factors = NEW_ARRAY(scratch, double, workload->failures.count);
    for (size_t i = 0; i < workload->failures.count; i++) {
        edit.failure_factors[i] =
            search->edit.failure_factors[i] *
            (search->failure_halves[i] < 1 ? factor / search->edit.batch_factor : 1);
    }
    Scenario scenario = scenario_new(scratch, search->replayer, &edit);
    scenario_set_settings(&scenario, search->replayer, search->scenario.settings);
    scenario.limits = search->scenario.limits;
    Simulation simulation = scenario_run(scratch, &scenario);
    arena_free(scratch);
    return gets_through(&simulation);
}

/* Two significant digits, rounded down, so that the factor that is printed is the one that was
 * tried. */
static double plain_factor(double factor) {
    double unit = factor < 1 ? 100 : factor < 10 ? 20 : 2;
    /* In binary, 0.58 times 100 falls just short of 58. */
    return floor(factor * unit + 1e-6) / unit;
}

double largest_batch_factor(Arena *arena, const Account *account, const Replayer *replayer,
                            Scenario scenario, const Edit *edit) {
    Edit *halved = edit_new(arena, edit->recording);
    change_apply(halved, account, (Change){CHANGE_BATCH, 0.5});
    if (!halved->follows_batch) {
        return -1;
    }
    Search search = {arena, replayer, scenario, *edit, halved->failure_factors};
    search.edit.follows_batch = halved->follows_batch;
    double low = 0;
    double high = LARGEST_BATCH_TRIED + 1;
    for (double factor = 1; factor > low && factor < high;) {
        *(gets_through_at(&search, factor) ? &low : &high) = factor;
        factor = high > LARGEST_BATCH_TRIED ? min_double(low * 2, LARGEST_BATCH_TRIED)
                                            : plain_factor((low + high) / 2);
    }
    return low;
}
