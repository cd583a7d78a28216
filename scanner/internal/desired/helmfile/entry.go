package helmfile

import (
	"go.yaml.in/yaml/v3"

	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// entry is an item of a document's `releases`, while it is being read.
type entry struct {
	releaseSpec
	document *document
	index    int
	// arguments holds the flags that helmDefaults passes to Helm.
	arguments arguments
}

// readRelease reads the node of the entry at an index of a document's `releases`. The entry's own trouble goes into its Err. It returns
// an error only if not even the release's name and place can be told without helmfile.
func (r *reader) readRelease(d *document, index int, node *yaml.Node) (*Release, error) {
	e := &entry{document: d, index: index, arguments: argumentsOf(d.HelmDefaults)}
	decodeErr := decode(d.file, node, &e.releaseSpec)
	if decodeErr != nil {
		e.Name, e.Namespace, e.KubeContext = textAt(node, "name"), textAt(node, "namespace"), textAt(node, "kubeContext")
		decodeErr = cmp.Or(checkSetLists(d.file, node), decodeErr)
	}
	if err := e.refuseTemplatedIdentity(node); err != nil {
		return nil, err
	}

	// The document's namespace and context override the entry's. See ApplyOverrides in
	// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go
	given := e.arguments
	release := &Release{entry: e, Entry: &desired.Entry{
		Name:      cmp.Or(e.Name, "unnamed"),
		Namespace: cmp.Or(given.in(listArgs).value("--namespace"), d.Namespace, e.Namespace, given.value("--namespace")),
		Context:   cmp.Or(given.value("--kube-context"), d.KubeContext, e.KubeContext, d.HelmDefaults.KubeContext),
		Labels:    map[string]string{},
		Presence:  e.presence(),
		Flags:     e.flags(),
		Source:    r.entrySource(e, node.Line),
	}}
	if release.Context == "" {
		release.Context = r.environmentContext(d)
	}
	release.NamespaceVaries = release.Namespace == "" || d.isBuilt() && !r.statesNamespace(d, release.Namespace)
	maps.Copy(release.Labels, e.Labels)
	maps.Copy(release.Labels, d.CommonLabels)

	r.opened = nil
	if release.Err = decodeErr; decodeErr == nil {
		release.Err = r.readDeploy(release, node)
	} else {
		release.Presence = desired.Undecided // it may be `installed` that did not decode
	}
	r.addFiles(release)
	return release, nil
}

// readDeploy gives a release its chart and its values.
func (r *reader) readDeploy(release *Release, node *yaml.Node) error {
	e := release.entry
	release.Chart = e.chart()
	err := e.refuseTemplatedDeploy(node)
	if chartutil.ValidateReleaseName(e.Name) != nil {
		err = fmt.Errorf("the entry at %s:%d has no name that Helm takes: lower case, digits, dots and dashes, up to 53",
			e.document.file, node.Line)
	}
	// A release that should not exist needs neither a valid version nor its values files.
	if release.Presence.IsAbsent() {
		return err
	}

	// The values are read in spite of an error, since they tell what is secret and which files are shared.
	err = cmp.Or(err, e.checkKeys(), e.arguments.check(), checkVersion(release.Chart), r.applyLock(e), r.addLayers(release, e))
	release.Chart = e.chart() // with the lock's version
	return err
}

// addFiles gives a release the files that have been opened for it, and those that list it.
func (r *reader) addFiles(release *Release) {
	d := release.entry.document
	if !d.isBuilt() {
		r.opened = append(r.opened, d.file.Path)
		release.Files = r.takeOpened()
		return
	}

	release.Templates = map[string]string{}
	for _, path := range r.opened {
		if file := r.state.files[path]; file != nil && strings.HasSuffix(path, ".gotmpl") {
			release.Templates[path] = file.Content
		}
	}
	environment := anyEnvironment
	if names := r.environmentsOf(d); len(names) == 1 {
		environment = names[0]
	}
	evaluated := r.builtFrom(d, environment)
	for _, file := range evaluated {
		r.opened = append(r.opened, file.Path)
		release.Templates[file.Path] = file.Content
		if r.past != nil {
			var err error
			release.Templates[file.Path], err = r.past.textOf(file.Path, environment)
			release.Err = cmp.Or(release.Err, err)
		}
	}
	if r.past != nil && evaluated == nil {
		release.Err = fmt.Errorf("the helmfile of release %s is not at hand", release.Name)
	}
	release.Files = r.takeOpened()
}

// presence reads the entry's `installed` and `condition`. A condition is a boolean, or the path of one among the
// environment's values, which only a built document holds.
func (e *entry) presence() desired.Presence {
	if e.Installed != nil && !*e.Installed {
		return desired.Uninstalled
	}

	isEnabled, err := strconv.ParseBool(cmp.Or(e.Condition, "true"))
	if err != nil {
		if !e.document.isBuilt() {
			return desired.Undecided
		}
		isEnabled = field.Get[bool](e.document.RenderedValues, strings.Split(e.Condition, ".")...)
	}

	if isEnabled {
		return desired.Installed
	}
	return desired.Disabled
}

// entrySource returns where a release is listed, given the entry's line in the file that is being read.
//
// The output of `helmfile build` in a pipe has no lines that a user could open. For that, it opens the helmfile
// that was built, and returns the line that names the release, or nil unless there is exactly one.
func (r *reader) entrySource(e *entry, line int) *report.Source {
	d := e.document
	if !d.file.isPipe || !d.isBuilt() {
		return d.file.source(line)
	}

	origin, err := r.open(d.origin())
	if err != nil {
		return nil
	}
	if !slices.Contains(r.state.Names, origin.Path) {
		r.state.Names = append(r.state.Names, origin.Path)
	}

	lines := origin.linesByName()[e.Name]
	if len(lines) != 1 {
		return nil
	}
	return origin.source(lines[0])
}

var (
	topLevelKey = regexp.MustCompile(`^(\w+):`)
	// nameLine captures the name in `- name: cart`, `  name: "cart"` and `- {name: cart,`.
	nameLine = regexp.MustCompile(`^ {0,4}(?:- +\{? *| )name: *["']?([^\s"',#}]+)["']?\s*(?:[,#}]|$)`)
)

// linesByName returns the numbers of the lines under `releases:` that give each name. It reads the helmfile as text, since a
// template does not parse.
func linesByName(content string) map[string][]int {
	lines := map[string][]int{}
	var section string
	for i, line := range strings.Split(content, "\n") {
		if key := topLevelKey.FindStringSubmatch(line); key != nil {
			section = key[1]
		}
		if name := nameLine.FindStringSubmatch(line); section == "releases" && name != nil {
			lines[name[1]] = append(lines[name[1]], i+1)
		}
	}
	return lines
}
