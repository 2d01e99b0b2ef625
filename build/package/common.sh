# shellcheck shell=sh disable=SC2034
# Sourced by the packaging scripts: moves to the checkout, names the release, and gives a folder to stage in.
set -eu
umask 022
cd "$(dirname "$0")/../.."

version=$(sed -n 's/^const Version = "\(.*\)"$/\1/p' backend/api/heartbeat/status.go)
arch=$(go env GOARCH)
dist=${DIST:-$PWD/build/dist}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$dist"

fail() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# need PROGRAM PACKAGE
need() {
	command -v "$1" >/dev/null || fail "$1 is missing; install $2"
}

# Without cgo the build succeeds all the same, with a stub in place of SQLite.
real_sqlite() {
	go version -m "$1" | grep -q 'CGO_ENABLED=1' || fail "$1 was built without cgo, so it has no SQLite"
}

# manual FOLDER
manual() {
	mkdir -p "$1"
	for page in README.md CHANGELOG.md LICENSE docs; do
		[ ! -e "$page" ] || cp -R "$page" "$1"
	done
	chmod -R u=rwX,go=rX "$1"
}
