#!/usr/bin/env bash
# Builds a release archive for each platform into dist/, with SHA256SUMS.
# Usage: scripts/dist.sh VERSION [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:-}
if [[ ! $version =~ ^[0-9A-Za-z][0-9A-Za-z.+_-]*$ ]]; then
  echo "Usage: scripts/dist.sh VERSION [OS/ARCH...], with a version such as v1.2.0" >&2
  exit 2
fi
shift
(($#)) || set -- {linux,darwin}/{amd64,arm64} windows/amd64

rm -rf dist
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  name=oncecart-$version-$os-$arch
  echo "Building dist/$name.tar.gz"
  mkdir -p "dist/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
    go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/" ./cmd/oncecart
  cp LICENSE "dist/$name/"
  tar -C dist -czf "dist/$name.tar.gz" "$name" # Windows has had tar since version 10.
  rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then
  sha256sum -- *.tar.gz
else
  shasum -a 256 -- *.tar.gz
fi | tee SHA256SUMS
