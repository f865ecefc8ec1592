#!/usr/bin/env bash
# archive.sh [TARGET]: builds one platform's archive in target/packages. docs/release.md says what is in it.
#
# A desktop's archive is built on that desktop, since the command writes its own completions.
set -euo pipefail
cd "$(dirname "$0")/.."
triple="${1:-$(rustc --print host-tuple)}"
target="${CARGO_TARGET_DIR:-$PWD/target}"
version="$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)"
name="sinew-$version-$triple"
mkdir -p "$target/packages"
scratch="$(mktemp -d "$target/packages/.stage-XXXXXX")"
trap 'rm -rf "$scratch"' EXIT
stage="$scratch/$name"
mkdir -p "$stage"/{include,lib/cmake/Sinew,lib/pkgconfig}

shared=libsinew.so static=libsinew.a import='' command=sinew extension=tar.gz
case "$triple" in
*-windows-msvc) shared=sinew.dll static=sinew.lib import=sinew.dll.lib command=sinew.exe extension=zip ;;
*-apple-darwin) shared=libsinew.dylib ;;
*-apple-ios*) shared='' command='' ;;
*-android)
    command=''
    # Google Play asks for pages of 16 KB.
    RUSTFLAGS="${RUSTFLAGS:-} -Clink-arg=-Wl,-z,max-page-size=16384"
    ;;
esac
export RUSTFLAGS="${RUSTFLAGS:-} --print=native-static-libs" CARGO_PROFILE_RELEASE_STRIP=symbols

# build KIND CARGO_ARGUMENT...: the two libraries have one name, so each has a target folder of its own.
build() {
    cargo "${@:2}" --release --locked --color never --target "$triple" --target-dir "$target/archive/$1" 2>&1 |
        tee "$scratch/build.log" >&2
}

# describe NAME KIND FILE FLAGS: gives CMake and pkg-config one library.
describe() {
    local flags="$4" own="\${prefix}/$3" package="sinew-${1//_/-}"
    if [ "$2" = SHARED ]; then own="-L\${prefix}/${3%/*} -l${import:-sinew}"; fi
    echo "_sinew_library($1 $2 \"$3\" \"${flags// /;}\")" >>"$stage/lib/cmake/Sinew/SinewConfig.cmake"
    sed -e "s|@VERSION@|$version|" -e "s|@LIBS@|${own%.lib} $flags|" packaging/sinew.pc.in \
        >"$stage/lib/pkgconfig/${package/sinew-sinew/sinew}.pc"
}

# add_libraries KIND NAME FOLDER: those that have just been built.
add_libraries() {
    local needs
    # In a spelling that CMake takes for single flags.
    needs="$(tr -d '\r' <"$scratch/build.log" | sed -n 's/^note: native-static-libs: //p' |
        sed 's/-framework /-Wl,-framework,/g; s|/defaultlib:|-defaultlib:|g')"
    mkdir -p "$stage/$3"
    for file in $shared $static $import; do cp "$target/archive/$1/$triple/release/$file" "$stage/$3"; done
    if [ -n "$shared" ]; then describe "$2" SHARED "$3/$shared" ''; fi
    describe "$2_static" STATIC "$3/$static" "${needs:?rustc did not say what the static library needs}"
}

cp include/sinew.h "$stage/include"
cp LICENSE-APACHE LICENSE-MIT THIRD-PARTY.md "$stage"
cp packaging/SinewConfig.cmake "$stage/lib/cmake/Sinew"
sed "s/@VERSION@/$version/" packaging/SinewConfigVersion.cmake.in >"$stage/lib/cmake/Sinew/SinewConfigVersion.cmake"

if [ -n "$shared" ]; then
    build small build -p sinew-ffi --no-default-features
else
    build small rustc -p sinew-ffi --no-default-features --crate-type staticlib
fi
add_libraries small runtime lib/runtime

if [ -n "$command" ]; then
    # One after the other, since with MSVC both write sinew.pdb.
    build full build -p sinew-cli -p sinew-ffi --lib
    add_libraries full sinew lib
    build full build -p sinew-cli -p sinew-ffi --bins
    mkdir -p "$stage"/{bin,docs,samples,completions}
    cp "$target/archive/full/$triple/release/$command" "$stage/bin"
    cp README.md "$stage"
    cp -R docs/. "$stage/docs"
    cp samples/character.glb tests/example.c "$stage/samples"
    for shell in bash:sinew.bash zsh:_sinew fish:sinew.fish powershell:sinew.ps1 elvish:sinew.elv; do
        "$stage/bin/$command" completions "${shell%:*}" >"$stage/completions/${shell#*:}"
    done
fi

if [ "$extension" = zip ]; then
    (cd "$scratch" && cmake -E tar cf "$name.zip" --format=zip "$name")
else
    tar -czf "$scratch/$name.tar.gz" -C "$scratch" "$name"
fi
mv "$scratch/$name.$extension" "$target/packages"
echo "$target/packages/$name.$extension"
