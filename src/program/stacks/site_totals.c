#include "program/stacks/site_totals.h"

#include "base/text.h"

enum { MOST_OPERATORS = 3 };

/* By name among equals, since site ids follow the order of the file's keys. */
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
    total->count++;
    total->block_size = total->block_size == bytes ? bytes : UNKNOWN;
    return id;
}

SiteTotalVec site_tally_finish(SiteTally *tally) {
    arena_free(tally->ids.arena);
    VEC_SORT(&tally->totals, site_total_order);
    return tally->totals;
}

/* The bytes that each stack holds, and the total that they are part of. */
typedef struct {
    KeyIds ids; /* (total, stack) */
    NumberVec bytes;
} StackShares;

/* Stacks come largest first, so a site gets its main caller and its main operators. */
static void describe_totals(SiteTally *tally, const StackShares *shares) {
    Arena *scratch = shares->ids.arena;
    IndexVec largest = rank_largest(scratch, shares->bytes.items, shares->bytes.count, SIZE_MAX);
    KeyIds named = {.arena = scratch};
    uint8_t *operators = NEW_ARRAY(scratch, uint8_t, tally->totals.count);
    for (size_t i = 0; i < largest.count; i++) {
        uint64_t key = shares->ids.keys.items[largest.items[i]];
        uint32_t id = (uint32_t)(key >> 32);
        SiteTotal *total = &tally->totals.items[id];
        StackDetails details = stack_details(tally->attribution, (StackId)key);
        if (!total->caller && details.caller != NO_INDEX) {
            total->caller = label_text(tally->attribution, details.caller);
        }
        size_t known = named.keys.count;
        if (details.operator_name != NO_INDEX && operators[id] < MOST_OPERATORS &&
            shares->bytes.items[largest.items[i]] >= total->bytes / 100 &&
            key_id(&named, pair_key(id, details.operator_name)) == known) {
            const char *name = label_text(tally->attribution, details.operator_name);
            total->operators = operators[id]++ == 0
                                   ? name
                                   : arena_printf(tally->arena, "%s, %s", total->operators, name);
        }
    }
}

SiteTotalVec site_totals(Arena *arena, const Attribution *attribution, const Run *run,
                         Moment moment) {
    SiteTally tally = site_tally_new(arena, attribution);
    StackShares shares = {.ids = {.arena = tally.ids.arena}};
    for (size_t i = 0; i < request_count(run); i++) {
        const Request *request = request_at(run, i);
        if (!is_allocated_at(request, moment)) {
            continue;
        }
        uint32_t total =
            site_tally_add(&tally, site_of(attribution, request), block_of(run, i).size);
        uint32_t id = key_id(&shares.ids, pair_key(total, request->stack));
        if (id == shares.bytes.count) {
            VEC_PUSH(shares.ids.arena, &shares.bytes, 0);
        }
        shares.bytes.items[id] += block_of(run, i).size;
    }
    describe_totals(&tally, &shares);
    return site_tally_finish(&tally);
}
