package main

import (
	"io"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/godbus/dbus/v5"
)

const (
	notificationsInterface = "org.freedesktop.Notifications"
	notificationsPath      = "/org/freedesktop/Notifications"
)

// fakeNotificationServer implements org.freedesktop.Notifications on a harness's private session bus.
type fakeNotificationServer struct {
	cli  *cliHarness
	conn *dbus.Conn

	mu sync.Mutex
	// texts holds the title and body of each notification. A notification's ID is its index plus 1.
	texts     []string
	closedIDs []uint32
}

func (cli *cliHarness) startNotificationServer() *fakeNotificationServer {
	conn, err := dbus.Connect(cli.startSessionBus())
	cli.assertNoError(err)
	cli.Cleanup(func() { conn.Close() })
	server := &fakeNotificationServer{cli: cli, conn: conn}
	cli.assertNoError(conn.Export(server, notificationsPath, notificationsInterface))
	_, err = conn.RequestName(notificationsInterface, 0)
	cli.assertNoError(err)
	return server
}

func (s *fakeNotificationServer) GetCapabilities() ([]string, *dbus.Error) {
	return []string{"actions"}, nil
}

func (s *fakeNotificationServer) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.texts = append(s.texts, title+" "+body)
	return uint32(len(s.texts)), nil
}

func (s *fakeNotificationServer) CloseNotification(id uint32) *dbus.Error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closedIDs = append(s.closedIDs, id)
	return nil
}

// findIDs returns the IDs of the notifications that contain substring.
func (s *fakeNotificationServer) findIDs(substring string) (ids []uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, text := range s.texts {
		if strings.Contains(text, substring) {
			ids = append(ids, uint32(i+1))
		}
	}
	return ids
}

// waitForNotification returns the ID of the first notification that contains substring.
func (s *fakeNotificationServer) waitForNotification(substring string) uint32 {
	s.cli.Helper()
	s.cli.waitUntil("the notification "+substring, func() bool { return len(s.findIDs(substring)) > 0 })
	return s.findIDs(substring)[0]
}

// waitForClose waits until the client closes the first notification that contains substring.
func (s *fakeNotificationServer) waitForClose(substring string) {
	s.cli.Helper()
	id := s.waitForNotification(substring)
	s.cli.waitUntil("the notification "+substring+" to close", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.Contains(s.closedIDs, id)
	})
}

// invokeAction simulates a click on the button for action in the first notification that contains substring.
func (s *fakeNotificationServer) invokeAction(substring, action string) {
	id := s.waitForNotification(substring)
	s.cli.assertNoError(s.conn.Emit(notificationsPath, notificationsInterface+".ActionInvoked", id, action))
}

// tcpProxy forwards a loopback port and can simulate a network outage.
type tcpProxy struct {
	net.Listener
	mu             sync.Mutex
	isDisconnected bool
	connections    []net.Conn
}

func (cli *cliHarness) startTCPProxy(targetAddress string) *tcpProxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	cli.assertNoError(err)
	proxy := &tcpProxy{Listener: listener}
	cli.Cleanup(func() {
		proxy.Close()
		proxy.setConnected(false)
	})
	go func() {
		for {
			clientConn, err := proxy.Accept()
			if err != nil {
				return
			}
			proxy.forwardConnection(clientConn, targetAddress)
		}
	}()
	return proxy
}

func (p *tcpProxy) forwardConnection(clientConn net.Conn, targetAddress string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isDisconnected {
		clientConn.Close()
		return
	}
	targetConn, err := net.Dial("tcp", targetAddress)
	if err != nil {
		clientConn.Close()
		return
	}
	p.connections = append(p.connections, clientConn, targetConn)
	go copyAndClose(clientConn, targetConn)
	go copyAndClose(targetConn, clientConn)
}

func copyAndClose(destination, source net.Conn) {
	_, _ = io.Copy(destination, source)
	destination.Close()
}

// setConnected closes all open connections, and accepts new ones only if isConnected is true.
func (p *tcpProxy) setConnected(isConnected bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isDisconnected = !isConnected
	for _, conn := range p.connections {
		conn.Close()
	}
}
