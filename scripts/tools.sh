#!/usr/bin/env bash
# Gets the programs that the demo, the tests and the linters need.
# Usage: scripts/tools.sh TOOL...   or: source scripts/tools.sh; provide TOOL
# Tools: postgres, redis-server, pgbouncer, shellcheck, chromium, axe, stripe-mock
#
# What is already installed is used. The rest goes into a cache folder, from the
# system's apt sources or from conda-forge, with no privilege and no service
# started. Only Chromium is installed system-wide, and only by root: no sudo.

AXE_VERSION=4.14.1
STRIPE_MOCK_VERSION=0.203.0

# The same rule as in internal/dev/toolcache.
if [[ -n ${ONCECART_CACHE:-} ]]; then
  cache=$ONCECART_CACHE
elif [[ $EUID == 0 ]]; then
  cache=/var/cache/oncecart
else
  cache=${XDG_CACHE_HOME:-$HOME/.cache}/oncecart
fi
[[ $cache == /* ]] || cache=$PWD/$cache
[[ -z ${ONCECART_CACHE:-} ]] || export ONCECART_CACHE=$cache
PATH=$PATH:/usr/sbin:$cache/bin

have() { command -v "$1" >/dev/null; }

# provide TOOL succeeds if the tool is there, or is after installing it.
provide() {
  present "$1" && return
  (umask 022 && mkdir -p "$cache/bin" "$cache/share") || return
  echo "Installing $1 (log: $cache/install-$1.log)" >&2
  (umask 022 && install_tool "$1") >"$cache/install-$1.log" 2>&1 </dev/null && present "$1" && return
  tail -n 5 "$cache/install-$1.log" >&2
  return 1
}

present() {
  case $1 in
    postgres) postgres_present ;;
    chromium)
      [[ -n ${CHROMIUM_BIN:-} || -d "/Applications/Google Chrome.app" || -d /Applications/Chromium.app ]] ||
        have chromium || have google-chrome || have google-chrome-stable || have chromium-browser
      ;;
    axe) grep -qsF "axe v$AXE_VERSION" "$cache/share/axe.min.js" ;;
    redis-server) have "${REDIS_SERVER_BIN:-$1}" ;;
    pgbouncer) have "${PGBOUNCER_BIN:-$1}" ;;
    *) have "$1" ;;
  esac
}

# Looks where internal/dev/localpg does, for version 15 or newer.
postgres_present() {
  local program
  for program in "${POSTGRES_BIN_DIR:-$cache/bin}/postgres" postgres "$(pg_config --bindir 2>/dev/null)/postgres" \
    /usr/{lib/postgresql/*,pgsql-*,local/pgsql}/bin/postgres /usr/libexec/postgresql*/postgres \
    {/opt/homebrew,/usr/local}/opt/postgresql*/bin/postgres \
    {/Applications/Postgres.app/Contents/Versions,/Library/PostgreSQL}/*/bin/postgres; do
    [[ $("$program" --version 2>/dev/null) =~ \)\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 15)) && return
  done
  return 1
}

install_tool() {
  case $1 in
    postgres) fetch postgresql initdb pg_ctl psql pg_dump pg_restore pgbench postgres ;;
    redis-server | pgbouncer | shellcheck) fetch "$1" "$1" ;;
    chromium)
      [[ $EUID == 0 ]] || { echo "Only root can install Chromium." && return 1; }
      apt-get update
      DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends chromium fonts-liberation
      ;;
    axe)
      (cd "$cache/share" && npm pack "axe-core@$AXE_VERSION" &&
        tar -xzf "axe-core-$AXE_VERSION.tgz" --strip-components 1 package/axe.min.js && rm "axe-core-$AXE_VERSION.tgz")
      ;;
    stripe-mock) GOBIN=$cache/bin go install "github.com/stripe/stripe-mock@v$STRIPE_MOCK_VERSION" ;;
    *) echo "There is no tool named $1." && false ;;
  esac
}

# fetch PACKAGE PROGRAM... puts the package's programs into the cache's bin.
# The last program is the one that `present` looks for, so a fetch that was cut
# short is done again.
fetch() {
  local root=$cache/packages/$1 source
  for source in unpack_from_apt create_from_conda; do
    rm -rf "$root" && "$source" "$1" "$root" && expose "$root" "${@:2}" && return
  done
  return 1
}

# Downloads the package and the dependencies that the system lacks, with package
# lists of its own, and unpacks them without running their scripts.
unpack_from_apt() {
  have apt-get || return
  local state=$cache/apt deb
  local options=(-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o Debug::NoLocking=1)
  rm -rf "$state/archives" && mkdir -p "$state/lists/partial" "$state/archives/partial" "$2" || return
  apt-get "${options[@]}" update # One unreachable source is no reason to give up.
  apt-get "${options[@]}" install --yes --download-only --reinstall --no-install-recommends "$1" || return
  for deb in "$state"/archives/*.deb; do
    # A second C library would not match the system's loader.
    [[ $deb == */libc6_* ]] || dpkg-deb --extract "$deb" "$2" || return
  done
  rm -rf "$state/archives"
}

create_from_conda() {
  have micromamba && micromamba create --yes --prefix "$2" --override-channels --channel conda-forge "$1"
}

# expose ROOT PROGRAM... writes a launcher for each, which finds the unpacked libraries.
expose() {
  local root=$1 name path libraries
  libraries=$(printf '%s:' "$root"/usr/lib/*-linux-* "$root"/lib/*-linux-*)$root/usr/lib
  for name in "${@:2}"; do
    for path in "$root"/{usr/lib/postgresql/*/bin,usr/bin,usr/sbin,bin}/"$name"; do
      [[ -x $path ]] && break
    done
    LD_LIBRARY_PATH=$libraries "$path" --version || return
    printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$libraries" "$path" >"$cache/bin/$name"
    chmod +x "$cache/bin/$name"
  done
}

# skip WHAT WHY notes a check that cannot run here. Under CI=true that is a failure.
skipped=""
skip() {
  if [[ ${CI:-} == true ]]; then
    echo "Under CI=true, $1 may not be skipped: $2." >&2
    exit 1
  fi
  skipped+="Skipped $1: $2."$'\n'
}

report_skips() { printf '%s' "$skipped" >&2; }

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  for tool in "$@"; do
    provide "$tool" || { echo "Could not install $tool." >&2 && exit 1; }
  done
fi
