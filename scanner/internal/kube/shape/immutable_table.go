package shape

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
)

var (
	claim = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	job   = schema.GroupKind{Group: "batch", Kind: "Job"}
)

// table holds the rules of each kind. The first that covers a field and applies to the object counts. A field that no rule
// covers can change.
//
// It follows the Validate…Update functions of Kubernetes 1.34 to 1.37, which cannot be imported:
// https://github.com/kubernetes/kubernetes/tree/v1.34.3/pkg/apis. internal/suites/previewtest/testdata/immutable.yaml holds
// it to a real server.
var table = map[schema.GroupKind][]rule{
	{Kind: "ConfigMap"}:     {fixed("{data,binaryData,immutable}").when(isMarkedImmutable)},
	{Kind: "Secret"}:        {fixed("type"), fixed("{data,stringData,immutable}").when(isMarkedImmutable)},
	{Kind: "ResourceQuota"}: {fixed("spec.scopes")},
	{Kind: "Node"}:          {fixed("spec.{podCIDR,podCIDRs,providerID}").unless(wasUnset)},
	{Kind: "Service"}: {
		fixed("spec.{clusterIP,clusterIPs,ipFamilies}").unless(keepsFirstAddress),
		fixed("spec.loadBalancerClass").when(isLoadBalancer).unless(endsLoadBalancer),
		fixed("spec.healthCheckNodePort").when(hasHealthCheck).unless(endsHealthCheck),
	},
	{Kind: "Pod"}: {
		mutable("spec.{containers,initContainers}[*].image"),
		fixed("spec.activeDeadlineSeconds").unless(isSetOrLowered),
		mutable("spec.tolerations[*].tolerationSeconds"),
		fixed("spec.tolerations").unless(addsItem),
		fixed("spec.schedulingGates").unless(removesItem),
		fixed("spec.nodeSelector", "spec.affinity.nodeAffinity").when(hasSchedulingGates).unless(wasUnset),
		fixed("spec"),
	},
	claim: {
		fixed("spec.resources.requests.storage").unless(growsBoundClaim),
		mutable("spec.volumeAttributesClassName").when(hasVolume),
		fixed("spec.{volumeName,storageClassName}").unless(wasUnset),
		fixed("spec", `metadata.annotations["volume.beta.kubernetes.io/storage-class"]`),
	},
	{Kind: "PersistentVolume"}: {
		mutable("spec.{capacity,accessModes,claimRef,persistentVolumeReclaimPolicy}"),
		mutable("spec.{storageClassName,mountOptions,volumeAttributesClassName}"),
		mutable("spec.nodeAffinity").when(lacks("spec", "nodeAffinity")),
		mutable("spec.csi.controllerExpandSecretRef").when(lacks("spec", "csi", "controllerExpandSecretRef")),
		fixed("spec"),
	},

	{Group: "apps", Kind: "Deployment"}:         {fixed("spec.selector")},
	{Group: "apps", Kind: "DaemonSet"}:          {fixed("spec.selector")},
	{Group: "apps", Kind: "ReplicaSet"}:         {fixed("spec.selector")},
	{Group: "apps", Kind: "ControllerRevision"}: {fixed("data")},
	{Group: "apps", Kind: "StatefulSet"}: {
		fixed("spec.{selector,serviceName,podManagementPolicy,volumeClaimTemplates}"),
	},
	job: {
		fixed(
			"spec.template.metadata.{labels,annotations}",
			"spec.template.spec.{nodeSelector,tolerations,schedulingGates}",
			"spec.template.spec.affinity.nodeAffinity",
		).when(isSuspended).unless(hasNotStarted),
		// From 1.36 these can change, under the feature gate MutablePodResourcesForSuspendedJobs.
		fixed("spec.template.spec.{containers,initContainers}[*].resources").when(isSuspended).unless(serverIsNewer),
		fixed("spec.completions").unless(followsParallelism),
		fixed("spec.{selector,template,completionMode,podFailurePolicy,backoffLimitPerIndex,managedBy,successPolicy}"),
	},

	{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: {
		fixed("spec.{group,scope}", "spec.names.{kind,plural}"),
		fixed("spec.versions").when(hasStoredVersions).unless(keepsStoredVersions),
	},
	{Group: "certificates.k8s.io", Kind: "ClusterTrustBundle"}:       {fixed("spec.signerName")},
	{Group: "coordination.k8s.io", Kind: "LeaseCandidate"}:           {fixed("spec.leaseName")},
	{Group: "discovery.k8s.io", Kind: "EndpointSlice"}:               {fixed("addressType")},
	{Group: "networking.k8s.io", Kind: "IngressClass"}:               {fixed("spec.controller")},
	{Group: "networking.k8s.io", Kind: "IPAddress"}:                  {fixed("spec.parentRef")},
	{Group: "networking.k8s.io", Kind: "ServiceCIDR"}:                {fixed("spec.cidrs").unless(addsItem)},
	{Group: "node.k8s.io", Kind: "RuntimeClass"}:                     {fixed("handler")},
	{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}:        {fixed("roleRef")},
	{Group: "rbac.authorization.k8s.io", Kind: "ClusterRoleBinding"}: {fixed("roleRef")},
	{Group: "resource.k8s.io", Kind: "ResourceClaim"}:                {fixed("spec")},
	{Group: "resource.k8s.io", Kind: "ResourceClaimTemplate"}:        {fixed("spec")},
	{Group: "resource.k8s.io", Kind: "ResourceSlice"}:                {fixed("spec.{driver,nodeName}", "spec.pool.name")},
	{Group: "scheduling.k8s.io", Kind: "PriorityClass"}:              {fixed("{value,preemptionPolicy}")},

	{Group: "storage.k8s.io", Kind: "CSIDriver"}:             {fixed("spec.{attachRequired,volumeLifecycleModes}")},
	{Group: "storage.k8s.io", Kind: "CSIStorageCapacity"}:    {fixed("{nodeTopology,storageClassName}")},
	{Group: "storage.k8s.io", Kind: "StorageClass"}:          {fixed("{provisioner,parameters,reclaimPolicy,volumeBindingMode}")},
	{Group: "storage.k8s.io", Kind: "VolumeAttachment"}:      {fixed("spec")},
	{Group: "storage.k8s.io", Kind: "VolumeAttributesClass"}: {fixed("{driverName,parameters}")},
}

// defaultedOnce holds the fields that an update does not default again. A claim's are filled in by admission or by a
// controller. A Job's completions get their default only where parallelism is unset too.
var defaultedOnce = map[schema.GroupKind]field.Patterns{
	claim: field.MustParse("spec.{volumeName,storageClassName}"),
	job:   field.MustParse("spec.completions"),
}
