#!/bin/sh
# Checks the C API beyond what `cargo test` does: under valgrind, as C++, linked statically, and without default
# features. Needs Linux, valgrind and a C++ compiler.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
target="${CARGO_TARGET_DIR:-$root/target}"
built="$target/release"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$root"

"${CC:-cc}" -std=c99 -O1 -g -Iinclude tests/c/*.c -ldl -lm -pthread -o "$scratch/c-api"
"${CXX:-c++}" -fsyntax-only -Wall -Wextra -pedantic -Werror -x c++ include/sinew.h

# The two libraries have one name, so the small one has a target folder of its own.
cargo build --release --locked -p sinew-ffi --no-default-features --target-dir "$target/small"
cp "$target/small/release/libsinew.so" "$scratch/small.so"
"${CC:-cc}" -std=c99 -Iinclude tests/example.c "$target/small/release/libsinew.a" -ldl -lm -pthread -o "$scratch/example"
cargo build --release --locked --workspace
cp "$built/libsinew.so" "$scratch/full.so"

# Players ship the small one. It needs no C++ runtime, as its static link above has shown too.
[ "$(wc -c <"$scratch/small.so")" -lt 1500000 ] || { echo "the small library is 1.5 MB or more"; exit 1; }
if readelf --dynamic "$scratch/small.so" | grep -F 'c++'; then exit 1; fi

# Both export what the header declares, and nothing else.
sed -n 's/^SinewStatus \(sinew_[a-z_]*\)(.*/\1/p' include/sinew.h | sort >"$scratch/declared"
for library in small full; do
    nm -D --defined-only --format=just-symbols "$scratch/$library.so" | sort | diff "$scratch/declared" -
done

"${CC:-cc}" -std=c99 -Iinclude tests/example.c "$built/libsinew.a" -lstdc++ -ldl -lm -pthread -o "$scratch/example"
"$scratch/example" >/dev/null

# Valgrind runs a program's threads one at a time, so each group of tests is a process, in a folder of its own.
# Only the group about networks keeps the learned method.
cd "$scratch"
{
    ./c-api --list | sed 's|^|../full.so |; /networks/!s/ / --geometric /'
    echo ../small.so --small
} | ROOT=$root xargs -L 1 -P "$(nproc)" sh -ec '
    cd "$(mktemp -d group-XXXXXX)"
    cp "$ROOT/rust/runtime/tests/fixtures/hero-v1.sinew" "$ROOT/tests/c/stride.bvh" .
    # Training a field is too slow there. This leaves one for it to play.
    case "$*" in *collision) ../c-api "$@" ;; esac
    start=$(date +%s)
    valgrind --quiet --error-exitcode=1 --fair-sched=yes --keep-debuginfo=yes --leak-check=full \
        --suppressions="$ROOT/tests/valgrind.supp" ../c-api "$@" || { echo "FAILED: $*" && exit 1; }
    echo "clean in $(($(date +%s) - start)) s: $*"' sh
echo "the C API is clean"
