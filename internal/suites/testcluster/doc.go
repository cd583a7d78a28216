// Package testcluster gives tests a real control plane on loopback, real Helm and kubectl to drive it, and the
// driftscan binary to scan it with.
//
//	cluster := testcluster.Shared(t)
//	cluster.Install(t, testcluster.Helm4, "shop", "web", manifest)
//	cluster.Kubectl(t, "-n", "shop", "scale", "deployment/web", "--replicas", "3")
//	found := testcluster.Scan(t, cluster.Reader, "-n", "shop").Report(t)
//
// [Shared] joins the etcd and kube-apiserver that all suites share, and [Start] starts an empty pair, which takes seconds.
// [Cluster.Shell] runs a script against them, [Cluster.User] adds a user with narrow rights, and [Driftscan] prepares any
// driftscan command.
//
// Nothing here reads the developer's kubeconfig or Helm settings. A test that lacks a program is skipped: see [Program].
//
// It is not a whole cluster. There are no nodes, so no pod ever runs, and there are no controllers unless a test calls
// [Cluster.StartControllers]. Nothing is cleaned up between the tests that share a cluster.
package testcluster
