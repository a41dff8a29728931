#include "render/text/oom_state_words.h"

#include "base/units.h"
#include "findings/holder_totals.h"
#include "findings/incidents.h"
#include "render/text/compare_phrases.h"
#include "render/text/moment_words.h"
#include "render/text/plan_words.h"
#include "render/text/prose.h"

enum {
    FEW = 3,
    MOST_PINS = 2,
    /* The CUDA context alone takes up to about this part of a device, and nobody can help that. */
    USUAL_OUTSIDE_FRACTION = 25,
};

static void describe_traceback(OomWriter *writer) {
    HolderTotalVec holders =
        holder_totals(writer->arena, writer->device, (Moment)writer->oom->event);
    for (size_t i = 0; i < holders.count; i++) {
        const HolderTotal *total = &holders.items[i];
        if (total->holder.is_traceback && total->bytes >= writer->oom->size) {
            ADD_EVIDENCE(writer->arena, &writer->statement,
                         "%s of that belongs to calls that failed earlier, and is held by their "
                         "traceback (%s).",
                         size_text(total->bytes).text, total->holder.path);
            return;
        }
    }
}

static void describe_holders(OomWriter *writer) {
    Arena *arena = writer->arena;
    const Incident *incident = writer->incident;
    if (incident->sites.count == 0) {
        return;
    }
    if (categories_explain_most(&incident->categories)) {
        ADD_EVIDENCE(arena, &writer->statement, "%s was allocated, led by %s.",
                     size_text(incident->allocated).text,
                     top_categories_phrase(arena, &incident->categories, incident->allocated,
                                           incident->unknown_holder));
        statement_name_site(arena, &writer->statement, incident->unknown_holder);
    } else {
        ADD_EVIDENCE(arena, &writer->statement, "%s was allocated, most of all by %s.",
                     size_text(incident->allocated).text,
                     top_sites_phrase(arena, &incident->sites));
    }
    name_top_sites(arena, &writer->statement, &incident->sites);
    describe_traceback(writer);
    describe_logits(arena, writer->device, (Moment)incident->oom->event, &writer->statement);
    if (incident->layout.usage.pending > incident->oom->size / 10) {
        ADD_EVIDENCE(arena, &writer->statement,
                     "Another %s had been freed but was waiting for other streams (record_stream).",
                     size_text(incident->layout.usage.pending).text);
    }
}

/* The headroom's sentence has the device's size, where the recorder noted that. */
static void describe_outside(OomWriter *writer) {
    Arena *arena = writer->arena;
    const DeviceSummary *summary = writer->device->summary;
    int64_t reachable = writer->oom->reachable;
    int64_t total = summary->has_facts ? summary->facts.total_memory : UNKNOWN;
    ShortText reach = size_text(reachable);
    if (total == UNKNOWN || total < reachable) {
        if (piled_up_bytes(writer->incident) > 0) {
            return; /* a leak would have filled any card */
        }
        ADD_EVIDENCE(arena, &writer->statement,
                     "If the card has much more than %s, NCCL or another process holds the rest.",
                     reach.text);
    } else if (total - reachable > total / USUAL_OUTSIDE_FRACTION) {
        ADD_EVIDENCE(arena, &writer->statement,
                     "PyTorch could reach only %s of the device's %s. The CUDA context, NCCL or "
                     "other processes held the other %s.",
                     reach.text, size_text(total).text, size_text(total - reachable).text);
    }
}

static void describe_reach(OomWriter *writer) {
    Arena *arena = writer->arena;
    const Oom *oom = writer->oom;
    double fraction = writer->device->recording->settings.memory_fraction;
    if (oom->verdict == VERDICT_LIMIT && fraction < 1) {
        ADD_EVIDENCE(arena, &writer->statement,
                     "The settings cap PyTorch at %s%% of the device "
                     "(per_process_memory_fraction), and it had reserved %s.",
                     decimal_text(fraction * 100, 2).text,
                     size_text(run_reserved(writer->device->run, (Moment)oom->event)).text);
    } else if (oom->verdict == VERDICT_LIMIT) {
        ADD_EVIDENCE(arena, &writer->statement, "%s",
                     "The limit is a per-process cap (torch.cuda.set_per_process_memory_fraction), "
                     "or another process that was using the device at that instant.");
    } else if (oom->reachable != UNKNOWN) {
        describe_outside(writer);
    }
}

static const char *excuse_phrase(const OomWriter *writer) {
    static const char *const excuses[] = {
        [HOLE_IN_PRIVATE_POOL] = "belongs to the private pool of a CUDA graph or MemPool",
        [HOLE_OUTSIDE_PRIVATE_POOL] =
            "is outside the request's private pool, and the cache is not released during a capture",
        [HOLE_ON_OTHER_STREAM] =
            "belongs to another stream, and each stream has a cache of its own",
        [HOLE_OF_OTHER_SIZE_CLASS] = "is in the pool for the other size of block",
        [HOLE_KEPT_WHOLE] = "is kept whole by max_split_size_mb",
        [HOLE_UNEXPLAINED] = "was passed over for a reason that the snapshot does not show",
    };
    return writer->incident->excuse == HOLE_TOO_SMALL ? "is too small"
                                                      : excuses[writer->incident->excuse];
}

static void describe_cache(OomWriter *writer) {
    Arena *arena = writer->arena;
    const Layout *layout = &writer->incident->layout;
    TextVec parts = {0};
    int64_t unlisted = layout->usage.free;
    for (size_t i = 0; i < layout->lanes.count && parts.count < FEW; i++) {
        const Lane *lane = &layout->lanes.items[i];
        if (lane->usage.free > 0 && lane->usage.free >= layout->usage.free / 20) {
            VEC_PUSH(arena, &parts,
                     arena_printf(arena, "%s (%s)", size_text(lane->usage.free).text,
                                  lane_name(arena, &lane->segments->segment)));
            unlisted -= lane->usage.free;
        }
    }
    if (unlisted > 0) {
        VEC_PUSH(arena, &parts, arena_printf(arena, "%s (other pools)", size_text(unlisted).text));
    }
    ADD_EVIDENCE(arena, &writer->statement,
                 "Free in PyTorch's cache: %s. The largest free block, %s, %s.",
                 prose_list(arena, &parts), size_text(layout->usage.largest_free).text,
                 excuse_phrase(writer));
}

static void describe_private_pools(OomWriter *writer) {
    Arena *arena = writer->arena;
    if (writer->incident->free_in_other_pools >= writer->oom->size / 2) {
        ADD_EVIDENCE(arena, &writer->statement,
                     "The %s in private pools is kept for CUDA graphs or MemPools. No other "
                     "request can use it until they are deleted.",
                     size_text(writer->incident->free_in_other_pools).text);
    }
}

static void describe_pins(OomWriter *writer) {
    Arena *arena = writer->arena;
    TextVec pins = {0};
    for (size_t i = 0; i < min_size(writer->oom->pinned_by.count, MOST_PINS); i++) {
        const Pin *pin = &writer->oom->pinned_by.items[i];
        if (pin->stranded >= writer->oom->cached_free / 100) {
            VEC_PUSH(arena, &pins,
                     arena_printf(arena, "%s (holds %s, strands %s)", site_phrase(arena, pin->site),
                                  size_text(pin->bytes).text, size_text(pin->stranded).text));
            statement_name_site(arena, &writer->statement, pin->site);
        }
    }
    if (pins.count > 0) {
        ADD_EVIDENCE(arena, &writer->statement,
                     "Partly used segments cannot be given back. They are pinned by %s.",
                     prose_list(arena, &pins));
    }
}

/* With private pools a replay is stricter than the device, so its failure proves too little. */
static void describe_futile_settings(OomWriter *writer) {
    const Incident *incident = writer->incident;
    bool has_setting = false;
    for (size_t i = 0; i < incident->remedies.count; i++) {
        has_setting |= incident->remedies.items[i]->setting.key != NULL;
    }
    if (writer->oom->verdict == VERDICT_FRAGMENTATION && incident->advised && !has_setting &&
        incident->replay_fails_too && !has_private_pool(&writer->device->run->workload)) {
        ADD_EVIDENCE(writer->arena, &writer->statement, "%s",
                     "None of the allocator settings tried gets past this request in a replay.");
    }
}

static void describe_free_memory(OomWriter *writer) {
    if (writer->incident->layout.usage.free >= max_i64(writer->oom->size / 2, 1)) {
        describe_cache(writer);
    }
    describe_pins(writer);
    describe_futile_settings(writer);
}

void describe_oom_state(OomWriter *writer) {
    Cause cause = writer->oom->cause;
    describe_whole_step(writer->arena, writer->device, writer->incident, &writer->statement);
    describe_holders(writer);
    /* Holes and pins would only lead astray where the device was simply full, or a leak filled it.
     */
    if (cause == CAUSE_FRAGMENTATION || cause == CAUSE_LIMIT || cause == CAUSE_UNKNOWN) {
        describe_free_memory(writer);
    }
    if (piled_up_bytes(writer->incident) == 0) {
        describe_private_pools(writer);
    }
    describe_reach(writer);
}
