#include "program/stacks/site_totals.h"

#include "base/text.h"
#include "program/stacks/thresholds.h"

/* Equal totals go by name, since site ids depend on the order of the file's keys. */
static int site_total_order(const void *left, const void *right) {
    const SiteTotal *a = left;
    const SiteTotal *b = right;
    return a->bytes != b->bytes ? ORDER(b->bytes, a->bytes)
                                : natural_order(a->site.text, b->site.text);
}

SiteTally site_tally_new(Arena *arena, const Attribution *attribution) {
    return (SiteTally){arena, attribution, .ids = {.arena = arena_new(arena)}};
}

uint32_t site_tally_add(SiteTally *tally, SiteId site, int64_t bytes) {
    uint32_t id = key_id(&tally->ids, site);
    if (id == tally->totals.count) {
        VEC_PUSH(tally->arena, &tally->totals,
                 (SiteTotal){site_at(tally->attribution, site), .block_size = bytes,
                             .package = tally->attribution->sites.items[site].package});
    }
    SiteTotal *total = &tally->totals.items[id];
    total->bytes += bytes;
    total->count += total->count != UNKNOWN;
    total->block_size = total->block_size == bytes ? bytes : UNKNOWN;
    return id;
}

SiteTotalVec site_tally_finish(SiteTally *tally) {
    arena_free(tally->ids.arena);
    VEC_SORT(&tally->totals, site_total_order);
    return tally->totals;
}

/* How the bytes of each site's total divide among some things, such as stacks or operators. */
typedef struct {
    KeyIds ids; /* (total, thing) */
    NumberVec bytes;
} Shares;

typedef struct {
    uint32_t total;
    uint32_t thing;
    int64_t bytes;
} Share;

typedef VEC(Share) ShareVec;

static void add_share(Shares *shares, Share share) {
    uint32_t id = key_id(&shares->ids, pair_key(share.total, share.thing));
    if (id == shares->bytes.count) {
        VEC_PUSH(shares->ids.arena, &shares->bytes, 0);
    }
    shares->bytes.items[id] += share.bytes;
}

/* The shares that make up at least a given part of their totals, largest first. */
static ShareVec shares_over(const SiteTally *tally, const Shares *shares, int percent) {
    Arena *scratch = shares->ids.arena;
    IndexVec largest = rank_largest(scratch, shares->bytes.items, shares->bytes.count, SIZE_MAX);
    ShareVec found = {0};
    for (size_t i = 0; i < largest.count; i++) {
        uint64_t key = shares->ids.keys.items[largest.items[i]];
        Share share = {(uint32_t)(key >> 32), (uint32_t)key, shares->bytes.items[largest.items[i]]};
        if (share.bytes >= tally->totals.items[share.total].bytes / 100 * percent) {
            VEC_PUSH(scratch, &found, share);
        }
    }
    return found;
}

static void name_operators(SiteTally *tally, const Shares *operators) {
    ShareVec shares = shares_over(tally, operators, LEAST_PERCENT_OF_AN_OPERATOR);
    uint8_t *named = NEW_ARRAY(tally->ids.arena, uint8_t, tally->totals.count);
    for (size_t i = 0; i < shares.count; i++) {
        SiteTotal *total = &tally->totals.items[shares.items[i].total];
        const char *name = label_text(tally->attribution, shares.items[i].thing);
        if (named[shares.items[i].total]++ < MOST_OPERATORS) {
            total->operators = total->operators
                                   ? arena_printf(tally->arena, "%s, %s", total->operators, name)
                                   : name;
        }
    }
}

/* A site gets the caller of its largest stack, its main operators and its main module. */
static void describe_stacks(SiteTally *tally, const Shares *stacks) {
    const Attribution *attribution = tally->attribution;
    Shares operators = {.ids = {.arena = tally->ids.arena}};
    Shares parts = operators;
    ShareVec shares = shares_over(tally, stacks, 0);
    for (size_t i = 0; i < shares.count; i++) {
        Share share = shares.items[i];
        SiteTotal *total = &tally->totals.items[share.total];
        StackDetails details = stack_details(attribution, share.thing);
        FoldId part = part_of_stack(attribution, share.thing);
        if (!total->caller && details.caller != NO_INDEX) {
            total->caller = label_text(attribution, details.caller);
        }
        if (details.operator_name != NO_INDEX) {
            add_share(&operators, (Share){share.total, details.operator_name, share.bytes});
        }
        if (part != NO_FOLD) {
            add_share(&parts, (Share){share.total, part, share.bytes});
        }
    }
    name_operators(tally, &operators);
    shares = shares_over(tally, &parts, LEAST_PERCENT_OF_AN_OWNER);
    for (size_t i = 0; i < shares.count; i++) {
        tally->totals.items[shares.items[i].total].module =
            fold_at(&attribution->modules, shares.items[i].thing)->brief;
    }
}

static void name_holders(SiteTally *tally, const Shares *holders, const TextVec *paths) {
    ShareVec shares = shares_over(tally, holders, LEAST_PERCENT_OF_AN_OWNER);
    for (size_t i = 0; i < shares.count; i++) {
        tally->totals.items[shares.items[i].total].held_by = paths->items[shares.items[i].thing];
    }
}

SiteTotalVec site_totals(Arena *arena, const Attribution *attribution, const Recording *recording,
                         Moment moment) {
    const Run *run = &recording->run;
    SiteTally tally = site_tally_new(arena, attribution);
    Shares stacks = {.ids = {.arena = tally.ids.arena}};
    Shares holders = stacks;
    Interner path_ids = {.arena = tally.ids.arena};
    TextVec paths = {0};
    for (uint32_t i = NO_INDEX; next_allocated(run, moment, &i);) {
        const Request *request = request_at(run, i);
        int64_t size = block_of(run, i).size;
        uint32_t total = site_tally_add(&tally, site_of(attribution, request), size);
        add_share(&stacks, (Share){total, request->stack, size});
        if (request->is_amount) {
            tally.totals.items[total].count = tally.totals.items[total].block_size = UNKNOWN;
        }
        const char *path = variable_of(known_label(&recording->known, i));
        if (path) {
            uint32_t id = intern_text(&path_ids, path);
            if (id == paths.count) {
                VEC_PUSH(path_ids.arena, &paths, path);
            }
            add_share(&holders, (Share){total, id, size});
        }
    }
    describe_stacks(&tally, &stacks);
    name_holders(&tally, &holders, &paths);
    return site_tally_finish(&tally);
}
