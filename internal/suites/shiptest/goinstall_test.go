package shiptest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

const (
	module       = "github.com/driftscan/driftscan"
	mainPackage  = module + "/cmd/driftscan"
	publishedTag = "v0.0.1-test"
)

// testGoInstall checks that `go install PACKAGE@VERSION` gives a working program that knows its version.
//
// The install needs a module cache of its own, or the made-up version would end up in the developer's. But Go's build
// cache goes by a package's folder, so there it would compile every dependency again. The test therefore has two halves:
// go install does everything but compile, and what it downloaded is then built against the usual dependencies.
func testGoInstall(t *testing.T, cluster *testcluster.Cluster) {
	downloaded := planInstall(t, publish(t))
	program := buildDownloaded(t, downloaded)
	wantWorking(t, cluster, program, strings.TrimPrefix(publishedTag, "v"))
}

// publish commits the sources, as they are now, to a new repository, tags them, and returns the repository's folder.
func publish(t *testing.T) string {
	repository := t.TempDir()
	for _, args := range [][]string{
		{"init"},
		{"--work-tree", testcluster.Root(t), "add", "--all"},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "Publish"},
		{"tag", publishedTag},
	} {
		cmd := command(t, repository, "git", args...)
		cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
		succeed(t, cmd)
	}
	return repository
}

// planInstall runs `go install -n` with an empty module cache, and returns the folder of the downloaded module. That
// fetches the tag, refuses a go.mod that cannot be installed, and resolves every import and embedded file.
func planInstall(t *testing.T, repository string) string {
	usualCache := strings.TrimSpace(succeed(t, command(t, repository, "go", "env", "GOMODCACHE")))
	ownCache := t.TempDir()
	redirect := fmt.Sprintf("[url %q]\ninsteadOf = https://%s\n", "file://"+repository, module)

	cmd := command(t, t.TempDir(), "go", "install", "-n", mainPackage+"@"+publishedTag)
	cmd.Env = append(cmd.Env,
		"GOMODCACHE="+ownCache, "GOFLAGS=-modcacherw", "GOBIN="+t.TempDir(), "CGO_ENABLED=0",
		// This module comes from git.
		"GONOPROXY="+module, "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_GLOBAL="+write(t, filepath.Join(t.TempDir(), "gitconfig"), redirect),
		// The others are copied from the usual cache, whose download folder has the layout of a proxy.
		"GOPROXY=file://"+filepath.Join(usualCache, "cache", "download"), "GOSUMDB=off",
	)
	plan := wantExit(t, testcluster.Run(t, cmd), 0).Stderr

	// The plan quotes the build information that the linker would embed.
	if !strings.Contains(plan, `\nmod\t`+module+`\t`+publishedTag+`\t`) {
		t.Errorf("go install would not record the version %s", publishedTag)
	}
	return filepath.Join(ownCache, module+"@"+publishedTag)
}

// buildDownloaded builds the program from a downloaded module, and returns its path. It does so from a module that
// requires the published version, so that Go records that version in the program as go install does.
func buildDownloaded(t *testing.T, downloaded string) string {
	dir := t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		write(t, filepath.Join(dir, name), read(t, filepath.Join(downloaded, name)))
	}

	for _, args := range [][]string{
		{"mod", "edit", "-module", "installer.test", "-require", module + "@" + publishedTag},
		{"mod", "edit", "-replace", module + "=" + downloaded},
		{"build", "-ldflags=-s -w", "-o", "driftscan", mainPackage},
	} {
		cmd := command(t, dir, "go", args...)
		cmd.Env = append(cmd.Env, "GOPROXY=off", "GOFLAGS=-mod=readonly -buildvcs=false", "CGO_ENABLED=0")
		succeed(t, cmd)
	}
	return filepath.Join(dir, "driftscan")
}
