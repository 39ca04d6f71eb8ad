#!/usr/bin/env bash
# os.sh COMMAND...: runs platforms_os with the files and variables that it expects.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/../platforms/common.sh"
mkdir -p tree/b
touch tree/a tree/b/c
LC_ALL=C.UTF-8 PRICE=5€ "$@"
[[ -s tree/€.log ]] || fail "The log has another name: $(ls tree)"
