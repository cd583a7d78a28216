// Command driftscan finds the differences between Helm's releases and what a cluster runs. It only reads from the
// cluster, and repairs nothing. `driftscan --help` and docs/reference/commands.md describe the commands.
//
// This package sets up what belongs to the process: its memory and its signals. The rest is in cmd/internal/cli.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	// This registers the oidc provider, which kubeconfigs can name. Helm does the same, in
	// https://github.com/helm/helm/blob/v3.22.1/cmd/helm/helm.go.
	_ "k8s.io/client-go/plugin/pkg/client/auth"

	"github.com/driftscan/driftscan/cmd/internal/cli"
)

func main() {
	tuneGarbageCollector()
	ctx := handleSignals()
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// handleSignals returns a context that the first interrupt or SIGTERM cancels. A scan then stops, and still writes its
// report. Another signal, a second or more later, ends the process at once.
func handleSignals() context.Context {
	// Catching SIGPIPE makes a write to a closed pipe an ordinary error. Otherwise it would end the process, which may
	// still have files to write.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, restoreDefaults := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// GNU timeout sends its signal twice: to the process, and then to its group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, restoreDefaults) })
	return ctx
}
