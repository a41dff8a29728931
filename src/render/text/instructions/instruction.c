#include "render/text/instructions/instruction.h"

static const FrameworkWords *const framework_words[FRAMEWORK_COUNT] = {
    [FRAMEWORK_TRAINER] = &trainer_words,
    [FRAMEWORK_LIGHTNING] = &lightning_words,
    [FRAMEWORK_FABRIC] = &fabric_words,
    [FRAMEWORK_ACCELERATE] = &accelerate_words,
    [FRAMEWORK_DEEPSPEED] = &deepspeed_words,
    [FRAMEWORK_DIFFUSERS] = &diffusers_words,
    [FRAMEWORK_TRANSFORMERS] = &transformers_words,
    [FRAMEWORK_PEFT] = &peft_words,
    [FRAMEWORK_TORCHMETRICS] = &torchmetrics_words,
};

const char *framework_name(Framework framework) {
    return framework_words[framework]->name;
}

/* A trainer may be built on the others, but its users never see those. */
static Frameworks in_sight(Frameworks frameworks) {
    Frameworks beneath =
        1 << FRAMEWORK_ACCELERATE | 1 << FRAMEWORK_FABRIC | 1 << FRAMEWORK_DEEPSPEED;
    bool has_trainer = uses_framework(frameworks, FRAMEWORK_TRAINER) ||
                       uses_framework(frameworks, FRAMEWORK_LIGHTNING);
    return has_trainer ? frameworks & ~beneath : frameworks;
}

static Instruction in_words_of(const FrameworkWords *words, const Situation *situation) {
    const Phrasing *phrasing = &words->changes[situation->advice->change.kind];
    return phrasing->of ? phrasing->of(situation) : phrasing->fixed;
}

Instruction instruction_for(const Situation *situation) {
    Instruction instruction = {0};
    for (Framework framework = 0; framework < FRAMEWORK_COUNT && !instruction.what; framework++) {
        if (uses_framework(in_sight(situation->advice->clues.frameworks), framework)) {
            instruction = in_words_of(framework_words[framework], situation);
        }
    }
    return instruction.what ? instruction : in_words_of(&plain_words, situation);
}
