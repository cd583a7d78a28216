parts: [ConfigMap]
# mode is written into the ConfigMap and is the tag of the image.
mode: one
