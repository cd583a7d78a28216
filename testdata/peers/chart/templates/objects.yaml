apiVersion: v1
kind: ServiceAccount
metadata: {name: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data: {LOG_LEVEL: {{ quote .Values.logLevel }}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      serviceAccountName: shop
      containers:
      - name: app
        image: registry.example.com/shop:1.0
        env: [{name: REGION, value: north}]
        envFrom: [{configMapRef: {name: shop}}]
