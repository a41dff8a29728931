#include "view/site_curves.h"

#include <string.h>

const char *shared_site_name(const Comparison *comparison, const ComparedSide *side, SiteId site) {
    if (side == &comparison->before && comparison->matches.sites[site] != NO_INDEX) {
        site = comparison->matches.sites[site];
        side = &comparison->after;
    }
    return site_at(side->device->study->attribution, site).text;
}

const Series *site_curves(Arena *arena, const Comparison *comparison, const ComparedSide *side,
                          const Axis *axis, const Interner *names) {
    /* Each name gets a band, and all other sites share one more. */
    size_t others = interner_count(names);
    Bands bands = {GROUP_BY_SITE, .bands = {.count = others + 1},
                   .keys = group_keys_new(arena, &axis->holdings, GROUP_BY_SITE)};
    bands.of_key = NEW_ARRAY(arena, uint8_t, bands.keys->count);
    for (SiteId site = 0; site < bands.keys->count; site++) {
        const char *name = shared_site_name(comparison, side, site);
        bands.of_key[site] = (uint8_t)min_size(interner_lookup(names, name, strlen(name)), others);
    }
    return timeline_bands(arena, axis, &bands);
}
