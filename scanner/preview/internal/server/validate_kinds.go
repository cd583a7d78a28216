package server

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/robfig/cron/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// This file has the checks that know Kubernetes' names and kinds. The server's own are no library, but what they call is:
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go

// notValid returns the first of the complaints of Kubernetes' validation, which quote no value, or "" if there are none.
func notValid(complaints []string) string {
	return unless(len(complaints) == 0, "is not valid: "+cmp.Or(complaints...))
}

// text returns a check for a text that is not empty.
func text(validate func(string) []string) check {
	return func(at place) string {
		value := field.Get[string](at.value)
		return unless(value == "", notValid(validate(value)))
	}
}

// as returns a value as a type of the API. What does not fit that type is left out, since CheckTypes reports it.
func as[T any](value any) (converted T) {
	_ = json.Unmarshal(object.JSON(value), &converted)
	return converted
}

// freelyNamed holds the kinds whose names need not be DNS subdomains.
var freelyNamed = strings.Fields(`Role ClusterRole RoleBinding ClusterRoleBinding PodDisruptionBudget APIService CSIDriver
	CertificateSigningRequest ClusterTrustBundle Event IPAddress LeaseCandidate`)

// validName checks the name in an object's metadata by the rule of its kind.
func validName(at place) string {
	const (
		maxGeneratedPrefix = 58
		maxCronJobName     = 52 // the controller appends 11 characters for each Job's name
	)
	prefix := field.Get[string](at.value, "generateName")
	name := cmp.Or(field.Get[string](at.value, "name"), prefix[:min(len(prefix), maxGeneratedPrefix)]+"xxxxx")
	spec := at.object["spec"]

	complaints := content.IsDNS1123Subdomain(name)
	switch {
	case slices.Contains(freelyNamed, at.kind):
		complaints = content.IsPathSegmentName(name)
	case at.kind == "Service" || at.kind == "Namespace" || at.kind == "StatefulSet":
		complaints = content.IsDNS1123Label(name)
		// Since Kubernetes 1.36, a Service's name can begin with a digit.
		if strict := validation.IsDNS1035Label(name); at.kind == "Service" && len(strict) > 0 {
			if running, err := version.ParseGeneric(at.serverVersion()); err == nil && running.LessThan(version.MajorMinor(1, 36)) {
				complaints = strict
			}
		}
	case at.kind == "CronJob" && len(name) > maxCronJobName:
		complaints = []string{validation.MaxLenError(maxCronJobName)}
	case at.kind == "Job":
		// The name becomes a label of the Job's pods, and with an index their host name.
		if !field.Get[bool](spec, "manualSelector") {
			complaints = append(complaints, content.IsLabelValue(name)...)
		}
		if count := field.Get[int64](spec, "completions"); count > 0 && field.Get[string](spec, "completionMode") == "Indexed" {
			complaints = append(complaints, content.IsDNS1123Label(fmt.Sprint(name, "-", count-1))...)
		}
	}
	return unless(len(complaints) == 0, "has a name that "+notValid(complaints))
}

func label(at place) string {
	return notValid(slices.Concat(content.IsLabelKey(at.path.Last().Key), content.IsLabelValue(field.Get[string](at.value))))
}

func validAnnotations(at place) string {
	annotations := as[map[string]string](at.value)
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if detail := notValid(content.IsLabelKey(strings.ToLower(key))); detail != "" {
			return fmt.Sprintf("has the key %q, which %s", key, detail)
		}
	}
	return unless(apivalidation.ValidateAnnotationsSize(annotations) == nil, "must hold at most 256 KiB")
}

func validSelector(at place) string {
	_, err := metav1.LabelSelectorAsSelector(new(as[metav1.LabelSelector](at.value)))
	return unless(err == nil, "has a label or an expression that is not valid")
}

// selectsOwnPods checks the spec of a workload.
func selectsOwnPods(at place) string {
	selector, err := metav1.LabelSelectorAsSelector(new(as[metav1.LabelSelector](field.Get[any](at.value, "selector"))))
	own := as[labels.Set](field.Get[any](at.value, "template", "metadata", "labels"))
	return unless(err != nil || !selector.Empty() && selector.Matches(own), "do not match the selector")
}

// port checks a port that is given by number or by name.
func port(at place) string {
	if number, isNumber := at.value.(int64); isNumber {
		return notValid(validation.IsValidPortNum(int(number)))
	}
	return text(validation.IsValidPortName)(at)
}

// validSchedule checks a CronJob's schedule with the server's parser.
func validSchedule(schedule string) []string {
	if strings.Contains(schedule, "TZ") {
		return []string{"a time zone belongs in timeZone"}
	}
	if _, err := cron.ParseStandard(schedule); err != nil {
		return []string{"cron cannot read it"}
	}
	return nil
}

// hasVolume checks that a mount names a volume of its pod, or a claim template of its StatefulSet.
func hasVolume(at place) string {
	const stepsFromPod = 4 // containers[*].volumeMounts[*]
	volumes := slices.Concat(field.Get[[]any](at.up(stepsFromPod), "volumes"), field.Get[[]any](at.object, "spec", "volumeClaimTemplates"))
	return unless(slices.ContainsFunc(volumes, func(volume any) bool {
		return cmp.Or(field.Get[string](volume, "name"), field.Get[string](volume, "metadata", "name")) == field.Get[string](at.value, "name")
	}), "names no volume of the pod")
}

// fitsServiceType checks what a Service's type asks of its other fields.
func fitsServiceType(at place) string {
	spec := as[corev1.ServiceSpec](at.value)
	kind := cmp.Or(spec.Type, corev1.ServiceTypeClusterIP)
	isInternal, isHeadless := kind == corev1.ServiceTypeClusterIP, spec.ClusterIP == corev1.ClusterIPNone
	switch {
	case isHeadless && (kind == corev1.ServiceTypeNodePort || kind == corev1.ServiceTypeLoadBalancer):
		return both("clusterIP: None", "type: "+string(kind))
	case isInternal && spec.ExternalTrafficPolicy != "" && len(spec.ExternalIPs) == 0:
		return both("externalTrafficPolicy", "type: ClusterIP")
	case isInternal && slices.ContainsFunc(spec.Ports, func(p corev1.ServicePort) bool { return p.NodePort != 0 }):
		return both("a nodePort", "type: ClusterIP")
	default:
		return unless(len(spec.Ports) > 0 || isHeadless || kind == corev1.ServiceTypeExternalName, "lacks ports")
	}
}

// distinctPorts checks a Service's ports against each other. They are merged by number, so one that was renumbered by
// hand stays beside the chart's.
func distinctPorts(at place) string {
	ports := as[corev1.ServiceSpec](at.value).Ports
	for i, p := range ports {
		for _, q := range ports[:i] {
			if p.Name == "" || q.Name == "" {
				return "has several ports, so each needs a name"
			}
			if p.Name == q.Name || p.Port == q.Port && cmp.Or(p.Protocol, "TCP") == cmp.Or(q.Protocol, "TCP") {
				return both(fmt.Sprintf("port %d named %q", q.Port, q.Name), fmt.Sprintf("port %d named %q", p.Port, p.Name))
			}
		}
	}
	return ""
}

func dataKey(at place) string { return notValid(validation.IsConfigMapKey(at.path.Last().Key)) }

var keysOfType = map[any][]string{"kubernetes.io/tls": {"tls.crt", "tls.key"}, "kubernetes.io/dockerconfigjson": {".dockerconfigjson"}}

// hasKeysOfType checks that a Secret has the keys that its type asks for, even if they are empty.
func hasKeysOfType(at place) string {
	for _, key := range keysOfType[at.value] {
		_, inData := field.Keys("data", key).Lookup(at.object)
		if _, inText := field.Keys("stringData", key).Lookup(at.object); !inData && !inText {
			return "asks for the key " + key
		}
	}
	return ""
}

// dataFits checks the size of a ConfigMap or Secret.
func dataFits(at place) string {
	sizes := map[string]int{}
	for _, section := range []string{"data", "binaryData", "stringData"} {
		for key, value := range field.Get[map[string]any](at.object, section) {
			sizes[key] = len(field.Get[string](value))
			if section == "binaryData" || section == "data" && at.kind == "Secret" {
				decoded, _ := base64.StdEncoding.DecodeString(field.Get[string](value)) // CheckTypes has decoded it
				sizes[key] = len(decoded)
			}
		}
	}

	total := 0
	for _, size := range sizes {
		total += size
	}
	return unless(total <= corev1.MaxSecretSize, "must hold at most 1 MiB")
}
