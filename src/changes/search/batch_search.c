#include "changes/search/batch_search.h"

#include <math.h>

static bool gets_through_with(Arena *arena, const Replayer *replayer, const Scenario *asked,
                              const Edit *others, double factor) {
    Arena *scratch = arena_new(arena);
    Edit edit = *others;
    edit.factors[SCALES_WITH_EVAL_BATCH] *= factor / edit.factors[SCALES_WITH_BATCH];
    edit.factors[SCALES_WITH_BATCH] = factor;
    Scenario scenario = scenario_new(scratch, replayer, &edit);
    scenario_set_settings(&scenario, replayer, asked->settings);
    scenario.limits = asked->limits;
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
    if (edit_is_empty(
            change_edit(arena, account, (Change){CHANGE_BATCH, 2}, START, &(ChangeClues){0}))) {
        return -1;
    }
    double low = 0;
    double high = LARGEST_BATCH_TRIED + 1;
    for (double factor = 1; factor > low && factor < high;) {
        *(gets_through_with(arena, replayer, &scenario, edit, factor) ? &low : &high) = factor;
        factor = high > LARGEST_BATCH_TRIED ? min_double(low * 2, LARGEST_BATCH_TRIED)
                                            : plain_factor((low + high) / 2);
    }
    return low;
}
