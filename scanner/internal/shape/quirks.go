package shape

import (
	"encoding/base64"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// This file holds what the Go types do not say about themselves.

// meaningfulWhenEmpty names the optional structs whose presence alone has an effect: an empty selector selects
// everything, and an absent one nothing.
var meaningfulWhenEmpty = map[string]bool{"LabelSelector": true, "JSONSchemaProps": true, "SleepAction": true}

// listKeys gives the keys of lists, by the name of the item's type, where the patch merge key is absent or not enough.
var listKeys = map[string][]string{
	"ContainerPort":            {"containerPort", "protocol"},
	"ServicePort":              {"port", "protocol"},
	"TopologySpreadConstraint": {"topologyKey", "whenUnsatisfiable"},
	"LabelSelectorRequirement": {"key"},
	"NodeSelectorRequirement":  {"key"},
	"Toleration":               {"key"},
	"Subject":                  {"kind", "namespace", "name"},
	"IngressRule":              {"host"},
	"HTTPIngressPath":          {"path"},
	"KeyToPath":                {"path"},
	"DownwardAPIVolumeFile":    {"path"},
	"LimitRangeItem":           {"type"},
	"PersistentVolumeClaim":    {"metadata.name"},
}

// orderedLists names the lists whose order changes behaviour.
var orderedLists = []string{
	"command", "args", "initContainers", "envFrom", "nameservers", "searches", "ipFamilies", "clusterIPs", "mutations",
	"variables", "admissionReviewVersions", "conversionReviewVersions", "firstAvailable", "additionalPrinterColumns",
}

// orderedItems does the same by the name of the item's type, where the field's name is shared.
var orderedItems = []string{"MutatingWebhook", "PodFailurePolicyRule", "SuccessPolicyRule", "ContainerRestartRule"}

// ruleItems names the types of the rules that stand for every combination of their lists' values.
var ruleItems = []string{"PolicyRule", "RuleWithOperations", "NamedRuleWithOperations"}

func describeList(s *Shape, name string, f reflect.StructField) {
	item := f.Type.Elem()
	switch mergeKey := f.Tag.Get("patchMergeKey"); {
	case listKeys[item.Name()] != nil:
		s.keys = listKeys[item.Name()]
	case mergeKey != "":
		s.keys = []string{mergeKey}
	case s.elem.fields["name"] != nil:
		s.keys = []string{"name"}
	}
	switch {
	case item == reflect.TypeFor[corev1.EnvVar]():
		s.order = OrderedByReference
	case item.Name() == "IngressRule", item.Name() == "HTTPIngressPath":
		s.order = OrderedByController
	case slices.Contains(ruleItems, item.Name()):
		s.holdsRules = true
	case slices.Contains(orderedLists, name), slices.Contains(orderedItems, item.Name()):
		s.order = Ordered
	}
}

// folds merge the fields that are two ways to say one thing.
var folds = map[reflect.Type]func(map[string]any){
	reflect.TypeFor[corev1.Secret]():      foldStringData,
	reflect.TypeFor[corev1.PodSpec]():     foldServiceAccount,
	reflect.TypeFor[corev1.ServiceSpec](): foldSessionAffinity,
}

func foldStringData(secret map[string]any) {
	plain, _ := secret["stringData"].(map[string]any)
	delete(secret, "stringData")
	data, ok := secret["data"].(map[string]any)
	if !ok {
		data = map[string]any{}
		secret["data"] = data
	}
	for key, value := range plain {
		if content, ok := value.(string); ok {
			value = base64.StdEncoding.EncodeToString([]byte(content))
		}
		data[key] = value
	}
}

func foldServiceAccount(spec map[string]any) {
	if name, _ := spec["serviceAccountName"].(string); name == "" {
		spec["serviceAccountName"] = spec["serviceAccount"]
	}
	delete(spec, "serviceAccount")
}

// foldSessionAffinity drops settings that have no effect, as the server does.
func foldSessionAffinity(spec map[string]any) {
	if affinity, _ := spec["sessionAffinity"].(string); affinity == "" || affinity == "None" {
		delete(spec, "sessionAffinityConfig")
	}
}
