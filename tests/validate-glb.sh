#!/bin/sh
# Runs the Khronos validator over GLB files, and fails if any has an error. Needs Node and npm.
# Usage: tests/validate-glb.sh [--warnings] FILE...
set -eu
version=2.0.0-dev.3.10
here=$(cd "$(dirname "$0")" && pwd)
tools="${CARGO_TARGET_DIR:-$here/../target}/gltf-validator-$version"
if [ ! -d "$tools/node_modules/gltf-validator" ]; then
    mkdir -p "$tools"
    npm install --silent --no-audit --no-fund --prefix "$tools" "gltf-validator@$version"
fi
NODE_PATH="$tools/node_modules" exec node "$here/validate-glb.cjs" "$@"
