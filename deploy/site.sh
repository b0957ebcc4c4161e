# shellcheck shell=bash disable=SC2154 # install.sh sets `work`, `url`, `host` and `token`, and has `obstacle`.
# The public side of an install: nginx's site, and the proof that clients get through.

readonly USUAL_DOMAIN=design-mcp.localsolutions.de
readonly HELLO='{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"install.sh","version":"1"}}}'
NGINX_DIR=${DESIGN_MCP_NGINX_DIR:-/etc/nginx}

uncommented() { sed 's/#.*//' "$@"; }

# Prints the file of the enabled site that serves the domain, if there is one.
find_site() {
  local file
  for file in "$NGINX_DIR"/sites-enabled/* "$NGINX_DIR"/conf.d/*.conf "$NGINX_DIR/nginx.conf"; do
    [[ -f $file ]] || continue
    if uncommented "$file" | tr '\n;' ' \n' | grep -w server_name | tr -s ' \t\r"' '\n' | grep -ixF "$host" >/dev/null; then
      printf '%s' "$file"
      return
    fi
  done
}

can_add_site() { [[ -d $NGINX_DIR/sites-enabled && -e /etc/letsencrypt/live/$host/fullchain.pem ]]; }

add_site() {
  local file=$NGINX_DIR/sites-available/$SERVICE
  sed "s/$USUAL_DOMAIN/$host/g" "$HERE/deploy/nginx.conf" >"$work/site"
  [[ -n $dry_run ]] || on_undo put_nginx_back "$(systemctl is-active nginx)"
  [[ ! -e $file ]] || put 644 "$file" "$file.previous-$(date -u +%Y%m%dT%H%M%SZ)"
  put 644 "$work/site" "$file"
  put_link "$file" "$NGINX_DIR/sites-enabled/$SERVICE"
  will 'reload nginx' || return 0
  nginx -tq || die "nginx refuses its configuration with $file"
  systemctl reload-or-restart nginx
}

put_nginx_back() {
  if [[ $1 != active ]]; then systemctl stop nginx; elif nginx -tq; then systemctl reload nginx; fi
}

our_line() { grep -E "^ *$1 " "$HERE/deploy/nginx.conf" | sed 's/^ */    /' >&2; }

advise_on_size() {
  say "A large entry would get 413. Put this into the server block for $host, in place of any smaller limit, and reload nginx:"
  our_line client_max_body_size
}

# A site that serves the domain is the operator's, and stays as it is.
advise_on_rate() {
  if uncommented "$1" "$NGINX_DIR/nginx.conf" | grep -w limit_req >/dev/null; then return; fi
  say "Nothing in $1 limits the rate of requests. Add this above its server blocks:"
  our_line limit_req_zone
  say "and this inside the one for $host:"
  our_line 'limit_req(_status)?'
}

# large_status TOKEN URL: a request just under the server's limit of 8 MiB.
large_status() {
  { printf '%s' "$PING" && head -c 8000000 /dev/zero | tr '\0' ' '; } >"$work/large"
  ask_with "$1" --max-time 120 --output /dev/null --write-out '%{http_code}' --json "@$work/large" "$2/mcp" || true
}

# A proxy refuses a size before any server sees the token, so this is known before anything is stopped.
check_size_limit() {
  [[ $(large_status none "$url") == 413 ]] || return 0
  # The old server may have a smaller limit of its own, which goes with it.
  [[ $(large_status none "$LOCAL_URL") != 413 ]] || return 0
  advise_on_size
  obstacle "$url refuses large requests"
}

# prove URL
prove() {
  local status expected
  # nginx takes a moment to reload.
  ask --show-error --fail --retry 4 --retry-all-errors --output /dev/null "$1/health" || die "$1/health cannot be reached"
  status=$(ping_status "$token" "$1")
  [[ $status == 200 ]] || die "$1/mcp answers the token with $status"
  expected=$(ask_with "$token" --json "$HELLO" "$LOCAL_URL/mcp")
  [[ $(ask_with "$token" --json "$HELLO" "$1/mcp") == "$expected" ]] || die "$1 leads to another server"
  status=$(large_status "$token" "$1")
  [[ $status != 413 ]] || advise_on_size
  [[ $status == 200 ]] || die "$1/mcp answers a request of 8 MB with $status"
  say "Proved through $1: the token works, and a request of 8 MB passes."
}
