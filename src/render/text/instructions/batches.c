#include "render/text/instructions/batches.h"

#include "base/units.h"

#include <inttypes.h>
#include <math.h>

/* A factor is typed with six decimals, so a third of 3 comes to just under 1. */
#define FACTOR_ERROR 1e-4

/* Liger chunks the loss only in training. An evaluation's batch that is smaller by as much as the
 * chunks are has no more logits than they. */
enum { LOSS_CHUNKS = 8 };

static double value_or_one(const Plan *plan, ChangeKind kind) {
    const Advice *advice = plan_change(plan, kind);
    return advice ? advice->change.value : 1;
}

int64_t scaled_count(int64_t count, double factor) {
    double scaled = fmin((double)count * factor * (1 + FACTOR_ERROR), (double)MAX_SIZE);
    return count > 0 ? max_i64((int64_t)scaled, 1) : 0;
}

Batches batches_of(const Situation *situation) {
    const Setup *setup = &situation->facts->setup;
    Batches batches = {.factor = value_or_one(situation->plan, CHANGE_BATCH),
                       .parts = llround(value_or_one(situation->plan, CHANGE_MICRO_BATCHES))};
    batches.eval_factor = batches.factor * value_or_one(situation->plan, CHANGE_EVAL_BATCH);
    if (situation->evaluates && chunks_with_liger(situation)) {
        batches.eval_factor /= LOSS_CHUNKS;
    }
    batches.eval_batch = scaled_count(setup->eval_batch, batches.eval_factor);
    batches.whole_batch = scaled_count(setup->batch, batches.factor);
    if (batches.whole_batch > 0) {
        batches.batch = max_i64(batches.whole_batch / batches.parts, 1);
        /* Where the parts do not divide the batch, a step keeps its samples as nearly as it can. */
        double samples = (double)batches.whole_batch * (double)max_i64(setup->accumulation, 1);
        batches.accumulation = llround(fmin(samples / (double)batches.batch, (double)MAX_SIZE));
    }
    return batches;
}

const char *scale_phrase(Arena *arena, const char *noun, double factor) {
    double divisor = round(1 / factor);
    if (divisor < 2 || fabs(divisor * factor - 1) > FACTOR_ERROR) {
        return arena_printf(arena, "multiply %s by %s", noun, decimal_text(factor, 6).text);
    }
    return divisor == 2
               ? arena_printf(arena, "halve %s", noun)
               : arena_printf(arena, "divide %s by %s", noun, decimal_text(divisor, 0).text);
}

static const char *resize_phrase(Arena *arena, const char *noun, int64_t present, int64_t wanted,
                                 double factor) {
    if (wanted == 0) {
        return scale_phrase(arena, noun, factor);
    }
    return arena_printf(arena, "%s %s from %s to %s", factor < 1 ? "cut" : "raise", noun,
                        count_text(present).text, count_text(wanted).text);
}

const char *batch_phrase(const Situation *situation) {
    Arena *arena = situation->arena;
    Batches batches = batches_of(situation);
    const char *resize = resize_phrase(arena, "the batch", situation->facts->setup.batch,
                                       batches.whole_batch, batches.factor);
    if (!plan_change(situation->plan, CHANGE_MICRO_BATCHES)) {
        return resize;
    }
    const char *split = arena_printf(arena, "split each batch into %s micro-batches",
                                     count_text(batches.parts).text);
    return batches.factor == 1 ? split : arena_printf(arena, "%s, and %s", resize, split);
}

Instruction accumulate_with(const Situation *situation, const char *option, const char *where) {
    Arena *arena = situation->arena;
    Batches batches = batches_of(situation);
    if (batches.parts == 1) {
        return (Instruction){0};
    }
    if (batches.batch == 0) {
        const char *scale = scale_phrase(arena, "the training DataLoader's batch_size",
                                         batches.factor / (double)batches.parts);
        return (Instruction){arena_printf(arena, "%s, and multiply %s %s by %" PRId64, scale,
                                          option, where, batches.parts)};
    }
    return (Instruction){batch_phrase(situation), NULL,
                         arena_printf(arena,
                                      "batch_size=%" PRId64
                                      ",  # in the training DataLoader\n%s=%" PRId64 ",  # %s",
                                      batches.batch, option, batches.accumulation, where)};
}

Instruction set_eval_batch(const Situation *situation, const char *option, const char *where) {
    Arena *arena = situation->arena;
    Batches batches = batches_of(situation);
    if (batches.eval_batch == 0) {
        return (Instruction){scale_phrase(arena, option, batches.eval_factor), where};
    }
    return (Instruction){resize_phrase(arena, "the evaluation's batch",
                                       situation->facts->setup.eval_batch, batches.eval_batch,
                                       batches.eval_factor),
                         where, arena_printf(arena, "%s=%" PRId64 ",", option, batches.eval_batch)};
}
