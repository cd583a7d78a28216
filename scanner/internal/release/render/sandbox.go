package render

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
)

// Templates from a record come from whoever can deploy. Go can neither stop a goroutine nor bound what it allocates, and a stack
// overflow ends the whole process. So such templates run in a worker: a second process of the same program (worker.go).

// The limits of the workers. A public chart takes a fraction of a second, and a few dozen MiB.
const (
	maxJobTime     = 5 * time.Second
	maxSandboxTime = time.Minute
	maxWorkerBytes = 384 << 20
	maxAnswerBytes = 16 << 20
	maxWorkers     = 4
	// workerIdleTime is how long a worker waits for another job. Starting one takes longer than most renderings.
	workerIdleTime = 2 * time.Second
)

var (
	errTooSlow  = fmt.Errorf("the chart takes more than %v to render", maxJobTime)
	errTooLarge = fmt.Errorf("the chart takes more than %d MiB to render, or renders more than %d MiB", maxWorkerBytes>>20, maxAnswerBytes>>20)
	errTimeIsUp = fmt.Errorf("the chart has taken more than %v to render in all", maxSandboxTime)
)

// Sandbox renders the templates of one release that cannot be trusted. They reach no cluster and no network, and their time and
// memory are bounded. Once they have passed a limit, it renders them no more. The zero value is ready, and is safe for concurrent use.
type Sandbox struct {
	mutex sync.Mutex
	spent time.Duration
	err   error
}

// isSpent reports whether the sandbox, which can be nil, renders no more.
func (s *Sandbox) isSpent() bool {
	if s == nil {
		return false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.err != nil
}

// run has the worker do a job.
func (s *Sandbox) run(ctx context.Context, job sentJob) (answer, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.err != nil {
		return answer{}, s.err
	}
	request, err := json.Marshal(job)
	if err != nil {
		return answer{}, errors.New("the chart's values have no form in JSON")
	}

	w, err := takeWorker(ctx)
	if err != nil {
		return answer{}, err
	}
	began := time.Now()
	got, err := w.ask(ctx, request)
	putWorker(w, err == nil)

	s.spent += time.Since(began)
	switch {
	case ctx.Err() != nil:
		return answer{}, ctx.Err()
	case err != nil:
		s.err = err
	case s.spent > maxSandboxTime:
		s.err = errTimeIsUp
	}
	if got.Failure != "" {
		err = errors.New(got.Failure)
	}
	return got, err
}

// worker is a running worker process.
type worker struct {
	process *exec.Cmd
	jobs    io.Writer
	answers *bufio.Scanner
	// idle ends the worker. It runs while the worker has no job.
	idle *time.Timer
}

// pool holds the program's workers. Each may take maxWorkerBytes, so there are few, and no more than fit into half of Go's memory limit.
var pool struct {
	mutex sync.Mutex
	free  []*worker
}

// places holds a token for each worker that has a job.
var places = sync.OnceValue(func() chan struct{} {
	fitting := debug.SetMemoryLimit(-1) / (2 * maxWorkerBytes) // a negative limit only asks
	return make(chan struct{}, max(1, min(fitting, int64(runtime.GOMAXPROCS(0)), maxWorkers)))
})

// takeWorker waits for a worker, and starts one if none is free. The caller must hand it to putWorker.
func takeWorker(ctx context.Context) (*worker, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case places() <- struct{}{}:
	}
	if w := freeWorker(); w != nil {
		return w, nil
	}

	w, err := startWorker()
	if err != nil {
		<-places()
		return nil, fmt.Errorf("no process can be started to render the chart in (%w)", err)
	}
	return w, nil
}

// freeWorker takes the worker that was freed last and still runs, or returns nil.
func freeWorker() *worker {
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	for i, w := range slices.Backward(pool.free) {
		if pool.free = pool.free[:i]; w.idle.Stop() {
			return w
		}
	}
	return nil
}

// putWorker frees a worker for the next job, or ends it.
func putWorker(w *worker, isUsable bool) {
	defer func() { <-places() }()
	if !isUsable {
		w.end()
		return
	}
	w.idle = time.AfterFunc(workerIdleTime, w.end)
	pool.mutex.Lock()
	defer pool.mutex.Unlock()
	pool.free = append(pool.free, w)
}

func startWorker() (*worker, error) {
	isCLibrary := func(s debug.BuildSetting) bool { return s.Key == "-buildmode" && strings.HasPrefix(s.Value, "c-") }
	if build, ok := debug.ReadBuildInfo(); ok && slices.ContainsFunc(build.Settings, isCLibrary) {
		return nil, errors.New("this is not a Go program")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}

	// The worker outlives the context of its first job. It gets none of the environment, which can hold credentials.
	process := exec.CommandContext(context.Background(), program, workerArgument)
	process.Env = []string{"GOMAXPROCS=2"} // one for the job, and one for its watchdog
	jobs, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}

	answers := bufio.NewScanner(output)
	answers.Buffer(nil, maxAnswerBytes)
	return &worker{process: process, jobs: jobs, answers: answers}, process.Start()
}

// ask sends a job and reads its answer, each as a line of JSON. After an error, the worker is of no more use.
func (w *worker) ask(ctx context.Context, request []byte) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, maxJobTime)
	defer cancel()
	spare := context.AfterFunc(ctx, w.kill)

	var got answer
	_, err := w.jobs.Write(append(request, '\n'))
	isAnswered := err == nil && w.answers.Scan() && json.Unmarshal(w.answers.Bytes(), &got) == nil
	switch {
	case !spare():
		return answer{}, errTooSlow
	case !isAnswered:
		return answer{}, errTooLarge
	default:
		return got, nil
	}
}

func (w *worker) kill() { _ = w.process.Process.Kill() } // it may have ended by itself

func (w *worker) end() {
	w.kill()
	_ = w.process.Wait() // it was killed
}
