package server

import (
	"context"
	"regexp"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
)

// UnknownFields returns the paths of an object's fields that the schema does not have.
func (s *Schema) UnknownFields(object map[string]any) []string {
	options := structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	return pruning.PruneWithOptions(runtime.DeepCopyJSON(object), s.structural, isResourceRoot, options)
}

// Check returns why the server would refuse to store an object in place of old, which is nil for a new object.
// isServerSide says that the object comes from server-side apply. The problems are sorted.
//
// A field that was invalid already and does not change is accepted, which Kubernetes calls ratcheting. The steps follow
// https://github.com/kubernetes/apiextensions-apiserver/blob/v0.37.1/pkg/registry/customresource/strategy.go#L274
func (s *Schema) Check(ctx context.Context, object, old map[string]any, isServerSide bool) []Problem {
	object = s.pruneAndDefault(object, isServerSide)

	var errs field.ErrorList
	var celOptions []cel.Option
	// For a new object, CEL needs a nil interface and not a nil map.
	var celOld any
	if old == nil {
		errs = validation.ValidateCustomResource(nil, object, s.validator)
	} else {
		old = s.pruneAndDefault(old, false)
		correlated := common.NewCorrelatedObject(object, old, &model.Structural{Structural: s.structural})
		errs = validation.ValidateCustomResourceUpdate(nil, object, old, s.validator, validation.WithRatcheting(correlated))
		celOptions = append(celOptions, cel.WithRatcheting(correlated))
		celOld = old
	}

	errs = append(errs, objectmeta.Validate(ctx, nil, object, s.structural, false)...)

	hadDuplicateItems := len(listtype.ValidateListSetsAndMaps(nil, s.structural, old)) > 0
	if !hadDuplicateItems {
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.structural, object)...)
	}

	// CEL rules are written for an object that fits the schema.
	if len(errs) == 0 {
		const budget = celconfig.RuntimeCELCostBudget
		errs, _ = s.celValidator().Validate(ctx, nil, s.structural, object, celOld, budget, celOptions...)
	}
	return toProblems(errs)
}

// pruneAndDefault returns a copy of an object as the server holds it when it validates: without unknown fields, and
// with its defaults. An object from server-side apply does not pass the decoder that drops nulls, so a key that a
// template leaves empty is an error only there.
func (s *Schema) pruneAndDefault(object map[string]any, isServerSide bool) map[string]any {
	object = runtime.DeepCopyJSON(object)
	pruning.Prune(object, s.structural, isResourceRoot)
	if !isServerSide {
		defaulting.PruneNonNullableNullsWithoutDefaults(object, s.structural)
	}
	defaulting.Default(object, s.structural)
	return object
}

// toProblems converts the library's errors, and returns them sorted and without repeats.
func toProblems(errs field.ErrorList) []Problem {
	var problems []Problem
	for _, err := range errs {
		problems = append(problems, toProblem(err))
	}

	slices.SortFunc(problems, func(a, b Problem) int { return strings.Compare(a.Field+a.Detail, b.Field+b.Detail) })
	return slices.Compact(problems)
}

var (
	// repeatedField matches the start of a message that names the field again, as in "spec.size in body should be...".
	repeatedField = regexp.MustCompile(`^.* in body `)
	// wrongType and failedRule match the messages that can quote a value.
	wrongType  = regexp.MustCompile(`(?s)(must be of type \S+): .*`)
	failedRule = regexp.MustCompile(`(?s)^.* evaluating rule: `)
)

// toProblem converts one error of the library's, and leaves out the value that it is about, which can be a secret.
func toProblem(err *field.Error) Problem {
	detail := repeatedField.ReplaceAllString(err.Detail, "")
	detail = wrongType.ReplaceAllString(detail, "$1")
	detail = failedRule.ReplaceAllString(detail, "a rule cannot be evaluated: ")

	// Other types, such as "required value", say something that the detail does not.
	if err.Type != field.ErrorTypeInvalid && err.Type != field.ErrorTypeTypeInvalid {
		detail = strings.TrimSuffix(strings.ToLower(err.Type.String())+": "+detail, ": ")
	}

	// The library prints the path of the whole object as "<nil>".
	return Problem{Field: strings.TrimPrefix(err.Field, "<nil>"), Detail: detail}
}
