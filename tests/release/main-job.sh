#!/usr/bin/env bash
# main-job.sh CHARACTER COMMAND...: an installed command rigs a file and a folder, in a folder that has nothing else.
set -euo pipefail
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/assets"
cp "$1" "$scratch/assets/character.glb"
cd "$scratch"

"${@:2}" rig assets/character.glb -o rigged.glb --face --preview bend.png --json >report.json
# Both kinds of weights are in the command.
for words in '"method": "learned"' '"skin_method": "learned"' '"humanoid": true' '"eyeBlinkLeft"'; do
    grep -qF "$words" report.json || { echo "the report lacks $words" && exit 1; }
done
"${@:2}" check rigged.glb --quiet
"${@:2}" rig assets -o folder --face --quiet
cmp rigged.glb folder/character.glb
