# Builds every package for Linux, Windows and macOS. For a tag, it also drafts a release with them. It publishes to no registry.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older Linux, since the programs need at least the C library that they were built with.
          - { os: ubuntu-22.04, runtime: linux-x64 }
          - { os: windows-latest, runtime: win-x64 }
          - { os: macos-latest, runtime: osx-arm64 }
          - { os: macos-15-intel, runtime: osx-x64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      RUNTIME: ${{ matrix.runtime }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup update stable --no-self-update
      - run: tools/pack-release out/release "$RUNTIME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runtime }}
          path: out/release
          if-no-files-found: error

  # One NuGet package and one Unity package hold the libraries of all platforms.
  csharp:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: "8.0.x"
      - uses: actions/download-artifact@v4
        with:
          path: out/built
          merge-multiple: true
      - run: |
          cd out/built
          for archive in phalanx-c-*.tar.gz; do tar -xzf "$archive"; done
          ../../bindings/csharp/pack ../release \
            linux-x64=phalanx-c-linux-x64/lib/libphalanx_c.so win-x64=phalanx-c-win-x64/bin/phalanx_c.dll \
            osx-arm64=phalanx-c-osx-arm64/lib/libphalanx_c.dylib osx-x64=phalanx-c-osx-x64/lib/libphalanx_c.dylib
      - uses: actions/upload-artifact@v4
        with:
          name: csharp
          path: out/release
          if-no-files-found: error

  draft:
    needs: [build, csharp]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --notes "See CHANGELOG.md." ./*
        env:
          GH_TOKEN: ${{ github.token }}
