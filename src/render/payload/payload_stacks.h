/* The stacks, labels and contexts that a device's payload refers to, renumbered densely. All stacks
 * share one parent-linked tree, in which each has a leaf for every FramesMode. */
#ifndef SNAPVIZ_RENDER_PAYLOAD_PAYLOAD_STACKS_H
#define SNAPVIZ_RENDER_PAYLOAD_PAYLOAD_STACKS_H

#include "base/key_ids.h"
#include "program/stacks/attribution.h"
#include "render/payload/payload.h"

typedef struct {
    Payload *payload;
    const Attribution *attribution;
    size_t node_limit; /* past it, new stacks are shortened */
    KeyIds stacks;
    KeyIds nodes;
    KeyIds labels;
    KeyIds contexts;
    IndexVec path;
    bool any_shortened;
} PayloadStacks;

PayloadStacks payload_stacks_new(Payload *payload, const Attribution *attribution,
                                 size_t node_limit);
uint32_t payload_stack(PayloadStacks *stacks, StackId stack, SiteId site);
uint32_t payload_site(PayloadStacks *stacks, SiteId site);
uint32_t payload_context(PayloadStacks *stacks, ContextId context);
void payload_stacks_finish(PayloadStacks *stacks, const SourceLines *sources);

#endif
