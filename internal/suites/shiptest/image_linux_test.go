package shiptest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// TestPackagingOfTheImage has the release workflow's own steps push the image and the chart to a registry on loopback, and
// runs what that registry then serves.
func TestPackagingOfTheImage(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a release, which -short leaves out")
	}

	work := t.TempDir()
	dist := makeDist(t, released, filepath.Join(work, "bin/goreleaser"))
	dist.Args[1] = "image"
	succeed(t, dist)

	// One platform stands for both, which spares a build.
	for _, arch := range []string{"amd64", "arm64"} {
		if arch != runtime.GOARCH {
			must(t, os.Symlink(plainArchive,
				filepath.Join(work, "bin/goreleaser", "driftscan-"+released+"-linux-"+arch+".tar.gz")))
		}
	}

	for _, name := range []string{"scripts", "deploy"} {
		must(t, os.Symlink(inRepository(t, name), filepath.Join(work, name)))
	}

	registry := serve(t, "/v2/", func(address string) *exec.Cmd {
		return command(t, work, "crane", "registry", "serve", "--address", address)
	})

	image := registry + "/driftscan:" + released
	const plainHelm = `helm() { if [ "$1" = push ]; then set -- "$@" --plain-http; fi; "$HELM" "$@"; }; `
	for _, step := range []string{"Image", "Chart"} {
		script := plainHelm + workflowStep(t, ".github/workflows/release.yaml", step)
		wantExit(t, shell(t, work, script, "GITHUB_REF_NAME=v"+released, "RUNNER_TEMP="+t.TempDir(),
			"IMAGE="+registry+"/driftscan", "CHARTS="+registry+"/charts", "HELM="+testcluster.Program(t, "helm3")), 0)
	}

	chart := shell(t, work, `"$HELM" template oci://$REGISTRY/charts/driftscan --version $VERSION --plain-http`,
		"HELM="+testcluster.Program(t, "helm3"), "REGISTRY="+registry, "VERSION="+released)
	expect.Contains(t, wantExit(t, chart, 0).Stdout, `image: "`+image+`"`)

	succeed(t, command(t, work, "crane", "validate", "--remote", image))
	expect.Contains(t, succeed(t, command(t, work, "crane", "config", "--platform", "linux/arm64", image)),
		`"architecture":"arm64"`)

	container := unpackImage(t, image)
	must(t, os.CopyFS(filepath.Join(container.SysProcAttr.Chroot, "demo"), os.DirFS(inRepository(t, "testdata/demo"))))
	container.Args = append(container.Args, "--from", "/demo", "-o", "json")
	found := wantExit(t, testcluster.Run(t, container), 2).Report(t)
	if found.Summary.Findings != 13 || found.Tool.Version != released {
		t.Errorf("got %+v from %+v", found.Summary, found.Tool)
	}
}

// unpackImage returns the command of an image, with nothing but the image's files as its root, and as the image's user.
func unpackImage(t *testing.T, image string) *exec.Cmd {
	root := t.TempDir()
	must(t, os.Chmod(root, 0o755))
	platform := "--platform linux/" + runtime.GOARCH
	wantExit(t, shell(t, root, fmt.Sprintf("crane export %s %s - | tar -xp --no-same-owner", platform, image)), 0)
	expect.Contains(t, read(t, filepath.Join(root, "etc/ssl/certs/ca-certificates.crt")), "BEGIN CERTIFICATE")

	var file struct {
		Config struct {
			User                 string
			Env, Entrypoint, Cmd []string
		}
	}
	must(t, json.Unmarshal([]byte(wantExit(t, shell(t, root, "crane config "+platform+" "+image), 0).Stdout), &file))
	var user syscall.Credential
	if _, err := fmt.Sscanf(file.Config.User, "%d:%d", &user.Uid, &user.Gid); err != nil || user.Uid == 0 {
		t.Fatalf("the image runs as %q", file.Config.User)
	}

	cmd := &exec.Cmd{
		Path:        filepath.Join(strings.TrimPrefix(file.Config.Env[0], "PATH="), file.Config.Entrypoint[0]),
		Args:        append(file.Config.Entrypoint, file.Config.Cmd...),
		Env:         file.Config.Env,
		Dir:         "/",
		SysProcAttr: &syscall.SysProcAttr{Chroot: root, Credential: &user},
	}

	// Anyone but root gets that user in a namespace of their own.
	if os.Getuid() != 0 {
		user.NoSetGroups = true
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: int(user.Uid), HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: int(user.Gid), HostID: os.Getgid(), Size: 1}}
	}
	return cmd
}
