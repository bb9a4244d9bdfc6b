#!/bin/sh
# Plays crontab, systemctl, launchctl or schtasks, by its own name, and keeps its state in its own folder.
folder=${0%/*} name=${0##*/}
echo "$name $*" >>"$folder/calls"
if [ -e "$folder/$name.refuses" ]; then
  case "$*" in $(cat "$folder/$name.refuses")) echo "Permission denied" >&2 && exit 1 ;; esac
fi
case "$name $*" in
  "crontab -l") cat "$folder/table" 2>/dev/null || { echo "no crontab for you" >&2 && exit 1; } ;;
  "crontab -") cat >"$folder/table" ;;
  "systemctl --user enable "* | "launchctl bootstrap "* | "schtasks /Create "*) : >"$folder/$name.on" ;;
  "systemctl --user disable "* | "launchctl bootout "* | "schtasks /Delete "*) rm "$folder/$name.on" ;;
  "systemctl --user is-"* | "launchctl print "* | "schtasks /Query "*) [ -e "$folder/$name.on" ] ;;
esac
