/* The one account of what a program was doing on a device: its visits to places in its own code,
 * the passes of its model, its loops and their rounds, and what each block was for. Categories,
 * leaks, savings and the timeline all read this. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_PROGRAM_H
#define SNAPVIZ_PROGRAM_TIMELINE_PROGRAM_H

#include "program/stacks/cues.h"
#include "replay/recording.h"

/* A stretch of the trace that the program spent at one place: one call of the model, one backward
 * pass, one step of an optimizer, or one other line. */
typedef struct {
    Window moments;
    uint32_t first_request; /* those in between that are not older were born here */
    uint32_t end_request;
    uint32_t place;
    uint32_t loop; /* or NO_INDEX */
    Phase phase;
    Stage stage;
    /* Of a call of the model: a backward pass used it. Of a backward pass: the weights were updated
     * before the next. */
    bool trains;
    bool is_cut; /* an OOM cut it short */
    bool recurs; /* the place's first visit since the model last ran */
    bool is_in_pass;
} Visit;

typedef VEC(Visit) VisitVec;

/* A forward pass, with the loss that follows it. */
typedef struct {
    uint32_t first_visit;
    uint32_t end_visit;
    uint32_t backward; /* the visit, or NO_INDEX */
    /* Unknown for a pass that an OOM cut short, with none before it to go by. */
    Answer trains;
    Stage stage;
} Pass;

typedef enum {
    LOOP_PLAIN,     /* it computes nothing, so it may only be filling a list */
    LOOP_COMPUTING, /* it runs a model, or multiplies matrices */
    LOOP_TRAINING,
} LoopKind;

/* Loops lie one after another. One within a round shows as a place that recurs more often. */
typedef struct {
    LoopKind kind;
    VEC(Window) rounds;
    Moment horizon; /* the last moment before the program goes on to something else */
    bool lengthens; /* each call of the model works on more than the last, as in a reply */
    bool builds_models;
} Loop;

/* How the calls of the model at one place develop. */
typedef enum {
    TREND_STEADY,
    TREND_DECODING, /* a few blocks grow from call to call: there is a key-value cache */
    TREND_GROWING,  /* most do: the input does */
} Trend;

typedef struct {
    uint8_t made_in; /* a Phase, like the next */
    uint8_t freed_in;
    bool is_cached_cast; /* of a weight: autocast frees those when it is left */
} Life;

typedef struct {
    const Recording *recording;
    const Run *run;
    const Cues *cues;
    History history;
    bool has_stacks;
    bool has_free_stacks;
    Life *lives; /* by request */
    VisitVec visits;
    uint32_t place_count;
    uint8_t *trends;          /* by place */
    uint32_t *failure_visits; /* by failed request; NO_INDEX for a probe */
    VEC(Pass) passes;
    VEC(Loop) loops;
    const Loop *main_loop; /* may be NULL */
} Program;

/* Also settles which of the recording's failed requests the program survived. */
Program *program_read(Arena *arena, Recording *recording, const Cues *cues);

static inline const Visit *visit_at(const Program *program, size_t index) {
    return &program->visits.items[index];
}

static inline bool request_has(const Program *program, size_t request, uint32_t cues) {
    return stack_has(program->cues, request_at(program->run, request)->stack, cues);
}

/* Whether a request between a visit's first and last was really born there. */
static inline bool is_traced(const Request *request) {
    return !request->older && !request->is_amount;
}

static inline Window pass_moments(const Program *program, const Pass *pass) {
    return (Window){visit_at(program, pass->first_visit)->moments.first,
                    visit_at(program, pass->end_visit - 1)->moments.last};
}

/* Its backward pass, if it has one. */
static inline const Visit *last_visit_of(const Program *program, const Pass *pass) {
    return visit_at(program, pass->backward != NO_INDEX ? pass->backward : pass->end_visit - 1);
}

/* Whether an OOM came within a pass or its backward pass. */
static inline bool pass_is_cut(const Program *program, const Pass *pass) {
    return last_visit_of(program, pass)->is_cut ||
           (pass->backward == NO_INDEX && pass->trains != ANSWER_NO &&
            pass->end_visit < program->visits.count && visit_at(program, pass->end_visit)->is_cut);
}

typedef struct {
    uint32_t first;
    uint32_t end;
} RequestRange;

static inline RequestRange pass_requests(const Program *program, const Pass *pass) {
    return (RequestRange){visit_at(program, pass->first_visit)->first_request,
                          visit_at(program, pass->end_visit - 1)->end_request};
}

/* The last visit that began by this moment, or NO_INDEX. */
uint32_t visit_of_moment(const Program *program, Moment moment);
/* The last of a loop's rounds that began by this moment, counted from 0, or NO_INDEX. */
uint32_t round_of_moment(const Loop *loop, Moment moment);
/* The main loop's round that holds a moment, counted from 1, or UNKNOWN. */
int64_t step_of_moment(const Program *program, Moment moment);
/* The main loop's rounds that begin within a window, or UNKNOWN if there is no such loop. */
int64_t steps_within(const Program *program, Window window);
/* The phase that a moment lies in. A pass's loss counts as forward. */
Phase phase_of_moment(const Program *program, Moment moment);
/* Unknown during set-up, in a run that does not train, and where the trace cannot tell. */
Stage stage_of_moment(const Program *program, Moment moment);
/* A stage that the window does not hold is UNKNOWN. */
StagePeaks stage_peaks(const Program *program, Window window);

#endif
