#!/usr/bin/env bash
# An operator's whole life with design-mcp. It runs inside the test host, once for each of two boots.
set -Eeuo pipefail
cd /root

readonly SERVICE=local-solutions-design-mcp DOMAIN=design.example.test
readonly URL=https://$DOMAIN HOME_DIR=/opt/$SERVICE DATA=/var/lib/$SERVICE BACKUPS=/var/backups/$SERVICE
export CURL_CA_BUNDLE=/etc/letsencrypt/live/$DOMAIN/fullchain.pem

failed() {
  echo "host test: FAILED at line $1: $2"
  journalctl --unit "$SERVICE*" --lines 30 --no-pager
  systemctl poweroff --force
}
trap 'failed "$LINENO" "$BASH_COMMAND"' ERR

ok() { echo "ok - $*"; }
refused() { if "$@"; then return 1; fi; }
token() { sed -n 's/^MCP_BEARER_TOKEN=//p' "$HOME_DIR/deploy/.env"; }
property() { systemctl show --value --property "$1" "$SERVICE.service"; }
post() { curl -sS --max-time 120 -H "Authorization: Bearer ${TOKEN:-$(token)}" "$@"; }
status() { post -o /dev/null -w '%{http_code}' --json '{"jsonrpc":"2.0","id":1,"method":"ping"}' "$URL/mcp"; }
request() { printf '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"design_%s","arguments":%s}}' "$1" "$2"; }
tool() { post --json "$(request "$1" "$2")" "$URL/mcp" | jq -ej ".result.structuredContent.$3"; }
content() { tool read_entry '{"id":"project-context"}' content; }
fingerprint() { (cd "$DATA" && find . -type f ! -name .lock -exec sha256sum {} + | sort | sha256sum); }

append() {
  local revision
  revision=$(tool read_entry '{"id":"project-context"}' revision)
  tool edit_entry '{"id":"project-context","expectedRevision":"'"$revision"'","append":"'"$1"'\n",
    "onConflict":"merge","changeSummary":"test","confirmation":"EDIT_ENTRY"}' revision >/dev/null
}

eventually() {
  for _ in {1..150}; do
    if "$@"; then return; fi
    sleep 1
  done
  return 1
}

# Runs a command while three clients read through nginx. Every request must be answered with 200.
under_load() {
  local urls=() clients=() body
  body=$(request read_entry '{"id":"project-context"}')
  for _ in {1..20}; do urls+=(-o /dev/null "$URL/mcp"); done
  : >codes && touch loading
  for _ in 1 2 3; do
    while [[ -e loading ]]; do post -w '%{http_code}\n' --json "$body" "${urls[@]}" >>codes || echo failed >>codes; done &
    clients+=($!)
  done
  eventually test -s codes
  "$@"
  rm loading && wait "${clients[@]}"
  sort codes | uniq -c
  [[ $(sort -u codes) == 200 ]]
}

unpack() {
  sha256sum --check design-mcp-*.sha256
  mkdir release && tar xzf design-mcp-*.tar.gz -C release --strip-components 1
  cp -R release bad
  # shellcheck disable=SC2016 # The stand-in expands it.
  printf '#!/bin/sh\n[ "$1" = --version ] && echo design-mcp 9.9.9\n' >bad/design-mcp
}

check_old_server_comes_back() {
  printf '[Service]\nExecStart=/bin/sleep infinity\n' >"/etc/systemd/system/$SERVICE.service"
  systemctl start "$SERVICE.service"
  refused bad/deploy/install.sh "$DOMAIN"
  [[ $(ps -o comm= -p "$(property MainPID)") == sleep ]]
  refused systemctl is-active --quiet "$SERVICE.socket"
  ok "a first install that fails brings the old server's unit back"
}

install_first() {
  mkdir -p "${CURL_CA_BUNDLE%/*}"
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$DOMAIN" \
    -addext "subjectAltName=DNS:$DOMAIN" -keyout "${CURL_CA_BUNDLE%/*}/privkey.pem" -out "$CURL_CA_BUNDLE" 2>/dev/null
  release/deploy/install.sh "$DOMAIN"
  eventually curl -fs -o /dev/null "$URL/health"
  [[ $(curl -sS "$URL/health") == '{"status":"ok","entries":6,"writesEnabled":true}' ]]
  [[ $(stat -c %a "$HOME_DIR/deploy/.env") == 600 && $(ps -o user:20= -p "$(property MainPID)") == design-mcp ]]
  [[ $(tool search '{"query":"Hero Ticker"}' 'results[0].id') == design-architecture ]]
  append 'first write'
  ok "installed from the archive on $(sed -n 's/^PRETTY_NAME=//p' /etc/os-release); MCP calls pass nginx over TLS"

  systemd-analyze security --threshold=4 "$SERVICE.service" | tail -n 1
  ok "systemd-analyze security gives 0.4 or lower"
}

check_nginx() {
  mkdir -p /var/www/html/.well-known/acme-challenge && echo proof >/var/www/html/.well-known/acme-challenge/a
  [[ $(curl -sS "http://$DOMAIN/.well-known/acme-challenge/a") == proof ]]
  [[ $(curl -sS -o /dev/null -w '%{redirect_url}' "http://$DOMAIN/docs/") == "$URL/docs/" ]]
  [[ $(curl -sS "$URL/docs/") == *"$URL/mcp"* ]]
  [[ $(curl -sS "$URL/mcp/?token=in-the-url") == '{"error":"unauthorized"}' ]]
  refused grep -r in-the-url /var/log/nginx
  { request list_entries '{}' && head -c 8388000 /dev/zero | tr '\0' ' '; } >large
  [[ $(post -o /dev/null -w '%{http_code}' --json @large "$URL/mcp") == 200 ]]
  ok "nginx redirects, serves the challenge path, takes 8 MiB and logs no query"
}

check_stream() {
  local meta='"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}'
  post --no-buffer -H 'MCP-Protocol-Version: 2026-07-28' -H 'Mcp-Method: subscriptions/listen' "$URL/mcp" --json \
    '{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"_meta":{'"$meta"'},
      "notifications":{"resourceSubscriptions":["ls-design://entries/project-context"]}}}' >events &
  local listener=$!
  eventually grep -q acknowledged events
  append 'heard'
  eventually grep -q resources/updated events
  eventually grep -q '^: keep-alive' events
  systemctl restart "$SERVICE"
  wait "$listener"
  grep -q '"resultType":"complete"' events
  ok "a stream passes nginx unbuffered, is kept alive, and ends cleanly at a restart"
}

has_restarted() { [[ $(property ActiveState) == active && $(property MainPID) != "$1" ]]; }

check_restarts() {
  local pid
  pid=$(property MainPID) && kill -9 "$pid"
  eventually has_restarted "$pid"
  [[ $(content) == *'first write'* ]]
  ok "it comes back after kill -9"

  mkdir -p "/run/systemd/system/$SERVICE.service.d"
  printf '[Service]\nWatchdogSec=6\nTimeoutAbortSec=1\nEnvironment=LS_DESIGN_TYPO=1\n' >"/run/systemd/system/$SERVICE.service.d/test.conf"
  systemctl daemon-reload && systemctl restart "$SERVICE"
  pid=$(property MainPID) && sleep 15
  [[ $(property MainPID) == "$pid" ]]
  kill -STOP "$pid"
  eventually has_restarted "$pid"
  rm -r "/run/systemd/system/$SERVICE.service.d" && systemctl daemon-reload && systemctl restart "$SERVICE"
  ok "the watchdog leaves a working server alone, and restarts a frozen one"

  [[ $(journalctl -t design-mcp -p warning..warning -o cat) == LS_DESIGN_TYPO* ]]
  [[ $(journalctl -t design-mcp -p info..info -o cat) == *'listening on'* && $(journalctl -o cat) != *"$(token)"* ]]
  ok "the journal has levels, and no token"
}

check_upgrades() {
  local before
  echo 'our own words' >>"$HOME_DIR/seed/documents/project-context.md"
  before=$(cat "$HOME_DIR/deploy/.env" && fingerprint)
  cp -R release next && echo 'another build' >>next/design-mcp
  under_load next/deploy/install.sh
  cmp next/design-mcp "/proc/$(property MainPID)/exe"
  [[ $(cat "$HOME_DIR/deploy/.env" && fingerprint) == "$before" ]]
  grep -q 'our own words' "$HOME_DIR/seed/documents/project-context.md"
  ok "an upgrade under load fails no request, and leaves token, data and seed alone"

  under_load refused bad/deploy/install.sh
  cmp next/design-mcp "/proc/$(property MainPID)/exe"
  ok "a bad upgrade is rolled back, and fails no request"
}

check_backups() {
  local number writer
  for number in {1..15}; do append "line $number"; done &
  writer=$!
  for _ in 1 2 3 4; do
    backup=$("$HOME_DIR/deploy/backup-volume.sh")
    rm -rf unpacked && mkdir unpacked && tar xzf "$backup" -C unpacked
    [[ $(design-mcp verify unpacked) == ok:* && $(stat -c %a "$backup") == 600 ]]
    [[ ! -e unpacked/access && ! -e unpacked/.lock ]]
  done
  wait "$writer"
  ok "backups made during writes are consistent"

  echo DESIGN_MCP_KEEP_BACKUPS=2 >>"$HOME_DIR/deploy/.env"
  systemctl is-active --quiet "$SERVICE-backup.timer"
  systemctl start "$SERVICE-backup.service"
  [[ $(find "$BACKUPS" -mindepth 1 | wc -l) == 2 && -e $backup ]]
  ok "the daily backup keeps the stated number"
}

check_refused_restores() {
  local before archive
  before=$(fingerprint && property MainPID)
  head -c 2000 "$backup" >cut.tgz
  tar czf outside.tgz -P -C unpacked . --transform 's|^./audit|../audit|'
  tar czf absolute.tgz -P -C unpacked . /etc/hosts
  tar czf nested.tgz unpacked
  cp -R unpacked linked && ln -s /etc linked/skills/etc && tar czf link.tgz -C linked .
  cp -R unpacked damaged && rm damaged/documents/project-context.md && tar czf damaged.tgz -C damaged .
  for archive in cut outside absolute nested link damaged; do refused "$HOME_DIR/deploy/restore-volume.sh" "$archive.tgz"; done
  [[ $(fingerprint && property MainPID) == "$before" ]]
  ok "a damaged or hostile archive changes nothing"

  before=$(fingerprint)
  echo '{' >damaged/manifest.json && tar czf damaged.tgz -C damaged .
  refused "$HOME_DIR/deploy/restore-volume.sh" --force damaged.tgz
  [[ $(fingerprint) == "$before" && $(status) == 200 ]]
  ok "a forced restore that does not come up is taken back"
}

check_restore() {
  local anna lock
  anna=$(design-mcp token add anna)
  [[ $(TOKEN=$anna status) == 200 && -z $(find "$DATA" ! -user design-mcp) ]]
  tar czf with-access.tgz -C "$DATA" .
  design-mcp token revoke anna
  append 'after the backup'
  lock=$(stat -c %i "$DATA/.lock")
  "$HOME_DIR/deploy/restore-volume.sh" with-access.tgz
  [[ $(content) != *'after the backup'* && $(TOKEN=$anna status) == 401 && $(stat -c %i "$DATA/.lock") == "$lock" ]]
  local copies=("$BACKUPS"/design-mcp-before-restore-*)
  [[ $(tar xzOf "${copies[-1]}" ./documents/project-context.md) == *'after the backup'* ]]
  "$HOME_DIR/deploy/restore-volume.sh" "$backup"
  content | cmp - unpacked/documents/project-context.md
  ok "a restore brings the data back, keeps a safety copy, and revives no token"
}

check_rotation() {
  local old
  old=$(token)
  "$HOME_DIR/deploy/rotate-token.sh"
  [[ $(TOKEN=$old status) == 401 && $(status) == 200 && $(stat -c %a "$HOME_DIR/deploy/.env") == 600 ]]
  ok "after a rotation the old token gets 401 and the new one works"
}

check_migration() {
  refused "$HOME_DIR/deploy/restore-volume.sh" old-volume.tar.gz
  rm -r "$HOME_DIR/seed" && cp -R old-seed "$HOME_DIR/seed"
  "$HOME_DIR/deploy/restore-volume.sh" old-volume.tar.gz
  [[ $(tool entry_history '{"id":"hausregeln"}' 'history | length') == 2 ]]
  ok "the old server's volume restores once its seed is in place"
}

if [[ ! -e before-reboot ]]; then
  unpack
  check_old_server_comes_back
  install_first
  check_nginx
  check_stream
  check_restarts
  check_upgrades
  check_backups
  check_refused_restores
  check_restore
  check_rotation
  append 'before the reboot'
  content >before-reboot
  systemctl reboot
else
  systemctl is-active --quiet "$SERVICE.service"
  content | cmp - before-reboot
  design-mcp verify
  ok "after a reboot it runs, with the data intact"
  check_migration
  echo 'host test: passed'
  systemctl poweroff
fi
