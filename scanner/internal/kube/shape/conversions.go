package shape

import (
	"encoding/base64"
	"reflect"

	corev1 "k8s.io/api/core/v1"
)

// conversions holds, by struct, what the server rewrites on receipt. Normalising does the same to both sides. See
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/conversion.go, and defaults.go beside it.
var conversions = map[reflect.Type]func(fields map[string]any){
	reflect.TypeFor[corev1.Secret]():      mergeStringData,
	reflect.TypeFor[corev1.PodSpec]():     mergeServiceAccount,
	reflect.TypeFor[corev1.ServiceSpec](): dropUnusedAffinityConfig,
}

// mergeStringData moves a Secret's stringData into its data, where it overwrites a key of the same name.
func mergeStringData(secret map[string]any) {
	plain, _ := secret["stringData"].(map[string]any)
	delete(secret, "stringData")

	data, ok := secret["data"].(map[string]any)
	if !ok {
		data = map[string]any{}
		secret["data"] = data
	}
	for key, value := range plain {
		if text, ok := value.(string); ok {
			value = base64.StdEncoding.EncodeToString([]byte(text))
		}
		data[key] = value
	}
}

// mergeServiceAccount removes a pod's serviceAccount, the old name of serviceAccountName. Its value counts only where the
// new name is unset.
func mergeServiceAccount(spec map[string]any) {
	if name, _ := spec["serviceAccountName"].(string); name == "" {
		spec["serviceAccountName"] = spec["serviceAccount"]
	}
	delete(spec, "serviceAccount")
}

// dropUnusedAffinityConfig removes the sessionAffinityConfig of a Service that has no session affinity.
func dropUnusedAffinityConfig(spec map[string]any) {
	affinity, _ := spec["sessionAffinity"].(string)
	if affinity == "" || affinity == "None" {
		delete(spec, "sessionAffinityConfig")
	}
}
