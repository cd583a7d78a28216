image:
  tag: "2.8.0"
