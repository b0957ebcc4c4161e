#!/usr/bin/env bash
# Replaces the main token, and with it the OAuth grants and sign-ins made with it. Named tokens stay.

# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"

[[ $# == 0 ]] || die "usage: rotate-token.sh"
[[ -w $ENV_FILE ]] || die "cannot write $ENV_FILE; run this as root"
old=$(setting MCP_BEARER_TOKEN)
new=$(new_token)
set_setting MCP_BEARER_TOKEN "$new"
start_and_check || die "the new token is saved, but the service is down: see journalctl -u $SERVICE"
[[ $(ping_status "$old" "$LOCAL_URL") == 401 ]] || die "the old token still works; does the service read $ENV_FILE?"
[[ $(ping_status "$new" "$LOCAL_URL") == 200 ]] || die "the new token does not work"
say "The old token is refused now. Show the new one with: grep MCP_BEARER_TOKEN $ENV_FILE"
