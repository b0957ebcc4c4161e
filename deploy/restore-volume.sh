#!/usr/bin/env bash
# Replaces the store with an archive's contents: one of our backups, or a tar of the old Docker volume.
# access/ stays as it is. With --force, damage that `design-mcp verify` finds does not stop it.

# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"

force=''
if [[ ${1:-} == --force ]]; then force=yes && shift; fi
[[ $# == 1 && -f $1 ]] || die "usage: restore-volume.sh [--force] ARCHIVE"
[[ -d $DATA_DIR ]] || die "there is no data directory at $DATA_DIR; run install.sh first"
archive=$(realpath -- "$1")
check_backup_dir
! is_in_store "$archive" || refuse "the archive is inside the data directory, where the restore would delete it; move it out"

unpack() {
  local names kinds
  gzip --test <"$archive" || refuse "the archive is damaged"
  names=$(tar --list --absolute-names --gzip <"$archive") || refuse "the archive is damaged"
  kinds=$(tar --list --verbose --absolute-names --gzip <"$archive" | cut -c 1)
  if grep -qE '^/|(^|/)\.\.(/|$)' <<<"$names"; then refuse "the archive has a path that leaves the directory"; fi
  if grep -q '[^d-]' <<<"$kinds"; then refuse "the archive has a link or a special file"; fi
  tar --extract --gzip --no-same-owner --no-same-permissions --directory "$1" <"$archive" || refuse "it cannot be unpacked"
  chmod -R u+rwX "$1"
  rm -rf "$1/access" "$1/.lock" "$1/lost+found"
  holds_store "$1" || refuse "the archive has no store at its top level"
}

move_contents() {
  find "$1" -mindepth 1 -maxdepth 1 ! -name access ! -name .lock ! -name lost+found -exec mv --target-directory="$2" -- {} +
}

stop() { systemctl stop "$SERVICE.socket" "$SERVICE.service"; }

# Whatever ends the script early, the earlier state comes back and the service runs again.
finish() {
  if [[ $stage == emptied || $stage == emptying ]]; then
    say "Putting the earlier state back."
    unlock_store && stop && lock_store
    [[ $stage == emptying ]] || move_contents "$DATA_DIR" "$work/failed"
    move_contents "$work/old" "$DATA_DIR"
  fi
  unlock_store
  [[ $stage == running ]] || start_and_check || say "The service is down: see journalctl -u $SERVICE"
  rm -rf "$work" "$copy"
}

mkdir -p "$BACKUP_DIR"
# Beside the store, so that the swap is a few renames.
work=$(mktemp -d "$(realpath "$DATA_DIR").restore.XXXXXX")
copy=$(mktemp -d "$BACKUP_DIR/.partial.XXXXXX")
stage=running
trap finish EXIT
mkdir "$work/new" "$work/old" "$work/failed"

unpack "$work/new"
LS_DESIGN_SEED_DIR=$(choose LS_DESIGN_SEED_DIR '') "$BINARY" verify "$work/new" >&2 || [[ -n $force ]] ||
  refuse "the archive's store is damaged; --force restores it all the same"
chown -R --reference="$DATA_DIR" "$work/new"
sync --file-system "$work/new"

# The socket too: any health probe would start the service again.
stage=stopped
stop
lock_store
tar_store "$copy/data.tar"
safety_copy=$(keep_archive "$copy/data.tar" design-mcp-before-restore)
say "The state before the restore is in $safety_copy"

stage=emptying
move_contents "$DATA_DIR" "$work/old"
stage=emptied
move_contents "$work/new" "$DATA_DIR"
sync --file-system "$DATA_DIR"
unlock_store
start_and_check || die "the service does not come up with the archive's contents"
stage=running
say "Restored $archive"
