#!/usr/bin/env bash
# archive.sh ARCHIVE: unpacks a desktop's archive and uses it as a stranger would. Needs CMake, a C compiler and, except
# on Windows, pkg-config. Under packaging/old-glibc.sh it also runs the command on that glibc.
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
archive="$(cd "$(dirname "$1")" && pwd)/$(basename "$1")"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cmake -E tar xf "$archive"
mv sinew-* unpacked
prefix="$scratch/unpacked"

echo "== the command"
"$here/main-job.sh" "$prefix/samples/character.glb" "$prefix/bin/sinew"
bash -n "$prefix/completions/sinew.bash"

# example KIND COMMAND...: the full library rigs, and the small one says that it cannot.
example() {
    "${@:2}" >printed 2>&1 || [[ $1 == *runtime* ]]
    grep -q "$([[ $1 == *runtime* ]] && echo 'without the bake feature' || echo ', under 0')" printed ||
        { echo "$1:" && cat printed && exit 1; }
}

echo "== CMake"
cmake -S "$here" -B build -DCMAKE_PREFIX_PATH="$prefix" -DEXAMPLE="$prefix/samples/example.c" >/dev/null
cmake --build build --config Release
for library in sinew sinew_static runtime runtime_static; do
    example $library "build/$library/$library-example"
done

if [[ $archive != *.zip ]]; then
    echo "== pkg-config"
    for package in sinew sinew-static sinew-runtime sinew-runtime-static; do
        read -ra flags <<<"$(PKG_CONFIG_PATH="$prefix/lib/pkgconfig" pkg-config --cflags --libs $package)"
        case $package in
        sinew) flags+=("-Wl,-rpath,$prefix/lib") ;;
        sinew-runtime) flags+=("-Wl,-rpath,$prefix/lib/runtime") ;;
        esac
        "${CC:-cc}" "$prefix/samples/example.c" "${flags[@]}" -o example
        example $package ./example
    done
fi

if [ -n "${SINEW_GLIBC:-}" ]; then
    echo "== glibc $SINEW_GLIBC"
    for file in "$prefix"/{bin/sinew,lib/libsinew.so,lib/runtime/libsinew.so}; do
        readelf --version-info --dynamic "$file" >elf
        newest="$({ grep -o 'GLIBC_[0-9.]*' elf && echo "GLIBC_$SINEW_GLIBC"; } | sort -V | tail -n 1)"
        [ "$newest" = "GLIBC_$SINEW_GLIBC" ] || { echo "$file needs $newest" && exit 1; }
        if grep -E 'RPATH|RUNPATH' elf; then exit 1; fi
    done
    "$here/main-job.sh" "$prefix/samples/character.glb" "$SINEW_SYSROOT"/lib64/ld-linux-*.so.? \
        --library-path "$SINEW_SYSROOT/lib64:$SINEW_SYSROOT/../lib" "$prefix/bin/sinew"
fi
echo "the archive works"
