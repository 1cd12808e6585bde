#!/bin/sh
# Serves an empty Gitea with one user. All that could reach another host or run a command is off.
set -eu
data=$(mktemp -d)
trap 'rm -rf "$data"' EXIT
trap exit INT TERM
cp app.ini "$data"
gitea() { HOME=$data command gitea --work-path "$data" --config "$data/app.ini" "$@"; }
gitea migrate
gitea admin user create --username tester --password "$GITEA_PASSWORD" --email tester@example.com --must-change-password=false
gitea web
