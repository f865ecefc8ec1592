#!/usr/bin/env bash
# Installs the last commit from a git URL, as a user would, and runs it. This is a whole build.
set -euo pipefail
root="$(cd "$(dirname "$0")/../.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone --quiet --bare --no-hardlinks --single-branch "$root" sinew.git
# A home of its own, so that the sources which cargo checks out can be deleted before the command runs.
mkdir home
for shared in "${CARGO_HOME:-$HOME/.cargo}"/{registry,config.toml}; do
    if [ -e "$shared" ]; then ln -s "$shared" home; fi
done
CARGO_HOME="$scratch/home" cargo install --locked --git "file://$scratch/sinew.git" --root installed sinew-cli
rm -rf sinew.git home/git

"$root/tests/release/main-job.sh" "$root/samples/character.glb" "$scratch/installed/bin/sinew"
echo "the installed command works"
