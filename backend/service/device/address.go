package device

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
)

const (
	// defaultPort is the webhook listener's default port plus one.
	defaultPort            = "18791"
	maxHostNameBytes       = 253
	maxQuotedAddressLength = 60
	// These limits keep a pairing code short.
	maxIPv4Addresses = 8
	maxIPv6Addresses = 2
)

// normalizeAddress validates HOST:PORT, HOST or PORT and returns HOST:PORT. HOST may be empty.
func normalizeAddress(address, fallbackPort string) (string, error) {
	address = strings.TrimSpace(norm.NFKC.String(address))
	host, port := splitAddress(address, fallbackPort)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || !isValidHost(host) {
		return "", apperror.CodeInvalid.Errorf("the address must be HOST:PORT, such as 192.168.1.20:%s, not %q", "地址必须是 HOST:PORT 的形式，例如 192.168.1.20:%s，而不是 %q",
			defaultPort, textutil.Truncate(address, maxQuotedAddressLength))
	}
	return net.JoinHostPort(host, port), nil
}

func splitAddress(address, fallbackPort string) (host, port string) {
	if _, err := strconv.ParseUint(address, 10, 64); err == nil {
		return "", address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return strings.Trim(address, "[]"), fallbackPort
	}
	return host, port
}

func isValidHost(host string) bool {
	isHostName := !strings.ContainsFunc(host, func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsDigit(char) && !strings.ContainsRune("-_.", char)
	})
	return len(host) <= maxHostNameBytes && (isHostName || net.ParseIP(host) != nil)
}

// validateListenAddress rejects a host that would need a DNS lookup.
func validateListenAddress(address string) error {
	host, _, _ := net.SplitHostPort(address)
	if host == "" || strings.EqualFold(host, "localhost") || net.ParseIP(host) != nil {
		return nil
	}
	return apperror.CodeInvalid.Errorf("the address to listen on must be an IP address or localhost, such as 192.168.1.20:%s, not %q",
		"监听地址必须是 IP 地址或 localhost，例如 192.168.1.20:%s，而不是 %q", defaultPort, textutil.Truncate(host, maxQuotedAddressLength))
}

// listAdvertisedAddresses returns the addresses for a pairing code: requestedAddress if it is set,
// and otherwise this machine's addresses that listenAddress covers.
func listAdvertisedAddresses(listenAddress, requestedAddress string) ([]string, error) {
	listenHost, listenPort, _ := net.SplitHostPort(listenAddress)
	if requestedAddress != "" {
		address, err := normalizeAddress(requestedAddress, listenPort)
		if err != nil {
			return nil, err
		}
		if host, _, _ := net.SplitHostPort(address); isWildcardHost(host) {
			return nil, apperror.CodeInvalid.Errorf("%q names no machine; give the address that the device will use", "%q 未指明机器；请给出设备将使用的地址", requestedAddress)
		}
		return []string{address}, nil
	}
	if !isWildcardHost(listenHost) {
		return []string{listenAddress}, nil
	}
	var addresses []string
	for _, ip := range listInterfaceIPs(listenHost == "0.0.0.0") {
		addresses = append(addresses, net.JoinHostPort(ip.String(), listenPort))
	}
	if addresses == nil {
		return nil, apperror.CodeFailed.Errorf("this machine has no network address; connect it, or give one with --address", "本机没有网络地址；请先联网，或用 --address 指定")
	}
	return addresses, nil
}

func isWildcardHost(host string) bool { return host == "" || net.ParseIP(host).IsUnspecified() }

// listInterfaceIPs returns this machine's first global unicast addresses, IPv4 before IPv6.
func listInterfaceIPs(onlyIPv4 bool) []net.IP {
	var ipv4, ipv6 []net.IP
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		network, ok := address.(*net.IPNet)
		if !ok || !network.IP.IsGlobalUnicast() {
			continue
		}
		if network.IP.To4() != nil {
			ipv4 = append(ipv4, network.IP)
		} else if !onlyIPv4 {
			ipv6 = append(ipv6, network.IP)
		}
	}
	return slices.Concat(ipv4[:min(len(ipv4), maxIPv4Addresses)], ipv6[:min(len(ipv6), maxIPv6Addresses)])
}
