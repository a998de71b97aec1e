# Builds the bundles and the command for three platforms. A tag also gets a draft release with the archives.
name: Release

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
          # The oldest image, since a library needs the glibc that it was linked against.
          - { platform: linux-x86_64, runner: ubuntu-22.04 }
          - { platform: windows-x86_64, runner: windows-2022 }
          - { platform: macos-universal, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    env:
      PACKAGE: quietude-${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal && rustup default stable

      - name: Test
        run: cargo test --release --workspace --locked

      - name: Build
        if: runner.os != 'macOS'
        run: |
          cargo build --release --locked
          cargo xtask bundle quietude --release --locked
          mkdir "$PACKAGE"
          cp "target/release/quietude${{ runner.os == 'Windows' && '.exe' || '' }}" "$PACKAGE"
      - name: Build for both kinds of Mac
        if: runner.os == 'macOS'
        run: |
          rustup target add x86_64-apple-darwin aarch64-apple-darwin
          cargo build --release --locked --target x86_64-apple-darwin --target aarch64-apple-darwin
          cargo xtask bundle-universal quietude --release --locked
          mkdir "$PACKAGE"
          lipo -create -output "$PACKAGE/quietude" target/{x86_64,aarch64}-apple-darwin/release/quietude

      - name: Load the VST3 in a host
        run: |
          python -m pip install --requirement tests/hosts/requirements.txt
          python tests/hosts/check_vst3.py

      - name: Gather the licences of the libraries
        run: |
          cargo install --locked cargo-bundle-licenses@5.0.0
          cargo bundle-licenses --format yaml --output "$PACKAGE/THIRD-PARTY.yml"

      - name: Pack
        # Packed here, because an uploaded folder loses its files' permissions.
        run: |
          cp -R target/bundled/Quietude.clap target/bundled/Quietude.vst3 "$PACKAGE"
          git archive HEAD README.md 'LICENSE*' docs 'models/*.md' models/credits | tar xf - -C "$PACKAGE"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "$PACKAGE.zip" "$PACKAGE"; else tar czf "$PACKAGE.tar.gz" "$PACKAGE"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.PACKAGE }}
          path: ${{ env.PACKAGE }}.*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./quietude-*
        env:
          GH_TOKEN: ${{ github.token }}
