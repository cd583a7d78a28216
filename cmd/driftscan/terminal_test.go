package main

import (
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sync/errgroup"
)

// onTerminal is the command `on-terminal CODE SCRIPT`. It runs a shell script, which must end with that exit code, with
// $TTY naming a new terminal. What the script wrote to that terminal is left in the file "screen".
//
// It replaces testscript's ttyout, which closes the terminal without reading it to the end, and so can lose output.
func onTerminal(ts *testscript.TestScript, args []string) {
	controller, tty, err := pty.Open()
	ts.Check(err)
	ts.Defer(func() {
		_ = tty.Close()
		_ = controller.Close()
	})

	// Read while the script runs, because a full terminal blocks its writer.
	var screen []byte
	var reading errgroup.Group
	reading.Go(func() (err error) {
		screen, err = io.ReadAll(controller)
		return err
	})

	ts.Setenv("TTY", tty.Name())
	exits(ts, []string{args[0], "sh", "-c", args[1]})
	ts.Check(tty.Close())

	// Linux ends a closed terminal's output with EIO, not with EOF.
	if err := reading.Wait(); !errors.Is(err, syscall.EIO) {
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs("screen"), screen, 0o600))
}
