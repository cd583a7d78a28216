# A release into which someone has pasted the made-up token x7Kq2mP9vL4tZ8wB. No object has managedFields.
apiVersion: v1
data:
  app.conf: 'password = walnut

    feed = https://feed.example.test/x7Kq2mP9vL4tZ8wB

    '
  client-x7Kq2mP9vL4tZ8wB: reader
  level: standby
kind: ConfigMap
metadata:
  annotations:
    meta.helm.sh/release-name: app
    meta.helm.sh/release-namespace: shop
  labels:
    app.kubernetes.io/managed-by: Helm
  name: settings
  namespace: shop
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    meta.helm.sh/release-name: app
    meta.helm.sh/release-namespace: shop
  labels:
    app.kubernetes.io/managed-by: Helm
  name: web
  namespace: shop
spec:
  template:
    spec:
      containers:
      - env:
        - name: MODE
          value: fast
        - name: DB_PSW
          value: x7Kq2mP9vL4tZ8wB
        - name: x7Kq2mP9vL4tZ8wB
          value: 'on'
        image: images.test/web:1
        name: web
---
apiVersion: v1
data:
  release: SDRzSUFBQUFBQUFDQTVXUlRVL0RNQXlHLzBxVUN4ZmF0UVVHUk9MRU9FNWNFQWRVQ1puVjNTSlNOMnF5am1uYWY4ZEp0UmJCTGxTVlVqOTkvZkU2QjBuUW9GUkNnclh5VXNUUVdWaEY1alp0aEQxMlRyZkVLT2RJVTkzeTUwRTZEMzdyZ3JCQ2E5bzlWa0ZjNjg3NTk1SHczeUlyNWtsZUpGbitrbWNxQzIrYUYxZlhOL1BidS91M2tHUGdmeWxIemxsdG9QTnhqZ1k5Vk9BaEJyLzhUS1BMUE0zU1RCNURiZ09rYTNRaFhTWkpVaEpZL1Rvb2xlanpra0k1VlpJUVhDWmR0VlFyY1dIQnVWM2JWZUpCN01EUTFwY1VGRUxVaUFGdXZMZE96V1loVFBFTEdtc3c5ZHhsQnNhY3RCZmhNTmlqVWNKMnVvRnVYOUtucGtxSlIyNmoxMHV3SlowY3hSR0NJeVVjZXE5cDdVNGtYaEpqdnFLUy9uamdzZDBzR0JsS0wrSnFHeVIvdHZZT1A4NldkUlpYVWVhUnpZQkhOWmdZZVhoNE94NDBjZWNSSlFLcEg2TVFEMzJXejR1bmlRclJnOWt5cnZuMko4dzdXVE9NaHh2MngvT3BmRkw4R0ZvZXZ3SFlHRFBvd2dJQUFBPT0=
kind: Secret
metadata:
  labels:
    name: app
    owner: helm
    status: deployed
    version: '1'
  name: sh.helm.release.v1.app.v1
  namespace: shop
  uid: 0b6f3c1e-5d0a-4c47-9a52-7e1f2b8d4a90
type: helm.sh/release.v1
