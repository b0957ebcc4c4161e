#!/usr/bin/env bash
# The move from the old Docker server: failed ones, which must leave it working, and then a good one.

# shellcheck source=tests/host/support.sh
source "$(dirname "$0")/support.sh"

readonly VOLUME=/srv/volume SITE=/etc/nginx/sites-enabled/agency
readonly TOKEN=5f0c1e7a9b3d48c2a6e4f8b1d0c3957e
readonly MOVE=(--from "$VOLUME" "$DOMAIN")

# A second nginx stands in for the container. As with Docker, it runs outside the unit that starts it.
make_container() {
  cat >/srv/container.conf <<CONF
daemon off;
user www-data;
pid /run/container.pid;
events {}
http {
  client_max_body_size 0;
  server {
    listen 127.0.0.1:8788;
    location = /health { return 200 'the old server'; }
    location = /mcp {
      if (\$http_authorization != "Bearer $TOKEN") { return 401; }
      return 200;
    }
  }
}
CONF
  printf '[Service]\nExecStart=/usr/sbin/nginx -c /srv/container.conf\n' >/etc/systemd/system/container.service
  cp -R old-server/data "$VOLUME"
  chown -R 1000:1000 "$VOLUME"
}

# Its files have the names of ours, only root can read them, and its units are links into the folder.
make_old_install() {
  mkdir -p "$HOME_DIR"/{deploy,docs,systemd} "$BACKUPS"
  cp -R old-server/seed "$HOME_DIR"
  printf '#!/bin/sh\ntar czf %s/old.tar.gz -C %s .\n' "$BACKUPS" "$VOLUME" >"$HOME_DIR/deploy/backup-volume.sh"
  printf '#!/bin/sh\necho old\n' | tee "$HOME_DIR"/deploy/{install,restore-volume,rotate-token}.sh >"$HOME_DIR/docs/OPERATIONS.md"
  chmod +x "$HOME_DIR"/deploy/*.sh
  printf '# Compose\r\nexport MCP_BEARER_TOKEN=%s # a note\r\nLS_DESIGN_WRITES_ENABLED="true" # on\r\n' "$TOKEN" >"$HOME_DIR/deploy/.env"
  cat >"$HOME_DIR/systemd/$SERVICE.service" <<UNIT
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/systemctl start container
ExecStop=/bin/systemctl stop container
[Install]
WantedBy=multi-user.target
UNIT
  chmod -R go= "$HOME_DIR"
  systemctl daemon-reload
}

# write_site LINES
write_site() {
  cat >"$SITE" <<CONF
server {
  listen 443 ssl;
  server_name $DOMAIN;
  ssl_certificate $CURL_CA_BUNDLE;
  ssl_certificate_key ${CURL_CA_BUNDLE%/*}/privkey.pem;
  $1
  location / { proxy_pass http://127.0.0.1:8788; }
}
CONF
  systemctl restart nginx
}

old_server_answers() { [[ $(curl -s "$URL/health") == 'the old server' && $(status) == 200 ]]; }

check_old_server_works() {
  eventually old_server_answers
  "$HOME_DIR/deploy/backup-volume.sh"
  tar xzOf "$BACKUPS/old.tar.gz" ./documents/HAUSREGELN.md | cmp - old-server/data/documents/HAUSREGELN.md
}

# The expected values are those that Docker Compose 5.5 reads.
check_compose_syntax() {
  printf '\xef\xbb\xbf' >compose.env
  cat >>compose.env <<'ENV'
export A=abc # a note
B = abc# no note
C: "a # b" # a note
D='Let\'s $A \n'
E="x\"y\\z \$A $A"
F=${A}-${NONE:-d}${A:+e}$NONE$$
G="two
lines"
ENV
  cat >expected <<'VALUES'
abc
abc# no note
a # b
Let's $A \n
x"y\z $A abc
abc-de$
two
lines
VALUES
  release/deploy/compose-env.sh <compose.env >systemd.env
  systemd-run --quiet --pipe --wait --property EnvironmentFile=/root/systemd.env printenv {A..G} </dev/null | diff expected -
  [[ $(release/deploy/compose-env.sh <systemd.env) == "$(<systemd.env)" ]]
  refused 'line 2: a quote is not closed' release/deploy/compose-env.sh <<<$'A=1\nB="open'
  ok "systemd gets the values of a Compose .env"
}

check_container_without_unit() {
  systemctl start container
  eventually old_server_answers
  changes_nothing refused 'if it is the old container, stop it first' release/deploy/install.sh "${MOVE[@]}"
  changes_nothing refused 'a real run would stop' release/deploy/install.sh "${MOVE[@]}" --dry-run
  said 'stop it first'
  said 'refuses large requests'
  said "replace $HOME_DIR/deploy/.env"
  ok "a container that no unit runs stops the move before anything changes, and a dry run shows every obstacle"
}

check_refusals() {
  changes_nothing refused "$URL refuses large requests" release/deploy/install.sh "${MOVE[@]}"
  said 'client_max_body_size 8m;'
  said 'limit_req zone=design_mcp'
  ok "a plain proxy_pass site is found out, and the lines to add are printed"

  write_site 'client_max_body_size 8m;'
  echo MCP_BEARER_TOKEN=another-token-than-the-old >other.env
  changes_nothing refused 'the old server refuses the token' env DESIGN_MCP_ENV_FILE=/root/other.env release/deploy/install.sh "${MOVE[@]}"
  changes_nothing refused 'has no MCP_BEARER_TOKEN' env DESIGN_MCP_ENV_FILE=/root/none.env release/deploy/install.sh "${MOVE[@]}"
  changes_nothing refused 'there is no store in /srv' release/deploy/install.sh --from /srv "$DOMAIN"
  ok "a wrong token, a missing one and a wrong volume are refused"
}

check_dry_run() {
  local started
  started=$(property InvocationID)
  changes_nothing run release/deploy/install.sh "${MOVE[@]}" --dry-run
  [[ $(property InvocationID) == "$started" ]]
  said 'this is a move'
  said "Found nginx's site for $DOMAIN in $SITE"
  said "replace $HOME_DIR/deploy/backup-volume.sh"
  grep -E '^  (create|replace) ' said >planned
  ok "a dry run says what it found and would change, and changes nothing"
}

check_failed_moves() {
  changes_nothing refused 'design-mcp 9.9.9 did not come up' bad/deploy/install.sh "${MOVE[@]}"
  check_old_server_works
  [[ $(systemctl is-active "$SERVICE.socket" || true) == inactive ]]
  ok "after a binary that does not come up, the old server and its backups work"

  write_site 'client_max_body_size 8m; proxy_set_header Authorization "";'
  changes_nothing refused "$URL/mcp answers the token with 401" release/deploy/install.sh "${MOVE[@]}"
  write_site 'client_max_body_size 8m;'
  check_old_server_works
  ok "the same after a proof that fails"
}

# Ends an install at its proof, when the new server has taken a write.
interrupt_move() {
  mkdir -p slow
  # shellcheck disable=SC2016 # The stand-in expands it.
  printf '#!/bin/sh\ncase "$*" in *initialize*) touch /root/proving; while [ -e /root/proving ]; do sleep 0.2; done ;; esac\nexec /usr/bin/curl "$@"\n' >slow/curl
  chmod +x slow/curl
  PATH=/root/slow:$PATH release/deploy/install.sh "${MOVE[@]}" &
  local install=$!
  eventually test -e proving
  append 'written meanwhile' hausregeln
  kill "-$1" "$install"
  rm proving
  if wait "$install"; then return 1; fi
}

take_rescued_write() {
  grep -q 'written meanwhile' "$DATA".rescued.*/documents/HAUSREGELN.md
  rm -r "$DATA".rescued.*
}

hang_up() {
  interrupt_move HUP
  take_rescued_write
}

kill_and_undo() {
  interrupt_move KILL
  refused 'an earlier install was cut short' release/deploy/install.sh "${MOVE[@]}"
  release/deploy/install.sh --undo
  take_rescued_write
}

check_interrupted_moves() {
  changes_nothing hang_up
  check_old_server_works
  changes_nothing kill_and_undo
  check_old_server_works
  ok "a move that is hung up on or killed is taken back, and loses no write"
}

check_good_move() {
  run strace --follow-forks --seccomp-bpf --trace=execve --string-limit=4096 --output=programs release/deploy/install.sh "${MOVE[@]}"
  said "Proved through $URL"
  grep -E '^  (create|replace) ' said | diff planned -
  [[ $(<programs) == *'"--header", "@-"'* && $(cat programs said /var/log/nginx/* && journalctl -o cat) != *"$TOKEN"* ]]
  ok "a good move does what the dry run said, with no token in an argument or a log"

  tool read_entry '{"id":"hausregeln"}' content | cmp - old-server/data/documents/HAUSREGELN.md
  [[ $(tool entry_history '{"id":"hausregeln"}' 'history | length') == 2 ]]
  [[ $(tool list_entries '{}' 'entries | map(.id) | join(" ")') == 'hausregeln farben abnahme' ]]
  append 'after the move' hausregeln
  diff -r old-server/data "$VOLUME"
  ok "the old token reads the old entries and their history, and the volume is untouched"

  [[ $(systemctl is-enabled "$SERVICE".{socket,service} "$SERVICE-backup.timer" | sort -u) == enabled ]]
  [[ $(tar xzOf "$("$HOME_DIR/deploy/backup-volume.sh")" ./documents/HAUSREGELN.md) == *'after the move'* ]]
  ok "the units are enabled, and the backup script saves the new store"
}

# The steps of docs/BACKUP_RESTORE.md.
check_way_back() {
  systemctl disable --now "$SERVICE".{socket,service} "$SERVICE-backup.timer"
  rm "/etc/systemd/system/$SERVICE.socket" "$HOME_DIR/bin/design-mcp"
  tar xzf "$BACKUPS"/design-mcp-before-move-*.tar.gz -C /
  systemctl daemon-reload && systemctl enable --now "$SERVICE.service"
  check_old_server_works
  ok "the replaced files bring the old server back"
}

unpack release
make_bad_release
make_certificate
make_container
make_old_install
write_site ''
check_compose_syntax
check_container_without_unit
systemctl enable --now "$HOME_DIR/systemd/$SERVICE.service"
check_old_server_works
check_refusals
check_dry_run
check_failed_moves
check_interrupted_moves
check_good_move
check_way_back
pass
