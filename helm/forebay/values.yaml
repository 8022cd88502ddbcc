# deployment: gateways of their own, behind a Service.
# sidecar: your chart puts a gateway in each of its pods; see examples/sidecar.
mode: deployment

fullnameOverride: ""

image:
  # No image is published: build the Dockerfile and push it to your registry.
  repository: forebay
  # The chart's appVersion unless set.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Names of existing Secrets. Each key becomes a file beside the configuration, for ${file:KEY}.
secrets: [forebay]

# The configuration file; see docs/configuration.md. It lands in a ConfigMap, so refer to secrets as below.
# The chart sets the hosts, the ports, server.shutdownDelay, and the path, maxSize and drainTimeout of disk.
config:
  admin:
    token: ${file:admin-token}
    # users: { support: { tokens: ["${file:support-token}"], role: viewer } }
    # With these keys of a Secret, the probes and the ServiceMonitor use HTTPS.
    # tls: { cert: tls.crt, key: tls.key }
  redis:
    url: ${file:redis-url}
  postgres:
    url: ${file:postgres-url}
  queues: {}

# An outbox on each gateway's own disk; see docs/deploy.md#the-disk.
disk:
  # none: Postgres is the only outbox.
  # claim: a persistent claim per pod, which outlives it. The gateways become a StatefulSet.
  # emptyDir: LOST WITH THE POD, and so are the jobs that the gateway could not hand on by then.
  volume: none
  # Leaves config.postgres out, so that the disk is the only outbox. It needs a claim.
  alone: false
  # The volume's size in whole Gi, of which the gateway fills four fifths. An emptyDir counts as ephemeral-storage.
  size: 10Gi
  # A class of block or local volumes, never NFS. Empty: the cluster's default.
  storageClassName: ""
  # The group that may write to a claim. 0 sets none, for a cluster that assigns its own.
  fsGroup: 10001
  # How long a stopping gateway may hand its disk's jobs on. The pod's grace period grows by as much.
  drainSeconds: 15

# json or text
logFormat: json
# For ${VAR} in the configuration, and for JAVA_OPTS.
env: []
envFrom: []

# How long a stopping gateway serves on while load balancers drop it. A sidecar needs none.
shutdownDelaySeconds: 10

# Ignored while autoscaling is on.
replicaCount: 2

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 6
  targetCPUUtilizationPercentage: 70

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# The heap takes half of the memory limit.
resources:
  requests: { cpu: 500m, memory: 768Mi }
  limits: { memory: 768Mi }

securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
  seccompProfile: { type: RuntimeDefault }

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# The public port. The admin port has a Service of its own, which stays inside the cluster.
service:
  type: ClusterIP
  port: 8470
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # Add /v1 to let producers in from outside.
  paths: [/hooks]
  tlsSecretName: ""
  # The chart adds NGINX's limit on bodies, from the largest maxBodySize in config, unless it is set here.
  annotations: {}

# These two need the Prometheus Operator. The rules select the series that this ServiceMonitor collects.
serviceMonitor:
  enabled: false
  interval: 15s
  # Required with config.admin.tls: { serverName: a name in the certificate, ca: { secret: { name: …, key: … } } }
  tlsConfig: {}
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

networkPolicy:
  enabled: false
  # Peers that may reach the public port. Empty: any.
  publicFrom: []
  # Peers that may reach the admin port, such as Prometheus. Empty: none.
  adminFrom: []
  # Egress rules for Redis, Postgres and any sender whose keys are fetched; DNS is added. Empty: no limit.
  egress: []
