image:
  tag: "3.1"
