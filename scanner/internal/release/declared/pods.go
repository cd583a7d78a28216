package declared

import (
	"bytes"

	"github.com/go-json-experiment/json"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// labelled is an object or a pod template, as far as its labels go.
type labelled struct {
	Metadata struct {
		Labels map[string]string `json:"labels"`
	} `json:"metadata"`
}

// templated is a workload, as far as its pods' labels go.
type templated struct {
	Spec struct {
		Template labelled `json:"template"`
	} `json:"spec"`
}

// PodLabels returns the labels of the pods that an object is or makes, or nil.
func (o Object) PodLabels() map[string]string {
	if !bytes.Contains(o.JSON, []byte(`"containers"`)) {
		return nil
	}

	// The errors are dropped: an object of another shape has no pods that a selector could match.
	switch o.Kind.Kind {
	case "Pod":
		var pod labelled
		_ = json.Unmarshal(o.JSON, &pod, object.Lenient...)
		return pod.Metadata.Labels
	case "CronJob":
		var cronJob struct {
			Spec struct {
				JobTemplate templated `json:"jobTemplate"`
			} `json:"spec"`
		}
		_ = json.Unmarshal(o.JSON, &cronJob, object.Lenient...)
		return cronJob.Spec.JobTemplate.Spec.Template.Metadata.Labels
	default:
		var workload templated
		_ = json.Unmarshal(o.JSON, &workload, object.Lenient...)
		return workload.Spec.Template.Metadata.Labels
	}
}
