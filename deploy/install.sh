#!/usr/bin/env bash
# Installs or upgrades from an unpacked release archive: install.sh [DOMAIN]
# It never touches a token, the data, or a seed file that is there.

# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"

readonly USUAL_DOMAIN=design-mcp.localsolutions.de
UNIT_DIR=${DESIGN_MCP_UNIT_DIR:-/etc/systemd/system}
NGINX_DIR=${DESIGN_MCP_NGINX_DIR:-/etc/nginx}
COMMAND_DIR=${DESIGN_MCP_COMMAND_DIR:-/usr/local/bin}
new_binary=$HERE/design-mcp
domain=${1:-}

check() {
  [[ $# -le 1 && $domain =~ ^([a-zA-Z0-9][a-zA-Z0-9.-]*)?$ ]] || die "usage: install.sh [DOMAIN]"
  [[ $EUID == 0 ]] || die "run this as root"
  local path
  for path in "$INSTALL_DIR" "$ENV_FILE" "$BINARY" "$DATA_DIR" "$BACKUP_DIR"; do
    [[ $path =~ ^/[a-zA-Z0-9/._-]+$ ]] || die "a unit file cannot take this path: $path"
  done
  command -v curl >/dev/null || die "curl is needed"
  [[ -f $new_binary && $HERE != "$INSTALL_DIR" ]] || die "run the install.sh of an unpacked release archive"
  version=$("$new_binary" --version) || die "the new binary does not run on this machine. Nothing was changed."
}

# A rename, so that a running program or script keeps its old file.
put() {
  install -D -m "$1" "$2" "$3.new"
  mv "$3.new" "$3"
}

install_files() {
  local file
  id design-mcp &>/dev/null || useradd --system --user-group --home-dir /nonexistent --shell /usr/sbin/nologin design-mcp
  [[ -d $DATA_DIR ]] || install -d -m 700 -o design-mcp -g design-mcp "$DATA_DIR"
  mkdir -p "$BACKUP_DIR"
  install -d -m 755 "$INSTALL_DIR" "$INSTALL_DIR"/{bin,deploy,seed}
  while IFS= read -r -d '' file; do
    [[ -e $INSTALL_DIR/$file ]] || put 644 "$HERE/$file" "$INSTALL_DIR/$file"
  done < <(cd "$HERE" && find seed -type f -print0)
  # The old server's seed may be readable by its owner only.
  chgrp -R design-mcp "$INSTALL_DIR/seed"
  chmod -R g+rX "$INSTALL_DIR/seed"
  for file in "$HERE"/deploy/*.sh; do put 755 "$file" "$INSTALL_DIR/deploy/${file##*/}"; done
  for file in "$HERE"/{deploy/{nginx.conf,.env.example},systemd/*,docs/*}; do put 644 "$file" "$INSTALL_DIR/${file#"$HERE"/}"; done
  mkdir -p "$COMMAND_DIR"
  ln -sfn "$INSTALL_DIR/deploy/design-mcp.sh" "$COMMAND_DIR/design-mcp"
}

set_if_empty() { [[ -n $(setting "$1") ]] || set_setting "$1" "$2"; }

configure() {
  [[ -e $ENV_FILE ]] || put 600 "$HERE/deploy/.env.example" "$ENV_FILE"
  chmod 600 "$ENV_FILE"
  set_if_empty MCP_BEARER_TOKEN "$(new_token)"
  set_if_empty LS_DESIGN_SEED_DIR "$INSTALL_DIR/seed"
  set_if_empty LS_DESIGN_PUBLIC_URL "https://$USUAL_DOMAIN"
  [[ -z $domain ]] || set_setting LS_DESIGN_PUBLIC_URL "https://$domain"
  [[ $DATA_DIR == "/var/lib/$SERVICE" ]] || set_setting LS_DESIGN_DATA_DIR "$DATA_DIR"
  [[ $BACKUP_DIR == "/var/backups/$SERVICE" ]] || set_setting DESIGN_MCP_BACKUP_DIR "$BACKUP_DIR"
}

install_units() {
  local unit
  for unit in "$HERE"/systemd/*; do
    sed -e "s|=/opt/$SERVICE/deploy/.env|=$ENV_FILE|; t" -e "s|=/opt/$SERVICE/bin/design-mcp|=$BINARY|; t" \
      -e "s|/opt/$SERVICE|$INSTALL_DIR|" -e "s|^StateDirectory=.*|&\nReadWritePaths=$DATA_DIR|" "$unit" >"$work/unit"
    put 644 "$work/unit" "$UNIT_DIR/${unit##*/}"
  done
  systemctl daemon-reload
}

switch_binary() {
  mkdir "$work/units"
  if [[ -x $BINARY ]]; then
    cp -p "$BINARY" "$work/binary"
    cp -p "$UNIT_DIR/$SERVICE"*.{service,socket,timer} "$work/units" 2>/dev/null || true
  elif [[ -e $UNIT_DIR/$SERVICE.service ]]; then
    # The old server's unit has the same name, and knows how to stop its container.
    cp "$UNIT_DIR/$SERVICE.service" "$work/old-unit"
    put 644 "$work/old-unit" "$UNIT_DIR/$SERVICE.service.previous"
    systemctl stop "$SERVICE.service" || true
  fi
  put 755 "$new_binary" "$BINARY"
  install_units
  systemctl enable --quiet "$SERVICE.socket" "$SERVICE.service" "$SERVICE-backup.timer"
  start_and_check || go_back
  systemctl start "$SERVICE-backup.timer"
  if [[ -e $work/binary ]] && ! cmp -s "$work/binary" "$BINARY"; then put 755 "$work/binary" "$BINARY.previous"; fi
}

go_back() {
  journalctl --unit "$SERVICE" --lines 10 --no-pager >&2 || true
  [[ ! -e $work/old-unit ]] || bring_back_old_server
  [[ -e $work/binary ]] || die "$version did not come up"
  put 755 "$work/binary" "$BINARY"
  find "$work/units" -type f -exec cp -p --target-directory="$UNIT_DIR" {} +
  systemctl daemon-reload
  start_and_check || die "$version did not come up, and neither does the previous binary"
  die "$version did not come up; the previous binary is running again"
}

bring_back_old_server() {
  systemctl disable --quiet --now "$SERVICE.socket" "$SERVICE-backup.timer"
  systemctl stop "$SERVICE.service"
  rm "$BINARY" "$UNIT_DIR/$SERVICE.socket"
  put 644 "$work/old-unit" "$UNIT_DIR/$SERVICE.service"
  systemctl daemon-reload
  systemctl reset-failed "$SERVICE.service" || true
  systemctl start "$SERVICE.service" || die "$version did not come up, and neither does the old server"
  die "$version did not come up; the old server is running again"
}

# A site that serves the domain is the operator's, and stays as it is.
install_site() {
  local site=$NGINX_DIR/sites-available/$SERVICE link=$NGINX_DIR/sites-enabled/$SERVICE
  if grep -Rhs server_name "$NGINX_DIR"/{sites-enabled,conf.d} | tr -s ' ;\t' '\n' | grep -xF "$1" >/dev/null; then
    say "nginx already has a site for $1, which is left as it is."
  elif [[ ! -d $NGINX_DIR/sites-enabled || ! -e /etc/letsencrypt/live/$1/fullchain.pem ]]; then
    say "For TLS, install nginx, get a certificate for $1 and run this again. See docs/OPERATIONS.md."
  else
    [[ ! -e $site ]] || mv --backup=numbered "$site" "$site.previous"
    sed "s/$USUAL_DOMAIN/$1/g" "$HERE/deploy/nginx.conf" >"$work/site"
    put 644 "$work/site" "$site"
    ln -sfn "$site" "$link"
    nginx -tq || { rm "$link" && die "nginx refuses $site, so it is not enabled"; }
    systemctl reload-or-restart nginx
  fi
}

check "$@"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
install_files
configure
switch_binary
url=$(setting LS_DESIGN_PUBLIC_URL)
host=${url#*://}
install_site "${host%%[:/]*}"
say "$version is running. The manual is at $url/docs/"
say "Show the token with: grep MCP_BEARER_TOKEN $ENV_FILE"
