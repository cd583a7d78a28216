// Command share runs a command beside the one control plane that its tests share, and fails if that command does.
//
//	go run ./internal/suites/testcluster/share go test ./internal/suites/...
package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: share COMMAND [ARGUMENT...]")
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

// run passes a signal on to the command, and stays to clean up.
func run(program string, args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return testcluster.Share(cmd)
}
