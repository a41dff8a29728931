#include "program/stacks/framework.h"

#include "base/text.h"

static const struct {
    const char *path;
    Framework framework;
} paths[] = {
    {"transformers/trainer.py", FRAMEWORK_TRAINER},
    {"lightning/pytorch/", FRAMEWORK_LIGHTNING},
    {"pytorch_lightning/", FRAMEWORK_LIGHTNING},
    {"lightning/fabric/fabric.py", FRAMEWORK_FABRIC},
    {"lightning_fabric/fabric.py", FRAMEWORK_FABRIC},
    {"accelerate/accelerator.py", FRAMEWORK_ACCELERATE},
    {"deepspeed/runtime/engine.py", FRAMEWORK_DEEPSPEED},
    {"diffusers/models/", FRAMEWORK_DIFFUSERS},
    {"transformers/models/", FRAMEWORK_TRANSFORMERS},
    {"peft/", FRAMEWORK_PEFT},
    {"torchmetrics/", FRAMEWORK_TORCHMETRICS},
};

Frameworks frameworks_of_frame(const FrameInfo *frame) {
    Frameworks frameworks = 0;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        frameworks |= starts_with(frame->package_path, paths[i].path) << paths[i].framework;
    }
    return frameworks;
}
