package server

import (
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestKeepAllocations(t *testing.T) {
	live := fixture.JSON(t, `
spec:
  type: LoadBalancer
  clusterIP: 10.0.0.1
  healthCheckNodePort: 30999
  ports: [{name: http, nodePort: 30080}]
`)

	for _, test := range []struct{ name, written, want string }{
		{
			name:    "ClusterIP keeps only the address",
			written: `{type: ClusterIP, clusterIP: "", ports: [{name: http}]}`,
			want:    `{type: ClusterIP, clusterIP: 10.0.0.1, ports: [{name: http}]}`,
		},
		{
			name:    "ExternalName keeps nothing",
			written: `{type: ExternalName, ports: [{name: http}]}`,
			want:    `{type: ExternalName, ports: [{name: http}]}`,
		},
		{
			name:    "a node port is kept by the port's name",
			written: `{type: NodePort, ports: [{name: new}, {name: http, nodePort: 0}]}`,
			want:    `{type: NodePort, clusterIP: 10.0.0.1, ports: [{name: new}, {name: http, nodePort: 30080}]}`,
		},
		{
			name:    "a node port that another port takes is not kept",
			written: `{type: NodePort, ports: [{name: http}, {name: new, nodePort: 30080}]}`,
			want:    `{type: NodePort, clusterIP: 10.0.0.1, ports: [{name: http}, {name: new, nodePort: 30080}]}`,
		},
		{
			name:    "written values win",
			written: `{type: NodePort, clusterIP: 10.0.0.2, ports: [{name: http, nodePort: 30001}]}`,
			want:    `{type: NodePort, clusterIP: 10.0.0.2, ports: [{name: http, nodePort: 30001}]}`,
		},
		{
			name:    "local traffic keeps the health check's port",
			written: `{type: LoadBalancer, externalTrafficPolicy: Local}`,
			want:    `{type: LoadBalancer, externalTrafficPolicy: Local, clusterIP: 10.0.0.1, healthCheckNodePort: 30999}`,
		},
		{
			name:    "a load balancer can do without node ports",
			written: `{type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{name: http}]}`,
			want:    `{type: LoadBalancer, allocateLoadBalancerNodePorts: false, clusterIP: 10.0.0.1, ports: [{name: http}]}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, err := KeepAllocations(live, fixture.JSON(t, "spec: "+test.written))
			if err != nil {
				t.Fatal(err)
			}
			assertJSON(t, got, "spec: "+test.want)
		})
	}
}
