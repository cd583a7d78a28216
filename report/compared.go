package report

// Origin is the part of a chart that an object comes from. It is empty for the manifest.
type Origin string

// The origins besides the manifest. Their objects do not carry Helm's markers.
const (
	OriginCRDs Origin = "crds"
	OriginHook Origin = "hook"
)

// OriginDesired is that of a skipped part of the desired state. No object has it.
const OriginDesired Origin = "desired"

// Coverage says how much of a release was compared.
type Coverage struct {
	// These count the objects of each origin that exist and were compared.
	Manifest int `json:"manifest"`
	CRDs     int `json:"crds"`
	Hooks    int `json:"hooks"`
	// Desired says that the release was compared with an entry of the desired state.
	Desired bool `json:"desired,omitempty"`

	Skipped []Skipped `json:"skipped"`
}

// Skipped is a part of a release that could not be compared, or not in full. It leaves the scan complete.
type Skipped struct {
	Origin Origin `json:"origin,omitempty"`
	// What names the part for people. Resource is set where it is one object.
	What     string    `json:"what"`
	Resource *Resource `json:"resource,omitempty"`
	// Fields holds the fields that were left out, for OriginDesired.
	Fields []string `json:"fields,omitempty"`
	Reason string   `json:"reason"`
	// InPart says that Resource was found, and checked for the edits of people and controllers.
	InPart bool `json:"inPart,omitempty"`
	// HidesAll says that nothing of the origin was compared; without one, that no attached object was sought.
	HidesAll bool `json:"hidesAll,omitempty"`
}

// includes reports whether a finding on an object outside the manifest would have been made again.
func (c *Coverage) includes(f *Finding) bool {
	if c == nil {
		return false
	}
	object := *f.Resource
	showsInPart := f.Type == TypeMissing || f.Cause == CauseManual || f.Cause == CauseController
	for _, s := range c.Skipped {
		isSameObject := s.Resource != nil && compareResources(*s.Resource, object) == 0 && (!s.InPart || !showsInPart)
		isSameFile := s.Resource == nil && s.What == object.Template
		if s.Origin == object.Origin && (s.HidesAll || isSameObject || isSameFile) {
			return false
		}
	}
	return true
}
