image:
  repository: registry.example.com/shop/app
  tag: "1.0"
logLevel: info
