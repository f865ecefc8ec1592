#!/bin/sh
# Cargo's RUSTC_WRAPPER. Only the code under test gets coverage and overflow checks, which keeps builds and runs quick.
coverage="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table
    -Cllvm-args=-sanitizer-coverage-trace-compares -Coverflow-checks"
case "${CARGO_PKG_NAME:-}" in
fuzz-parsers | sinew-formats | sinew-checkpoint | sinew-runtime | sinew-rig | sinew-motion) exec "$@" $coverage ;;
# All of Sinew that handles the caller's pointers is in this package. AddressSanitizer is not yet stable in Rust.
fuzz-c-api) RUSTC_BOOTSTRAP=1 exec "$@" $coverage -Zsanitizer=address ;;
*) exec "$@" ;;
esac
