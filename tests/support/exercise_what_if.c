#include "support/exercise_what_if.h"

#include "render/export/what_if_json.h"
#include "render/page/what_if_page.h"
#include "render/text/what_if_text.h"
#include "render/write/document.h"

static const char *const confs[] = {
    NULL,
    "",
    "expandable_segments:True",
    "expandable_segments:True,max_split_size_mb:20,per_process_memory_fraction:0.7",
    "max_split_size_mb:20,max_non_split_rounding_mb:64",
    "roundup_power2_divisions:[4:2,>:16],large_segment_size_mb:11",
    "garbage_collection_threshold:0.3,per_process_memory_fraction:0.9",
    "throw_on_cudamalloc_oom:True",
};

static Out *new_out(Arena *arena, Dialect dialect) {
    Out *out = NEW(arena, Out);
    *out = (Out){.arena = arena, .dialect = dialect};
    return out;
}

/* Uses up the part of `choice` that picks one of `count`. */
static uint64_t pick(uint64_t *choice, uint64_t count) {
    uint64_t picked = *choice % count;
    *choice /= count;
    return picked;
}

static Question question_from(Arena *arena, uint64_t choice, int64_t smallest_capacity) {
    const int64_t capacities[] = {UNKNOWN, 0, smallest_capacity / 2, smallest_capacity};
    const double factors[] = {0.5, 3};
    Question question = {confs[pick(&choice, COUNT_OF(confs))]};
    question.capacity = min_i64(capacities[pick(&choice, COUNT_OF(capacities))], MAX_SIZE);
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        if (pick(&choice, 4) == 0) {
            VEC_PUSH(arena, &question.changes,
                     (Change){kind, factors[pick(&choice, COUNT_OF(factors))]});
        }
    }
    return question;
}

static const char *check_simulation(const Simulation *simulation, int64_t capacity) {
    if (simulation->peak_allocated > simulation->peak_active) {
        return "a replay allocates more than is active";
    }
    bool is_over = capacity != UNKNOWN && simulation->peak_reserved > capacity;
    return is_over && gets_through(simulation) ? "a replay reserves more than the device has"
                                               : NULL;
}

static const char *check_savings(const DeviceSummary *summary) {
    for (size_t i = 0; i < summary->savings.count; i++) {
        int64_t after = summary->savings.items[i].peak_after;
        if (after < 0 || after >= device_whole_peak(summary)) {
            return "a saving saves nothing, or more than there is";
        }
    }
    return NULL;
}

static void write_answers(Arena *arena, const Ranking *ranking, const Prediction *prediction) {
    Out *text = new_out(arena, DIALECT_TERMINAL);
    Statement statement = ranking_statement(arena, ranking);
    document_statement(text, &statement);
    ranking_details(text, ranking);
    ranking_json(new_out(arena, DIALECT_JSON), ranking);
    statement = prediction_statement(arena, prediction);
    document_statement(text, &statement);
    prediction_details(text, prediction);
    prediction_json(new_out(arena, DIALECT_JSON), prediction);
}

const char *exercise_what_if(Arena *arena, const DeviceStudy *device, uint64_t choice, bool draws) {
    const char *broken = check_savings(device->summary);
    if (broken || !can_be_replayed(device->recording)) {
        return broken;
    }
    const Ranking *ranking = what_if_rank(arena, device, draws);
    Question question = question_from(arena, choice, ranking->smallest_capacity);
    const Prediction *prediction = what_if_predict(arena, device, &question, draws);
    write_answers(arena, ranking, prediction);
    if (draws) {
        ranking_page(new_out(arena, DIALECT_HTML), ranking, &DEFAULT_VIEW_OPTIONS);
        prediction_page(new_out(arena, DIALECT_HTML), prediction, &DEFAULT_VIEW_OPTIONS);
    }
    /* The peak of a completed run that fails later is the one that it has with no limit. */
    return check_simulation(&prediction->simulation,
                            prediction->fails_later ? UNKNOWN : question.capacity);
}

/* Sizes of every magnitude, of which each third outlives the others. */
static Workload mixed_workload(Arena *arena) {
    enum { REQUESTS = 64, LARGEST_SHIFT = 31 };
    Workload workload = {.end = 3 * REQUESTS};
    VEC_PUSH(arena, &workload.routes, (Route){0});
    for (Moment i = 0; i < REQUESTS; i++) {
        Moment freed = i % 3 == 0 ? NEVER : 3 * i + 1;
        int64_t size = ((int64_t)1 << (i * 7 % LARGEST_SHIFT)) + i;
        VEC_PUSH(arena, &workload.requests, (Request){size, 3 * i, freed, freed});
    }
    return workload;
}

typedef struct {
    Arena *arena;
    const char *conf;
    Settings settings;
} Parsing;

static void parse(void *context) {
    Parsing *parsing = context;
    parsing->settings = settings_parse(parsing->arena, parsing->conf);
}

const char *exercise_settings(Arena *arena, const char *conf) {
    Parsing parsing = {arena, conf};
    Error error;
    if (!attempt(parse, &parsing, &error)) {
        return error.status == STATUS_USAGE ? NULL : "bad settings are not wrong usage";
    }
    parsing.conf = conf_with(arena, conf, "backend", "native");
    if (!attempt(parse, &parsing, &error)) {
        return "settings go bad when a key is added";
    }
    const int64_t capacity = 3 * GIB;
    Run run = {mixed_workload(arena)};
    Scenario scenario = {&run,
                         &run.workload,
                         edges_in_order(arena, &run.workload),
                         parsing.settings,
                         limits_of_device(arena, capacity),
                         .starts_afresh = true};
    Simulation simulation = simulate(arena, &scenario);
    return check_simulation(&simulation, capacity);
}
