//go:build !darwin && !windows

package proxy

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReadSystemSettings_SelectsTheDesktop(t *testing.T) {
	directory := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", directory)
	t.Setenv("PATH", directory)
	t.Setenv("GNOME_OUTPUT", gnomeOutput)
	for name, content := range map[string]string{"kioslaverc": kdeContent, "gsettings": "#!/bin/sh\nprintf %s \"$GNOME_OUTPUT\"\n"} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	gnomeProxy, kdeProxy := parseGNOMESettings(gnomeOutput).httpsProxy, parseKDESettings(kdeContent).httpsProxy
	for _, test := range []struct{ desktop, output, expected string }{
		{"ubuntu:GNOME", gnomeOutput, gnomeProxy}, {"KDE", gnomeOutput, kdeProxy}, {"", gnomeOutput, gnomeProxy}, {"", "", kdeProxy}, {"GNOME", "", ""},
	} {
		t.Setenv("XDG_CURRENT_DESKTOP", test.desktop)
		t.Setenv("GNOME_OUTPUT", test.output)
		if actual := readSystemSettings().httpsProxy; actual != test.expected {
			t.Errorf("proxy on desktop %q = %q; expected %q", test.desktop, actual, test.expected)
		}
	}
}
