package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/internal/yamltext"
)

// This file lists the keys that are not read because they do not change what is deployed. Any other key that spec.go lacks is
// an error, so that one which a later helmfile adds cannot pass unchecked.

// harmlessForHelm holds the keys that helmDefaults and an entry both have.
const harmlessForHelm = `wait waitRetries waitForJobs timeout atomic rollbackOnFailure cleanupOnFail recreatePods historyMax
	verify keyring skipDeps skipRefresh postRendererArgs syncReleaseLabels cascade deleteWait deleteTimeout
	disableValidation disableOpenAPIValidation disableAutoDetectedKubeVersionForDiff suppressOutputLineRegex trackMode
	helmStuckGrace `

var (
	// A sync passes neither apiVersions nor kubeVersion to Helm.
	harmlessInFile     = strings.Fields(`helmBinary kustomizeBinary templates hooks missingFileHandlerConfig apiVersions kubeVersion llm`)
	harmlessInDefaults = strings.Fields(harmlessForHelm + `diffArgs templateArgs`)
	harmlessInEntry    = strings.Fields(harmlessForHelm + `needs hooks description unitTests updateStrategy suppressDiff apiVersions
		kubeVersion disableValidationOnInstall missingFileHandlerConfig waitTemplate verifyTemplate trackTimeout trackLogs
		trackFailedLogs trackKinds skipKinds trackResources trackFailOnError kubedogQPS kubedogBurst`)
	// `helmfile build` has applied these, and leaves them in its output.
	harmlessInBuiltEntry = slices.Concat(harmlessInEntry, templateKeys, []string{"inherit", "chartPath"})
	harmlessInRepository = strings.Fields(`registryConfig managed verify keyring`)

	// harmlessValues holds the keys that are harmless only with their default.
	harmlessValues = map[string]string{"enableDNS": "false", "forceGoGetter": "false", "serverSide": "auto"}
)

// otherKeys holds the keys of a map that its type has no field for.
type otherKeys map[string]yaml.Node

// check returns an error for the first key that is not known to be harmless.
func (keys otherKeys) check(file *File, harmless []string) error {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		value := yamltext.Resolve(new(keys[key]))
		usual, hasUsual := harmlessValues[key]
		if !slices.Contains(harmless, key) && value.Tag != "!!null" && (!hasUsual || value.Value != usual) {
			return fmt.Errorf("driftscan does not read the key %s near %s:%d, which may change what helmfile deploys",
				display.ShellWord(key), file, keys[key].Line)
		}
	}
	return nil
}

// checkKeys returns an error if the entry, or what it takes from its helmfile, has a key that may change the deploy unseen.
func (e *entry) checkKeys() error {
	d := e.document
	harmless := harmlessInEntry
	if d.isBuilt() {
		harmless = harmlessInBuiltEntry
	}

	err := cmp.Or(e.Others.check(d.file, harmless), d.HelmDefaults.Others.check(d.file, harmlessInDefaults))
	for _, part := range d.siblings {
		if part == d || !part.isBuilt() {
			err = cmp.Or(err, part.Others.check(d.file, harmlessInFile))
		}
	}
	for _, item := range slices.Concat(e.Set, e.SetString, e.Env) {
		err = cmp.Or(err, item.Others.check(d.file, nil))
	}
	if repository, _ := d.repositoryOf(e.reference()); repository != nil {
		err = cmp.Or(err, repository.Others.check(d.file, harmlessInRepository))
	}
	return err
}
