# Usage: copy.sh FOLDER CASE OUTPUT. Copies the case's files, and refuses a case that has none.
code=4
for file in "$1/$2".*; do
    case $file in
        *.exit) ;;
        *) if test -f "$file"; then cp "$file" "$3" && code=0; fi ;;
    esac
done
if test -f "$1/$2.exit"; then read -r code < "$1/$2.exit"; fi
exit "$code"
