name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux-and-windows:
    # The oldest system with WebKitGTK 4.1, so that the .deb installs on later ones too.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the program's version
        if: github.ref_type == 'tag'
        run: grep -F "const Version = \"${GITHUB_REF_NAME#v}\"" backend/api/heartbeat/status.go
      - uses: actions/setup-go@v6
        with:
          go-version: "1.27"
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Install build and test tools
        run: |
          sudo apt-get update
          sudo apt-get install -y libgtk-3-dev libwebkit2gtk-4.1-dev gcc-mingw-w64-x86-64 dpkg-dev zip dbus dunst xvfb xdotool
      - run: make package
      - name: Install, beat and notify as an ordinary user
        run: sudo env "PATH=$PATH" GOFLAGS=-buildvcs=false "GOCACHE=$(go env GOCACHE)" "GOMODCACHE=$(go env GOMODCACHE)" build/package/verify.sh
      - uses: actions/upload-artifact@v4
        with:
          name: linux-and-windows
          path: build/dist/systole*

  macos:
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.27"
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: build/package/macos.sh
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: build/dist/systole*

  publish:
    if: github.ref_type == 'tag'
    needs: [linux-and-windows, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- systole* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes systole* SHA256SUMS
