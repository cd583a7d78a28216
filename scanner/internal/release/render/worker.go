package render

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// workerArgument, as a program's only argument, makes it the worker of a [Sandbox].
const workerArgument = "--driftscan-render-worker"

// The worker takes over before main, so that a program which has the scanner as a library need not know of it.
func init() {
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		serve(os.Stdin, os.Stdout)
		os.Exit(0) //nolint:forbidigo // The program's main must not run.
	}
}

// sentJob is a [Job] on its way to the worker.
type sentJob struct {
	Chart        sentChart
	Given        values.Table
	Owner        object.Owner
	Release      chartutil.ReleaseOptions
	Capabilities *chartutil.Capabilities
	Stubs        stubs
	HasCheapKeys bool
	AsHelm4      bool
	Deployed     string
	// ChecksSchema asks only whether the values match the chart's schema.
	ChecksSchema bool
}

// sentChart is a chart with its subcharts, which the SDK's own JSON leaves out.
type sentChart struct {
	Own       *chart.Chart
	Subcharts []sentChart
}

// answer is the worker's result. Failure quotes no value.
type answer struct {
	Objects []declared.Object
	Failure string
}

func sendJob(j Job, owner object.Owner) sentJob {
	sent := sentJob{
		Chart: sendChart(j.Chart), Given: sendValues(j.Given), Owner: owner, Release: j.Release, Capabilities: j.pretended, Stubs: j.stubs,
		HasCheapKeys: j.hasCheapKeys,
	}
	if j.Helm4 != nil {
		sent.AsHelm4, sent.Deployed = true, j.Helm4.Deployed
	}
	return sent
}

func (s sentJob) job() Job {
	j := Job{Chart: s.Chart.chart(), Given: s.Given, Release: s.Release, pretended: s.Capabilities, stubs: s.Stubs, SkipSchemaValidation: true}
	j.hasCheapKeys = s.HasCheapKeys
	if s.AsHelm4 {
		j.Helm4 = &Helm4{Deployed: s.Deployed}
	}
	return j
}

func sendChart(c *chart.Chart) sentChart {
	own := *c
	own.Values = sendValues(c.Values)
	return sentChart{Own: &own, Subcharts: convertAll(c.Dependencies(), sendChart)}
}

func (s sentChart) chart() *chart.Chart {
	s.Own.SetDependencies(convertAll(s.Subcharts, sentChart.chart)...)
	return s.Own
}

func sendValues(table values.Table) values.Table { return field.Get[values.Table](markFloats(table)) }

// markFloats returns a copy of a value in which JSON gives each float an exponent. Templates tell floats from integers.
func markFloats(value any) any {
	switch typed := value.(type) {
	case float64:
		return json.Number(strconv.FormatFloat(typed, 'e', -1, 64))
	case []any:
		return convertAll(typed, markFloats)
	case chartutil.Values:
		return markFloats(values.Table(typed))
	case values.Table:
		marked := make(values.Table, len(typed))
		for key, inner := range typed {
			marked[key] = markFloats(inner)
		}
		return marked
	default:
		return value
	}
}

// serve answers jobs until the parent closes the pipe.
func serve(jobs io.Reader, answers io.Writer) {
	limitMemory()
	debug.SetMemoryLimit(maxWorkerBytes / 2)
	debug.SetMaxStack(maxWorkerBytes / 4)

	lines := bufio.NewReader(jobs)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}

		done := make(chan struct{})
		go watch(done)
		err = json.NewEncoder(answers).Encode(answerTo(line))
		close(done)
		if err != nil {
			return
		}
	}
}

func answerTo(request []byte) answer {
	var sent sentJob
	err := kjson.Unmarshal(request, &sent)

	var objects []declared.Object
	switch {
	case err != nil:
	case sent.ChecksSchema:
		job := sent.job()
		err = job.sdk().checkSchema(job)
	default:
		objects, err = sent.job().objects(Cluster{}, sent.Owner)
	}
	if err != nil {
		return answer{Failure: maskedError(err).Error()}
	}
	return answer{Objects: objects}
}

// watch ends the process if it takes too much memory before done is closed. The garbage collector can hold it up while one huge
// allocation is filled, which only limitMemory prevents. The parent keeps the time, and watch does too in case the parent is gone.
func watch(done <-chan struct{}) {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	deadline := time.Now().Add(2 * maxJobTime)
	for tick := time.Tick(2 * time.Millisecond); ; {
		select {
		case <-done:
			return
		case now := <-tick:
			metrics.Read(memory)
			if memory[0].Value.Uint64()-memory[1].Value.Uint64() > maxWorkerBytes || now.After(deadline) {
				os.Exit(1) //nolint:forbidigo // Nothing else stops a template.
			}
		}
	}
}
