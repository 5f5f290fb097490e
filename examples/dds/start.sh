#!/bin/sh
# Starts five robots and waits for them. Usage: start.sh ROBOT_PROGRAM [SEED [STEPS]]
program=${1:?usage: start.sh ROBOT_PROGRAM [SEED [STEPS]]}
team=$$ linger_seconds=3 robots= status=0

# Background jobs of a script ignore Ctrl-C.
trap 'kill $robots 2>/dev/null; exit 1' HUP INT TERM
for id in 0 1 2 3 4; do
    "$program" $team $id "${2:-1}" "${3:-600}" $linger_seconds &
    robots="$robots $!"
done
for robot in $robots; do
    wait "$robot" || status=1
done
exit $status
