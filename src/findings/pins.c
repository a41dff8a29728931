#include "findings/pins.h"

enum { MOST_PINS = 10 };

typedef struct {
    SiteId site;
    int64_t bytes;
    int64_t stranded;
} Share;

typedef struct {
    uint32_t first; /* among all shares */
    uint32_t count;
    uint32_t capacity;
    bool exists;
    bool is_stale;
} SpanShares;

struct Pins {
    Arena *arena;
    const Run *run;
    const Attribution *attribution;
    const HoleMap *map;
    OrderedSet spans; /* by address */
    SpanShares *of_span;
    VEC(Share) shares;
    IndexVec stale;
    Share *of_site;
    OrderedSet ranking; /* sites, by what they strand */
    int64_t *held;      /* by site; scratch */
    IndexVec holders;   /* scratch */
    int64_t effort;
    bool has_changed;
    PinVec worst;
};

Pins *pins_new(Arena *arena, const Run *run, const Attribution *attribution, const HoleMap *map) {
    Pins *pins = NEW(arena, Pins);
    *pins = (Pins){arena,
                   run,
                   attribution,
                   map,
                   {.arena = arena},
                   NEW_ARRAY(arena, SpanShares, run->placement.spans.count),
                   .of_site = NEW_ARRAY(arena, Share, attribution->sites.count),
                   .ranking = {.arena = arena},
                   .held = NEW_ARRAY(arena, int64_t, attribution->sites.count)};
    return pins;
}

static void mark_stale(Pins *pins, uint32_t span) {
    if (!pins->of_span[span].is_stale) {
        pins->of_span[span].is_stale = true;
        VEC_PUSH(pins->arena, &pins->stale, span);
    }
}

void pins_add_span(Pins *pins, uint32_t span) {
    ordered_add(&pins->spans, span_mark(&pins->run->placement, span, MARK_SEGMENT_START));
    pins->of_span[span].exists = true;
    mark_stale(pins, span);
}

void pins_remove_span(Pins *pins, uint32_t span) {
    ordered_remove(&pins->spans, span_mark(&pins->run->placement, span, MARK_SEGMENT_START));
    pins->of_span[span].exists = false;
    mark_stale(pins, span);
}

void pins_touch(Pins *pins, uint64_t address) {
    const Ordered *around = ordered_before(&pins->spans, (Ordered){address, MARK_BLOCK});
    if (around) {
        mark_stale(pins, around->value);
    }
}

/* Among equals the earlier site comes first. */
static Ordered rank_of(const Pins *pins, SiteId site) {
    return (Ordered){(uint64_t)pins->of_site[site].stranded, UINT32_MAX - site, site};
}

static void count_shares(Pins *pins, const SpanShares *span, int64_t sign) {
    for (uint32_t i = span->first; i < span->first + span->count; i++) {
        Share share = pins->shares.items[i];
        ordered_remove(&pins->ranking, rank_of(pins, share.site));
        pins->of_site[share.site].bytes += sign * share.bytes;
        pins->of_site[share.site].stranded += sign * share.stranded;
        if (pins->of_site[share.site].stranded > 0) {
            ordered_add(&pins->ranking, rank_of(pins, share.site));
        }
        pins->has_changed = true;
    }
}

/* Fills `held` and `holders`, and returns their sum. */
static int64_t gather_holders(Pins *pins, const Segment *segment) {
    const OrderedSet *marks = &pins->map->marks;
    int64_t active = 0;
    pins->holders.count = 0;
    for (const Ordered *mark = ordered_from(marks, (Ordered){segment->address, MARK_BLOCK});
         mark && mark->tie == MARK_BLOCK && mark->key < segment_end(segment);
         mark = ordered_after(marks, *mark)) {
        SiteId site = site_of(pins->attribution, request_at(pins->run, mark->value));
        int64_t size = block_of(pins->run, mark->value).size;
        if (pins->held[site] == 0 && size > 0) {
            VEC_PUSH(pins->arena, &pins->holders, site);
        }
        pins->held[site] += size;
        active += size;
        pins->effort++;
    }
    return active;
}

static void share_out(Pins *pins, SpanShares *span, const Segment *segment) {
    int64_t active = gather_holders(pins, segment);
    int64_t free_bytes = segment->size - active;
    if (pins->holders.count > span->capacity) {
        span->first = (uint32_t)pins->shares.count;
        span->capacity = (uint32_t)pins->holders.count;
        VEC_RESERVE(pins->arena, &pins->shares, span->capacity);
        pins->shares.count += span->capacity;
    }
    for (size_t i = 0; i < pins->holders.count; i++) {
        SiteId site = pins->holders.items[i];
        int64_t bytes = pins->held[site];
        int64_t stranded = (int64_t)((double)bytes / (double)active * (double)free_bytes);
        if (free_bytes > 0) {
            pins->shares.items[span->first + span->count++] = (Share){site, bytes, stranded};
        }
        active -= bytes;
        free_bytes -= stranded;
        pins->held[site] = 0;
    }
}

int64_t pins_effort(const Pins *pins) {
    return pins->effort;
}

PinVec pins_worst(Arena *arena, Pins *pins) {
    while (pins->stale.count > 0) {
        uint32_t index = pins->stale.items[--pins->stale.count];
        SpanShares *span = &pins->of_span[index];
        count_shares(pins, span, -1);
        span->count = 0;
        span->is_stale = false;
        if (span->exists) {
            share_out(pins, span, &pins->run->placement.spans.items[index].segment);
            count_shares(pins, span, 1);
        }
    }
    if (pins->has_changed) {
        pins->has_changed = false;
        pins->worst = (PinVec){NEW_ARRAY(arena, Pin, MOST_PINS), 0, MOST_PINS};
        for (const Ordered *at = ordered_last(&pins->ranking); at && pins->worst.count < MOST_PINS;
             at = ordered_before(&pins->ranking, *at)) {
            Share share = pins->of_site[at->value];
            pins->worst.items[pins->worst.count++] =
                (Pin){site_at(pins->attribution, at->value), share.bytes, share.stranded};
        }
    }
    return pins->worst;
}
