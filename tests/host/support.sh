# shellcheck shell=bash disable=SC2034
# What the stories share. They run inside the test host, as root.
set -Eeuo pipefail
cd /root

readonly SERVICE=local-solutions-design-mcp DOMAIN=design.example.test
readonly URL=https://$DOMAIN HOME_DIR=/opt/$SERVICE DATA=/var/lib/$SERVICE BACKUPS=/var/backups/$SERVICE
export CURL_CA_BUNDLE=/etc/letsencrypt/live/$DOMAIN/fullchain.pem

failed() {
  local frame=0
  echo "host test: FAILED: $1"
  while caller $((frame++)); do :; done
  journalctl --unit "$SERVICE*" --lines 30 --no-pager
  systemctl poweroff --force
}
trap 'failed "$BASH_COMMAND"' ERR

ok() { echo "ok - $*"; }
said() { grep -qF -- "$1" said; }

# Runs a command, and keeps what it printed for `said`.
run() { "$@" 2>&1 | tee said; }

# refused CAUSE COMMAND...: the command fails, and names that cause.
refused() {
  if run "${@:2}"; then return 1; fi
  said "$1"
}

token() { sed -n 's/^MCP_BEARER_TOKEN=//p' "$HOME_DIR/deploy/.env"; }
property() { systemctl show --value --property "$1" "$SERVICE.service"; }
post() { curl -sS --max-time 120 -H "Authorization: Bearer ${TOKEN:-$(token)}" "$@"; }
status() { post -o /dev/null -w '%{http_code}' --json '{"jsonrpc":"2.0","id":1,"method":"ping"}' "$URL/mcp"; }
request() { printf '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"design_%s","arguments":%s}}' "$1" "$2"; }
tool() { post --json "$(request "$1" "$2")" "$URL/mcp" | jq -ej ".result.structuredContent.$3"; }
content() { tool read_entry '{"id":"project-context"}' content; }
fingerprint() { (cd "$DATA" && find . -type f ! -name .lock -exec sha256sum {} + | sort | sha256sum); }

# append LINE [ID]
append() {
  local id=${2:-project-context} revision
  revision=$(tool read_entry '{"id":"'"$id"'"}' revision)
  tool edit_entry '{"id":"'"$id"'","expectedRevision":"'"$revision"'","append":"'"$1"'\n",
    "onConflict":"merge","changeSummary":"test","confirmation":"EDIT_ENTRY"}' 'changed | tostring' >/dev/null
}

eventually() {
  for _ in {1..400}; do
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
  # So that the command is not starved. While it waits for a restart, the clients have the processor.
  renice --priority 10 "${clients[@]}" >/dev/null
  eventually test -s codes
  "$@"
  rm loading && wait "${clients[@]}"
  sort codes | uniq -c
  [[ $(sort -u codes) == 200 ]]
}

unpack() {
  (cd "$1.dist" && sha256sum --check design-mcp-*.sha256)
  mkdir "$1" && tar xzf "$1".dist/design-mcp-*.tar.gz -C "$1" --strip-components 1
}

# A release whose binary passes every check, and then does not serve.
make_bad_release() {
  cp -R release bad
  # shellcheck disable=SC2016 # The stand-in expands it.
  printf '#!/bin/sh\ncase $1 in --version) echo design-mcp 9.9.9 ;; verify) ;; *) exit 1 ;; esac\n' >bad/design-mcp
}

make_certificate() {
  mkdir -p "${CURL_CA_BUNDLE%/*}"
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$DOMAIN" \
    -addext "subjectAltName=DNS:$DOMAIN" -keyout "${CURL_CA_BUNDLE%/*}/privkey.pem" -out "$CURL_CA_BUNDLE" 2>/dev/null
}

# Every file that an install could touch, with owner, mode, content and link target; and what systemd runs.
host_state() {
  local places=(/opt /etc/systemd/system /etc/nginx /etc/passwd /etc/group /usr/local/bin /var/backups /srv /var/lib)
  local others=(-path '/var/lib/*' ! -path "$DATA*" -prune -o)
  find "${places[@]}" "${others[@]}" -printf '%p %y %m %U %G %l\n' -type f -exec sha256sum {} + | sort
  systemctl list-unit-files --no-legend "$SERVICE*" || true
  systemctl list-units --no-legend --plain "$SERVICE*"
}

# changes_nothing COMMAND...
changes_nothing() {
  host_state >before.state
  "$@"
  host_state | diff before.state -
}

pass() {
  echo 'host test: passed'
  systemctl poweroff --force
}
