#include "changes/edit/evaluator.h"

enum { GROUP = UINT8_MAX + 1 };
/* A long window is added up in slices, which takes less memory. Each slice reads the long-lived
 * requests again, so they are few. */
enum { MOST_SLICES = 4, SHORTEST_SLICE = 1 << 20 };

/* The tables reach one past the window, and that entry serves for all later moments. */
static inline size_t position_of(Window window, Moment moment) {
    return (size_t)(clamp_i64(moment, window.first, (int64_t)window.last + 1) - window.first);
}

static inline size_t looks_before_position(const Evaluator *evaluator, size_t position) {
    return evaluator->looks_before_group[position / GROUP] +
           evaluator->looks_within_group[position];
}

/* Also the number of the first look that sees what happens at `moment`. */
static inline size_t looks_before(const Evaluator *evaluator, Moment moment) {
    return looks_before_position(evaluator, position_of(evaluator->window, moment));
}

Evaluator evaluator_new(Arena *arena, const Run *run, Window window) {
    size_t count = position_of(window, NEVER) + 1;
    uint32_t *before_group = NEW_ARRAY(arena, uint32_t, count / GROUP + 1);
    /* At first these say which moments are looked at. */
    uint8_t *within_group = NEW_ARRAY(arena, uint8_t, count);
    for (uint32_t i = NO_INDEX; next_active(run, window, &i);) {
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

/* A part of the window. Its totals start from nothing, so it needs no other part's. */
typedef struct {
    Evaluator evaluator;
    Window window;
    size_t first_position;
    size_t first_look;
    size_t end_look;
    int64_t *steps; /* by look: the change in the allocated bytes since the look before */
} Slice;

static inline int64_t *step_at(const Slice *slice, Moment moment) {
    size_t position = slice->first_position + position_of(slice->window, moment);
    return &slice->steps[looks_before_position(&slice->evaluator, position) - slice->first_look];
}

static inline void add_lifetime(const Slice *slice, Moment born, Moment freed, int64_t bytes) {
    *step_at(slice, born) += bytes;
    *step_at(slice, freed) -= bytes;
}

static Slice slice_from(Arena *arena, const Evaluator *evaluator, const Edit *edit, Moment first) {
    Window whole = evaluator->window;
    int64_t length = max_i64(((int64_t)whole.last - whole.first) / MOST_SLICES + 1, SHORTEST_SLICE);
    Window window = {first, (Moment)min_i64(first + length - 1, whole.last)};
    Slice slice = {*evaluator, window, position_of(whole, first), looks_before(evaluator, first),
                   looks_before(evaluator, window.last + 1)};
    slice.steps = NEW_ARRAY(arena, int64_t, slice.end_look - slice.first_look + 1);
    for (uint32_t i = NO_INDEX; next_active(evaluator->run, window, &i);) {
        const Request *request = request_at(evaluator->run, i);
        if (edit_touches(edit, i)) {
            add_lifetime(&slice, request->born, edited_free(edit, i), edited_block_size(edit, i));
        } else {
            add_lifetime(&slice, request->born, request->freed, block_of(evaluator->run, i).size);
        }
    }
    for (size_t i = 0; i < edit->additions.count; i++) {
        Addition added = edit->additions.items[i];
        if (added.born <= window.last && added.freed > window.first) {
            add_lifetime(&slice, added.born, added.freed, added_block_size(edit, added));
        }
    }
    return slice;
}

void evaluate_stretches(const Evaluator *evaluator, const Edit *edit, Sampler moments,
                        int64_t *highest) {
    Arena *scratch = arena_new(edit->arena);
    Slice slice = slice_from(scratch, evaluator, edit, evaluator->window.first);
    int64_t level = 0;
    size_t look = 0;
    for (size_t i = 0; i + 1 < moments.count; i++) {
        int64_t most = 0;
        for (size_t end = looks_before(evaluator, moments.moments[i + 1]); look < end; look++) {
            while (look == slice.end_look) {
                arena_free(scratch);
                scratch = arena_new(edit->arena);
                slice = slice_from(scratch, evaluator, edit, slice.window.last + 1);
                level = 0;
            }
            level += slice.steps[look - slice.first_look];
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
