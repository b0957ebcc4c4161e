# shellcheck shell=bash disable=SC2034
# What the scripts share. docs/OPERATIONS.md lists the variables that move a location.

set -euo pipefail
umask 077

readonly SERVICE=local-solutions-design-mcp
readonly PING='{"jsonrpc":"2.0","id":1,"method":"ping"}'
HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# An installed script belongs to the installation that it is in.
if [[ -x $HERE/bin/design-mcp ]]; then
  INSTALL_DIR=${DESIGN_MCP_INSTALL_DIR:-$HERE}
else
  INSTALL_DIR=${DESIGN_MCP_INSTALL_DIR:-/opt/$SERVICE}
fi
ENV_FILE=${DESIGN_MCP_ENV_FILE:-$INSTALL_DIR/deploy/.env}
BINARY=${DESIGN_MCP_BINARY:-$INSTALL_DIR/bin/design-mcp}
LOCAL_URL=${DESIGN_MCP_LOCAL_URL:-http://127.0.0.1:8788}

say() { printf '%s\n' "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

refuse() { die "$*. Nothing was changed."; }

# A value from the environment file. The file is systemd's, not a script, so it is never sourced.
setting() {
  [[ -r $ENV_FILE ]] || return 0
  sed -nE "s/^[[:space:]]*$1[[:space:]]*=[[:space:]]*//p" "$ENV_FILE" | tail -n 1 |
    sed -E -e 's/[[:space:]]+$//' -e "/^'.*'\$/ { s/^.|.\$//g; b }" -e '/^".*"$/ { s/^.|.$//g; s/\\(["\\$`])/\1/g }'
}

# Only builtins see the value, so a token never shows in a process list.
set_setting() {
  local line is_set=''
  {
    while IFS= read -r line || [[ -n $line ]]; do
      if [[ $line =~ ^[[:space:]]*$1[[:space:]]*= ]]; then line="$1=$2" is_set=yes; fi
      printf '%s\n' "$line"
    done <"$ENV_FILE"
    [[ -n $is_set ]] || printf '%s=%s\n' "$1" "$2"
  } >"$ENV_FILE.new"
  sync "$ENV_FILE.new"
  mv "$ENV_FILE.new" "$ENV_FILE"
  sync "$(dirname "$ENV_FILE")"
}

# From the environment, else from the environment file, else the default.
choose() {
  local value=${!1:-$(setting "$1")}
  printf '%s' "${value:-$2}"
}

locate_store() {
  DATA_DIR=$(choose LS_DESIGN_DATA_DIR "/var/lib/$SERVICE")
  BACKUP_DIR=$(realpath -m "$(choose DESIGN_MCP_BACKUP_DIR "/var/backups/$SERVICE")")
}
locate_store

is_in_store() { [[ $(realpath -m -- "$1")/ == "$(realpath -m "$DATA_DIR")"/* ]]; }

check_backup_dir() {
  ! is_in_store "$BACKUP_DIR" ||
    refuse "the backup directory $BACKUP_DIR is inside the data directory, where a restore would delete it; set DESIGN_MCP_BACKUP_DIR"
}

# The old server's store may have no manifest.
holds_store() {
  [[ -s $1/manifest.json || -n $(find "$1/documents" "$1/skills" -type f -print -quit 2>/dev/null) ]]
}

new_token() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }

ask() { curl -q --silent --noproxy '*' --max-time 20 "$@"; }

# ask_with TOKEN ARGUMENT...: the token goes through a pipe, never through a process's arguments.
ask_with() { printf 'Authorization: Bearer %s\n' "$1" | ask --header @- "${@:2}"; }

# ping_status TOKEN URL
ping_status() {
  ask_with "$1" --output /dev/null --write-out '%{http_code}' --json "$PING" "$2/mcp" || true
}

# A trap calls this too, where a bare `return` would give the status from before the trap.
start_and_check() {
  local health
  systemctl start "$SERVICE.socket" && timeout 120 systemctl restart "$SERVICE.service" || return 1
  health=$(ask --fail-with-body --retry 3 --retry-connrefused "$LOCAL_URL/health") && return 0
  say "$LOCAL_URL/health says: ${health:-nothing}"
  return 1
}

# Holds the store's lock, on descriptor 9, until unlock_store or the end of the script.
lock_store() {
  [[ -d $DATA_DIR ]] || die "there is no data directory at $DATA_DIR"
  if (set -o noclobber && : >"$DATA_DIR/.lock") 2>/dev/null; then
    chown --no-dereference --reference="$DATA_DIR" "$DATA_DIR/.lock"
  fi
  exec 9<"$DATA_DIR/.lock"
  flock --wait 120 9 || die "the store stayed locked for two minutes"
}

unlock_store() { exec 9<&-; }

# Writes the store as an uncompressed tar. The caller holds the lock.
# Links are left out: the server never follows one, and a restore refuses them.
tar_store() {
  find "$DATA_DIR/" ! -type f ! -type d -printf 'Left out, as it is a link or a special file: %p\n' >&2
  (cd "$DATA_DIR" && find . -mindepth 1 \( -path ./access -o -path ./.lock -o -path ./lost+found \) -prune -o \
    \( -type f -o -type d \) -print0 | tar --create --hard-dereference --no-recursion --null --files-from=-) >"$1"
}

# Compresses a tar into the backup directory under a dated name, which it prints.
keep_archive() {
  local archive
  gzip "$1" && sync "$1.gz" || return
  # A link fails rather than replace an archive from the same second.
  until archive=$BACKUP_DIR/$2-$(date -u +%Y%m%dT%H%M%SZ).tar.gz && ln "$1.gz" "$archive" 2>/dev/null; do
    [[ -e $archive ]] || { mv "$1.gz" "$archive" && break; } || return
    sleep 1
  done
  sync "$BACKUP_DIR" && printf '%s\n' "$archive"
}
