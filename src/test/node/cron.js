// Answers each line of standard input, a JSON search, with the times that stock BullMQ 6 gives one after another.
import { createInterface } from "node:readline";
import { defaultRepeatStrategy } from "bullmq";

function times({ pattern, zone, start, count }) {
  const found = [];
  let time = start;
  while (time !== null && found.length < count) {
    time = defaultRepeatStrategy(time, { pattern, tz: zone }) ?? null;
    found.push(time);
  }
  return found;
}

for await (const line of createInterface({ input: process.stdin })) {
  const search = JSON.parse(line);
  try {
    console.log(JSON.stringify({ times: times(search) }));
  } catch (error) {
    console.log(JSON.stringify({ times: [], refusal: error.message }));
  }
}
