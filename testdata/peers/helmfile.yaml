releases:
- {name: shop, namespace: peers, chart: ./chart}
