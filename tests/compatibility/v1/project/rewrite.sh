test -s "$1" || exit 4
echo "{\"threads\": 3, \"n\": $(cat "$1")}"
