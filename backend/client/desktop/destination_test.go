package desktop

import (
	"strings"
	"testing"
)

func TestParseDestination_ReadsFlags(t *testing.T) {
	for line, expected := range map[string]Destination{
		"":                        {},
		"--agent work":            {Agent: "work"},
		"--agent work --alert 12": {Agent: "work", Alert: 12},
		"--alert=3":               {Agent: "main", Alert: 3},
	} {
		if actual, err := ParseDestination(strings.Fields(line)); err != nil || actual != expected {
			t.Errorf("%q gave %+v, %v", line, actual, err)
		}
	}
	for line, cause := range map[string]string{"--alert x": "alert", "--agent": "agent", "--open": "open", "work": "work"} {
		if _, err := ParseDestination(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gave %v", line, err)
		}
	}
}
