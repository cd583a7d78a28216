package preview_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/preview"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

func TestObjectsThatAreRefused(t *testing.T) {
	frozen := func(data string) string {
		return document("v1", "ConfigMap", "name: settings", "immutable: true, data: {"+data+"}")
	}
	check(t, map[string]history{
		"an unknown kind, once for both revisions": {
			deployed: documents{gadget("size: 1")}, deleted: documents{gadget("size: 1")}, chart: documents{gadget("size: 1")},
			want: lines{"drift Gadget/dial missing: overwritten", "refused Gadget/dial as unknown-kind"},
		},
		"a field of the wrong type": {
			chart: documents{settings("port: 80")},
			want:  lines{"added ConfigMap/settings", "refused ConfigMap/settings data as invalid"},
		},
		"an unknown field, server-side": {
			chart: documents{document("v1", "ConfigMap", "name: settings", "date: {mode: safe}")}, options: helm4,
			want: lines{"added ConfigMap/settings", "refused ConfigMap/settings as invalid"},
		},
		"a selector that misses its pods": {
			chart: documents{workload("Deployment", "web", "api", "image: web")},
			want:  lines{"added Deployment/web", "refused Deployment/web spec.template.metadata.labels as invalid"},
		},
		"a new selector is refused only for being new": {
			deployed: documents{deployment("image: web")},
			chart:    documents{workload("Deployment", "api", "web", "image: web")},
			want: lines{
				"changed Deployment/web spec.selector.matchLabels.app",
				"refused Deployment/web spec.selector.matchLabels.app as immutable",
			},
		},
		"an immutable value is compared with the live one": {
			deployed: documents{frozen("mode: safe")}, edited: documents{frozen("mode: fast")},
			chart: documents{frozen("mode: safe")},
			want: lines{
				"drift ConfigMap/settings data.mode changed: overwritten", "refused ConfigMap/settings data.mode as immutable",
			},
		},
		"and is free once the object is gone": {
			deployed: documents{frozen("mode: safe")}, deleted: documents{frozen("mode: safe")},
			chart: documents{frozen("mode: fast")},
			want:  lines{"changed ConfigMap/settings data.mode", "drift ConfigMap/settings missing: overwritten"},
		},
		"an edit and the chart give fields that exclude each other": {
			deployed: documents{deployment("image: web, livenessProbe: {tcpSocket: {port: 80}}")},
			edited:   documents{deployment("image: web, livenessProbe: {grpc: {port: 80}}")},
			chart:    documents{deployment("image: web, livenessProbe: {tcpSocket: {port: 80}}")},
			want: lines{
				"drift Deployment/web spec.template.spec.containers[name=web].livenessProbe.grpc added: kept",
				"drift Deployment/web spec.template.spec.containers[name=web].livenessProbe.tcpSocket removed: overwritten",
				"refused Deployment/web spec.template.spec.containers[name=web].livenessProbe as invalid",
			},
		},
	})
}

func TestWhatARefusalSays(t *testing.T) {
	const twoProbes = "image: web, livenessProbe: {grpc: {port: 80}, tcpSocket: {port: 80}}"
	twice := documents{deployment(twoProbes)}

	for name, c := range map[string]struct {
		history
		ending string
	}{
		"a merge error names its field, but not the value": {
			history{chart: documents{settings("pin: 4711")}, options: helm4},
			"cannot be applied: .data.pin: expected string.",
		},
		"of a Secret it shows nothing": {
			history{chart: documents{secret("stringData: {pin: 4711}")}, options: helm4},
			"cannot be applied: some field has the wrong name or type.",
		},
		"a new object is mended in the chart": {history{chart: twice}, "Keep one in the chart."},
		"a live one may have to be mended itself": {
			history{deployed: documents{deployment("image: web")}, chart: twice}, "remove the other from the live object first.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := c.preview(t).Refusals; len(got) != 1 || !strings.HasSuffix(got[0].Message, c.ending) {
				t.Errorf("want one refusal that ends in %q, got %+v", c.ending, got)
			}
		})
	}
}

func TestWhetherAClaimMayGrow(t *testing.T) {
	claim := func(size string) string {
		return document("v1", "PersistentVolumeClaim", "name: data",
			"spec: {storageClassName: disk, resources: {requests: {storage: "+size+"}} }")
	}
	class := func(fields string) string { return document("storage.k8s.io/v1", "StorageClass", "name: disk", fields) }
	const (
		changed = "changed PersistentVolumeClaim/data spec.resources.requests.storage"
		refused = "refused PersistentVolumeClaim/data spec.resources.requests.storage as immutable"
	)
	growing := func(h history) history {
		h.deployed = documents{claim("1Gi")}
		h.edited = documents{strings.TrimSuffix(claim("1Gi"), "}") + ", status: {phase: Bound, capacity: {storage: 1Gi}}}"}
		h.chart = append(h.chart, claim("2Gi"))
		return h
	}

	check(t, map[string]history{
		"its class allows it": growing(history{foreign: documents{class("allowVolumeExpansion: true")}, want: lines{changed}}),
		"its class does not":  growing(history{foreign: documents{class("provisioner: a")}, want: lines{changed, refused}}),
		"its class is gone":   growing(history{want: lines{changed, refused}}),
		"the chart brings its class": growing(history{
			chart: documents{class("allowVolumeExpansion: true")}, want: lines{"added StorageClass/disk", changed},
		}),
		"its class cannot be read": growing(history{forbidden: "/storageclasses/", want: lines{
			changed,
			"warning: PersistentVolumeClaim shop/data grows, and whether its StorageClass allows that was not checked: " +
				"could not get storageclasses.storage.k8s.io: forbidden; grant get on storageclasses.storage.k8s.io",
		}}),
	})
}

func TestWhatAnOperationNeeds(t *testing.T) {
	safe := settings("mode: safe")
	elsewhere := with(safe, "namespace: bank")
	bank := document("v1", "Namespace", "name: bank", "")
	generated := documents{job("generateName: task-")}
	patching := preview.Options{HelmVersion: 4, Apply: result.ClientSide}
	forcedPatch := preview.Options{Apply: result.ClientSide, ForceConflicts: true}
	const added = "added ConfigMap/settings"

	check(t, map[string]history{
		"a namespace that is missing": {chart: documents{elsewhere}, want: lines{added, "refused ConfigMap/settings as invalid"}},
		"one that exists":             {foreign: documents{bank}, chart: documents{elsewhere}, want: lines{added}},
		"one that the chart brings":   {chart: documents{elsewhere, bank}, want: lines{"added Namespace/bank", added}},
		"one that cannot be read": {
			forbidden: "/namespaces(/bank)?$", chart: documents{elsewhere}, want: lines{added, "warning: Namespace bank may not be read"},
		},

		"an install creates an object twice": {
			chart: documents{safe, safe}, want: lines{added, "refused ConfigMap/settings as invalid"},
		},
		"an upgrade patches the first copy": {deployed: documents{}, chart: documents{safe, safe}, want: lines{added}},
		"and so does server-side apply":     {chart: documents{safe, safe}, options: helm4, want: lines{added}},

		"Helm 3 needs a name": {chart: generated, want: lines{"added Job/task-", "refused Job/task- as invalid"}},
		"server-side apply needs one": {
			chart: generated, options: helm4, want: lines{"added Job/task-", "refused Job/task- as invalid"},
		},
		"Helm 4's patches need none": {chart: generated, options: patching, want: lines{"added Job/task-"}},
		"a hook that is deleted first needs one": {
			chart: documents{with(generated[0], runOn("pre-install"))}, options: patching,
			want: lines{"added Job/task- pre-install", "refused Job/task- as invalid"},
		},

		"a patch cannot force conflicts": {
			deployed: documents{safe}, chart: documents{safe}, options: forcedPatch,
			want: lines{"refused as invalid", "no change"},
		},
		"a plain install never reads that flag": {chart: documents{safe}, options: forcedPatch, want: lines{added}},
	})
}

func TestTheReleasesOwnNamespace(t *testing.T) {
	chart, added := documents{settings("mode: safe")}, lines{"added ConfigMap/settings"}
	check(t, map[string]history{
		"is missing":      {lacksNamespace: true, chart: chart, want: lines{added[0], "warning: Namespace shop does not exist"}},
		"is created":      {lacksNamespace: true, chart: chart, options: preview.Options{CreateNamespace: true}, want: added},
		"may not be read": {lacksNamespace: true, chart: chart, forbidden: "/namespaces(/shop)?$", want: added},
	})
}
