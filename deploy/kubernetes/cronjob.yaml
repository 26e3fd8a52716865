# Runs one job from outside the service. The servers schedule every job
# themselves too, unless they start with --no-jobs; then copy this for each job.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: oncecart-reconcile
spec:
  schedule: "17 * * * *"
  # Forbid only saves work. Kubernetes may still start a job twice, and then
  # the job's lock in PostgreSQL admits one run.
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 600
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 3000 # A stuck run must not forbid the next.
      template:
        metadata:
          labels: { app.kubernetes.io/name: oncecart, app.kubernetes.io/component: job }
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: reconcile
              image: oncecart:dev
              args: [job, run, reconcile]
              envFrom:
                - secretRef: { name: oncecart }
              resources:
                requests: { cpu: 100m, memory: 128Mi }
                limits: { memory: 512Mi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
