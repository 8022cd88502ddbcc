// What a process uses, as Linux reports it.
import { readFileSync } from "node:fs";

const TICKS_PER_SECOND = 100;

/** The fields of the process's status that follow its name. */
function statusOf(pid) {
  return readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").map(Number);
}

export function parentOf(pid) {
  return statusOf(pid)[1];
}

export function cpuSeconds(pid) {
  const fields = statusOf(pid);
  return (fields[11] + fields[12]) / TICKS_PER_SECOND;
}

/** Counts the process's children too, whether they still run or have ended. */
export function familyCpuSeconds(pid) {
  const fields = statusOf(pid);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  const ended = (fields[13] + fields[14]) / TICKS_PER_SECOND;
  return [pid, ...children].reduce((sum, member) => sum + cpuSeconds(member), ended);
}

function megabytes(pid, field) {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s*(\\d+)`)[1]) / 1024;
}

export const residentMb = (pid) => megabytes(pid, "VmRSS");
export const peakResidentMb = (pid) => megabytes(pid, "VmHWM");
