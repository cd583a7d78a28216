package validate

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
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

// Unknown returns the fields of an object for which the definition has no place.
func (d *Definition) Unknown(object map[string]any) []string {
	return pruning.PruneWithOptions(runtime.DeepCopyJSON(object), d.structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
}

// Check returns why the server would refuse to store an object in place of old, which is nil for a new one. As on a
// server, what was invalid already may stay so. isApplied says that the object comes from server-side apply.
func (d *Definition) Check(ctx context.Context, object, old map[string]any, isApplied bool) (problems []Problem) {
	object = d.decoded(object, isApplied)
	var errs field.ErrorList
	var celOptions []cel.Option
	var oldValue any
	if old == nil {
		errs = validation.ValidateCustomResource(nil, object, d.validator)
	} else {
		old = d.decoded(old, false)
		oldValue = old
		pair := common.NewCorrelatedObject(object, old, &model.Structural{Structural: d.structural})
		errs = validation.ValidateCustomResourceUpdate(nil, object, old, d.validator, validation.WithRatcheting(pair))
		celOptions = append(celOptions, cel.WithRatcheting(pair))
	}

	errs = append(errs, objectmeta.Validate(ctx, nil, object, d.structural, false)...)
	if len(listtype.ValidateListSetsAndMaps(nil, d.structural, old)) == 0 {
		errs = append(errs, listtype.ValidateListSetsAndMaps(nil, d.structural, object)...)
	}
	// A rule is written for an object that meets the schema.
	if len(errs) == 0 {
		errs, _ = d.rules().Validate(ctx, nil, d.structural, object, oldValue, celconfig.RuntimeCELCostBudget, celOptions...)
	}

	for _, err := range errs {
		problems = append(problems, problem(err))
	}
	slices.SortFunc(problems, func(a, b Problem) int { return strings.Compare(a.Field+a.Detail, b.Field+b.Detail) })
	return slices.Compact(problems)
}

// decoded returns a copy of an object as the server holds it when it validates: pruned, and with its defaults. An applied
// object does not pass the decoder that drops nulls, so that an empty key in a template is an error there.
func (d *Definition) decoded(object map[string]any, isApplied bool) map[string]any {
	object = runtime.DeepCopyJSON(object)
	pruning.Prune(object, d.structural, true)
	if !isApplied {
		defaulting.PruneNonNullableNullsWithoutDefaults(object, d.structural)
	}
	defaulting.Default(object, d.structural)
	return object
}

var (
	// subject is how the library's messages repeat the field.
	subject = regexp.MustCompile(`^.* in body `)
	// wrongType and failedRule are the messages that can quote a value.
	wrongType  = regexp.MustCompile(`(?s)(must be of type \S+): .*`)
	failedRule = regexp.MustCompile(`(?s)^.* evaluating rule: `)
)

// problem returns an error of the library's without the value that it is about.
func problem(err *field.Error) Problem {
	detail := subject.ReplaceAllString(err.Detail, "")
	detail = wrongType.ReplaceAllString(detail, "$1")
	detail = failedRule.ReplaceAllString(detail, "a rule cannot be evaluated: ")
	if err.Type != field.ErrorTypeInvalid && err.Type != field.ErrorTypeTypeInvalid {
		detail = strings.TrimSuffix(strings.ToLower(err.Type.String())+": "+detail, ": ")
	}
	return Problem{Field: strings.TrimPrefix(err.Field, "<nil>"), Detail: detail}
}
