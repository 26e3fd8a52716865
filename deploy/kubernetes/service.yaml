apiVersion: v1
kind: Service
metadata:
  name: oncecart
spec:
  selector: { app.kubernetes.io/name: oncecart, app.kubernetes.io/component: server }
  ports:
    - { name: http, port: 80, targetPort: http }
