/* Files are paired by the longest unambiguous ending of their paths, or else by their contents.
 * Then, within each function, the two sides' allocating lines are aligned in order, like the lines
 * of a diff. */
#include "compare/site_match.h"

#include "base/key_ids.h"
#include "base/ranking.h"
#include "base/text.h"
#include "compare/renamed_files.h"
#include "program/stacks/frame_roles.h"

#include <stdlib.h>
#include <string.h>

enum { BEFORE, AFTER, SIDES };
enum { LONGEST_PATH_TAIL = 16, LARGEST_ALIGNMENT = 1 << 20, FEW = 3 };

typedef struct {
    const SiteCluesVec *sites;
    Interner paths;
    uint32_t *file_of_site; /* NO_INDEX when it has none */
    uint32_t *shared_file;  /* by file: an id that it shares with its twin, or NO_INDEX */
    KeyedVec order;         /* sites by (function, line) */
} Side;

typedef struct {
    uint32_t count[SIDES];
    uint32_t file[SIDES];
} TailUse;

typedef struct {
    const SiteClues *sites;
    const Keyed *order;
    size_t count;
} Lines;

static void gather_files(Arena *arena, Side *side) {
    side->paths.arena = arena;
    side->file_of_site = NEW_ARRAY(arena, uint32_t, side->sites->count);
    for (size_t i = 0; i < side->sites->count; i++) {
        const char *file = side->sites->items[i].site.file;
        Arena *scratch = arena_new(arena);
        side->file_of_site[i] =
            file ? intern_text(&side->paths, normalised_path(scratch, file)) : NO_INDEX;
        arena_free(scratch);
    }
    side->shared_file = NEW_ARRAY(arena, uint32_t, interner_count(&side->paths));
    for (size_t file = 0; file < interner_count(&side->paths); file++) {
        side->shared_file[file] = NO_INDEX;
    }
}

/* An installed file always keeps its package's name, or any two utils.py would pair. */
static const char *matching_tail(const char *path, size_t parts) {
    const char *tail = path_tail(path, parts);
    const char *installed = installed_part(path);
    return installed && installed < tail ? installed : tail;
}

/* Notebook cells and compiled code get new file names with every edit, so those that found no twin
 * count as one file for each kind. */
static void pool_generated_files(Side *side) {
    static const char *const marks[] = {"/ipykernel_", "/<ipython-input", "/torchinductor_",
                                        "/<eval_with_key"};
    for (uint32_t file = 0; file < interner_count(&side->paths); file++) {
        for (uint32_t i = 0; i < COUNT_OF(marks) && side->shared_file[file] == NO_INDEX; i++) {
            if (strstr(interned_bytes(&side->paths, file), marks[i])) {
                side->shared_file[file] = NO_INDEX - 1 - i;
            }
        }
    }
}

static void pair_files_by_tail(Arena *arena, Side *sides, size_t parts) {
    Interner tails = {.arena = arena_new(arena)};
    VEC(TailUse) uses = {0};
    for (int side = BEFORE; side < SIDES; side++) {
        for (uint32_t file = 0; file < interner_count(&sides[side].paths); file++) {
            if (sides[side].shared_file[file] != NO_INDEX) {
                continue;
            }
            uint32_t id =
                intern_text(&tails, matching_tail(interned_bytes(&sides[side].paths, file), parts));
            if (id == uses.count) {
                VEC_PUSH(tails.arena, &uses, (TailUse){0});
            }
            uses.items[id].count[side]++;
            uses.items[id].file[side] = file;
        }
    }
    for (size_t i = 0; i < uses.count; i++) {
        const TailUse *use = &uses.items[i];
        if (use->count[BEFORE] == 1 && use->count[AFTER] == 1) {
            sides[BEFORE].shared_file[use->file[BEFORE]] = use->file[AFTER];
            sides[AFTER].shared_file[use->file[AFTER]] = use->file[AFTER];
        }
    }
    arena_free(tails.arena);
}

/* An installed file is never taken for renamed, or alike files of two libraries would pair. */
static Orphans orphans_of(Arena *arena, const Side *side) {
    uint32_t *file_of_site = NEW_ARRAY(arena, uint32_t, side->sites->count);
    for (size_t i = 0; i < side->sites->count; i++) {
        uint32_t file = side->file_of_site[i];
        bool is_orphan = file != NO_INDEX && side->shared_file[file] == NO_INDEX &&
                         !installed_part(interned_bytes(&side->paths, file));
        file_of_site[i] = is_orphan ? file : NO_INDEX;
    }
    return (Orphans){side->sites, file_of_site, interner_count(&side->paths)};
}

static const char *spelling_of(const Side *side, uint32_t file) {
    size_t site = 0;
    while (side->file_of_site[site] != file) {
        site++;
    }
    return side->sites->items[site].site.file;
}

static void pair_renamed_files(Arena *arena, Side *sides, Matches *matches) {
    Arena *scratch = sides[BEFORE].paths.arena;
    Orphans before = orphans_of(scratch, &sides[BEFORE]);
    const uint32_t *renamed = renamed_files(scratch, before, orphans_of(scratch, &sides[AFTER]));
    for (uint32_t file = 0; file < before.file_count; file++) {
        uint32_t twin = renamed[file];
        if (twin != NO_INDEX) {
            sides[BEFORE].shared_file[file] = twin;
            sides[AFTER].shared_file[twin] = twin;
            VEC_PUSH(arena, &matches->renames,
                     (Rename){spelling_of(&sides[BEFORE], file), spelling_of(&sides[AFTER], twin)});
        }
    }
}

/* Sites whose file has no twin are left out, since nothing can match them. */
static void order_sites(Arena *arena, Side *side, Interner *names, KeyIds *functions) {
    for (uint32_t i = 0; i < side->sites->count; i++) {
        Site site = side->sites->items[i].site;
        uint32_t file = site.file ? side->shared_file[side->file_of_site[i]] : NO_INDEX;
        if (!site.file || file != NO_INDEX) {
            uint32_t name = intern_text(names, site.function ? site.function : site.text);
            uint32_t function = key_id(functions, pair_key(file, name));
            VEC_PUSH(arena, &side->order, (Keyed){pair_key(function, site.line), i});
        }
    }
    keyed_sort(arena, &side->order);
}

static const SiteClues *line_at(Lines lines, size_t position) {
    return &lines.sites[lines.order[position].index];
}

/* Any pair is better than none, so functions with equally many lines pair them in order. But a
 * line that only frees, such as a new `del`, is not one that allocates. */
static int likeness(const SiteClues *before, const SiteClues *after) {
    if ((before->typical_size == 0) != (after->typical_size == 0)) {
        return -1;
    }
    int score = 8;
    if (*before->callee && *after->callee) {
        score += text_equal(before->callee, after->callee) ? 4 : -6;
    }
    score += before->typical_size == after->typical_size ? 3 : 0;
    return score + (before->site.line == after->site.line ? 1 : 0);
}

static void align_lines(Arena *arena, Lines before, Lines after, uint32_t *matches) {
    size_t width = after.count + 1;
    Arena *scratch = arena_new(arena);
    /* best[i * width + j]: the score of aligning the lines from i and from j on. */
    int64_t *best = NEW_ARRAY(scratch, int64_t, (before.count + 1) * width);
    for (size_t i = before.count; i-- > 0;) {
        for (size_t j = after.count; j-- > 0;) {
            int64_t *cell = &best[i * width + j];
            int64_t paired = cell[width + 1] + likeness(line_at(before, i), line_at(after, j));
            *cell = max_i64(paired, max_i64(cell[1], cell[width]));
        }
    }
    for (size_t i = 0, j = 0; i < before.count && j < after.count;) {
        const int64_t *cell = &best[i * width + j];
        if (*cell == cell[width + 1] + likeness(line_at(before, i), line_at(after, j))) {
            matches[before.order[i++].index] = after.order[j++].index;
        } else if (*cell == cell[1]) {
            j++;
        } else {
            i++;
        }
    }
    arena_free(scratch);
}

static void match_lines(Arena *arena, Lines before, Lines after, uint32_t *matches) {
    size_t pairs = before.count * after.count;
    if (pairs > 1 && pairs <= LARGEST_ALIGNMENT) {
        align_lines(arena, before, after, matches);
        return;
    }
    /* Only generated code has so many lines in one function. */
    for (size_t i = 0; i < min_size(before.count, after.count); i++) {
        matches[before.order[i].index] = after.order[i].index;
    }
}

static Lines lines_of_function(const Side *side, uint32_t function) {
    size_t first = keyed_lower_bound(&side->order, pair_key(function, 0));
    size_t end = keyed_lower_bound(&side->order, pair_key(function + 1, 0));
    return (Lines){side->sites->items, first < end ? side->order.items + first : NULL, end - first};
}

Matches sites_match(Arena *arena, const SiteCluesVec *before, const SiteCluesVec *after) {
    Matches matches = {.sites = NEW_ARRAY(arena, uint32_t, before->count)};
    for (size_t i = 0; i < before->count; i++) {
        matches.sites[i] = NO_INDEX;
    }
    Arena *scratch = arena_new(arena);
    Side sides[SIDES] = {{.sites = before}, {.sites = after}};
    gather_files(scratch, &sides[BEFORE]);
    gather_files(scratch, &sides[AFTER]);
    pair_files_by_tail(scratch, sides, SIZE_MAX);
    for (size_t parts = LONGEST_PATH_TAIL; parts > 0; parts--) {
        pair_files_by_tail(scratch, sides, parts);
    }
    pool_generated_files(&sides[BEFORE]);
    pool_generated_files(&sides[AFTER]);
    pair_renamed_files(arena, sides, &matches);
    Interner names = {.arena = scratch};
    KeyIds functions = {.arena = scratch};
    order_sites(scratch, &sides[BEFORE], &names, &functions);
    order_sites(scratch, &sides[AFTER], &names, &functions);
    for (uint32_t function = 0; function < functions.keys.count; function++) {
        match_lines(scratch, lines_of_function(&sides[BEFORE], function),
                    lines_of_function(&sides[AFTER], function), matches.sites);
    }
    arena_free(scratch);
    return matches;
}

static int change_order(const void *left, const void *right) {
    const SiteChange *a = left;
    const SiteChange *b = right;
    int order = ORDER(llabs(b->after - b->before), llabs(a->after - a->before));
    if (order == 0) {
        order = ORDER(b->after, a->after);
    }
    return order != 0 ? order : natural_order(a->site.text, b->site.text);
}

/* A line that has gone may bear the number that another has moved to. They share one row, since a
 * reader could not tell two apart. Sites of different packages stay apart. */
static void add_change(Arena *arena, SiteChangeVec *changes, Interner *texts, SiteChange change) {
    if (change.before == 0 && change.after == 0) {
        return;
    }
    const char *installed = change.site.file ? installed_part(change.site.file) : NULL;
    uint32_t row = intern_text(
        texts, arena_printf(texts->arena, "%s %s", installed ? installed : "", change.site.text));
    if (row == changes->count) {
        VEC_PUSH(arena, changes, (SiteChange){change.site});
    }
    changes->items[row].before += change.before;
    changes->items[row].after += change.after;
}

SiteChangeVec site_changes(Arena *arena, const SiteCluesVec *before, const SiteCluesVec *after,
                           const uint32_t *matches) {
    SiteChangeVec changes = {0};
    Interner texts = {.arena = arena_new(arena)};
    for (size_t i = 0; i < after->count; i++) {
        add_change(arena, &changes, &texts,
                   (SiteChange){after->items[i].site, 0, after->items[i].bytes});
    }
    for (size_t i = 0; i < before->count; i++) {
        Site site = matches[i] == NO_INDEX ? before->items[i].site : after->items[matches[i]].site;
        add_change(arena, &changes, &texts, (SiteChange){site, before->items[i].bytes, 0});
    }
    arena_free(texts.arena);
    VEC_SORT(&changes, change_order);
    return changes;
}

static SiteCluesVec clues_from_totals(Arena *arena, const SiteTotalVec *totals) {
    SiteCluesVec clues = {0};
    for (size_t i = 0; i < totals->count; i++) {
        const SiteTotal *total = &totals->items[i];
        VEC_PUSH(
            arena, &clues,
            (SiteClues){total->site, total->bytes, total->bytes / max_i64(total->count, 1), ""});
    }
    return clues;
}

SiteChangeVec site_changes_between(Arena *arena, const SiteTotalVec *before,
                                   const SiteTotalVec *after) {
    SiteCluesVec before_clues = clues_from_totals(arena, before);
    SiteCluesVec after_clues = clues_from_totals(arena, after);
    return site_changes(arena, &before_clues, &after_clues,
                        sites_match(arena, &before_clues, &after_clues).sites);
}

SiteTotalVec leading_changes(Arena *arena, const SiteChangeVec *changes, int direction) {
    SiteTotalVec leading = {0};
    int64_t largest =
        changes->count > 0 ? llabs(changes->items[0].after - changes->items[0].before) : 0;
    for (size_t i = 0; i < changes->count && leading.count < FEW; i++) {
        int64_t change = changes->items[i].after - changes->items[i].before;
        if (change * direction > largest / 100) {
            VEC_PUSH(arena, &leading, (SiteTotal){changes->items[i].site, change});
        }
    }
    return leading;
}
