/* The step before is the best guide to the rest of this one, at this one's batch size. */
#include "program/completion/copying.h"
#include "program/completion/parts.h"

#include <math.h>

/* A round that an OOM cut short is no example, so a few before it are tried too. */
enum { MOST_ROUNDS_BACK = 4 };
/* Some lines run only now and then, such as those that log. */
enum { MOST_VISITS_SKIPPED = 16 };

/* Sizes are rounded, so equal batches may differ by this share. */
#define LEAST_VARIATION 0.01
/* One more token adds little to a call, and a prompt multiplies it. */
#define LARGEST_GROWTH_OF_A_TOKEN 1.5

typedef struct {
    uint32_t visit; /* like the one at which the cut pass began; NO_INDEX if there is none */
    Moment last;
} Example;

/* The first visit of the pass that the OOM came in, or else the OOM's own visit. */
static uint32_t first_cut_visit(const Program *program) {
    uint32_t cut = (uint32_t)program->visits.count - 1;
    const Pass *pass = program->passes.count > 0 ? &VEC_LAST(&program->passes) : NULL;
    return pass && (pass->backward == cut || pass->end_visit > cut) ? pass->first_visit : cut;
}

/* The visit in a round that has this many of its place before it, or else the last of them. */
static uint32_t visit_in_round(const Program *program, Window round, uint32_t place,
                               uint32_t earlier) {
    uint32_t found = NO_INDEX;
    for (uint32_t i = visit_of_moment(program, round.first);
         i < program->visits.count && visit_at(program, i)->moments.first <= round.last; i++) {
        if (visit_at(program, i)->is_cut) {
            return NO_INDEX;
        }
        if (visit_at(program, i)->place == place && earlier != NO_INDEX) {
            found = i;
            earlier--;
        }
    }
    return found;
}

static Example example_in_earlier_round(const Program *program, uint32_t first) {
    const Visit *visit = visit_at(program, first);
    const Loop *loop = visit->loop != NO_INDEX ? &program->loops.items[visit->loop] : NULL;
    uint32_t round = loop ? round_of_moment(loop, visit->moments.first) : NO_INDEX;
    if (round == NO_INDEX) {
        return (Example){NO_INDEX};
    }
    uint32_t earlier = 0;
    for (uint32_t i = visit_of_moment(program, loop->rounds.items[round].first); i < first; i++) {
        earlier += visit_at(program, i)->place == visit->place;
    }
    for (uint32_t back = 1; back <= min_size(round, MOST_ROUNDS_BACK); back++) {
        Window moments = loop->rounds.items[round - back];
        uint32_t found = visit_in_round(program, moments, visit->place, earlier);
        if (found != NO_INDEX) {
            return (Example){found, moments.last};
        }
    }
    return (Example){NO_INDEX};
}

/* An earlier micro-batch of the first step, or an earlier batch of an evaluation. */
static Example example_in_earlier_pass(const Program *program, uint32_t first) {
    for (size_t i = COUNT_BELOW(&program->passes, first_visit, first); i-- > 0;) {
        const Pass *pass = &program->passes.items[i];
        if (visit_at(program, pass->first_visit)->place == visit_at(program, first)->place &&
            !pass_is_cut(program, pass)) {
            return (Example){pass->first_visit, last_visit_of(program, pass)->moments.last};
        }
    }
    return (Example){NO_INDEX};
}

static uint32_t next_visit_at(const Program *program, uint32_t from, Example example,
                              uint32_t place) {
    size_t end = min_size(program->visits.count, (size_t)from + MOST_VISITS_SKIPPED);
    for (uint32_t i = from; i < end && visit_at(program, i)->moments.first <= example.last; i++) {
        if (visit_at(program, i)->place == place) {
            return i;
        }
    }
    return NO_INDEX;
}

static RequestRange requests_of_visit(const Program *program, uint32_t visit) {
    return (RequestRange){visit_at(program, visit)->first_request,
                          visit_at(program, visit)->end_request};
}

/* Whether the weights were updated after the last backward pass before this visit. */
static bool begins_step(const Program *program, uint32_t visit) {
    while (visit-- > 0) {
        if (visit_at(program, visit)->phase == PHASE_BACKWARD) {
            return visit_at(program, visit)->trains;
        }
    }
    return false;
}

/* A tensor that is replaced by a larger one in each round is to blame for its own failure. */
static void note_failed_growth(Draft *draft) {
    StackId stack = request_at(draft->run, draft->failed)->stack;
    for (size_t i = draft->growths.kept.count; i-- > 0;) {
        KeptBlock kept = draft->growths.kept.items[i];
        if (kept.first_size > 0 && request_at(draft->run, kept.request)->stack == stack) {
            kept.request = draft->failed;
            VEC_PUSH(draft->arena, &draft->growths.kept, kept);
            return;
        }
    }
}

static bool follow(Arena *scratch, Draft *draft, uint32_t first, Example example) {
    const Program *program = &draft->program;
    Copying copying = copying_new(scratch, draft);
    uint32_t from = example.visit;
    uint32_t like = NO_INDEX;
    Moment reached = START;
    double batch_factor = 1;
    for (uint32_t i = first; i < program->visits.count; i++) {
        like = next_visit_at(program, from, example, visit_at(program, i)->place);
        if (like != NO_INDEX) {
            reached = align_with_example(&copying, requests_of_visit(program, i),
                                         requests_of_visit(program, like));
            batch_factor = i == first ? copying.batch_factor : batch_factor;
            from = like + 1;
        }
    }
    /* A call that takes in a prompt is not like one that adds a token, though its lines are. */
    bool is_prompt = batch_factor > LARGEST_GROWTH_OF_A_TOKEN && fills_cache(draft);
    if (like == NO_INDEX || reached == START || is_prompt) {
        return false;
    }
    copying.batch_factor = batch_factor;
    draft->completion->batches_vary = fabs(batch_factor - 1) > LEAST_VARIATION;
    Visit *cut = &VEC_LAST(&draft->program.visits);
    cut->trains = visit_at(program, like)->trains;
    bool is_new_step = cut->phase < PHASE_BACKWARD && begins_step(program, first);
    note_failed_growth(draft);
    copy_round(&copying, like, (Window){reached + 1, example.last}, is_new_step);
    return true;
}

bool fills_cache(const Draft *draft) {
    const Program *program = &draft->program;
    if (program->passes.count == 0 || VEC_LAST(&program->passes).stage != STAGE_UNKNOWN) {
        return false;
    }
    for (uint32_t i = 0; i < draft_requests(draft); i++) {
        if (category_in(draft, i) == CATEGORY_KV_CACHE && is_alive(draft, i)) {
            return true;
        }
    }
    return false;
}

/* Calls that have had no backward pass, and still hold their graphs, may be parts of one pass whose
 * length nothing shows. */
static bool earlier_calls_hold_graphs(const Draft *draft) {
    const Program *program = &draft->program;
    int held = 0;
    for (size_t pass = program->passes.count; pass > 1 && held < FEWEST_BLOCKS_OF_A_GRAPH; pass--) {
        const Pass *earlier = &program->passes.items[pass - 2];
        if (earlier->backward != NO_INDEX || earlier->stage == STAGE_EVALUATION) {
            break;
        }
        RequestRange range = pass_requests(program, earlier);
        for (uint32_t i = range.first; i < range.end; i++) {
            Category category = category_in(draft, i);
            held += (category == CATEGORY_ACTIVATION || category == CATEGORY_LEAK) &&
                    is_alive(draft, i);
        }
    }
    return held >= FEWEST_BLOCKS_OF_A_GRAPH;
}

bool follow_example(Draft *draft) {
    uint32_t first = first_cut_visit(&draft->program);
    /* One reply says nothing of the length of the next. */
    Example example =
        fills_cache(draft) ? (Example){NO_INDEX} : example_in_earlier_round(&draft->program, first);
    if (example.visit == NO_INDEX) {
        example = example_in_earlier_pass(&draft->program, first);
    }
    Arena *scratch = arena_new(draft->arena);
    bool is_open_ended = earlier_calls_hold_graphs(draft);
    bool has_followed = example.visit != NO_INDEX && follow(scratch, draft, first, example);
    if (has_followed && is_open_ended && VEC_LAST(&draft->program.passes).backward == NO_INDEX) {
        draft_doubt(draft, COMPLETED_IN_PART);
    }
    arena_free(scratch);
    return has_followed;
}

void repeat_pass(Draft *draft, size_t index, bool is_new_step) {
    Arena *scratch = arena_new(draft->arena);
    Pass pass = draft->program.passes.items[index];
    Window moments = {pass_moments(&draft->program, &pass).first,
                      last_visit_of(&draft->program, &pass)->moments.last};
    Copying copying = copying_new(scratch, draft);
    draft_open_pass(draft, *visit_at(&draft->program, pass.first_visit), pass.trains);
    copy_round(&copying, pass.first_visit, moments, is_new_step);
    arena_free(scratch);
}
