# Builds and tries every archive. A tag such as v0.1.0 also puts them in a draft release. See docs/release.md.
name: release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0
  MACOSX_DEPLOYMENT_TARGET: '11.0'
  IPHONEOS_DEPLOYMENT_TARGET: '14.0'

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: packaging/licences.py --check
      - run: cargo test --release --locked --workspace

  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, under: packaging/old-glibc.sh }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, under: packaging/old-glibc.sh }
          - { target: x86_64-pc-windows-msvc, runner: windows-2022, under: env }
          - { target: aarch64-apple-darwin, runner: macos-15, under: env }
          - { target: x86_64-apple-darwin, runner: macos-15-intel, under: env }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      UNDER: ${{ matrix.under }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        if: runner.os == 'Linux'
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Build
        run: '"$UNDER" packaging/archive.sh "$TARGET"'
      - name: Use it outside the checkout
        run: '"$UNDER" tests/release/archive.sh target/packages/sinew-*'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/packages/*
          if-no-files-found: error

  phone:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: aarch64-linux-android, runner: ubuntu-24.04 }
          - { target: x86_64-linux-android, runner: ubuntu-24.04 }
          - { target: aarch64-apple-ios, runner: macos-15 }
          - { target: aarch64-apple-ios-sim, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Link with the NDK, for Android 7 and later
        if: endsWith(matrix.target, 'android')
        run: |
          variable="${TARGET//-/_}"
          linker="$ANDROID_NDK_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin/${TARGET}24-clang"
          echo "CARGO_TARGET_${variable^^}_LINKER=$linker" >>"$GITHUB_ENV"
      - run: packaging/archive.sh "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/packages/*
          if-no-files-found: error

  engines:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install -y g++-mingw-w64-x86-64-win32 zip
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target x86_64-pc-windows-gnu
      - run: packaging/old-glibc.sh packaging/build.sh
      - uses: actions/upload-artifact@v4
        with:
          name: engines
          path: target/packages/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [check, desktop, phone, engines]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          archives=(*)
          sha256sum "${archives[@]}" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes "${archives[@]}" SHA256SUMS
