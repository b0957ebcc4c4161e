# shellcheck shell=bash
# How install.sh changes a host. Each step first writes down the command that takes it back, and a failure
# runs those in reverse. They are kept on disk, so that an install that was killed can be taken back too.

UNDO_DIR=$INSTALL_DIR.undo
dry_run=''

# Announces a change, and succeeds if it is really to be made.
will() {
  say "  $*"
  [[ -z $dry_run ]]
}

on_undo() {
  printf '%s\n' "${*@Q}" >>"$UNDO_DIR/steps"
  sync "$UNDO_DIR/steps"
}

exists() { [[ -e $1 || -L $1 ]]; }

# make_dir MODE PATH: one that is there stays as it is.
make_dir() {
  [[ ! -d $2 && -z $dry_run ]] || return 0
  make_dir 755 "$(dirname "$2")"
  ! exists "$2" || die "$2 is in the way: it is not a directory"
  on_undo remove_dir "$2"
  mkdir -m "$1" "$2"
}

remove_dir() { [[ ! -d $1 ]] || rmdir --ignore-fail-on-non-empty "$1"; }

# Saves a file that is about to be replaced. A link is saved as a link, and its target is never written to.
remember() {
  make_dir 755 "${1%/*}/"
  if exists "$1"; then
    [[ -L $1 || -f $1 ]] || die "$1 is in the way: it is not a file"
    mkdir -p "$UNDO_DIR/files${1%/*}"
    cp --archive "$1" "$UNDO_DIR/files$1"
    sync --file-system "$UNDO_DIR"
    on_undo put_back "$1"
  else
    on_undo rm -f "$1" "$1.partial"
  fi
}

put_back() { cp --archive --no-target-directory --remove-destination "$UNDO_DIR/files$1" "$1.partial" && mv -T "$1.partial" "$1"; }

will_write() {
  if exists "$1"; then will "replace $1"; else will "create $1"; fi
}

# put MODE SOURCE PATH: by a rename, so that a running program or script keeps its old file.
put() {
  if [[ -f $3 && $(stat -L -c %a "$3") == "$1" ]] && cmp -s "$2" "$3"; then return 0; fi
  will_write "$3" || return 0
  remember "$3"
  install -m "$1" "$2" "$3.partial"
  mv -T "$3.partial" "$3"
}

# put_link TARGET PATH
put_link() {
  [[ $(readlink "$2") != "$1" ]] || return 0
  will_write "$2" || return 0
  remember "$2"
  ln -sfT "$1" "$2"
}

# Lets the service's group read a file or directory that the old server kept to itself.
share() {
  will "let the service read $1" || return 0
  on_undo chmod "00$(stat -L -c %a "$1")" "$1"
  on_undo chgrp "$(stat -L -c %g "$1")" "$1"
  chgrp design-mcp "$1"
  chmod g+rX "$1"
}

begin_changes() {
  rm -rf "$UNDO_DIR"
  mkdir -p "$UNDO_DIR/files"
  : >"$UNDO_DIR/steps"
}

has_changes() { [[ -e $UNDO_DIR/steps ]]; }

# The steps go first, so that none outlives the files that it needs.
end_changes() {
  sync
  rm "$UNDO_DIR/steps" && rm -r "$UNDO_DIR"
}

# Goes on past a step that fails, and keeps those for another try.
undo_changes() {
  local steps step failed=()
  mapfile -t steps < <(tac "$UNDO_DIR/steps")
  for step in "${steps[@]}"; do
    eval "$step" || failed=("$step" "${failed[@]}")
  done
  if ((${#failed[@]})); then
    printf '%s\n' "${failed[@]}" >"$UNDO_DIR/steps"
    die "the steps in $UNDO_DIR/steps failed; mend the cause and run install.sh --undo"
  fi
  end_changes
  say "Every file and unit is as it was before."
}
