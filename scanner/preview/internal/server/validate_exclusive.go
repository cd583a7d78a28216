package server

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/field"
)

// exclusion describes maps of built-in kinds in which some fields exclude each other.
type exclusion struct {
	kinds []string
	paths field.Patterns
	check exclusionCheck
}

// exclusionCheck returns the things that are set in a map and of which only one may be. Fewer than two are valid.
type exclusionCheck func(fields map[string]any) []string

var (
	podKinds = []string{
		"Pod", "PodTemplate", "ReplicationController",
		"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob",
	}
	webhookKinds = []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}
	crdKinds     = []string{"CustomResourceDefinition"}
)

// exclusions holds the fields that a merge can leave side by side: it adds the chart's new one, and keeps a default or
// one that someone else wrote.
var exclusions = []exclusion{
	{podKinds, field.MustParse("**.env[*]"), oneOf("value", "valueFrom")},
	{
		podKinds,
		field.MustParse("**.env[*].valueFrom", "**.projected.sources[*]", "**.lifecycle.{postStart,preStop}"),
		oneKeyBesides(),
	},
	{podKinds, field.MustParse("**.envFrom[*]"), oneOf("configMapRef", "secretRef")},
	{
		podKinds,
		field.MustParse("**.{livenessProbe,readinessProbe,startupProbe}"),
		oneOf("exec", "httpGet", "tcpSocket", "grpc"),
	},
	{podKinds, field.MustParse("**.volumes[*]", "**.spec.resourceClaims[*]"), oneKeyBesides("name")},
	{podKinds, field.MustParse("**.volumeMounts[*]"), oneOf("subPath", "subPathExpr")},
	{podKinds, field.MustParse("**.{seccompProfile,appArmorProfile}"), onlyWith("localhostProfile", "type", "Localhost")},

	{[]string{"Deployment"}, field.MustParse("spec.strategy"), onlyWith("rollingUpdate", "type", "RollingUpdate")},
	{[]string{"StatefulSet"}, field.MustParse("spec.updateStrategy"), onlyWith("rollingUpdate", "type", "RollingUpdate")},
	{[]string{"PodDisruptionBudget"}, field.MustParse("spec"), oneOf("minAvailable", "maxUnavailable")},

	{[]string{"Ingress"}, field.MustParse("**.{backend,defaultBackend}"), oneOf("service", "resource")},
	{[]string{"Ingress"}, field.MustParse("**.service.port"), oneOf("name", "number")},
	{[]string{"Service"}, field.MustParse("spec"), headlessAndExposed},
	{[]string{"Service"}, field.MustParse("spec"), portsWithOneName},

	{[]string{"APIService"}, field.MustParse("spec"), oneOf("caBundle", "insecureSkipTLSVerify")},
	{webhookKinds, field.MustParse("webhooks[*].clientConfig"), oneOf("url", "service")},
	{crdKinds, field.MustParse("spec.conversion"), onlyWith("webhook", "strategy", "Webhook")},
	{crdKinds, field.MustParse("spec.conversion.webhook.clientConfig"), oneOf("url", "service")},
}

// Violation is a map in which two fields are set that exclude each other.
type Violation struct {
	Path field.Path
	// Detail names the two, in words that follow the path: "would have both value and valueFrom".
	Detail string
}

// CheckExclusiveFields returns the places at which a built-in object has fields that exclude each other.
func CheckExclusiveFields(kind string, object map[string]any) []Violation {
	var violations []Violation
	for _, rule := range exclusions {
		if !slices.Contains(rule.kinds, kind) {
			continue
		}

		field.Path{}.Walk(object, func(path field.Path, value any) {
			fields, isMap := value.(map[string]any)
			if !isMap || !rule.paths.Match(path) {
				return
			}
			if set := rule.check(fields); len(set) > 1 {
				detail := "would have both " + strings.Join(set[:2], " and ")
				violations = append(violations, Violation{Path: withItemNames(path, object), Detail: detail})
			}
		})
	}
	return violations
}

// withItemNames returns a printable copy of a path from Walk: each list item goes by its name, or else by its index.
func withItemNames(path field.Path, object map[string]any) field.Path {
	path = slices.Clone(path)
	for i := range path {
		item, _ := path[:i+1].Lookup(object)
		name := field.Get[string](item, "name")

		path[i].Selector = nil
		if path[i].IsItem && name != "" {
			path[i].Selector = []field.Term{{Key: "name", Value: name}}
		}
	}
	return path
}

// isSet reports whether a value is present, and neither empty nor false.
func isSet(value any) bool {
	return value != nil && value != "" && value != false
}

// oneOf returns a check that allows one of the keys.
func oneOf(keys ...string) exclusionCheck {
	return func(fields map[string]any) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !isSet(fields[key]) })
	}
}

// oneKeyBesides returns a check that allows the common keys, and one other key of any name.
func oneKeyBesides(common ...string) exclusionCheck {
	return func(fields map[string]any) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool {
			return !isSet(fields[key]) || slices.Contains(common, key)
		})
	}
}

// onlyWith returns a check that allows key only where the discriminator is unset or has the wanted value.
func onlyWith(key, discriminator, wanted string) exclusionCheck {
	return func(fields map[string]any) []string {
		actual := fields[discriminator]
		if !isSet(fields[key]) || !isSet(actual) || actual == wanted {
			return nil
		}
		return []string{key, fmt.Sprintf("%s: %v", discriminator, actual)}
	}
}

// headlessAndExposed is the check for a headless Service whose type needs a cluster IP.
func headlessAndExposed(spec map[string]any) []string {
	serviceType := corev1.ServiceType(field.Get[string](spec, "type"))
	isExposed := serviceType == corev1.ServiceTypeNodePort || serviceType == corev1.ServiceTypeLoadBalancer
	if !isExposed || spec["clusterIP"] != corev1.ClusterIPNone {
		return nil
	}
	return []string{"clusterIP: None", "type: " + string(serviceType)}
}

// portsWithOneName is the check for two ports of a Service that share a name. Ports are merged by number, so one that
// was renumbered by hand stays beside the chart's.
func portsWithOneName(spec map[string]any) []string {
	seen := map[string]string{}
	for _, port := range field.Get[[]any](spec, "ports") {
		name := field.Get[string](port, "name")
		described := fmt.Sprintf("port %d named %q", field.Get[int64](port, "port"), name)
		if first, isTaken := seen[name]; isTaken {
			return []string{first, described}
		}
		seen[name] = described
	}
	return nil
}
