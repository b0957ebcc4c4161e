#!/usr/bin/env bash
# The `design-mcp` command on a server: the binary, with the service's store and settings.

# shellcheck source=deploy/common.sh
source "$(dirname "$(realpath "$0")")/common.sh"

case " $* " in
  ' probe '* | ' sync '* | ' help '* | *' -h '* | *' --help '* | ' -V ' | ' --version ') ;;
  *) [[ -r $ENV_FILE ]] || die "run this as root, so that it works on the service's store" ;;
esac

export LS_DESIGN_DATA_DIR=$DATA_DIR
# With the token, a command can refuse to store a text that holds it.
for name in MCP_BEARER_TOKEN LS_DESIGN_{SEED_DIR,PUBLIC_URL,WRITES_ENABLED,RESEARCH_TOOLS}; do
  value=$(choose "$name" '')
  [[ -z $value ]] || export "$name=$value"
done
exec "$BINARY" "$@"
