#include "findings/prose.h"

#include "base/ranking.h"
#include "base/text.h"
#include "base/units.h"

enum { FEW = 3, SMALLEST_SHARE_PERCENT = 3 };

const char *prose_list(Arena *arena, const TextVec *parts) {
    const char *list = "";
    for (size_t i = 0; i < parts->count; i++) {
        const char *separator = i == 0 ? "" : i + 1 < parts->count ? ", " : " and ";
        list = arena_printf(arena, "%s%s%s", list, separator, parts->items[i]);
    }
    return list;
}

const char *category_phrase(const char *name) {
    static const char *const phrases[CATEGORY_COUNT] = {
        "parameters",  "optimizer state", "inputs",          "temporaries",
        "activations", "gradients",       "autograd detail", "unknown",
    };
    Category category = category_named(name);
    return category < CATEGORY_COUNT ? phrases[category] : name;
}

const char *site_phrase(Arena *arena, Site site) {
    if (site.function) {
        return site.text;
    }
    return arena_printf(arena, "blocks %s%s", starts_with(site.text, "no ") ? "with " : "",
                        site.text);
}

const char *top_sites_phrase(Arena *arena, const SiteTotalVec *sites) {
    TextVec parts = {0};
    for (size_t i = 0; i < min_size(sites->count, FEW); i++) {
        const SiteTotal *total = &sites->items[i];
        if (total->bytes >= sites->items[0].bytes / 100) {
            VEC_PUSH(arena, &parts,
                     arena_printf(arena, "%s (%s)", site_phrase(arena, total->site),
                                  size_text(total->bytes).text));
        }
    }
    return prose_list(arena, &parts);
}

static bool is_known(const NamedBytes *category) {
    return !text_equal(category->name, category_name(CATEGORY_UNKNOWN));
}

const char *top_categories_phrase(Arena *arena, const NamedBytesVec *categories, int64_t total) {
    int64_t weights[MAX_CATEGORIES] = {0};
    for (size_t i = 0; i < categories->count; i++) {
        const NamedBytes *category = &categories->items[i];
        if (is_known(category) && category->bytes >= total / 100 * SMALLEST_SHARE_PERCENT) {
            weights[i] = category->bytes;
        }
    }
    IndexVec largest = rank_largest(arena, weights, categories->count, FEW);
    TextVec parts = {0};
    for (size_t i = 0; i < largest.count; i++) {
        const NamedBytes *category = &categories->items[largest.items[i]];
        VEC_PUSH(arena, &parts,
                 arena_printf(arena, "%s (%s)", category_phrase(category->name),
                              size_text(category->bytes).text));
    }
    return prose_list(arena, &parts);
}

bool categories_explain_most(const NamedBytesVec *categories) {
    int64_t balance = 0;
    for (size_t i = 0; i < categories->count; i++) {
        const NamedBytes *category = &categories->items[i];
        balance += is_known(category) ? category->bytes : -category->bytes;
    }
    return balance > 0;
}
