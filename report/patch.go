package report

import "encoding/json"

// Patch is a JSON Patch that puts one object's drifted fields back to the manifest's values.
type Patch struct {
	Cluster  string     `json:"cluster"`
	Release  ReleaseRef `json:"release"`
	Resource Resource   `json:"resource"`
	// Patch is what `kubectl patch --type json` takes. It is empty when nothing can be restored.
	Patch []Operation `json:"patch"`
	// Unrestored lists the drifted fields that Patch leaves as they are.
	Unrestored []Unrestored `json:"unrestored"`
}

// Operation is one step of an RFC 6902 patch.
type Operation struct {
	Op    Op              `json:"op"`
	From  string          `json:"from,omitempty"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// Unrestored says why a patch leaves a field alone.
type Unrestored struct {
	Field    string   `json:"field"`
	Obstacle Obstacle `json:"obstacle"`
	Reason   string   `json:"reason"`
}

// Obstacle is the stable word for what keeps a field out of a patch.
type Obstacle string

// The obstacles: the declared value is masked, it is too large for a report, or the server lets nobody change the field.
// A field that stands in for a masked one is ObstacleMasked too.
const (
	ObstacleMasked    Obstacle = "masked"
	ObstacleTooLarge  Obstacle = "too-large"
	ObstacleImmutable Obstacle = "immutable"
)
