package testcluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// authority is the envtest.Authn that signs the users' certificates. Its key lies in the control plane's folder. envtest's
// own is only in memory, so no other process could add a user.
type authority struct{ plane controlPlane }

func (a authority) certificateFile() string { return a.plane.path("users-ca.crt") }

func (a authority) keyFile() string { return a.plane.path("users-ca.key") }

// Configure has the API server trust the authority.
func (a authority) Configure(_ string, flags *envtest.Arguments) error {
	flags.Set("client-ca-file", a.certificateFile())
	return nil
}

// Start writes a new key, and its certificate.
func (a authority) Start() error {
	key, encodedKey, err := newKey()
	if err != nil {
		return err
	}
	certificate, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "test users"}, key)
	if err != nil {
		return err
	}

	return errors.Join(
		os.WriteFile(a.keyFile(), encodedKey, 0o600),
		os.WriteFile(a.certificateFile(), encodeCertificate(certificate.Raw), 0o600),
	)
}

// AddUser returns a copy of base that acts as the user.
func (a authority) AddUser(user envtest.User, base *rest.Config) (*rest.Config, error) {
	signer, errSigner := tls.LoadX509KeyPair(a.certificateFile(), a.keyFile())
	key, encodedKey, errKey := newKey()
	if err := errors.Join(errSigner, errKey); err != nil {
		return nil, err
	}

	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject:     pkix.Name{CommonName: user.Name, Organization: user.Groups},
		NotBefore:   signer.Leaf.NotBefore,
		NotAfter:    signer.Leaf.NotAfter,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return nil, err
	}

	config := rest.CopyConfig(base)
	config.CertData = encodeCertificate(certificate)
	config.KeyData = encodedKey
	return config, nil
}

// Stop has nothing to do, since the files go with the folder.
func (authority) Stop() error { return nil }

// newKey returns a new private key, and its PEM.
func newKey() (*ecdsa.PrivateKey, []byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	encoded, err := keyutil.MarshalPrivateKeyToPEM(key)
	return key, encoded, err
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})
}
