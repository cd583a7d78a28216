package shape

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
)

// rule says whether some fields of one kind can change. The table writes one as a sentence:
//
//	fixed("spec.loadBalancerClass").when(isLoadBalancer).unless(endsLoadBalancer)
type rule struct {
	fields field.Patterns
	// isMutable frees the fields from the rules after this one.
	isMutable bool
	// applies looks at the object before the update. It is nil for a rule that holds of every object.
	applies func(before map[string]any) bool
	// exception lets some updates through. It is nil where every one is refused.
	exception func(Update) Verdict
}

// fixed returns the rule that the fields, and all inside them, cannot change.
func fixed(patterns ...string) rule {
	return rule{fields: field.MustParse(patterns...)}
}

// mutable returns the rule that the fields can change, though a later rule fixes something around them.
func mutable(patterns ...string) rule {
	return rule{fields: field.MustParse(patterns...), isMutable: true}
}

// when limits a rule to the objects that meet a condition.
func (r rule) when(applies func(before map[string]any) bool) rule {
	r.applies = applies
	return r
}

// unless gives a rule an exception.
func (r rule) unless(exception func(Update) Verdict) rule {
	r.exception = exception
	return r
}

// restrictionOn returns the rule that fixes a field of an object. It returns false if the field is free to change.
func restrictionOn(kind schema.GroupKind, path field.Path, before map[string]any) (rule, bool) {
	for _, r := range table[kind] {
		if r.fields.Cover(path) && (r.applies == nil || r.applies(before)) {
			return r, !r.isMutable
		}
	}
	return rule{}, false
}
