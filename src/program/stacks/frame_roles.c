#include "program/stacks/frame_roles.h"

#include "base/numbers.h"
#include "base/text.h"
#include "program/stacks/thresholds.h"

#include <string.h>

/* Installed packages that are never the answer to "who allocated this?". Model libraries such as
 * transformers are absent on purpose: without them a whole fine-tuning run would be one line. */
static const char *const plumbing_packages[] = {
    "torch/",     "functorch/",  "torch_npu/", "torchgen/",    "einops/",
    "einx/",      "opt_einsum/", "triton/",    "decorator.py", "wrapt/",
    "jaxtyping/", "beartype/",   "typeguard/", "nvtx/",        "typing_extensions.py",
};

/* These mark PyTorch's own tree where it is not under site-packages. A folder of the user's that is
 * merely called torch has none of them. */
static const char *const torch_tree[] = {
    "/torch/_",
    "/torch/amp/",
    "/torch/autograd/",
    "/torch/cuda/",
    "/torch/nn/",
    "/torch/distributed/",
    "/torch/distributions/",
    "/torch/functional.py",
    "/torch/optim/",
    "/torch/profiler/",
    "/torch/serialization.py",
    "/torch/storage.py",
    "/torch/utils/",
    "/torch/fx/",
    "/torch/overrides.py",
    "/torch/nested/",
    "/torch/signal/",
    "/torch/sparse/",
    "/torch/ao/",
    "/torch/jit/",
    "/torch/masked/",
    "/torch/export/",
    "/torch/library.py",
};

/* These start the user's code, and tell nothing about it. */
static const char *const launchers[] = {
    "hydra/",
    "ipykernel",
    "ipython/",
    "tornado/",
    "traitlets/",
    "google/colab/",
    "click/",
    "typer/",
    "fire/",
    "absl/",
    "_pytest/",
    "pytest/",
    "pluggy/",
    "debugpy/",
    "submitit/",
    "jsonargparse/",
    "lightning/pytorch/loops/",
    "lightning/pytorch/trainer/",
    "lightning/pytorch/strategies/",
    "lightning/pytorch/plugins/",
    "pytorch_lightning/loops/",
    "pytorch_lightning/trainer/",
    "pytorch_lightning/strategies/",
    "pytorch_lightning/plugins/",
};

static const char *const autotuners[] = {
    "torch/_inductor/autotune_process.py",
    "torch/_inductor/runtime/benchmarking.py",
    "triton/testing.py",
};

/* The profiler strips the library folder from its paths. These are the standard modules that call
 * back into a program. A user's file of the same name would hide the module, so few have one. */
static const char *const bare_standard_modules[] = {
    "/asyncio/",       "/bdb.py",     "/concurrent/futures/",
    "/contextlib.py",  "/copy.py",    "/cprofile.py",
    "/dataclasses.py", "/enum.py",    "/functools.py",
    "/importlib/",     "/inspect.py", "/multiprocessing/",
    "/pdb.py",         "/pickle.py",  "/runpy.py",
    "/threading.py",   "/timeit.py",  "/typing.py",
    "/unittest/",
};

static const char *const native_endings[] = {".c",   ".cc",  ".cpp", ".cxx", ".h",   ".hpp", ".cu",
                                             ".cuh", ".o",   ".s",   ".so",  ".inc", ".tcc", ".dll",
                                             ".rs",  ".hip", ".pyd", "/??",  "/"};

/* Matched at the start of the function's name, so that `_start` spares a user's on_train_start. */
static const char *const noise_prefixes[] = {
    "torch::unwind",
    "torch::CapturedTraceback",
    "torch::cuda::gather",
    "torch::autograd::VariableType",
    "torch::autograd::Node::",
    "torch::ADInplaceOrView",
    "torch::xpu::gather",
    "c10::",
    "c10_npu::",
    "at::detail::",
    "at::_ops::",
    "at::TensorIterator",
    "at::meta::",
    "at::wrapper_",
    "at::create_out",
    "at::structured_",
    "at::native::empty",
    "at::empty",
    "pybind11::",
    "std::",
    "Py",
    "_Py",
    "pymain_",
    "pyrun_",
    "__libc_",
    "_start",
    "clone",
    "__clone",
    "start_thread",
    "pthread_",
    "execute_native_thread",
    "malloc",
    "??",
    "nn.Module: ",
};

static const char *const interpreter_folders[] = {"/objects/", "/python/", "/modules/main.c",
                                                  "/include/internal/", "/include/cpython/"};

static bool any_matches(const char *text, const char *const *patterns, size_t count,
                        bool (*matches)(const char *text, const char *pattern)) {
    for (size_t i = 0; i < count; i++) {
        if (matches(text, patterns[i])) {
            return true;
        }
    }
    return false;
}

#define ANY(text, matches, patterns) any_matches(text, patterns, COUNT_OF(patterns), matches)

static bool contains(const char *text, const char *part) {
    return strstr(text, part) != NULL;
}

const char *normalised_path(Arena *arena, const char *path) {
    char *normal = lower_case(arena, *path == '/' ? path : arena_printf(arena, "/%s", path));
    for (char *at = normal; (at = strchr(at, '\\')) != NULL;) {
        *at = '/';
    }
    return normal;
}

const char *installed_part(const char *path) {
    static const char marker[] = "-packages/";
    const char *part = NULL;
    for (const char *at = path; (at = strstr(at, marker)) != NULL; at++) {
        if (at - path >= 4 && (starts_with(at - 4, "site") || starts_with(at - 4, "dist"))) {
            part = at + strlen(marker);
        }
    }
    return part;
}

static bool is_standard_library(const char *path) {
    const char *lib = strstr(path, "/lib/");
    bool is_windows_install =
        lib && path[2] == ':' && (contains(path, "python") || contains(path, "conda"));
    return contains(path, "/lib/python3") || contains(path, "/lib64/python3") ||
           is_windows_install || starts_with(path, "/<frozen ") ||
           ANY(path, starts_with, bare_standard_modules);
}

/* PyTorch's fast symbolizer names the binary that a frame is in, such as /usr/bin/python3.10. */
static bool is_interpreter(const char *path) {
    const char *name = path_tail(path, 1);
    return starts_with(name, "python") && name[6 + strspn(name + 6, "0123456789.t")] == '\0';
}

/* Inductor names each file by a hash, after the letter c. */
static bool is_generated(const char *normalised) {
    const char *name = path_tail(normalised, 1);
    size_t hash = strspn(name, "abcdefghijklmnopqrstuvwxyz234567");
    return (name[0] == 'c' && hash > SHORTEST_HASH && text_equal(name + hash, ".py")) ||
           starts_with(name, "<eval_with_key>") || starts_with(name, "fx_generated_");
}

static const char *torch_part(const char *normalised) {
    for (size_t i = 0; i < COUNT_OF(torch_tree); i++) {
        const char *found = strstr(normalised, torch_tree[i]);
        if (found) {
            return found + 1;
        }
    }
    return NULL;
}

const char *package_path(const char *path, const char *normalised) {
    const char *part = installed_part(normalised);
    part = part ? part : torch_part(normalised);
    /* The profiler's paths start at the package, but "/torch/train.py" is the user's. */
    if (!part && path[0] != '/' && ANY(normalised + 1, starts_with, plumbing_packages)) {
        part = normalised + 1;
    }
    return part ? part : "";
}

FileKind file_kind(const char *path, const char *normalised) {
    if (ANY(normalised, ends_with, native_endings) || contains(normalised, ".so.") ||
        is_interpreter(normalised)) {
        return FILE_NATIVE;
    }
    if (is_generated(normalised)) {
        return FILE_GENERATED;
    }
    const char *in_package = package_path(path, normalised);
    if (*in_package) {
        return ANY(in_package, starts_with, plumbing_packages) ? FILE_PLUMBING : FILE_USER;
    }
    bool is_plumbing = is_standard_library(normalised) || starts_with(normalised, "/<@beartype") ||
                       starts_with(normalised, "/<decorator-gen");
    return is_plumbing ? FILE_PLUMBING : FILE_USER;
}

bool is_launcher(const char *package_path) {
    return ANY(package_path, starts_with, launchers);
}

/* Stacks show the name that such a function was written under, and convention allows it few. */
bool is_wrapper(const char *package_path, const char *function) {
    static const char *const prefixes[] = {"wrapper", "wrapped", "decorate", "decorator"};
    const char *name = function + strspn(function, "_");
    return *package_path && (ANY(name, starts_with, prefixes) || ends_with(name, "_wrapper") ||
                             text_equal(name, "inner"));
}

bool is_autotuning(const char *package_path, const char *function) {
    bool is_compilers =
        starts_with(package_path, "torch/_inductor/") || starts_with(package_path, "triton/");
    return ANY(package_path, starts_with, autotuners) ||
           (is_compilers && (starts_with(function, "autotune") ||
                             starts_with(function, "benchmark") || text_equal(function, "_bench")));
}

/* Jupyter writes each cell to a file that is named by a hash of its text. */
const char *cell_name(Arena *arena, const char *path) {
    static const char numbered[] = "<ipython-input-";
    const char *name = path_tail(path, 1);
    if (starts_with(name, numbered)) {
        name += strlen(numbered);
        return arena_printf(arena, "<cell %.*s>", (int)strspn(name, "0123456789"), name);
    }
    bool is_hashed =
        starts_with(path_tail(path, 2), "ipykernel_") || starts_with(name, "ipython-input-");
    const char *digits = name + strcspn(name, "0123456789");
    return is_hashed
               ? arena_printf(arena, "<cell #%.*s>",
                              (int)min_size(strspn(digits, "0123456789"), CELL_DIGITS), digits)
               : NULL;
}

/* "at::Tensor ns::f<long>(int) const" gives "ns::f". */
static const char *plain_function(Arena *arena, const char *function) {
    static const char anonymous[] = "(anonymous namespace)::";
    if (!strchr(function, '(') || !strstr(function, "::")) {
        return function;
    }
    char *plain = arena_copy_text(arena, function);
    size_t length = 0;
    int depth = 0;
    for (const char *at = function; *at; at++) {
        if (starts_with(at, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (*at == '<' || (*at == '>' && depth > 0)) {
            depth += *at == '<' ? 1 : -1;
        } else if (depth == 0 && *at == '(') {
            break;
        } else if (depth == 0 && *at == ' ') {
            length = 0; /* that was the return type */
        } else if (depth == 0) {
            plain[length++] = *at;
        }
    }
    plain[length] = '\0';
    return length > 0 ? plain : function;
}

static const char *after_prefix(const char *text, const char *prefix) {
    return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/* Returns NULL unless this frame is a step of the backward pass. */
static const char *autograd_node(Arena *arena, const char *plain) {
    const char *name = after_prefix(plain, "autograd::engine::evaluate_function: ");
    if (name) {
        return name;
    }
    name = after_prefix(plain, "torch::autograd::generated::");
    name = name ? name : after_prefix(plain, "torch::autograd::");
    name = name ? name : plain;
    int length = (int)strcspn(name, ":_ ");
    const char *backward = strstr(name, "Backward");
    bool is_node = (backward && backward < name + length) || starts_with(name, "AccumulateGrad") ||
                   starts_with(name, "CopySlices");
    return is_node ? arena_printf(arena, "%.*s", length, name) : NULL;
}

/* An overload's suffix is cut at its capital letter, and these are those that have none. */
static const char *without_overload(Arena *arena, const char *name) {
    static const char *const overloads[] = {"_out", "_dtype_layout", "_dtype", "_device",
                                            "_dim", "_int",          "_start", "_memory_format"};
    for (size_t i = 0; i < COUNT_OF(overloads); i++) {
        if (ends_with(name, overloads[i])) {
            return arena_printf(arena, "%.*s", (int)(strlen(name) - strlen(overloads[i])), name);
        }
    }
    return name;
}

/* "at::_ops::add_Tensor::call" gives "aten::add". NULL unless the frame is an operator's entry. */
static const char *operator_name(Arena *arena, const char *plain) {
    if (starts_with(plain, "aten::")) {
        return plain;
    }
    const char *name = after_prefix(plain, "at::_ops::");
    if (!name || !ends_with(name, "::call")) {
        return NULL;
    }
    int length = 0;
    while (name[length] != ':' &&
           !(name[length] == '_' && name[length + 1] >= 'A' && name[length + 1] <= 'Z')) {
        length++;
    }
    return without_overload(arena, arena_printf(arena, "aten::%.*s", length, name));
}

NativeName native_name(Arena *arena, const char *normalised_file, const char *function) {
    const char *plain = plain_function(arena, function);
    const char *brief = autograd_node(arena, plain);
    if (brief) {
        return (NativeName){ROLE_AUTOGRAD_NODE, plain, brief};
    }
    brief = operator_name(arena, plain);
    if (brief) {
        return (NativeName){ROLE_OPERATOR, plain, brief};
    }
    bool is_noise = *plain == '\0' || ANY(plain, starts_with, noise_prefixes) ||
                    is_interpreter(normalised_file) ||
                    (!contains(plain, "::") && ANY(normalised_file, contains, interpreter_folders));
    return (NativeName){is_noise ? ROLE_NOISE : ROLE_NATIVE, plain, plain};
}

bool is_allocating_operator(const char *brief) {
    static const char *const prefixes[] = {"aten::empty", "aten::new_empty", "aten::resize_"};
    return ANY(brief, starts_with, prefixes);
}
