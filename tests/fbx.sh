#!/bin/sh
# Exports each GLB as an FBX, and fails unless Blender, assimp and ufbx pose it as the GLB is posed.
# Needs a C++ compiler, assimp's headers, and a Python with bpy.
# Usage: tests/fbx.sh PYTHON [--pictures FOLDER] FILE.glb...
set -eu
here=$(cd "$(dirname "$0")" && pwd)
target="${CARGO_TARGET_DIR:-$here/../target}"
python=$1
shift
tools="$target/fbx-readers"
mkdir -p "$tools"
# The source of ufbx comes with its crate.
ufbx=$(cargo metadata --format-version 1 --locked --manifest-path "$here/../Cargo.toml" | "$python" -c '
import json, sys
print(next(own["manifest_path"] for own in json.load(sys.stdin)["packages"] if own["name"] == "ufbx"))')
ufbx="$(dirname "$ufbx")/ufbx"
[ "$tools/ufbx.o" -nt "$ufbx/ufbx.c" ] || cc -c "$ufbx/ufbx.c" -o "$tools/ufbx.o"
[ "$tools/pose" -nt "$here/fbx/pose.cpp" ] ||
    c++ -std=c++17 -Wall -Werror -isystem "$ufbx" "$here/fbx/pose.cpp" "$tools/ufbx.o" -lassimp -o "$tools/pose"
exec "$python" -B "$here/fbx/read_back.py" "$target/release/sinew" "$tools/pose" "$@"
