# Attaches the archives, wheels and npm packages of a version tag to a draft release. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        # The oldest hosted Ubuntu, since a binary may need a glibc as new as the one that it was linked to.
        # GitHub retires these two on 17 April 2027.
        runner: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Install the tools
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          python3 -m pip install wheel==0.48.0
      - name: Check that the tag is the version
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[] | select(.name == "tracelode").version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but the version is $version."
            exit 1
          fi
      - name: Build the packages
        run: dist/build --out "$RUNNER_TEMP/release"
      - name: Install and run each package
        # The check packs the binary again. Equal sums show that it tried the very bytes that are released.
        run: |
          .ci/packages "$RUNNER_TEMP/check"
          diff "$RUNNER_TEMP/release/SHA256SUMS" "$RUNNER_TEMP/check/files/SHA256SUMS"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: ${{ runner.temp }}/release
          if-no-files-found: error
          compression-level: 0

  # A job of its own, so that no dependency's build script runs with a token that can write.
  draft:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: built
      - name: Join the checksums
        run: |
          mkdir release
          mv built/*/tracelode-* release
          sort --key 2 built/*/SHA256SUMS >release/SHA256SUMS
          cd release
          sha256sum --check SHA256SUMS
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release create "$GITHUB_REF_NAME" release/* --draft --verify-tag \
            --title "Tracelode ${GITHUB_REF_NAME#v}" --notes "CHANGELOG.md says what is new."
