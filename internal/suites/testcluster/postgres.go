package testcluster

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Postgres is a PostgreSQL server on loopback. Its superuser helm owns the database postgres.
type Postgres struct {
	cluster *Cluster
	port    int
}

// PostgresPassword is the password of every role. No output of driftscan may hold it.
const PostgresPassword = "database-password-5521"

// StartPostgres starts a PostgreSQL server, which stops when the test ends.
func (c *Cluster) StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	data := initDatabase(t)
	p := &Postgres{cluster: c, port: freePort(t)}

	// It gets no Unix socket (-k), and does not wait for the disk (-F).
	server := unprivileged(t, c.serverProgram(t, "postgres"),
		"-D", data, "-h", "127.0.0.1", "-p", fmt.Sprint(p.port), "-k", "", "-F")
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGINT) }
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // it ends by the signal

	c.Shell(t, `eventually "$PSQL" "$DATABASE" --command 'SELECT 1'`,
		"PSQL="+Program(t, "psql"), "DATABASE="+p.Connection("helm"))
	return p
}

// initDatabase creates the files of an empty database, and returns their folder.
func initDatabase(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	data := filepath.Join(dir, "data")
	passwordFile := filepath.Join(dir, "password")
	must(t, os.WriteFile(passwordFile, []byte(PostgresPassword), 0o600))

	_, err := output(unprivileged(t, Program(t, "initdb"),
		"--pgdata", data, "--username", "helm", "--pwfile", passwordFile, "--auth", "scram-sha-256", "--no-sync"))
	must(t, err)
	return data
}

// freePort returns a loopback port on which nothing listens now.
func freePort(t testing.TB) int {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

// unprivileged prepares a program that refuses to run as root. If the test is root, the program gets a user namespace in
// which it is another user.
func unprivileged(t testing.TB, program string, args ...string) *exec.Cmd {
	if os.Geteuid() != 0 {
		return exec.CommandContext(t.Context(), program, args...)
	}
	args = append([]string{"--map-user=1", "--map-group=1", program}, args...)
	return exec.CommandContext(t.Context(), Program(t, "unshare"), args...)
}

// Connection returns the connection string of a role.
func (p *Postgres) Connection(role string) string {
	return fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d/postgres?sslmode=disable", role, PostgresPassword, p.port)
}

// Run runs SQL as the superuser. The test fails if it does.
func (p *Postgres) Run(t testing.TB, statements string) {
	t.Helper()
	_, err := output(p.cluster.Command(t, "psql", p.Connection("helm"), "--command", statements))
	must(t, err)
}
