#include "program/frame_roles.h"

#include "base/text.h"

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
    "/torch/_",      "/torch/amp/",         "/torch/autograd/",        "/torch/cuda/",
    "/torch/nn/",    "/torch/distributed/", "/torch/distributions/",   "/torch/functional.py",
    "/torch/optim/", "/torch/profiler/",    "/torch/serialization.py", "/torch/storage.py",
    "/torch/utils/", "/torch/fx/",          "/torch/overrides.py",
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

FileKind file_kind(const char *normalised) {
    if (ANY(normalised, ends_with, native_endings) || contains(normalised, ".so.") ||
        is_interpreter(normalised)) {
        return FILE_NATIVE;
    }
    const char *installed = installed_part(normalised);
    if (installed) {
        return ANY(installed, starts_with, plumbing_packages) ? FILE_PLUMBING : FILE_USER;
    }
    bool is_plumbing = is_standard_library(normalised) || ANY(normalised, contains, torch_tree) ||
                       ANY(normalised + 1, starts_with, plumbing_packages) ||
                       starts_with(normalised, "/<@beartype") ||
                       starts_with(normalised, "/<decorator-gen");
    /* "/torch/train.py" is an absolute path of the user's, unlike the profiler's "torch/nn/...". */
    bool is_users_torch =
        starts_with(normalised, "/torch/") && !ANY(normalised, contains, torch_tree);
    return is_plumbing && !is_users_torch ? FILE_PLUMBING : FILE_USER;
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

/* NULL unless this frame is a step of the backward pass. */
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
    return arena_printf(arena, "aten::%.*s", length, name);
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
