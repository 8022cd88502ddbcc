// NodeClientIT type-checks this against the packed client, and never runs it.
import type * as bull from "bullmq";
import { FlowProducer, ForebayError, type Job, type JobNode, Queue } from "forebay";

type Mail = { to: string };

export async function typedUse() {
  const queue = new Queue<Mail, number, "welcome" | "bye">("mail", { connection: { host: "redis", port: 6379 } });
  queue.on("error", (error) => console.error(error)).on("waiting", (job: Job) => job.id);

  const job = await queue.add("welcome", { to: "Ada" }, { attempts: 3, backoff: { type: "fixed", delay: 5 } });
  const result: number = await job.waitUntilFinished(undefined, 1000);
  const [first]: Job<Mail, number>[] = await queue.addBulk([{ name: "bye", data: job.data }]);
  const to: string | undefined = (await queue.getJobScheduler("daily"))?.template?.data?.to;

  // @ts-expect-error The name is not one of the queue's.
  await queue.add("hello", { to: "Ada" });
  // @ts-expect-error The data has the wrong type.
  await queue.addBulk([{ name: "bye", data: { to: 7 } }]);
  // @ts-expect-error The option is misspelt.
  await queue.add("bye", { to: "Ada" }, { dealy: 5 });
  // @ts-expect-error The result is a number.
  const text: string = await job.waitUntilFinished();
  return [result, first, to, text];
}

export async function valuesOfBullMqTypes(
  options: bull.QueueOptions,
  opts: bull.JobsOptions,
  repeat: bull.RepeatOptions,
  flow: bull.FlowJob,
  flowOpts: bull.FlowOpts,
  events: bull.QueueEvents,
) {
  const queue: Queue = new Queue("mail", options);
  await (await queue.add("any", 1, opts)).waitUntilFinished(events);
  await queue.upsertJobScheduler("daily", repeat, { opts });
  const schedulers: bull.JobSchedulerJson[] = await queue.getJobSchedulers(0, 9, true);
  const node: JobNode = await new FlowProducer({ connection: options.connection }).add(flow, flowOpts);
  return [schedulers, node.children?.[0].job.id];
}

export class Subclass extends Queue<Mail> {
  welcome = (to: string) => this.add("welcome", { to });
}

export function addedBefore(error: unknown): number[] {
  return error instanceof ForebayError ? error.added.map(({ index }) => index) : [];
}
