/* Gradients that an update has used are needed no more, but they stay until zero_grad(). */
#include "changes/kinds/editors.h"
#include "program/timeline/size_counts.h"

enum {
    /* Each model makes one set of gradients, and each set costs a walk through the visits. */
    MOST_SETS = 8,
    /* Gradients that wait for longer than a step of several models are not in the way by habit. */
    MOST_VISITS_BETWEEN = 32,
};

/* For each visit: where gradients that were made before it could have been dropped. That is the
 * start of the first pass since the last update, or NEVER. */
static Moment *find_chances(const Editor *editor) {
    const Program *program = editor->program;
    Moment *chances = NEW_ARRAY(editor->scratch, Moment, program->visits.count);
    Moment chance = NEVER;
    bool is_updated = true;
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase == PHASE_BACKWARD || visit->phase == PHASE_OPTIMIZER) {
            is_updated = visit->phase == PHASE_OPTIMIZER || visit->trains;
            chance = NEVER;
        } else if (visit->is_in_pass && is_updated && chance == NEVER) {
            chance = visit->moments.first - 1;
        }
        chances[i] = chance;
    }
    return chances;
}

static bool is_gradient(const Editor *editor, uint32_t request) {
    return editor->categories[request] == CATEGORY_GRADIENT &&
           !request_has(editor->program, request, CUE_BUCKET) &&
           !has_role(editor->account, request, TENSOR_UNOWNED);
}

/* Gradients that stay through an update and the next backward pass at their place. */
typedef struct {
    uint32_t first_backward;
    IndexVec requests;
    IndexVec example_of_size;
    SizeCounts counts;
    Moment freed;
} KeptSet;

static void keep(Editor *editor, KeptSet *set, uint32_t request) {
    int64_t size = request_at(editor->run, request)->size;
    VEC_PUSH(editor->scratch, &set->requests, request);
    ++*size_count_of(&set->counts, size);
    if (set->counts.counts.count > set->example_of_size.count) {
        VEC_PUSH(editor->scratch, &set->example_of_size, request);
    }
    set->freed = (Moment)min_i64(set->freed, request_at(editor->run, request)->freed);
}

/* Each gradient would be the block that the backward pass now adds to it and frees. */
static void remake_in(Editor *editor, const KeptSet *set, const Visit *backward, Moment until) {
    Arena *scratch = arena_new(editor->scratch);
    SizeCounts awaited = size_counts_copy(scratch, &set->counts);
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        const Request *request = request_at(editor->run, i);
        if (editor->categories[i] == CATEGORY_AUTOGRAD_DETAIL &&
            request->freed <= backward->moments.last && size_count_take(&awaited, request->size)) {
            uint32_t id = key_lookup(&awaited.ids, (uint64_t)request->size);
            edit_remake(editor->edit, set->example_of_size.items[id], request->freed, until);
        }
    }
    for (size_t id = 0; id < awaited.counts.count && !backward->is_cut; id++) {
        for (int64_t left = awaited.counts.items[id]; left > 0; left--) {
            edit_remake(editor->edit, set->example_of_size.items[id], backward->moments.first,
                        until);
        }
    }
    arena_free(scratch);
}

/* The backward passes at a place that begin a step, each with its chance. */
static void drop_kept_set(Editor *editor, const KeptSet *set, const Moment *chances) {
    const Program *program = editor->program;
    uint32_t place = visit_at(program, set->first_backward)->place;
    const Visit *open = NULL;
    bool is_updated = visit_at(program, set->first_backward)->trains;
    bool is_dropped = false;
    for (uint32_t i = set->first_backward + 1; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase != PHASE_BACKWARD || visit->place != place ||
            visit->moments.first > set->freed) {
            continue;
        }
        if (is_updated && chances[i - 1] != NEVER) {
            for (size_t k = 0; k < set->requests.count && !is_dropped; k++) {
                edit_free_at(editor->edit, set->requests.items[k], chances[i - 1]);
            }
            if (open) {
                remake_in(editor, set, open, chances[i - 1]);
            }
            is_dropped = true;
            editor->clues.way = WAY_SET_TO_NONE;
            open = visit;
        }
        is_updated = visit->trains;
    }
    if (open) {
        remake_in(editor, set, open, set->freed);
    }
}

static void drop_gradients_kept_in_place(Editor *editor, const IndexVec *unzeroed,
                                         const Moment *chances) {
    const Program *program = editor->program;
    uint32_t first_backward = 0;
    while (first_backward < program->visits.count &&
           visit_at(program, first_backward)->phase != PHASE_BACKWARD) {
        first_backward++;
    }
    KeyIds makers = {.arena = editor->scratch};
    KeptSet sets[MOST_SETS];
    for (size_t i = 0; i < unzeroed->count && first_backward < program->visits.count; i++) {
        const Request *request = request_at(editor->run, unzeroed->items[i]);
        uint32_t maker = request->older ? first_backward : visit_of_moment(program, request->born);
        size_t known = makers.keys.count;
        uint32_t id = key_id(&makers, maker);
        if (id < MOST_SETS && id == known) {
            sets[id] =
                (KeptSet){maker, .counts = {.ids = {.arena = editor->scratch}}, .freed = NEVER};
        }
        if (id < MOST_SETS) {
            keep(editor, &sets[id], unzeroed->items[i]);
        }
    }
    for (size_t id = 0; id < min_size(makers.keys.count, MOST_SETS); id++) {
        drop_kept_set(editor, &sets[id], chances);
    }
}

/* With two models, one's gradients may wait for zero_grad() through the other's backward pass. */
typedef struct {
    uint32_t maker; /* the visits that make and free them */
    uint32_t freer;
    Moment chance; /* NEVER if they are needed all that time */
} GradientWait;

/* Whether a backward pass adds to most of the gradients that an earlier one made. A model that was
 * called twice adds to those that the same backward pass has just made, which does not count. */
static bool adds_to(const Editor *editor, const Visit *backward, const Visit *maker) {
    Arena *scratch = arena_new(editor->scratch);
    SizeCounts old = {.ids = {.arena = scratch}};
    SizeCounts new = old;
    int64_t balance = 0;
    for (uint32_t i = maker->first_request; i < maker->end_request; i++) {
        if (is_gradient(editor, i)) {
            ++*size_count_of(&old, request_at(editor->run, i)->size);
            balance--;
        }
    }
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        int64_t size = request_at(editor->run, i)->size;
        if (editor->categories[i] == CATEGORY_GRADIENT) {
            ++*size_count_of(&new, size);
        } else if (editor->categories[i] == CATEGORY_AUTOGRAD_DETAIL &&
                   !size_count_take(&new, size)) {
            balance += size_count_take(&old, size) ? 2 : 0;
        }
    }
    arena_free(scratch);
    return balance > 0;
}

static GradientWait find_wait(const Editor *editor, const Moment *chances, uint32_t maker,
                              uint32_t freer) {
    const Program *program = editor->program;
    GradientWait wait = {maker, freer, NEVER};
    if (maker == NO_INDEX || freer - maker > MOST_VISITS_BETWEEN ||
        !visit_at(program, maker)->trains) {
        return wait;
    }
    for (uint32_t k = maker + 1; k <= freer; k++) {
        const Visit *visit = visit_at(program, k);
        if (visit->phase == PHASE_BACKWARD && adds_to(editor, visit, visit_at(program, maker))) {
            return (GradientWait){maker, freer, NEVER};
        }
        wait.chance = (Moment)min_i64(wait.chance, chances[k]);
    }
    return wait;
}

/* NEVER if the gradient is freed as soon as it could be. */
static Moment chance_for(const Editor *editor, const Moment *chances, GradientWait *wait,
                         uint32_t index) {
    const Program *program = editor->program;
    const Request *request = request_at(editor->run, index);
    uint32_t freer = visit_of_moment(program, request->freed);
    if (freer == NO_INDEX) {
        return NEVER;
    }
    Moment chance = chances[freer] >= request->born ? chances[freer] : NEVER;
    if (request->older || program->lives[index].freed_in != PHASE_ZERO_GRAD) {
        return chance;
    }
    uint32_t maker = visit_of_moment(program, request->born);
    if (wait->maker != maker || wait->freer != freer) {
        *wait = find_wait(editor, chances, maker, freer);
    }
    return (Moment)min_i64(chance, wait->chance);
}

static void describe(Editor *editor, uint32_t index, Moment chance) {
    const Program *program = editor->program;
    const Request *request = request_at(editor->run, index);
    bool matters = chance <= editor->moment && is_allocated_at(request, editor->moment);
    if (editor->clues.line != 0 && !matters) {
        return;
    }
    if (program->lives[index].freed_in == PHASE_ZERO_GRAD) {
        editor->clues.line =
            cues_of_stack(editor, freeing_stack(program->recording, request))->caller;
    }
    const Pass *pass = pass_before(program, request->freed);
    bool is_next_pass = pass && pass_moments(program, pass).first == chance + 1 &&
                        pass->trains != ANSWER_NO &&
                        (pass->backward == NO_INDEX ||
                         visit_at(program, pass->backward)->moments.first > request->freed);
    editor->clues.way = is_next_pass ? WAY_USUAL : WAY_AFTER_STEP;
}

/* Older gradients that stay may be DDP's buckets, or beside others that are set to None, those of a
 * module that no optimizer owns. */
static bool older_gradients_may_have_to_stay(const Editor *editor) {
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        if (is_gradient(editor, i) && editor->program->lives[i].freed_in == PHASE_ZERO_GRAD) {
            return true;
        }
    }
    return editor->program->cues->shows_ddp;
}

void zero_gradients_first(Editor *editor) {
    const Program *program = editor->program;
    const Moment *chances = find_chances(editor);
    editor->clues.has_no_line = true;
    bool leaves_older = older_gradients_may_have_to_stay(editor);
    IndexVec unzeroed = {0};
    GradientWait wait = {NO_INDEX, NO_INDEX, NEVER};
    for (uint32_t i = 0; i < request_count(editor->run) && program->visits.count > 0; i++) {
        if (!is_gradient(editor, i)) {
            continue;
        }
        const Request *request = request_at(editor->run, i);
        Moment chance = chance_for(editor, chances, &wait, i);
        if (chance != NEVER) {
            edit_free_at(editor->edit, i, chance);
            describe(editor, i, chance);
        }
        bool is_made_by_backward = request->older || program->lives[i].made_in == PHASE_BACKWARD;
        if (program->lives[i].freed_in != PHASE_ZERO_GRAD && is_made_by_backward &&
            !(request->older && leaves_older) &&
            request->freed >= visit_at(program, program->visits.count - 1)->moments.first) {
            VEC_PUSH(editor->scratch, &unzeroed, i);
        }
    }
    drop_gradients_kept_in_place(editor, &unzeroed, chances);
}
