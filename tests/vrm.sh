#!/bin/sh
# Plays VRM files with three-vrm in headless Chromium, and fails unless each part moves what it should.
# Each needs a clip, face shapes and springs, unless --plain comes before it. Needs Node, npm and Chromium.
# Usage: tests/vrm.sh [--pictures FOLDER] FILE... [--plain FILE...]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
tools="${CARGO_TARGET_DIR:-$here/../target}/three-vrm-3.5.5"
if [ ! -d "$tools/node_modules/playwright-core" ]; then
    mkdir -p "$tools"
    npm install --silent --no-audit --no-fund --prefix "$tools" @pixiv/three-vrm@3.5.5 three@0.188.0 playwright-core@1.66.1
fi
CHROMIUM="${CHROMIUM:-$(command -v chromium)}" NODE_PATH="$tools/node_modules" exec node "$here/vrm/run.cjs" "$@"
