// A push endpoint, which reports each job that it gets. On each path under /holding/, it answers some jobs, leaves the
// next few unanswered for good, and answers the rest.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const { port, holdAfter, held } = JSON.parse(process.argv[2]);
const counts = new Map();

process.stdin.resume().on("end", () => process.exit());

function take(via, { id, attempt }, response) {
  const before = counts.get(via) ?? 0;
  const isHeld = via.startsWith("/holding/") && before >= holdAfter && before < holdAfter + held;
  counts.set(via, before + 1);
  console.log(JSON.stringify({ id, attempt, via, isHeld }));
  if (!isHeld) {
    response.end();
  }
}

createServer((request, response) => {
  json(request).then(
    (job) => take(request.url, job, response),
    () => response.destroy(),
  );
}).listen(port, "127.0.0.1");
