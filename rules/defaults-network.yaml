# What the API server fills into Services and the other kinds of the network.
#
# An entry has an id, a reason, a group, a kind, a field, and one of value, values and computed. The order does not
# matter. defaults-pods.yaml explains these keys, and how to add a default.
defaults:
- id: service-defaults
  reason: Defaults of a Service
  group: core
  kind: Service
  field: spec
  values:
    type: ClusterIP
    sessionAffinity: None
    sessionAffinityConfig.clientIP.timeoutSeconds: 10800
    externalTrafficPolicy: Cluster
    internalTrafficPolicy: Cluster
    allocateLoadBalancerNodePorts: true
    ports[*].protocol: TCP

- id: service-target-port
  reason: A port leads to the same port of the pods
  group: core
  kind: Service
  field: spec.ports[*].targetPort
  computed: target-port

- id: service-addresses
  reason: The server allocates a Service's addresses
  group: core
  kind: Service
  field: spec.{clusterIP,clusterIPs,ipFamilies,ipFamilyPolicy}
  computed: service-address

- id: service-node-ports
  reason: The server allocates node ports
  group: core
  kind: Service
  field: ['spec.ports[*].nodePort', spec.healthCheckNodePort]
  computed: node-port

- id: endpoints-defaults
  reason: Defaults of Endpoints
  group: core
  kind: Endpoints
  field: subsets[*].ports[*].protocol
  value: TCP

- id: endpoint-slice-defaults
  reason: Defaults of an EndpointSlice
  group: discovery.k8s.io
  field: ports[*]
  values: {name: "", protocol: TCP}

- id: network-policy-defaults
  reason: Defaults of a NetworkPolicy
  group: networking.k8s.io
  kind: NetworkPolicy
  field: spec.{ingress,egress}[*].ports[*].protocol
  value: TCP

- id: network-policy-types
  reason: A policy governs ingress, and egress if it has such rules
  group: networking.k8s.io
  kind: NetworkPolicy
  field: spec.policyTypes
  computed: policy-types

- id: ingress-class-defaults
  reason: Defaults of an IngressClass
  group: networking.k8s.io
  kind: IngressClass
  field: spec.parameters.scope
  value: Cluster
