#include "program/timeline/reading.h"
#include "program/timeline/repeats.h"

static RequestRange requests_of(const Visit *visit) {
    return (RequestRange){visit->first_request, visit->end_request};
}

static uint32_t length_of(const Visit *visit) {
    return visit->end_request - visit->first_request;
}

static bool feeds_a_backward_pass(const Program *program, const Visit *visit) {
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        if (program->lives[i].freed_in == PHASE_BACKWARD &&
            is_traced(request_at(program->run, i))) {
            return true;
        }
    }
    return false;
}

/* The model frees what one layer hands to the next, but never its own result. */
static bool ends_with_result(const Program *program, RequestRange before) {
    Moment now = request_at(program->run, before.end)->born;
    for (uint32_t i = before.end; i-- > before.first;) {
        if (is_routine(program, i) && request_at(program->run, i)->freed > now) {
            return program->lives[i].freed_in != PHASE_FORWARD || !program->has_free_stacks;
        }
    }
    return false;
}

/* An operator may make scratch blocks after its result, which belong to the call before them. */
static void drop_part_without_result(const Program *program, const Visit *visit, IndexVec *starts) {
    if (starts->count < 2 || visit->is_cut || !program->has_free_stacks) {
        return;
    }
    for (uint32_t i = VEC_LAST(starts); i < visit->end_request; i++) {
        if (is_routine(program, i) && program->lives[i].freed_in != PHASE_FORWARD) {
            return;
        }
    }
    starts->count--;
}

static void add_parts(Arena *arena, const Program *program, Visit whole, const IndexVec *starts,
                      size_t period, VisitVec *visits) {
    Visit part = whole;
    for (size_t next = period; period > 0 && next < starts->count; next += period) {
        Moment born = request_at(program->run, starts->items[next])->born;
        VEC_PUSH(arena, visits, part);
        VEC_LAST(visits).moments.last = born - 1;
        VEC_LAST(visits).end_request = part.first_request = starts->items[next];
        VEC_LAST(visits).is_cut = false;
        part.moments.first = born;
    }
    VEC_PUSH(arena, visits, part);
}

/* One line that ends the program by keeping block after block of one size is a loop of its own. */
static IndexVec kept_blocks(Arena *arena, const Program *program, const Visit *visit) {
    IndexVec kept = {0};
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        const Request *request = request_at(program->run, i);
        bool is_kept =
            visit->phase == PHASE_FORWARD
                ? program->lives[i].freed_in != PHASE_FORWARD
                : request->freed > request_at(program->run, visit->end_request - 1)->born;
        if (!is_routine(program, i) || !is_kept) {
            continue;
        }
        const Request *first = kept.count > 0 ? request_at(program->run, kept.items[0]) : request;
        if (request->size != first->size || request->stack != first->stack) {
            return (IndexVec){0};
        }
        VEC_PUSH(arena, &kept, i);
    }
    return kept;
}

/* One line of forward() that keeps several blocks again and again is a loop over layers. */
static bool is_one_layer(const Program *program, RequestRange part) {
    const StackCues *of_stack = program->cues->of_stack;
    FrameId line = of_stack[request_at(program->run, part.first)->stack].forward;
    int kept = 0;
    for (uint32_t i = part.first; i < part.end; i++) {
        if (is_routine(program, i)) {
            if (of_stack[request_at(program->run, i)->stack].forward != line) {
                return false;
            }
            kept += program->lives[i].freed_in != PHASE_FORWARD;
        }
    }
    return kept > 1;
}

/* Every weight is made in set-up or before the model first runs, so it is among these blocks. */
static int64_t most_weights_possible(const Program *program) {
    int64_t count = 0;
    bool model_has_run = false;
    for (size_t i = 0; i < request_count(program->run); i++) {
        const Request *request = request_at(program->run, i);
        model_has_run |= is_traced(request) && program->lives[i].made_in == PHASE_FORWARD;
        count += request->older || !model_has_run || program->lives[i].made_in == PHASE_SETUP;
    }
    return count;
}

/* A Sequential's calls look like layers, but one call cannot use more weights than there are. */
static bool outnumbers_weights(const Program *program, const Visit *visit, int64_t most_weights) {
    const Request *first = request_at(program->run, visit->first_request);
    int64_t uses = 0;
    for (uint32_t i = visit->first_request + 1; i < visit->end_request; i++) {
        uses += applies_weight(program, i) &&
                line_of_request(program, i) != line_of_request(program, i - 1);
    }
    return program->cues->of_stack[first->stack].is_sequential && uses > most_weights;
}

/* A call that an OOM cut short gets no further than the whole ones before it. */
static bool ends_with_new_lines(Arena *arena, const Program *program, const Visit *visit,
                                const IndexVec *starts, size_t period) {
    uint32_t last_part = starts->items[(starts->count - 1) / period * period];
    KeyIds lines = {.arena = arena};
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        if (i < last_part) {
            key_id(&lines, line_of_request(program, i));
        } else if (is_routine(program, i) && !key_is_known(&lines, line_of_request(program, i))) {
            return true;
        }
    }
    return false;
}

/* One operator may return several blocks, as a loss does. Repeated calls of it return like ones,
 * but for a last batch that is short. */
static bool are_results_of_one_call(const Program *program, const Visit *visit,
                                    const IndexVec *starts) {
    if (starts->count != VEC_LAST(starts) - starts->items[0] + 1 ||
        VEC_LAST(starts) + 1 != visit->end_request) {
        return false;
    }
    return request_at(program->run, starts->items[0])->size !=
           request_at(program->run, starts->items[1])->size;
}

static ModuleId module_of_request(const Program *program, uint32_t request) {
    return program->cues->of_stack[request_at(program->run, request)->stack].module;
}

/* Equal layers run the same lines, but the recorder tells them apart. Within one model, the next
 * call begins only when the first layer runs again. */
static size_t period_by_modules(const Program *program, const IndexVec *starts, size_t period) {
    const ProgramFacts *facts = &program->recording->snapshot->facts;
    ModuleId first = module_of_request(program, starts->items[0]);
    for (size_t next = period; next < starts->count; next += period) {
        ModuleId module = module_of_request(program, starts->items[next]);
        if (module == first || outermost_module(facts, module) != outermost_module(facts, first)) {
            return next;
        }
    }
    return 0;
}

static void part_visit(Arena *arena, const Program *program, size_t index, int64_t most_weights,
                       VisitVec *visits) {
    Arena *scratch = arena_new(arena);
    const Visit *visit = visit_at(program, index);
    IndexVec starts = {0};
    size_t period = 0;
    if (visit->phase == PHASE_FORWARD) {
        starts = cut_at_first_line(scratch, program, requests_of(visit), ends_with_result);
        drop_part_without_result(program, visit, &starts);
        period = period_of_parts(scratch, program, &starts, visit->end_request, visit->is_cut);
        period = period > 0 ? period_by_modules(program, &starts, period) : 0;
        bool are_layers =
            period > 0 &&
            is_one_layer(program, (RequestRange){starts.items[0], starts.items[period]}) &&
            !outnumbers_weights(program, visit, most_weights);
        bool is_one_call = period > 0 && are_results_of_one_call(program, visit, &starts);
        if (are_layers || is_one_call ||
            (period > 0 && visit->is_cut &&
             ends_with_new_lines(scratch, program, visit, &starts, period))) {
            period = 0;
        }
    } else {
        starts = kept_blocks(scratch, program, visit);
        period = 1;
    }
    add_parts(arena, program, *visit, &starts, period, visits);
    arena_free(scratch);
}

/* Whether the loss is taken and sent backward before the model is called there again. */
static bool precedes_backward(const Program *program, size_t index) {
    size_t end = min_size(index + 1 + MOST_LINES_OF_A_LOSS, program->visits.count);
    for (size_t next = index + 1; next < end; next++) {
        const Visit *visit = visit_at(program, next);
        if (visit->phase != PHASE_OTHER && visit->phase != PHASE_ZERO_GRAD) {
            return visit->phase == PHASE_BACKWARD;
        }
    }
    return false;
}

void part_calls(Arena *arena, Program *program) {
    VisitVec visits = {0};
    Arena *scratch = arena_new(arena);
    /* By place: how many requests the last whole call there made. */
    uint32_t *call_lengths = NEW_ARRAY(scratch, uint32_t, program->place_count);
    int64_t most_weights = most_weights_possible(program);
    for (size_t i = 0; i < program->visits.count; i++) {
        Visit *visit = &program->visits.items[i];
        if (visit->phase <= PHASE_FORWARD) {
            visit->trains = feeds_a_backward_pass(program, visit);
        }
        bool is_open_call =
            visit->phase == PHASE_FORWARD && !visit->trains && !precedes_backward(program, i);
        bool is_last_line = i + 1 == program->visits.count &&
                            (visit->phase == PHASE_OTHER || visit->phase == PHASE_DATA);
        bool is_one_cut_call = visit->is_cut && length_of(visit) <= call_lengths[visit->place];
        if ((is_open_call && !is_one_cut_call) || is_last_line) {
            part_visit(arena, program, i, most_weights, &visits);
        } else {
            VEC_PUSH(arena, &visits, *visit);
        }
        if (!visit->is_cut) {
            call_lengths[visit->place] = length_of(&VEC_LAST(&visits));
        }
    }
    arena_free(scratch);
    program->visits = visits;
}

static Trend compare_calls(const Program *program, const Visit *earlier, const Visit *later) {
    uint32_t count = length_of(later);
    if (count != length_of(earlier)) {
        return TREND_STEADY;
    }
    uint32_t grown = 0;
    for (uint32_t i = 0; i < count; i++) {
        int64_t change = request_at(program->run, later->first_request + i)->size -
                         request_at(program->run, earlier->first_request + i)->size;
        if (change < 0) {
            return TREND_STEADY;
        }
        grown += change > 0;
    }
    bool input_grew = count > 0 && request_at(program->run, later->first_request)->size >
                                       request_at(program->run, earlier->first_request)->size;
    /* A cache has keys and values, so a lone block that grows is something else. */
    return grown * 4 > count * 3 || (grown * 2 > count && input_grew) ? TREND_GROWING
           : grown >= 2 && !later->trains                             ? TREND_DECODING
                                                                      : TREND_STEADY;
}

/* Layers that a plain loop calls make the same blocks as each other, whatever the trend. */
static bool is_repeated_at_once(const Program *program, const Visit *call, const Visit *later) {
    uint32_t count = length_of(call);
    bool is_same = later == call + 1 && length_of(later) == count;
    for (uint32_t i = 0; i < count && is_same; i++) {
        is_same = request_at(program->run, call->first_request + i)->size ==
                  request_at(program->run, later->first_request + i)->size;
    }
    return is_same;
}

typedef struct {
    const Visit *later;
    uint8_t pairs;
    uint8_t votes[TREND_GROWING + 1];
} TrendVotes;

/* The last few pairs of calls at each place vote on its trend. */
void find_trends(Arena *arena, Program *program) {
    Arena *scratch = arena_new(arena);
    TrendVotes *ballots = NEW_ARRAY(scratch, TrendVotes, program->place_count);
    for (size_t i = program->visits.count; i-- > 0;) {
        const Visit *visit = visit_at(program, i);
        TrendVotes *ballot = &ballots[visit->place];
        if (visit->phase == PHASE_FORWARD && !visit->is_cut &&
            ballot->pairs < MOST_CALLS_COMPARED) {
            if (ballot->later && !is_repeated_at_once(program, visit, ballot->later)) {
                ballot->pairs++;
                ballot->votes[compare_calls(program, visit, ballot->later)]++;
            }
            ballot->later = visit;
        }
    }
    program->trends = NEW_ARRAY(arena, uint8_t, program->place_count);
    for (uint32_t place = 0; place < program->place_count; place++) {
        const TrendVotes *ballot = &ballots[place];
        if (ballot->votes[TREND_DECODING] * 2 >= ballot->pairs + (ballot->pairs == 0)) {
            program->trends[place] = TREND_DECODING;
        } else if (ballot->votes[TREND_GROWING] * 4 > ballot->pairs * 3) {
            program->trends[place] = TREND_GROWING;
        }
    }
    arena_free(scratch);
}
