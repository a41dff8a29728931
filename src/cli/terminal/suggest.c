#include "cli/terminal/suggest.h"

#include "base/numbers.h"

#include <string.h>

enum { LONGEST_WORD = 32, SHORTEST_PREFIX = 4 };

/* The fewest insertions, deletions, changes and swaps of neighbours that turn one into the other.
 */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = min_size(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = min_size(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = min_size(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *suggest(Arena *arena, const char *list, const char *word) {
    size_t word_length = strlen(word);
    size_t best = word_length <= 4 ? 2 : 3; /* the distance to beat */
    const char *suggestion = NULL;
    while (*list && word_length <= LONGEST_WORD) {
        size_t length = strcspn(list, "|");
        bool is_prefix = word_length >= SHORTEST_PREFIX && strncmp(list, word, word_length) == 0;
        size_t distance =
            is_prefix ? 1 : edit_distance(word, word_length, list, min_size(length, LONGEST_WORD));
        if (length > 0 && distance < best) {
            best = distance;
            suggestion = arena_printf(arena, "%.*s", (int)length, list);
        }
        list += length + (list[length] == '|');
    }
    return suggestion;
}
