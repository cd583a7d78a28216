package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// choice is a map in which some fields exclude each other.
type choice struct {
	kinds []string
	at    field.Patterns
	// clash returns two things that are set and cannot both be, or fewer if all is well.
	clash func(fields map[string]any) []string
}

var withPods = []string{"Pod", "PodTemplate", "ReplicationController", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"}

// choices holds the alternatives that a merge can leave side by side: it adds the chart's new one, and keeps a default
// or another writer's.
var choices = []choice{
	{withPods, field.MustParse("**.env[*]"), oneOf("value", "valueFrom")},
	{withPods, field.MustParse("**.env[*].valueFrom", "**.projected.sources[*]", "**.lifecycle.{postStart,preStop}"), oneBesides()},
	{withPods, field.MustParse("**.envFrom[*]"), oneOf("configMapRef", "secretRef")},
	{withPods, field.MustParse("**.{livenessProbe,readinessProbe,startupProbe}"), oneOf("exec", "httpGet", "tcpSocket", "grpc")},
	{withPods, field.MustParse("**.volumes[*]", "**.spec.resourceClaims[*]"), oneBesides("name")},
	{withPods, field.MustParse("**.volumeMounts[*]"), oneOf("subPath", "subPathExpr")},
	{withPods, field.MustParse("**.{seccompProfile,appArmorProfile}"), onlyWith("localhostProfile", "type", "Localhost")},
	{[]string{"Deployment"}, field.MustParse("spec.strategy"), onlyWith("rollingUpdate", "type", "RollingUpdate")},
	{[]string{"StatefulSet"}, field.MustParse("spec.updateStrategy"), onlyWith("rollingUpdate", "type", "RollingUpdate")},
	{[]string{"PodDisruptionBudget"}, field.MustParse("spec"), oneOf("minAvailable", "maxUnavailable")},
	{[]string{"Ingress"}, field.MustParse("**.{backend,defaultBackend}"), oneOf("service", "resource")},
	{[]string{"Ingress"}, field.MustParse("**.service.port"), oneOf("name", "number")},
	{[]string{"Service"}, field.MustParse("spec"), headlessAndExposed},
	{[]string{"Service"}, field.MustParse("spec"), portsOfOneName},
	{[]string{"APIService"}, field.MustParse("spec"), oneOf("caBundle", "insecureSkipTLSVerify")},
	{[]string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}, field.MustParse("webhooks[*].clientConfig"), oneOf("url", "service")},
	{[]string{"CustomResourceDefinition"}, field.MustParse("spec.conversion"), onlyWith("webhook", "strategy", "Webhook")},
	{[]string{"CustomResourceDefinition"}, field.MustParse("spec.conversion.webhook.clientConfig"), oneOf("url", "service")},
}

// Clash is two alternatives that are set in the map at Path.
type Clash struct {
	Path   field.Path
	Detail string
}

// Alternatives returns the places at which a built-in object has fields that exclude each other.
func Alternatives(kind string, object map[string]any) (clashes []Clash) {
	for _, c := range choices {
		if !slices.Contains(c.kinds, kind) {
			continue
		}
		field.Path{}.Walk(object, func(path field.Path, value any) {
			fields, isMap := value.(map[string]any)
			if !isMap || !c.at.Match(path) {
				return
			}
			if set := c.clash(fields); len(set) > 1 {
				clashes = append(clashes, Clash{Path: named(path, object), Detail: "would have both " + strings.Join(set[:2], " and ")})
			}
		})
	}
	return clashes
}

// named returns a copy of a walk's path in which each item goes by its name, or else by its place.
func named(path field.Path, object map[string]any) field.Path {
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

func isSet(value any) bool { return value != nil && value != "" && value != false }

// oneOf allows one of the keys.
func oneOf(keys ...string) func(map[string]any) []string {
	return func(fields map[string]any) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !isSet(fields[key]) })
	}
}

// oneBesides allows one key, and any of those that are given.
func oneBesides(common ...string) func(map[string]any) []string {
	return func(fields map[string]any) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool {
			return !isSet(fields[key]) || slices.Contains(common, key)
		})
	}
}

// onlyWith allows a key only where another is unset or has one value.
func onlyWith(key, selector, wanted string) func(map[string]any) []string {
	return func(fields map[string]any) []string {
		if !isSet(fields[key]) || !isSet(fields[selector]) || fields[selector] == wanted {
			return nil
		}
		return []string{key, fmt.Sprintf("%s: %v", selector, fields[selector])}
	}
}

func headlessAndExposed(spec map[string]any) []string {
	kind := field.Get[string](spec, "type")
	if spec["clusterIP"] != "None" || (kind != "NodePort" && kind != "LoadBalancer") {
		return nil
	}
	return []string{"clusterIP: None", "type: " + kind}
}

// portsOfOneName finds two ports of one name. They are merged by number, so a port that was renumbered by hand stays
// beside the chart's.
func portsOfOneName(spec map[string]any) []string {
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
