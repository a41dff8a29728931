#include "render/text/prose.h"

#include "base/ranking.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

enum { FEW = 3, SMALLEST_SHARE_PERCENT = 3 };

const char *prose_list(Arena *arena, const TextVec *parts) {
    const char *list = "";
    for (size_t i = 0; i < parts->count; i++) {
        const char *separator = i == 0 ? "" : i + 1 < parts->count ? ", " : " and ";
        list = arena_printf(arena, "%s%s%s", list, separator, parts->items[i]);
    }
    return list;
}

const char *site_phrase(Arena *arena, Site site) {
    if (site.function) {
        return site.text;
    }
    return arena_printf(arena, "blocks %s%s", starts_with(site.text, "no ") ? "with " : "",
                        site.text);
}

const char *module_phrase(Arena *arena, const char *module, Site site) {
    return module ? arena_printf(arena, "%s (at %s)", module, site.text) : site_phrase(arena, site);
}

const char *familiar_name(const SiteTotal *total) {
    if (total->held_by) {
        return total->held_by;
    }
    return total->package ? total->module : NULL;
}

static const char *site_with_size(Arena *arena, const SiteTotal *total) {
    const char *name = familiar_name(total);
    ShortText size = size_text(total->bytes);
    if (name && total->site.function) {
        return arena_printf(arena, "%s (%s, made at %s)", name, size.text, total->site.text);
    }
    return arena_printf(arena, "%s (%s)", name ? name : site_phrase(arena, total->site), size.text);
}

const char *top_sites_phrase(Arena *arena, const SiteTotalVec *sites) {
    TextVec parts = {0};
    for (size_t i = 0; i < min_size(sites->count, FEW); i++) {
        const SiteTotal *total = &sites->items[i];
        if (total->bytes >= sites->items[0].bytes / 100) {
            VEC_PUSH(arena, &parts, site_with_size(arena, total));
        }
    }
    return prose_list(arena, &parts);
}

static const char *category_with_size(Arena *arena, const NamedBytes *category, Site holder) {
    ShortText size = size_text(category->bytes);
    if (category_named(category->name) != CATEGORY_UNKNOWN) {
        return arena_printf(arena, "%s (%s)", category_phrase(category->name), size.text);
    }
    return holder.function ? arena_printf(arena, "memory of unknown purpose (%s, mostly from %s)",
                                          size.text, holder.text)
                           : arena_printf(arena, "memory of unknown purpose (%s)", size.text);
}

const char *holders_sentence(Arena *arena, const SiteTotalVec *sites, bool is_past) {
    bool is_one = sites->count == 1 || sites->items[1].bytes < sites->items[0].bytes / 100;
    const char *verb = is_one ? (is_past ? "holder was" : "holder is")
                              : (is_past ? "holders were" : "holders are");
    return arena_printf(arena, "The largest %s %s.", verb, top_sites_phrase(arena, sites));
}

const char *top_categories_phrase(Arena *arena, const NamedBytesVec *categories, int64_t total,
                                  Site unknown_holder) {
    int64_t weights[MAX_CATEGORIES] = {0};
    for (size_t i = 0; i < categories->count; i++) {
        const NamedBytes *category = &categories->items[i];
        if (category->bytes >= total / 100 * SMALLEST_SHARE_PERCENT) {
            weights[i] = category->bytes;
        }
    }
    IndexVec largest = rank_largest(arena, weights, categories->count, FEW);
    TextVec parts = {0};
    for (size_t i = 0; i < largest.count; i++) {
        const NamedBytes *category = &categories->items[largest.items[i]];
        VEC_PUSH(arena, &parts, category_with_size(arena, category, unknown_holder));
    }
    return prose_list(arena, &parts);
}

void statement_name_site(Arena *arena, Statement *statement, Site site) {
    if (site.text && !texts_hold(&statement->sites, site.text)) {
        VEC_PUSH(arena, &statement->sites, site.text);
    }
}

void statement_name_sites(Arena *arena, Statement *statement, const SiteTotalVec *sites) {
    for (size_t i = 0; i < sites->count; i++) {
        statement_name_site(arena, statement, sites->items[i].site);
    }
}

void name_top_sites(Arena *arena, Statement *statement, const SiteTotalVec *sites) {
    statement_name_sites(arena, statement,
                         &(SiteTotalVec){sites->items, min_size(sites->count, FEW)});
}

const char *capitalised(Arena *arena, const char *text) {
    return *text >= 'a' && *text <= 'z' ? arena_printf(arena, "%c%s", *text - 'a' + 'A', text + 1)
                                        : text;
}

const char *shell_word(Arena *arena, const char *word) {
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./:,-";
    if (*word && word[strspn(word, plain)] == '\0') {
        return word;
    }
    CharVec quoted = {0};
    for (const char *at = word; *at; at++) {
        chars_append(arena, &quoted, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    }
    return arena_printf(arena, "'%.*s'", (int)quoted.count, quoted.items);
}
