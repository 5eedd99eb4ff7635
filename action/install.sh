#!/usr/bin/env bash
# Downloads the release whose version this checkout has, checks its hash, and puts it on a job's PATH.
set -euo pipefail

version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$(dirname "$0")/../Cargo.toml")
case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) platform=linux-x86_64 ;;
  Linux-ARM64) platform=linux-aarch64 ;;
  macOS-ARM64) platform=macos-aarch64 ;;
  Windows-X64) platform=windows-x86_64 ;;
  *) echo "::error::plylab has no release for $RUNNER_OS on $RUNNER_ARCH" && exit 1 ;;
esac
package=plylab-v$version-$platform

download() {
  curl --fail --silent --show-error --location --retry 3 --output "$1" \
    "$GITHUB_SERVER_URL/$PLYLAB_REPOSITORY/releases/download/v$version/$1"
}

cd "$RUNNER_TEMP"
download "$package.tar.gz"
wanted=${PLYLAB_SHA256:-}
if [[ -z $wanted ]]; then
  download SHA256SUMS
  wanted=$(awk -v name="$package.tar.gz" '$2 == name { print $1 }' SHA256SUMS)
fi
found=$(openssl dgst -sha256 -r "$package.tar.gz" | cut -d' ' -f1)
if [[ $found != "$wanted" ]]; then
  echo "::error::$package.tar.gz has the hash $found, and not ${wanted:-one that SHA256SUMS lists}"
  exit 1
fi
tar xzf "$package.tar.gz"
echo "$RUNNER_TEMP/$package" >>"$GITHUB_PATH"
