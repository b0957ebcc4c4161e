#!/usr/bin/env bash
# Writes design-mcp-data-<date>.tar.gz and prints its path. Writes may go on meanwhile.
# With --prune, as from the daily timer, it then removes all but the newest backups.

# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"

[[ $* == '' || $* == --prune ]] || die "usage: backup-volume.sh [--prune]"
keep=$(choose DESIGN_MCP_KEEP_BACKUPS 30)
[[ $keep =~ ^[1-9][0-9]*$ ]] || die "DESIGN_MCP_KEEP_BACKUPS must be a number from 1"
check_backup_dir
# An empty archive would pass for a backup, and push a real one out.
holds_store "$DATA_DIR" || die "there is no store in $DATA_DIR, so no backup was made"

mkdir -p "$BACKUP_DIR"
work=$(mktemp -d "$BACKUP_DIR/.partial.XXXXXX")
trap 'rm -rf "$work"' EXIT

# Writers wait for the copy only, not for the compression.
lock_store
tar_store "$work/data.tar"
unlock_store
keep_archive "$work/data.tar" design-mcp-data

if [[ $* == --prune ]]; then
  find "$BACKUP_DIR" -maxdepth 1 -type f -name 'design-mcp-data-*.tar.gz' -printf '%T@ %p\0' |
    sort -zrn | tail -z -n "+$((keep + 1))" | cut -z -d ' ' -f 2- | xargs -0r rm --
fi
