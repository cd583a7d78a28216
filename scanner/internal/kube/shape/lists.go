package shape

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// This file holds what the Go types do not say about their lists: what identifies an item, and whether order matters.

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

// describeList sets the keys and the order of the list that a struct's field holds. name is the field's name in JSON.
func describeList(s *Shape, name string, f reflect.StructField) {
	item := f.Type.Elem()
	mergeKey := f.Tag.Get("patchMergeKey")

	switch {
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
		s.isRuleList = true
	case slices.Contains(orderedLists, name), slices.Contains(orderedItems, item.Name()):
		s.order = Ordered
	}
}
