import { createHash, randomUUID } from "node:crypto";
import { AT, AT_MILLIS, hmac, jwt, SHARED, TEXT } from "./parts.js";

const bitbucket = (idHeader, type) => ({
  provider: "bitbucket",
  type,
  event: () => ({ repository: { uuid: `{${SHARED}}` }, pullrequest: { id: 7, title: TEXT } }),
  headers: ({ id, attempt, secret, body }) => ({
    "x-event-key": type,
    "x-hook-uuid": SHARED,
    "x-attempt-number": attempt,
    [idHeader]: id,
    "x-hub-signature": `sha256=${hmac(secret, body)}`,
  }),
});

export const development = {
  linear: {
    type: "Issue.update",
    tolerance: 60,
    secret: (bytes) => `lin_wh_${bytes.toString("hex")}`,
    event: ({ millis }) => ({
      action: "update",
      type: "Issue",
      createdAt: AT,
      data: { id: SHARED, title: TEXT },
      webhookId: SHARED,
      webhookTimestamp: millis,
    }),
    // This time is unsigned, so a fresh one must not save a stale body.
    headers: ({ id, secret, body }) => ({
      "linear-delivery": id,
      "linear-event": "Issue",
      "linear-timestamp": Date.now(),
      "linear-signature": hmac(secret, body),
    }),
    async verify({ secret, body, headers }) {
      const { LinearWebhookClient } = await import("@linear/sdk/webhooks");
      return new LinearWebhookClient(secret).verify(Buffer.from(body), headers["linear-signature"]);
    },
  },
  jira: {
    type: "jira:issue_updated",
    event: () => ({
      timestamp: AT_MILLIS,
      webhookEvent: "jira:issue_updated",
      issue: { id: "10042", key: "OPS-42", fields: { summary: TEXT } },
    }),
    headers: ({ id, attempt, secret, body }) => ({
      "x-atlassian-webhook-identifier": id,
      ...(attempt > 1 && { "x-atlassian-webhook-retry": attempt - 1 }),
      "x-hub-signature": `sha256=${hmac(secret, body)}`,
    }),
  },
  bitbucket: bitbucket("x-request-uuid", "pullrequest:updated"),
  "bitbucket-data-center": bitbucket("x-request-id", "pr:modified"),
  gitea: {
    type: "issues",
    event: () => ({ action: "edited", number: 7, issue: { id: 70, title: TEXT }, repository: { id: 3 } }),
    headers: ({ id, secret, body }) => ({
      "x-gitea-event": "issues",
      "x-gitea-delivery": id,
      "x-gitea-signature": hmac(secret, body),
    }),
  },
  sentry: {
    type: "issue.created",
    id: "hash",
    event: ({ id }) => ({ action: "created", installation: { uuid: SHARED }, data: { issue: { id, title: TEXT } } }),
    headers: ({ seconds, secret, body }) => ({
      "request-id": randomUUID().replaceAll("-", ""),
      "sentry-hook-resource": "issue",
      "sentry-hook-timestamp": seconds,
      "sentry-hook-signature": hmac(secret, body),
    }),
  },
  pagerduty: {
    type: "incident.triggered",
    event: ({ id }) => ({
      event: {
        id,
        event_type: "incident.triggered",
        resource_type: "incident",
        occurred_at: AT,
        data: { id: "Q1INCIDENT", title: TEXT },
      },
    }),
    headers: ({ secret, body }) => ({
      "x-webhook-subscription": "PSUB123",
      "x-pagerduty-signature": `v1=${hmac("a retired secret", body)},v1=${hmac(secret, body)}`,
    }),
  },
  vercel: {
    type: "deployment.succeeded",
    event: ({ id }) => ({
      id,
      type: "deployment.succeeded",
      createdAt: AT_MILLIS,
      payload: { deployment: { id: "dpl_1", meta: { githubCommitMessage: TEXT } } },
    }),
    headers: ({ secret, body }) => ({ "x-vercel-signature": hmac(secret, body, "hex", "sha1") }),
  },
  netlify: {
    type: "deploy_created",
    id: "hash",
    twins: [{ headers: { "x-netlify-event": "deploy_locked" } }],
    event: ({ id }) => ({ id: "6956a1f0c2", site_id: SHARED, state: "ready", title: TEXT, deploy_time: Number(id) }),
    headers: ({ secret, body, claims, token }) => ({
      "x-netlify-event": "deploy_created",
      "x-webhook-signature": jwt(
        { alg: "HS256", typ: "JWT", ...token },
        { iss: "netlify", sha256: createHash("sha256").update(body).digest("hex"), ...claims },
        (text) => hmac(secret, text, "base64url"),
      ),
    }),
  },
  circleci: {
    type: "workflow-completed",
    event: ({ id }) => ({
      id,
      type: "workflow-completed",
      happened_at: AT,
      webhook: { id: SHARED, name: TEXT },
      workflow: { id: SHARED, status: "success" },
    }),
    headers: ({ secret, body }) => ({
      "circleci-event-type": "workflow-completed",
      "circleci-signature": `v1=${hmac(secret, body)},v2=not-yet-defined`,
    }),
  },
};
