#!/usr/bin/env bash
# old-glibc.sh COMMAND...: runs a command in which cargo builds for glibc 2.17, and so for any Linux since 2014.
# It needs micromamba, and installs conda-forge's compilers in target/old-glibc.
set -euo pipefail
prefix="${CARGO_TARGET_DIR:-$(cd "$(dirname "$0")/.." && pwd)/target}/old-glibc"
machine="$(uname -m)"
tools="$prefix/bin/$machine-conda-linux-gnu"
export SINEW_GLIBC=2.17 SINEW_SYSROOT="$prefix/$machine-conda-linux-gnu/sysroot"

if [ ! -x "$tools-g++" ]; then
    platform="linux-${machine#x86_}"
    micromamba create --yes --prefix "$prefix" --channel conda-forge \
        "gxx_impl_$platform=12" "sysroot_$platform=$SINEW_GLIBC" >/dev/null
fi
# These compilers would make every binary look for its libraries in that folder.
sed -i 's/%{!static:-rpath [^}]*}//' "$prefix"/lib/gcc/*/*/specs

exec env "CC_${machine}_unknown_linux_gnu=$tools-gcc" "CXX_${machine}_unknown_linux_gnu=$tools-g++" \
    "CARGO_TARGET_${machine^^}_UNKNOWN_LINUX_GNU_LINKER=$tools-gcc" "$@"
