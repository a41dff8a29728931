#include "compare/which_rank.h"

#include "compare/site_match.h"
#include "model/coverage.h"

/* Blocks are far larger when they are this many times the usual size. */
enum { OVERSIZE_FACTOR = 2 };

static int64_t usual_spread(const Member *member) {
    return member_peak(member->median) / 100 * USUAL_SPREAD_PERCENT;
}

static int deviation(const Member *member) {
    if (member_excess(member) > usual_spread(member)) {
        return 1;
    }
    /* A lower bound below the median tells nothing, unless all that there is are lower bounds. */
    bool can_be_low = member_is_comparable(member) ||
                      (!member_is_comparable(member->median) && !device_crash(member->device));
    return can_be_low && member_excess(member) < -usual_spread(member) ? -1 : 0;
}

/* The member that is furthest from its median in one direction, or NULL if none stands out. */
static const Member *find_outlier(const Fleet *fleet, int direction) {
    const Member *outlier = NULL;
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (member->median && deviation(member) == direction &&
            (!outlier || member_excess(member) * direction > member_excess(outlier) * direction)) {
            outlier = member;
        }
    }
    return outlier;
}

static Survivors find_survivors(const Fleet *fleet, const Member *subject) {
    const IndexVec *peers = subject->peers;
    if (!member_is_comparable(subject->median)) {
        return (Survivors){0};
    }
    return (Survivors){(int64_t)peers->count, member_peak(&fleet->members.items[peers->items[0]]),
                       member_peak(&fleet->members.items[VEC_LAST(peers)])};
}

/* Keeps the costliest of the candidates that are far larger, and large enough to matter. */
static void consider(Oversize *best, Oversize candidate, int64_t blocks) {
    if (candidate.usual_size > 0 && candidate.size / OVERSIZE_FACTOR >= candidate.usual_size) {
        candidate.excess = (candidate.size - candidate.usual_size) * blocks;
        if (candidate.excess > usual_spread(candidate.member) && candidate.excess > best->excess) {
            *best = candidate;
        }
    }
}

static int64_t average_size(const SiteTotal *total) {
    return total->bytes / max_i64(total->count, 1);
}

/* Ranks run the same code, so their sites are the same text. */
static void consider_sites(Arena *arena, Oversize *best, const Member *member) {
    const SiteTotalVec *usual = &member->median->device->sites;
    const SiteTotalVec *own = &member->device->sites;
    Interner texts = {.arena = arena_new(arena)};
    IndexVec positions = {0}; /* among the usual sites, by text */
    for (uint32_t i = 0; i < usual->count; i++) {
        if (intern_text(&texts, usual->items[i].site.text) == positions.count) {
            VEC_PUSH(texts.arena, &positions, i);
        }
    }
    for (size_t i = 0; i < own->count; i++) {
        const SiteTotal *total = &own->items[i];
        uint32_t id = intern_text(&texts, total->site.text);
        const SiteTotal *twin = id < positions.count ? &usual->items[positions.items[id]] : NULL;
        /* Bytes must have grown too, or the average rose only for want of small blocks. */
        if (total->site.function && twin && total->bytes - twin->bytes > usual_spread(member)) {
            consider(best,
                     (Oversize){OVERSIZE_AVERAGE, member, total->site, average_size(total),
                                average_size(twin)},
                     max_i64(total->count, 1));
        }
    }
    arena_free(texts.arena);
}

static void consider_member(Arena *arena, Oversize *best, const Member *member) {
    const DeviceSummary *device = member->device;
    const DeviceSummary *usual = member->median->device;
    consider_sites(arena, best, member);
    if (!usual->has_largest || !member_is_comparable(member->median)) {
        return;
    }
    int64_t usual_size = usual->largest_allocation.bytes;
    const SiteTotal *largest = &device->largest_allocation;
    if (device->has_largest && largest->site.function) {
        consider(best,
                 (Oversize){OVERSIZE_BLOCK, member, largest->site, largest->bytes, usual_size}, 1);
    }
    const Oom *crash = device_crash(device);
    if (crash && crash->site.function) {
        consider(best, (Oversize){OVERSIZE_REQUEST, member, crash->site, crash->size, usual_size},
                 1);
    }
}

static void count_member(Arena *arena, RankFinding *finding, const Member *member) {
    const DeviceSummary *device = member->device;
    bool crashed = device_crash(device) != NULL;
    finding->gpus++;
    finding->crashed += crashed;
    finding->recovered += !crashed && ooms_that_count(arena, device).count > 0;
    finding->leaking += device->leaks.count > 0;
    finding->without_history += !crashed && !member_is_comparable(member);
    finding->windows += is_window(device);
}

RankFinding which_rank(Arena *arena, const Fleet *fleet) {
    RankFinding finding = {0};
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (member->median) {
            count_member(arena, &finding, member);
            consider_member(arena, &finding.oversize, member);
        }
    }
    const Member *subject = finding.crashed > 0 ? fleet->worst : find_outlier(fleet, 1);
    finding.subject = subject = subject ? subject : find_outlier(fleet, -1);
    if (subject) {
        SiteChangeVec changes =
            site_changes_between(arena, &subject->median->device->sites, &subject->device->sites);
        finding.direction = deviation(subject);
        finding.differences = leading_changes(arena, &changes, finding.direction);
        finding.survivors = find_survivors(fleet, subject);
    }
    return finding;
}
