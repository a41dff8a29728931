#include "render/text/growth_words.h"

#include "base/text.h"
#include "base/units.h"
#include "model/coverage.h"
#include "render/text/compare_phrases.h"
#include "render/text/growth_remedies.h"
#include "render/text/prose.h"

enum { MOST_SITES = 3, ROUNDS_FORESEEN = 1000 };

/* `word` is what a round is called outside an evaluation. */
static const char *rounds_phrase(Arena *arena, const Growth *growth, const char *word) {
    if (growth->is_occasional) {
        return arena_printf(arena, "%s of that line", counted(growth->steps, "run").text);
    }
    if (growth->stage == STAGE_EVALUATION) {
        return arena_printf(arena, "%s batches", count_text(growth->steps).text);
    }
    return arena_copy_text(arena, counted(growth->steps, word).text);
}

const char *rate_phrase(Arena *arena, const Growth *growth, int64_t bytes, const char *word) {
    if (growth->is_occasional) {
        return arena_printf(arena, "%s each time that its line runs", size_text(bytes).text);
    }
    return growth->stage == STAGE_EVALUATION
               ? arena_printf(arena, "%s an evaluation batch", size_text(bytes).text)
               : arena_printf(arena, "%s a %s", size_text(bytes).text, word);
}

/* The other sites' memory may have other holders, so it is set apart unless it has the same. */
static const char *subject_phrase(Arena *arena, const GrowthVec *sites) {
    const char *holder = sites->items[0].holder.path;
    const char *site = site_phrase(arena, sites->items[0].site);
    bool share_holder = holder != NULL;
    for (size_t i = 1; i < sites->count && share_holder; i++) {
        share_holder =
            sites->items[i].holder.path && text_equal(sites->items[i].holder.path, holder);
    }
    ShortText count = counted((int64_t)sites->count - 1, "other site");
    const char *others = sites->count > 1 ? arena_printf(arena, " and %s", count.text) : "";
    if (!holder) {
        return arena_printf(arena, "Memory from %s%s", site, others);
    }
    return share_holder ? arena_printf(arena, "Memory held by %s (from %s%s)", holder, site, others)
                        : arena_printf(arena, "Memory held by %s (from %s), with that from %s,",
                                       holder, site, count.text);
}

static void list_sites(Arena *arena, const GrowthVec *sites, Statement *statement) {
    TextVec parts = {0};
    for (size_t i = 0; i < min_size(sites->count, MOST_SITES); i++) {
        VEC_PUSH(arena, &parts,
                 arena_printf(arena, "%s (%s)", site_phrase(arena, sites->items[i].site),
                              size_text(sites->items[i].bytes_per_step).text));
        statement_name_site(arena, statement, sites->items[i].site);
    }
    if (sites->count > 1) {
        ADD_EVIDENCE(arena, statement, "The fastest are %s.", prose_list(arena, &parts));
    }
}

/* Each site's rate is for a round of its own loop, so those of different loops do not add up. */
static bool share_a_loop(const GrowthVec *sites) {
    int64_t first = sites->items[0].steps;
    for (size_t i = 1; i < min_size(sites->count, MOST_SITES); i++) {
        if (sites->items[i].steps > 2 * first || first > 2 * sites->items[i].steps) {
            return false;
        }
    }
    return true;
}

static Statement leaks_of_several_loops(Arena *arena, const GrowthVec *sites) {
    Statement statement = {
        FINDING_LEAK, arena_printf(arena, "%s keeps growing and is not freed while the loop runs.",
                                   subject_phrase(arena, sites))};
    for (size_t i = 0; i < min_size(sites->count, MOST_SITES); i++) {
        const Growth *growth = &sites->items[i];
        ADD_EVIDENCE(arena, &statement, "That from %s grows by %s a round on average, over %s.",
                     site_phrase(arena, growth->site), size_text(growth->bytes_per_step).text,
                     counted(growth->steps, "round").text);
        statement_name_site(arena, &statement, growth->site);
    }
    return statement;
}

static Statement leak_statement(Arena *arena, const Finding *finding) {
    const GrowthVec *sites = &finding->growth.sites;
    const Growth *first = sites->items;
    if (!share_a_loop(sites)) {
        return leaks_of_several_loops(arena, sites);
    }
    Statement statement = {
        FINDING_LEAK, arena_printf(arena, "%s grows by %s and is not freed while the loop runs.",
                                   subject_phrase(arena, sites),
                                   rate_phrase(arena, first, finding->bytes, "step"))};
    list_sites(arena, sites, &statement);
    if (first->end == GROWTH_ENDS_IN_PAUSE) {
        ADD_EVIDENCE(arena, &statement,
                     "It paused near the end, with %s held. If this is a cache that has filled, "
                     "`check --allow-leak` excuses it.",
                     size_text(first->bytes).text);
        return statement;
    }
    int64_t foreseen = min_i64(finding->bytes, MAX_SIZE / ROUNDS_FORESEEN) * ROUNDS_FORESEEN;
    ADD_EVIDENCE(arena, &statement, "It has grown for %s; %s more at that rate would add %s.",
                 rounds_phrase(arena, first, "step"), count_text(ROUNDS_FORESEEN).text,
                 size_text(foreseen).text);
    return statement;
}

static const char *garbage_text(Arena *arena, const Finding *finding) {
    const GrowthVec *sites = &finding->growth.sites;
    const char *rate = rate_phrase(arena, sites->items, finding->bytes, "round");
    const char *rounds = rounds_phrase(arena, sites->items, "round");
    if (sites->items[0].end == GROWTH_ENDS_WITH_LOOP) {
        return arena_printf(arena,
                            "%s piles up by %s for %s. The loop gathers it only until it ends, so "
                            "it is not a leak.",
                            subject_phrase(arena, sites), rate, rounds);
    }
    return arena_printf(
        arena, "%s piles up by %s for up to %s and is then given back, so it is not a leak.",
        subject_phrase(arena, sites), rate, rounds);
}

static const char *suspect_text(Arena *arena, const Finding *finding) {
    const GrowthVec *sites = &finding->growth.sites;
    const Growth *first = sites->items;
    const char *subject = subject_phrase(arena, sites);
    if (first->end != GROWTH_ENDS_AS_USUAL) {
        int64_t bytes = 0;
        for (size_t i = 0; i < sites->count; i++) {
            bytes += sites->items[i].bytes;
        }
        return arena_printf(arena, "%s grew to about %s and then %s.", subject,
                            size_text(bytes).text,
                            first->end == GROWTH_ENDS_IN_TURNOVER
                                ? "levelled off, with old blocks freed as new ones came"
                                : "stopped growing. It may be a cache that has filled, or a leak "
                                  "that has paused");
    }
    if (first->steps >= FEWEST_ROUNDS_OF_A_LEAK) {
        return arena_printf(arena, "%s grows by %s, which is too little to call a leak.", subject,
                            rate_phrase(arena, first, finding->bytes, "step"));
    }
    return arena_printf(
        arena, "%s may be leaking: it grows by %s in each of %s, which are too few to be sure.",
        subject, size_text(finding->bytes).text, rounds_phrase(arena, first, "step"));
}

Statement growth_statement(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    Statement statement = {finding->kind};
    if (finding->kind == FINDING_LEAK) {
        statement = leak_statement(arena, finding);
    } else {
        statement.text = finding->kind == FINDING_GARBAGE ? garbage_text(arena, finding)
                                                          : suspect_text(arena, finding);
        list_sites(arena, &finding->growth.sites, &statement);
    }
    statement.remedy = growth_remedy(arena, device, finding);
    return statement;
}

static bool names_growth(const DeviceStudy *device) {
    for (size_t i = 0; i < device->findings.count; i++) {
        FindingKind kind = device->findings.items[i].kind;
        if (kind == FINDING_SUSPECT || kind == FINDING_GARBAGE || kind == FINDING_WORKSPACES) {
            return true;
        }
    }
    return false;
}

Statement steps_statement(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    const DeviceSummary *summary = device->summary;
    const char *steps = arena_copy_text(arena, counted(finding->count, "step").text);
    if (is_window(summary)) {
        steps = arena_printf(arena, "%s in %s", steps, window_phrase(arena, summary));
    }
    const char *text = arena_printf(arena, "No leak: no site keeps growing over the %s.", steps);
    if (!summary->leaks_known) {
        text =
            arena_printf(arena, "Nothing %sgrows over the %s, but it takes %d to rule out a leak.",
                         names_growth(device) ? "else " : "", steps, FEWEST_ROUNDS_OF_A_LEAK);
    } else if (names_growth(device)) {
        text = arena_printf(arena, "No other site keeps growing over the %s.", steps);
    } else if (summary->suspects.count > 0) {
        text = arena_printf(arena, "No site grows by enough to matter over the %s.", steps);
    }
    return (Statement){FINDING_STEPS, text};
}
