resource "helm_release" "cart" {
  name      = "cart"
  namespace = "shop"
  chart     = "./chart"
  wait      = false
  set       = [{ name = "image.tag", value = "1.4" }]
}
