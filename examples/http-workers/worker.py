#!/usr/bin/env python3
"""A worker that needs only Python's standard library. Set FOREBAY_URL, FOREBAY_TOKEN and QUEUE."""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
from typing import Any

QUEUE_URL = f"{os.environ['FOREBAY_URL']}/v1/queues/{os.environ['QUEUE']}"
HEADERS = {"Authorization": f"Bearer {os.environ['FOREBAY_TOKEN']}", "Content-Type": "application/json"}


def run(job: dict[str, Any]) -> object:
    """Your work goes here. It must end within the lease, and be safe to repeat."""
    return {"greeting": "Hello, " + job["data"]["to"]}


def post(action: str, body: object) -> Any:
    """Asks until the gateway answers. A refusal, such as of a wrong token, ends the worker."""
    request = urllib.request.Request(f"{QUEUE_URL}/{action}", json.dumps(body).encode(), HEADERS)
    while True:
        try:
            with urllib.request.urlopen(request, timeout=30) as reply:
                return json.load(reply)
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500 and error.code not in (408, 429):
                sys.exit(f"{action} was refused: {error.read().decode()}")
            print(f"{action} will be tried again: {error}", file=sys.stderr)
            time.sleep(1)


while True:
    for job in post("lease", {"wait": "20s"})["jobs"]:
        receipts = [job["receipt"]]
        try:
            action, answer = "ack", {"receipts": receipts, "result": run(job)}
        except Exception as error:
            action, answer = "nack", {"receipts": receipts, "error": repr(error)}
        reply = post(action, answer)
        # A receipt is stale if its lease ran out, or if an earlier try got through.
        print(action, job["id"], "stale" if reply["stale"] else "ok", flush=True)
