package device

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"os"
	"slices"
	"strings"
	"time"

	"systole/backend/api/deviceapi"
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/instant"
	"systole/backend/base/textutil"
)

const invitationLifetime = 30 * time.Minute

// deviceRecord is a paired or invited device. Its JSON is a stored format.
type deviceRecord struct {
	// ID is never reused, unlike Name.
	ID   string `json:"id"`
	Name string `json:"name"`
	// InvitationDigest and ExpiresAt are set until the device joins.
	InvitationDigest string       `json:"invitation_digest,omitempty"`
	ExpiresAt        instant.Time `json:"expires_at"`
	TokenDigest      string       `json:"token_digest,omitempty"`
	PairedAt         instant.Time `json:"paired_at"`
	LastSeen         instant.Time `json:"last_seen"`
}

func (r deviceRecord) isPaired() bool { return r.TokenDigest != "" }

// listDeviceRecords returns a copy of the records without expired invitations. s.mu must be held.
func (s *Server) listDeviceRecords() []deviceRecord {
	return slices.DeleteFunc(slices.Clone(s.settings.Devices), func(record deviceRecord) bool { return record.ExpiresAt.IsReached(s.getCurrentTime()) })
}

func (s *Server) saveDeviceRecords(records []deviceRecord) error {
	settings := s.settings
	settings.Devices = records
	return s.saveSettings(settings)
}

func newNameMatcher(name string) func(deviceRecord) bool {
	return func(record deviceRecord) bool { return strings.EqualFold(record.Name, name) }
}

// CreateInvitation returns a new pairing code. It replaces any unused invitation for request.Name.
func (s *Server) CreateInvitation(_ context.Context, request deviceapi.InviteRequest) (deviceapi.Invitation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	records := s.listDeviceRecords()
	if err := s.validateInvitation(records, request.Name); err != nil {
		return deviceapi.Invitation{}, err
	}
	addresses, err := listAdvertisedAddresses(s.settings.ListenAddress, request.Address)
	if err != nil {
		return deviceapi.Invitation{}, err
	}
	certificate, err := loadOrCreateCertificate(s.Dir.CertificatePath())
	if err != nil {
		return deviceapi.Invitation{}, err
	}
	code := PairingCode{Fingerprint: sha256.Sum256(certificate.Certificate[0]), Addresses: addresses}
	rand.Read(code.Secret[:])
	record := deviceRecord{ID: rand.Text(), Name: request.Name, InvitationDigest: ComputeDigest(code.Secret[:]), ExpiresAt: s.getCurrentTime().Add(invitationLifetime)}
	records = append(slices.DeleteFunc(records, newNameMatcher(record.Name)), record)
	invitation := deviceapi.Invitation{Name: record.Name, Code: code.String(), Addresses: addresses, ExpiresAt: record.ExpiresAt}
	return invitation, s.saveDeviceRecords(records)
}

func (s *Server) validateInvitation(records []deviceRecord, name string) error {
	if index := slices.IndexFunc(records, newNameMatcher(name)); index >= 0 && records[index].isPaired() {
		return apperror.CodeConflict.Errorf("a device named %[1]s is paired already; choose another name, or run `systole devices revoke %[1]s`",
			"名为 %[1]s 的设备已配对；请换一个名称，或运行 `systole devices revoke %[1]s`", name)
	}
	if !s.settings.Enabled {
		return apperror.CodeFailed.Errorf("devices are off; run `systole devices on` first", "设备功能未开启；请先运行 `systole devices on`")
	}
	return cmp.Or(heartbeat.ValidateName(name), s.startErr)
}

// redeemInvitation consumes the invitation for request.Secret and authorizes request.Token.
func (s *Server) redeemInvitation(_ context.Context, request JoinRequest) (JoinResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	records := s.listDeviceRecords()
	secretDigest := ComputeDigest(request.Secret)
	index := slices.IndexFunc(records, func(record deviceRecord) bool { return record.InvitationDigest == secretDigest })
	isTokenTooShort := len(request.Token) < len(rand.Text())
	if index < 0 || isTokenTooShort {
		return JoinResponse{}, apperror.CodeInvalid.Errorf("this code was used, withdrawn or has expired; get a new one with `systole devices invite NAME` on the engine's machine",
			"此配对码已使用、已撤回或已过期；请在引擎所在的机器上运行 `systole devices invite NAME` 重新获取")
	}
	invited := records[index]
	now := s.getCurrentTime()
	records[index] = deviceRecord{ID: invited.ID, Name: invited.Name, TokenDigest: ComputeDigest([]byte(request.Token)), PairedAt: now, LastSeen: now}
	hostName, _ := os.Hostname()
	return JoinResponse{Name: invited.Name, Server: hostName}, s.saveDeviceRecords(records)
}

// RevokeDevice deletes a device or its invitation, and cancels the device's active requests.
func (s *Server) RevokeDevice(_ context.Context, request deviceapi.DeviceRequest) (deviceapi.DeviceList, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	records := s.listDeviceRecords()
	index := slices.IndexFunc(records, newNameMatcher(request.Name))
	if index < 0 {
		return deviceapi.DeviceList{}, apperror.CodeNotFound.Errorf("there is no device named %q", "没有名为 %q 的设备", textutil.Truncate(request.Name, 80))
	}
	deviceID := records[index].ID
	if err := s.saveDeviceRecords(slices.Delete(records, index, index+1)); err != nil {
		return deviceapi.DeviceList{}, err
	}
	s.getSession(deviceID).cancelAuthorization()
	delete(s.sessionsByDeviceID, deviceID)
	return s.buildDeviceList(), queueRecords.Delete(s.Store, "", deviceID)
}

// GetDevices returns the listener's state and the paired and invited devices.
func (s *Server) GetDevices(context.Context, heartbeat.None) (deviceapi.DeviceList, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.buildDeviceList(), nil
}

func (s *Server) buildDeviceList() deviceapi.DeviceList {
	list := deviceapi.DeviceList{Enabled: s.settings.Enabled, Listen: cmp.Or(s.settings.ListenAddress, ":"+defaultPort)}
	if s.startErr != nil {
		list.Problem = apperror.From(s.startErr)
	} else if list.Enabled && s.httpServer == nil {
		list.Problem = apperror.CodeFailed.Errorf("no engine is running", "引擎未运行")
	}
	for _, record := range s.listDeviceRecords() {
		list.Devices = append(list.Devices, s.describeDevice(record))
	}
	return list
}

func (s *Server) describeDevice(record deviceRecord) deviceapi.Device {
	if !record.isPaired() {
		return deviceapi.Device{Name: record.Name, State: deviceapi.DeviceInvited}
	}
	session := s.getSession(record.ID)
	pending, _ := s.dropStaleNotifications(session.queue) // Database failures are reported elsewhere.
	description := deviceapi.Device{Name: record.Name, State: deviceapi.DeviceOffline, PairedAt: record.PairedAt, LastSeen: record.LastSeen, PendingCount: len(pending)}
	// Enabled is checked because a handler keeps running briefly after the listener closes its connection.
	if session.activeRequestCount > 0 && s.settings.Enabled {
		description.State = deviceapi.DeviceOnline
		description.LastSeen = s.getCurrentTime()
	}
	return description
}
