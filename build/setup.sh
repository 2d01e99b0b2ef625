#!/bin/sh
# Installs what one of engine, node, window, bench or test needs and this machine lacks.
# System packages come from apt; Go and Node go into .tools.
set -eu
cd "$(dirname "$0")/.."
PATH="$PWD/.tools/go/bin:$PWD/.tools/node/bin:$PATH"
GO_VERSION=1.27.5
NODE_VERSION=26.15.1

packages() {
	command -v apt-get >/dev/null || return 0 # Elsewhere, docs/guides/install.md lists what to install.
	missing=
	for package; do
		dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	echo "Installing$missing"
	[ "$(id -u)" = 0 ] && sudo= || sudo=sudo
	$sudo apt-get update -qq
	# shellcheck disable=SC2086
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
}

# unpack FOLDER URL
unpack() {
	packages ca-certificates curl
	echo "Downloading $2"
	rm -rf "$1" && mkdir -p "$1"
	curl -fsSL "$2" | tar -xz --strip-components=1 -C "$1"
}

system=$(uname -s | tr '[:upper:]' '[:lower:]')
case $(uname -m) in
aarch64 | arm64) go_cpu=arm64 node_cpu=arm64 ;;
*) go_cpu=amd64 node_cpu=x64 ;;
esac

case $1 in
engine)
	packages make gcc libc6-dev
	# This fails if Go is missing, or is too old and cannot fetch the version in go.mod.
	{ go list -m && go env GOTOOLCHAIN | grep -q .; } >/dev/null 2>&1 ||
		unpack .tools/go "https://go.dev/dl/go$GO_VERSION.$system-$go_cpu.tar.gz"
	;;
node)
	node -e 'process.exit(parseInt(process.versions.node) >= 26 ? 0 : 1)' 2>/dev/null ||
		unpack .tools/node "https://nodejs.org/dist/v$NODE_VERSION/node-v$NODE_VERSION-$system-$node_cpu.tar.gz"
	;;
window) packages pkg-config libgtk-3-dev libwebkit2gtk-4.1-dev fonts-noto-cjk ;;
bench) packages xvfb xauth xdotool sqlite3 dbus ;;
test) packages pkg-config libgtk-3-dev libwebkit2gtk-4.1-dev fonts-noto-cjk xvfb xauth chromium dbus dunst iproute2 ;;
esac
