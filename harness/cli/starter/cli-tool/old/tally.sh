# A made-up tool: counts the values in one field of its standard input.
case $1 in
[1-9]) ;;
*)
    echo "usage: tally FIELD" >&2
    exit 2
    ;;
esac

awk -v field="$1" '
NF < field { print "tally: line " NR " is too short" | "cat >&2"; next }
!count[$field]++ { values[++found] = $field }
END { for (i = 1; i <= found; i++) print count[values[i]], values[i] }
'
