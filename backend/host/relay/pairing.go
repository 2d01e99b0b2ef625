package relay

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"sync"

	"github.com/natefinch/atomic"

	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/platform/datadir"
	"systole/backend/platform/secret"
	"systole/backend/service/device"
)

const tokenSecretName = "device-token"

// Pairing is a device's record of the engine that it is paired with. Its JSON is a stored format.
type Pairing struct {
	// Name is this device's name on the engine.
	Name string `json:"name"`
	// Server is the host name of the engine's machine.
	Server    string   `json:"server"`
	Addresses []string `json:"addresses"`
	// Fingerprint is the digest of the engine's certificate.
	Fingerprint string `json:"fingerprint"`
	// TokenBackend is the secret store backend that holds the device token.
	TokenBackend string `json:"token_place"`
}

// LoadPairing returns this machine's pairing, or nil if it is not paired.
func LoadPairing(dir datadir.Dir) (*Pairing, error) {
	pairing, err := readPairingFile(dir.PairingPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, apperror.CodeFailed.Errorf("%s cannot be read (%v); run `systole unpair`, and pair again", "无法读取 %s（%v）；请运行 `systole unpair` 后重新配对", dir.PairingPath(), err)
	}
	return pairing, nil
}

func readPairingFile(filePath string) (*Pairing, error) {
	content, err := os.ReadFile(filePath)
	if err != nil {
		return nil, err
	}
	var pairing Pairing
	if err := json.Unmarshal(content, &pairing); err != nil {
		return nil, err
	}
	if len(pairing.Addresses) == 0 || pairing.Fingerprint == "" {
		return nil, apperror.CodeFailed.Errorf("it names no engine", "其中没有引擎的信息")
	}
	return &pairing, nil
}

// ValidateCode checks the syntax of a pairing code without redeeming it.
func ValidateCode(codeText string) error {
	_, err := device.ParsePairingCode(codeText)
	return err
}

// Join redeems a pairing code and stores the pairing. It stores the token first, so that a failure
// of the secret store does not consume the code.
func Join(ctx context.Context, dir datadir.Dir, codeText string) error {
	code, err := device.ParsePairingCode(codeText)
	if err != nil {
		return err
	}
	token := rand.Text()
	secrets := secret.New(dir)
	tokenBackend, err := secrets.Put(tokenSecretName, token)
	if err != nil {
		return err
	}
	pairing := Pairing{Addresses: code.Addresses, Fingerprint: hex.EncodeToString(code.Fingerprint[:]), TokenBackend: tokenBackend}
	if err := completePairing(ctx, dir, pairing, device.JoinRequest{Secret: code.Secret[:], Token: token}); err != nil {
		_ = secrets.Delete(tokenSecretName, tokenBackend) // The token is unused without a pairing file.
		return err
	}
	return nil
}

// completePairing sends request, and saves pairing with the names from the response.
func completePairing(ctx context.Context, dir datadir.Dir, pairing Pairing, request device.JoinRequest) error {
	transport := newEngineTransport(pairing, func() (string, error) { return "", nil })
	defer transport.CloseIdleConnections()
	response, err := device.JoinCommand.Call(ctx, rpc.NewCommandClient(transport), request)
	if err != nil {
		return err
	}
	pairing.Name = response.Name
	pairing.Server = response.Server
	content, _ := json.MarshalIndent(pairing, "", "  ") // Encoding strings cannot fail.
	return atomic.WriteFile(dir.PairingPath(), bytes.NewReader(content))
}

// DeletePairing removes the pairing file and the device token.
func DeletePairing(dir datadir.Dir) error {
	tokenBackend := secret.BackendFile
	if pairing, _ := LoadPairing(dir); pairing != nil {
		tokenBackend = pairing.TokenBackend
	}
	if err := os.Remove(dir.PairingPath()); err != nil {
		return err
	}
	_ = secret.New(dir).Delete(tokenSecretName, tokenBackend) // A locked keyring must not prevent unpairing.
	return nil
}

// newTokenLoader returns a function that reads the device token on first use and caches it. It
// reads again after a failure, because the keyring may still be locked at login.
func newTokenLoader(dir datadir.Dir, tokenBackend string) func() (string, error) {
	var mu sync.Mutex
	var cachedToken string
	secrets := secret.New(dir)
	return func() (string, error) {
		mu.Lock()
		defer mu.Unlock()
		if cachedToken != "" {
			return cachedToken, nil
		}
		token, err := secrets.Get(tokenSecretName, tokenBackend)
		if err != nil {
			return "", apperror.CodeFailed.Errorf("this device's token cannot be read (%v); if it is lost, run `systole unpair` and pair again",
				"无法读取此设备的令牌（%v）；如已丢失，请运行 `systole unpair` 后重新配对", err)
		}
		cachedToken = token
		return token, nil
	}
}
