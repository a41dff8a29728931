/* What a stack frame is: the user's code, plumbing, or something in C++ worth naming. */
#ifndef SNAPVIZ_PROGRAM_STACKS_FRAME_ROLES_H
#define SNAPVIZ_PROGRAM_STACKS_FRAME_ROLES_H

#include "base/vec.h"

#include <stdbool.h>

typedef enum {
    ROLE_USER,
    ROLE_PLUMBING, /* Python: PyTorch, the standard library and thin wrappers */
    ROLE_OPERATOR,
    ROLE_AUTOGRAD_NODE,
    ROLE_NATIVE,
    ROLE_NOISE, /* the allocator, the dispatcher and the interpreter */
} FrameRole;

static inline bool is_python_role(FrameRole role) {
    return role <= ROLE_PLUMBING;
}

typedef enum {
    FILE_USER,
    FILE_PLUMBING,
    FILE_GENERATED, /* by Inductor or FX; plumbing with a name that says nothing */
    FILE_NATIVE,
} FileKind;

/* `path` in lower case with forward slashes and a leading one, as the rules here expect. */
const char *normalised_path(Arena *arena, const char *path);
/* `path` is as recorded. */
FileKind file_kind(const char *path, const char *normalised);
/* The path from its package's name on, or "" for a file of the user's own. */
const char *package_path(const char *path, const char *normalised);
/* Whether a package only starts the user's code, as Hydra does. */
bool is_launcher(const char *package_path);
/* Whether a library's function only passes a call on, as those that decorators return do. */
bool is_wrapper(const char *package_path, const char *function);
bool is_autotuning(const char *package_path, const char *function);
/* "<cell 3>" for a notebook's cell, else NULL. */
const char *cell_name(Arena *arena, const char *path);
/* What follows the last site-packages or dist-packages, or NULL. */
const char *installed_part(const char *path);

typedef struct {
    FrameRole role;
    const char *plain; /* the function without its arguments and template parameters */
    const char *brief; /* "aten::mm" or "MmBackward0"; else the same as `plain` */
} NativeName;

NativeName native_name(Arena *arena, const char *normalised_file, const char *function);
/* Whether an operator only reserves memory on behalf of the one around it. */
bool is_allocating_operator(const char *brief);

#endif
