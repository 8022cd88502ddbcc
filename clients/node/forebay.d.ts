// biome-ignore-all lint/suspicious/noExplicitAny: BullMQ's types default to any, and code written for them must compile.

export interface ClientOptions {
  /** The gateway's public port, such as `http://localhost:8470`. By default `FOREBAY_URL`. */
  url?: string;
  /** A client's bearer token. By default `FOREBAY_TOKEN`. */
  token?: string;
  /** `{ url, token }` with an http(s) URL names the gateway. A Redis connection is ignored. */
  connection?: unknown;
  /** Milliseconds that one try of a request may take. By default 10,000. */
  timeout?: number;
  /** Milliseconds after which a request is not tried again. By default 30,000. */
  retryFor?: number;
  /** The gateway's configuration decides the prefix. A flow that names another is refused. */
  prefix?: string;
}

export interface QueueOptions extends ClientOptions {
  defaultJobOptions?: JobsOptions;
}

export interface JobsOptions {
  jobId?: string;
  delay?: number;
  timestamp?: number;
  priority?: number;
  group?: { id: string; priority?: number };
  lifo?: boolean;
  attempts?: number;
  backoff?: number | { type: string; delay?: number; jitter?: number };
  removeOnComplete?: boolean | number | KeepJobs;
  removeOnFail?: boolean | number | KeepJobs;
  keepLogs?: number;
  stackTraceLimit?: number;
  sizeLimit?: number;
  deduplication?: DeduplicationOptions;
  debounce?: DeduplicationOptions;
  telemetry?: { metadata?: string; omitContext?: boolean };
  failParentOnFailure?: boolean;
  continueParentOnFailure?: boolean;
  ignoreDependencyOnFailure?: boolean;
  removeDependencyOnFailure?: boolean;
}

export type KeepJobs = { count: number } | { age: number; count?: number; limit?: number };

export interface DeduplicationOptions {
  id: string;
  ttl?: number;
  extend?: boolean;
  replace?: boolean;
  reschedule?: boolean;
  keepLastIfActive?: boolean;
}

/** Later gateways may add statuses. */
export type JobStatus = "enqueued" | "deferred" | "duplicate" | "expired" | "parked" | (string & {});

export interface Job<Data = any, Result = any, Name extends string = string> {
  id: string;
  name: Name;
  data: Data;
  /** The options as sent, without the gateway's own defaults. */
  opts: JobsOptions;
  queueName: string;
  status: JobStatus;
  /** Why the job is not in Redis yet, such as `redis_oom`. */
  reason?: string;
  /** Gives the job's return value. Rejects if the job fails, or after `ttl` milliseconds. */
  waitUntilFinished(queueEvents?: unknown, ttl?: number): Promise<Result>;
}

export interface RepeatOptions {
  pattern?: string;
  every?: number;
  tz?: string;
  limit?: number;
  startDate?: Date | string | number;
  endDate?: Date | string | number;
  immediately?: boolean;
  offset?: number;
}

export interface JobSchedulerJson<Data = any> {
  key: string;
  name: string;
  next?: number;
  iterationCount?: number;
  pattern?: string;
  every?: number;
  tz?: string;
  limit?: number;
  startDate?: number;
  endDate?: number;
  offset?: number;
  template?: { data?: Data; opts?: JobsOptions };
}

export interface FlowJob {
  name: string;
  queueName: string;
  data?: any;
  prefix?: string;
  opts?: JobsOptions;
  children?: FlowJob[];
}

export interface FlowOpts {
  queuesOptions?: Record<string, { defaultJobOptions?: JobsOptions }>;
}

export interface JobNode {
  job: Job;
  children?: JobNode[];
}

interface Producer {
  /** Waits for the calls under way. There is no connection to close. */
  close(): Promise<void>;
  disconnect(): Promise<void>;
  waitUntilReady(): Promise<void>;
  /** No event is ever emitted. */
  on(event: string, listener: (...args: any[]) => void): this;
  once(event: string, listener: (...args: any[]) => void): this;
  off(event: string, listener: (...args: any[]) => void): this;
}

export interface Queue<Data = any, Result = any, Name extends string = string> extends Producer {
  readonly name: string;
  readonly defaultJobOptions: JobsOptions;
  add(name: Name, data: Data, opts?: JobsOptions): Promise<Job<Data, Result, Name>>;
  /** Takes any number of jobs. They are not added as one transaction: see `ForebayError.added`. */
  addBulk(jobs: { name: Name; data: Data; opts?: JobsOptions }[]): Promise<Job<Data, Result, Name>[]>;
  /** Gives the scheduler's next job. */
  upsertJobScheduler(
    id: string,
    repeat: RepeatOptions,
    template?: { name?: Name; data?: Data; opts?: JobsOptions },
  ): Promise<Job<Data, Result, Name>>;
  getJobScheduler(id: string): Promise<JobSchedulerJson<Data> | undefined>;
  /** Gives those from `start` through `end`, with the one that is due last first, unless `asc`. */
  getJobSchedulers(start?: number, end?: number, asc?: boolean): Promise<JobSchedulerJson<Data>[]>;
  /** Tells whether there was one. */
  removeJobScheduler(id: string): Promise<boolean>;
}

export const Queue: new <Data = any, Result = any, Name extends string = string>(
  name: string,
  options?: QueueOptions,
) => Queue<Data, Result, Name>;

export interface FlowProducer extends Producer {
  add(flow: FlowJob, opts?: FlowOpts): Promise<JobNode>;
  /** Adds the flows one after another, and not as one transaction: see `ForebayError.added`. */
  addBulk(flows: FlowJob[]): Promise<JobNode[]>;
}

export const FlowProducer: new (options?: ClientOptions) => FlowProducer;

/** A job, or the root of a flow, that the gateway took before the call failed. */
export interface Added {
  /** Its position in the array that was given to `addBulk`. */
  index: number;
  id: string;
  status: JobStatus;
  reason?: string;
}

/** It contains neither the token nor a job's data. */
export class ForebayError extends Error {
  private constructor();
  /** The HTTP status, if there was a reply. */
  status?: number;
  /** The gateway's code, or `unreachable`, `timeout`, `unexpected_reply`, `job_failed`, `job_expired`, `wait_timeout`. */
  code: string;
  detail: string;
  /** The field at fault, such as `[1500].opts.priority`. */
  field?: string;
  added: Added[];
  /** The positions that may or may not have been added. Those in neither list were not. */
  uncertain: number[];
}
