package shape

import (
	"encoding/json"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The fields that are never compared: an object's type and status, and the metadata that the server keeps.
var (
	uncomparedOfObject   = []string{"apiVersion", "kind", "status"}
	uncomparedOfMetadata = []string{
		"uid", "resourceVersion", "generation", "selfLink", "creationTimestamp",
		"deletionTimestamp", "deletionGracePeriodSeconds", "managedFields",
	}
)

// meaningfulWhenEmpty names the optional structs whose presence alone has an effect. An empty selector, for one, selects
// everything, and an absent one nothing.
var meaningfulWhenEmpty = map[string]bool{"LabelSelector": true, "JSONSchemaProps": true, "SleepAction": true}

// reflector builds shapes from Go types. It remembers those of structs, some of which hold themselves.
type reflector map[reflect.Type]*Shape

// shapeOf returns the shape of a field of the given type. A pointer has another shape than its element: only a pointer
// can tell zero from absent.
func (r reflector) shapeOf(fieldType reflect.Type) *Shape {
	if known := r[fieldType]; known != nil {
		return known
	}

	t := fieldType
	isPointer := t.Kind() == reflect.Pointer
	if isPointer {
		t = t.Elem()
	}

	s := &Shape{isBuiltin: true, zeroIsAbsent: !isPointer}
	switch {
	// The types that decode themselves.
	case t == reflect.TypeFor[resource.Quantity]():
		s.valueType = typeQuantity
	case t == reflect.TypeFor[metav1.Time](), t == reflect.TypeFor[metav1.MicroTime]():
		s.valueType = typeTime
	case t == reflect.TypeFor[intstr.IntOrString]():
		s.valueType = typeScalar
	case t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray](),
		t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():
		return r.shapeOf(reflect.TypeFor[*apiextensionsv1.JSONSchemaProps]())
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		// Any other, such as RawExtension, can hold anything.
		return &Shape{}

	case t.Kind() == reflect.Float64:
		s.valueType = typeFloat
	case t.Kind() == reflect.String:
		s.valueType = typeString
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		s.valueType = typeBytes
	case t.Kind() == reflect.Slice:
		s.valueType = typeList
		s.elem = r.shapeOf(t.Elem())
		s.order = Unordered
	case t.Kind() == reflect.Map:
		s.valueType = typeMap
		s.elem = r.shapeOf(t.Elem())
		// See SetDefaults_ResourceList in https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/defaults.go
		if t == reflect.TypeFor[corev1.ResourceList]() {
			s.elem.roundsToMilli = true
		}
	case t.Kind() == reflect.Struct:
		r[fieldType] = s
		s.valueType = typeStruct
		s.dropsUnknown = true
		s.convert = conversions[t]
		s.keepsEmpty = isPointer && (t.NumField() == 0 || meaningfulWhenEmpty[t.Name()])
		s.fields = map[string]*Shape{}
		r.addFields(s, t)
	default:
		s.valueType = typeScalar
	}
	return s
}

// addFields adds the fields of a struct to its shape under their JSON names, with those of the structs that it inlines.
func (r reflector) addFields(s *Shape, t reflect.Type) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "":
			r.addFields(s, f.Type)
		case name != "" && name != "-":
			child := r.shapeOf(f.Type)
			if child.valueType == typeList {
				describeList(child, name, f)
			}
			if child.valueType == typeScalar || child.valueType == typeString {
				child.storesZero = child.zeroIsAbsent && !strings.Contains(options, "omit")
			}
			s.fields[name] = child
		}
	}

	if _, isObject := t.FieldByName("TypeMeta"); isObject {
		s.neverCompare(uncomparedOfObject)
	}
	if t == reflect.TypeFor[metav1.ObjectMeta]() {
		s.neverCompare(uncomparedOfMetadata)
	}
}

// neverCompare marks fields of a struct that is being built, so that normalising removes them.
func (s *Shape) neverCompare(names []string) {
	for _, name := range names {
		s.fields[name] = &Shape{valueType: typeNeverCompared}
	}
}
