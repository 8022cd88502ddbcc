#!/usr/bin/env bash
# A worker that needs only curl and jq. Set FOREBAY_URL, FOREBAY_TOKEN and QUEUE.
set -euo pipefail
: "${FOREBAY_URL:?}" "${FOREBAY_TOKEN:?}" "${QUEUE:?}"

# Your work goes here: it reads a job, and prints a result as JSON or nothing. It must end within the lease, and be
# safe to repeat.
run() {
  jq '{greeting: ("Hello, " + (.data.to // error("data.to is missing")))}'
}

# post ACTION BODY: asks until the gateway answers. A refusal, such as of a wrong token, ends the worker.
post() {
  local reply status
  while true; do
    # The token and the body are not arguments, which every user of the machine could read.
    reply=$(curl --silent --max-time 30 --write-out '%{http_code}' "$FOREBAY_URL/v1/queues/$QUEUE/$1" \
      --header @<(echo "Authorization: Bearer $FOREBAY_TOKEN") --header 'Content-Type: application/json' \
      --data-binary @- <<<"$2") || reply=000
    status=${reply: -3}
    case $status in
      200) echo "${reply%???}" && return ;;
      000 | 408 | 429 | 5??) echo "$1 will be tried again: status $status" >&2 && sleep 1 ;;
      *) echo "$1 was refused: ${reply%???}" >&2 && exit 1 ;;
    esac
  done
}

errors=$(mktemp)
trap 'rm -f "$errors"' EXIT

while true; do
  job=$(post lease '{"wait": "20s"}' | jq --compact-output '.jobs[]')
  [[ -n $job ]] || continue
  # Within an `if`, bash would let `run` go on after a command has failed.
  set +e
  outcome=$(set -e; exec 2>"$errors"; run <<<"$job" | jq --slurp '{result: .[0]}')
  status=$?
  set -e
  if [[ $status == 0 ]]; then
    action=ack
  else
    action=nack
    outcome=$(tail -c 1000 "$errors" | jq --raw-input --slurp '{error: .}')
  fi
  reply=$(post $action "$(jq --slurp '{receipts: [.[0].receipt]} + .[1]' <<<"$job $outcome")")
  # A receipt is stale if its lease ran out, or if an earlier try got through.
  echo "$action $(jq --raw-output .id <<<"$job") $(jq --raw-output 'if .stale == [] then "ok" else "stale" end' <<<"$reply")"
done
