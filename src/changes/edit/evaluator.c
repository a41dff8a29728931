#include "changes/edit/evaluator.h"

enum { GROUP = UINT8_MAX + 1 };

/* The tables reach one past the window, and that entry serves for all later moments. */
static inline size_t position_of(Window window, Moment moment) {
    return (size_t)(clamp_i64(moment, window.first, (int64_t)window.last + 1) - window.first);
}

/* Also the number of the first look that sees what happens at `moment`. */
static inline size_t looks_before(const Evaluator *evaluator, Moment moment) {
    size_t position = position_of(evaluator->window, moment);
    return evaluator->looks_before_group[position / GROUP] +
           evaluator->looks_within_group[position];
}

Evaluator evaluator_new(Arena *arena, const Run *run, Window window) {
    size_t count = position_of(window, NEVER) + 1;
    uint32_t *before_group = NEW_ARRAY(arena, uint32_t, count / GROUP + 1);
    /* At first these say which moments are looked at. */
    uint8_t *within_group = NEW_ARRAY(arena, uint8_t, count);
    for (size_t i = 0; i < request_count(run); i++) {
        if (!request_at(run, i)->older) {
            within_group[position_of(window, request_at(run, i)->born)] = true;
        }
    }
    within_group[0] = within_group[count - 2] = true;
    within_group[count - 1] = false;
    uint32_t looks = 0;
    for (size_t first = 0; first < count; first += GROUP) {
        uint32_t before = before_group[first / GROUP] = looks;
        for (size_t i = first; i < min_size(first + GROUP, count); i++) {
            uint8_t is_look = within_group[i];
            within_group[i] = (uint8_t)(looks - before);
            looks += is_look;
        }
    }
    return (Evaluator){run, window, before_group, within_group, looks};
}

static inline void add_lifetime(const Evaluator *evaluator, int64_t *steps, Moment born,
                                Moment freed, int64_t bytes) {
    steps[looks_before(evaluator, born)] += bytes;
    steps[looks_before(evaluator, freed)] -= bytes;
}

/* By look: the change in the allocated bytes since the look before. */
static int64_t *steps_of(Arena *arena, const Evaluator *evaluator, const Edit *edit) {
    const Run *run = evaluator->run;
    int64_t *steps = NEW_ARRAY(arena, int64_t, evaluator->look_count + 1);
    for (uint32_t i = NO_INDEX; next_active(run, evaluator->window, &i);) {
        add_lifetime(evaluator, steps, request_at(run, i)->born, edited_free(edit, i),
                     edited_block_size(edit, i));
    }
    for (size_t i = 0; i < edit->additions.count; i++) {
        Addition added = edit->additions.items[i];
        add_lifetime(evaluator, steps, added.born, added.freed, added_block_size(edit, added));
    }
    return steps;
}

void evaluate_stretches(const Evaluator *evaluator, const Edit *edit, Sampler moments,
                        int64_t *highest) {
    Arena *scratch = arena_new(edit->arena);
    const int64_t *steps = steps_of(scratch, evaluator, edit);
    int64_t level = 0;
    size_t look = 0;
    for (size_t i = 0; i + 1 < moments.count; i++) {
        int64_t most = 0;
        for (size_t end = looks_before(evaluator, moments.moments[i + 1]); look < end; look++) {
            level += steps[look];
            most = max_i64(most, level);
        }
        highest[i] = most;
    }
    arena_free(scratch);
}

int64_t evaluate(const Evaluator *evaluator, const Edit *edit) {
    const Moment ends[] = {evaluator->window.first, NEVER};
    int64_t peak = 0;
    evaluate_stretches(evaluator, edit, (Sampler){ends, COUNT_OF(ends), 0}, &peak);
    return peak;
}

Moment evaluator_next_look(const Evaluator *evaluator, Moment moment) {
    if (moment > evaluator->window.last) {
        return NEVER;
    }
    size_t look = looks_before(evaluator, moment);
    Moment low = moment;
    for (Moment high = evaluator->window.last; low < high;) {
        Moment middle = (Moment)(low + ((int64_t)high - low) / 2);
        if (looks_before(evaluator, middle + 1) > look) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}
