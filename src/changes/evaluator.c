#include "changes/evaluator.h"

#include <string.h>

enum { MOMENTS_PER_ENTRY = 8 };

/* The first traced request that is born at `moment` or later, or the number of requests. */
static inline size_t first_born_from(const Evaluator *evaluator, Moment moment) {
    const Run *run = evaluator->run;
    size_t index = evaluator->first_born[(moment + 1) / MOMENTS_PER_ENTRY];
    while (index < request_count(run) &&
           (request_at(run, index)->born < moment || request_at(run, index)->older)) {
        index++;
    }
    return index;
}

/* Whatever happens by the window's start goes into `at_start` instead. */
static inline void add_step(Evaluator *evaluator, Moment moment, int64_t bytes) {
    if (moment <= evaluator->window.first) {
        evaluator->at_start += bytes;
    } else if (moment <= evaluator->window.last) {
        evaluator->steps[first_born_from(evaluator, moment)] += bytes;
    }
}

static inline void add_lifetime(Evaluator *evaluator, Moment born, Moment freed, int64_t bytes) {
    add_step(evaluator, born, bytes);
    add_step(evaluator, freed, -bytes);
}

static uint32_t *index_births(Arena *arena, const Run *run) {
    size_t count = (size_t)(run->workload.end + 1) / MOMENTS_PER_ENTRY + 1;
    uint32_t *first_born = NEW_ARRAY(arena, uint32_t, count);
    size_t entry = 0;
    for (uint32_t i = 0; i <= request_count(run); i++) {
        bool is_past_end = i == request_count(run);
        int64_t born = is_past_end                 ? INT64_MAX
                       : request_at(run, i)->older ? INT64_MIN
                                                   : request_at(run, i)->born;
        for (; entry < count && (int64_t)entry * MOMENTS_PER_ENTRY - 1 <= born; entry++) {
            first_born[entry] = i;
        }
    }
    return first_born;
}

Evaluator evaluator_new(Arena *arena, const Run *run, Window window) {
    Evaluator evaluator = {run, window, NEW_ARRAY(arena, int64_t, request_count(run) + 1),
                           index_births(arena, run)};
    for (size_t i = 0; i < request_count(run); i++) {
        add_lifetime(&evaluator, request_at(run, i)->born, request_at(run, i)->freed,
                     block_of(run, i).size);
    }
    return evaluator;
}

static inline void apply_revision(Evaluator *evaluator, const Edit *edit, uint32_t index,
                                  int64_t sign) {
    const Request *request = request_at(evaluator->run, index);
    Revision revision = edited_request(edit, index);
    int64_t recorded = sign * block_of(evaluator->run, index).size;
    int64_t edited = sign * edited_block_size(edit, revision);
    if (edited != recorded) {
        add_step(evaluator, request->born, edited - recorded);
    }
    add_step(evaluator, request->freed, recorded);
    add_step(evaluator, revision.freed, -edited);
}

/* A sign of -1 takes the edit back. */
static void apply(Evaluator *evaluator, const Edit *edit, int64_t sign) {
    for (size_t i = 0; i < edit->revisions.count; i++) {
        apply_revision(evaluator, edit, edit->revisions.items[i].request, sign);
    }
    for (uint32_t i = 0; edit->follows_batch && i < request_count(evaluator->run); i++) {
        if (edit->follows_batch[i] && edit->revision_of[i] == 0) {
            apply_revision(evaluator, edit, i, sign);
        }
    }
    for (size_t i = 0; i < edit->remakes.count; i++) {
        Remake remake = edit->remakes.items[i];
        add_lifetime(evaluator, remake.born, remake.freed,
                     sign * edited_block_size(edit, edited_request(edit, remake.request)));
    }
}

Level evaluate(Evaluator *evaluator, const Edit *edit) {
    apply(evaluator, edit, 1);
    int64_t level = evaluator->at_start;
    int64_t peak = level;
    size_t peak_request = SIZE_MAX;
    for (size_t i = 0; i < request_count(evaluator->run); i++) {
        level += evaluator->steps[i];
        if (level > peak) {
            peak = level;
            peak_request = i;
        }
    }
    apply(evaluator, edit, -1);
    return (Level){peak_request == SIZE_MAX ? evaluator->window.first
                                            : request_at(evaluator->run, peak_request)->born,
                   peak};
}

void evaluate_stretches(const Evaluator *evaluator, const Edit *edit, Sampler moments,
                        int64_t *room, int64_t *highest) {
    /* The edit's own steps are kept apart, which spares taking them back one by one. */
    Evaluator edited = {evaluator->run, evaluator->window, room, evaluator->first_born};
    apply(&edited, edit, 1);
    int64_t level = evaluator->at_start + edited.at_start;
    size_t request = 0;
    for (size_t i = 0; i + 1 < moments.count; i++) {
        int64_t most = 0;
        for (size_t end = first_born_from(evaluator, moments.moments[i + 1]); request < end;
             request++) {
            level += evaluator->steps[request] + room[request];
            most = max_i64(most, level);
        }
        highest[i] = most;
    }
    memset(room, 0, (request_count(evaluator->run) + 1) * sizeof *room);
}

Moment evaluator_next_look(const Evaluator *evaluator, Moment moment) {
    if (moment <= evaluator->window.first || moment > evaluator->window.last) {
        return moment;
    }
    size_t next = first_born_from(evaluator, moment);
    return next == request_count(evaluator->run)
               ? NEVER
               : (Moment)min_i64(request_at(evaluator->run, next)->born, evaluator->window.last);
}
