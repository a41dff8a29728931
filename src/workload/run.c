#include "workload/run.h"

/* The moments from one checkpoint to the next. */
enum { STRETCH = 128 };

typedef struct {
    Totals totals;
    Moment moment; /* the first with that much allocated */
} Peaks;

struct Checkpoint {
    size_t next_edge;
    Totals totals; /* before the stretch's first moment */
    Peaks peaks;   /* within the stretch */
};

static size_t stretch_of(Moment moment) {
    return (size_t)(moment + 1) / STRETCH;
}

static Window moments_of(size_t stretch) {
    int64_t first = (int64_t)stretch * STRETCH - 1;
    return (Window){(Moment)first, (Moment)min_i64(first + STRETCH - 1, NEVER - 1)};
}

static inline Moment next_moment(const TotalsReader *reader) {
    const Run *run = reader->run;
    return reader->next_edge < run->edges.count
               ? edge_moment(&run->workload, run->edges.items[reader->next_edge])
               : NEVER;
}

static inline void take_edge(TotalsReader *reader) {
    Edge edge = reader->run->edges.items[reader->next_edge++];
    int64_t size = block_of(reader->run, edge_request(edge)).size;
    int64_t sign = edge_kind(edge) == EDGE_BIRTH ? 1 : -1;
    if (edge_kind(edge) != EDGE_RELEASE) {
        reader->totals.allocated += sign * size;
    }
    if (edge_kind(edge) != EDGE_FREE) {
        reader->totals.active += sign * size;
        reader->totals.requested += sign * request_at(reader->run, edge_request(edge))->size;
    }
}

static inline void raise_peaks(Peaks *peaks, Peaks other) {
    if (other.totals.allocated > peaks->totals.allocated) {
        peaks->totals.allocated = other.totals.allocated;
        peaks->moment = other.moment;
    }
    peaks->totals.active = max_i64(peaks->totals.active, other.totals.active);
    peaks->totals.requested = max_i64(peaks->totals.requested, other.totals.requested);
}

static void walk_to(TotalsReader *reader, Moment moment) {
    while (next_moment(reader) <= moment) {
        take_edge(reader);
    }
}

static Peaks walk_through(TotalsReader *reader, Window window) {
    walk_to(reader, window.first);
    Peaks peaks = {reader->totals, window.first};
    for (Moment moment = next_moment(reader); moment <= window.last;) {
        take_edge(reader);
        Moment next = next_moment(reader);
        if (next != moment) {
            raise_peaks(&peaks, (Peaks){reader->totals, moment});
        }
        moment = next;
    }
    return peaks;
}

/* It also checks that no total of the requests can overflow. */
static const Window *find_cohorts(Arena *arena, const Run *run) {
    Window *cohorts = NEW_ARRAY(arena, Window, request_count(run) / COHORT + 1);
    int64_t all_sizes = 0;
    for (size_t first = 0; first < request_count(run); first += COHORT) {
        Window active = {NEVER, START};
        for (size_t i = first; i < min_size(first + COHORT, request_count(run)); i++) {
            const Request *request = request_at(run, i);
            all_sizes = add_checked(all_sizes, max_i64(block_of(run, i).size, request->size));
            active.first = (Moment)min_i64(active.first, request->born);
            active.last = (Moment)max_i64(active.last, request->released - 1);
        }
        cohorts[first / COHORT] = active;
    }
    return cohorts;
}

void run_add_up(Arena *arena, Run *run) {
    run->cohorts = find_cohorts(arena, run);
    run->edges = edges_in_order(arena, &run->workload);
    size_t count = stretch_of(run->workload.end) + 1;
    Checkpoint *checkpoints = NEW_ARRAY(arena, Checkpoint, count);
    TotalsReader reader = {.run = run};
    for (size_t i = 0; i < count; i++) {
        checkpoints[i].next_edge = reader.next_edge;
        checkpoints[i].totals = reader.totals;
        checkpoints[i].peaks = walk_through(&reader, moments_of(i));
    }
    run->checkpoints = checkpoints;
}

bool next_allocated(const Run *run, Moment moment, uint32_t *index) {
    while (next_active(run, (Window){moment, moment}, index)) {
        if (is_allocated_at(request_at(run, *index), moment)) {
            return true;
        }
    }
    return false;
}

Totals totals_read(TotalsReader *reader, Moment moment) {
    const Checkpoint *checkpoint = &reader->run->checkpoints[stretch_of(moment)];
    if (checkpoint->next_edge > reader->next_edge) {
        reader->next_edge = checkpoint->next_edge;
        reader->totals = checkpoint->totals;
    }
    walk_to(reader, moment);
    return reader->totals;
}

static Peaks peaks_within(const Run *run, Window window) {
    TotalsReader reader = {.run = run};
    Peaks peaks = {totals_read(&reader, window.first), window.first};
    for (size_t i = stretch_of(window.first); i <= stretch_of(window.last); i++) {
        Window whole = moments_of(i);
        Window part = {(Moment)max_i64(whole.first, window.first),
                       (Moment)min_i64(whole.last, window.last)};
        if (part.first == whole.first && part.last == whole.last) {
            raise_peaks(&peaks, run->checkpoints[i].peaks);
        } else {
            totals_read(&reader, part.first);
            raise_peaks(&peaks, walk_through(&reader, part));
        }
    }
    return peaks;
}

static Measures known_measures(const Run *run, Totals totals, int64_t reserved) {
    Measures measures = {{totals.allocated, totals.active, totals.requested, reserved}};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!run->knows[measure]) {
            measures.bytes[measure] = UNKNOWN;
        }
    }
    return measures;
}

int64_t run_reserved(const Run *run, Moment moment) {
    return run->knows[MEASURE_RESERVED] ? staircase_at(&run->placement.reserved, moment) : UNKNOWN;
}

Measures run_measures(const Run *run, Moment moment) {
    return known_measures(run, run_totals(run, moment), run_reserved(run, moment));
}

Measures run_peaks(const Run *run, Window window) {
    return known_measures(run, peaks_within(run, window).totals,
                          staircase_highest(&run->placement.reserved, window).bytes);
}

Level run_highest(const Run *run, Window window) {
    Peaks peaks = peaks_within(run, window);
    return (Level){peaks.moment, peaks.totals.allocated};
}
