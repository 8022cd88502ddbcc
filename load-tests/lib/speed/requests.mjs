// A request is `{ path, headers, body, jobs }`.
import { createHash } from "node:crypto";
import { githubSignature } from "../../../scripts/lib/github-signature.mjs";

const { GITHUB_WEBHOOK_SECRET, PRODUCER_TOKEN } = process.env;

/** Shaped like a push event, since one long string would be unrealistically cheap to parse and to compress. */
function pushEvent(bytes) {
  const sha = (seed) => createHash("sha1").update(`${seed}`).digest("hex");
  const commit = (number) => ({
    id: sha(number),
    message: `Round the totals in part ${number}`,
    timestamp: "2026-01-02T03:04:05Z",
    author: { name: "shop-bot", email: "shop-bot@example.com" },
    modified: [`src/part-${number}.js`],
  });
  const event = {
    ref: "refs/heads/main",
    before: sha("before"),
    after: sha("after"),
    forced: false,
    repository: { id: 4711, full_name: "example/shop", private: true },
    commits: [],
    padding: "",
  };
  const room = () => bytes - JSON.stringify(event).length;
  const count = Math.floor(room() / (JSON.stringify(commit(1000)).length + 1));
  event.commits = Array.from({ length: count }, (_, number) => commit(number));
  event.padding = "x".repeat(room());
  return JSON.stringify(event);
}

export function webhook(bytes, source = "github") {
  const body = pushEvent(bytes);
  const signature = githubSignature(GITHUB_WEBHOOK_SECRET, body);
  const headers = { "Content-Type": "application/json", "X-GitHub-Event": "push", ...signature };
  return { path: `/hooks/${source}`, headers, body, jobs: 1 };
}

export function arrayOfJobs(jobs, bytes) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${PRODUCER_TOKEN}` };
  const body = `[${Array(jobs).fill(`{"name":"push","data":${pushEvent(bytes)}}`)}]`;
  return { path: "/v1/queues/webhooks/jobs", headers, body, jobs };
}
