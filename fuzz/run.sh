#!/usr/bin/env bash
# run.sh SECONDS [TARGET...]: fuzzes each target for so long, one at a time, and prints the CPU time that each got.
# What it learns is kept in target/fuzz/corpus, and an input that fails in target/fuzz/findings.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds="$1"
shift
[ $# -gt 0 ] || set -- gltf stl obj fbx zip bvh csv edits camera metadata checkpoint blob c-frames c-jobs
home="${CARGO_TARGET_DIR:-$PWD/target}/fuzz"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

# Sinew's own lock file chooses the versions.
[ fuzz/Cargo.lock -nt Cargo.lock ] || cp Cargo.lock fuzz/
RUSTC_WRAPPER="$PWD/fuzz/instrument.sh" cargo build --quiet --release --manifest-path fuzz/Cargo.toml --target-dir "$home"
tr -s ' \n' '\n' <fuzz/words.txt | sed 's/.*/"&"/' >"$scratch/words"

failed=0
for target; do
    corpus="$home/corpus/$target" program=fuzz-parsers most_bytes=16384 seeds=(fuzz/seeds/"$target".*)
    case "$target" in
    gltf) seeds+=(rust/formats/tests/formats/*.glb) ;;
    fbx) seeds=(rust/formats/tests/formats/skinned.fbx) ;;
    bvh) seeds=(tests/c/stride.bvh) ;;
    edits) seeds=(rust/rig/tests/fixtures/edits-v1.json) ;;
    blob) seeds=(rust/runtime/tests/fixtures/*.sinew) most_bytes=200000 ;;
    c-*) seeds=() program=fuzz-c-api most_bytes=1024 ;;
    esac
    mkdir -p "$corpus" "$home/findings"
    for seed in "${seeds[@]}"; do cp "$seed" "$corpus"; done
    TIMEFORMAT="$target: %0U s of user time and %0S s of system time"
    # Leaks are the C tests' business. The memory limit is the most that the stated limits allow.
    time SINEW_FUZZ_TARGET="$target" TMPDIR="$scratch" ASAN_OPTIONS=detect_leaks=0 "$home/release/$program" "$corpus" \
        -max_total_time="$seconds" -max_len="$most_bytes" -len_control=0 -timeout=120 -rss_limit_mb=4096 \
        -dict="$scratch/words" -artifact_prefix="$home/findings/$target-" >"$home/$target.log" 2>&1 ||
        { failed=1 && grep -A2 -E 'panicked|ERROR|written to' "$home/$target.log" || tail -3 "$home/$target.log"; }
    grep '^#[0-9]' "$home/$target.log" | tail -1 || true
done
exit "$failed"
