# Usage: noisy.sh OUTPUT [NUMBER]. The number is by default the thread cap, which calibrate varies.
n=${2:-$OMP_NUM_THREADS}
cd "$1" || exit
echo "{\"n\": $n.5, \"rows\": [{\"odd key\": $n.5}], \"by_id\": {\"1001\": $n.5}}" > data.json
echo "{\"n\": $n.5}" > lines.jsonl
printf 'id,mean time\na,%s.5\n' "$n" > table.csv
printf 'start\ntook %s.5 seconds\n' "$n" > log.txt
echo "<div id=\"main\"><p>a</p><p>took $n.5 seconds</p></div>" > page.html
echo "<svg xmlns=\"http://www.w3.org/2000/svg\"><g><rect width=\"$n.5\"/></g></svg>" > chart.svg
echo "<run><time>$n.5</time></run>" > run.xml
