package mask

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOrdinaryTokensAreShown(t *testing.T) {
	for text := range strings.FieldsSeq(`
		us-east-1a m5.xlarge c7gn.16xlarge Standard_D4s_v3 ip-10-0-1-23.ec2.internal 192.168.100.200:8080 10.244.128.0/17 fd00::1
		-XX:+UseG1GC -Xmx512m TLSv1.2 ECDHE-RSA-AES128-GCM-SHA256 x86_64 utf8mb4_unicode_ci en_US.UTF-8 GOMAXPROCS PGSSLMODE
		2027-01-02T06:51:00Z 2027-01-02T06:51:00.123456789+01:00 20270102T065100Z 1700000000000 %Y-%m-%dT%H:%M:%S
		1h30m15s 168h0m0s 500000000Mi 1073741824 0.005,0.01,0.025,0.05,0.1,0.25,0.5,1 1.5e+06
		v1.2.3-rc1 1.27.3-debian-12-r4 v1.29.1+k3s2 autoscaling/v2beta2 {"j":{"k":[1]},"l":"a,b","list":["x","y"],"n":1} log4j2.xml 0x1f xxxxxxxxxxxx [a-zA-Z0-9_-] 1.2345678e+07 \u003cnil\u003e
		arn:aws:iam::123456789012:role/admin 123456789012.dkr.ecr.eu-west-1.amazonaws.com kubectl.kubernetes.io/restartedAt
		jdbc:postgresql://pgbouncer.db.svc.cluster.local:5432/shop $(POD_IP):8080 k8s.io/kube-rbac-proxy
		s3ForcePathStyle httpHeaderValue1 ipv6DualStack RABBITMQ_VM_MEMORY Zahlungsverkehr Größe
		images.test/app@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08`) {
		if got := newView().Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAnOddTokenIsHiddenInPlace(t *testing.T) {
	for _, text := range []string{
		"https://rpc.example.test/v3/@@/start", "DB_PSW=@@", "foo:@@:1001", "# for now use @@ here", "--upstream=@@", "--@@",
		`if ($origin != "@@") { return 403; }`, "name,ref\nshop,@@\n", "@@.example.test",
	} {
		for _, token := range []string{
			"x7Kq2mP9vL4t", "3f2a9c1e-77b0-4d1c-8e55-0a9b6c2d4f10", "sk-live-x7Kq2mP9vL4t_ab", "Kq7/x7Kq2mP9vL4t+Z/9Xw", "x7$Kq!2mP#9v",
			"4111111111111111", "musb-gwpk-xnwh-pjar", "G(4[Ce;a_kAFZ6",
		} {
			if got, want := newView().Text(strings.Replace(text, "@@", token, 1)), strings.Replace(text, "@@", redacted, 1); got != want {
				t.Errorf("with %s, got %q, want %q", token, got, want)
			}
		}
	}
}

// TestFewRandomStringsAreShown holds the shares that docs/reference/masking.md gives.
func TestFewRandomStringsAreShown(t *testing.T) {
	const (
		tries  = 2000
		lower  = "abcdefghijklmnopqrstuvwxyz"
		upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
		digits = "0123456789"
	)
	for _, style := range []struct {
		alphabet        string
		length, percent int
	}{
		{lower + upper + digits, 16, 0},
		{lower + upper, 24, 0},
		{lower + digits, 20, 0},
		{digits + "abcdef", 16, 0},
		{lower + upper + digits + "-_", 32, 0},
		{lower + upper + digits + "+/", 24, 0},
		{lower + upper + digits, 12, 1},
		{lower + upper + digits + "!#$%^&*()-_=+", 16, 1},
		{lower, 20, 1},
		{lower + upper + digits + "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", 16, 4},
		{lower + upper + digits, 8, 10},
		{lower, 12, 10},
	} {
		t.Run(fmt.Sprint(len(style.alphabet), " letters, ", style.length, " long"), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			shown := 0
			for range tries {
				text := make([]byte, style.length)
				for i := range text {
					text[i] = style.alphabet[random.IntN(len(style.alphabet))]
				}
				if isOrdinary(string(text)) {
					shown++
				}
			}
			if shown > max(1, tries*style.percent/100) {
				t.Errorf("%d of %d are shown", shown, tries)
			}
			t.Logf("%d of %d are shown", shown, tries)
		})
	}
}

func TestAnErrorShowsNoOddToken(t *testing.T) {
	got := Error(`open /tmp/x7Kq2mP9vL4t/values.yaml: bad value "Zr5nW3cY6hJ1"`, "/tmp/x7Kq2mP9vL4t/values.yaml")
	if want := `open /tmp/x7Kq2mP9vL4t/values.yaml: bad value "<redacted>"`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	const address = "https://values.example.test/x7Kq2mP9vL4t/a.yaml"
	if got := Error("failed to fetch "+address, address); strings.Contains(got, "x7Kq") {
		t.Errorf("got %q", got)
	}
}
