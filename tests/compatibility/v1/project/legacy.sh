test -s "$1" || exit 4
echo "{\"n\": $(cat "$1"), \"threads\": $OMP_NUM_THREADS}"
