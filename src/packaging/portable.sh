# shellcheck shell=bash
# Sourced by wheel.sh and tarball.sh. Builds a snapviz that needs glibc 2.28 and no other library,
# in the folder $build.
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${XDG_CACHE_HOME:-$HOME/.cache}/snapviz-portable
build=${BUILD_DIR:-$checkout/build-portable}

"$checkout/third_party/portable.sh" "$tools"
echo "Building in $build" >&2
# The flags of the user's shell, or of an active conda environment, would undo the point of this.
env -u CFLAGS -u CPPFLAGS -u LDFLAGS cmake -S "$checkout" -B "$build" \
    -DCMAKE_C_COMPILER="$tools/bin/$(uname -m)-conda-linux-gnu-gcc" \
    -DCMAKE_PREFIX_PATH="$tools" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_SKIP_RPATH=ON \
    -DZLIB_LIBRARY="$tools/lib/libz.a" -DPNG_LIBRARY="$tools/lib/libpng16.a" \
    -DCJSON_LIBRARY="$tools/lib/libcjson.a" \
    -DCMAKE_SHARED_LINKER_FLAGS=-Wl,--exclude-libs,ALL >/dev/null
cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
