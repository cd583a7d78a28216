// Package field names places inside a Kubernetes object, and matches them against the patterns that rules use.
//
// A [Path] is one place, as a list of typed steps. A report gives it in two forms:
//
//	spec.containers[name=web].image    Path.String, which identifies a list item by its keys
//	/spec/containers/1/image           Path.Pointer, which identifies it by its index
//
// [Path.Lookup], [Path.Walk] and [Get] read Kubernetes' untyped JSON. [Parse] and [ParsePointer] each turn one of the
// two forms back into a Path, and [Reread] both. No other package takes those texts apart.
//
// A [Pattern] is either form with wildcards, such as **.containers[*].image. [ParsePattern] reads one, and
// [Patterns.Match] and [Patterns.Cover] compare it with a Path.
//
// The package knows no schema: the caller says which keys identify a list's items. Patterns are not JSONPath.
package field
