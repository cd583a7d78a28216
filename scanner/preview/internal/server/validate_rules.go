package server

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/driftscan/driftscan/internal/field"
)

// rule is one of the server's checks. It applies to the given kinds, or without any to all.
type rule struct {
	kinds []string
	paths field.Patterns
	check check
	// blamed leads from the checked value to the field that is at fault.
	blamed field.Path
}

func on(kinds, paths string, c check, blamed ...string) rule {
	return rule{kinds: strings.Fields(kinds), paths: field.MustParse(field.SplitList(paths)...), check: c, blamed: field.Keys(blamed...)}
}

const (
	apps      = "Deployment ReplicaSet StatefulSet DaemonSet"
	pods      = apps + " Pod PodTemplate ReplicationController Job CronJob"
	webhooks  = "MutatingWebhookConfiguration ValidatingWebhookConfiguration"
	crd       = "CustomResourceDefinition"
	selectors = pods + " " + webhooks + " NetworkPolicy PodDisruptionBudget PersistentVolumeClaim"

	container = "**.{containers,initContainers}[*]"
	probe     = "**.{livenessProbe,readinessProbe,startupProbe}"
	podLabels = "**.template.metadata.labels.* **.nodeSelector.*"
)

// rules holds the server's validation of names and labels, and the rules between fields that charts break most often. A
// merge breaks some of them too: it adds the chart's new field, and keeps a default or one that someone else wrote.
var rules = []rule{
	on("", "metadata", validName),
	on("", "metadata.labels.*", label),
	on("", "metadata.annotations", validAnnotations),
	on(pods, podLabels, label),
	on(pods, "**.template.metadata.annotations", validAnnotations),
	on(selectors, "**.{selector,labelSelector,podSelector,namespaceSelector,objectSelector}", validSelector),
	on(apps, "spec", required("selector")),
	on(apps, "spec", selectsOwnPods, "template", "metadata", "labels"),

	on(pods, "**.spec.containers", uniqueItems("name", "initContainers")),
	on(pods, "**.spec.volumes "+container+".ports", uniqueItems("name")),
	on(pods, container+".volumeMounts", uniqueItems("mountPath")),
	on(pods, container, required("name", "image")),
	on(pods, "**.{containers,initContainers,volumes}[*].name **.spec.{hostname,subdomain}", text(content.IsDNS1123Label)),
	on(pods, "**.spec.{serviceAccountName,priorityClassName}", text(content.IsDNS1123Subdomain)),
	on(pods, container+".ports[*].name", text(validation.IsValidPortName)),
	on(pods, "**.ports[*].containerPort **.{httpGet,tcpSocket,grpc}.port", port),
	on(pods+" Service", "**.ports[*].protocol", among("TCP", "UDP", "SCTP")),
	on(pods, container+".imagePullPolicy", among("Always", "IfNotPresent", "Never")),
	on(pods, container+".securityContext", notBoth("privileged", true, "allowPrivilegeEscalation", false)),
	on(pods, "**.{livenessProbe,startupProbe}.successThreshold", atMost("1", func(place) any { return 1 })),
	on(pods, "**.volumeMounts[*]", hasVolume),
	on(pods, "**.volumeMounts[*]", oneOf("subPath", "subPathExpr")),
	on(pods, container+".resources.requests.*", atMost("its limit", func(at place) any {
		return field.Get[any](at.up(2), "limits", at.path.Last().Key)
	})),
	on(pods, "**.env[*]", oneOf("value", "valueFrom")),
	on(pods, "**.env[*]", required("name")),
	on(pods, "**.env[*].valueFrom **.projected.sources[*] **.lifecycle.{postStart,preStop}", oneKeyBesides()),
	on(pods, "**.envFrom[*]", oneOf("configMapRef", "secretRef")),
	on(pods, probe, oneOf("exec", "httpGet", "tcpSocket", "grpc")),
	on(pods, "**.volumes[*] **.spec.resourceClaims[*]", oneKeyBesides("name")),
	on(pods, "**.{seccompProfile,appArmorProfile}", onlyWith("localhostProfile", "type", "", "Localhost")),
	on(apps, "spec.template.spec.restartPolicy", among("Always")),
	on("Job CronJob", "**.template.spec", required("restartPolicy")),
	on("Job CronJob", "**.template.spec.restartPolicy", among("OnFailure", "Never")),
	on("CronJob", "spec", required("schedule")),
	on("CronJob", "spec.schedule", text(validSchedule)),
	on("Deployment StatefulSet", "spec.{strategy,updateStrategy}", onlyWith("rollingUpdate", "type", "RollingUpdate", "RollingUpdate")),
	on("Deployment", "spec.strategy.rollingUpdate", notBoth("maxSurge", 0, "maxUnavailable", 0)),
	on("PersistentVolumeClaim", "spec", required("accessModes", "resources")),
	on("PodDisruptionBudget", "spec", oneOf("minAvailable", "maxUnavailable")),
	on("HorizontalPodAutoscaler", "spec.minReplicas", atMost("maxReplicas", func(at place) any {
		return field.Get[any](at.up(1), "maxReplicas")
	})),

	on("Service", "spec.selector.*", label),
	on("Service", "spec.type", among("ClusterIP", "NodePort", "LoadBalancer", "ExternalName")),
	on("Service", "spec", fitsServiceType),
	on("Service", "spec", onlyWith("loadBalancerSourceRanges", "type", "ClusterIP", "LoadBalancer")),
	on("Service", "spec", distinctPorts),
	on("Service", "spec.ports[*].name", text(content.IsDNS1123Label)),
	on("Service", "spec.ports[*].port", port),
	on("Service", "spec.ports[*].targetPort", text(validation.IsValidPortName)),
	on("Ingress", "**.{backend,defaultBackend}", oneOf("service", "resource")),
	on("Ingress", "**.service.port", oneOf("name", "number")),
	on("Ingress", "spec.rules[*].host", text(func(host string) []string { return content.IsDNS1123Subdomain(strings.TrimPrefix(host, "*.")) })),
	on("Ingress", "**.paths[*]", required("pathType")),

	on("ConfigMap Secret", "{data,binaryData,stringData}.*", dataKey),
	on("ConfigMap Secret", "{data,binaryData,stringData}", dataFits),
	on("Secret", "type", hasKeysOfType),
	on("APIService", "spec", oneOf("caBundle", "insecureSkipTLSVerify")),
	on(webhooks+" "+crd, "webhooks[*].clientConfig spec.conversion.webhook.clientConfig", oneOf("url", "service")),
	on(crd, "spec.conversion", onlyWith("webhook", "strategy", "", "Webhook")),
}

// Violation is a place at which an object breaks a rule.
type Violation struct {
	Path field.Path
	// Detail follows the path, as in "would have both value and valueFrom". It quotes no value that can be a secret.
	Detail string
}

func (v Violation) String() string { return v.Path.String() + " " + v.Detail }

// IsExclusion reports whether two things are set of which only one may be.
func (v Violation) IsExclusion() bool { return strings.HasSuffix(v.Detail, excludeEachOther) }

// Validate returns the rules that an object breaks. kind is empty for a custom resource, of which only the metadata is
// checked. serverVersion is called only where the answer depends on it.
//
// What the live object, which can be nil, breaks in the same way is left out: this server has shown that it takes that.
func Validate(kind string, object, live map[string]any, serverVersion func() string) []Violation {
	applying := slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return len(r.kinds) > 0 && !slices.Contains(r.kinds, kind) })

	var violations []Violation
	field.Path{}.Walk(object, func(path field.Path, value any) {
		for _, r := range applying {
			if !r.paths.Match(path) {
				continue
			}
			if detail := r.check(place{kind, object, path, value, serverVersion}); detail != "" {
				violations = append(violations, Violation{Path: append(withItemNames(path, object), r.blamed...), Detail: detail})
			}
		}
	})
	if len(violations) > 0 && live != nil {
		for _, stored := range Validate(kind, live, nil, serverVersion) {
			violations = slices.DeleteFunc(violations, func(v Violation) bool { return v.String() == stored.String() })
		}
	}
	return violations
}

// withItemNames returns a printable copy of a path from Walk: each list item goes by its name, or else by its index.
func withItemNames(path field.Path, object map[string]any) field.Path {
	path = slices.Clone(path)
	for i := range path {
		item, _ := path[:i+1].Lookup(object)
		path[i].Selector = nil
		if name := field.Get[string](item, "name"); path[i].IsItem && name != "" {
			path[i].Selector = []field.Term{{Key: "name", Value: name}}
		}
	}
	return path
}
