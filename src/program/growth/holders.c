/* A variable of the loop also holds each block for a while. So a holder counts only if one look saw
 * it hold the blocks of several rounds, or the one block that is replaced by ever larger ones. */
#include "program/growth/holders.h"

#include <string.h>

/* One holder of one site's blocks, at one look. It has no padding, so that it can be interned. */
typedef struct {
    SiteId site;
    uint32_t path;
    Moment seen_at;
} ClaimKey;

typedef struct {
    SiteId site;
    Holder holder;
    int64_t bytes;
    Moment first_round_end;
    bool counts;
} Claim;

typedef VEC(Claim) ClaimVec;

static ClaimVec gather_claims(Arena *arena, const Program *program, const Attribution *attribution,
                              const Growths *growths) {
    Interner paths = {.arena = arena};
    Interner keys = {.arena = arena};
    ClaimVec claims = {0};
    for (size_t i = 0; i < growths->kept.count; i++) {
        const KeptBlock *kept = &growths->kept.items[i];
        const TensorLabel *label = known_label(&program->recording->known, kept->request);
        if (!label || !label->holder.path) {
            continue;
        }
        const Request *request = request_at(program->run, kept->request);
        ClaimKey key = {site_of(attribution, request), intern_text(&paths, label->holder.path),
                        label->held_at};
        uint32_t id = intern(&keys, &key, sizeof key);
        if (id == claims.count) {
            VEC_PUSH(arena, &claims, (Claim){key.site, label->holder, 0, kept->round_end});
        }
        Claim *claim = &claims.items[id];
        claim->bytes = add_checked(claim->bytes, request->size);
        claim->counts |= kept->first_size > 0 || kept->round_end != claim->first_round_end;
    }
    return claims;
}

void name_holders(Arena *scratch, const Program *program, const Attribution *attribution,
                  Growths *growths) {
    ClaimVec claims = gather_claims(scratch, program, attribution, growths);
    Interner sites = {.arena = scratch};
    const Claim **largest = NEW_ARRAY(scratch, const Claim *, claims.count); /* by id in `sites` */
    for (size_t i = 0; i < claims.count; i++) {
        const Claim *claim = &claims.items[i];
        uint32_t id = intern_text(&sites, site_at(attribution, claim->site).text);
        if (claim->counts && (!largest[id] || claim->bytes > largest[id]->bytes)) {
            largest[id] = claim;
        }
    }
    GrowthVec *lists[] = {&growths->leaks, &growths->suspects, &growths->garbage};
    for (size_t list = 0; list < COUNT_OF(lists) && claims.count > 0; list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            Growth *growth = &lists[list]->items[i];
            uint32_t id = interner_lookup(&sites, growth->site.text, strlen(growth->site.text));
            if (id != NO_INDEX && largest[id]) {
                growth->holder = largest[id]->holder;
            }
        }
    }
}
