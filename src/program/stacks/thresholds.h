/* The thresholds of what is read from stacks. */
#ifndef SNAPVIZ_PROGRAM_STACKS_THRESHOLDS_H
#define SNAPVIZ_PROGRAM_STACKS_THRESHOLDS_H

enum {
    /* A longer name, such as a C++ template's, would only be cut wherever it is shown. */
    LONGEST_LABEL = 160,
    /* Files that this many folders do not tell apart go by their whole paths. */
    LONGEST_PATH_TAIL = 6,
    /* Inductor's hashes have 51 characters, and nobody gives a file such a name. */
    SHORTEST_HASH = 40,
    /* This much of a cell's hash tells it from the notebook's other cells. */
    CELL_DIGITS = 6,
    /* More would not fit a table's cell. */
    MOST_OPERATORS = 3,
    /* A site is not credited to an operator that made only a sliver of it. */
    LEAST_PERCENT_OF_AN_OPERATOR = 10,
    /* A sentence gives all of a site's bytes under the name of its module or its holder. */
    LEAST_PERCENT_OF_AN_OWNER = 80,
};

#endif
