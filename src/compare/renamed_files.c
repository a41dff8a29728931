/* Each site has two traits: what it makes (an operator and a size), and where it stands (an
 * operator in a function). An edit tends to keep the first, and a new batch size the second. */
#include "compare/renamed_files.h"

#include "base/key_ids.h"

/* Only generated code has more files with no twin than this allows. */
enum { MOST_PAIRS = 1 << 16 };

typedef struct {
    uint32_t file;
    KeyedVec products; /* sorted, like the places */
    KeyedVec places;
    uint32_t best; /* the other side's likest, by position; NO_INDEX if there is none or a tie */
    size_t best_score;
} Traits;

typedef VEC(Traits) TraitsVec;

/* A summary knows no operators, so there the function and the line stand in. */
static void add_traits(Interner *names, Traits *traits, const SiteClues *clues) {
    uint32_t function = intern_text(names, clues->site.function ? clues->site.function : "");
    uint32_t callee = intern_text(names, clues->callee);
    bool has_callee = *clues->callee != '\0';
    int64_t product[] = {has_callee ? callee : function, clues->typical_size};
    int64_t place[] = {function, callee, has_callee ? 0 : clues->site.line};
    VEC_PUSH(names->arena, &traits->products, (Keyed){intern(names, product, sizeof product)});
    VEC_PUSH(names->arena, &traits->places, (Keyed){intern(names, place, sizeof place)});
}

static TraitsVec gather_traits(Interner *names, Orphans side) {
    TraitsVec all = {0};
    KeyIds files = {.arena = names->arena};
    for (size_t i = 0; i < side.sites->count; i++) {
        /* A site with no size only ever freed something. */
        if (side.file_of_site[i] == NO_INDEX || side.sites->items[i].typical_size == 0) {
            continue;
        }
        uint32_t id = key_id(&files, side.file_of_site[i]);
        if (id == all.count) {
            VEC_PUSH(names->arena, &all, (Traits){.file = side.file_of_site[i], .best = NO_INDEX});
        }
        add_traits(names, &all.items[id], &side.sites->items[i]);
    }
    for (size_t i = 0; i < all.count; i++) {
        keyed_sort(names->arena, &all.items[i].products);
        keyed_sort(names->arena, &all.items[i].places);
    }
    return all;
}

static size_t count_shared(const KeyedVec *left, const KeyedVec *right) {
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < left->count && j < right->count;) {
        int order = ORDER(left->items[i].key, right->items[j].key);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return shared;
}

/* 0 for files that are not alike enough to be one. */
static size_t likeness(const Traits *before, const Traits *after) {
    size_t sites =
        before->places.count > after->places.count ? before->places.count : after->places.count;
    size_t products = count_shared(&before->products, &after->products);
    size_t places = count_shared(&before->places, &after->places);
    bool makes_the_same = products * 2 >= sites;
    bool has_the_same_lines = places * 4 >= sites * 3;
    /* One trait in common is easily chance. */
    return (makes_the_same || has_the_same_lines) && products + places > 1 ? products + places : 0;
}

static void offer(Traits *traits, uint32_t other, size_t score) {
    if (score >= traits->best_score) {
        traits->best = score > traits->best_score ? other : NO_INDEX;
        traits->best_score = score;
    }
}

uint32_t *renamed_files(Arena *arena, Orphans before, Orphans after) {
    uint32_t *renamed = NEW_ARRAY(arena, uint32_t, before.file_count);
    for (size_t file = 0; file < before.file_count; file++) {
        renamed[file] = NO_INDEX;
    }
    Interner names = {.arena = arena_new(arena)};
    TraitsVec old = gather_traits(&names, before);
    TraitsVec new = gather_traits(&names, after);
    for (uint32_t i = 0; i < old.count && old.count * new.count <= MOST_PAIRS; i++) {
        for (uint32_t j = 0; j < new.count; j++) {
            size_t score = likeness(&old.items[i], &new.items[j]);
            offer(&old.items[i], j, score);
            offer(&new.items[j], i, score);
        }
    }
    for (uint32_t i = 0; i < old.count; i++) {
        uint32_t best = old.items[i].best;
        if (best != NO_INDEX && new.items[best].best == i) {
            renamed[old.items[i].file] = new.items[best].file;
        }
    }
    arena_free(names.arena);
    return renamed;
}
