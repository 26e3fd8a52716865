# Build and push the image, name it here and in cronjob.yaml, and then:
#
#   kubectl create secret generic oncecart --from-env-file=production.env
#   kubectl apply -f deploy/kubernetes
#
# production.env sets DATABASE_URL, ADMIN_API_KEY, STRIPE_SECRET_KEY,
# STRIPE_WEBHOOK_SECRET, PUBLIC_URL and, for your ingress, TRUSTED_PROXIES.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: oncecart
spec:
  # Any number is safe: PostgreSQL decides every race, migrations included.
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: { app.kubernetes.io/name: oncecart, app.kubernetes.io/component: server }
  template:
    metadata:
      labels: { app.kubernetes.io/name: oncecart, app.kubernetes.io/component: server }
    spec:
      terminationGracePeriodSeconds: 60 # The pause below, then the requests in flight.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: oncecart
          image: oncecart:dev
          args: [serve, --listen, ":8080"]
          ports:
            - { name: http, containerPort: 8080 }
          # Migrations run before the port opens, and get five minutes.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          # Liveness leaves the database out, since a restart would not bring it back.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 3
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          # Requests keep arriving until every proxy has heard that the pod is going.
          lifecycle:
            preStop:
              sleep: { seconds: 5 } # Kubernetes 1.30 or newer
          envFrom:
            - secretRef: { name: oncecart }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp # for large uploads
          emptyDir: { sizeLimit: 512Mi }
