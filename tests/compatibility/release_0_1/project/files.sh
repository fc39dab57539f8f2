# Usage: files.sh SIDE INPUT OUTPUT
test -f "$2/count.txt" || exit 4
read -r count < "$2/count.txt"
mkdir "$3/deep"
printf 'id,count\r\na,%s\r\n' "$count" > "$3/deep/what?.csv"
printf '\000\377' > "$3/raw.bin"
echo "{\"count\": $count, \"clock\": \"$1\", \"folder\": \"$3\"}"
