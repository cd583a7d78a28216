image:
  tag: "1.4"
