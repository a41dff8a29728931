#include "render/text/plan_words.h"

#include "base/units.h"
#include "findings/incidents.h"
#include "render/text/advice_words.h"
#include "render/text/change_words.h"
#include "render/text/moment_words.h"
#include "render/text/prose.h"

static const char *needed_size(Arena *arena, const Completion *completion) {
    return arena_printf(arena, "%s %s",
                        completion->basis == COMPLETED_IN_PART ? "at least" : "about",
                        size_text(completion->peak.bytes).text);
}

static const char *what_needs(const DeviceStudy *device, const Incident *incident) {
    Moment moment = (Moment)incident->oom->event;
    if (phase_of_moment(device->program, moment) == PHASE_SETUP) {
        return "The model";
    }
    const Completion *completion = incident->completion;
    Stage stage = stage_of_moment(completion->account.program, completion->peak.moment);
    if (stage == STAGE_EVALUATION) {
        return incident->oom->stage == STAGE_EVALUATION ? "The whole batch"
                                                        : "The evaluation that is still to come";
    }
    return stage == STAGE_TRAINING ? "The whole step" : "The whole call";
}

const char *need_headline(Arena *arena, const DeviceStudy *device, const Incident *incident) {
    const Oom *oom = incident->oom;
    if (oom_severity(oom) != SEVERITY_FATAL || oom->cause != CAUSE_CAPACITY ||
        !incident->completion || oom->reachable == UNKNOWN || oom->needed <= oom->reachable) {
        return NULL;
    }
    const char *stage = stage_phrase(arena, device, (Moment)oom->event);
    /* A first forward pass is in no loop yet, so it has no number of its own. */
    if (stage && oom->stage == STAGE_TRAINING && incident->completion->is_first_step &&
        device->program->history == HISTORY_WHOLE &&
        step_of_moment(device->program, (Moment)oom->event) == UNKNOWN) {
        stage = arena_printf(arena, "%s of step 1", stage);
    }
    return arena_printf(arena, "Out of memory%s%s. %s needs %s, and PyTorch can reach %s.",
                        stage ? " in " : "", stage ? stage : "", what_needs(device, incident),
                        needed_size(arena, incident->completion), size_text(oom->reachable).text);
}

static const char *state_name(Arena *arena, const DeviceStudy *device) {
    const ProgramFacts *facts = &device->study->snapshot->facts;
    const char *name = facts->optimizers.count == 1 ? facts->optimizers.items->class_name : NULL;
    return arena_printf(arena, "%s state", name ? name : "optimizer");
}

const char *floor_sentence(Arena *arena, const DeviceStudy *device, int64_t capacity) {
    const Floor *floor = &device->floor;
    if (floor->total == UNKNOWN) {
        return NULL;
    }
    const NamedBytes parts[] = {{"weights", floor->weights},
                                {"gradients", floor->gradients},
                                {state_name(arena, device), floor->state}};
    TextVec phrases = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].bytes > 0) {
            VEC_PUSH(
                arena, &phrases,
                arena_printf(arena, "%s of %s", size_text(parts[i].bytes).text, parts[i].name));
        }
    }
    return arena_printf(arena, "%s is fixed: %s.%s", size_text(floor->total).text,
                        prose_list(arena, &phrases),
                        capacity != UNKNOWN && floor->total >= capacity
                            ? " That alone is too much, so no batch size or checkpointing helps."
                            : "");
}

/* NULL where the figure needs no more words than "about". */
static const char *grounds_sentence(Arena *arena, const DeviceStudy *device,
                                    const Completion *completion) {
    if (completion->basis == COMPLETED_ROUGHLY) {
        return "The need is a rough figure, since much of the model had yet to run.";
    }
    if (completion->basis != COMPLETED_IN_PART) {
        return completion->batches_vary ? "Batches vary in size, so a later one may need more."
                                        : NULL;
    }
    const char *counted_part = "only as far as the file shows";
    if (completion->assumes_adamw) {
        counted_part = "with the state of Trainer's default optimizer, AdamW";
    } else if (completion->assumes_all_train) {
        counted_part = "with a gradient for every weight";
    } else if (completion->layers > 0 && device->study->snapshot->facts.modules.count == 0) {
        counted_part = arena_printf(arena, "to the last of %s",
                                    counted(completion->layers, "repeated block").text);
    }
    return arena_printf(arena, "The need is counted %s.%s", counted_part,
                        device->study->snapshot->facts.modules.count > 0
                            ? ""
                            : " `snapviz record` would tell all of it.");
}

void describe_whole_step(Arena *arena, const DeviceStudy *device, const Incident *incident,
                         Statement *statement) {
    const Completion *completion = incident->completion;
    if (!completion || piled_up_bytes(incident) > 0) {
        return;
    }
    if (!need_headline(arena, device, incident)) {
        ADD_EVIDENCE(arena, statement, "%s needs %s.", what_needs(device, incident),
                     needed_size(arena, completion));
    }
    const char *grounds = grounds_sentence(arena, device, completion);
    if (grounds) {
        VEC_PUSH(arena, &statement->evidence, grounds);
    }
    const char *floor = completion == device->completion && incident->oom->cause == CAUSE_CAPACITY
                            ? floor_sentence(arena, device, incident->capacity)
                            : NULL;
    if (floor) {
        VEC_PUSH(arena, &statement->evidence, floor);
    }
}

static const char *results_phrase(Arena *arena, const Plan *plan) {
    TextVec altering = {0};
    for (size_t i = plan->asked; i < plan->changes.count; i++) {
        const Advice *advice = &plan->changes.items[i];
        if (change_price(advice->change.kind, &advice->clues) == PRICE_NUMERICS) {
            VEC_PUSH(arena, &altering, change_name(arena, advice->change));
        }
    }
    if (altering.count == 0) {
        return plan_price(plan) == PRICE_SLOWER ? "with the same results, but more slowly"
                                                : "with the same results";
    }
    return arena_printf(arena, "but %s change%s the results", prose_list(arena, &altering),
                        altering.count == 1 ? "s" : "");
}

/* A plan has room for one caveat, so the gravest comes first. */
static const char *unexpected_price(Arena *arena, const Plan *plan) {
    const Advice *split = plan_change(plan, CHANGE_MICRO_BATCHES);
    bool has_price = split && (split->clues.has_batch_norm || split->clues.has_loss_across_batch);
    if (has_price) {
        return arena_printf(arena, " %s", advice_price(split));
    }
    if (split && split->clues.hides_loss) {
        return " The run ended before its loss was done, and one that compares samples, such as a "
               "contrastive one, would change.";
    }
    const Advice *checkpoint = plan_change(plan, CHANGE_CHECKPOINT);
    return checkpoint && checkpoint->clues.repeats_batch_norm
               ? " Batch norm then updates its running averages twice a step."
               : "";
}

void statement_give_plan(Arena *arena, const DeviceStudy *device, const Plan *plan,
                         Statement *statement) {
    if (plan->fits == ANSWER_YES && plan->asked == 0 &&
        plan->changes.count + (plan->setting.key != NULL) == 1) {
        statement_advise(arena, device, plan,
                         arena_printf(arena, "%sThe run should then fit, in about %s.",
                                      remedy_cause(arena, plan), size_text(plan->peak).text),
                         statement);
        return;
    }
    statement->paste = plan_lines(arena, device, plan);
    const char *results = results_phrase(arena, plan);
    if (plan->fits == ANSWER_YES) {
        statement->remedy =
            arena_printf(arena, "This should fit, in about %s, %s.%s", size_text(plan->peak).text,
                         results, unexpected_price(arena, plan));
    } else {
        statement->remedy = arena_printf(
            arena, "This brings that down to about %s, %s. Whether it is enough is unknown.%s",
            size_text(plan->peak).text, results, unexpected_price(arena, plan));
    }
    statement_name_plan(arena, statement, plan);
}
