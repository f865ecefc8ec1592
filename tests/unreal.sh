#!/bin/sh
# Checks the Unreal plugin without Unreal: it compiles the engine's side against tests/unreal/engine, and runs the
# portable side on the real library. Needs Linux and g++. With SINEW_SHARED, a corpus character goes through too.
#
#     tests/unreal.sh [the folder of libsinew.so and sinew-tools]
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
if ! grep -qF "\"VersionName\": \"$version\"" "$root/unreal/Sinew/Sinew.uplugin"; then
    echo "set VersionName in unreal/Sinew/Sinew.uplugin to $version, the version in Cargo.toml" >&2
    exit 1
fi
library=$(cd "${1:-${CARGO_TARGET_DIR:-$root/target}/release}" && pwd)/libsinew.so
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ln -s "$root/unreal/Sinew/Source" "$root/include" "$root/tests/c/stride.bvh" "$scratch"
ln -s "$root/tests/unreal" "$scratch/tests"
cd "$scratch"

# Unreal builds with no exceptions or RTTI, and takes shadowed names and undefined macros for errors.
cxx="${CXX:-g++} -std=c++20 -fno-exceptions -fno-rtti -Wall -Wextra -Wshadow -Wundef -Werror -Iinclude"
modules="-ISource/SinewRuntime/Public -ISource/SinewEditor/Private"
# Compiles each file that it reads, on all cores.
each() { xargs -n1 -P"$(nproc)" "$@"; }

cat tests/engine/*.h | sed -n 's|^//// |engine/|p' | xargs dirname | xargs mkdir -p
awk '/^\/\/\/\/ / { out = "engine/" $2; print "#pragma once" >out; next } { print >out }' tests/engine/*.h
grep -rhoE '\w+\.generated\.h' Source/ | (cd engine && xargs touch)
# Parsing the standard library once saves most of the time.
printf '#include <%s>\n' algorithm array cmath functional memory string vector >standard.h
$cxx -x c++-header standard.h
cxx="$cxx -include standard.h $modules"

engine="$cxx -fsyntax-only -Iengine -include CoreMinimal.h -ISource/SinewEditor/Public -ISource/SinewAnimGraph/Public"
engine="$engine -DSINEWRUNTIME_API= -DSINEWEDITOR_API= -DSINEWANIMGRAPH_API="
find Source/ -name '*.cpp' -not -path '*/Portable/*' | each $engine -DWITH_EDITOR=1 -DENGINE_MINOR_VERSION=8
for minor in 5 6; do
    grep -rl UE_VERSION_OLDER_THAN Source/ | each $engine -DWITH_EDITOR=1 -DENGINE_MINOR_VERSION=$minor
done
ls Source/SinewRuntime/Private/*.cpp | each $engine -DWITH_EDITOR=0 -DENGINE_MINOR_VERSION=8
echo "the engine's side compiles for 5.5 to 5.8, in the editor and in a game"

ls tests/*.cpp Source/*/Private/Portable/*.cpp | each $cxx -c
$cxx ./*.o -ldl -pthread -o portable
set -- "$root/samples/character.glb"
"$(dirname "$library")/sinew-tools" generated fuse "$1" -o fused --triangles 30000 --texels 1024 >/dev/null
if [ -n "${SINEW_SHARED:-}" ]; then
    set -- "$@" "$SINEW_SHARED/corpus/bodies/makehuman-man.glb"
else
    echo "skipped the corpus character: SINEW_SHARED is not set"
fi
./portable "$library" "$scratch" "$@"
echo "the portable side passes"
