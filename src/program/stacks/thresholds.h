/* The thresholds of what is read from stacks. */
#ifndef SNAPVIZ_PROGRAM_STACKS_THRESHOLDS_H
#define SNAPVIZ_PROGRAM_STACKS_THRESHOLDS_H

enum {
    /* More would not fit a table's cell. */
    MOST_OPERATORS = 3,
    /* A site is not credited to an operator that made only a sliver of it. */
    LEAST_PERCENT_OF_AN_OPERATOR = 10,
    /* A sentence gives all of a site's bytes under the name of its module or its holder. */
    LEAST_PERCENT_OF_AN_OWNER = 80,
};

#endif
