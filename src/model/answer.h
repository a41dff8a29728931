/* A yes or no that the input may be unable to give. */
#ifndef SNAPVIZ_MODEL_ANSWER_H
#define SNAPVIZ_MODEL_ANSWER_H

#include <stdbool.h>

typedef enum {
    ANSWER_UNKNOWN,
    ANSWER_NO,
    ANSWER_YES,
} Answer;

static inline Answer answer_of(bool truth) {
    return truth ? ANSWER_YES : ANSWER_NO;
}

#endif
