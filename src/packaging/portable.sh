# shellcheck shell=bash
# Sourced by wheel.sh and tarball.sh. Sets $options to what CMake needs to build a snapviz for
# glibc 2.28 and no other library.
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${XDG_CACHE_HOME:-$HOME/.cache}/snapviz-portable
"$checkout/third_party/portable.sh" "$tools"

# The flags of the user's shell, or of an active conda environment, would undo the point of this.
unset CFLAGS CPPFLAGS LDFLAGS CMAKE_ARGS
# shellcheck disable=SC2034 # the scripts that source this use it
options=(
    -DCMAKE_C_COMPILER="$tools/bin/$(uname -m)-conda-linux-gnu-gcc"
    -DCMAKE_PREFIX_PATH="$tools" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_SKIP_RPATH=ON
    -DZLIB_LIBRARY="$tools/lib/libz.a" -DPNG_LIBRARY="$tools/lib/libpng16.a"
    -DCJSON_LIBRARY="$tools/lib/libcjson.a" "-DCMAKE_SHARED_LINKER_FLAGS=-Wl,--exclude-libs,ALL"
)
