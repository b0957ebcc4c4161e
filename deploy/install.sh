#!/usr/bin/env bash
# Installs, upgrades, or takes over from the old Docker server. Run it from an unpacked release archive.
# It never changes a token, an entry or a seed file, and a failure leaves the host as it was.

# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=deploy/changes.sh
source "$HERE/deploy/changes.sh"
# shellcheck source=deploy/site.sh
source "$HERE/deploy/site.sh"

readonly USAGE='usage: install.sh [--dry-run] [--from VOLUME] [--no-public-check] [DOMAIN] | --undo
  --dry-run          Say what is there and what would change, and change nothing
  --from VOLUME      Copy the store from this directory, once the old server has stopped
  --no-public-check  Prove the install on the local address only
  --undo             Take back an install that was killed'
readonly UNITS=("$SERVICE.socket" "$SERVICE.service" "$SERVICE-backup.timer")
UNIT_DIR=${DESIGN_MCP_UNIT_DIR:-/etc/systemd/system}
COMMAND_DIR=${DESIGN_MCP_COMMAND_DIR:-/usr/local/bin}
new_binary=$HERE/design-mcp

read_arguments() {
  domain='' volume='' is_undo='' may_go_public=yes
  while (($#)); do
    case $1 in
      --dry-run) dry_run=yes ;;
      --undo) is_undo=yes ;;
      --from) [[ -n ${2:-} ]] || die "$USAGE" && volume=$2 && shift ;;
      --no-public-check) may_go_public='' ;;
      -h | --help) printf '%s\n' "$USAGE" && exit ;;
      *) [[ -z $domain && $1 =~ ^[a-zA-Z0-9][a-zA-Z0-9.-]*$ ]] || die "$USAGE" && domain=$1 ;;
    esac
    shift
  done
  [[ -z $is_undo || -z $dry_run ]] || die "$USAGE"
}

check_release() {
  [[ $EUID == 0 ]] || die "run this as root"
  command -v curl >/dev/null || die "curl is needed"
  [[ -f $new_binary && $HERE != "$INSTALL_DIR" ]] || die "run the install.sh of an unpacked release archive"
  version=$("$new_binary" --version) || refuse "the new binary does not run on this machine"
}

# A dry run goes on past an obstacle, so that one run shows them all.
obstacle() {
  [[ -n $dry_run ]] || refuse "$1"
  say "In the way: $1."
  has_obstacle=yes
}

is_active() { systemctl is-active --quiet "$1"; }

# curl's 7 is a refused connection.
is_port_taken() {
  local status=0
  ask --max-time 5 --output /dev/null "$LOCAL_URL/health" || status=$?
  ((status != 7))
}

survey() {
  local unit
  if [[ -x $BINARY ]]; then
    job=upgrade
    say "Found an earlier release in $INSTALL_DIR."
  elif [[ -n $volume || -e $UNIT_DIR/$SERVICE.service || -e $INSTALL_DIR/deploy/backup-volume.sh ]]; then
    job=move
    say "Found the old server's place: this is a move."
  else
    job=install
    say "Found no earlier server."
  fi
  running=()
  for unit in "${UNITS[@]}"; do
    if is_active "$unit"; then running+=("$unit") && say "Found $unit running."; fi
  done
  if [[ $job != upgrade && -d $UNIT_DIR/$SERVICE.service.d ]]; then
    say "Found $UNIT_DIR/$SERVICE.service.d, which will apply to the new unit too."
  fi
}

# A setting of the .env that is about to be installed.
planned() { ENV_FILE=$work/env setting "$1"; }

plan() {
  [[ $(planned "$1") != "$2" ]] || return 0
  if [[ $1 == *TOKEN ]]; then say "New setting: $1"; else say "New setting: $1=$2"; fi
  ENV_FILE=$work/env set_setting "$1" "$2"
}

plan_if_empty() { [[ -n $(planned "$1") ]] || plan "$1" "$2"; }

plan_settings() {
  if [[ ! -e $ENV_FILE ]]; then
    cp "$HERE/deploy/.env.example" "$work/env"
  elif [[ $job == upgrade ]]; then
    cp "$ENV_FILE" "$work/env"
  else
    "$HERE/deploy/compose-env.sh" <"$ENV_FILE" >"$work/env" || refuse "$ENV_FILE cannot be read"
    cmp -s "$ENV_FILE" "$work/env" || say "Found Compose's syntax in $ENV_FILE; its values are kept, in a form that systemd reads too."
  fi
  if [[ -n $(planned MCP_BEARER_TOKEN) ]]; then
    say "Found the token in $ENV_FILE."
  elif [[ $job == move ]]; then
    obstacle "$ENV_FILE has no MCP_BEARER_TOKEN, and a new one would lock every client out; put the old server's there"
  fi
  ENV_FILE=$work/env locate_store
  plan_if_empty MCP_BEARER_TOKEN "$(new_token)"
  plan_if_empty LS_DESIGN_SEED_DIR "$INSTALL_DIR/seed"
  [[ -z $domain ]] || plan LS_DESIGN_PUBLIC_URL "https://$domain"
  plan_if_empty LS_DESIGN_PUBLIC_URL "https://$USUAL_DOMAIN"
  [[ $DATA_DIR == "/var/lib/$SERVICE" ]] || plan LS_DESIGN_DATA_DIR "$DATA_DIR"
  [[ $BACKUP_DIR == "/var/backups/$SERVICE" ]] || plan DESIGN_MCP_BACKUP_DIR "$BACKUP_DIR"
  token=$(planned MCP_BEARER_TOKEN)
  url=$(planned LS_DESIGN_PUBLIC_URL)
  url=${url%/}
  host=${url#*://}
  host=${host%%[:/]*}
}

check_paths() {
  local path
  for path in "$INSTALL_DIR" "$ENV_FILE" "$BINARY" "$DATA_DIR" "$BACKUP_DIR"; do
    [[ $path =~ ^/[a-zA-Z0-9/._-]+$ ]] || refuse "a unit file cannot take this path: $path"
  done
  check_backup_dir
}

check_port() {
  [[ $job != upgrade ]] && is_port_taken || return 0
  say "Found a server on $LOCAL_URL."
  is_active "$SERVICE.service" || obstacle "$SERVICE.service does not run that server; if it is the old container, stop it first"
  [[ $(ping_status "$token" "$LOCAL_URL") != 401 ]] || obstacle "the old server refuses the token in $ENV_FILE, so its clients have another"
}

check_volume() {
  local seed
  if [[ -z $volume ]]; then
    [[ $job != move ]] || holds_store "$DATA_DIR" || say "Without --from, the new server has only the seed until you restore the old volume."
    return
  fi
  holds_store "$volume" || refuse "there is no store in $volume"
  [[ -z $(ls -A -I lost+found "$DATA_DIR" 2>/dev/null) ]] || obstacle "$DATA_DIR is not empty; use restore-volume.sh to replace a store"
  seed=$(planned LS_DESIGN_SEED_DIR)
  [[ -e $seed/manifest.json ]] || seed=$HERE/seed
  say "Found a store in $volume:"
  LS_DESIGN_SEED_DIR=$seed "$new_binary" verify "$volume" >&2 || obstacle "the store in $volume cannot be taken over as it is"
}

# The token goes to the public address only if that is this host's.
check_site() {
  site=$(find_site)
  proof_url=$LOCAL_URL
  if [[ -n $may_go_public ]] && { [[ -n $site || $job == move ]] || can_add_site; }; then proof_url=$url; fi
  [[ -n $site ]] || return 0
  say "Found nginx's site for $host in $site, which is left as it is."
  advise_on_rate "$site"
  [[ $proof_url != "$url" ]] || check_size_limit
}

# First of all, while the old unit still has its own files to stop its container with.
stop_old_server() {
  [[ $job != upgrade ]] && ((${#running[@]})) || return 0
  will "stop ${running[*]}" || return 0
  systemctl stop "${running[@]}"
  ! is_port_taken || die "the old unit has stopped, but something still listens on $LOCAL_URL"
}

add_user() {
  ! id design-mcp &>/dev/null || return 0
  will 'add the user design-mcp' || return 0
  on_undo remove_user
  useradd --system --user-group --home-dir /nonexistent --shell /usr/sbin/nologin design-mcp
}

remove_user() { ! id design-mcp &>/dev/null || userdel design-mcp; }

# A first start changes the store's owner, and adds a manifest. So the store is saved whole.
prepare_store() {
  [[ $job != upgrade ]] || return 0
  will "keep the store in $DATA_DIR${volume:+, copied from $volume}" || return 0
  make_dir 700 "/var/lib/$SERVICE"
  make_dir 700 "$DATA_DIR"
  cp --archive "$DATA_DIR/." "$UNDO_DIR/store"
  sync --file-system "$UNDO_DIR"
  on_undo put_store_back "$DATA_DIR"
  [[ -z $volume ]] || cp --archive "$volume/." "$DATA_DIR"
  chown -R design-mcp: "$DATA_DIR/"
  chmod 700 "$DATA_DIR"
  on_undo rescue_writes "$DATA_DIR" "$(audit_sum "$DATA_DIR")"
}

audit_sum() { if [[ -s $1/audit.ndjson ]]; then sha256sum <"$1/audit.ndjson"; fi; }

# A client may have written in the seconds that the new server ran.
rescue_writes() {
  local copy
  [[ -d $1 && $(audit_sum "$1") != "$2" ]] || return 0
  copy=$(mktemp -d "$1.rescued.XXXXXX")
  cp --archive "$1/." "${copy:?}" || die "the writes to $1 cannot be saved, so it is left as it is"
  say "The new server took writes, which the old one lacks. Its store is kept in $copy"
}

put_store_back() { [[ ! -d $1 ]] || { find "$1/" -mindepth 1 -delete && cp --archive "$UNDO_DIR/store/." "$1/"; }; }

install_seed() {
  local file
  if [[ ! -e $INSTALL_DIR/seed/manifest.json ]]; then
    while IFS= read -r -d '' file; do
      exists "$INSTALL_DIR/$file" || put 644 "$HERE/$file" "$INSTALL_DIR/$file"
    done < <(cd "$HERE" && find seed -type f -print0)
  fi
}

share_with_service() {
  local file group
  group=$(id -g design-mcp 2>/dev/null) || group=-1
  local hidden=('(' -type d ! -perm -o=rx -o -type f ! -perm -o=r ')' ! '(' -gid "$group" -perm -g=r ')' -print0)
  while IFS= read -r -d '' file; do share "$file"; done < <(
    find -H "$INSTALL_DIR" "$INSTALL_DIR/bin" -maxdepth 0 "${hidden[@]}" 2>/dev/null || true
    find -H "$INSTALL_DIR/seed" "${hidden[@]}" 2>/dev/null || true
  )
}

install_files() {
  local file
  [[ -d $BACKUP_DIR ]] || ! will "create $BACKUP_DIR" || make_dir 700 "$BACKUP_DIR"
  for file in "$HERE"/deploy/*.sh; do put 755 "$file" "$INSTALL_DIR/deploy/${file##*/}"; done
  for file in "$HERE"/{deploy/{nginx.conf,.env.example},systemd/*,docs/*}; do put 644 "$file" "$INSTALL_DIR/${file#"$HERE"/}"; done
  put 600 "$work/env" "$ENV_FILE"
  if [[ $job == upgrade ]] && ! cmp -s "$BINARY" "$new_binary"; then put 755 "$BINARY" "$BINARY.previous"; fi
  put 755 "$new_binary" "$BINARY"
  put_link "$INSTALL_DIR/deploy/design-mcp.sh" "$COMMAND_DIR/design-mcp"
}

# The old server's unit has the same name as ours, and may be a link to a file that install_files replaces.
install_units() {
  local unit name target
  [[ $job != move || ! -e $UNIT_DIR/$SERVICE.service ]] || put 644 "$UNIT_DIR/$SERVICE.service" "$UNIT_DIR/$SERVICE.service.previous"
  for unit in "$HERE"/systemd/*; do
    name=${unit##*/}
    sed -e "s|=/opt/$SERVICE/deploy/.env|=$ENV_FILE|; t" -e "s|=/opt/$SERVICE/bin/design-mcp|=$BINARY|; t" \
      -e "s|/opt/$SERVICE|$INSTALL_DIR|" -e "s|^StateDirectory=.*|&\nReadWritePaths=$DATA_DIR|" "$unit" >"$work/unit"
    put 644 "$work/unit" "$UNIT_DIR/$name"
    # What `systemctl enable` does, but as a change that can be taken back exactly.
    target=$(sed -n 's/^WantedBy=//p' "$unit")
    [[ -z $target ]] || put_link "$UNIT_DIR/$name" "$UNIT_DIR/$target.wants/$name"
  done
}

start_new_server() {
  local unit stopped=()
  will "start $version" || return 0
  systemctl daemon-reload
  # An upgrade keeps its socket, so that no connection is refused.
  for unit in "${UNITS[@]}"; do is_active "$unit" || stopped+=("$unit"); done
  ((${#stopped[@]} == 0)) || on_undo stop_units "${stopped[@]}"
  if ! start_and_check; then
    journalctl --unit "$SERVICE" --lines 10 --no-pager >&2 || true
    die "$version did not come up"
  fi
}

stop_units() {
  systemctl stop "$@" || return 1
  systemctl reset-failed "$@" 2>/dev/null || true
}

# The last step back. Behind our socket, the service may still be the new binary.
run_again() {
  systemctl daemon-reload || return 1
  (($#)) || return 0
  [[ $1 != "$SERVICE.socket" ]] || systemctl restart "$SERVICE.service" || return 1
  systemctl start "$@"
}

keep_old_files() {
  local replaced
  [[ $job == move ]] || return 0
  will "keep the replaced files in $BACKUP_DIR" || return 0
  find "$UNDO_DIR/files" ! -type d -printf '%P\0' |
    tar --create --directory "$UNDO_DIR/files" --null --files-from=- --file "$UNDO_DIR/files.tar"
  replaced=$(keep_archive "$UNDO_DIR/files.tar" design-mcp-before-move)
  on_undo rm -f "$replaced"
  say "The old server's replaced files are in $replaced"
}

change_host() {
  [[ -n $dry_run ]] || { begin_changes && on_undo run_again "${running[@]}"; }
  stop_old_server
  add_user
  prepare_store
  install_units
  install_files
  install_seed
  share_with_service
  start_new_server
  if [[ -z $site ]] && can_add_site; then add_site; fi
  if will "prove the token and a large request through $proof_url"; then prove "$proof_url"; fi
  keep_old_files
  will 'start the daily backup' || return 0
  systemctl start "$SERVICE-backup.timer"
  end_changes
}

# Neither a second Ctrl-C nor a lost terminal may stop the way back.
finish() {
  set +e
  trap '' INT TERM HUP PIPE
  rm -rf "$work"
  if [[ -n $is_changing ]] && has_changes; then
    undo_changes
    exit 1
  fi
}

main() {
  if [[ -n $is_undo ]]; then
    has_changes || die "there is no unfinished install"
    undo_changes
    return
  fi
  ! has_changes || refuse "an earlier install was cut short; take it back with --undo, or remove $UNDO_DIR to keep what it did"
  survey
  plan_settings
  check_paths
  check_port
  check_volume
  check_site
  if [[ -n $dry_run ]]; then
    say "Installing $version would:"
    change_host
    [[ -z $has_obstacle ]] || refuse "a real run would stop at what is in the way"
    say "Nothing was changed."
    return
  fi
  say "Installing $version:"
  is_changing=yes
  change_host
  [[ $proof_url == "$url" ]] || say "$url was not tested."
  [[ -n $(find_site) ]] || say "For TLS, install nginx, get a certificate for $host and run this again. See docs/OPERATIONS.md."
  say "$version is running. The manual is at $url/docs/"
  say "Show the token with: grep MCP_BEARER_TOKEN $ENV_FILE"
}

read_arguments "$@"
check_release
exec 8<"$UNIT_DIR"
flock --nonblock 8 || die "another install.sh is running"
work=$(mktemp -d)
is_changing='' has_obstacle=''
trap finish EXIT
# The shell keeps the lock, and the programs that it starts do not inherit it.
main 8<&-
