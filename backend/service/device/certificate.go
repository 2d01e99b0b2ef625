package device

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/natefinch/atomic"

	"systole/backend/base/apperror"
)

const certificateValidityYears = 100

// loadOrCreateCertificate returns the server's certificate. The private key is in the same file and
// not in the keyring, which is locked when a server starts unattended.
func loadOrCreateCertificate(filePath string) (tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(filePath, filePath)
	if errors.Is(err, fs.ErrNotExist) {
		err = createCertificate(filePath)
		if err == nil {
			certificate, err = tls.LoadX509KeyPair(filePath, filePath)
		}
	}
	if err != nil {
		return certificate, apperror.CodeFailed.Errorf("the certificate %s cannot be used (%v); remove it, and pair each device again", "无法使用证书 %s（%v）；请删除它并重新配对各设备", filePath, err)
	}
	return certificate, nil
}

// createCertificate writes a self-signed certificate and its private key to filePath as PEM.
func createCertificate(filePath string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{DNSNames: []string{"systole"}, NotBefore: time.Now(), NotAfter: time.Now().AddDate(certificateValidityYears, 0, 0)}
	certificateDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(filePath), 0o700); err != nil {
		return err
	}
	content := slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificateDER}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}),
	)
	return atomic.WriteFile(filePath, bytes.NewReader(content))
}
