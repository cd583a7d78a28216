package preview

import (
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
)

// workshopBytes bounds the templates and manifests of the releases that are rendered and planned at once. That work takes many
// times their size.
const workshopBytes = 4 << 20

// workshop is what previews that run side by side share on this machine. It is safe for concurrent use.
type workshop struct {
	// uses counts the entries that name each chart. A chart is kept only if several do.
	uses   map[Chart]int
	charts parallel.Memo[chartKey, *chart.Chart]
	room   parallel.Gate
	// postRendering allows one run of the post-renderer at a time, since many write to a file of a fixed name.
	postRendering sync.Mutex

	mutex    sync.Mutex
	progress Progress
	tell     func(Progress)
}

// chartKey identifies a loaded chart. Helm 3 and Helm 4 read the same files differently.
type chartKey struct {
	source  Chart
	asHelm4 bool
}

func newWorkshop(tell func(Progress), releases int) *workshop {
	return &workshop{uses: map[Chart]int{}, room: parallel.NewGate(workshopBytes), progress: Progress{Total: releases}, tell: tell}
}

// load returns a chart, which the caller must not change.
func (w *workshop) load(source Chart, asHelm4 bool) (*chart.Chart, error) {
	load := func() (*chart.Chart, error) {
		w.advance(func(p *Progress) { p.Loading++ })
		defer w.advance(func(p *Progress) { p.Loading-- })
		return render.Load(source, asHelm4)
	}
	if w.uses[source] <= 1 {
		return load()
	}
	return w.charts.Get(chartKey{source, asHelm4}, load)
}

// enter waits until there is room for an upgrade from a revision, which can be nil, to a chart. The caller must call leave.
func (w *workshop) enter(next *chart.Chart, current *helmstore.Revision) (leave func()) {
	size := 0
	if current != nil {
		size = len(current.Manifest)
	}
	for _, template := range render.Templates(next) {
		size += len(template)
	}
	return w.room.Enter(size)
}

// advance changes the progress, and tells of it.
func (w *workshop) advance(change func(*Progress)) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	change(&w.progress)
	if w.tell != nil {
		w.tell(w.progress)
	}
}
