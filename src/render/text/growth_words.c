#include "render/text/growth_words.h"

#include "base/units.h"
#include "render/text/compare_phrases.h"
#include "render/text/prose.h"

enum { MOST_SITES = 3 };

static const char graph_remedy[] =
    "A loss or output that is kept holds its whole autograd graph. Keep .item() or .detach() "
    "instead, or run under torch.no_grad().";

static const char *sources_phrase(Arena *arena, const GrowthVec *sites) {
    const char *first = site_phrase(arena, sites->items[0].site);
    return sites->count == 1 ? first
                             : arena_printf(arena, "%s and %s", first,
                                            counted((int64_t)sites->count - 1, "other site").text);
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
        FINDING_LEAK,
        arena_printf(arena, "Memory from %s keeps growing and is not freed while the loop runs.",
                     sources_phrase(arena, sites))};
    for (size_t i = 0; i < min_size(sites->count, MOST_SITES); i++) {
        const Growth *growth = &sites->items[i];
        ADD_EVIDENCE(arena, &statement, "That from %s grows by %s a round on average, over %s.",
                     site_phrase(arena, growth->site), size_text(growth->bytes_per_step).text,
                     counted(growth->steps, "round").text);
        statement_name_site(arena, &statement, growth->site);
    }
    return statement;
}

static const char *with_saving(Arena *arena, const DeviceStudy *device, const Finding *finding,
                               const char *remedy) {
    if (finding->growth.peak_after == UNKNOWN) {
        return remedy;
    }
    const char *premise = finding->kind == FINDING_LEAK
                              ? "With that memory freed after each round"
                              : "If that memory can be freed after each round";
    return arena_printf(arena, "%s %s, the peak falls from %s to %s.", remedy, premise,
                        size_text(device->summary->peak.bytes[MEASURE_ALLOCATED]).text,
                        size_text(finding->growth.peak_after).text);
}

static const char *leak_remedy(const DeviceStudy *device, const Finding *finding) {
    const Program *program = device->program;
    if (program->has_stacks && program->main_loop && program->main_loop->kind == LOOP_PLAIN) {
        return "No model is seen to run in this loop, so it may be filling a list on purpose. If "
               "not, look for a list or dict that keeps this tensor.";
    }
    if (finding->growth.retains_graph) {
        return "Each step's graph outlives its backward pass. Call .detach() on any state or loss "
               "that "
               "goes on to the next step, and drop retain_graph.";
    }
    return finding->growth.holds_graph
               ? graph_remedy
               : "Look for a list, dict or running total that keeps this tensor from step to step. "
                 "Store .item() or .detach().cpu() instead, or bound the container.";
}

static const char *garbage_remedy(const Finding *finding) {
    return finding->growth.holds_graph
               ? graph_remedy
               : "Look for a list or running total that keeps it until then. If there is none, a "
                 "reference cycle may hold it until Python's garbage collector runs; "
                 "torch.utils.viz._cycles.warn_tensor_cycles() finds those.";
}

Statement growth_statement(Arena *arena, const DeviceStudy *device, const Finding *finding) {
    const GrowthVec *sites = &finding->growth.sites;
    const char *sources = sources_phrase(arena, sites);
    const char *rate = arena_copy_text(arena, size_text(finding->bytes).text);
    int64_t steps = sites->items[0].steps;
    Statement statement = {finding->kind};
    list_sites(arena, sites, &statement);
    if (finding->kind == FINDING_LEAK && !share_a_loop(sites)) {
        statement = leaks_of_several_loops(arena, sites);
        statement.remedy = with_saving(arena, device, finding, leak_remedy(device, finding));
    } else if (finding->kind == FINDING_LEAK) {
        statement.text = arena_printf(
            arena, "Memory from %s grows by %s a step and is not freed while the loop runs.",
            sources, rate);
        ADD_EVIDENCE(arena, &statement,
                     "It has grown for %s; 1,000 more at that rate would add %s.",
                     counted(steps, "step").text,
                     size_text(min_i64(finding->bytes, MAX_SIZE / 1000) * 1000).text);
        statement.remedy = with_saving(arena, device, finding, leak_remedy(device, finding));
    } else if (finding->kind == FINDING_GARBAGE) {
        statement.text = arena_printf(arena,
                                      "Memory from %s piles up by %s a round for up to %s and is "
                                      "then given back, so it is not a leak.",
                                      sources, rate, counted(steps, "round").text);
        statement.remedy = with_saving(arena, device, finding, garbage_remedy(finding));
    } else if (steps >= FEWEST_ROUNDS_OF_A_LEAK) {
        statement.text = arena_printf(
            arena, "Memory from %s grows by %s a step, which is too little to call a leak.",
            sources, rate);
    } else {
        statement.text = arena_printf(arena,
                                      "Memory from %s may be leaking: it grows by %s in each of "
                                      "%s, which are too few to be sure.",
                                      sources, rate, counted(steps, "step").text);
        statement.remedy = with_saving(arena, device, finding, "Record a few more steps to tell.");
    }
    return statement;
}
