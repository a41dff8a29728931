/* What a user must type to make a change, in the words of their framework or of plain PyTorch. */
#ifndef SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_INSTRUCTION_H
#define SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_INSTRUCTION_H

#include "render/text/instructions/situation.h"

/* Read in order, its parts are a sentence: "If CONDITION, WHAT WHERE: CODE". */
typedef struct {
    const char *what;      /* "turn on checkpointing"; NULL for no instruction */
    const char *where;     /* "in TrainingArguments"; may be NULL, as may the rest */
    const char *code;      /* one or more lines */
    const char *condition; /* without which following it would do harm */
    const char *imports;   /* the lines that the code needs at the top of the file */
} Instruction;

/* An instruction, or a function for one that depends on the situation. In a framework's row it may
 * give none, which leaves the change to the next framework. */
typedef struct {
    Instruction fixed;
    Instruction (*of)(const Situation *situation);
} Phrasing;

typedef struct {
    const char *name;
    Phrasing changes[CHANGE_KIND_COUNT];
} FrameworkWords;

extern const FrameworkWords plain_words;
extern const FrameworkWords trainer_words, lightning_words, fabric_words, accelerate_words;
extern const FrameworkWords deepspeed_words;
extern const FrameworkWords diffusers_words, transformers_words, peft_words, torchmetrics_words;

Instruction instruction_for(const Situation *situation);
const char *framework_name(Framework framework);

#endif
