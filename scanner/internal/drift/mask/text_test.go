package mask

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/rules"
)

func newMasker() *Masker { return New(rules.Builtin(), Hide, policy.Object{}) }

// newView returns the view of a release of which some things are known.
func newView(learn ...func(*Known)) *View {
	masker := newMasker()
	for _, add := range learn {
		masker.Learn(add)
	}
	return masker.Values()
}

func knowing(secrets ...any) func(*Known) { return func(k *Known) { k.AddSecretValues(secrets) } }

// In each of these, canary must go and kept must stay.
var textsWithSecrets = []string{
	// By a name, or in an idiom.
	"kept=1\npassword=canary\n",
	"password = canary canary\r\nkept = 1\r\n",
	"kept\ndb.password:canary\n",
	"export DB_PASS='canary canary' kept",
	"kept\nexport API_TOKEN=\"canary\ncanary\"\nkept",
	`{"clientSecret": "canary", "kept": 1}`,
	`{"kept":1,"apiKey":"can\"canary"}`,
	`{"kept":"{\"password\":\"canary\"}"}`,
	"kept: 1\npassword: |\n  canary\n\n  canary\nkept: 2\n",
	"credentials:\n  user: canary\n  more:\n  - canary\nkept: 1\n",
	"tokens:\n- canary\n- canary\nkept: 1\n",
	"users:\n- password: canary\n  name: kept\n",
	"env:\n- name: DB_PASSWORD\n  value: canary\n- name: OTHER\n  value: kept\n",
	"env:\n- value: canary\n  name: DB_PASSWORD\nkept: 1\n",
	`[{"name":"SMTP_PASSWORD","value":"canary"},{"name":"A","value":"kept"}]`,
	"{{ kept }} is no YAML\n- name: DB_PASSWORD\n  value: canary\n",
	"kind: Secret\nmetadata: {name: kept}\ndata:\n  x: canary\n",
	"kept --password canary",
	"kept --db-password=canary",
	"postgres://kept:canary@db/shop",
	"redis://:canary@kept:6379",
	"amqp://kept:can/ary@canary@host",
	"kept:canary@tcp(db:3306)/shop",
	"https://canarycanarycanarycanary@kept.test/repo",
	"https://kept.test/hook?token=canary",
	"Server=kept;Password=canary;",
	"curl kept -H 'Authorization: Bearer canary'",
	"<kept/><password>canary</password>",
	"define('DB_PASSWORD', 'canary'); kept",
	`args: ["--token", "canary", "kept"]`,
	`kept proxy_set_header Authorization "Basic canary";`,
	"kept X-Api-Key canary;",
	"kept: Bearer canary",
	`<add key="ApiKey" value="canary"/><add key="Mode" value="kept"/>`,
	"<name>db.ConnectionPassword</name><value>canary</value> kept",
	"<name>db.ConnectionPassword</name>\n<value>canary</value>\nkept",
	"CREATE USER kept WITH PASSWORD 'canary'",
	"CREATE USER kept IDENTIFIED BY 'canary canary'",
	"machine kept login a password canary",
	"stats auth kept:canary",
	"kept\n#requirepass canary\n",
	"kept: https://hooks.slack.com/services/T0/B0/canary",
	"curl -s -u kept:canary https://host",
	"mysql -h kept -pcanary",
	"https://kept.test/blob?sv=1&sig=canary",
	"jdbc:oracle:thin:kept/canary@host",
	"kept PROXY_PASSWORD=canary",
	"kept\nPROXY_PASS=canary\nDBPass=canary\nDB_PASS1=canary\nPASS_ADMIN=canary\n" +
		"LICENSEKEY=canary\nSLACK_WEBHOOK=canary\nAUTH_HEADER=canary",
	"postgres://kept@srv:canary@host/db",
	"amqp://kept:1234/canary@host",
	"requirepass canary",
	"db.password:canary",
	"<password>\ncanary\n</password>\nkept",
	"tokens = [\n\"canary\",\n]\nkept",
	"port kept\nrequirepass canary\n",
	"kept\n-----BEGIN RSA PRIVATE KEY-----\ncanary\n-----END RSA PRIVATE KEY-----\nkept",
	"kept = 1\nsecret = \"\"\"\ncanary\n\"\"\"\n",
	"https://kept.test/api/run?code=canarycanary",
	"nats://canary@kept:4222",
	"kept:canary@(db:3306)/shop",
	"kept/canary@//db:1521/shop",
	"INSERT INTO kept (name, password_hash) VALUES ('app', 'canary');",
	"user kept on ~app:* >canary +@kept",
	`kept : PSK "canary"`,
	"npm config set //kept.test/:_authToken canary",
	"kept\n-----BEGIN OpenVPN Static key V1-----\ncanary\n-----END OpenVPN Static key V1-----\nkept",
	"kept=1\nLUKS_PARTITION_KEY=canary\nRESORT_KEY=canary",
	"kept=1\nTOTP_SEED=canary\nBLOB_SAS=canary\nOTEL_EXPORTER_OTLP_TRACES_HEADERS=x-team=canary",

	// By structure.
	"{\n\"tokens\": {\n\"ci\": \"canary\"\n},\n\"kept\": 1}",
	`{"kept": "{\"b\": \"{\\\"secret\\\": \\\"canary\\\"}\"}"}`,
	`{"kept":"amqp:\/\/app:canary@host"}`,
	"kept:\n- {ParameterKey: MasterPassword, ParameterValue: canary}",
	"kept:\n  command:\n  - valkey-cli\n  - -a\n  - canary\n",
	"<kept>\n<o:Secret type=\"a\">\ncanary\n</o:Secret>\n</kept>",
	"<kept>\n<entry key=\"db.password\">\ncanary</entry>\n</kept>",
	"kept = 1\ntoken = <<-END\ncanary\nEND\nkept",
	"kept=1\nsmtp.password=abc\\\ncanary\nkept=2",
	"kept=1\nBINDPW=canary\nKEYPASS=canary\nAUTHKEY=canary\nCARD_PIN=canary",

	"kept:\n- {op: add, path: /data/password, value: canary}",
	"kept: {command: [redis-cli], args: [-a, canary]}",
	`kept; source.setPassword("canary")`,
	`kept; db.auth('app', 'canary')`,
	"variable \"db_password\" {\n  default = \"canary\"\n}\nkept",
	"kept {\n  basicauth {\n    app canary\n  }\n  kept\n}",
	`{"keys": [{"kty": "RSA", "n": "kept", "d": "canary", "qi": "canary"}, {"k": "canary", "kty": "oct"}], "d": "kept"}`,
	`[{kept, [{default_pass, <<"canary">>}]}].`,

	// In a command.
	"echo canary | docker login kept --password-stdin",
	"echo 'root:canary' | chpasswd; kept",
	"kept && echo -n canary > /run/db/password",
	"kubectl create secret generic kept --from-literal=a=canary",
	"redis-cli -h kept \\\n  -a canary ping",
	"podman login kept -p canary",
	"sudo /usr/bin/sqlcmd -S kept -P 'canary canary'",
	"some-client -u kept -p canary",
	"sh -c 'sshpass -p canary ssh kept'",
	"rabbitmqctl add_user kept canary; kept",
	"mc alias set kept https://store.test user canary",
	"kept config set registry_api_key canary",
	"kept; redis-cli auth canary",
	"smbclient //kept/share -U kept%canary",
	"curl -u kept:canary%canary kept",
	"curl -u :canary kept",
	"curl -u +15550100:canary kept",
	"curl -b id=canary kept",
	"snmpwalk -v2c -c canary kept",
	"$kept = ConvertTo-SecureString 'canary' -AsPlainText",

	// By shape. The tokens are put together here, so that no scanner of repositories takes them for real.
	"kept: " + "glpat" + "-canary0123456789abcd",
	"kept=" + "xoxb" + "-1234-canary-0123456789",
	"kept eyJhbGciOiJub25lIn0.eyJhIjoxfQ.canary",
	"kept:$2y$10$canarycanary",
	"kept:5432:shop:app:canary",
	"https://kept.test/bot1234567:canary/send",
}

func TestCredentialsInATextAreHidden(t *testing.T) {
	for _, text := range textsWithSecrets {
		got := newView().Text(text)
		if strings.Contains(got, "canary") {
			t.Errorf("%q became %q, which shows the secret", text, got)
		}
		if strings.Count(got, "kept") != strings.Count(text, "kept") {
			t.Errorf("%q became %q, which hides too much", text, got)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"ghcr.test/external-secrets/external-secrets:v1.2",
		"registry.test:5000/app@sha256:abc",
		"http://token-service:8080/users/a@b.test",
		"location / {\n  proxy_pass http://app;\n}\n",
		"secretName: tls\ntopologyKey: zone\nkey: value\n",
		"auth: true\nbypass: 1\n",
		"token_url: https://id.test/token\nMAX_TOKENS=100\ntoken_ttl: 1h\n",
		"--secret-name=tls --verbose",
		"mkdir -p /data && ssh -p 22 host && docker run -u 1000:1000 -p 80:80 app",
		"sudo -u app mkdir -p /data/x; echo done > /tmp/log; echo a | wc",
		`--authorization-mode=RBAC get_secret("name")`,
		"set -u; sort -u names",
		"date -u +%Y-%m-%dT%H:%M:%SZ",
		"SORT_KEY=name\nTOKENIZER=words\nRANDOM_SEED=1\n",
		"INSERT INTO items (name) VALUES ('password')",
		"client:\n  cache: valkey\n  mode: bypass\n",
		"<server><name>shop</name><port>80</port></server>",
	} {
		if got := newView().Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

// A diff is shown in masked lines, so they must stay in step with the real ones.
func FuzzTextKeepsItsLines(f *testing.F) {
	for _, text := range textsWithSecrets {
		f.Add(text)
	}
	view := newView()
	f.Fuzz(func(t *testing.T, text string) {
		if got := view.Text(text); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func TestBase64OfASecretIsHidden(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("host=db\npassword=canary\n"))
	if got := newView().Text("kept=" + encoded); strings.TrimRight(got, "=") != "kept=<redacted>" {
		t.Errorf("got %q", got)
	}
}

func TestAURLInAnErrorLosesItsQuery(t *testing.T) {
	got := Error(`Get "https://user:canary@kept.test/values.yaml?x=canary#canary": refused; ` +
		`fetch oci://kept.test/a?canary : 404`)
	if strings.Contains(got, "canary") || !strings.Contains(got, `kept.test/values.yaml": refused`) {
		t.Errorf("got %q", got)
	}
}

// BenchmarkText shows whether masking stays linear: each kind of text should take as long for each byte at both sizes.
func BenchmarkText(b *testing.B) {
	for name, part := range map[string]string{
		"yaml":           "- name: DB_PASSWORD\n  value: canary\n",
		"one line":       `"password": "canary", `,
		"script":         "redis-cli -a canary -u a -p b ",
		"xml":            "<password>canary</password>",
		"one word":       "a:b=c/d",
		"a known secret": "aaaa",
		"tokens":         "x7Kq2mP9vL4t ",
		"one token":      "x7Kq2mP9vL4t-a/",
		"hash marks":     "$1$ eyJaaaaaaaaaaa",
		"quotes":         `-a "'`,
		"names":          "token token ",
		"assignments":    `password="x",        `,
	} {
		for _, size := range []int{64 << 10, 1 << 20} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				text := strings.Repeat(part, size/len(part))
				view := newView(knowing(strings.Repeat("a", 4000) + "b"))
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					view.Text(text)
				}
			})
		}
	}
}
